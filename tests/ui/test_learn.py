"""The Learn page."""

import re

import pytest
from playwright.sync_api import expect

from explorer.ui.learn.catalogue import LESSONS
from tests.ui.visitor import PETS, again, cards, go, open_link, said, sent, upload, url


def answer(app, choice):
    return again(app.radio(key="lesson_answer").set_value(choice))


def test_next_leads_through_every_step_and_back_to_the_list():
    app = again(open_link("/learn").button(key="start_trees").click())
    for name, lesson in LESSONS.items():
        for number, step in enumerate(lesson.steps, 1):
            assert (url(app)["lesson"], url(app).get("step", "1")) == (name, str(number))
            assert not said(app)
            assert app.subheader[0].value == step.title
            assert app.radio(key="lesson_answer").value is None
            again(app.button(key="lesson_next").click())
    assert "lesson" not in url(app)
    assert app.header[0].value == "Glossary"


def test_the_answer_follows_the_figure():
    app = open_link("/learn?lesson=trees")
    assert answer(app, "1").success
    again(app.select_slider(key="lesson.max_depth").set_value(2))
    assert not app.success
    assert "Not quite" in answer(app, "4").info[0].value
    assert answer(app, "3").success


def test_a_lesson_leaves_the_visitors_file_and_settings_alone():
    app = upload(open_link("/?max_depth=5&criterion=entropy"), "pets.csv", PETS)
    before, tree = url(app), sent(app, "tree")["scene"]
    again(go(app, "learn").button(key="start_overfitting").click())
    again(app.select_slider(key="lesson.max_depth").set_value(2))
    assert (url(app)["dataset"], url(app)["criterion"]) == ("heart", "gini")
    assert "file" not in url(app)
    go(app, "explore")
    assert (url(app), sent(app, "tree")["scene"]) == (before, tree)
    assert (url(go(app, "learn"))["lesson"], url(app)["max_depth"]) == ("overfitting", "2")


@pytest.mark.parametrize(
    ("query", "leaves"),
    [("max_depth=2&node=L", 4), ("max_depth=0", 2), ("max_depth=x&dataset=upload&seed=4", 2)],
)
def test_a_link_moves_only_what_the_step_offers(query, leaves):
    app = open_link(f"/learn?lesson=trees&{query}")
    assert (url(app)["dataset"], url(app)["seed"]) == ("wifi", "0")
    assert sum(card["leaf"] for card in cards(app).values()) == leaves


def test_a_link_to_no_lesson_says_so_and_one_past_the_end_opens_the_last_step():
    assert "no lesson called" in said(open_link("/learn?lesson=nothing"))
    assert url(open_link("/learn?lesson=trees&step=99"))["step"] == "3"


def test_a_student_builds_the_tree_by_keyboard_and_goes_back(page):
    page.goto("/learn?lesson=splits&step=2")
    handle = page.locator(".te-track")
    expect(page.locator(".te-asked")).to_contain_text("income <= 27500")
    for threshold in (35000, 45000, 55000, 67500):
        handle.press("ArrowRight")
        expect(page.locator(".te-asked")).to_contain_text(str(threshold))
    expect(page.locator(".te-sums")).to_contain_text("0.48 − 0.16")
    page.get_by_role("radio", name="67500").press("Space")
    expect(page.get_by_text("It gains 0.32,")).to_be_visible()

    page.get_by_role("button", name="Next").press("Enter")
    page.get_by_role("button", name="Use this split").press("Enter")
    expect(page.locator(".te-node")).to_have_count(3)
    expect(page).to_have_url(re.compile("at-most"))
    page.go_back()
    expect(page.locator(".te-node")).to_have_count(1)
    page.go_back()
    expect(page.get_by_role("heading", name="Try the other feature")).to_be_visible()

"""Undo and Redo, Back, and an exercise's locks, on the pages and in a hurried browser."""

import json

import pytest
from playwright.sync_api import expect

from explorer.ui.shell.main import PAGES
from tests.ui.visitor import (
    PETS,
    again,
    cards,
    choose,
    control,
    follow,
    go,
    held,
    press,
    said,
    unfolded,
    upload,
    url,
    visit,
)

FORCED = '[["","at-most","age",["50"]]]'


def undo(app):
    return again(app.button(key="undo").click())


@pytest.mark.parametrize("page", [page for page in PAGES if page != "learn"])
def test_a_change_is_undone_and_redone_from_any_page(page):
    app = visit(max_depth="2")
    assert app.button(key="undo").disabled
    app = undo(go(choose(app, "max_depth", 1), page))
    assert (url(app)["max_depth"], control(app, "max_depth").value) == ("2", 2)
    assert url(again(app.button(key="redo").click()))["max_depth"] == "1"


def test_undo_takes_back_one_change_of_several():
    app = choose(go(upload(visit(), "pets.csv", PETS), "data"), "max_depth", 2)
    before = url(app := choose(app, "target", "legs"))
    app = choose(unfolded(again(unfolded(app, "holdout")), "holdout"), "test_size", 0.5)
    assert url(undo(app)) == before


def test_undo_brings_back_a_replaced_file_and_a_tree_built_by_hand():
    app = upload(upload(visit(), "pets.csv", PETS), "foxes.csv", PETS.replace(b"dog", b"fox"))
    assert cards(undo(app))["R"]["title"] == ["dog"]
    app = visit("splits", dataset="heart", mode="build", edits=FORCED)
    assert "edits" not in url(press(app, "CART's tree"))
    assert url(undo(app))["edits"] == FORCED


def test_back_to_the_address_of_an_earlier_upload_opens_that_file():
    app = choose(upload(visit(), "pets.csv", PETS), "target", "legs")
    earlier = url(app)
    app = again(upload(app, "costs.csv", b"x,cost\n1,2\n2,3\n3,5\n"))
    app = go(app, "explore", **earlier)
    assert (held(app, "table"), url(app), said(app)) == ("pets.csv", earlier, "")
    assert held(undo(app), "table") == "costs.csv"


def test_a_lesson_cannot_undo_the_visitors_own_change():
    app = go(choose(visit(dataset="iris"), "max_depth", 1), "learn")
    assert app.button(key="undo").disabled
    assert url(undo(go(app, "explore")))["max_depth"] == "3"


def test_a_student_is_told_why_the_teachers_split_stays():
    app = visit(dataset="heart", edits=FORCED, hide_controls='["max_depth"]')
    app = press(app, "Back to CART's tree")
    assert url(app)["edits"] == FORCED
    assert "keeps the splits" in app.toast[0].value
    assert not again(app).toast
    assert "edits" not in url(press(press(app, "End the exercise"), "Back to CART's tree"))


def test_an_exercise_on_an_upload_takes_only_its_file_even_after_a_wrong_one():
    app = visit(dataset="upload", file="pets.csv", target="legs", hide_controls='["data"]')
    assert "legs" in said(upload(app, "costs.csv", b"x,cost\n1,2\n2,3\n3,5\n"))
    app = upload(app, "pets (1).csv", PETS)
    assert cards(app)
    assert url(app)["target"] == "legs"
    assert not app.sidebar.selectbox
    assert json.loads(url(follow(app))["hide_controls"]) == ["data"]


def test_back_or_a_reload_on_learn_returns_to_the_work(hurried):
    hurried.goto("/?dataset=penguins&max_depth=2")
    expect(hurried.locator(".te-node")).to_have_count(7)
    for _ in range(3):
        hurried.get_by_role("link", name="Learn").click()
        expect(hurried.get_by_text("Learn decision trees")).to_be_visible()
        hurried.wait_for_url("**/learn?*")
        hurried.go_back()
        expect(hurried.locator(".te-node").first).to_contain_text("flipper")
        assert "/?" in hurried.url and "dataset=penguins" in hurried.url
    hurried.go_forward()
    expect(hurried.get_by_text("Learn decision trees")).to_be_visible()
    hurried.reload()
    expect(hurried.get_by_text("Learn decision trees")).to_be_visible()
    hurried.get_by_role("link", name="Explore").click()
    expect(hurried.locator(".te-node").first).to_contain_text("flipper")


def test_the_keys_undo_and_redo_at_once_but_not_while_typing(hurried):
    hurried.goto("/?dataset=penguins&max_depth=2")
    nodes = hurried.locator(".te-node")
    expect(nodes).to_have_count(7)
    hurried.get_by_role("slider", name="Max depth").press("ArrowLeft")
    expect(nodes).to_have_count(3)
    hurried.keyboard.press("Control+z")
    expect(nodes).to_have_count(7)
    hurried.keyboard.press("Control+Shift+z")
    expect(nodes).to_have_count(3)
    hurried.get_by_role("button", name="Exercise").click()
    prompt = hurried.get_by_label("What should students do?")
    prompt.press_sequentially("a")
    prompt.press("Control+z")
    expect(prompt).to_have_value("")
    hurried.keyboard.press("Escape")
    hurried.get_by_role("button", name="Undo").tap()
    expect(nodes).to_have_count(7)
    expect(hurried.get_by_role("button", name="Undo")).to_be_disabled()


def test_the_headers_tools_are_one_row_clear_of_the_menu(page):
    page.goto("/")
    expect(page.get_by_role("button", name="Present")).to_be_visible()
    for width in (1366, 1200, 1000, 360):
        page.set_viewport_size({"width": width, "height": 768})
        page.wait_for_function(
            """() => {
                const tools = document.querySelector(".st-key-tools").getBoundingClientRect();
                const others = [...document.querySelectorAll("header :is(a, button, img)")]
                    .filter((part) => part.checkVisibility({ opacityProperty: true }));
                return tools.height < 50 && tools.right <= innerWidth && others.length
                    && others.every((part) => part.getBoundingClientRect().right <= tools.left);
            }"""
        )

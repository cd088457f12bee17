"""The Splits and Compare pages."""

import io
import json
from urllib.parse import parse_qsl, urlencode, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.ui.visitor import (
    again,
    cards,
    choose,
    components,
    control,
    press,
    said,
    sent,
    text,
    url,
    visit,
)

PURCHASES = {"dataset": "purchases", "test_size": "0"}
AGE_30 = '[["","at-most","age",["30"]]]'


def titles(app, key="splits_tree"):
    return {path: " ".join(card["title"]) for path, card in cards(app, key).items()}


def on_trial(app):
    return json.loads(sent(app, "handle")["handle"])["chosen"]


def test_a_split_of_ones_own_is_tried_used_finished_and_undone():
    app = press(visit("splits", mode="build", **PURCHASES), "Empty root")
    again(app.selectbox(key="trial.Feature").select("age"))
    again(app.text_input(key="trial.Threshold").input("30"))
    assert [side[0] for side in on_trial(app)["sides"]] == ["3 rows", "7 rows"]
    assert titles(press(app, "Use this split")) == {"": "age <= 30", "L": "no", "R": "yes"}
    assert "90.0%" in sent(app, "scoreboard")["html"]
    assert titles(press(app, "Let CART finish"))["R"] == "income <= 67500"
    assert titles(press(app, "Undo"))["R"] == "yes"
    assert json.loads(url(app)["edits"]) == [["", "leaf", "", []], *json.loads(AGE_30)]
    assert titles(press(app, "CART's tree"))[""] == "income <= 67500"


@pytest.mark.parametrize(("typed", "says"), [("99", "would be empty"), ("4,5", "Use a number")])
def test_a_threshold_that_cannot_split_gets_a_message_and_cannot_be_used(typed, says):
    app = visit("splits", node="L", **PURCHASES)
    again(app.text_input(key="trial.Threshold").input(typed))
    assert says in said(app)
    assert app.text_input(key="trial.Threshold").value == typed
    assert "edits" not in url(press(app, "Use this split"))


def test_a_threshold_typed_as_the_button_is_pressed_is_the_one_used():
    app = visit("splits", **PURCHASES)
    again(app.text_input(key="trial.Threshold").input("nonsense"))
    app.text_input(key="trial.Threshold").input("60,000")
    assert titles(press(app, "Use this split"))[""] == "income <= 60000"
    assert not said(app)


def test_the_yes_side_can_be_emptied_on_the_way_to_another_category():
    app = visit("splits", dataset="heart", trial='["","one-of","sex",["female"]]')
    box = "trial.Categories on the yes side"
    assert again(app.multiselect(key=box).set_value([])).multiselect(key=box).value == []
    assert "at least one" in said(app)
    again(app.multiselect(key=box).set_value([1]))
    assert json.loads(url(press(app, "Use this split"))["edits"])[0][3] == ["male"]


@pytest.mark.parametrize(
    "trial",
    [
        ["", "at-most", "sex", []],
        ["", "one-of", "age", ["x"]],
        ["", "at-most", "age", []],
        ["", "amissing", "age", []],
        ["LLLLL", "", "nothing", []],
    ],
)
def test_a_trial_from_a_link_that_cannot_split_leaves_the_page_usable(trial):
    assert on_trial(visit("splits", dataset="heart", trial=json.dumps(trial)))["question"]


def test_the_trial_is_in_the_link_and_ends_with_its_data():
    app = visit("splits", dataset="heart")
    again(app.selectbox(key="trial.Feature").select("age"))
    again(app.text_input(key="trial.Threshold").input("41"))
    assert on_trial(visit("splits", **url(app))) == on_trial(app)
    assert on_trial(app)["question"] == "<= 41"
    assert "trial" not in url(choose(app, "dataset", "purchases"))


@pytest.mark.parametrize(("button", "left"), [("Let CART finish", 0), ("Only this branch", 1)])
def test_cart_finishes_the_whole_tree_wherever_the_selection_is(button, left):
    edits = '[["","leaf","",[]],["","at-most","age",["50"]]]'
    grown = titles(
        press(visit("splits", dataset="heart", mode="build", edits=edits, node="R"), button)
    )
    assert "RL" in grown
    assert ("LL" not in grown) == left


def test_categories_and_the_side_for_missing_rows_can_be_chosen():
    app = visit("splits", dataset="penguins", test_size="0")
    again(app.selectbox(key="trial.Missing rows").select("missing"))
    assert on_trial(app)["question"].endswith("is missing")
    again(app.selectbox(key="trial.Feature").select("sex"))
    again(app.multiselect(key="trial.Categories on the yes side").set_value([1, 2]))
    edits = url(press(app, "Use this split"))["edits"]
    assert json.loads(edits) == [["", "one-of-or-missing", "sex", ["male"]]]


def test_an_exercise_starts_empty_and_keeps_carts_answer_back_until_asked():
    app = visit("splits", answer="hidden", **PURCHASES)
    assert list(titles(app)) == [""]
    assert "CART" not in "".join(components(app).values())
    assert "67500" in sent(press(app, "Show CART's answer"), "story")["html"]


@pytest.mark.parametrize("page", ["explore", "splits", "compare"])
def test_every_page_says_that_the_tree_was_edited(page):
    app = visit(page, edits=AGE_30, **PURCHASES)
    assert "edited by hand" in text(app)
    assert "edits" not in url(press(app, "Back to CART's tree"))


def test_edits_made_for_other_data_give_a_notice():
    assert 'no feature called "age"' in said(visit("splits", dataset="iris", edits=AGE_30))


@pytest.mark.parametrize(
    "query",
    [
        {"dataset": "concrete", "node": "LRL"},
        {"dataset": "iris", "node": "L"},
        {"dataset": "churn", "class_weight": "balanced", "min_samples_leaf": "5000"},
        {"dataset": "xor", "max_depth": "0", "mode": "grow"},
    ],
)
def test_leaves_and_trees_that_never_split_open_on_both_pages(query):
    for page in ("splits", "compare"):
        assert not visit(page, **query).error


def test_identical_trees_are_named_and_each_offer_leads_to_trees_that_differ():
    for offer in ("Set max depth", "See Gini and entropy differ"):
        app = visit("compare", dataset="heart", max_depth="1")
        assert "identical" in sent(app, "summary")["html"]
        assert "The trees part" in sent(press(app, offer), "summary")["html"]


def test_any_settings_can_be_compared_and_the_link_keeps_them():
    app = visit("compare", dataset="moons")
    choose(app, "versus", ["max_depth", "ccp_alpha"])
    again(app.select_slider(key="versus.max_depth").set_value(1))
    assert len(titles(app, "tree_b")) == 3
    assert titles(visit("compare", **url(app)), "tree_b") == titles(app, "tree_b")


def test_the_differences_can_be_cleared_on_the_way_to_another():
    app = choose(visit("compare"), "versus", [])
    assert control(app, "versus").value == []
    assert "identical" in sent(app, "summary")["html"]
    assert control(choose(app, "versus", ["max_depth"]), "versus").value == ["max_depth"]


def test_deep_nodes_where_trees_part_have_labels_of_their_own():
    app = visit("compare", dataset="churn", max_depth="9", versus='[["max_depth","11"]]')
    labels = control(app, "node").options
    assert any(", no. 2" in label for label in labels)
    assert len(set(labels)) == len(labels)


def test_a_bad_comparison_in_a_link_is_named():
    app = visit("compare", versus='[["max_depth","deep"],["colour","red"]]')
    assert "deep" in said(app)
    assert "colour" in said(app)


def frames_sent(page):
    """A list that grows with each message from the page to the server."""
    frames = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: frames.append(frame)))
    return frames


def test_dragging_a_threshold_and_forcing_it_in_a_browser(page, new_page):
    page.goto("/splits?" + urlencode(PURCHASES | {"criterion": "entropy", "unit": "nats"}))
    page.locator(".te-node[data-path=L]").click()
    expect(page.locator(".te-story")).to_contain_text("CART asks age <= 41.5")
    page.locator(".te-node[data-path='']").click()
    page.get_by_role("button", name="age <= 30.5").click()
    expect(page.locator(".te-asked")).to_contain_text("age <= 30.5")

    track = page.locator(".te-track").bounding_box()
    page.mouse.move(track["x"] + 100, track["y"] + 80)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] - 5, track["y"] + 80, steps=5)
    expect(page.locator(".te-side").first).to_contain_text("9 rows")
    page.mouse.up()
    expect(page.locator(".te-sums")).to_contain_text("0.0547")
    page.get_by_role("slider", name="Threshold").press("ArrowLeft")
    expect(page.locator(".te-sums")).to_contain_text("0.118494")

    with page.expect_download() as download:
        page.get_by_role("button", name="Every candidate").click()
    table = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert (len(table), round(table["gain in entropy (nats)"].max(), 6)) == (18, 0.42281)

    page.get_by_role("button", name="Use this split").click()
    expect(page.locator(".te-node[data-path='']")).to_contain_text("age <= 50")
    page.wait_for_url("**edits=**")
    other = new_page()
    other.goto("/?" + urlencode(parse_qsl(urlsplit(page.url).query)))
    expect(other.locator(".te-node[data-path='']")).to_contain_text("age <= 50")
    expect(other.get_by_text("edited by hand").first).to_be_visible()


def test_play_grows_the_tree_without_the_server_which_hears_only_the_end(page):
    frames = frames_sent(page)
    page.goto("/splits?dataset=iris&max_depth=2&mode=grow")
    expect(page.locator(".te-growth .te-plane .point").first).to_be_attached()
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    expect(page.locator(".te-node")).to_have_count(1)
    expect(page.locator(".te-growth .te-headline")).to_contain_text("33%")
    before = len(frames)
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("button", name="Play again")).to_be_visible()
    expect(page.locator(".te-node")).to_have_count(5)
    expect(page.locator(".te-growth .te-area")).to_have_count(3)
    expect(page.locator(".te-growth .te-headline")).not_to_contain_text("33%")
    page.wait_for_url("**grown=none**")
    assert len(frames) == before + 1
    page.get_by_role("button", name="Back", exact=True).click()
    page.wait_for_url("**grown=1**")
    page.goto(page.url)
    expect(page.locator(".te-node")).to_have_count(3)


def test_opening_the_comparison_in_a_browser(page):
    page.goto("/")
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("The two trees are identical")).to_be_visible()
    page.get_by_role("button", name="See Gini and entropy differ").click()
    expect(page.locator(".te-node.te-marked")).to_have_count(2)
    expect(page.locator(".te-hatch")).to_have_count(2)
    expect(page.locator(".st-key-rival_gains")).to_contain_text("B: entropy")
    expect(page.locator(".st-key-difference")).to_contain_text("95% interval")


def test_a_second_click_before_the_answer_arrives_does_not_undo_the_first(page):
    held, holding = [], [False]

    def slow(browser_end):
        server = browser_end.connect_to_server()
        server.on_message(
            lambda m: held.append((browser_end, m)) if holding[0] else browser_end.send(m)
        )

    page.route_web_socket("**/stream", slow)
    page.goto("/compare")
    expect(page.locator(".st-key-difference")).to_contain_text("folds")
    expect(page.get_by_role("slider", name="Max depth")).to_be_attached()
    holding[0] = True
    page.get_by_role("button", name="See Gini and entropy differ").click()
    while not any(b"cultivar" in message for _, message in held):
        page.wait_for_timeout(50)
    # The sidebar still shows the old data, and sends it along with this click.
    page.locator(".te-node[data-path=R]").first.click()
    holding[0] = False
    while held:
        browser_end, message = held.pop(0)
        browser_end.send(message)
    page.wait_for_url("**node=R**")
    assert "dataset=wine" in page.url

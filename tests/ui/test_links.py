"""Copied links, exercise links and presentation."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from explorer.schema import Subset, Threshold
from explorer.settings import Settings, from_query
from explorer.ui.shell.main import PAGES
from tests.ui.visitor import (
    again,
    buttons,
    cards,
    components,
    go,
    open_link,
    press,
    said,
    sent,
    upload,
    url,
)

RELEASED = json.loads(Path(__file__).with_name("links_version_1.json").read_text("utf-8"))
"""Never edit an entry: people have these links."""
FORCED = '[["","at-most","age",["50"]]]'
OVER_PLAIN_HTTP = "delete Navigator.prototype.clipboard"


def drawn(app):
    """All that the page's components were given, but for the header's."""
    given = components(app).values()
    return "\n".join(data for data in given if not re.search(r"/(link|undo)\.js", data))


def outline(run):
    """A line for each node, in words that no change to the app's own wording affects."""
    tree = run.tree
    for node in range(tree.node_count):
        does = f"-> {run.model.answers[node]:.8g}"
        if not tree.is_leaf[node]:
            split = tree.condition(node)
            does = split.column.name
            if isinstance(split, Threshold):
                does += f" <= {split.threshold!r}"
            elif isinstance(split, Subset):
                does += f" in {'/'.join(split.column.levels[code] for code in split.left)}"
            does += ", missing too" * bool(tree.missing_go_to_left[node])
        yield f"{tree.path(node) or 'root'} ({tree.n_node_samples[node]}) {does}"


@pytest.mark.parametrize("released", RELEASED, ids=lambda released: released["about"])
def test_a_version_1_link_opens_the_same_tree(released, run_of):
    app = open_link(released["link"])
    assert "link" not in said(app)
    assert not app.error
    assert dict(parse_qsl(urlsplit(released["link"]).query)).items() <= url(app).items()
    settings = from_query(Settings(), url(app))[0]
    assert list(outline(run_of(**vars(settings)))) == released["tree"]


@pytest.mark.parametrize(("threshold", "more"), [("25", {}), ("0.25", {"percent": "fraction"})])
def test_a_split_of_percentages_made_by_hand_lasts_from_version_1(threshold, more):
    edits = json.dumps([["", "at-most", "share", [threshold]]])
    link = {"dataset": "upload", "file": "t.csv", "test_size": 0, "edits": edits} | more
    rows = b"".join(b"%d%%,%s\n" % (n * 10, b"a" if n < 3 else b"b") for n in range(10)) * 2
    app = upload(open_link("/?" + urlencode(link)), "t.csv", b"share,grade\n" + rows)
    assert url(app)["percent"] == more.get("percent", "points")
    assert set(cards(app)) == {"", "L", "R"}
    assert "6 rows" in json.dumps(cards(app)["L"])


@pytest.mark.parametrize("page", PAGES)
def test_every_page_offers_a_link_to_what_it_shows(page):
    app = open_link(f"/{page}?" + urlencode({"dataset": "heart", "node": "L", "edits": FORCED}))
    copied = sent(app, "copy_link")["query"]
    assert url(app).items() <= copied.items()
    assert page == "learn" or (copied["edits"], copied["node"]) == (FORCED, "L")
    assert drawn(open_link(f"/{page}?{urlencode(copied)}")) == drawn(app)


def test_a_link_holds_no_uploaded_cell():
    rows = b"".join(b"%d,Secret%d,%s\n" % (7700 + n, n % 3, b"ab"[n % 2 :][:1]) for n in range(30))
    app = upload(open_link("/"), "private.csv", b"pay,name,grade\n" + rows)
    link = sent(app, "copy_link")
    assert link["query"]["file"] == "private.csv"
    assert not re.search("Secret|77", json.dumps(link["query"]))
    assert "not your rows" in link["note"]
    assert "private.csv" in said(open_link("/?" + urlencode(link["query"])))


@pytest.mark.parametrize(
    ("detail", "telltale"),
    [
        ("question", r"thallium|chest pain"),
        ("answer", r'Predicts|predicts|guessing|"title\\":\[\\"(no )?disease'),
        ("rows", r"\b(212|118)\b(?! ?[,}.\]])"),
        ("impurity", r"gini"),
        ("mix", r"\d% (no )?disease|Class mix"),
    ],
)
def test_a_hidden_detail_reaches_no_page(detail, telltale):
    link = "/?dataset=heart&node=L"
    assert re.search(telltale, drawn(open_link(link)))
    app = open_link(f'{link}&hide_details=["{detail}"]')
    assert len(cards(app)) == 13
    for page in ("explore", "splits", "compare", "tune", "forest", "segments", "predict"):
        assert not re.search(telltale, drawn(go(app, page))), page
        assert not app.get("download_button")
    assert re.search(telltale, drawn(again(go(app, "explore").button(key="end_exercise").click())))


def test_hidden_controls_are_gone_and_their_settings_stay():
    app = open_link('/?dataset=wine&max_depth=2&hide_controls=["data","max_depth","test_rows"]')
    labels = {element.label for element in app.sidebar if hasattr(element, "label")}
    assert {"Criterion", "Min samples per leaf", "More limits"} <= labels
    assert not labels & {"Data", "Max depth", "Test rows", "Column to predict"}
    assert max(map(len, cards(app))) == 2
    assert "closed" in go(app, "tune").info[0].value
    assert (url(app)["dataset"], url(app)["max_depth"]) == ("wine", "2")


def test_an_empty_root_keeps_carts_answer_from_other_pages_until_asked():
    app = open_link("/splits?dataset=purchases&test_size=0&answer=hidden")
    for page in ("explore", "compare", "tune", "forest", "segments", "predict"):
        assert not drawn(go(app, page))
        assert not buttons(app, "CART")
    press(go(app, "splits"), "Show CART's answer")
    assert "67500" in drawn(go(app, "compare"))


def test_presenting_lasts_into_a_lesson_and_out_again():
    app = open_link("/")
    usual = sent(app, "tree")["zoom"][1]
    again(app.button(key="present").click())
    again(go(app, "learn").button(key="start_trees").click())
    assert sent(app, "tree")["zoom"][1] > 1.3 * usual
    again(app.button(key="present").click())
    assert sent(go(app, "explore"), "tree")["zoom"][1] == usual


def pasted(page):
    """What is on the clipboard."""
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('textarea'), {id: 'p'}))"
    )
    page.locator("#p").press("Control+v")
    return page.locator("#p").input_value()


def nodes(page):
    return page.locator(".te-node").evaluate_all("all => all.map(n => [n.title, n.ariaSelected])")


def test_a_link_copied_without_the_clipboard_api_opens_the_same_tree(new_page):
    teacher, student = new_page(), new_page()
    teacher.add_init_script(OVER_PLAIN_HTTP)
    teacher.goto("/splits?" + urlencode({"dataset": "heart", "max_depth": 2, "edits": FORCED}))
    teacher.locator('.te-node[data-path="R"]').click()
    teacher.wait_for_url("**/*node=R*")
    assert teacher.evaluate("navigator.clipboard") is None
    teacher.get_by_role("button", name="Copy link").click()
    expect(teacher.locator(".te-copied")).to_contain_text("Copied.")
    student.goto(pasted(teacher))
    expect(student.locator('.te-node[aria-selected="true"]')).to_have_attribute("data-path", "R")
    assert urlsplit(student.url).path == "/splits"
    assert nodes(student) == nodes(teacher)
    assert nodes(student)[0][0].startswith("age <= 50")


def test_a_teacher_makes_an_exercise(new_page):
    teacher, student = new_page(), new_page()
    teacher.goto("/tune?dataset=purchases&test_size=0")
    teacher.get_by_role("button", name="Exercise").click()
    teacher.locator(".st-key-exercise_details").get_by_text("Impurity").click()
    teacher.get_by_label("What should students do?").fill("Find the **Gini** for $5")
    teacher.get_by_role("button", name="Copy the exercise link").click()
    expect(teacher.locator(".st-key-copy_exercise input")).to_have_value(re.compile("prompt=Find"))
    student.goto(pasted(teacher))
    expect(student.get_by_text("Find the **Gini** for $5")).to_be_visible()
    expect(student.locator(".te-node")).to_have_count(5)
    assert "gini" not in student.locator(".te-tree").inner_html()


def test_presenting_gives_the_tree_the_whole_width_and_large_type(page):
    page.goto("/?dataset=heart")
    page.get_by_role("button", name="Present").click()
    page.wait_for_function(
        """() => {
            const node = document.querySelector(".te-node");
            return document.querySelector(".te-window")?.clientWidth > 1250
                && 13 * node.getBoundingClientRect().height / node.offsetHeight > 16.5;
        }"""
    )
    expect(page.locator("html")).to_have_css("font-size", "19px")
    expect(page.locator(".te-headline")).to_have_css("zoom", "1.25")
    page.get_by_role("button", name="Stop presenting").click()
    expect(page.get_by_text("Max depth", exact=True)).to_be_in_viewport()

"""Choices that travel between pages and tables, and awkward tables on every page."""

import re

import pytest
from playwright.sync_api import expect

from tests.ui.visitor import (
    PETS,
    buttons,
    cards,
    choose,
    components,
    go,
    page_and_query,
    press,
    sent,
    upload,
    url,
    visit,
)

VIEWS = {
    "/?explore=scores": "regions",
    "/?explore=importance": "importance",
    "/?explore=trust": "calibration",
    "/data": "column_table",
    "/splits?mode=why": "arithmetic",
    "/splits?mode=grow": "growth",
    "/splits?mode=build": "scoreboard",
    "/compare": "tree_b",
    "/tune?tune=depth": "depths",
    "/tune?tune=leaves": "leaves",
    "/tune?tune=pruning": "pruning",
    "/tune?tune=heat-map": "heat_map",
    "/forest?forest=regions": "forest_regions_1",
    "/forest?forest=growth": "growth",
    "/forest?forest=vote": "votes",
    "/forest?forest=instability": "roots",
    "/forest?forest=importance": "importances",
    "/predict?predict=one-row": "prediction",
    "/predict?predict=many-rows": "headline",
    "/segments?segments=rules": "rules",
    "/segments?segments=ranked": "segments",
    "/predict?predict=export": "headline",
}
"""Each view's address, and the key of a figure that it must draw."""
AWKWARD = {
    "one row": b"a,y\n1,x\n",
    "a number that never varies": b"a,y\n" + b"".join(b"%d,2.5\n" % (n % 7) for n in range(30)),
    "infinity and blanks": b"a,y\n" + b"inf,p\n-inf,q\n,p\n1,q\n2,r\n" * 8,
}


def in_force(app):
    return [button.label for button in app.sidebar.button if button.key.startswith("in_force")]


@pytest.mark.parametrize("table", AWKWARD)
def test_every_view_opens_on_an_awkward_table(table):
    task = "regression" if "number" in table else "classification"
    app = upload(visit(dataset="upload", task=task), "odd.csv", AWKWARD[table])
    settings = url(app) | {"n_estimators": "3"}
    for link, figure in VIEWS.items():
        page, query = page_and_query(link)
        go(app, page, **settings | query)
        if (table, page) == ("one row", "tune"):
            assert "needs at least 2 rows" in app.error[0].value
        else:
            assert not app.error, link
            assert figure in components(app), link
        assert not re.search(r"\bnan\b", "".join(components(app).values())), link


def test_a_setting_that_is_out_of_sight_is_named_and_can_be_taken_off():
    app = visit(dataset="churn", positive_class="left", cutoff="0.1", ccp_alpha="0.01")
    assert in_force(app) == ["Pruning 0.01", "Class of interest: left", "Cut-off 10%"]
    pruned = len(cards(app))
    assert len(cards(press(app, "Pruning 0.01"))) > pruned
    assert in_force(press(app, "Class of interest")) == []
    assert "cutoff" not in url(app)


def test_pruning_in_one_targets_units_is_not_used_on_another():
    app = choose(visit(dataset="concrete", ccp_alpha="5"), "dataset", "iris")
    assert cards(app) == cards(visit(dataset="iris"))
    app = choose(visit(dataset="wine", ccp_alpha="0.02"), "dataset", "iris")
    assert url(app)["ccp_alpha"] == "0.02"


@pytest.mark.parametrize(("second", "task"), [(PETS, None), (b"x,cost\n1,2\n2,4\n", "regression")])
def test_a_new_upload_keeps_the_task_only_for_the_same_target(second, task):
    app = upload(visit(dataset="upload", task="regression"), "a.csv", b"x,cost\n1,2\n2,3\n3,5\n")
    app = upload(app, "b.csv", second)
    assert not app.error
    assert url(app).get("task") == task


def test_a_link_opens_a_tab_or_else_the_first():
    assert "petal" in sent(visit(explore="importance"), "importance")["html"]
    app = visit("segments", dataset="concrete", segments="class-of-interest")
    assert "Mean" in sent(app, "segments")["html"]


def test_no_button_moves_a_control_that_an_exercise_hides():
    def offered(**query):
        return buttons(visit("compare", dataset="iris", max_depth="1", **query), "differ")

    assert offered()
    assert not offered(hide_controls='["max_depth"]')


def test_one_press_of_back_returns_to_the_last_page_and_its_tab(page):
    page.goto("/predict?dataset=wine")
    page.get_by_role("tab", name="Many rows").click()
    page.wait_for_url("**/predict?*predict=many-rows*")
    expect(page.get_by_role("button", name="Copy link")).to_be_visible()
    page.get_by_role("link", name="Splits").click()
    page.wait_for_url("**/splits?*seed=*")
    page.go_back()
    expect(page.get_by_role("tab", name="Many rows")).to_have_attribute("aria-selected", "true")


def test_a_component_whose_data_changes_while_its_script_loads_is_drawn(page):
    held = []
    page.route("**/link.js", lambda request: held.append(request))
    page.goto("/predict?dataset=wine")
    page.wait_for_url("**/*seed=*")
    page.get_by_role("tab", name="Many rows").click()
    page.wait_for_url("**/predict?*predict=many-rows*")
    # Until the second call has reached the loader.
    page.wait_for_function(
        """() => [...document.querySelectorAll(".st-key-copy_link *")]
            .some((part) => part.latest?.data.query.predict === "many-rows")"""
    )
    held[0].continue_()
    page.get_by_role("button", name="Copy link").click()
    assert "predict=many-rows" in page.get_by_label("The link").input_value()


def test_choices_outlast_replacing_a_file_and_uploading_it_again_after_a_reload(page):
    def send(name):
        file = {"name": name, "mimeType": "text/csv", "buffer": PETS}
        page.locator(".st-key-file input").set_input_files(file)
        expect(page.get_by_role("combobox", name="Data", exact=True)).to_have_value(name)
        expect(page.locator(".te-top")).to_contain_text("legs:")

    def deepen(to):
        page.get_by_role("slider", name="Max depth").press("ArrowRight")
        page.wait_for_url(f"**/*max_depth={to}*")
        assert "dataset=upload" in page.url
        assert "target=legs" in page.url

    page.goto("/?dataset=upload&target=legs")
    send("pets.csv")
    deepen(4)
    send("more pets.csv")
    deepen(5)
    page.reload()
    send("more pets.csv")
    deepen(6)

import re

import pytest
from playwright.sync_api import expect

from explorer.experiments.recommend import search_sizes
from explorer.experiments.tune import NO_LIMITS, usual_axes
from explorer.experiments.wording import value_text
from tests.experiments.test_recommend import loans
from tests.ui.visitor import choose, press, text, url, visit


def good_tree(run_of, dataset):
    run = run_of(dataset, **NO_LIMITS)
    found = search_sizes(run.study, run.settings, usual_axes(run.study, "min_samples_split"))
    chosen = found.choices(found.chosen).items()
    return {name: value_text(value) for name, value in chosen}


@pytest.mark.parametrize("tab", ["depth", "leaves", "pruning", "heat-map"])
@pytest.mark.parametrize(
    "query",
    [
        {"dataset": "purchases", "max_depth": "0"},
        {"dataset": "concrete", "score": "f1", "test_size": "0", "ccp_alpha": "0.123"},
        {"dataset": "penguins", "score": "f1", "show": "regions", "max_leaf_nodes": "4"},
        {"dataset": "iris", "edits": '[["R","leaf","",[]]]', "size_limit": "min_samples_leaf"},
    ],
)
def test_every_tab_opens_from_a_link(tab, query):
    app = visit("tune", tune=tab, **query)
    assert not app.error
    assert [each.label.lower() for each in app.tabs if len(each)] == [tab.replace("-", " ")]


def test_too_many_folds_is_a_message_beside_the_remedy():
    app = visit("tune", dataset="purchases", folds="20")
    assert "Use 10 folds or fewer" in app.error[0].value
    assert not choose(app, "folds", 3).error


def test_find_a_good_tree_lifts_other_limits_and_applies_its_choice(run_of):
    app = visit("tune", dataset="wine", ccp_alpha="0.4", min_samples_leaf="50")
    press(app, "Find a good tree")
    expected = good_tree(run_of, "wine") | {"ccp_alpha": "0.0", "min_samples_leaf": "1"}
    assert {name: url(app)[name] for name in expected} == expected


def test_a_rare_class_is_tuned_by_auc_and_offered_a_cut_off():
    files = {"table": ("loans.csv", loans(0.3).to_csv(index=False).encode())}
    app = press(visit("tune", files, dataset="upload", target="loan"), "Find a good tree")
    assert "guessing gives 0.500" in text(app) and "never predicts" in text(app)
    assert url(press(app, "Set a cut-off"))["positive_class"] == "bad"


def test_a_tree_that_only_guesses_is_not_applied():
    files = {"table": ("loans.csv", loans(0).to_csv(index=False).encode())}
    app = visit("tune", files, dataset="upload", target="loan", max_depth="4")
    press(app, "Find a good tree")
    assert "No tree clearly beats guessing" in text(app) and "check_circle" not in text(app)
    assert url(app)["max_depth"] == "4"


def test_the_pruning_slider_runs_from_the_full_tree_to_its_root():
    app = visit("tune", dataset="heart", tune="pruning")
    press(app, "Start from the full tree")
    assert url(app)["max_depth"] == "none"
    assert app.select_slider(key="tune_alpha").options[-1].endswith("(1 leaf)")
    press(app, "Simplest")
    assert float(url(app)["ccp_alpha"]) == app.select_slider(key="tune_alpha").value > 0


def expect_in_url(page, settings):
    for name, value in settings.items():
        expect(page).to_have_url(re.compile(f"[?&]{name}={value}(&|$)"))


def test_picking_a_cell_applies_it_and_one_button_finds_a_good_tree(page, run_of):
    page.goto("/tune?dataset=wine")
    page.get_by_role("tab", name="Heat map").click()
    cell = page.locator('[data-pick][title^="Entropy, min samples to split 10, max depth 2:"]')
    cell.click()
    expect(cell).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".st-key-tuned .te-summary")).to_contain_text("depth 2")
    picked = {"criterion": "entropy", "min_samples_split": "10", "max_depth": "2"}
    expect_in_url(page, picked)

    page.get_by_role("tab", name="Depth").click()
    expect(page.locator(".st-key-depths .point").first).to_be_attached()
    page.get_by_role("button", name="Find a good tree").click()
    expect(page.get_by_text("It cross-validates at")).to_be_visible()
    expect_in_url(page, good_tree(run_of, "wine"))


def test_clicking_the_curve_sets_the_depth(page):
    page.goto("/tune?dataset=heart")
    fifth = page.locator(".st-key-depths .point").nth(4)
    expect(fifth).to_be_visible()
    fifth.click(force=True)
    expect_in_url(page, {"max_depth": 5})
    expect(page.locator(".st-key-tuned .te-summary")).to_contain_text("depth 5")


def test_long_work_shows_progress_spares_other_visitors_and_yields_to_a_control(new_page):
    busy, other = new_page(), new_page()
    work = "size=100000&noise=1&tune=heat-map&size_limit=min_samples_leaf&folds=100"
    busy.goto(f"/tune?dataset=moons&{work}")
    bar = busy.get_by_text("Scoring the heat map…")
    expect(bar).to_be_visible()
    other.goto("/?dataset=iris")
    expect(other.locator(".te-headline")).to_be_visible()
    expect(bar).to_be_visible()
    busy.get_by_role("combobox", name="Folds").click()
    busy.get_by_role("option", name="2 folds").click()
    expect(busy.get_by_text("split into 2 folds")).to_be_visible()
    expect(bar).to_be_hidden()

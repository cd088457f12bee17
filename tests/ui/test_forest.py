import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from explorer.ui.forest.views import TABS
from tests.ui.visitor import (
    again,
    cards,
    choose,
    components,
    control,
    press,
    said,
    sent,
    url,
    visit,
)


def forest(table=None, **query):
    """The Forest page, on a sample or on a table whose last column is the target."""
    if table is not None:
        file = "table.csv", table.to_csv(index=False).encode()
        query |= {"files": {"table": file}, "dataset": "upload", "target": table.columns[-1]}
    app = visit("forest", **{"n_estimators": "5"} | query)
    assert not app.error
    return app


def test_a_slow_forest_pauses_and_goes_on_to_the_same_trees(monkeypatch):
    query = {"dataset": "wine", "n_estimators": "20", "own_tree": "true"}
    whole = sent(forest(**query), "forest_scores")
    monkeypatch.setattr("explorer.experiments.forest.QUICK_EFFORT", 20_000)
    app = forest(**query)
    assert "paused at 5 trees" in app.warning[0].value
    assert "**5 trees together**" in [words.value for words in app.markdown]
    app = press(app, "Grow all 20")
    assert not app.warning
    assert sent(app, "forest_scores") == whole


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize(
    "query",
    [
        {"dataset": "purchases", "max_depth": "0", "n_estimators": "1", "member": "9"},
        {"dataset": "concrete", "test_size": "0", "max_features": "all"},
        {"dataset": "penguins", "own_tree": "true", "row": "3", "class_weight": "balanced"},
    ],
)
def test_every_tab_opens_from_a_link(tab, query):
    app = forest(forest=tab, **query)
    assert [each.label for each in app.tabs if len(each)] == [TABS[tab]]


def deepest(app):
    return max(map(len, cards(app, "member")))


def test_a_forest_has_limits_of_its_own_and_leaves_the_trees_alone():
    app = choose(visit("forest", forest="vote"), "dataset", "heart")
    assert deepest(app) > 3
    assert "the sidebar's limits" in sent(app, "forest_scores")["html"]
    assert deepest(choose(app, "forest_depth", 2)) == 2
    assert deepest(visit("forest", **url(app))) == 2
    assert deepest(choose(app, "forest_limits", True)) == 3
    assert url(app)["max_depth"] == "3"


def test_a_version_1_link_keeps_its_forest():
    assert deepest(forest(dataset="heart", max_depth="2", forest="vote")) == 2


def test_users_text_stays_text():
    x = np.arange(60.0) % 13
    table = pd.DataFrame({"<u>x": x, "<u>z": x % 5, "y": np.where(x > 6, "<u>a", "<u>b")})
    shown = {}
    for tab in TABS:
        app = forest(table, forest=tab, row="1")
        shown |= {key: sent(app, key).get("html", "") for key in components(app)}
    soups = {key: BeautifulSoup(html, "html.parser") for key, html in shown.items()}
    assert all("<u>" in soups[key].text for key in ("votes", "roots", "importances", "vote_line"))
    assert [key for key, soup in soups.items() if soup.u] == []


def test_stepping_through_rows_passes_over_those_with_no_target():
    table = pd.DataFrame({"x": np.arange(30) % 7, "y": ["a", "b", None] * 10})
    app = forest(table, forest="vote", row="1")
    again(control(app, "row").increment())
    assert control(app, "row").value == 5
    again(control(app, "row").decrement())
    assert control(app, "row").value == 3


def test_a_point_leads_to_the_vote_and_a_vote_to_its_tree(page):
    page.goto("/forest?dataset=moons&n_estimators=20")
    plot = page.locator(".st-key-forest_regions_1 .te-plane")
    expect(plot.locator(".te-area").first).to_be_attached()
    x, y = plot.locator(".point").first.evaluate(
        "p => [p.getPointAtLength(0)].flatMap(a => [a.x, a.y])"
    )
    place = {"x": x, "y": y}
    plot.click(position=place, force=True)
    expect(page.locator(".st-key-vote_line")).to_contain_text("of its 20 trees")
    sentence = page.locator(".st-key-vote_line").inner_text()
    page.get_by_role("tab", name="The vote").click()
    expect(page.locator(".st-key-votes")).to_contain_text(sentence)
    square = page.locator('.te-votes [data-pick="7"]')
    square.click()
    expect(page.get_by_text("Tree 7 of 20")).to_be_visible()
    vote = square.get_attribute("title").removeprefix("Tree 7: ")
    expect(page.locator('.st-key-member [aria-selected="true"] b').first).to_have_text(vote)


@pytest.mark.parametrize(("asked", "shown"), [("4", 4), ("3", "sqrt"), ("99", "all")])
def test_a_link_names_any_number_of_features(asked, shown):
    assert control(forest(dataset="wine", max_features=asked), "max_features").value == shown


@pytest.mark.parametrize("asked", ["0", "half", "2.5"])
def test_a_bad_number_of_features_is_explained(asked):
    assert "Use sqrt or all, or a whole number of 1 or more" in said(forest(max_features=asked))


def test_bagging_and_forests_are_overlaid_in_mse():
    app = forest(dataset="concrete", forest="bagging", max_features="3", score="mse")
    figure = str(sent(app, "bagging"))
    names = "Bagging, all 8", "Forest, 4 of 8", "Forest, 3 of 8", "Forest, 2 of 8", "One tree"
    assert all(name in figure for name in (*names, "MSE (lower is better)"))
    assert "MSE on 309 unseen rows" in sent(app, "forest_scores")["html"]

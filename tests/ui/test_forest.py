import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from explorer.ui.forest.views import TABS
from explorer.ui.session.cache import LruCache
from explorer.ui.session.current import Upload
from tests.support import CHECKOUT


def visit(table=None, **query):
    app = AppTest.from_file(CHECKOUT / "app.py", default_timeout=90)
    app.query_params.update({"n_estimators": "5"} | query)
    if table is not None:
        data = table.to_csv(index=False).encode()
        app.session_state["upload"] = Upload("table.csv", data, LruCache(2**30))
        app.query_params.update(dataset="upload", target=table.columns[-1])
    app.switch_page("explorer/ui/pages/forest.py").run()
    assert not app.exception
    assert not app.error
    return app


@pytest.fixture
def shown(monkeypatch):
    """What each figure's component was given, by its key."""
    given = {}
    monkeypatch.setattr(
        "explorer.ui.components.figures.mount",
        lambda script, data, key, **events: given.update({key: str(data)}),
    )
    return given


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
    app = visit(forest=tab, **query)
    assert [each.label for each in app.tabs if len(each)] == [TABS[tab]]


def test_users_text_stays_text(shown):
    x = np.arange(60.0) % 13
    table = pd.DataFrame({"<u>x": x, "<u>z": x % 5, "y": np.where(x > 6, "<u>a", "<u>b")})
    for tab in TABS:
        visit(table, forest=tab, row="1")
    assert all("&lt;u&gt;" in shown[key] for key in ("ballot", "roots", "importances", "vote_line"))
    assert not [key for key, data in shown.items() if "<u>" in data and "'html'" in data]


def test_stepping_through_rows_passes_over_those_with_no_target():
    table = pd.DataFrame({"x": np.arange(30) % 7, "y": ["a", "b", None] * 10})
    app = visit(table, forest="vote", row="1")
    app.number_input(key="Selection.row").increment().run()
    assert app.number_input(key="Selection.row").value == 4
    app.number_input(key="Selection.row").decrement().run()
    assert app.number_input(key="Selection.row").value == 2


def test_a_point_leads_to_the_vote_and_a_vote_to_its_tree(page):
    page.goto("/forest?dataset=moons&n_estimators=20")
    plot = page.locator(".st-key-forest_regions_1 .js-plotly-plot")
    expect(plot.locator(".hm")).to_be_attached()
    place = plot.evaluate("""(plot) => {
        const { xaxis, yaxis } = plot._fullLayout, rows = plot.data.find((t) => t.name === "Rows");
        return { x: xaxis._offset + xaxis.c2p(rows.x[0]), y: yaxis._offset + yaxis.c2p(rows.y[0]) };
    }""")
    plot.click(position=place, force=True)
    expect(page.locator(".st-key-vote_line")).to_contain_text("of its 20 trees")
    sentence = page.locator(".st-key-vote_line").inner_text()
    page.get_by_role("tab", name="The vote").click()
    expect(page.locator(".st-key-ballot")).to_contain_text(sentence)
    square = page.locator('.te-ballot [data-pick="7"]')
    square.click()
    expect(page.get_by_text("Tree 7 of 20")).to_be_visible()
    vote = square.get_attribute("title").removeprefix("Tree 7: ")
    expect(page.locator('.st-key-member [aria-selected="true"] b').first).to_have_text(vote)

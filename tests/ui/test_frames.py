"""Frames worked out ahead: each is what the page shows after the real move."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from explorer.figures.frames.film import film
from explorer.ui.components.frames import REELS
from explorer.ui.server import idle
from tests.ui.visitor import again, components, said, sent, url, visit, work


def unpacked(text):
    """The frames of a film, as static/film.js opens them."""
    packed = json.loads(text)

    def opened(value):
        if isinstance(value, list):
            return [opened(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$part" in value:
            return opened(packed["parts"][value["$part"]])
        if "$columns" in value:
            return [list(row) for row in zip(*opened(value["$columns"]), strict=True)]
        return {name: opened(item) for name, item in value.items()}

    return opened(packed["frames"])


def film_name(app, key):
    return sent(app, "player")["controls"][key]["film"].split("/")[1]


def frame(app, key, stop):
    reel = app.session_state["visit"].derived[REELS][film_name(app, key)]
    return unpacked("".join(reel.steps([stop])))[stop]


def live_views(app):
    views = {key: sent(app, key) for key in components(app)}
    return {
        key: {
            name: json.loads(value) if name in ("scene", "figure") else value
            for name, value in data.items()
            if name not in ("script", "kind", "name", "drawnFor")
        }
        for key, data in views.items()
        if "kind" in data and "drawnFor" in data
    }


def test_a_film_gives_its_frames_back_and_stores_what_repeats_once():
    def view(answer):
        rows = [[row, f"row number {row}", answer] for row in range(500)]
        return {"plot": {"data": [{"x": list(range(500)), "facts": rows}], "alt": answer}}

    frames = {str(stop): view("ab"[stop % 2]) for stop in range(20)}
    assert unpacked(film(frames)) == frames
    assert len(film(frames)) < 1.5 * len(json.dumps(view("a")))


@pytest.mark.parametrize(
    ("page", "query", "key", "stop", "value"),
    [
        ("explore", {"dataset": "heart", "node": "LR"}, "Settings.max_depth", "5", 5),
        (
            "explore",
            {"dataset": "wine", "own_tree": "true"},
            "Settings.criterion",
            "Entropy",
            "entropy",
        ),
        ("explore", {"dataset": "concrete"}, "Settings.min_samples_leaf", "100", 100),
        ("explore", {"hide_details": '["answer"]'}, "Settings.max_depth", "1", 1),
        ("compare", {"versus": '[["max_depth","1"]]'}, "versus.max_depth", "2", 2),
        ("learn", {"lesson": "overfitting"}, "lesson.max_depth", "6", 6),
    ],
)
def test_a_frame_is_the_page_after_the_move(page, query, key, stop, value):
    app = visit(page, **query)
    before, chosen = live_views(app), work(app)
    ahead = frame(app, key, stop)
    assert work(app) is chosen
    widget = app.button_group if key.endswith("criterion") else app.select_slider
    again(widget(key=key).set_value(value))
    assert ahead == live_views(app) != before


def test_a_link_to_the_data_tab_opens_the_data_page():
    app = visit(dataset="wine", explore="data")
    assert "column_table" in components(app)
    assert (url(app)["dataset"], said(app)) == ("wine", "")


def test_a_table_too_large_to_work_ahead_on_gets_no_film(monkeypatch):
    monkeypatch.setattr("explorer.ui.components.frames.MOST_CELLS", 100)
    assert sent(visit(), "player")["controls"]["Settings.max_depth"]["film"] is None


def test_a_locked_setting_has_no_frames():
    app = visit(hide_controls='["max_depth"]')
    assert "Settings.max_depth" not in sent(app, "player")["controls"]
    assert frame(app, "Settings.min_samples_leaf", "50")


def test_frames_last_while_only_their_own_control_moves_and_are_each_visitors_own():
    app = visit(dataset="iris")
    depths, leaves = (film_name(app, f"Settings.{n}") for n in ("max_depth", "min_samples_leaf"))
    assert film_name(visit(dataset="iris"), "Settings.max_depth") != depths
    again(app.select_slider(key="Settings.max_depth").set_value(2))
    assert film_name(app, "Settings.max_depth") == depths
    assert film_name(app, "Settings.min_samples_leaf") != leaves


def test_work_ahead_waits_while_a_visitor_is_served():
    async def race():
        with idle.serving():
            step = asyncio.create_task(idle.when_idle(lambda: "done"))
            await asyncio.sleep(4 * idle.CALM_SECONDS)
            assert not step.done()
        return await step

    # On a thread of its own, as Playwright may be running a loop on this one.
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, race()).result() == "done"

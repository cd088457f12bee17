"""Partial reruns: after a move, the page is the one that a full run draws."""

import random
from unittest.mock import Mock

import pytest
import streamlit as st
from streamlit.runtime.app_session import AppSession

from explorer.ui import compat
from explorer.ui.session import redraw
from tests.ui.visitor import again, choose, control, press, unfolded, url, visit, work

MOVES = {
    "max_depth": (0, 1, 2, 5, 15),
    "min_samples_split": (2, 20, 100),
    "min_samples_leaf": (1, 5, 20),
}


def was_partial(app, move):
    """Make a move, and tell whether it left the last full run's layout standing."""
    derived = app.session_state["visit"].derived
    before = derived.get(redraw.KEY)
    move()
    return before is not None and derived.get(redraw.KEY) is before


def page(app):
    """Every element, but for whether it was told its value or has it as its default."""
    found = []
    for part in app:
        if part.type != "empty" and (proto := getattr(part, "proto", None)):
            told = ("set_value", "default", "value", "raw_value", "raw_values")
            skipped = told if hasattr(proto, "set_value") else ()
            fields = {f.name: value for f, value in proto.ListFields() if f.name not in skipped}
            found.append((part.type, repr(fields), part.value if skipped else None))
    return [*found, url(app)]


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"dataset": "churn", "max_depth": "37", "class_weight": "balanced", "own_tree": "true"},
        {"dataset": "concrete", "explore": "importance"},
    ],
)
def test_a_partial_run_leaves_the_page_that_a_full_run_draws(query):
    app, chance = visit(**query), random.Random(1)
    for _ in range(3):
        for name in chance.choices(list(MOVES), (2, 1, 1), k=2):
            stop = chance.choice([s for s in MOVES[name] if s != control(app, name).value])
            assert was_partial(app, lambda name=name, stop=stop: choose(app, name, stop))
        assert page(app) == page(again(app))


def test_undo_takes_back_each_control_that_partial_runs_moved():
    app = visit(dataset="iris", max_depth="3")
    assert was_partial(app, lambda: choose(app, "max_depth", 1))
    assert was_partial(app, lambda: choose(app, "criterion", "entropy"))
    press(app, "Undo")
    assert (control(app, "criterion").value, control(app, "max_depth").value) == ("gini", 1)
    assert was_partial(app, lambda: choose(app, "max_depth", 2))
    assert page(app) == page(again(app))


def test_undo_takes_back_an_address_that_is_still_on_its_way(monkeypatch):
    app, told = visit(dataset="iris", max_depth="3"), Mock(wraps=st.query_params.from_dict)
    before = url(app)
    monkeypatch.setattr(type(st.query_params), "from_dict", told)
    choose(app, "max_depth", 1)
    app.query_params.update(before)
    again(press(app, "Undo"))
    assert [call.args[0]["max_depth"] for call in told.call_args_list] == ["1", "3"]


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("explore", {"node": "R"}),
        ("explore", {"cell": "[1,1]"}),
        ("explore", {"explore": "trust"}),
        ("explore", {"seed": "no number"}),
        ("explore", {"positive_class": "virginica", "cutoff": "0.3"}),
        ("explore", {"hide_details": '["impurity"]'}),
        ("splits", {}),
    ],
)
def test_a_move_runs_in_full_while_the_page_shows_what_is_no_part(name, query):
    app = visit(name, dataset="iris", **query)
    assert not was_partial(app, lambda: choose(app, "max_depth", 1))


def test_a_move_runs_in_full_when_it_may_not_be_the_only_news(monkeypatch):
    app, depths = visit(dataset="iris", max_depth="9"), iter(range(8))

    def is_partial():
        return was_partial(app, lambda: choose(app, "max_depth", next(depths)))

    control(app, "shares").set_value(True)
    assert not is_partial()
    app.query_params["seed"] = "5"
    assert not is_partial()
    assert work(app).settings.seed == 5
    monkeypatch.setattr(AppSession, "request_rerun", lambda *_: None)
    compat.on_each_request(lambda: None)
    for running, unsent in (True, False), (False, True), (False, False):
        session = Mock(id="test session id", _scriptrunner=running)
        session._browser_queue.is_empty.return_value = not unsent
        AppSession.request_rerun(session, None)
        assert is_partial() == (not running and not unsent)
    again(unfolded(app, "export"))
    assert not is_partial()

"""The visitor's forest: its controls, growing it, and its caveats."""

import streamlit as st

from explorer.cart.cut import Limits
from explorer.evaluation.choices import METRIC_NAMES, METRICS, Validation
from explorer.experiments.forest import (
    MOST_BYTES,
    Features,
    Forest,
    GrowingForest,
    features_a_split,
)
from explorer.run import Run, limits_of
from explorer.settings import SETTINGS
from explorer.text import counted
from explorer.ui.session import current, state
from explorer.ui.session.options import MOST_TREES, ForestView
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.progress import progress
from explorer.ui.widgets.settings import number_widget

TREE_COUNTS = (1, 2, 3, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, MOST_TREES)
OWN_LIMITS = {"max_depth": "forest_depth", "min_samples_leaf": "forest_leaf"}
"""By the name of a limit, the option that holds the forest's own."""
MAIN, STAND_IN = "growing.forest", "growing.stand_in"
"""Where `current.derived` keeps each forest."""


def forest_controls(run: Run) -> None:
    """Draw the choice of how many trees to grow, how far, and which features a split may use."""
    view, count = state.options(ForestView), len(run.model.features)
    bind(
        st.select_slider,
        "Trees",
        "n_estimators",
        ForestView,
        options=stops(TREE_COUNTS, view.n_estimators),
        width=230,
    )
    _features_control(view.max_features, count)
    if run.model.task == "regression":
        score, scores = state.options(Validation).score, METRICS["regression"]
        bind(
            st.selectbox,
            "Score",
            "score",
            Validation,
            shown=score if score in scores else scores[0],
            options=scores,
            format_func=METRIC_NAMES.get,
            width=100,
        )
    _limit_controls(run, view)


def _features_control(chosen: Features, count: int) -> None:
    root = features_a_split("sqrt", count)
    names: dict[Features, str] = {"sqrt": f"Random forest: {root} of {count}"}
    names["all"] = f"Bagging: all {count}"
    names |= {number: f"{number} of {count}" for number in range(1, count) if number != root}
    bind(
        st.selectbox,
        "Features for each split",
        "max_features",
        ForestView,
        shown=chosen if chosen in names else "sqrt" if chosen == root else "all",
        options=list(names),
        format_func=names.get,
        width=225,
    )


def chosen_limits(run: Run) -> Limits:
    """The limits on the Forest page's trees."""
    view = state.options(ForestView)
    if view.forest_limits == "tree":
        return limits_of(run.settings)
    return Limits(**{name: getattr(view, own) for name, own in OWN_LIMITS.items()})


def _limit_controls(run: Run, view: ForestView) -> None:
    shared = view.forest_limits == "tree"
    label = "Fully grown" if chosen_limits(run) == Limits() else "Own limits"
    with st.popover("The sidebar's limits" if shared else label, key="forest_limits"):
        st.caption("Forests like deep trees. These limits change only the forest.")
        for name, own in OWN_LIMITS.items():
            widget, look = number_widget(SETTINGS[name], getattr(view, own))
            bind(widget, SETTINGS[name].title, own, ForestView, disabled=shared, **look)
        bind(
            st.toggle,
            "Use the sidebar's limits instead",
            "forest_limits",
            ForestView,
            shown=shared,
            on_change=lambda on: state.change(ForestView, forest_limits="tree" if on else "own"),
        )


def forest_of(run: Run, limits: Limits | None = None, like: Forest | None = None) -> Forest:
    """The forest for the visitor's options, grown further if it has too few trees.

    Without `limits` it has the run's. With `like` it is a stand-in for that forest, with as many
    trees. The session keeps one of each kind, which is what bounds their memory.
    """
    view, key = state.options(ForestView), STAND_IN if like else MAIN
    wanted = run.study, run.settings, view.max_features, limits
    made_for, growing = current.derived().get(key, (None, None))
    if made_for != wanted:
        growing = GrowingForest(run, view.max_features, limits, hurried=not like)
        current.derived()[key] = wanted, growing
    with progress("Growing the forest on two features" if like else "Growing the forest") as report:
        forest: Forest = growing.forest(len(like.trees) if like else view.n_estimators, report)
    return forest


def caveats(forest: Forest) -> None:
    """Say if the forest has fewer trees than were asked for, or leaves out edits."""
    grown, wanted = counted(len(forest.trees), "tree"), state.options(ForestView).n_estimators
    growing = current.derived()[MAIN][1]
    if len(forest.trees) < wanted and growing.nbytes >= MOST_BYTES:
        st.warning(
            f"The forest stopped at {grown}, which fill its {MOST_BYTES // 10**6} MB. "
            "For more, give its trees tighter limits."
        )
    elif len(forest.trees) < wanted:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"These trees are slow to grow, so the forest paused at {grown}.")
            st.button(f"Grow all {wanted:,}", on_click=_stop_hurrying)
    if state.settings().edits:
        st.caption("This page leaves out your edits: every tree here is CART's own.")


def _stop_hurrying() -> None:
    if kept := current.derived().get(MAIN):
        kept[1].hurried = False

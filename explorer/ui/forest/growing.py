"""The visitor's forest: its controls, growing it, and its caveats."""

from typing import get_args

import streamlit as st

from explorer.experiments.forest import (
    MOST_BYTES,
    Features,
    Forest,
    GrowingForest,
    features_a_split,
)
from explorer.experiments.tune import limits_in_force
from explorer.experiments.wording import choices_text
from explorer.run import Run
from explorer.settings import NO_LIMITS
from explorer.text import counted
from explorer.ui.session import current, exercise, state
from explorer.ui.session.options import MOST_TREES, ForestView
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.progress import progress

TREE_COUNTS = (1, 2, 3, 5, 10, 20, 30, 50, 75, 100, 150, 200, MOST_TREES)


def forest_controls(run: Run) -> None:
    """Draw the choice of how many trees to grow, and which features a split may use."""
    view, count = state.options(ForestView), len(run.model.features)
    bind(
        st.select_slider,
        "Trees",
        "n_estimators",
        ForestView,
        options=stops(TREE_COUNTS, view.n_estimators),
        width=230,
    )
    names = {
        "sqrt": f"Random forest: {features_a_split('sqrt', count)} of {count}",
        "all": f"Bagging: all {count}",
    }
    bind(
        st.segmented_control,
        "Features that each split may choose from",
        "max_features",
        ForestView,
        options=get_args(Features),
        format_func=names.get,
        required=True,
    )
    with st.container(width="content"):
        if (limits := limits_in_force(run.settings)) and not exercise.hides_a_limit():
            st.button(
                "Grow the trees fully",
                help=escape_markdown(
                    f"Each tree has {choices_text(limits)}. Forests like deep trees."
                ),
                on_click=state.change,
                kwargs=NO_LIMITS,
            )


def forest_of(run: Run, role: str = "forest") -> Forest:
    """The forest for the visitor's options, grown further if it has too few trees.

    The session keeps one growing forest for each `role`, which is what bounds their memory.
    """
    view, key = state.options(ForestView), f"growing.{role}"
    growing: GrowingForest | None = current.derived().get(key)
    wanted = run.study, run.settings, view.max_features
    if growing is None or (growing.run.study, growing.run.settings, growing.features) != wanted:
        growing = current.derived()[key] = GrowingForest(run, view.max_features)
    with progress(f"Growing the {role}") as report:
        return growing.forest(view.n_estimators, report)


def caveats(forest: Forest) -> None:
    """Say if the forest has fewer trees than were asked for, or leaves out edits."""
    if len(forest.trees) < state.options(ForestView).n_estimators:
        st.warning(
            f"The forest stopped at {counted(len(forest.trees), 'tree')}, which fill its "
            f"{MOST_BYTES // 10**6} MB. For more, lower Max depth or raise Min samples per leaf."
        )
    if state.settings().edits:
        st.caption("This page leaves out your edits: every tree here is CART's own.")

"""The controls that every page shares."""

from contextlib import suppress
from typing import Any

import streamlit as st

from explorer.schema import ExplorerError
from explorer.ui.data import sources
from explorer.ui.data.choices import note_target
from explorer.ui.data.holdout import holdout_controls
from explorer.ui.session import current, state
from explorer.ui.session.exercise import hides
from explorer.ui.shell.in_force import in_force_buttons
from explorer.ui.widgets.controls import bind, stops

DEPTHS = (*range(16), None)
ROW_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 75, 100, 200, 500, 1000, 5000)
CRITERIA = {"gini": "Gini", "entropy": "Entropy"}


def sidebar() -> None:
    with st.sidebar:
        source = st.container(key="source")
    # A link to an upload needs its uploader, whatever the exercise hides.
    with_data = not hides("data") or state.settings().dataset in (current.UPLOAD, current.PASTED)
    if with_data:
        with source:
            sources.source_controls()
    # The page reports these errors. The controls stay, since one of them is the remedy.
    table = data = None
    with suppress(ExplorerError):
        table = sources.checked_table()
        data = current.study().problem.dataset
        note_target(data)
    classifying = data is None or data.task == "classification"

    if table and with_data:
        with source:
            sources.target_control(table, data)
    with st.sidebar:
        _tree_controls(classifying)
        with st.container(key="in_force_slot"):
            if not hides("more_limits"):
                in_force_buttons(data, limits_shown=st.session_state.get("limits", False))
        # A closed section is not drawn, which spares every other move its widgets.
        if with_data:
            with st.expander("Features and task", key="columns", on_change="rerun") as section:
                if section.open and table:
                    sources.column_controls(table, data)
        if not hides("test_rows"):
            if table and data is None and state.settings().holdout != "random":
                st.session_state["holdout"] = True  # The remedy is likely to be in here.
            with st.expander("Test rows", key="holdout", on_change="rerun") as section:
                if section.open:
                    holdout_controls(table)
        if not hides("more_limits"):
            with st.expander("More limits", key="limits", on_change="rerun") as section:
                if section.open:
                    _rarer_controls(classifying)


def _tree_controls(classifying: bool) -> None:
    settings = state.settings()
    bind(
        st.select_slider,
        "Max depth",
        "max_depth",
        shown=settings.max_depth,
        options=stops(DEPTHS, settings.max_depth),
        format_func=lambda depth: "No limit" if depth is None else str(depth),
    )
    splits = stops(ROW_COUNTS[1:], settings.min_samples_split)
    bind(st.select_slider, "Min samples to split", "min_samples_split", options=splits)
    leaves = stops(ROW_COUNTS, settings.min_samples_leaf)
    bind(st.select_slider, "Min samples per leaf", "min_samples_leaf", options=leaves)
    if classifying:
        bind(
            st.segmented_control,
            "Criterion",
            "criterion",
            shown=settings.criterion if settings.criterion in CRITERIA else "gini",
            options=list(CRITERIA),
            format_func=CRITERIA.get,
            required=True,
            width="stretch",
        )
    else:
        st.caption("Criterion: squared error (MSE)")


def _rarer_controls(classifying: bool) -> None:
    small: dict[str, Any] = {"min_value": 0.0, "step": 0.005, "format": "%g", "required": True}
    leaves = state.settings().max_leaf_nodes
    bind(
        st.number_input,
        "Max leaves",
        "max_leaf_nodes",
        # A link may hold a number that is too large for a browser.
        shown=leaves and min(leaves, 2**53 - 1),
        min_value=2,
        value=None,
        placeholder="No limit",
    )
    bind(st.number_input, "Min gain", "min_impurity_decrease", **small)
    bind(st.number_input, "Pruning strength (alpha)", "ccp_alpha", **small)
    if classifying:
        bind(
            st.toggle,
            "Balance the classes",
            "class_weight",
            shown=state.settings().class_weight is not None,
            on_change=lambda on: state.change(class_weight="balanced" if on else None),
        )

"""The controls that put another split on trial."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from explorer.cart.force import AT_MOST, MISSING, ONE_OF, OR_MISSING
from explorer.explain.edits import edit_for
from explorer.explain.trial import Trial
from explorer.explain.wording import cell
from explorer.settings import Edit
from explorer.ui.session import state
from explorer.ui.splits.node import NodeSurvey, try_edit
from explorer.ui.widgets.controls import name_labels

MISSING_SIDES = {
    AT_MOST + OR_MISSING: "Missing: yes",
    AT_MOST: "Missing: no",
    MISSING: "Is it missing?",
}
INLINE_LEVELS = 6


def question_controls(at: NodeSurvey) -> None:
    """Draw the choice of a feature, its threshold or categories, and a side for missing values."""
    names = [column.name for column in at.run.tree.columns]
    _control(st.selectbox, "Feature", at.name, lambda name: (at.path, "", name, ()), options=names)
    if at.trial is None:
        return
    line, (_, action, _, values) = at.trial.line, at.trial.edit
    if line.column.kind == "category" and not line.column.ordered:
        _category_control(at, at.trial)
        return
    if not len(line):
        return
    if not action.startswith(AT_MOST):
        values = edit_for(at.path, line.condition(len(line) // 2))[3][-1:]
    asks = action if action.startswith(AT_MOST) else AT_MOST

    def at_most(text: str) -> Edit:
        return at.path, asks, at.name, (text,)

    if line.column.ordered:
        levels = line.column.levels[:-1]
        _control(st.selectbox, "At most", values[0], at_most, options=levels)
    else:
        width = 90 if line.column.kind == "number" else 170 if line.column.has_time else 110
        _control(st.text_input, "Threshold", values[0], at_most, width=width)
    if line.missing:
        _control(
            st.selectbox,
            "Missing rows",
            action if action in MISSING_SIDES else AT_MOST,
            lambda new: (at.path, new, at.name, () if new == MISSING else values),
            options=list(MISSING_SIDES),
            format_func=MISSING_SIDES.get,
            width=140,
        )


def _category_control(at: NodeSurvey, trial: Trial) -> None:
    line = trial.line
    lanes = np.sort(line.lanes)
    names = ["(missing)" if np.isnan(code) else cell(line.column, code) for code in lanes]
    on_yes = np.searchsorted(lanes, line.lanes[: (trial.candidate or 0) + 1])

    def one_of(chosen: list[int]) -> Edit:
        levels = tuple(names[lane] for lane in sorted(chosen) if not np.isnan(lanes[lane]))
        action = ONE_OF + OR_MISSING if len(levels) < len(chosen) else ONE_OF
        return at.path, MISSING if chosen and not levels else action, at.name, levels

    roomy = len(lanes) <= INLINE_LEVELS
    with st.container(width=230) if roomy else st.popover("Yes side"):
        _control(
            st.multiselect,
            "Categories on the yes side",
            sorted(on_yes.tolist()),
            one_of,
            options=range(len(lanes)),
            format_func=names.__getitem__,
        )


def _control(
    widget: Callable[..., Any], label: str, value: Any, edit_of: Callable[[Any], Edit], **look: Any
) -> None:
    """A widget that shows one part of the split on trial, and whose change tries another."""
    key = f"trial.{label}"
    state.set_widget(key, value)

    def changed() -> None:
        if not state.is_echo(key):
            try_edit(edit_of(st.session_state[key]))

    widget(
        label,
        key=key,
        on_change=changed,
        label_visibility="collapsed",
        **name_labels(widget, look) | look,
    )

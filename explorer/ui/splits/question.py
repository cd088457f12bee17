"""The controls that put another split on trial."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from explorer.cart.force import AT_MOST, MISSING, ONE_OF, OR_MISSING
from explorer.explain.edits import edit_for
from explorer.explain.trial import Trial
from explorer.explain.wording import cell
from explorer.quantities import has_notation
from explorer.ui.splits.node import NodeSurvey, try_edit, with_survey
from explorer.ui.widgets.controls import control

MISSING_SIDES = {
    AT_MOST + OR_MISSING: "Missing: yes",
    AT_MOST: "Missing: no",
    MISSING: "Is it missing?",
}
INLINE_LEVELS = 6


def question_controls(at: NodeSurvey) -> None:
    """Draw the choice of a feature, its threshold or categories, and a side for missing values.

    They show what was asked for even if it cannot split, since that may be half way to what can.
    """
    names = [column.name for column in at.run.tree.columns]
    _control(st.selectbox, "Feature", at.name, with_survey(at, _try_feature), options=names)
    if at.trial is None:
        return
    line = at.trial.line
    if line.column.kind == "category" and not line.column.ordered:
        _category_control(at, at.trial)
        return
    if not len(line):
        return
    action, threshold = _threshold_question(at, at.trial)
    try_threshold = with_survey(at, _try_threshold)
    if line.column.ordered:
        _control(st.selectbox, "At most", threshold, try_threshold, options=line.column.levels[:-1])
    else:
        plain = line.column.kind == "number" and not has_notation(line.column)
        width = 90 if plain else 170 if line.column.has_time else 110
        _control(st.text_input, "Threshold", threshold, try_threshold, width=width)
    if line.missing:
        _control(
            st.selectbox,
            "Missing rows",
            action,
            with_survey(at, _try_missing_side),
            options=list(MISSING_SIDES),
            format_func=MISSING_SIDES.get,
            width=140,
        )


def _threshold_question(at: NodeSurvey, trial: Trial) -> tuple[str, str]:
    """The key of `MISSING_SIDES` and the threshold that the controls show."""
    line, (_, action, _, values) = trial.line, at.refused or trial.edit
    offered = line.column.levels[:-1] if line.column.ordered else values
    if not (action.startswith(AT_MOST) and values and values[0] in offered):
        values = edit_for(at.path, line.condition(len(line) // 2))[3][-1:]
    return action if action in MISSING_SIDES else AT_MOST, values[0]


def _try_feature(at: NodeSurvey, name: str) -> None:
    try_edit((at.path, "", name, ()))


def _try_threshold(at: NodeSurvey, text: str) -> None:
    if at.trial and len(at.trial.line):
        action = _threshold_question(at, at.trial)[0]
        try_edit((at.path, AT_MOST if action == MISSING else action, at.name, (text,)))


def _try_missing_side(at: NodeSurvey, action: str) -> None:
    if at.trial and len(at.trial.line):
        threshold = _threshold_question(at, at.trial)[1]
        try_edit((at.path, action, at.name, () if action == MISSING else (threshold,)))


def _category_control(at: NodeSurvey, trial: Trial) -> None:
    line = trial.line
    lanes = np.sort(line.lanes)
    names = ["(missing)" if np.isnan(code) else cell(line.column, code) for code in lanes]
    on_yes = np.searchsorted(lanes, line.lanes[: (trial.candidate or 0) + 1])
    if at.refused:
        _, action, _, levels = at.refused
        named = np.isin(names, list(levels))
        on_yes = np.flatnonzero(np.where(np.isnan(lanes), action.endswith(MISSING), named))

    def try_levels(chosen: tuple[int, ...]) -> None:
        levels = tuple(names[lane] for lane in sorted(chosen) if not np.isnan(lanes[lane]))
        action = ONE_OF + OR_MISSING if len(levels) < len(chosen) else ONE_OF
        try_edit((at.path, MISSING if chosen and not levels else action, at.name, levels))

    roomy = len(lanes) <= INLINE_LEVELS
    with st.container(width=230) if roomy else st.popover("Yes side"):
        _control(
            st.multiselect,
            "Categories on the yes side",
            sorted(on_yes.tolist()),
            try_levels,
            options=range(len(lanes)),
            format_func=names.__getitem__,
            placeholder="The yes side",
        )


def _control(
    widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], None], **look: Any
) -> None:
    control(widget, label, f"trial.{label}", value, change, label_visibility="collapsed", **look)

"""The control of a tree's setting, made from its declaration."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, get_args

import streamlit as st

from explorer.schema import CRITERIA, ExplorerError, Task, criteria_for, suited_criterion
from explorer.settings import SETTINGS, Option, settings_at
from explorer.ui.session import current, state
from explorer.ui.session.options import Control
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.help import HELP

COMMON = [SETTINGS[name] for name in get_args(Control) if name in SETTINGS]
"""Always in sight, and so the ones that an exercise can hide singly."""
FOLDED = [s for s in settings_at("grow", "cut") if s not in COMMON and s.name != "edits"]
"""Under "More limits". Edits are made on the Splits page."""
LARGEST_IN_A_BROWSER = 2**53 - 1
ALPHAS = (0, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 3e-3, 5e-3, 0.01, 0.015, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5)
"""The stops of pruning strength, where the root's impurity is near 1."""


def setting_control(setting: Option, task: Task) -> None:
    """Draw the control that shows and changes a setting, if it applies to the task."""
    if not setting.applies_to(task):
        return
    name, value = setting.name, getattr(state.settings(), setting.name)
    if name == "criterion":
        _criterion_control(setting, task)
        return
    if name == "ccp_alpha":
        _pruning_control(setting, value, task)
        return
    if setting.type in (int, float):
        widget, arguments = number_widget(setting, value)
    else:
        (on,) = get_args(setting.type) or (True,)  # A Literal of several needs its own control.
        widget, arguments = (
            st.toggle,
            {
                "shown": value == on,
                "on_change": lambda chosen: state.change(**{name: on if chosen else setting.off}),
            },
        )
    bind(widget, setting.title, name, help=HELP.get(name, setting.about), **arguments)


def number_widget(
    setting: Option, value: Any, usual: Iterable[float | None] = ()
) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The widget for a number that is now `value`, and its arguments for `bind`.

    `usual` replaces the declared stops.
    """
    if usual := usual or setting.stops:
        return st.select_slider, {
            "shown": value,
            "options": stops(usual, value),
            "format_func": lambda stop: "No limit" if stop is None else str(stop),
            "followed": True,
        }
    ends = {"min_value": setting.low, "max_value": setting.high}
    arguments = {name: setting.type(end) for name, end in ends.items() if math.isfinite(end)}
    if setting.type is float:
        arguments |= {"shown": value, "step": setting.step, "format": "%g"}
    else:
        arguments["shown"] = value and min(value, LARGEST_IN_A_BROWSER)  # A link may hold more.
    if not setting.optional:
        return st.number_input, arguments
    empty = "No limit" if setting.is_limit else None
    return st.number_input, arguments | {"value": None, "placeholder": empty}


def _pruning_control(setting: Option, value: float, task: Task) -> None:
    """Draw a slider of round strengths, over a box for an exact one."""
    unit = 1.0
    with suppress(ExplorerError):
        if task == "regression" and (variance := float(current.run().tree.impurity[0])) > 0:
            unit = 10.0 ** round(math.log10(variance))
    slider, look = number_widget(setting, value, [float(f"{at * unit:.2g}") for at in ALPHAS])
    look["format_func"] = lambda alpha: str(alpha).removesuffix(".0")
    bind(slider, setting.title, setting.name, key=f"stops.{setting.name}", **look)
    box, look = number_widget(setting, value)
    bind(box, setting.title, setting.name, help=None, label_visibility="collapsed", **look)


def _criterion_control(setting: Option, task: Task) -> None:
    criteria, chosen = criteria_for(task), suited_criterion(state.settings().criterion, task)
    if len(criteria) == 1:
        st.caption(f"{setting.title}: {CRITERIA[chosen].label} ({CRITERIA[chosen].short})")
        return
    bind(
        st.segmented_control,
        setting.title,
        setting.name,
        shown=chosen,
        options=list(criteria),
        format_func=lambda name: CRITERIA[name].title,
        followed=True,
        required=True,
        width="stretch",
    )

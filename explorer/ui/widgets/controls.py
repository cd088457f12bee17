"""Widgets that show and set an option."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from explorer.settings import Settings
from explorer.text import short_labels
from explorer.ui.session import exercise, state
from explorer.ui.widgets.help import HELP

_OWN = object()


def bind(
    widget: Callable[..., Any],
    label: str,
    name: str,
    of: type = Settings,
    /,
    *,
    shown: Any = _OWN,
    on_change: Callable[[Any], None] | None = None,
    **arguments: Any,
) -> Any:
    """Draw `widget` for the option `name` of the dataclass `of`, and return its value.

        bind(st.slider, "Folds", "folds", TuneView, min_value=2, max_value=10)

    `shown` stands in for the option's value, such as the guess for one that is None.
    `on_change` takes the new value, if it is not just to be stored.
    """
    key = arguments.pop("key", f"{of.__name__}.{name}")
    value = getattr(state.options(of), name) if shown is _OWN else shown
    if of is Settings and exercise.hides(name):
        return value
    value = list(value) if widget is st.multiselect else value
    arguments = name_labels(widget, arguments) | arguments
    # Every run must carry the value, as a widget whose code loads late sees only the last run.
    # A default does that without disturbing a drag or typing, so prefer it.
    default = _as_default(widget, value, arguments)
    offered = (widget.keywords if isinstance(widget, partial) else {}) | arguments
    if (
        not _relabelled(key, value, offered)
        and default
        and st.session_state.get(key, value) == value
    ):
        arguments |= default
    else:
        state.set_widget(key, value)

    def store() -> None:
        nonlocal value
        new = st.session_state[key]
        # Streamlit takes any value for a change, if the last run left its widget out.
        if new == value or state.is_echo(key) or _withdrawn(new, offered):
            return
        value = new
        new = tuple(new) if isinstance(new, list) else new
        if on_change:
            on_change(new)
        else:
            state.change(of, **{name: new})

    return widget(label, key=key, on_change=store, **{"help": HELP.get(name)} | arguments)


def name_labels(widget: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """The argument that tells long names apart in a dropdown, which clips their ends."""
    if isinstance(widget, partial):
        return name_labels(widget.func, widget.keywords | arguments)
    if widget not in (st.selectbox, st.multiselect) or "format_func" in arguments:
        return {}
    labels = short_labels(tuple(map(str, arguments["options"])))
    return {"format_func": lambda option: labels.get(str(option), str(option))}


def _relabelled(key: str, value: Any, arguments: dict[str, Any]) -> bool:
    """Whether the label of a widget's chosen option has changed since the last run.

    The browser knows a choice by its label, and must be told again when that changes.
    """
    if "format_func" not in arguments or value not in arguments["options"]:
        return False
    labels, label = st.session_state.setdefault("labels", {}), arguments["format_func"](value)
    before, labels[key] = labels.get(key), (value, label)
    return before is not None and before[0] == value and before[1] != label


def _withdrawn(new: Any, arguments: dict[str, Any]) -> bool:
    """Whether a widget's new value is not among its options.

    Streamlit passes on the label of an option that has gone, as if it had just been chosen.
    """
    if not isinstance(new, str) or arguments.get("accept_new_options"):
        return False
    return new not in arguments.get("options", [new])


def _as_default(
    widget: Callable[..., Any], value: Any, arguments: dict[str, Any]
) -> dict[str, Any]:
    """The argument that makes `value` the widget's default, if there is one to spare."""
    if isinstance(widget, partial):
        return _as_default(widget.func, value, widget.keywords | arguments)
    if value is None or arguments.keys() & {"index", "default", "value"}:
        return {}
    options = list(arguments.get("options", [value]))
    if widget is st.multiselect:
        return {"default": value} if set(value) <= set(options) else {}
    if value not in options:
        return {}
    if widget in (st.selectbox, st.radio):
        return {"index": options.index(value)}
    if widget in (st.segmented_control, st.pills):
        return {"default": value}
    takes_value = st.slider, st.select_slider, st.number_input, st.text_input, st.toggle
    return {"value": value} if widget in takes_value else {}


def stops(usual: Iterable[Any], current: Any) -> list[Any]:
    """A slider's rising stops, with room for a value that a link brought. None comes last."""
    return sorted({*usual, current}, key=lambda value: (value is None, value))

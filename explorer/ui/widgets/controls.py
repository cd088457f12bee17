"""Widgets that show and set an option."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from explorer.settings import Settings
from explorer.text import short_labels
from explorer.ui.compat import is_in_browser
from explorer.ui.session import ahead, exercise, redraw, state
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
    `on_change` takes the new value, if it is not just to be stored. A slider or segmented control
    with `followed=True` moves the views that are drawn with `components.follow`.
    """
    key = arguments.pop("key", f"{of.__name__}.{name}")
    followed = arguments.pop("followed", False)
    value = getattr(state.options(of), name) if shown is _OWN else shown
    if of is Settings and exercise.hides(name):
        return value
    store = on_change or (lambda new: state.change(of, **{name: new}))
    if followed and (stage := ahead.stage.get()):
        label_of = arguments["format_func"]
        labels = Counter(map(label_of, arguments["options"]))
        known = {label_of(stop): stop for stop in arguments["options"]}
        known = {text: stop for text, stop in known.items() if labels[text] == 1}
        parameter = name if of is Settings else None
        stage.controls[key] = ahead.Followed(known, label_of(value), store, parameter)
        store = partial(_move, store)
    return control(widget, label, key, value, store, **{"help": HELP.get(name)} | arguments)


def _move(store: Callable[[Any], None], stop: Any) -> None:
    store(stop)
    redraw.after_move()


def control(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    on_change: Callable[[Any], None],
    /,
    **arguments: Any,
) -> Any:
    """Draw `widget` showing `value`, and give `on_change` each value that the visitor puts in.

    Every widget whose value the server can change is drawn here: `session.lag` says why.
    """
    if isinstance(widget, partial):
        arguments, widget = widget.keywords | arguments, widget.func
    if widget in (st.selectbox, st.multiselect):
        arguments["format_func"] = _distinct_labels(arguments)
    value = list(value) if widget is st.multiselect else value
    lag = state.visit().lag
    held, lag.shown[key] = st.session_state.get(key, lag.shown.get(key, value)), value
    labels = _chosen_labels(value, arguments)
    before, lag.labels[key] = lag.labels.get(key, {}), labels
    relabelled = any(before.get(option, text) != text for option, text in labels.items())
    # Setting a value disturbs typing or a drag, and a default does not. A widget whose code loads
    # late sees only the last run, so without a default each run sets it until the browser has it.
    default = _as_default(widget, value, arguments)
    if held != value:
        lag.overrule(key, held)
    if held != value or relabelled or not (default or is_in_browser(key)):
        st.session_state[key] = value
    else:
        arguments |= default

    def changed() -> None:
        nonlocal value
        new = st.session_state.get(key, value)
        # Streamlit takes any value for a change, if the last run left its widget out.
        if new == value or _withdrawn(new, arguments):
            return
        if not lag.is_echo(key, new, st.query_params.to_dict()):
            value = new
            on_change(tuple(new) if isinstance(new, list) else new)

    return widget(label, key=key, on_change=changed, **arguments)


def _distinct_labels(arguments: dict[str, Any]) -> Callable[[Any], str]:
    """A dropdown's `format_func`, under which no two options read alike.

    The browser knows an option only by its label, and clips the end of a long one.
    """
    options, label_of = arguments["options"], arguments.get("format_func")
    short = {} if label_of else short_labels(tuple(map(str, options)))
    labels, seen = {}, Counter[str]()
    for option in options:
        text = label_of(option) if label_of else short[str(option)]
        seen[text] += 1
        labels[option] = text if seen[text] == 1 else f"{text}, no. {seen[text]}"
    return lambda option: labels.get(option, str(option))


def _chosen_labels(value: Any, arguments: dict[str, Any]) -> dict[Any, str]:
    if "format_func" not in arguments:
        return {}
    offered = set(arguments["options"])
    chosen = value if isinstance(value, list) else [value]
    return {option: arguments["format_func"](option) for option in chosen if option in offered}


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

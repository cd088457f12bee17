"""Tabs that a link can open."""

from typing import Any

import streamlit as st

from explorer.ui.session import state
from explorer.ui.widgets.controls import control


def linked_tab(titles: dict[str, str], name: str, of: type) -> tuple[str, Any]:
    """Draw tabs, and return the open one's name and container: only it needs filling.

    `name` is an option of `of`, and `titles` has the values of it that apply at present.
    """
    chosen = getattr(state.options(of), name)
    chosen = chosen if chosen in titles else next(iter(titles))
    values = {title: value for value, title in titles.items()}
    containers = control(
        lambda _, options, **more: st.tabs(options, **more),
        name,
        # Other tabs make another widget, which must be told afresh which of them is open.
        f"{of.__name__}.{name}.{'.'.join(titles)}",
        titles[chosen],
        lambda title: state.change(of, **{name: values[title]}),
        options=list(values),
    )
    return chosen, containers[list(titles).index(chosen)]

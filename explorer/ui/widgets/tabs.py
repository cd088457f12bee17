"""Tabs that a link can open."""

from typing import Any

import streamlit as st

from explorer.ui.session import state


def linked_tab(titles: dict[str, str], name: str, of: type) -> tuple[str, Any]:
    """Draw tabs, and return the open one's name and container: only it needs filling.

    `name` is an option of `of`, and `titles` has the values of it that apply at present.
    """
    chosen, key = getattr(state.options(of), name), f"{of.__name__}.{name}"
    chosen = chosen if chosen in titles else next(iter(titles))
    values = {title: value for value, title in titles.items()}
    if st.session_state.get(key) != titles[chosen]:
        st.session_state[key] = titles[chosen]

    def store() -> None:
        state.change(of, **{name: values[st.session_state[key]]})

    containers = st.tabs(list(values), key=key, on_change=store)
    return chosen, containers[list(titles).index(chosen)]

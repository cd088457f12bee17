"""Components that are edited in the browser faster than the server answers (see static/echo.js)."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from explorer.ui.components.mount import mount


def mount_echoing(
    script: str, data: dict[str, Any], key: str, on_edit: Callable[[dict[str, Any]], None]
) -> None:
    """Mount a script, and tell it the stamp of the last edit that `data` takes into account."""
    slot = f"{key} echo"

    def take(edit: dict[str, Any]) -> None:
        st.session_state[slot] = edit["stamp"]
        on_edit(edit)

    mount(script, data | {"echo": st.session_state.get(slot)}, key, edit=take)

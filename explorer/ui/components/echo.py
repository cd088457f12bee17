"""Components that are edited in the browser faster than the server answers.

`session.lag` says why, and static/echo.js is the browser's half.
"""

from collections.abc import Callable
from typing import Any

from explorer.ui.components.mount import Handler, mount
from explorer.ui.session import state


def mount_echoing(
    script: str,
    data: dict[str, Any],
    key: str,
    on_edit: Callable[[dict[str, Any]], None],
    **handlers: Handler,
) -> None:
    """Mount a script, and tell it the stamp of the last edit that `data` takes into account."""
    stamps = state.visit().lag.stamps

    def take(edit: dict[str, Any]) -> None:
        if stamps.get(key) != edit["stamp"]:  # Every message repeats the last edit.
            stamps[key] = edit["stamp"]
            on_edit(edit)

    mount(script, data | {"echo": stamps.get(key)}, key, edit=take, **handlers)

"""The Splits page's own components: the threshold handle, and the player."""

from collections.abc import Callable
from typing import Any

from explorer.figures.common.plots import to_json
from explorer.figures.regions.plane import Plane
from explorer.figures.splits.growth import growth_film
from explorer.figures.splits.handle import Handle
from explorer.figures.tree.scene import SMALLEST_ZOOM, Frame
from explorer.run import Run
from explorer.ui.components.echo import mount_echoing
from explorer.ui.components.figures import plot_options
from explorer.ui.components.tree import FULL_HEIGHT
from explorer.ui.session import state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import Tried
from explorer.ui.session.presenting import text_scale

FILM_ROOM = 630, 517
"""The tree's room at 1366×768."""


def handle_view(
    handle: Handle, key: str, line: str, on_move: Callable[[int], None], height: int = 250
) -> None:
    """Show one feature's gains, with a handle that drags the threshold.

    `on_move` gets the candidate where the handle was let go. `line` names what it moves on.
    """

    def moved(edit: dict[str, Any]) -> None:
        if edit["line"] == line:
            on_move(edit["candidate"])

    # The handle is laid over the plot by its margins, so they grow with the text and no further.
    layout, scale = handle.figure["layout"], text_scale()
    margin = layout["margin"] | {side: round(layout["margin"][side] * scale) for side in "lb"}
    figure = handle.figure | {"layout": layout | {"margin": margin}}
    data = {
        "handle": to_json(handle.data | {"line": line}),
        "plot": plot_options(round(height * scale)) | {"figure": to_json(figure)},
        "margins": [margin[side] for side in "trbl"],
    }
    mount_echoing("handle.js", data, key, moved)


def growth_view(run: Run, plane: Plane, key: str) -> None:
    """Show the player in which the tree and its regions grow one split at a time."""
    views = state.visit().views
    room, scale = views.get(key, FILM_ROOM), text_scale()

    def resize(new: list[int]) -> None:
        views[key] = tuple(new)

    def stepped(edit: dict[str, Any]) -> None:
        state.change(Tried, grown=edit["step"])

    def film() -> str:
        return to_json(growth_film(run, plane, Frame(room[0] / scale, room[1] / scale)))

    tree = {
        "height": FULL_HEIGHT,
        "room": room,
        "zoom": [SMALLEST_ZOOM * scale, 1.2 * scale],
        "detailed": None,
    }
    data = {
        "film": remember(run, ("film", plane.features, room, scale), film),
        "step": state.options(Tried).grown,
        "tree": tree,
        "regions": plot_options("clamp(240px, 100vh - 420px, 600px)"),
        "chart": plot_options(round(160 * scale)),
    }
    mount_echoing("growth.js", data, key, stepped, resize=resize)

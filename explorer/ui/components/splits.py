"""The Splits page's own components: the threshold handle, and the player."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from explorer.figures.common.plots import to_json
from explorer.figures.regions.plane import Plane
from explorer.figures.splits.growth import growth_film
from explorer.figures.splits.handle import Handle
from explorer.run import Run
from explorer.ui.components.card_menu import with_card_choices
from explorer.ui.components.echo import mount_echoing
from explorer.ui.components.figures import plot_options
from explorer.ui.components.tree import FULL_HEIGHT, view_state
from explorer.ui.session import state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import SplitsView, Tried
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

    # The handle is laid over the plot by its margins, which plot.js scales with the text.
    margin, scale = handle.figure["layout"]["margin"], text_scale()
    data = {
        "handle": to_json(handle.data | {"line": line}),
        "plot": plot_options(height) | {"figure": to_json(handle.figure)},
        "margins": [margin["t"], margin["r"], margin["b"] * scale, margin["l"] * scale],
    }
    mount_echoing("handle.js", data, key, moved)


def growth_view(run: Run, plane: Plane, key: str) -> None:
    """Show the player in which the tree and its regions grow one split at a time."""
    view, scale = view_state(key, run.model, FILM_ROOM), text_scale()
    frame = with_card_choices(replace(view.scaled(scale), unit=state.options(SplitsView).unit))

    def stepped(edit: dict[str, Any]) -> None:
        state.change(Tried, grown=edit["step"])

    def film() -> str:
        return to_json(growth_film(run, plane, frame))

    data = {
        "film": remember(run, ("film", plane.features, frame), film),
        "step": state.options(Tried).grown,
        "tree": view.options(scale) | {"height": FULL_HEIGHT, "detailed": None},
        "regions": plot_options("clamp(240px, 100vh - 420px, 600px)"),
        "chart": plot_options(160),
    }
    mount_echoing("growth.js", data, key, stepped, act=view.fold_as_asked, resize=view.resize)

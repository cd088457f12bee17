"""Plotly figures, planes of rows and regions, and HTML figures."""

from collections.abc import Callable
from typing import Any

from explorer.figures.common.palette import CORNERS, INK, PAPER
from explorer.figures.common.plots import Figure, to_json
from explorer.ui.components.mount import mount, plotly_url
from explorer.ui.session import presenting


def plot_view(
    figure: Figure | str,
    key: str,
    *,
    height: int | str = 340,
    on_click: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """Show a figure from `figures.common.plots.figure`, or its JSON if that is remembered.

    `height` is pixels or a CSS length. `on_click` gets the "x", "y", "trace" (its index) and
    "customdata" of a clicked point, bar or heat-map cell.
    """
    data = plot_options(height) | {
        "figure": figure if isinstance(figure, str) else to_json(figure),
        "clickable": on_click is not None,
    }
    mount("plot.js", data, key, click=on_click)


def plane_view(
    figure: Figure | str,
    key: str,
    *,
    height: int | str = 340,
    on_click: Callable[[dict[str, Any]], None] | None = None,
    lights: str | None = None,
) -> None:
    """As `plot_view`, for rows and regions, which static/plane.js draws without Plotly.

    `on_click` gets a clicked row's "customdata". `lights` is the key of a tree view, in which the
    click lights the row's path without waiting for the server.
    """
    data = plane_options(height) | {
        "figure": figure if isinstance(figure, str) else to_json(figure),
        "clickable": on_click is not None,
        "lights": lights,
    }
    mount("plane.js", data, key, click=on_click)


def plot_options(height: int | str) -> dict[str, Any]:
    """What plot.js needs besides a figure."""
    return plane_options(height) | {"plotly": plotly_url()}


def plane_options(height: int | str) -> dict[str, Any]:
    """What plane.js needs besides a figure."""
    return {
        "height": presenting.scaled_height(height),
        "textScale": presenting.text_scale(),
        "ink": INK,
        "paper": PAPER,
        "corners": CORNERS,
    }


def html_view(html: str, key: str, on_pick: Callable[[str], None] | None = None) -> None:
    """Show HTML in which users' text is already escaped.

    A click on an element with a `data-pick` attribute gives its value to `on_pick`.
    """
    mount("html.js", {"html": html}, key, pick=on_pick)

"""What every Plotly figure shares. Figures are plain dicts, as Plotly's classes are slow."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from explorer.evaluation.scorer import Scorer
from explorer.experiments.wording import is_percent, score_unit
from explorer.figures.common.palette import INK, MUTED, PAPER, translucent
from explorer.text import shortened

Figure = dict[str, Any]
"""With "data" and "layout", as `Plotly.newPlot` and `plotly.graph_objects.Figure` take them."""
Trace = dict[str, Any]

CLEAR = "rgba(0,0,0,0)"
GRID = translucent(MUTED, 0.18)


def label(text: str, most: int = 60, among: Sequence[str] = ()) -> str:
    """Users' text for a Plotly title, tick, legend or tooltip, which all read some HTML."""
    text = shortened(text, most, among)
    # A hover template would fill in "%{…}".
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def labels(names: Sequence[str]) -> list[str]:
    """The `label` of each name, told apart from the others."""
    return [label(name, among=names) for name in names]


def axis(title: str, among: Sequence[str] = (), /, **more: Any) -> dict[str, Any]:
    """An axis in the house style; `title` is plain text, to be told from the names in `among`."""
    return {
        "title": {"text": label(title, 44, among), "standoff": 6, "font": {"size": 13}},
        "automargin": True,
        "ticklabelstandoff": 2,
        "zeroline": False,
        "exponentformat": "e",
        "minexponent": 6,
        "gridcolor": GRID,
        "linecolor": GRID,
        **more,
    }


def score_axis(name: str, scorer: Scorer, **more: Any) -> dict[str, Any]:
    """An axis for a cross-validated score, which says if lower is better."""
    if unit := score_unit(scorer):
        name = f"{name} in {unit}"
    title = f"{name} (lower is better)" if scorer.sign < 0 else name
    ticks = {"tickformat": ".1~%"} if is_percent(scorer) else {}
    return axis(title, fixedrange=True, **ticks, **more)


def short_ticks(largest: float) -> dict[str, Any]:
    """Options for `axis` that write ticks as 500k and 2M, where whole numbers would crowd."""
    return {"exponentformat": "B", "minexponent": 2} if 1e5 <= largest < 1e15 else {}


def figure(
    traces: list[dict[str, Any]], alt: str, caption: str = "", key: str = "", **layout: Any
) -> Figure:
    """A figure in the house style.

    `alt` says in plain text what it shows, for those who cannot see it. The page prints `key`
    (HTML) and `caption` (plain text) below it. Zoom lasts while `uirevision` stays the same.
    """
    return {
        "data": traces,
        "layout": {
            "meta": {"alt": alt, "caption": caption, "key": key},
            "font": {"color": INK, "size": 13},
            "paper_bgcolor": CLEAR,
            "plot_bgcolor": CLEAR,
            "margin": {"l": 48, "r": 8, "t": 8, "b": 40},
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": PAPER, "font": {"color": INK}, "namelength": -1},
            "showlegend": False,
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "uirevision": "kept",
            **layout,
        },
    }


def to_json(content: Any) -> str:
    """Compact JSON. NumPy values are allowed, and numbers that JSON lacks become null."""
    return orjson.dumps(content, _listed, orjson.OPT_NON_STR_KEYS).decode()


def _listed(value: np.ndarray | np.generic | tuple[Any, ...]) -> Any:
    return list(value) if isinstance(value, tuple) else value.tolist()

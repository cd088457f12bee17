"""Pieces of HTML that several figures share. `STYLE` is the style sheet for all of them."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from explorer.cart.model import Model
from explorer.figures.common.palette import (
    ACCENT,
    FAINTEST,
    MUTED,
    STRONGEST,
    class_colour,
    class_glyph,
    scale_of,
    translucent,
)
from explorer.text import shortened

_COLOURS = f":root {{ --te-accent: {ACCENT}; --te-muted: {MUTED}; }}\n"
STYLE = _COLOURS + Path(__file__).with_name("markup.css").read_text(encoding="utf-8")
CELL_LETTERS = 15
"""The room for a class's name in a table."""
PANEL_LEVELS, PANEL_CLASSES = 8, 4
"""How many categories a panel lists in a rule, and how many classes in a table."""


def class_name(model: Model, code: int, letters: int = 36) -> str:
    """A class's name after its shape, in its colour. Its tooltip has what `letters` cuts."""
    name = model.classes[code]
    short = escape(shortened(name, letters, model.classes))
    return (
        f'<span class="te-class" title="{escape(name)}"><i aria-hidden="true" '
        f'style="color:{class_colour(code)}">{class_glyph(code)}</i>{short}</span>'
    )


def legend(model: Model) -> str:
    """The key to a model's colours: its classes, or its scale."""
    keys = [class_name(model, code) for code in range(len(model.classes))]
    if keys:
        keys.insert(0, f"<span>{escape(shortened(model.target.name, 40))}:</span>")
    if scale := scale_of(model):
        stops = scale.ramp
        if model.interest is not None:
            # As on the cards, which lie on a light page or a dark one.
            colour = class_colour(model.interest)
            stops = translucent(colour, FAINTEST), translucent(colour, STRONGEST)
        ramp = f'<i class="te-ramp" style="background:linear-gradient(90deg,{",".join(stops)})">'
        low, high = scale.ends
        keys.append(f"<span>{escape(shortened(scale.title, 40))}: {low} {ramp}</i> {high}</span>")
    return "".join(keys)


def tile(value: str, label: str, tooltip: str = "") -> str:
    """One large number beside its label. `label` is HTML, and the others are plain text."""
    title = f' title="{escape(tooltip)}"' if tooltip else ""
    return f"<div{title}><b>{escape(value)}</b> <span>{label}</span></div>"


def score_tiles(tiles: str) -> str:
    """A row of scores, each a `tile`. The first is the largest."""
    return f'<div class="te-headline" role="group" aria-label="Scores">{tiles}</div>'


def bar(parts: Iterable[tuple[float, str]]) -> str:
    """A bar filled from the left by (share, colour) parts."""
    fills = "".join(
        f'<i style="width:{share:.1%};background:{colour}"></i>' for share, colour in parts if share
    )
    return f'<span class="te-bar" aria-hidden="true">{fills}</span>'


def table(caption: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose first column names its rows. Cells are HTML: escape users' text first."""
    top = "".join(f'<th scope="col">{cell}</th>' for cell in head)
    body = "".join(
        f'<tr><th scope="row">{name}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for name, *cells in rows
    )
    return scrolling(caption, f'<table class="te-table"><tr>{top}</tr>{body}</table>')


def scrolling(label: str, content: str) -> str:
    """A box that scrolls, by keyboard too, when its content is too large."""
    return (
        f'<div class="te-scroll" role="group" tabindex="0" aria-label="{escape(label)}">'
        f"{content}</div>"
    )


def note(text: str) -> str:
    """A line of small print, from plain text."""
    return f'<p class="te-note">{escape(text)}</p>'


def line_key(name: str, colour: str, style: str = "solid") -> str:
    """A legend entry for a line; `name` is HTML."""
    return f'<span><i class="te-line" style="border-top:2.5px {style} {colour}"></i>{name}</span>'

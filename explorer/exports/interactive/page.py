"""A show as one HTML page, whose policy lets it run its own script and fetch nothing."""

import gzip
import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape

from explorer.exports.interactive.frames import WIDTHS, View
from explorer.exports.interactive.scripts import COMPONENTS, HERE, bundle
from explorer.figures.common import markup, palette, points
from explorer.figures.common.plots import to_json
from explorer.figures.frames.film import film

HOLDS_NO_ROWS = (
    "This view lists none of the table's rows, though a leaf of one row shows that row's target.",
    "It holds the names of the table, columns and categories, the thresholds, counts and averages "
    "of every tree that its controls reach, rounded ranges, and the medians that place the slice.",
)
HOLDS_ROWS = (
    "This view holds rows of the table.",
    "Each plotted point has its row number, its two plotted values, its target and its leaf. Notes "
    "about the data may quote cells, and an exercise lists its training rows.",
)


@dataclass(frozen=True)
class Show:
    """Frames, and the controls and words round them. All but `appendix` is plain text."""

    title: str
    frames: Mapping[tuple[int, int], View]
    """By their places in `choices` and in `depths`, as is `start`."""
    start: tuple[int, int]
    choices: Sequence[str]
    depths: Sequence[int | None]
    holds_rows: bool
    compares: bool = False
    """Whether the choices are criteria, which can stand side by side, or else members."""
    after_choices: str = ""
    lead: Sequence[str] = ()
    """What must be read first."""
    notes: Sequence[str] = ()
    appendix: str = ""


def page(show: Show) -> str:
    """The whole page."""
    script = bundle()
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    holds, in_detail = HOLDS_ROWS if show.holds_rows else HOLDS_NO_ROWS
    lead = "".join(f'<p class="lead">{escape(text)}</p>' for text in show.lead)
    notes = "".join(f"<p>{escape(text)}</p>" for text in (in_detail, *show.notes))
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(show.title)}</title>
<style>{_style()}</style></head>
<body><main>
<header><h1>{escape(show.title)}</h1>
<form autocomplete="off">{_slider(show)}{_picker(show)}</form></header>{lead}
<div id="panes"><p>This view needs JavaScript. If this is a preview, open it in a browser.</p></div>
{show.appendix}
<details id="about"><summary>{escape(holds)}</summary>{notes}<p>Made with Tree Explorer.</p>
</details></main>
<script type="application/gzip" id="film">{_packed(show)}</script>
<script>{script}</script></body></html>
"""


@cache
def _style() -> str:
    sheets = COMPONENTS / "components.css", HERE / "player.css"
    return markup.STYLE + "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def _packed(show: Show) -> str:
    """Base64 of gzipped JSON: a tenth of the size, and no name in it can end its element."""
    options = {
        "choices": show.choices,
        "depths": list(map(_depth_label, show.depths)),
        "start": show.start,
        "widths": WIDTHS,
        "unpicked": points.UNPICKED,
        "plane": {"ink": palette.INK, "paper": palette.PAPER, "corners": palette.CORNERS},
    }
    frames = film({f"{choice} {stop}": frame for (choice, stop), frame in show.frames.items()})
    text = f'{{"options":{to_json(options)},"film":{frames}}}'
    return b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _depth_label(depth: int | None) -> str:
    return "no limit" if depth is None else str(depth)


def _slider(show: Show) -> str:
    if len(show.depths) < 2:
        return ""
    return (
        '<div><label for="depth">Max depth</label><input id="depth" name="depth" type="range" '
        f'role="slider" min="0" max="{len(show.depths) - 1}" value="{show.start[1]}">'
        '<b id="stop" aria-hidden="true"></b></div>'
    )


def _picker(show: Show) -> str:
    if len(show.choices) < 2:
        return ""
    chosen = show.start[0]
    if show.compares:
        buttons = "".join(
            f'<label><input type="radio" name="choice" value="{value}"'
            f"{' checked' if value == chosen else ''}>{escape(label)}</label>"
            for value, label in [*enumerate(show.choices), ("all", "Side by side")]
        )
        return f'<div role="radiogroup" aria-label="Criterion">{buttons}</div>'
    options = "".join(
        f'<option value="{at}"{" selected" if at == chosen else ""}>{escape(label)}</option>'
        for at, label in enumerate(show.choices)
    )
    return (
        f'<div><select name="choice" aria-label="Tree">{options}</select>'
        f"<span>{escape(show.after_choices)}</span></div>"
    )

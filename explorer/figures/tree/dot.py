"""A tree as Graphviz DOT, and DOT as a picture."""

import html
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import graphviz

from explorer.cart.cut import best_first
from explorer.cart.model import Model
from explorer.cart.tree import Tree
from explorer.figures.common.palette import (
    INK,
    MUTED,
    PAPER,
    Scale,
    blend,
    class_colour,
    class_glyph,
    scale_of,
)
from explorer.figures.tree import cards
from explorer.figures.tree.lettering import text_width, wrap
from explorer.figures.tree.rendering import FONT, draw, draw_apart
from explorer.text import counted, shortened

MOST_LEAVES = 512
"""Past this many, a drawing folds the subtrees that gain least."""
LARGE_DOT = 50_000
"""Letters. A longer graph takes a tenth of a second or more, and so is drawn apart."""
BAR_WIDTH = 64
PAD = 0.15
"""Inches round a drawing."""
TITLE_WIDTH, NOTE_WIDTH, LONG_WORD = 520, 860, 80
"""As `text_width` measures them."""
KEY_GAP = " " * 6
LEGEND_LETTERS = 40
TOOLTIP_LETTERS = 2_000
"""Graphviz refuses a string of 16,384 bytes, and a letter takes up to six once escaped."""

_TAGS = re.compile(r"<.*?>")
_CONTROLS = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class Heading(NamedTuple):
    """What stands over a drawing. Plain text."""

    title: str = ""
    note: str = ""
    top: tuple[int, ...] = ()
    """The leaves that it calls the top segments, which are outlined."""


NO_HEADING = Heading()


def tree_dot(
    model: Model,
    *,
    sideways: bool = False,
    most_leaves: int | None = MOST_LEAVES,
    opened: Collection[int] | None = None,
    style: cards.Style = cards.HANDED_IN,
    heading: Heading = NO_HEADING,
    extra: Mapping[int, str] | None = None,
) -> str:
    """Standalone DOT with a legend, which says what is folded.

    It shows the `opened` splits, or else the best up to `most_leaves`. `extra` ends some cards.
    """
    tree, scale = model.tree, scale_of(model)
    if opened is None:
        opened = set(best_first(tree, (most_leaves or tree.n_leaves) - 1))
    shown = shown_nodes(tree, list(opened))
    folded = {node for node in shown if node not in opened and not tree.is_leaf[node]}
    top = set(heading.top).intersection(shown)
    notes = [heading.note, _top_key(len(top), len(heading.top)), _fold_key(tree, folded)]

    graph = graphviz.Digraph("tree")
    graph.attr(rankdir="LR" if sideways else "TB", ordering="out", bgcolor=PAPER, pad=str(PAD))
    graph.attr(margin="0")
    graph.attr(nodesep="0.12", ranksep="0.2", fontname=FONT, fontsize="12")
    graph.attr(label=_legend(model, scale, style, heading.title, notes), labelloc="t")
    graph.attr("node", shape="box", style="rounded,filled", margin="0.08,0.04", fontname=FONT)
    graph.attr("node", fontsize="12", fontcolor=INK, color=MUTED)
    graph.attr("edge", arrowhead="none", fontname=FONT, fontsize="11", fontcolor=INK)
    graph.attr("edge", color=blend(PAPER, MUTED, 0.6))
    # Written directly, because checking and quoting each attribute would double the time.
    for node in shown:
        more = "" if node in folded else (extra or {}).get(node, "")
        card = cards.card(model, node, style, scale, node in folded, more)
        outline = f' color="{card.edge}"' if tree.is_leaf[node] else ""
        if node in folded:
            outline = ' style="rounded,filled,dashed"'
        elif node in top:
            outline = f' color="{INK}" penwidth=2.5'
        graph.body.append(_node_line(model, node, card, outline, style))
    # Graphviz keeps this order, so "yes" comes first even where plain wording turns a question.
    words = {node: cards.branch_text(model, node, style) for node in shown if node}
    for node in sorted(words, key=lambda node: words[node].startswith("no")):
        graph.body.append(_edge_line(model, node, words[node]))
    return graph.source


def shown_nodes(tree: Tree, opened: list[int]) -> list[int]:
    """The root and the children of the `opened` splits, depth first."""
    return sorted({0, *(node + 1 for node in opened), *tree.children_right[opened].tolist()})


def render(dot: str, format: str = "svg", dpi: int | None = None) -> bytes:
    """Lay DOT out with the Graphviz inside pygraphviz: "svg", "png", "pdf" or "plain"."""
    return (draw_apart if len(dot) > LARGE_DOT else draw)(dot, format, dpi or 0)


def _top_key(shown: int, top: int) -> str:
    if not shown:
        return ""
    which = "segment" if top == 1 else f"{top:,} segments"
    return f"A heavy outline marks {f'{shown:,} of ' if shown < top else ''}the top {which}."


def _fold_key(tree: Tree, folded: set[int]) -> str:
    if not folded:
        return ""
    hidden = sum(int(tree.end[node] - node + 1) // 2 for node in folded)
    return (
        f"To stay readable, {hidden:,} of the {tree.n_leaves:,} leaves are folded into "
        f"{counted(len(folded), 'dashed card')}."
    )


def _node_line(model: Model, node: int, card: cards.Card, outline: str, style: cards.Style) -> str:
    fill = blend(PAPER, card.colour, card.tint)
    about = _text(
        shortened(cards.description(model, node, style).replace("\n", "; "), TOOLTIP_LETTERS)
    )
    return f'\t{node} [label={_label(card)}{outline} fillcolor="{fill}" tooltip="{about}"]\n'


def _edge_line(model: Model, child: int, words: str) -> str:
    width = cards.branch_width(model, child) * 0.7 + 0.3
    label = f"{' ' * (1 + int(width / 3))}{words} "  # Graphviz takes every line to be thin.
    return f'\t{model.tree.parent[child]} -> {child} [label="{label}" penwidth={width:.1f}]\n'


def _text(text: str) -> str:
    """Users' text inside a tooltip or an HTML-like label, where XML allows no controls."""
    escaped = html.escape(_CONTROLS.sub(" ", text))
    # Graphviz expands \N, \G and the like even here, and reads a doubled backslash as one.
    return escaped.replace("\\", "\\\\") or " "


def _table(rows: list[str], spacing: int = 0, size: str = "") -> str:
    body = "".join(f"<TR>{row}</TR>" for row in rows)
    return f'<TABLE BORDER="0" CELLSPACING="{spacing}" CELLPADDING="0"{size}>{body}</TABLE>'


def _bar(parts: list[tuple[float, str]]) -> str:
    rest = 1 - sum(share for share, _ in parts)
    parts = [*parts, (rest, blend(PAPER, MUTED, 0.3))]
    widths = [max(round(share * BAR_WIDTH), 0) for share, _ in parts]
    cells = "".join(
        f'<TD WIDTH="{width}" HEIGHT="7" BGCOLOR="{colour}"></TD>'
        for width, (_, colour) in zip(widths, parts, strict=True)
        if width
    )
    size = f' FIXEDSIZE="TRUE" WIDTH="{sum(widths)}" HEIGHT="7"'
    return f"<TD>{_table([cells], size=size)}</TD>" if cells else "<TD></TD>"


def _label(card: cards.Card) -> str:
    rows = [f"<TD><B>{_text(line)}</B></TD>" for line in card.title]
    rows += [f'<TD><FONT POINT-SIZE="11">{_text(line)}</FONT></TD>' for line in card.notes]
    return f"<{_table([*rows, _bar(card.mix)], spacing=2)}>"


def _even_lines(text: str, width: int) -> list[str]:
    """Wrapped so that no word is left alone on the last line."""
    even = text_width(text) / len(wrap(text, width)) + LONG_WORD
    return wrap(text, min(width, even)) if text else []


def _key_lines(keys: list[str]) -> list[str]:
    """The legend's entries, as many to a line as fit."""
    lines: list[str] = []
    for key in keys:
        if lines and text_width(_TAGS.sub("", lines[-1] + KEY_GAP + key)) <= NOTE_WIDTH:
            lines[-1] += KEY_GAP + key
        else:
            lines.append(key)
    return lines


def _legend(
    model: Model, scale: Scale | None, style: cards.Style, title: str, notes: list[str]
) -> str:
    keys = [
        f'<FONT COLOR="{class_colour(code)}">{class_glyph(code)}</FONT> '
        + _text(shortened(name, LEGEND_LETTERS, model.classes))
        for code, name in enumerate(model.classes)
    ]
    if scale:
        steps = [scale.low + (scale.high - scale.low) * step / 7 for step in range(8)]
        ramp = "".join(f'<FONT COLOR="{scale.colour(value)}">█</FONT>' for value in steps)
        low, high = map(_text, scale.ends)
        keys.append(f"{_text(shortened(scale.title, 2 * LEGEND_LETTERS))}: {low} {ramp} {high}")
    about = " ".join(filter(None, [*notes, cards.key_notes(model, style)]))
    lines = [
        *(
            f'<FONT POINT-SIZE="19"><B>{_text(line)}</B></FONT>'
            for line in _even_lines(title, TITLE_WIDTH)
        ),
        *map(_text, _even_lines(about, NOTE_WIDTH)),
        *_key_lines(keys),
    ]
    table = _table([*(f"<TD>{line}</TD>" for line in lines), '<TD HEIGHT="6"></TD>'], spacing=3)
    return f'<<FONT FACE="{FONT}">{table}</FONT>>'

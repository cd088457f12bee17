"""A tree as Graphviz DOT, and DOT as a picture."""

import html
import re
import textwrap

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
from explorer.figures.tree.rendering import FONT, draw, draw_apart
from explorer.text import shortened

MOST_LEAVES = 512
"""Past this many, a drawing folds the subtrees that gain least."""
LARGE_DOT = 50_000
"""Letters. A longer graph takes a tenth of a second or more, and so is drawn apart."""
BAR_WIDTH = 90
LEGEND_COLUMNS = 6
LEGEND_LETTERS = 40
TOOLTIP_LETTERS = 2_000
"""Graphviz refuses a string of 16,384 bytes, and a letter takes up to six once escaped."""

_CONTROLS = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def tree_dot(
    model: Model,
    *,
    sideways: bool = False,
    most_leaves: int | None = MOST_LEAVES,
    style: cards.Style = cards.HANDED_IN,
) -> str:
    """Standalone DOT with a legend."""
    tree, scale = model.tree, scale_of(model)
    opened = set(best_first(tree, (most_leaves or tree.n_leaves) - 1))

    graph = graphviz.Digraph("tree")
    graph.attr(rankdir="LR" if sideways else "TB", ordering="out", bgcolor=PAPER, pad="0.2")
    graph.attr(nodesep="0.2", ranksep="0.3", fontname=FONT, fontsize="12")
    graph.attr(label=_legend(model, scale, style))
    graph.attr("node", shape="box", style="rounded,filled", margin="0.08,0.04", fontname=FONT)
    graph.attr("node", fontsize="12", fontcolor=INK, color=MUTED)
    graph.attr("edge", arrowhead="none", fontname=FONT, fontsize="11", fontcolor=INK)
    graph.attr("edge", color=blend(PAPER, MUTED, 0.6))
    # Written directly, because checking and quoting each attribute would double the time.
    for node in shown_nodes(tree, list(opened)):
        folded = node not in opened and not tree.is_leaf[node]
        graph.body.append(_node_line(model, node, scale, folded, style))
        if node:
            graph.body.append(_edge_line(model, node, style))
    return graph.source


def shown_nodes(tree: Tree, opened: list[int]) -> list[int]:
    """The root and the children of the `opened` splits, depth first."""
    return sorted({0, *(node + 1 for node in opened), *tree.children_right[opened].tolist()})


def render(dot: str, format: str = "svg", dpi: int | None = None) -> bytes:
    """Lay DOT out with the Graphviz inside pygraphviz: "svg", "png" or "plain"."""
    return (draw_apart if len(dot) > LARGE_DOT else draw)(dot, format, dpi or 0)


def _node_line(
    model: Model, node: int, scale: Scale | None, folded: bool, style: cards.Style
) -> str:
    card = cards.card(model, node, style, scale, folded)
    edge = f' color="{card.edge}"' if model.tree.is_leaf[node] else ""
    fill = blend(PAPER, card.colour, card.tint)
    about = _text(
        shortened(cards.description(model, node, style).replace("\n", "; "), TOOLTIP_LETTERS)
    )
    return f'\t{node} [label={_label(card)}{edge} fillcolor="{fill}" tooltip="{about}"]\n'


def _edge_line(model: Model, child: int, style: cards.Style) -> str:
    label = cards.branch_text(model, child, style)
    width = cards.branch_width(model, child) * 0.7 + 0.3
    return f'\t{model.tree.parent[child]} -> {child} [label=" {label} " penwidth={width:.1f}]\n'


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


def _legend(model: Model, scale: Scale | None, style: cards.Style) -> str:
    rows = []
    keys = [
        f'<TD ALIGN="LEFT"><FONT COLOR="{class_colour(code)}">{class_glyph(code)}</FONT> '
        f"{_text(shortened(name, LEGEND_LETTERS, model.classes))}</TD>"
        for code, name in enumerate(model.classes)
    ]
    for start in range(0, len(keys), LEGEND_COLUMNS):
        rows.append("".join(keys[start : start + LEGEND_COLUMNS]))
    if scale:
        steps = [scale.low + (scale.high - scale.low) * step / 9 for step in range(10)]
        ramp = _bar([(0.1, scale.colour(value)) for value in steps])
        low, high = scale.ends
        title = _text(shortened(scale.title, 2 * LEGEND_LETTERS))
        rows.append(f"<TD>{title}: {low}</TD>{ramp}<TD>{high}</TD>")
    lines = [f"<TD>{_table(rows, spacing=8)}</TD>"]
    notes = textwrap.wrap(cards.key_notes(model, style), 2 * LEGEND_LETTERS)
    lines += [f"<TD>{_text(line)}</TD>" for line in notes]
    return f'<<FONT FACE="{FONT}">{_table(lines)}</FONT>>'

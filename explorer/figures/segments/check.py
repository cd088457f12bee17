"""A check's segments, then beside now, as an HTML table."""

from html import escape

import numpy as np

from explorer.experiments.check import KEY, Check, marks, rate_figures
from explorer.experiments.segments import rate_title, rules_of
from explorer.figures.common import markup
from explorer.figures.segments.table import figure, grouped_table, segment_cell
from explorer.number_format import percent
from explorer.text import counted


def check_html(result: Check, most: int) -> str:
    """All rows, then up to `most` segments: those that shifted, then the rest, each in its rank."""
    model = result.model
    places = np.argsort(~result.shifted[result.leaves], kind="stable")[:most]
    leaves = result.leaves[places]
    lines = [["<div><i></i><b>All rows</b></div>", *_cells(result, 0)]]
    rules = rules_of(model, leaves)
    for place, leaf, rule in zip(places.tolist(), leaves.tolist(), rules, strict=True):
        lines.append([segment_cell(model, leaf, place + 1, rule), *_cells(result, leaf)])
    groups = [
        ("Size", ["Then", "Now"]),
        (rate_title(model), ["Then", "Now"]),
        ("", ["Shift"]),
    ]
    key = KEY
    if len(leaves) < len(result.leaves):
        key += f" These are {len(leaves)} of {len(result.leaves):,} segments."
    table = grouped_table("Segments then and now", groups, lines)
    return f'<div class="te-segments">{table}{markup.note(key)}</div>'


def _cells(result: Check, node: int) -> list[str]:
    rows = result.model.tree.n_node_samples[node], result.rows[node]
    sizes = [
        figure(percent(share), counted(int(count), "row"))
        for share, count in zip(result.shares(node), rows, strict=True)
    ]
    then, now, of = rate_figures(result, node)
    found = " ".join(f"<mark>{escape(mark)}</mark>" for mark in marks(result, node))
    return [*sizes, figure(then, of), figure(now, of), found]

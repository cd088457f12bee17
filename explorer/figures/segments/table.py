"""The ranked segments as an HTML table, for the page and the report."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np

from explorer.cart.model import Model
from explorer.experiments.segments import (
    Evidence,
    Segments,
    interval_figure,
    rate_figure,
    rate_title,
    rules_of,
    segment_classes,
    sum_figure,
)
from explorer.explain.plain import plain_constraint, plain_rule
from explorer.explain.rules import Rule
from explorer.figures.common import markup
from explorer.figures.common.palette import ACCENT, class_colour
from explorer.number_format import percent
from explorer.text import counted, quoted, shortened

STYLE = Path(__file__).with_name("table.css").read_text(encoding="utf-8")

Group = tuple[str, Sequence[str]]
"""A heading over several columns, and theirs. Plain text."""


def finding_html(headline: str, detail: str) -> str:
    """A finding, above what it rests on."""
    return f'<div class="te-finding"><p>{escape(headline)}</p>{markup.note(detail)}</div>'


def segments_html(segments: Segments, most: int, clickable: bool = False) -> str:
    """The first `most` segments. If `clickable`, `data-pick` on each is its leaf."""
    model, leaves, value = segments.model, segments.leaves[:most], segments.value
    shares = ["Share of cases" if model.classes else "Share of total"] if segments.has_cases else []
    parts = {"Training rows": segments.train} | (
        {"Test rows": segments.test} if segments.test else {}
    )
    groups: list[Group] = []
    for title, part in parts.items():
        titles = ["Size", rate_title(model, part.weighted_means), *shares]
        groups.append((title, [*titles, "Rate by weight"] if part.by_weight else titles))
    if value:
        groups.append(("All rows", [f"Sum of {shortened(value.column.name, 24)}"]))
    rates = np.concatenate([part.rate[:most] for part in parts.values()])
    span = float(min(np.nanmin(rates), 0)), float(np.nanmax(rates))
    classes, lines = segment_classes(model), []
    for place, rule in enumerate(rules_of(model, leaves)):
        leaf = int(leaves[place])
        cells = [segment_cell(model, leaf, place + 1, rule, clickable)]
        for part in parts.values():
            cells += _cells(model, part, place, int(classes[leaf]), span)[: 2 + len(shares)]
            if part.by_weight:
                cells.append(_by_weight(model, part.by_weight, place))
        if value:
            share = value.shares[place]
            cells.append(
                figure(sum_figure(value, place), "" if np.isnan(share) else percent(share))
            )
        lines.append(cells)
    table = grouped_table("Segments", groups, lines)
    return f'<div class="te-segments">{table}{markup.note(_key(segments, len(leaves)))}</div>'


def segment_cell(model: Model, leaf: int, rank: int, rule: Rule, clickable: bool = False) -> str:
    """A segment's rank, name and rule."""
    name = f"<b>{escape(model.names[leaf])}:</b> " if leaf in model.names else ""
    parts = [escape(plain_constraint(part, markup.PANEL_LEVELS)) for part in rule.values()]
    text = f"<i>{rank}</i><span>{name}{' <em>and</em> '.join(parts) or plain_rule(rule)}</span>"
    return f'<button data-pick="{leaf}">{text}</button>' if clickable else f"<div>{text}</div>"


def figure(main: str, small: str = "") -> str:
    """A cell's figure, over its small print."""
    return f"{escape(main)}<small>{escape(small)}</small>"


def grouped_table(caption: str, groups: Sequence[Group], lines: Sequence[Sequence[str]]) -> str:
    """A table of segments whose columns are in groups. Its cells are HTML."""
    spans = "".join(f'<colgroup span="{len(titles)}"></colgroup>' for _, titles in groups)
    top = "".join(
        f'<th scope="colgroup" colspan="{len(titles)}"><div>{escape(title)}</div></th>'
        for title, titles in groups
    )
    head = "".join(f'<th scope="col">{escape(t)}</th>' for _, titles in groups for t in titles)
    body = "".join(
        f'<tr><th scope="row">{name}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for name, *cells in lines
    )
    return markup.scrolling(
        caption,
        f'<table class="te-table" style="--columns:{sum(len(titles) for _, titles in groups)}">'
        f'<colgroup></colgroup>{spans}<thead><tr><th scope="col" '
        f'rowspan="2">Segment</th>{top}</tr><tr>{head}</tr></thead><tbody>{body}</tbody></table>',
    )


def _cells(
    model: Model, part: Evidence, at: int, code: int, span: tuple[float, float]
) -> list[str]:
    if not part.rows[at]:
        return [figure("", "no rows"), "", ""]
    rate, (low, high) = float(part.rate[at]), (0, 1) if model.classes else span
    colour = class_colour(code) if model.classes else ACCENT
    named = model.classes and model.interest is None
    lead = markup.class_name(model, code, markup.CELL_LETTERS) if named else ""
    bar = "" if named else markup.bar([((rate - low) / (high - low or 1), colour)])
    interval = interval_figure(model, part.low[at], part.high[at])
    return [
        figure(percent(part.row_share[at]), counted(int(part.rows[at]), "row")),
        f"<div>{lead}{bar}<b>{escape(rate_figure(model, rate))}</b></div>{figure('', interval)}",
        figure(percent(part.case_share[at]), f"{part.cases[at]:,.0f}" if model.classes else ""),
    ]


def _by_weight(model: Model, part: Evidence, at: int) -> str:
    if not part.rows[at]:
        return ""
    return figure(percent(part.rate[at]), interval_figure(model, part.low[at], part.high[at]))


def _key(segments: Segments, shown: int) -> str:
    model, value, tree = segments.model, segments.value, segments.model.tree
    notes = [f"Under each {'rate' if model.classes else 'mean'} is its 95% interval."]
    if model.interest is not None or not model.classes:
        notes.append("A segment with few rows ranks lower, as it is less sure.")
    if segments.test:
        notes.append("The tree was fitted to the training rows, so trust the test rows more.")
    if segments.weight:
        which = "Only the rates by weight are" if model.classes else "Means and totals are"
        rest = (
            "sizes and the last column's sums count each row once" if value else "sizes count rows"
        )
        notes.append(f"{which} weighted by {quoted(segments.weight.name)}; {rest}.")
        if (test := segments.test) and not (test.by_weight or test.weighted_means):
            notes.append("The test file's rows have no weights.")
    elif model.classes and not np.allclose(tree.weighted_n_node_samples, tree.n_node_samples):
        notes.append("Weights chose the splits, but here every row counts once.")
    if value and value.blanks:
        notes.append(f"The sums leave out {counted(value.blanks, 'row')} with no finite value.")
    if shown < len(segments.leaves):
        notes.append(f"These are the first {shown} of {len(segments.leaves):,} segments.")
    return " ".join(notes)

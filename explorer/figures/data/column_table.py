"""A table's columns at a glance, as HTML with a form control for each thing that can be changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import get_args

from explorer.explain.wording import cell
from explorer.figures.common import markup
from explorer.number_format import percent
from explorer.quantities import has_notation, statistic
from explorer.schema import Column, Kind
from explorer.tables.formulas.syntax import split_name
from explorer.tables.profile import Profile
from explorer.text import counted, shortened

HEAD = ("Use", "Column", "Kind", "Missing", "Distribution", "Values")
LISTED_VALUES = 3
LABEL_LETTERS = 28
MOST_ORDERED = 100
"""The most levels that the page offers to put in order."""


@dataclass(frozen=True)
class ColumnRow:
    """What the table shows of one column."""

    column: Column
    profile: Profile
    kind: Kind
    """As chosen, which may be one that the column could not be read as."""
    used: bool
    is_target: bool = False
    why_not: str = ""
    """Completes "Left out: it …"."""


def column_table(columns: Sequence[ColumnRow], rows: int) -> str:
    """The table of columns. Each row has `data-name`, a checkbox, a select and perhaps a button."""
    head = "".join(f'<th scope="col">{title}</th>' for title in HEAD)
    body = "".join(_row(row, rows) for row in columns)
    table = f'<table class="te-table te-column-table"><tr>{head}</tr>{body}</table>'
    return markup.scrolling("Columns", table)


def _row(row: ColumnRow, rows: int) -> str:
    column, missing = row.column, row.profile.missing
    name = escape(column.name)
    checked = " checked" if row.used else ""
    use = f'<input type="checkbox" aria-label="Use {name}"{checked}>'
    why = f"<small>Left out: it {escape(row.why_not)}</small>" if row.why_not else ""
    if column.formula:
        step = column.formula.steps[-1]
        why = f"<small>= {escape(shortened(step[split_name(step)[1] :], 70))}</small>{why}"
    kinds = "".join(
        f"<option{' selected' if kind == row.kind else ''}>{kind}</option>"
        for kind in get_args(Kind)
    )
    order, fixed = "", ""
    if column.formula and column.formula.expression.op != "column":
        fixed = ' disabled title="Its formula decides its kind"'
    elif 2 < len(column.levels) <= MOST_ORDERED or column.ordered:
        word = "In order" if column.ordered else "Order…"
        order = f'<button aria-label="{word} {name}">{word}</button>'
    gaps = f"{missing:,} ({escape(percent(missing / rows))})" if missing else "0"
    return (
        f'<tr data-name="{name}" class="{"" if row.used or row.is_target else "te-unused"}">'
        f"<td>{'<b>Target</b>' if row.is_target else use}</td>"
        f'<th scope="row">{name}{why}</th>'
        f'<td><select aria-label="Kind of {name}"{fixed}>{kinds}</select>{order}</td>'
        f"<td>{gaps}</td><td>{_bars(column, row.profile)}</td>"
        f"<td>{escape(values_text(column, row.profile))}</td></tr>"
    )


def values_text(column: Column, found: Profile) -> str:
    """What the bars show, in words."""
    if not found.distinct:
        return "Empty"
    distinct = counted(found.distinct, "value")
    if found.edges:
        low, high = (_value(column, found.edges[at]) for at in (0, -1))
        infinite = f", and {counted(found.other, 'infinite cell')}" if found.other else ""
        span = low if found.edges[0] == found.edges[-1] else f"{low} to {high}"
        unit = "" if has_notation(column) else column.unit
        return f"{distinct}: {span}{f' ({unit})' if unit else ''}{infinite}"
    if not found.labels:
        return f"{distinct}: infinite"
    bars = list(zip(found.labels, found.counts, strict=True))[:LISTED_VALUES]
    parts = [
        f"{shortened(label, LABEL_LETTERS, found.labels)} ({count:,})" for label, count in bars
    ]
    if found.distinct > len(bars):
        parts[-1] += "…"
    return f"{distinct}: {(' < ' if column.ordered else ', ').join(parts)}"


def _bars(column: Column, found: Profile) -> str:
    """A column's histogram. Bars touch for numbers and dates, and stand apart for categories."""
    names = [shortened(label, LABEL_LETTERS, found.labels) for label in found.labels] or [
        f"{_value(column, low)} to {_value(column, high)}" for low, high in pairwise(found.edges)
    ]
    tallest = max((*found.counts, 1))
    bars = "".join(
        f'<i title="{escape(name)}: {count:,}" '
        f'style="height:{max(count / tallest, 0.05 * (count > 0)):.0%}"></i>'
        for name, count in zip(names, found.counts, strict=True)
    )
    apart = " te-profile-apart" if found.labels else ""
    return f'<span class="te-profile{apart}" aria-hidden="true">{bars}</span>'


def _value(column: Column, value: float) -> str:
    return cell(column, value) if column.kind == "date" else statistic(column, value, 6)

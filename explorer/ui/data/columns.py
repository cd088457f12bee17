"""The table's columns, a page at a time, and the controls that change one."""

from typing import Any, get_args

import numpy as np
import streamlit as st

from explorer.exports.row_table import MOST_ROWS, as_read
from explorer.figures.data.column_table import ColumnRow, column_table
from explorer.problem.applying import has
from explorer.schema import Column, Kind
from explorer.tables.profile import Profile, profile
from explorer.tables.table import Table
from explorer.text import counted, quoted
from explorer.ui.components.echo import mount_echoing
from explorer.ui.data import choices
from explorer.ui.session import state
from explorer.ui.session.cache import remember
from explorer.ui.widgets.messages import escape_markdown

PAGE = 25
SEARCH_FROM = 12


def columns_view(table: Table, left_out: dict[str, str]) -> list[Column]:
    """Show one page of the table's columns, and return those columns."""
    target, used = choices.roles(state.work())
    shown = _finder(table, target, used)
    profiles: dict[str, Profile] = remember(table, "profiles", dict)
    kinds = choices.kinds_of(table, state.settings())
    reasons, lines = choices.unusable_columns(table) | left_out, []
    for column in shown:
        name = column.name
        if name not in profiles:
            profiles[name] = profile(table, column)
        why_not = "" if name in used or name == target else reasons.get(name, "")
        lines.append(
            ColumnRow(column, profiles[name], kinds[name], name in used, name == target, why_not)
        )
    mount_echoing(
        "columns.js", {"html": column_table(lines, len(table.frame))}, "column_table", _edit
    )
    ordering = state.visit().ordering
    if ordering and has(table, ordering):
        _order_dialog(table.column(ordering))
    return shown


def preview_rows(table: Table, columns: list[Column]) -> None:
    """Show the table's first rows as they were read."""
    rows = len(table.frame)
    title = f"The first {MOST_ROWS} rows" if rows > MOST_ROWS else "The rows"
    part = f", in {len(columns)} of the columns" if len(columns) < len(table.columns) else ""
    st.caption(f"{title} as they were read{part}.")
    first = np.arange(min(rows, MOST_ROWS))
    frame = as_read(table, first, [c.name for c in columns])
    st.dataframe(frame, alt="The table as it was read", placeholder="missing")


def _finder(table: Table, target: str | None, used: set[str]) -> list[Column]:
    columns = list(table.columns)
    if len(columns) < SEARCH_FROM:
        return columns
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = st.text_input(
            "Find a column",
            key="find_column",
            placeholder="Find a column",
            label_visibility="collapsed",
            icon=":material/search:",
            live=True,
            width=220,
        )
        columns = [c for c in columns if wanted.strip().casefold() in c.name.casefold()]
        names = [column.name for column in columns if column.name != target]
        which = f"these {len(names):,}" if wanted.strip() else "all"
        for verb, using in (("Use", True), ("Leave out", False)):
            st.button(
                f"{verb} {which}",
                key=f"use_found_{using}",
                type="tertiary",
                disabled=all((name in used) == using for name in names),
                on_click=state.apply,
                args=(choices.use, dict.fromkeys(names, using)),
            )
        st.caption(f"{counted(len(used), 'feature')} in use", width="stretch")
        pages = -(-len(columns) // PAGE)
        page = 1
        if pages > 1:
            page = st.pagination(pages, max_visible_pages=5, key=f"column_page_{pages}")
    return columns[(page - 1) * PAGE : page * PAGE]


def _edit(change: dict[str, Any]) -> None:
    """Apply the table's ticks and kinds.

    The browser sends the state of every control, so that no quick click is lost.
    """
    kinds = choices.kinds_of(choices.table_or_plain(state.work()), state.settings())
    state.apply(choices.use, {n: bool(on) for n, on in change["use"].items() if n in kinds})
    changed = {
        name: kind
        for name, kind in change["kinds"].items()
        if kind in get_args(Kind) and kinds.get(name, kind) != kind
    }
    if changed:
        state.apply(choices.set_kinds, changed)
    state.visit().ordering = change.get("order")


def _close() -> None:
    state.visit().ordering = None


def _order(name: str, levels: list[str]) -> None:
    state.apply(choices.set_order, name, levels)
    _close()


@st.dialog("Put the levels in order", width="medium", on_dismiss=_close)
def _order_dialog(column: Column) -> None:
    if state.visit().ordering is None:
        st.rerun()  # A dialog runs alone, and its buttons have changed the whole page.
    name = escape_markdown(quoted(column.name))
    st.markdown(
        f"Pick the levels of {name} from lowest to highest. The tree will "
        "then keep neighbours together, as it does with numbers."
    )
    # The buttons stand beside the list, whose menu would cover them if they stood below it.
    listing, buttons = st.columns([3, 1])
    levels = listing.multiselect(
        "Lowest to highest",
        column.levels,
        column.levels if column.ordered else None,
        key=f"levels of {column.name}",
        placeholder="Pick the lowest first",
        label_visibility="collapsed",
        wrap=True,
    )
    left = len(column.levels) - len(levels)
    chosen = column.name in dict(state.settings().orders)
    with buttons:
        st.button(
            "Use this order",
            key="use_order",
            type="primary",
            disabled=left > 0,
            on_click=_order,
            args=(column.name, levels),
        )
        if chosen:
            st.button("No order", key="no_order", on_click=_order, args=(column.name, []))
        st.caption(f"{counted(left, 'level')} still to pick" if left else "Every level is picked")

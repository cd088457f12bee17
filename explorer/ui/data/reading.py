"""Controls for how a file is read. They need no table, so they work when reading has failed."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.folder import SharedFile
from explorer.tables.formats import peek
from explorer.tables.read import format_of
from explorer.tables.table import Reading, Table
from explorer.ui.data import choices
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.current import PASTED, Upload
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import literal

AUTOMATIC = "Automatic"
ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "windows-1252": "Western",
    "mac-roman": "Western, old Mac",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "koi8-r": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "windows-1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
DECIMALS = {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}
DATE_ORDERS = {"day-first": "Day first: 31/12", "month-first": "Month first: 12/31"}
HEADER_ROWS = 30
WIDTH = 200


def reading_controls(table: Table | None) -> None:
    settings = state.settings()
    if (file := current.file_of(settings.dataset)) is None:
        return
    found = table.reading if table else outline_of(file)
    with st.container(horizontal=True):
        if found.format == "workbook":
            sheet_control(found)
        if found.format == "text" and (settings.dataset != PASTED or settings.encoding):
            encodings = {name: f"{name} ({script})" for name, script in ENCODINGS.items()}
            _choice("Encoding", "encoding", encodings, found.encoding, accept_new_options=True)
        if found.format != "parquet":
            rows = range(max(HEADER_ROWS, (found.header_row or 0) + 5) + 1)
            titles = {row: f"Line {row}" if row else "None" for row in rows}
            _choice("Header row", "header_row", titles, titles.get(found.header_row))  # type: ignore[arg-type]
        _choice("Decimal mark", "decimal", DECIMALS, _agreed(table, "decimal"))
        _choice("Date order", "date_order", DATE_ORDERS, _agreed(table, "date_order"))
        if settings.keep_lines or found.dropped or (table is None and found.format != "parquet"):
            keep_lines_control("keep_lines", Settings, lambda text: choices.reread(keep_lines=text))
    if found.format == "text":
        _first_lines(file, settings.encoding or found.encoding, expanded=table is None)


def keep_lines_control(name: str, of: type, on_change: Callable[[str], None] | None = None) -> None:
    bind(
        st.text_input,
        "Lines to put back",
        name,
        of,
        on_change=on_change,
        placeholder="Such as 7,20-25 or all",
        help="Lines that were skipped as titles, notes or totals, to read as rows after all.",
        width=WIDTH,
    )


def sheet_control(found: Reading, **look: Any) -> None:
    chosen = found.sheet or state.settings().sheet
    bind(
        st.selectbox,
        "Sheet",
        "sheet",
        shown=chosen if chosen in found.sheets else None,
        options=found.sheets,
        on_change=lambda sheet: choices.reread(sheet=sheet, header_row=None, keep_lines=""),
        **{"width": WIDTH} | look,
    )


def corrections() -> None:
    """What was chosen for single columns, each with a way back."""
    settings = state.settings()
    undoing = [
        (f"{name} as {kind}", partial(choices.set_kinds, {name: None}))
        for name, kind in settings.kinds
    ]
    undoing += [
        (f"{name} in order", partial(choices.set_order, name, ())) for name, _ in settings.orders
    ]
    if (settings.features, settings.all_but) != (None, None):
        undoing.append(("Which are used", partial(state.change, **choices.USUAL_FEATURES)))
    # The line is always there, so that a first tick in the table below does not move the table.
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key="corrections"
    ):
        st.caption(f"Your changes to columns:{'' if undoing else ' none'}", width="content")
        for place, (what, remove) in enumerate(undoing):
            st.button(
                literal(what),
                key=f"correction_{place}",
                icon=":material/close:",
                help="Remove this choice",
                on_click=remove,
                size="small",
            )
        if choices.can_undo():
            st.button(
                "Undo the last change to the reading",
                key="undo_reading",
                type="tertiary",
                icon=":material/undo:",
                on_click=choices.undo,
                size="small",
            )


def _choice(label: str, name: str, titles: dict[Any, str], found: str | None, **more: Any) -> None:
    """The first option leaves the setting to the file, and says what the file showed."""
    chosen = getattr(state.settings(), name)
    automatic = f"{AUTOMATIC}: {found.lower()}" if found and chosen is None else AUTOMATIC
    options = {automatic: None} | {title: value for value, title in titles.items()}
    if chosen not in options.values():
        options[str(chosen)] = chosen
    bind(
        st.selectbox,
        label,
        name,
        shown=next(title for title, value in options.items() if value == chosen),
        options=list(options),
        on_change=lambda title: choices.reread(**{name: options.get(title, title)}),
        width=WIDTH,
        **more,
    )


def _agreed(table: Table | None, hints: str) -> str | None:
    found = {getattr(column, hints) for column in table.columns} - {""} if table else set()
    return found.pop() if len(found) == 1 else None


def outline_of(file: Upload | SharedFile) -> Reading:
    """A file's format and sheets, which are known even when it cannot be read."""

    def look() -> Reading:
        with suppress(ExplorerError):
            kind = format_of(data := file.data)
            return Reading(kind, sheets=peek.sheet_names(data) if kind == "workbook" else ())
        return Reading("text")

    return remember(file, "outline", look)


def _first_lines(file: Upload | SharedFile, encoding: str | None, expanded: bool) -> None:
    title = "The top of the file, as it was saved"
    key = f"first_lines_{expanded}"
    with st.expander(title, expanded, key=key, type="compact", on_change="rerun") as section:
        if section.open:
            with suppress(ExplorerError):
                lines = peek.first_lines(file.data, encoding)
                shown = "\n".join(lines) or "There is no text to show."
                st.code(f"\n{shown}\n", language=None, line_numbers=bool(lines))

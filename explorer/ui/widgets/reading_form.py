"""The controls for how a file is read. They need no table, so they work when reading has failed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import streamlit as st

from explorer.schema import ExplorerError
from explorer.tables.folder import SharedFile
from explorer.tables.formats import peek
from explorer.tables.formats.registry import FORMATS
from explorer.tables.table import Reading, Table
from explorer.ui.session import state
from explorer.ui.session.cache import remember
from explorer.ui.session.current import Upload
from explorer.ui.widgets.controls import bind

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
PUT_BACK = "Put back"
LEAVE_OUT = "Leave out again"
"""The label of the button beside a notice of skipped lines."""


@dataclass(frozen=True)
class ReadingForm:
    """The form for one file, whose choices are fields of the option dataclass `of`."""

    of: type
    reread: Callable[..., None]
    """Stores new values, given as keyword arguments by field."""
    prefix: str = ""
    """What the fields' names have before those in `Settings`."""

    def draw(self, file: Upload | SharedFile, table: Table | None, pasted: bool = False) -> None:
        """Draw the controls that apply to `file`. `table` is None if it could not be read."""
        found, encoding = table.reading if table else outline_of(file), self._chosen("encoding")
        format = FORMATS[found.format]
        with st.container(horizontal=True):
            if found.format == "workbook" or found.sheets:
                self.sheet_control(found)
            if format.encoded and (not pasted or encoding):
                names = {name: f"{name} ({script})" for name, script in ENCODINGS.items()}
                self._choice("Encoding", "encoding", names, found.encoding, accept_new_options=True)
            if format.laid_out:
                rows = range(max(HEADER_ROWS, (found.header_row or 0) + 5) + 1)
                titles: dict[Any, str] = {row: f"Line {row}" if row else "None" for row in rows}
                self._choice("Header row", "header_row", titles, titles.get(found.header_row))
            self._choice("Decimal mark", "decimal", DECIMALS, _agreed(table, "decimal"))
            self._choice("Date order", "date_order", DATE_ORDERS, _agreed(table, "date_order"))
            may_have_skipped = found.dropped or (table is None and format.laid_out)
            if may_have_skipped or self._chosen("keep_lines"):
                self._keep_lines_control()
        if found.format in ("text", "ARFF"):
            self._first_lines(file, encoding or found.encoding, expanded=table is None)

    def sheet_control(self, found: Reading, **look: Any) -> None:
        """Draw the choice of sheet. Another sheet's lines are worked out afresh."""
        chosen = found.sheet or self._chosen("sheet")
        bind(
            st.selectbox,
            found.part.capitalize(),
            f"{self.prefix}sheet",
            self.of,
            shown=chosen if chosen in found.sheets else None,
            options=found.sheets,
            on_change=lambda sheet: self._store(sheet=sheet, header_row=None, keep_lines=""),
            **{"width": WIDTH} | look,
        )

    def _chosen(self, name: str) -> Any:
        return getattr(state.options(self.of), self.prefix + name)

    def _store(self, **values: Any) -> None:
        self.reread(**{self.prefix + name: value for name, value in values.items()})

    def _choice(
        self, label: str, name: str, titles: dict[Any, str], found: str | None, **more: Any
    ) -> None:
        """Draw a list whose first option leaves the setting to the file, and says what it found."""
        chosen = self._chosen(name)
        automatic = f"{AUTOMATIC}: {found.lower()}" if found and chosen is None else AUTOMATIC
        options = {automatic: None} | {title: value for value, title in titles.items()}
        if chosen not in options.values():
            options[str(chosen)] = chosen
        bind(
            st.selectbox,
            label,
            self.prefix + name,
            self.of,
            shown=next(title for title, value in options.items() if value == chosen),
            options=list(options),
            on_change=lambda title: self._store(**{name: options.get(title, title)}),
            width=WIDTH,
            **more,
        )

    def _keep_lines_control(self) -> None:
        bind(
            st.text_input,
            "Lines to put back",
            f"{self.prefix}keep_lines",
            self.of,
            on_change=lambda text: self._store(keep_lines=text),
            placeholder="Such as 7,20-25 or all",
            help="Lines that were skipped as titles, notes or totals, to read as rows after all.",
            width=WIDTH,
        )

    def _first_lines(self, file: Upload | SharedFile, encoding: str | None, expanded: bool) -> None:
        title = "The top of the file, as it was saved"
        key = f"{self.prefix}first_lines_{expanded}"
        with st.expander(title, expanded, key=key, type="compact", on_change="rerun") as section:
            if section.open:
                with suppress(ExplorerError):
                    lines = peek.first_lines(file.data, encoding, self._chosen("sheet"))
                    shown = "\n".join(lines) or "There is no text to show."
                    st.code(f"\n{shown}\n", language=None, line_numbers=bool(lines))


def outline_of(file: Upload | SharedFile) -> Reading:
    """A file's format and sheets, which are known even when it cannot be read."""

    def look() -> Reading:
        with suppress(ExplorerError):
            return peek.outline(file.data)
        return Reading("text")

    return remember(file, "outline", look)


def _agreed(table: Table | None, hints: str) -> str | None:
    """The decimal mark or date order that the columns were read with, if they all share one."""
    found = {getattr(column, hints) for column in table.columns} - {""} if table else set()
    return found.pop() if len(found) == 1 else None

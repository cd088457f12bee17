"""Reads CSV and its relatives."""

import io
import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

import numpy as np

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.cells.distinct import NO_VALUE, tidy
from explorer.tables.formats.arrow_csv import ArrowCsvParser, Blocks
from explorer.tables.formats.dialect import (
    GAPS,
    ONE_COLUMN,
    SPACES,
    as_plain_csv,
    find_quote,
    find_separator,
    split,
    unescape_quotes,
    unquote_lines,
)
from explorer.tables.formats.encoding import as_utf8
from explorer.tables.layout.extract import Body, extract_table
from explorer.tables.layout.header import HEAD_ROWS, Layout, find_layout
from explorer.tables.layout.rows import Row, without_doubled_tabs
from explorer.tables.limits import MAX_COLUMNS, check_growth, check_shape
from explorer.tables.raw import RawTable, Source
from explorer.tables.table import Reading, name_key

LARGE_BYTES = 500_000
"""From this size on, columns of plain numbers are converted as they are parsed."""
_HEAD_BYTES = 2**20
_PADDED_CELL_BYTES = 32
"""The memory for each cell of a short line, while it is filled out to the table's width."""


def read_delimited(source: Source) -> RawTable:
    """Read delimited text, detecting its encoding, separator and header."""
    name, settings, known = source.name, source.settings, source.known_names
    data, encoding, notices = as_utf8(source.data, name, settings.encoding)
    data = unquote_lines(data.removesuffix(b"\x1a"))  # DOS marks the end of a file.
    data = unescape_quotes(data)
    if b"\r\r\n" in data[:_HEAD_BYTES]:  # Python's csv module ends lines so on Windows.
        data = data.replace(b"\r\r\n", b"\r\n")
    lines = _first_lines(data, name, HEAD_ROWS + (settings.header_row or 0))
    text = [line.decode(errors="replace") for line in lines]
    alone = len(known) == 1 and name_key(text[0]) in map(name_key, known)
    separator = (
        ONE_COLUMN if alone else find_separator(text[max(0, (settings.header_row or 0) - 1) :])
    )

    quote = find_quote(text)
    reader = split(text, separator, quote)
    head, starts = [], [0]
    for row in reader:
        head.append(row)
        starts.append(reader.line_num)  # type: ignore[attr-defined]
    check_shape(name, 0, min(map(len, filter(None, head[-3:])), default=0))
    layout = find_layout(name, head, _chosen_header(name, settings, starts), known)
    if separator == "\t" and layout.header is not None:
        head[layout.header] = list(without_doubled_tabs(head[layout.header], layout.width))
    layout = _match_header(head, layout)
    header_row = 0 if layout.header is None else starts[layout.header] + 1
    first_line = starts[layout.first]
    body = Blocks.of(memoryview(data)[sum(map(len, lines[:first_line])) :], layout.width)
    check_shape(name, body.lines, layout.width)
    check_growth(name, source.size, body.lines * layout.width * _PADDED_CELL_BYTES)

    parser = ArrowCsvParser(name, separator, layout.width, first_line + 1, b'"' in data)
    if separator in (SPACES, GAPS) or quote == "'" or _pads_quotes(data, separator):
        body = Blocks.of(memoryview(as_plain_csv(body.whole, separator, quote)), layout.width)
        parser.separator, parser.quotes = ",", True
    large = len(body.whole) > LARGE_BYTES and not source.as_written
    columns = _first_cells(head[layout.first :], layout.width) if large else []
    numbers, mark = _plain_columns(list(map(set, columns)), separator)
    parser.repetitive = {j for j, c in enumerate(columns) if j not in numbers and _repeats(c)}
    parser.decimal_sign = "," if mark == "comma" else "."
    cells = parser.parse(body, numbers)

    shown = separator if layout.width > 1 else None
    reading = Reading("text", encoding, shown, header_row)
    rows = Body(
        cells,
        parser.starts,
        [n + 1 for n in starts],
        parser.misfits(),
        partial(_empty_lines, data),
        parser.check_long_lines,
    )
    raw = extract_table(name, head, layout, rows, reading, settings.keep_lines)
    raw.notices = [*notices, *raw.notices, *parser.notices(raw.lines)]
    raw.decimal = mark
    return raw


def _first_lines(data: bytes, name: str, count: int) -> list[bytes]:
    start = data[:_HEAD_BYTES]
    if not start.strip():
        raise ExplorerError(f"{name} is empty. Choose a file with rows of data.")
    if b"\0" in start[:2000] and start[:2000].count(b"\0") > len(start[:2000]) / 3:
        raise ExplorerError(
            f"{name} is not readable as text. If it is a table, choose its encoding, such as "
            "utf-16-le, or save it again as CSV."
        )
    lines = start.splitlines(keepends=True)
    if len(data) > len(start):
        lines.pop()  # It may be cut short.
    if not lines:
        raise ExplorerError(
            f"The first line of {name} is over 1 MB long. A table has a line for each row, "
            f"and at most {MAX_COLUMNS:,} columns."
        )
    preamble = sum(1 for _ in takewhile(lambda line: line[:1] in b"#%\r\n", lines[:10_000]))
    return lines[: preamble + count]


def _empty_lines(data: bytes) -> list[int]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="replace", newline="")
    return [number for number, line in enumerate(lines, 1) if not line.strip(" \r\n")]


def _chosen_header(name: str, settings: Settings, starts: list[int]) -> int | None:
    """The user's header line as a position among the rows, which can span several lines."""
    line = settings.header_row
    if line is not None and line > starts[-1]:
        raise ExplorerError(
            f"The header row cannot be {line}: {name} has no such line near its top."
        )
    return None if line is None else int(np.searchsorted(starts, line - 1, side="right")) - 1


def _match_header(head: list[list[str]], layout: Layout) -> Layout:
    """Mend a line of names that is a little longer or shorter than the rows below it."""
    if layout.header is None or layout.full:
        return layout
    names = head[layout.header]
    if len(names) == layout.width + 1 and names[0] == "#":
        del names[0]
    elif names and names[0].startswith("# ") and not re.match(r"(?i)# of ", names[0]):
        names[0] = names[0][2:]
    rows = [row for row in head[layout.first :] if len(row) == layout.width]
    # R and pandas write no name above the row labels.
    labelled = len({row[0] for row in rows}) == len(rows)
    if len(names) == layout.width - 1 and labelled and any(row[-1].strip() for row in rows):
        names.insert(0, "")
    named = max((j + 1 for j, text in enumerate(names) if tidy(text)), default=0)
    return Layout(layout.header, layout.first, max(layout.width, named))


def _pads_quotes(data: bytes, separator: str) -> bool:
    return separator != "\t" and f'{separator} "'.encode() in data[:_HEAD_BYTES]


def _first_cells(rows: Sequence[Row], width: int) -> list[list[str]]:
    """Each column's filled cells in the first whole rows."""
    rows = [row for row in rows if len(row) == width][: max(20, 30_000 // width)]
    return [[c for c in column if c not in NO_VALUE] for column in zip(*rows, strict=True)]


def _repeats(cells: list[str]) -> bool:
    """A few repeats among some hundred cells mean at most some thousand different ones."""
    return len(set(cells)) < 0.98 * len(cells)


def _plain_columns(columns: list[set[str]], separator: str) -> tuple[set[int], str]:
    """The columns whose first cells are all plain numbers, and the decimal mark they prove."""
    for mark, sign in (("point", "[.]"), ("comma", ",")):
        number = re.compile(rf" *-?(0|[1-9][0-9]{{0,14}})({sign}[0-9]+)?([eE][-+]?[0-9]+)? *")
        proof = re.compile(rf"{sign}(?![0-9]{{3}} *$)|^-?0{sign}|[0-9]{{4}}{sign}")
        plain = [
            j for j, cells in enumerate(columns) if cells and all(map(number.fullmatch, cells))
        ]
        proved = any(proof.search(cell) for j in plain for cell in columns[j])
        if proved or separator == ",":
            return {j for j in plain if not _may_be_codes(columns[j])}, mark if proved else ""
    return set(), ""


def _may_be_codes(cells: set[str]) -> bool:
    """Whether these are whole numbers of one width, which may have leading zeros further down."""
    widths = set(map(len, cells))
    return len(widths) == 1 and widths != {1} and all(map(str.isdigit, cells))

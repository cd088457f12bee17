"""Reads the largest table of an HTML page, which many systems export under the name .xls."""

import re
from collections.abc import Iterator
from typing import Any

from explorer.schema import ExplorerError, Notice
from explorer.tables.formats.encoding import as_utf8, ascii_start
from explorer.tables.formats.grid import read_grid
from explorer.tables.limits import MAX_COLUMNS, MAX_SHEET_CELLS, check_growth, check_shape
from explorer.tables.raw import RawTable, Source
from explorer.tables.table import Reading

_START = re.compile(
    rb"(?i)\s*<(!doctype|!--|\?xml|(html|head|meta|title|link|style|body|div|table|h[1-6]|p)[\s>])"
)
_ELEMENT_BYTES = 120
"""The least memory that lxml takes for a tag."""
_ROWS = "./tr | ./*[not(self::table)]/tr"


def is_html(data: bytes) -> bool:
    """Whether the file is markup with a row of a table in it."""
    if not _START.match(ascii_start(data)):
        return False
    return bool(re.search(rb"(?i)<\0?t\0?r\0?[\s>]", data))


def read_html(source: Source) -> RawTable:
    from lxml import etree

    name = source.name
    data, encoding, notices = as_utf8(source.data, name, source.settings.encoding)
    check_growth(name, source.size, data.count(b"<") * _ELEMENT_BYTES)
    page = etree.fromstring(data, etree.HTMLParser(encoding="utf-8", remove_comments=True))
    tables = [] if page is None else list(page.iter("table"))
    if not tables:
        raise ExplorerError(f"{name} is a web page with no table in it. Choose another file.")
    etree.strip_elements(page, "script", "style", with_tail=False)
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    table = max(tables, key=lambda table: sum(map(len, table.xpath(_ROWS))))

    rows, width = [], 0
    for row in _rows(table):
        rows.append(row)
        width = max(width, len(row))
        check_shape(name, len(rows), width, MAX_SHEET_CELLS)
    padded = (row + [""] * (width - len(row)) for row in rows)
    raw = read_grid(source, name, padded, Reading("HTML", encoding))
    if len(tables) > 1:
        notices.append(Notice(f"Read the largest of the page's {len(tables):,} tables."))
    raw.notices[:0] = notices
    return raw


def _rows(table: Any) -> Iterator[list[str]]:
    """The cells as a sheet would hold them: a span fills the rows below, but no column beside."""
    spans: dict[int, tuple[int, str]] = {}
    for number, element in enumerate(table.xpath(_ROWS)):
        spans = {place: span for place, span in spans.items() if span[0] > number}
        cells = {place: text for place, (_, text) in spans.items()}
        place = 0
        for cell in element.iterchildren("td", "th"):
            while place in cells:
                place += 1
            text, end = " ".join("".join(cell.itertext()).split()), number + _span(cell, "rowspan")
            for covered in range(place, min(place + _span(cell, "colspan"), MAX_COLUMNS + 1)):
                cells[covered] = text if covered == place else ""
                if end > number + 1:
                    # A name that spans two rows of names belongs to the first alone.
                    is_name = cell.tag == "th" and not number
                    spans[covered] = end, "" if is_name else cells[covered]
        yield [cells.get(place, "") for place in range(max(cells, default=-1) + 1)]


def _span(cell: Any, attribute: str) -> int:
    found = re.match(r"\s*([1-9][0-9]{0,6})", cell.get(attribute, ""))
    return int(found[1]) if found else 1

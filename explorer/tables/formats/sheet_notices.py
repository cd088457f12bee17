"""Tells of what an .xlsx sheet holds that its cells do not show. calamine reports neither."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from explorer.arrays import common_values
from explorer.schema import Notice
from explorer.tables.formats.sheet_sizes import column_number
from explorer.tables.raw import RawTable
from explorer.text import counted, listed

_BLOCK_BYTES = 2**20
_HIDDEN_ROW = re.compile(rb'<row (?=[^<>]*\bhidden="(?:1|true)")[^<>]*?\br="([0-9]{1,7})"')
_UNSAVED_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})([0-9]{1,7})"(?![^<>]*t="str")[^<>]*+>'
    rb"<f[^<]*+(?:</f>)?(?:<v ?/>|<v></v>)?</c>"
)
"""A formula whose saved value is empty text has the type "str"."""


def sheet_notices(data: bytes, raw: RawTable, first_column: int) -> list[Notice]:
    """Warnings of hidden rows and of formulas with no value. `first_column` counts from 0."""
    hidden: list[int] = []
    unsaved: dict[bytes, list[int]] = {}
    for block in sheet_blocks(data, raw.reading.sheet or ""):
        if b"hidden=" in block:
            hidden += map(int, _HIDDEN_ROW.findall(block))
        if b"<f" in block:
            for letters, line in _UNSAVED_FORMULA.findall(block):
                unsaved.setdefault(letters, []).append(int(line))

    notices = []
    if len(lines := common_values(np.array(hidden, np.int64), raw.lines)):
        text = (
            f"{counted(len(lines), 'row is', 'rows are')} hidden or filtered out in the sheet, "
            f"first line {int(lines[0]):,}. Hidden rows are read too: delete any that you do not "
            "want."
        )
        notices.append(Notice(text, warning=True, topic="hidden"))
    places = {
        column_number(letters.decode()) - 1 - first_column
        for letters, lines in unsaved.items()
        if np.isin(lines, raw.lines).any()
    }
    if names := [n for n, j in zip(raw.names, raw.reading.places, strict=True) if j in places]:
        text = (
            f"The formulas in {listed(names)} have no saved value, so those cells are missing. "
            "Open the workbook in a spreadsheet program and save it again."
        )
        notices.append(Notice(text, warning=True, topic="formulas", columns=tuple(names)))
    return notices


def sheet_blocks(data: bytes, title: str) -> Iterator[bytes]:
    """The sheet's XML in pieces of whole cells; nothing of a workbook that is not .xlsx."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheet = {s.get("name"): s for s in book.iterfind("{*}sheets/{*}sheet")}[title]
        link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
        path = {each.get("Id"): each.get("Target", "") for each in links}[link]
        content = archive.open(path[1:] if path.startswith("/") else f"xl/{path}")
    except (zipfile.BadZipFile, ElementTree.ParseError, LookupError, ValueError):
        return
    rest = b""
    while more := content.read(_BLOCK_BYTES):
        block = rest + more
        cut = block.rfind(b"</c>") + len(b"</c>") if b"</c>" in more else len(block)
        yield block[:cut]
        rest = block[cut:]
    yield rest

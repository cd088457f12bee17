"""Measures a workbook's sheets before they are loaded.

calamine loads each sheet as a full rectangle in which every cell has its own copy of its text. So
one far-off cell, a repeat count or a long shared string could fill the memory.
"""

import io
import re
import struct
import zipfile
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import IO
from xml.parsers import expat

import olefile

from explorer.schema import ExplorerError
from explorer.tables.limits import (
    MAX_SHEET_CELLS,
    MAX_WORKBOOK_BYTES,
    check_growth,
    check_packing,
    check_shape,
    check_unpacked,
)

_CELL_BYTES = 64
"""What a cell of the rectangle takes as it is read, even if it is empty."""
_CELLS_A_ROW = 4
"""A row costs as much as this many cells more."""
_BLOCK_BYTES = 2**18
_VALUE = re.compile(rb"<(?:[^\s<>:/]++:)?(?:v|is)[\s/>]")
_PLAIN_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})([0-9]{1,7})"(?: s="[0-9]+")?(?: t="(?:(s)|\w+)")?>'
    rb"(?:<f[\s/>][^<]*+(?:</f>)?)?<(?:is>|v>(?(3)([0-9]{1,9})(?=<)))"
)
# calamine lets control characters pass, and no entity is to be expanded.
_AS_SPACES = bytes.maketrans(bytes(range(32)) + b"&", b" " * 33)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, expat.ExpatError, struct.error),
    *(EOFError, OSError, RuntimeError, ValueError, LookupError, OverflowError),
)
_ODS_CELLS = ("table:table-cell", "table:covered-table-cell")


class DamageError(Exception):
    """The file cannot be measured, so it is not safe to load."""


@dataclass
class _MemoryEstimate:
    """What the sheets seen so far would take. `check` raises if that is too much."""

    name: str
    file_size: int
    shared: list[int] = field(default_factory=list)
    """The length of each shared string."""
    rows: int = 0
    columns: int = 0
    earlier_cells: int = 0
    text: int = 0

    @property
    def cells(self) -> int:
        return self.earlier_cells + self.rows * (self.columns + _CELLS_A_ROW)

    def next_sheet(self) -> None:
        self.check()
        self.earlier_cells = self.cells
        self.rows = self.columns = 0

    def reach(self, row: int, column: int) -> None:
        """Note a filled cell, counting from 1."""
        self.rows, self.columns = max(self.rows, row), max(self.columns, column)

    def add_shared(self, place: int, uses: int = 1) -> None:
        self.text += uses * self.shared[place] if 0 <= place < len(self.shared) else 0

    def check(self) -> None:
        check_shape(f"A sheet of {self.name}", self.rows, self.columns, MAX_SHEET_CELLS)
        cells = self.cells * _CELL_BYTES
        remedy = "Delete any stray cell far from the table" if cells > self.text else ""
        check_unpacked(self.name, self.text, MAX_WORKBOOK_BYTES)
        check_growth(self.name, self.file_size, cells + self.text, remedy)


def check_workbook(data: bytes, name: str, file_size: int) -> None:
    """Refuse a workbook that is past a limit."""
    estimate = _MemoryEstimate(name, file_size)
    try:
        (_measure_archive if data.startswith(b"PK") else _measure_xls)(data, estimate)
    except ExplorerError:
        raise
    except _DAMAGE as error:
        raise DamageError(error) from None
    estimate.check()


def _measure_archive(data: bytes, estimate: _MemoryEstimate) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        size = sum(part.file_size for part in parts)
        check_packing(estimate.name, estimate.file_size, size, MAX_WORKBOOK_BYTES)
        for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
            estimate.next_sheet()
            with archive.open(part) as content:
                _measure_part(part.filename.lower(), content, estimate)


def _measure_part(path: str, content: IO[bytes], estimate: _MemoryEstimate) -> None:
    holds_cells = "worksheets/" in path or "sharedstrings" in path or path == "content.xml"
    if holds_cells and path.endswith(".bin"):
        _measure_xlsb(content.read(), estimate)
    elif not ("worksheets/" in path and _measure_plain_xlsx(content, estimate)):
        content.seek(0)
        parser = expat.ParserCreate("latin-1")
        (_set_ods_handlers if path == "content.xml" else _set_xlsx_handlers)(parser, estimate)
        try:
            _feed(parser, content, estimate)
        except expat.ExpatError:
            # A sheet may have any name, but most other parts are pictures and the like.
            if holds_cells or estimate.rows:
                raise


def _measure_plain_xlsx(content: IO[bytes], estimate: _MemoryEstimate) -> bool:
    """Measure a sheet marked up as Excel writes it, several times faster than a parser can."""
    rest, text = b"", estimate.text
    while block := rest + (more := content.read(_BLOCK_BYTES)):
        cut = block.rfind(b"<c ") if len(more) == _BLOCK_BYTES else len(block)
        block, rest = block[:cut], block[cut:]
        pieces = _PLAIN_CELL.split(block)  # One flat list, far cheaper than a tuple for each cell.
        letters, rows, shared = pieces[1::5], pieces[2::5], pieces[4::5]
        if cut <= 0 or _VALUE.search(b"".join(pieces[::5])):
            estimate.text = text
            return False
        if rows:
            columns = (column_number(column.decode()) for column in set(letters))
            estimate.reach(max(map(int, set(rows))), max(columns))
            for place, uses in Counter(filter(None, shared)).items():
                estimate.add_shared(int(place), uses)
            estimate.check()
    return True


def _feed(parser: expat.XMLParserType, content: IO[bytes], estimate: _MemoryEstimate) -> None:
    parser.buffer_text = True
    block = content.read(_BLOCK_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
    while block:
        parser.Parse(block.translate(_AS_SPACES))
        estimate.check()
        block = content.read(_BLOCK_BYTES)


def _set_xlsx_handlers(parser: expat.XMLParserType, estimate: _MemoryEstimate) -> None:
    row = column = 0
    cell: dict[str, str] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, cell
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            cell = attributes
            parser.CharacterDataHandler = None
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                row, column = int(place[len(letters) :] or 0), column_number(letters)
            else:
                column += 1
        elif tag in ("v", "is"):
            if row > estimate.rows or column > estimate.columns:
                estimate.reach(row, column)
            if cell.get("t") == "s":
                parser.CharacterDataHandler = use_shared
        elif tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag == "si":
            estimate.shared.append(0)
            parser.CharacterDataHandler = lengthen_shared

    def use_shared(text: str) -> None:
        if not text.isspace():
            estimate.add_shared(int(text))

    def lengthen_shared(text: str) -> None:
        estimate.shared[-1] += len(text)

    parser.StartElementHandler = start


@lru_cache(maxsize=4096)
def column_number(letters: str) -> int:
    digits = reversed(letters.strip("$").upper()[:8])
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(digits))


def _set_ods_handlers(parser: expat.XMLParserType, estimate: _MemoryEstimate) -> None:
    row = column = 0
    down = copies = 1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, down, copies
        if tag in _ODS_CELLS:
            across = abs(int(attributes.get("table:number-columns-repeated", 1)))
            column, copies = column + across, down * across
            if any("value" in key or "formula" in key for key in attributes):
                estimate.reach(row, column)
                add_text(
                    attributes.get("office:string-value", "") + attributes.get("table:formula", "")
                )
        elif tag == "table:table-row":
            down = abs(int(attributes.get("table:number-rows-repeated", 1)))
            row, column = row + down, 0
        elif tag == "text:s":
            estimate.text += copies * abs(int(attributes.get("text:c", 1)))
        elif tag == "table:table":
            estimate.next_sheet()
            row = 0

    def add_text(text: str) -> None:
        if text.strip() or len(text) > 100:  # Anything less is the markup's indentation.
            estimate.text += copies * len(text)

    parser.StartElementHandler, parser.CharacterDataHandler = start, add_text


def _measure_xlsb(content: bytes, estimate: _MemoryEstimate) -> None:
    at = row = 0
    while at < len(content):
        kind, at = _varint(content, at)
        size, at = _varint(content, at)
        if kind == 0:  # BrtRowHdr
            row = struct.unpack_from("<I", content, at)[0] + 1
        elif 2 <= kind <= 11:  # BrtCellRk to BrtFmlaError
            estimate.reach(row, struct.unpack_from("<I", content, at)[0] + 1)
            if kind == 7:  # BrtCellIsst
                estimate.add_shared(struct.unpack_from("<I", content, at + 8)[0])
        elif kind == 19:  # BrtSSTItem
            estimate.shared.append(size // 2)
        at += size


def _varint(content: bytes, at: int) -> tuple[int, int]:
    """The number at a position, in up to four groups of seven bits, and the position after it."""
    value = 0
    for shift in (0, 7, 14, 21):
        byte, at = content[at], at + 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value, at


def _measure_xls(data: bytes, estimate: _MemoryEstimate) -> None:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        names = [name for name in ("Workbook", "Book") if container.exists(name)]
        content = container.openstream(names[0]).read() if names else b""
    for kind, pieces in _xls_records(content):
        body = pieces[0]
        if kind == 0x002F:  # FilePass: the rest is encrypted, and calamine says so.
            return
        if kind == 0x0809:  # BOF
            estimate.next_sheet()
        elif kind == 0x00FC:  # SST
            estimate.shared = list(_xls_string_lengths(pieces))
        elif kind in (0x0006, 0x00BD, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E):  # Cells
            row, column = struct.unpack_from("<HH", body)
            estimate.reach(row + 1, column + (len(body) // 6 - 1 if kind == 0x00BD else 1))  # MulRk
            if kind == 0x00FD:  # LabelSst
                estimate.add_shared(struct.unpack_from("<I", body, 6)[0])


def _xls_records(content: bytes) -> Iterator[tuple[int, list[bytes]]]:
    """Each record's type, and its body followed by those of its Continue records."""
    at, kind, pieces = 0, 0, [b""]
    while at + 4 <= len(content):
        following, size = struct.unpack_from("<HH", content, at)
        if following != 0x003C:
            yield kind, pieces
            kind, pieces = following, []
        pieces.append(content[at + 4 : at + 4 + size])
        at += 4 + size
    yield kind, pieces


def _xls_string_lengths(pieces: list[bytes]) -> Iterator[int]:
    """The length of each shared string.

    One that runs on into the next piece says there again how wide its characters are.
    """
    table, ends = b"".join(pieces), list(accumulate(map(len, pieces)))
    at = 8
    while at + 3 <= len(table):
        length, flags = struct.unpack_from("<HB", table, at)
        yield length
        rich, phonetic = ("H" if flags & 8 else ""), ("I" if flags & 4 else "")
        sizes = struct.unpack_from(f"<{rich}{phonetic}", table, at + 3)
        at += 3 + struct.calcsize(f"<{rich}{phonetic}")
        while True:
            end, width = ends[bisect_left(ends, at)], 1 + (flags & 1)
            here = min(length, (end - at) // width)
            at, length = at + here * width, length - here
            if not length or end == len(table):
                break
            flags, at = table[end], end + 1
        at += (4 * sizes[0] if rich else 0) + (sizes[-1] if phonetic else 0)

"""Reads Weka's ARFF, dense or sparse.

No library reads all of it: SciPy's lacks strings and sparse rows, and liac-arff lacks dates.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.schema import ExplorerError, Notice
from explorer.tables.formats.encoding import as_utf8, ascii_start
from explorer.tables.formats.frames import raw_from_typed
from explorer.tables.raw import RawTable, Source, text_columns
from explorer.text import counted, quoted

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_STRING}|[{{}}]|%.*|[^\s,{{}}]+")
"""As in Weka, commas and spaces both separate, and % starts a comment."""
_NEEDS_TOKENS = re.compile(r"""['"{%]""")
_ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+({_STRING}|[^{{]+?)"
    r"(?:\s(numeric|real|integer|string|date|relational)\b|(?=\{))(.*)"
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p"},
    **{"mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z", "z": "%z", "XXX": "%z"},
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    """Empty for a nominal one, which lists its values instead."""
    details: list[str]
    """A nominal attribute's values, or a date's pattern."""

    @property
    def zero(self) -> str:
        """What a sparse row means by leaving it out: 0, or the first nominal value."""
        if not self.type:
            return self.details[0] if self.details else ""
        return "" if self.type in ("string", "date") else "0"


def is_arff(data: bytes) -> bool:
    """Whether the file declares attributes. Real ones have stray lines among their comments."""
    start = ascii_start(data, 2**18).lower()
    return b"@attribute" in start and bool(re.search(rb"(?:\A|[\r\n])[ \t]*+@relation\s", start))


def read_arff(source: Source) -> RawTable:
    data, encoding, notices = as_utf8(source.data, source.name, source.settings.encoding)
    lines = _content_lines(data)
    attributes = _read_header(source.name, lines)
    zeros = [attribute.zero for attribute in attributes]
    numbers: list[int] = []
    weighted: list[int] = []

    def rows() -> Iterator[list[str]]:
        for number, line in lines:
            numbers.append(number)
            if weight := re.search(r",\s*\{[0-9.]+\}$", line):
                weighted.append(number)
                line = line[: weight.start()]
            row = _sparse_row(line, zeros) if line[:1] == "{" else _dense_row(line, len(zeros))
            if len(row) != len(zeros):
                raise ExplorerError(
                    f"In {source.name}, line {number:,} does not fit the "
                    f"{counted(len(zeros), 'attribute')} declared: {quoted(line)}. Mend or "
                    "remove it."
                )
            yield row

    cells = text_columns(source, rows(), len(attributes))
    columns = [
        (a.name, _typed(c, a, source.as_written)) for a, c in zip(attributes, cells, strict=True)
    ]
    raw = raw_from_typed(source.name, columns, "ARFF", source.as_written)
    target = next((name for name in raw.names if name.casefold() == "class"), None)
    raw.reading = replace(raw.reading, encoding=encoding, target=target)
    raw.notices[:0], raw.lines = notices, np.array(numbers)
    if weighted:
        text = f"The weights in braces, as on line {weighted[0]:,}, are not used."
        raw.notices.append(Notice(text, warning=True))
    return raw


def _content_lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Each line that is neither blank nor a comment, with its number."""
    for number, found in enumerate(re.finditer(rb"([^\r\n]*)(?:\r*\n|\r|\Z)", data), 1):
        if (line := found[1].decode().strip(" \t\x1a")) and line[0] != "%":
            yield number, line


def _read_header(name: str, lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    """The attributes. `lines` is left at the first row."""
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@attribute"):
            found = _ATTRIBUTE.fullmatch(" ".join(line.split()))
            if not found or (type := (found[2] or "").lower()) == "relational":
                raise ExplorerError(
                    f"In {name}, line {number:,} declares no numeric, nominal, string or date "
                    f"attribute: {quoted(line)}. Mend it, or save the table as CSV."
                )
            details = [_unquoted(token) for token in _tokens(found[3]) if token not in "{}"]
            attributes.append(_Attribute(_unquoted(found[1].strip()), type, details))
    raise ExplorerError(f"{name} lacks its @attribute lines or its @data line. Save it again.")


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return token


def _dense_row(line: str, width: int) -> list[str]:
    if not _NEEDS_TOKENS.search(line) and len(cells := line.split(",")) == width:
        return cells
    return list(map(_unquoted, _tokens(line)))


def _sparse_row(line: str, zeros: list[str]) -> list[str]:
    """The cells of a row such as "{1 red, 4 2.5}"; none if it is not well formed."""
    row, (_, *pairs) = zeros.copy(), _tokens(line)
    if pairs[-1:] != ["}"] or not len(pairs) % 2:
        return []
    for place, token in zip(pairs[:-1:2], pairs[1::2], strict=True):
        if not re.fullmatch("[0-9]{1,9}", place) or int(place) >= len(row):
            return []
        row[int(place)] = _unquoted(token)
    return row


def _typed(cells: pa.ChunkedArray, attribute: _Attribute, as_written: bool) -> pa.ChunkedArray:
    """A column as its declared type. If a cell does not fit, it is read as any text would be."""
    if not attribute.type:
        return pc.utf8_trim_whitespace(cells).dictionary_encode()
    if attribute.type == "string" or (as_written and attribute.type != "date"):
        return cells
    present = pc.utf8_trim_whitespace(cells)
    present = pc.if_else(pc.is_in(present, pa.array(["?", ""])), None, present)
    with suppress(ValueError, KeyError, re.error):
        if attribute.type != "date":
            return present.cast(pa.float64())
        pattern = _strptime_pattern(" ".join(attribute.details)) or "ISO8601"
        moments = pd.to_datetime(present.to_pandas(), format=pattern, utc=True)
        return pa.chunked_array([pa.array(moments)])
    return cells


def _strptime_pattern(java: str) -> str:
    """Java's "dd/MM/yyyy" as "%d/%m/%Y". Raises KeyError for a field that has no equal."""
    return re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda field: _JAVA_DATE_FIELDS[field[0]] if field[2] else field[1],
        java,
    )

"""Reads a table from JSON: records, one record a line, or the columns that pandas writes."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa

from explorer.schema import ExplorerError, Notice
from explorer.tables.cells.distinct import as_text
from explorer.tables.formats.encoding import as_utf8, ascii_start
from explorer.tables.limits import check_growth, check_shape
from explorer.tables.raw import TEXT_CELL_BYTES, RawTable, Source, with_unique_names
from explorer.tables.table import Reading
from explorer.text import quoted

Record = dict[str, Any]

_OBJECT_BYTES = 150
"""The least memory that Python takes for an object or a list, with what is in it."""
_FLAT = {str, type(None)}
"""The types of cells that need no conversion. Numbers are parsed as text."""
_SPACE = re.compile(r"(?:\s++|(?://|```)[^\r\n]*+)*+")
"""With the comments and code fences that surround JSON copied from a page."""
_MAX_NAME_LENGTH = 1_000
"""An object's name is repeated in that of each of its fields, so it must stay short."""


def is_json(data: bytes) -> bool:
    start = _SPACE.pattern + r'((\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\]\s*$)'
    return bool(re.match(start.encode(), ascii_start(data)))


def read_json(source: Source) -> RawTable:
    name = source.name
    data, encoding, notices = as_utf8(source.data, name, source.settings.encoding)
    check_growth(name, source.size, (data.count(b"{") + data.count(b"[")) * _OBJECT_BYTES)
    try:
        records, key = _find_records(list(_documents(data.decode())), source)
        for place, record in enumerate(records):
            if not _FLAT.issuperset(map(type, record.values())):
                records[place] = dict(_flattened(record))
        names = list(dict.fromkeys(chain.from_iterable(records)))
        check_shape(name, len(records), len(names))
        check_growth(name, source.size, len(data) + len(records) * len(names) * TEXT_CELL_BYTES)
        fields = pa.struct([(field, pa.string()) for field in names])
        cells = list(map(as_text, pa.chunked_array([records], fields).flatten()))
        raw = with_unique_names(name, names, cells, Reading("JSON", encoding))
    except json.JSONDecodeError as error:
        raise ExplorerError(
            f"{name} is not valid JSON on line {error.lineno:,}, at character {error.colno:,}. "
            "Look for a stray comma or a missing end, or save it again."
        ) from None
    except (RecursionError, UnicodeError):
        raise ExplorerError(f"{name} is nested too deeply, or damaged. Save it again.") from None
    if key is not None:
        notices.append(Notice(f"Read the records under {quoted(key)}."))
    return replace(raw, notices=notices + raw.notices, decimal="point")


def _documents(text: str) -> Iterator[Any]:
    """Each JSON value in turn. Numbers stay as written, so that a long ID loses no digit."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        yield value


def _find_records(documents: list[Any], source: Source) -> tuple[list[Record], str | None]:
    """The records, and the key that they are under if an object wraps them."""
    top = documents[0] if len(documents) == 1 else documents
    if _are(dict, top) or top == []:
        return top, None
    if isinstance(top, dict):
        if top.get("format") == "tree-explorer-model":
            raise ExplorerError(
                f"{source.name} is a saved tree, not a table. Open it on the Predict page, or "
                "give it to the predict command as MODEL."
            )
        if records := _from_columns(top):
            return records, None
        # A lone object is more often settings than data, unless it has the columns of a tree.
        if any(name in top for name in source.known_names):
            return [top], None
        if lists := [key for key, value in top.items() if _are(dict, value)]:
            key = max(lists, key=lambda key: len(top[key]))
            return top[key], key
    raise ExplorerError(
        f"{source.name} is JSON, but not a table. It needs a list of records, such as "
        '[{"age": 31}, {"age": 45}], or one record on each line.'
    )


def _from_columns(top: Record) -> list[Record]:
    """The records of a table that is stored by columns; none if `top` is no such table."""
    names, rows, columns = top.get("columns"), top.get("data"), list(top.values())
    # {"columns": ["a", "b"], "data": [[1, 2], [3, 4]]}
    if isinstance(rows, list) and _are(list, rows) and isinstance(names, list):
        is_table = _are(str, names) and {*map(len, rows)} == {len(set(names))} == {len(names)}
        return [dict(zip(names, row, strict=True)) for row in rows] if is_table else []
    # {"a": {"0": 1, "1": 3}, "b": {"0": 2, "1": 4}}, which is what `to_json` writes by default.
    if len(top) > 1 and _are(dict, columns) and all(c.keys() == columns[0].keys() for c in columns):
        if all(map(str.isdigit, top)):  # The same, turned over: the row numbers are outside.
            return columns
        columns = [[column[row] for row in columns[0]] for column in columns]
    # {"a": [1, 3], "b": [2, 4]}
    is_flat = _are(list, columns) and not any(_are(dict, column) for column in columns)
    if is_flat and len({*map(len, columns)}) == 1:
        return [dict(zip(top, row, strict=True)) for row in zip(*columns, strict=True)]
    return []


def _are(kind: type, values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each field as text. {"home": {"town": "Bath"}} gives the column "home.town"."""
    for key, value in record.items():
        if isinstance(value, dict) and len(prefix + key) < _MAX_NAME_LENGTH:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _cell_text(value)


def _cell_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_cell_text, value))
    return "" if value is None else str(value)

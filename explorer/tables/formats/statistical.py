"""Reads the files of SPSS, Stata and SAS, with the labels of their coded values."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from explorer.columns import level_name
from explorer.schema import ExplorerError, Kind, Notice
from explorer.tables.formats.frames import from_pandas, raw_from_typed
from explorer.tables.formats.readstat_process import ReadStatError, reader
from explorer.tables.limits import MAX_ROWS, check_growth, check_shape, most_growth
from explorer.tables.raw import RawTable, Source
from explorer.text import listed, shortened

_SAS_MAGIC = bytes(12) + b"\xc2\xea\x81\x60"
_SAS_TRANSPORT = b"HEADER RECORD*******LIB"
_CELL_BYTES = 8
_LABELLED_SHARE = 2 / 3
"""With fewer of its values labelled, a column is a quantity, as a scale with named ends is."""


def is_spss(data: bytes) -> bool:
    return data.startswith((b"$FL2@(#)", b"$FL3@(#)"))


def is_stata(data: bytes) -> bool:
    """Before version 13, a file starts with its release, its byte order and the number 1."""
    return bool(re.match(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", data[:11]))


def is_sas(data: bytes) -> bool:
    return data.startswith((_SAS_MAGIC, _SAS_TRANSPORT))


def read_spss(source: Source) -> RawTable:
    return _read(source, "SPSS", "read_sav")


def read_stata(source: Source) -> RawTable:
    return _read(source, "Stata", "read_dta")


def read_sas(source: Source) -> RawTable:
    is_transport = source.data.startswith(_SAS_TRANSPORT)
    return _read(source, "SAS", "read_xport" if is_transport else "read_sas7bdat")


def _read(source: Source, format: str, function: str) -> RawTable:
    try:
        with reader(function, source.data) as call:
            frame, about = _load(source, format, call)
    except ReadStatError as error:
        raise ExplorerError(
            f"{source.name} cannot be opened as {format} ({shortened(str(error), 100)}). "
            "Choose its encoding if that is at fault; otherwise save it again, or as CSV."
        ) from None
    columns, coded = [], []
    for key, cells in frame.items():
        name, given = str(key), about.variable_value_labels.get(key, {})
        labels = {code: label for code, label in given.items() if isinstance(label, str)}
        kind = source.kind_of(name)
        if _shows_labels(cells, labels, kind):
            cells = _labelled(cells, labels, about.variable_measure.get(name) == "ordinal")
        elif kind is None and cells.isin(list(labels)).any():
            coded.append(name)
        columns.append((name, from_pandas(cells) if len(cells) else pa.chunked_array([], "string")))
    raw = raw_from_typed(source.name, columns, format, source.as_written)
    if coded:
        text = (
            f"Only some values have labels in {listed(coded)}, so the codes are kept. Read a "
            "column as a category to see its labels."
        )
        raw.notices.append(Notice(text))
    return raw


def _load(source: Source, format: str, call: Callable[..., tuple[Any, Any]]) -> tuple[Any, Any]:
    """The frame and pyreadstat's account of it, whose sizes are checked before any row is read."""
    read = partial(call, encoding=source.settings.encoding)
    _, about = read(metadataonly=True)
    widths = about.variable_storage_width.values()
    row_bytes = max(1, sum(max(_CELL_BYTES, width) for width in widths))
    if format == "Stata":
        row_bytes += _longest_shared_text(source.data) * sum(not width for width in widths)

    def check(rows: int) -> None:
        check_shape(source.name, rows, len(widths))
        check_growth(source.name, source.size, rows * row_bytes)

    check(about.number_rows or 0)
    # Some files do not say how many rows they have.
    most_rows = min(MAX_ROWS, most_growth(source.size) // row_bytes)
    columns, about = read(row_limit=0 if about.number_rows else most_rows + 1)
    check(max(map(len, columns.values()), default=0))
    # A column of nothing but None is numbers: missing text is empty.
    floats = {key: float for key, cells in columns.items() if all(c is None for c in cells)}
    return pd.DataFrame(columns).astype(floats), about


def _longest_shared_text(data: bytes) -> int:
    """Of Stata's long strings, each of which is stored once however many cells hold it."""
    order: Any = "big" if b"<byteorder>MSF" in data[:100] else "little"
    found = re.findall(rb"(?s)GSO(?:.{12}|.{8})[\x81\x82](.{4})", data[data.find(b"<strls>") :])
    lengths = (int.from_bytes(length, order) for length in found)
    return max((length for length in lengths if length < len(data)), default=0)


def _shows_labels(cells: pd.Series, labels: Mapping[Any, str], kind: Kind | None) -> bool:
    """Whether labels replace codes. A chosen kind decides, so that new rows match the old."""
    if not labels or kind:
        return bool(labels) and kind in ("category", "text")
    return bool(cells.dropna().drop_duplicates().isin(list(labels)).mean() > _LABELLED_SHARE)


def _labelled(cells: pd.Series, labels: Mapping[Any, str], ordered: bool) -> pd.Series:
    names = {code: labels.get(code) or level_name(code) for code in sorted(cells.dropna().unique())}
    levels = list(dict.fromkeys(names.values()))
    return cells.map(names).astype(pd.CategoricalDtype(levels, ordered))

"""Tables whose columns have types already: Parquet files and data frames."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns import level_name
from explorer.schema import ExplorerError, Notice
from explorer.tables.cells.distinct import SHARED_TEXT, as_floats, as_text
from explorer.tables.formats.raw import Grid, named
from explorer.tables.table import Reading
from explorer.text import listed

_UNNAMED_INDEX = "__index_level_"
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

_Named = tuple[str, pa.ChunkedArray]


def read_parquet(data: bytes, name: str, as_written: bool) -> Grid:
    from explorer.tables.formats.parquet import load_parquet

    table = load_parquet(data, name, as_written)
    try:
        columns = _as_pandas_saved(table)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        raise ExplorerError(
            f"{name} has a damaged description of its pandas columns. Save it again."
        ) from None
    return _typed_grid(name, columns, "parquet", as_written)


def read_frame(frame: pd.DataFrame, name: str) -> Grid:
    columns = [(str(key), _from_pandas(column)) for key, column in frame.items()]
    return _typed_grid(name, columns, "memory", as_written=False)


def _typed_grid(name: str, columns: list[_Named], format: str, as_written: bool) -> Grid:
    cells = [_simplified(column, as_written) for _, column in columns]
    grid = named(name, [key for key, _ in columns], cells, Reading(format))
    grid.decimal = "point"
    if durations := [key for key, column in columns if pa.types.is_duration(column.type)]:
        text = f"Durations are read as seconds: {listed(durations)}."
        grid.notices.append(Notice(text, topic="duration"))
    return grid


def _from_pandas(column: pd.Series) -> pa.ChunkedArray:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = pa.array(map(level_name, column.cat.categories), pa.string())
        codes = pa.array(column.cat.codes.to_numpy(), mask=column.isna().to_numpy())
        array = pa.DictionaryArray.from_arrays(codes, levels, ordered=bool(column.cat.ordered))
        return pa.chunked_array([array])
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = pa.array(column.astype("str"), from_pandas=True)
    return pa.chunked_array(array if hasattr(array, "chunks") else [array])


def _as_pandas_saved(table: pa.Table) -> list[_Named]:
    """The columns with the types that pandas noted. Its index comes first, as in its CSV."""
    notes = table.schema.pandas_metadata or {}
    described = {note.get("field_name"): note for note in notes.get("columns", ())}
    stored = notes.get("index_columns", ())
    index = [
        (str(level["name"]), _counter(level, len(table)))
        for level in stored
        if isinstance(level, dict) and level.get("name") not in (None, *table.column_names)
    ]
    others: list[_Named] = []
    for key, cells in zip(table.column_names, table.columns, strict=True):
        note = described.get(key, {})
        cells = _restored(cells, note)
        if not key.startswith(_UNNAMED_INDEX):
            (index if key in stored else others).append((key, cells))
        # Whole numbers are old row numbers, and a level that lost its name repeats a column.
        elif not pa.types.is_integer(cells.type) and note.get("name") in (None, key):
            index.append(("index", cells))
    return [(key, cells) for key, cells in index if len(cells) == len(table)] + others


def _counter(level: dict[str, Any], rows: int) -> pa.ChunkedArray:
    """A named `RangeIndex`, or nothing if another program has since changed the rows."""
    numbers = range(level["start"], level["stop"], level["step"])
    return pa.chunked_array([numbers if len(numbers) == rows else ()], pa.int64())


def _restored(cells: pa.ChunkedArray, note: dict[str, Any]) -> pa.ChunkedArray:
    """Parquet holds periods and categories of numbers as plain numbers."""
    if (dtype := note.get("numpy_type") or "").startswith("period["):
        ordinals = cells.cast(pa.int64()).fill_null(np.iinfo(np.int64).min).to_numpy()
        periods = pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(dtype))
        return _from_pandas(pd.Series(periods))
    is_number = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
    if note.get("pandas_type") == "categorical" and is_number:
        dtype = pd.CategoricalDtype(ordered=bool(note["metadata"]["ordered"]))
        return _from_pandas(cells.to_pandas(integer_object_nulls=True).astype(dtype))
    return cells


def _simplified(cells: pa.ChunkedArray, as_written: bool) -> pa.ChunkedArray:
    """One of the few types that a grid holds."""
    kind, types = cells.type, pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        return cells.cast(pa.timestamp("us"), safe=False)
    if types.is_duration(kind):
        seconds = as_floats(cells.cast(pa.int64())) / _TICKS_A_SECOND[kind.unit]
        return pa.chunked_array([pa.array(seconds, from_pandas=True)])
    if types.is_time(kind):
        with suppress(pa.ArrowInvalid):  # Without a fraction of a second, if none has one.
            return cells.cast(pa.time32("s")).cast(pa.string())
        return cells.cast(pa.time64("us"), safe=False).cast(pa.string())
    if kind == SHARED_TEXT or types.is_float64(kind):
        return cells
    if types.is_dictionary(kind):
        return pa.chunked_array(
            map(_with_text_levels, cells.chunks),
            pa.dictionary(kind.index_type, pa.string(), kind.ordered),
        )
    if types.is_boolean(kind):
        return pc.if_else(cells, "True", "False")
    if types.is_integer(kind) and not as_written:
        with suppress(pa.ArrowInvalid):  # Too many digits for a float: these are codes.
            return cells.cast(pa.float64())
    try:
        # Through text, a float32's 0.1 stays 0.1.
        text = cells.cast(pa.string())
        return text.cast(pa.float64()) if types.is_floating(kind) else text
    except pa.ArrowException:
        if not types.is_binary(kind):
            return _spelled(cells)
        distinct = cells.unique()
        return _spelled(distinct).take(pc.index_in(cells, distinct))


def _spelled(cells: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    spelled = [None if cell is None else str(cell) for cell in cells.to_pylist()]
    return pa.chunked_array([spelled], pa.string())


def _with_text_levels(cells: pa.DictionaryArray) -> pa.DictionaryArray:
    levels = as_text(_simplified(pa.chunked_array([cells.dictionary]), as_written=True))
    return pa.DictionaryArray.from_arrays(
        cells.indices, levels.combine_chunks(), ordered=cells.type.ordered
    )

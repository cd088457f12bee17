"""Reads tables whose columns have types already, such as data frames."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns import level_name
from explorer.tables.cells.distinct import SHARED_TEXT, as_text
from explorer.tables.raw import RawTable, with_unique_names
from explorer.tables.table import Reading

NamedColumn = tuple[str, pa.ChunkedArray]


def read_frame(frame: pd.DataFrame, name: str) -> RawTable:
    columns = [(str(key), from_pandas(column)) for key, column in frame.items()]
    return raw_from_typed(name, columns, "memory", as_written=False)


def raw_from_typed(
    name: str, columns: list[NamedColumn], format: str, as_written: bool
) -> RawTable:
    """A raw table from Arrow columns of any type."""
    cells = [_simplified(column, as_written) for _, column in columns]
    raw = with_unique_names(name, [key for key, _ in columns], cells, Reading(format))
    raw.decimal = "point"
    return raw


def from_pandas(column: pd.Series) -> pa.ChunkedArray:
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


def _simplified(cells: pa.ChunkedArray, as_written: bool) -> pa.ChunkedArray:
    """The column cast to one of the few types that a `RawTable` holds."""
    kind, types = cells.type, pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        return cells.cast(pa.timestamp("us"), safe=False)
    if types.is_time(kind):
        with suppress(pa.ArrowInvalid):  # Without a fraction of a second, if none has one.
            return cells.cast(pa.time32("s")).cast(pa.string())
        return cells.cast(pa.time64("us"), safe=False).cast(pa.string())
    if kind == SHARED_TEXT or types.is_float64(kind) or types.is_duration(kind):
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
            return _stringified(cells)
        distinct = cells.unique()
        return _stringified(distinct).take(pc.index_in(cells, distinct))


def _stringified(cells: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    texts = [None if cell is None else str(cell) for cell in cells.to_pylist()]
    return pa.chunked_array([texts], pa.string())


def _with_text_levels(cells: pa.DictionaryArray) -> pa.DictionaryArray:
    levels = as_text(_simplified(pa.chunked_array([cells.dictionary]), as_written=True))
    return pa.DictionaryArray.from_arrays(
        cells.indices, levels.combine_chunks(), ordered=cells.type.ordered
    )

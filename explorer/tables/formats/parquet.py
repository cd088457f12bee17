"""Reads Parquet files, restoring the index and the types that pandas noted in them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from explorer.schema import ExplorerError
from explorer.tables.formats.frames import NamedColumn, from_pandas, raw_from_typed
from explorer.tables.raw import RawTable, Source

_UNNAMED_INDEX = "__index_level_"


def is_parquet(data: bytes) -> bool:
    """Whether the file is Parquet, even if cut short, and not text that starts with PAR1."""
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:200])


def read_parquet(source: Source) -> RawTable:
    from explorer.tables.formats.parquet_loader import load_parquet  # Slow to import.

    table = load_parquet(source.data, source.name, source.size, source.as_written)
    try:
        columns = _as_pandas_saved(table)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        raise ExplorerError(
            f"{source.name} has a damaged description of its pandas columns. Save it again."
        ) from None
    return raw_from_typed(source.name, columns, "parquet", source.as_written)


def _as_pandas_saved(table: pa.Table) -> list[NamedColumn]:
    """The columns with the types that pandas noted. Its index comes first, as in its CSV."""
    notes = table.schema.pandas_metadata or {}
    described = {note.get("field_name"): note for note in notes.get("columns", ())}
    stored = notes.get("index_columns", ())
    index = [
        (str(level["name"]), _range_index(level, len(table)))
        for level in stored
        if isinstance(level, dict) and level.get("name") not in (None, *table.column_names)
    ]
    others: list[NamedColumn] = []
    for key, cells in zip(table.column_names, table.columns, strict=True):
        note = described.get(key, {})
        cells = _restored(cells, note)
        if not key.startswith(_UNNAMED_INDEX):
            (index if key in stored else others).append((key, cells))
        # Whole numbers are old row numbers, and a level that lost its name repeats a column.
        elif not pa.types.is_integer(cells.type) and note.get("name") in (None, key):
            index.append(("index", cells))
    return [(key, cells) for key, cells in index if len(cells) == len(table)] + others


def _range_index(level: dict[str, Any], rows: int) -> pa.ChunkedArray:
    """A named `RangeIndex`, or nothing if another program has since changed the rows."""
    numbers = range(level["start"], level["stop"], level["step"])
    return pa.chunked_array([numbers if len(numbers) == rows else ()], pa.int64())


def _restored(cells: pa.ChunkedArray, note: dict[str, Any]) -> pa.ChunkedArray:
    """A column with its pandas type: Parquet holds periods and numbered categories as numbers."""
    if (dtype := note.get("numpy_type") or "").startswith("period["):
        ordinals = cells.cast(pa.int64()).fill_null(np.iinfo(np.int64).min).to_numpy()
        periods = pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(dtype))
        return from_pandas(pd.Series(periods))
    is_number = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
    if note.get("pandas_type") == "categorical" and is_number:
        dtype = pd.CategoricalDtype(ordered=bool(note["metadata"]["ordered"]))
        return from_pandas(cells.to_pandas(integer_object_nulls=True).astype(dtype))
    return cells

"""Loads a Parquet file as an Arrow table, refusing one that would swell past the limits."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from explorer.schema import ExplorerError
from explorer.tables.cells.categories import MAX_LEVELS
from explorer.tables.cells.distinct import SHARED_TEXT
from explorer.tables.limits import (
    MAX_UNPACKED_BYTES,
    check_growth,
    check_packing,
    check_shape,
    check_unpacked,
    most_growth,
)
from explorer.text import quoted

_VALUE_BYTES = 8
_NESTED_VALUE_BYTES = 200
"""The items of a list or a struct become Python objects on their way to text."""


def load_parquet(data: bytes, name: str, file_size: int, as_written: bool) -> pa.Table:
    """Load the file. Repeated text stays stored once, unless it is wanted `as_written`."""
    try:
        file = _opened(data)
        metadata = file.metadata
        check_shape(name, metadata.num_rows, metadata.num_columns)
        _check_chunks(data, metadata)
        size = sum(chunk.total_uncompressed_size for _, chunk in _chunks(metadata))
        check_packing(name, file_size, size, MAX_UNPACKED_BYTES)
        values = sum(chunk.num_values * _value_bytes(metadata, j) for j, chunk in _chunks(metadata))
        check_growth(name, file_size, max(size, values))
        table = _read(data, name, file_size, file)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ExplorerError(
            f"{name} cannot be opened as Parquet ({error}). Save it again."
        ) from None

    columns, text = [], 0
    for field, cells in zip(file.schema_arrow, table.columns, strict=True):
        _check_valid(name, field, cells)
        shared = not as_written and _has_few_texts(cells)
        if not shared:
            text += sum(map(_text_bytes, cells.chunks))
            check_unpacked(name, text, MAX_UNPACKED_BYTES)
            check_growth(name, file_size, text)
        if pa.types.is_dictionary(cells.type) and not pa.types.is_dictionary(field.type):
            cells = cells.cast(SHARED_TEXT if shared else cells.type.value_type)
        columns.append(cells)
    return pa.table(columns, names=table.column_names, metadata=file.schema_arrow.metadata)


def _opened(data: bytes, **options: Any) -> parquet.ParquetFile:
    # In nanoseconds, the default, an INT96 date outside 1677 to 2262 wraps round.
    return parquet.ParquetFile(
        pa.BufferReader(data),
        coerce_int96_timestamp_unit="us",
        arrow_extensions_enabled=False,
        **options,
    )


def _check_chunks(data: bytes, metadata: parquet.FileMetaData) -> None:
    """Raise if a column chunk's description is damaged: asking pyarrow for it would abort Python.

    Planning a read checks them all, and the closed source stops the read from going further.
    """
    with pa.BufferReader(data) as source:
        file = parquet.ParquetFile(source, metadata=metadata, pre_buffer=True)
    try:
        file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        if "closed BufferReader" not in str(error):
            raise


def _chunks(metadata: parquet.FileMetaData) -> Iterator[tuple[int, parquet.ColumnChunkMetaData]]:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        yield from ((j, group.column(j)) for j in range(metadata.num_columns))


def _value_bytes(metadata: parquet.FileMetaData, place: int) -> int:
    column = metadata.schema.column(place)
    is_nested = column.path != column.name
    return max(column.length or 0, _NESTED_VALUE_BYTES if is_nested else _VALUE_BYTES)


def _read(data: bytes, name: str, file_size: int, plain: parquet.ParquetFile) -> pa.Table:
    """Read every row: text as dictionaries where it can be, or else a few rows at a time."""
    metadata = plain.metadata
    # These come as dictionaries anyway, and asking for that would lose their order.
    declared = {field.name for field in plain.schema_arrow if pa.types.is_dictionary(field.type)}
    encoded, deltas, longest = set(), set(), 0
    for j, chunk in _chunks(metadata):
        if chunk.physical_type != "BYTE_ARRAY" or chunk.path_in_schema in declared:
            continue
        if any(encoding.endswith("DICTIONARY") for encoding in chunk.encodings):
            encoded.add(j)
        # Each value may repeat the one before it, and Arrow cannot read that as a dictionary.
        if any(encoding.startswith("DELTA") for encoding in chunk.encodings):
            deltas.add(j)
            longest = max(longest, chunk.total_uncompressed_size)
    file = _opened(data, read_dictionary=sorted(encoded - deltas))
    if not longest and not any(field.type.num_fields for field in file.schema_arrow):
        return file.read()
    rows = most_growth(file_size) // max(1, longest * len(deltas))
    batches, size = [], 0
    for group in range(metadata.num_row_groups):
        for batch in file.iter_batches(max(1, rows), [group]):
            size += sum(c.nbytes for c in batch.columns if not pa.types.is_dictionary(c.type))
            check_growth(name, file_size, size)
            batches.append(batch)
    return pa.Table.from_batches(batches, file.schema_arrow)


def _check_valid(name: str, field: pa.Field, cells: pa.ChunkedArray) -> None:
    try:
        cells.validate(full=True)
        # A category's levels are text, even if saved as bytes.
        if pa.types.is_dictionary(field.type):
            for chunk in cells.chunks:
                chunk.dictionary.cast(pa.string())
    except pa.ArrowInvalid as error:
        what = "text that is not UTF-8" if "UTF8" in str(error) else "damaged values"
        raise ExplorerError(
            f"Column {quoted(field.name)} of {name} holds {what}. Mend or remove the column, and "
            "save the file again."
        ) from None


def _has_few_texts(cells: pa.ChunkedArray) -> bool:
    """Whether the column is a dictionary of text that repeats enough to be a category."""
    if not (pa.types.is_dictionary(cells.type) and pa.types.is_string(cells.type.value_type)):
        return False
    most = min(MAX_LEVELS, (len(cells) - cells.null_count) // 10)
    texts = [chunk.dictionary for chunk in cells.chunks]
    if any(len(dictionary) > most for dictionary in texts):
        return False
    return len(pa.chunked_array(texts, pa.string()).unique()) <= most


def _text_bytes(cells: pa.Array) -> int:
    """The size of the text in a column of any type, once each cell has a copy of its own."""
    if isinstance(cells, pa.ExtensionArray):
        return _text_bytes(cells.storage)
    if isinstance(cells, pa.DictionaryArray):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if isinstance(cells, pa.StructArray):
        return sum(map(_text_bytes, cells.flatten()))
    if pa.types.is_nested(cells.type):
        return _text_bytes(cells.values)
    return 0 if pa.types.is_primitive(cells.type) else cells.nbytes

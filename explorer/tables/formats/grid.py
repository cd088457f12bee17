"""Reads the table in a grid of cells, such as a sheet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from explorer.schema import ExplorerError
from explorer.tables.layout.extract import Body, extract_table
from explorer.tables.layout.header import HEAD_ROWS, find_layout
from explorer.tables.raw import RawTable, Source, text_columns
from explorer.tables.table import Reading


def read_grid(
    source: Source,
    where: str,
    rows: Iterator[list[str]],
    reading: Reading,
    empty_rows: int = 0,
    unmerge: Callable[[Iterable[list[str]]], Iterator[list[str]]] = iter,
) -> RawTable:
    """Read `rows`, which are equally long and start with `empty_rows` that hold nothing."""
    settings = source.settings
    head = list(islice(rows, HEAD_ROWS + empty_rows + (settings.header_row or 0)))
    chosen = None if settings.header_row is None else settings.header_row - 1
    if chosen is not None and chosen >= len(head):
        raise ExplorerError(f"The header row cannot be {chosen + 1}: {where} has {len(head)} rows.")
    layout = find_layout(where, head, chosen, source.known_names)

    # Finding the table comes first: a name merged over its unit would pass for data.
    rows = unmerge(chain(head, rows))
    head = list(islice(rows, len(head)))
    cells = text_columns(source, chain(head[layout.first :], rows), len(head[0]))
    reading = replace(reading, header_row=0 if layout.header is None else layout.header + 1)
    body = Body.of_sheet(cells, layout)
    return extract_table(where, head, layout, body, reading, settings.keep_lines)

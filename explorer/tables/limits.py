"""How large a table may be. Each limit is checked before the memory is spent."""

from explorer.schema import ExplorerError

MAX_BYTES = 200 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 100
MAX_UNPACKED_BYTES = 2**30
MAX_WORKBOOK_BYTES = MAX_UNPACKED_BYTES // 2
"""Unpacked. A workbook is far slower to read than a Parquet file."""
MAX_SHEET_CELLS = 10_000_000
MAX_GROWTH = 100
FREE_GROWTH_BYTES = 128 * 2**20
"""A file may grow to this in memory, or to `MAX_GROWTH` times its size if that is more."""
MAX_PACKING = 300
FREE_UNPACKED_BYTES = 16 * 2**20
"""Likewise for what it unpacks to, all of which takes time to read."""
USUAL_PACKING = 10
"""The file in an archive counts as at most this many times the archive, for how far it may grow."""


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ExplorerError(
            f"{name} is {size / 2**20:,.1f} MB, and the limit is {MAX_BYTES // 2**20} MB. "
            "Keep fewer rows or columns."
        )


def check_shape(name: str, rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    for count, limit, noun in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > limit:
            raise ExplorerError(
                f"{name} has {count:,} {noun}, and the limit is {limit:,}. Keep fewer {noun}."
            )


def check_unpacked(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise ExplorerError(
            f"{name} unpacks to {size / 2**20:,.0f} MB, and the limit is {limit // 2**20:,} MB. "
            "Keep fewer rows, or save the table as CSV."
        )


def check_packing(name: str, file_size: int, size: int, most: int) -> None:
    """Refuse a file that unpacks to over `most` bytes, or to far more than its own size."""
    check_unpacked(name, size, most)
    if size > (limit := most_unpacked(file_size)):
        raise ExplorerError(
            f"{name} unpacks to {size / 2**20:,.0f} MB, and the limit for a file of its size is "
            f"{limit / 2**20:,.0f} MB. Keep fewer rows, or save the table as CSV."
        )


def most_unpacked(file_size: int) -> int:
    return max(FREE_UNPACKED_BYTES, MAX_PACKING * file_size)


def most_growth(file_size: int) -> int:
    return max(FREE_GROWTH_BYTES, MAX_GROWTH * file_size)


def check_growth(name: str, file_size: int, size: int, remedy: str = "") -> None:
    """Refuse a small file that stands for a huge table, through repeats or empty cells."""
    if size > most_growth(file_size):
        raise ExplorerError(
            f"{name} would take at least {size / 2**20:,.0f} MB of memory, and the limit for a "
            f"file of its size is {most_growth(file_size) / 2**20:,.0f} MB. "
            f"{remedy or 'Keep fewer rows or columns, or shorten long text that repeats'}."
        )

"""A look inside a file that needs no table, for choosing how to read it."""

from contextlib import suppress

from explorer.schema import ExplorerError
from explorer.tables.formats.dialect import as_utf8

LINES = 12
_BYTES = 2**16
_LINE_LENGTH = 200


def first_lines(data: bytes, encoding: str | None) -> list[str]:
    """The top of a text file, in `encoding` if that is one. Nothing for a binary file."""
    top = data[:_BYTES]
    try:
        text = top.decode(encoding or "", errors="replace")
    except (LookupError, ValueError):
        text = as_utf8(top, "", None)[0].decode(errors="replace")
    lines = text.removeprefix("\ufeff").encode(errors="replace").splitlines()[:LINES]
    return [] if "\0" in text else [line.decode()[:_LINE_LENGTH] for line in lines]


def sheet_names(data: bytes) -> tuple[str, ...]:
    """Nothing for a workbook that cannot be opened."""
    from explorer.tables.formats.workbook import list_sheets

    with suppress(ExplorerError):
        return list_sheets(data, "")
    return ()

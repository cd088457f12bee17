"""A look inside a file that needs no table, for choosing how to read it."""

from contextlib import suppress

from explorer.schema import ExplorerError
from explorer.tables.formats.encoding import as_utf8
from explorer.tables.formats.workbook import list_sheets

LINES = 12
_BYTES = 2**16
_LINE_LENGTH = 200


def first_lines(data: bytes, encoding: str | None) -> list[str]:
    """The first lines of a text file, even in the wrong encoding; none of a binary file."""
    text, _, _ = as_utf8(data[:_BYTES], "The file", encoding, errors="replace")
    lines = [] if b"\0" in text else text.splitlines()[:LINES]
    return [line.decode(errors="replace")[:_LINE_LENGTH] for line in lines]


def sheet_names(data: bytes) -> tuple[str, ...]:
    """The names of a workbook's sheets; none if it cannot be opened."""
    with suppress(ExplorerError):
        return list_sheets(data, "")
    return ()

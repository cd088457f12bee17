"""A look inside a file that needs no table, for choosing how to read it."""

from contextlib import suppress

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.formats.encoding import as_utf8, decoded
from explorer.tables.formats.registry import opened
from explorer.tables.formats.workbook import list_sheets
from explorer.tables.raw import Source
from explorer.tables.table import Reading

LINES = 12
_BYTES = 2**16
_LINE_LENGTH = 200


def first_lines(data: bytes, encoding: str | None, member: str | None = None) -> list[str]:
    """The first lines of a text file, even in the wrong encoding; none of a binary file."""
    start = _opened(data, member)[1].data[:_BYTES]
    text = decoded(start, encoding).encode() if encoding else as_utf8(start, "", None)[0]
    lines = [] if b"\0" in text else text.splitlines()[:LINES]
    return [line.decode(errors="replace")[:_LINE_LENGTH] for line in lines]


def outline(data: bytes) -> Reading:
    """A file's format and sheets, which are known even when it cannot be read."""
    format, source = _opened(data, None)
    sheets = source.members if len(source.members) > 1 else ()
    if format == "workbook":
        with suppress(ExplorerError):
            sheets = list_sheets(source) + sheets[1:]
    return Reading(format, sheets=sheets, archive=source.archive)


def _opened(data: bytes, member: str | None) -> tuple[str, Source]:
    return opened(Source(data, "The file", len(data), Settings(sheet=member)))

"""The table of the formats that are read, and the choice among them by a file's content.

To add a format, write a reader in this package that returns a `RawTable`, and list it in `FORMATS`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from explorer.schema import ExplorerError
from explorer.tables.formats import archive
from explorer.tables.formats.arff import is_arff, read_arff
from explorer.tables.formats.delimited import read_delimited
from explorer.tables.formats.html_table import is_html, read_html
from explorer.tables.formats.json_records import is_json, read_json
from explorer.tables.formats.parquet import is_parquet, read_parquet
from explorer.tables.formats.statistical import (
    is_sas,
    is_spss,
    is_stata,
    read_sas,
    read_spss,
    read_stata,
)
from explorer.tables.formats.workbook import is_workbook, read_workbook
from explorer.tables.limits import check_size
from explorer.tables.raw import RawTable, Source
from explorer.text import joined, listed, quoted

_NOT_TABLES = (
    (rb"%PDF-", "a PDF document"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\x00{4}", "a picture"),
    (
        rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[ \0]",
        "a compressed archive",
    ),
    (rb"SQLite format 3", "a database"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|svg|table)", "a web page or XML"),
    (rb"\{\\rtf", "a word-processor document"),
    (rb"version https://git-lfs", "a Git LFS pointer to a file that was not downloaded"),
    (rb"(?!\xff\xfe|\xfe\xff)(?:[^\x01-\x08\x0e-\x19]*+[\x01-\x08\x0e-\x19]){20}", "a binary file"),
)


@dataclass(frozen=True)
class Format:
    """A kind of file that holds a table."""

    read: Callable[[Source], RawTable]
    suffixes: tuple[str, ...]
    """For listing a folder or an archive. A file is read by its content, whatever its name."""
    matches: Callable[[bytes], bool] | None = None
    """Recognises the content. Text has no such test: it is whatever no other format matches."""
    titles: tuple[str, ...] = ()
    """What users call it, where that is not its key."""
    encoded: bool = False
    """Whether the setting `encoding` applies."""
    laid_out: bool = False
    """Whether names and rows must be found among its lines: `header_row` and `keep_lines` apply."""


FORMATS = {
    "text": Format(
        read_delimited,
        (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".test"),
        titles=("CSV", "TSV", "Orange"),
        encoded=True,
        laid_out=True,
    ),
    "workbook": Format(
        read_workbook,
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        is_workbook,
        titles=("Excel", "OpenDocument"),
        laid_out=True,
    ),
    "parquet": Format(read_parquet, (".parquet",), is_parquet, titles=("Parquet",)),
    "ARFF": Format(read_arff, (".arff",), is_arff, encoded=True),
    "SPSS": Format(read_spss, (".sav", ".zsav"), is_spss, encoded=True),
    "Stata": Format(read_stata, (".dta",), is_stata, encoded=True),
    "SAS": Format(read_sas, (".sas7bdat", ".xpt"), is_sas, encoded=True),
    "JSON": Format(read_json, (".json", ".jsonl", ".ndjson"), is_json, encoded=True),
    # A table is saved as HTML under the name .xls. A folder's .html files are seldom data.
    "HTML": Format(read_html, (), is_html, encoded=True, laid_out=True),
}
"""Every format that is read, by its name in `Reading.format`."""

_TABLE_SUFFIXES = tuple(suffix for format in FORMATS.values() for suffix in format.suffixes)
SUFFIXES = _TABLE_SUFFIXES + archive.SUFFIXES
_TITLES = [title for key, format in FORMATS.items() for title in format.titles or [key]]
READABLE = f"{joined(_TITLES, 'or')}, plain or in {joined(archive.SUFFIXES, 'or')}"
"""The formats in words, for messages and help."""


def opened(source: Source) -> tuple[str, Source]:
    """The file's key in `FORMATS`, and the file itself, out of any archive."""
    check_size(source.name, len(source.data))
    source = archive.unpacked(source, _TABLE_SUFFIXES)
    matching = (key for key, f in FORMATS.items() if f.matches and f.matches(source.data))
    return next(matching, "text"), source


def read_raw(source: Source) -> RawTable:
    """Read a file of any format as cells under names."""
    format, source = opened(source)
    if (wanted := source.settings.sheet) and len(source.members) > 1 and format != "workbook":
        raise ExplorerError(
            f"{source.name} has no file {quoted(wanted)}. It has {listed(source.members, 20)}."
        )
    if format == "text" and not source.settings.encoding:
        _check_is_text(source)
    raw = FORMATS[format].read(source)
    archive.note_archive(raw, source)
    return raw


def _check_is_text(source: Source) -> None:
    for signature, what in _NOT_TABLES:
        if re.match(signature, source.data[:1000], re.DOTALL):
            verb = "holds" if source.archive else "is"
            raise ExplorerError(f"{source.name} {verb} {what}, not a table. Choose {READABLE}.")

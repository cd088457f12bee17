"""Unpacks a table from a gzip or zip archive, in memory and never past the limits."""

import gzip
import io
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO

from explorer.schema import ExplorerError, Notice
from explorer.tables.limits import MAX_BYTES, USUAL_PACKING, most_unpacked
from explorer.tables.raw import RawTable, Source
from explorer.text import listed, quoted

SUFFIXES = (".gz", ".zip")

_WORKBOOK_PARTS = ("[content_types].xml", "content.xml", "xl/")
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""Python unpacks the other methods a whole block at a time, however large that grows."""
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def unpacked(source: Source, suffixes: tuple[str, ...]) -> Source:
    """The file inside an archive, or `source` if it is none. Tables' names end in `suffixes`."""
    try:
        if source.data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(source.data)) as content:
                return _with_content(source, content, "gzip")
        if source.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
                if not any(n.lower().startswith(_WORKBOOK_PARTS) for n in archive.namelist()):
                    return _from_zip(source, archive, suffixes)
    except ExplorerError:
        raise
    except _DAMAGE:
        raise ExplorerError(
            f"{source.name} cannot be opened as a workbook or an archive: it is damaged or cut "
            "short. Download or save it again."
        ) from None
    return source


def note_archive(raw: RawTable, source: Source) -> None:
    """Record the packing. A zip's several tables are offered as a workbook's sheets are."""
    raw.reading = replace(raw.reading, archive=source.archive)
    if len(source.members) > 1:
        member, *others = source.members
        sheets = (*(raw.reading.sheets or [member]), *others)
        raw.reading = replace(raw.reading, sheet=raw.reading.sheet or member, sheets=sheets)
        text = f"Read the file {quoted(member)}. The archive also has {listed(others)}."
        raw.notices.insert(0, Notice(text, topic="sheet"))


def _from_zip(source: Source, archive: zipfile.ZipFile, suffixes: tuple[str, ...]) -> Source:
    """The file that the setting `sheet` names, or else the largest table."""
    if archive.namelist()[:1] == ["tree-explorer-project.json"]:
        raise ExplorerError(
            f"{source.name} is a Tree Explorer project, not a table. Open it in the sidebar's "
            "upload box, or with the fit command."
        )
    files = [
        part
        for part in archive.infolist()
        if not part.is_dir() and not PurePosixPath(part.filename).name.startswith((".", "~$"))
    ]
    tables = [part for part in files if part.filename.lower().endswith(suffixes)]
    if not (tables := tables or (files if len(files) == 1 else [])):
        holds = listed([part.filename for part in files]) or "nothing"
        raise ExplorerError(f"{source.name} has no table in it. It holds {holds}.")
    wanted = (source.settings.sheet or "").casefold()

    def likelihood(part: zipfile.ZipInfo) -> tuple[bool, bool, int]:
        # A long README.txt must not win over a short table.
        name = part.filename.casefold()
        return name == wanted, not name.endswith(".txt"), part.file_size

    tables.sort(key=likelihood, reverse=True)
    chosen = tables[0]
    if chosen.flag_bits & 1 or chosen.compress_type not in _BOUNDED_METHODS:
        raise ExplorerError(
            f"{source.name} has a password or an unusual compression. Unpack it, and choose the "
            "table itself."
        )
    if chosen.filename.casefold() == wanted:
        source = replace(source, settings=replace(source.settings, sheet=None))
    with archive.open(chosen) as content:
        source = _with_content(source, content, "zip")
    return replace(source, members=tuple(part.filename for part in tables))


def _with_content(source: Source, content: IO[bytes] | gzip.GzipFile, archive: str) -> Source:
    limit = min(MAX_BYTES, most_unpacked(len(source.data)))
    if len(data := content.read(limit + 1)) > limit:
        raise ExplorerError(
            f"{source.name} unpacks to over {limit / 2**20:,.0f} MB, the limit for a file of its "
            "size. Unpack it yourself, or keep fewer rows."
        )
    size = min(len(data), USUAL_PACKING * len(source.data))
    return replace(source, data=data, size=size, archive=archive)

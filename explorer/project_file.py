"""The project file: a zip of a link's parameters and, if wanted, the tables as they were uploaded.

docs/reference/project-file.md describes it. A file of version 1 must open for ever.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from explorer.links import unsealed
from explorer.schema import ExplorerError
from explorer.tables.limits import MAX_BYTES, check_packing, check_size

VERSION = 1
SUFFIX = ".treeproject"
MANIFEST, TABLE, TEST_TABLE = "tree-explorer-project.json", "table", "test-table"
MAX_MANIFEST_BYTES = 4 * 2**20
MAX_TABLE_BYTES = MAX_BYTES - 2 * MAX_MANIFEST_BYTES
"""Of both tables together, so that the file can be uploaded even if they do not compress."""

_FIRST_NAME_AT = 30
_ENTRY = b"PK\x01\x02"
_MOST_ENTRIES = 10_000
"""Far more than a table's bytes could hold by chance, and few enough to list at once."""
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Project:
    """Saved work."""

    parameters: Mapping[str, str]
    """As in a link, but for every page."""
    table: bytes | None = field(default=None, repr=False)
    test_table: bytes | None = field(default=None, repr=False)


def is_project(data: bytes) -> bool:
    """Whether the file starts as a project does, whatever its name and even if it is cut short."""
    return data.startswith(b"PK\x03\x04") and data.startswith(MANIFEST.encode(), _FIRST_NAME_AT)


def write_project(project: Project) -> bytes:
    """The file's bytes, which are the same for the same work."""
    given = {TABLE: project.table, TEST_TABLE: project.test_table}
    tables = {name: data for name, data in given.items() if data is not None}
    manifest = {"version": VERSION, "tables": list(tables), "parameters": dict(project.parameters)}
    text = json.dumps(manifest, ensure_ascii=False, indent=1)
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in {MANIFEST: text.encode(), **tables}.items():
            # The quickest level, which also never packs as tightly as `check_packing` forbids.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def read_project(data: bytes, name: str) -> Project:
    """Read a project file, or say why it cannot be opened."""
    check_size(name, len(data))
    if not is_project(data):
        raise ExplorerError(f"{name} is not a project file. Make one with Save, in the app.")
    try:
        if data.count(_ENTRY) > _MOST_ENTRIES:
            raise BadZipFile
        with ZipFile(BytesIO(data)) as archive:
            manifest = json.loads(_member(archive, MANIFEST, MAX_MANIFEST_BYTES))
            parameters = _parameters(manifest, name)
            check_packing(name, len(data), sum(m.file_size for m in archive.infolist()), MAX_BYTES)
            held = manifest["tables"]
            tables = (_member(archive, m) if m in held else None for m in (TABLE, TEST_TABLE))
            return Project(parameters, *tables)
    except ExplorerError:
        raise
    except _DAMAGE:
        raise ExplorerError(
            f"{name} is a damaged project file, perhaps cut short. Save or download it again."
        ) from None


def _member(archive: ZipFile, name: str, most: int = MAX_BYTES) -> bytes:
    member = archive.getinfo(name)
    # Only these two methods stop at the size asked for, whatever the content unpacks to.
    if member.file_size > most or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile
    with archive.open(member) as content:
        return content.read(member.file_size + 1)


def _parameters(manifest: Any, name: str) -> Mapping[str, str]:
    if manifest["version"] > VERSION:
        raise ExplorerError(f"{name} was saved by a newer Tree Explorer. Upgrade to open it.")
    # Encoding refuses what is not text, and half of a surrogate pair.
    given = {key: str.encode(text).decode() for key, text in dict(manifest["parameters"]).items()}
    if manifest["version"] < 1 or "dataset" not in given:
        raise BadZipFile
    try:
        return unsealed(given)
    except ExplorerError:
        raise BadZipFile from None

"""A folder of tables that a server offers to all its visitors."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from explorer.columns import natural_key
from explorer.schema import ExplorerError
from explorer.tables.formats.registry import SUFFIXES
from explorer.tables.limits import check_size

VARIABLE = "TREE_EXPLORER_DATA"


@dataclass(frozen=True)
class SharedFile:
    """A file in the folder, unequal to its earlier self once it changes, so fit to key a cache."""

    path: Path
    size: int
    changed: tuple[int, int]

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def data(self) -> bytes:
        check_size(self.name, self.size)
        try:
            return self.path.read_bytes()
        except OSError as error:
            # Not the error itself, which would show visitors the server's paths.
            raise ExplorerError(
                f"{self.name} cannot be opened ({error.strerror}). Choose other data, and tell "
                "whoever runs this server."
            ) from None


def share(folder: Path) -> list[str]:
    """Offer the tables in `folder` from now on, and return their names."""
    folder = folder.expanduser()
    if not folder.is_dir():
        raise ExplorerError(f"{folder} is not a folder. Give the folder that holds your tables.")
    if not (names := _tables_in(folder)):
        raise ExplorerError(
            f"No table was found in {folder}. Files must lie directly in it, and end in one of: "
            f"{', '.join(SUFFIXES)}."
        )
    os.environ[VARIABLE] = str(folder.resolve())
    return names


def shared_names() -> list[str]:
    folder = os.environ.get(VARIABLE)
    return _tables_in(Path(folder)) if folder else []


def shared_file(name: str) -> SharedFile | None:
    """The file of that name, if the folder lists it: a name from a link is never just a path."""
    folder = os.environ.get(VARIABLE)
    if folder and _tables_in(Path(folder), only=name):
        with suppress(OSError):
            status = (path := Path(folder, name)).stat()
            return SharedFile(path, status.st_size, (status.st_mtime_ns, status.st_ctime_ns))
    return None


def _tables_in(folder: Path, only: str | None = None) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = [e.name for e in entries if only in (None, e.name) and _is_table(e, folder)]
    except OSError:
        return []
    return sorted(names, key=natural_key)


def _is_table(entry: os.DirEntry[str], folder: Path) -> bool:
    """Whether to offer it: no subfolder, hidden file, Excel lock file or link out of the folder."""
    if entry.name.startswith((".", "~$")) or not entry.name.lower().endswith(SUFFIXES):
        return False
    try:
        entry.name.encode()  # A name in a foreign encoding cannot be sent to a browser.
        return entry.is_file() and (
            not entry.is_symlink() or Path(entry).resolve().is_relative_to(folder.resolve())
        )
    except (OSError, UnicodeError):
        return False

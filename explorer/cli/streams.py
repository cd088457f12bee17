"""Files and standard streams: what is read, and how results and messages leave."""

import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from explorer.exports.terminal import one_line, printable
from explorer.schema import ExplorerError, Notice
from explorer.tables.formats.encoding import EncodingNotice
from explorer.tables.limits import MAX_BYTES, check_size


def print_message(message: str) -> None:
    """Print to standard error, so that a pipe gets only the result."""
    with suppress(BrokenPipeError):
        print(one_line(message), file=sys.stderr)


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        remedy = " To put lines back, use --keep-lines." if notice.topic == "skipped" else ""
        if isinstance(notice, EncodingNotice):
            remedy = " Add its --encoding from this list."
        print_message(f"{'Warning' if notice.warning else 'Note'}: {notice.text}{remedy}")
        if isinstance(notice, EncodingNotice):
            for encoding, words in notice.choices:
                print_message(f"--encoding {encoding} gives {words}")


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            check_size(path.name, os.fstat(file.fileno()).st_size)
            # A pipe has no size to ask for; its reader refuses the one byte too many.
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ExplorerError(f'Cannot read "{path}": {error.strerror}.') from None


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse an output that cannot be written, or is one of the `inputs` by any path."""
    if output is None:
        return
    try:
        if output.is_dir():
            raise ExplorerError(f'"{output}" is a folder. Give -o the name of a file.')
        if not output.parent.is_dir():
            raise ExplorerError(f'Cannot write "{output}": there is no folder "{output.parent}".')
        if output.is_file() and any(p and p.exists() and output.samefile(p) for p in inputs):
            raise ExplorerError(f'Writing "{output}" would replace an input. Choose another name.')
    except OSError as error:
        raise ExplorerError(f'Cannot write "{output}": {error.strerror}.') from None


def write_result(content: bytes | Iterable[bytes], output: Path | None = None) -> None:
    """Write to `output`, or else standard output. Pieces must each hold whole characters."""
    pieces = [content] if isinstance(content, bytes) else content
    try:
        if output is None:
            for piece in pieces:
                _print(piece)
        elif output.exists() and not output.is_file():
            with output.open("wb") as file:  # A device or a pipe must stay what it is.
                file.writelines(pieces)
        else:
            _replace(output.resolve(), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f'"{output}"' if output else "the result"
        raise ExplorerError(f"Cannot write {where}: {error.strerror}.") from None


def _print(content: bytes) -> None:
    """Write exact UTF-8 to a file or a pipe, and to a terminal only what it can safely show."""
    if sys.stdout is None:
        raise ExplorerError("Standard output is closed. Give -o the name of a file.")
    if sys.stdout.isatty():
        content = printable(content.decode()).encode(sys.stdout.encoding, "backslashreplace")
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    """Write beside the file and then rename, so that it is either the old one or the new."""
    if path.exists() and not os.access(path, os.W_OK):
        raise ExplorerError(f'Cannot write "{path}": it is read-only.')
    draft = path.with_name(f".tree-explorer-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

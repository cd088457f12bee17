"""CSV that a spreadsheet opens without running any of it."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from explorer.schema import Notice
from explorer.tables.cells.distinct import as_text
from explorer.text import counted

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A signed amount such as -5, +1.5e3 or -$1,200.50, or a sign alone, is not run.
_HARMLESS = r"^ *[+-] *(\p{Sc} ?)?([0-9.,]+([eE][+-]?[0-9]+)? ?[%\p{Sc}]?)? *$"
_NEED_QUOTES = '",;\t\r\n'
"""Semicolons and tabs part cells in some spreadsheets, where a formula could then start."""
_BATCH_BYTES = 2**23


def to_csv(frame: pd.DataFrame, for_excel: bool = False) -> bytes:
    """A table as CSV: all of `csv_pieces` at once."""
    file = io.BytesIO()
    file.writelines(csv_pieces(frame, for_excel))
    return file.getvalue()


def csv_pieces(frame: pd.DataFrame, for_excel: bool = False) -> Iterator[bytes]:
    """CSV in pieces of a few megabytes of whole rows, so that a repeated rule is never all held.

    A cell that starts like a formula gets a leading apostrophe, which keeps it text. Excel takes
    a file for UTF-8 only if it starts with a byte-order mark.
    """
    names, *columns = _arrays(frame)
    texts = [cells for cells in map(_stored_values, columns) if is_text(cells)]
    # Arrow quotes either every text cell or none.
    options = pyarrow.csv.WriteOptions(
        quoting_header=_quoting([names]), quoting_style=_quoting(texts)
    )
    widest = sum(pc.max(pc.binary_length(cells)).as_py() or 0 for cells in texts)
    step = max(100, _BATCH_BYTES // (widest + 10 * len(columns)))
    header = _guarded(names).to_pylist()
    columns = [_guarded(cells) for cells in columns]
    if for_excel:
        yield b"\xef\xbb\xbf"
    for start in range(0, max(1, len(frame)), step):
        options.include_header = not start
        piece = io.BytesIO()
        batch = [cells.slice(start, step) for cells in columns]
        batch = [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in batch]
        pyarrow.csv.write_csv(pa.table(batch, names=header), piece, options)
        yield piece.getvalue()


def guard_notices(frame: pd.DataFrame) -> list[Notice]:
    """How many cells the CSV changes, if any."""
    count = _total(_arrays(frame), _risky)
    text = (
        f"In the CSV, {counted(count, 'cell gains', 'cells gain')} a leading apostrophe, so that "
        "a spreadsheet does not run what starts with =, +, - or @. An Excel file (.xlsx) keeps "
        "such cells as written."
    )
    return [Notice(text)] if count else []


def csv_bytes(frame: pd.DataFrame) -> int:
    """Roughly the size of the CSV."""
    return _total(_arrays(frame), pc.binary_length) + 4 * frame.size


def _total(arrays: list[pa.Array], measure: Callable[[pa.Array], pa.Array]) -> int:
    """The sum of a measure over every cell of text."""
    total = 0
    for cells in arrays:
        if is_text(stored := _stored_values(cells)):
            each = measure(stored)
            total += pc.sum(each if stored is cells else each.take(cells.indices)).as_py() or 0
    return total


def _arrays(frame: pd.DataFrame) -> list[pa.Array]:
    """The names, and then each column."""
    return [pa.array(list(map(str, frame.columns))), *(_array(c) for _, c in frame.items())]


def _array(column: pd.Series) -> pa.Array:
    cells = pa.array(column)
    if pa.types.is_timestamp(cells.type):
        return as_text(cells)
    if pa.types.is_floating(cells.type):
        with suppress(pa.ArrowInvalid):  # Arrow would write a long ID as 1.2345678901e+10.
            return cells.cast(pa.int64())
    return cells


def _stored_values(cells: pa.Array) -> pa.Array:
    return cells.dictionary if pa.types.is_dictionary(cells.type) else cells


def _risky(text: pa.Array) -> pa.Array:
    def is_formula(cells: pa.Array) -> pa.Array:
        starts = pc.match_substring_regex(cells, _FORMULA)
        return pc.and_not(starts, pc.match_substring_regex(cells, _HARMLESS))

    # A pattern costs ten times a comparison. Spaces, + and - all sort before the point.
    signed = pc.or_(pc.starts_with(text, "="), pc.starts_with(text, "@"))
    suspects = text.filter(pc.or_(pc.less(text, "."), signed))
    return is_formula(text) if pc.any(is_formula(suspects)).as_py() else pa.repeat(False, len(text))


def _guarded(cells: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return pa.DictionaryArray.from_arrays(cells.indices, _guarded(cells.dictionary))
    if not is_text(cells) or not pc.any(risky := _risky(cells)).as_py():
        return cells
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def _quoting(texts: list[pa.Array]) -> str:
    pattern = f"[{_NEED_QUOTES}]"
    special = (
        pc.match_substring_regex(cells, pattern) for cells in filter(_may_need_quotes, texts)
    )
    return "needed" if any(pc.any(found).as_py() for found in special) else "none"


def _may_need_quotes(text: pa.Array) -> bool:
    """A quick search of the column's memory, which may also hold cells that were sliced off."""
    stored = (bytes(chunk.buffers()[2] or b"") for chunk in getattr(text, "chunks", [text]))
    return any(mark in letters for letters in stored for mark in _NEED_QUOTES.encode())


def is_text(cells: pa.Array) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)

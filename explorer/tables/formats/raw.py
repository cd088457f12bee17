"""What a format's reader takes and gives: a `Source` and a `RawTable`."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from explorer.arrays import Ints
from explorer.schema import ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.cells.distinct import tidy
from explorer.tables.limits import check_shape
from explorer.tables.table import Reading, no_lines
from explorer.text import listed

StoredCell = tuple[object, str | None]
"""A cell as the type that its file gave it, and its number format if that is known."""


@dataclass(frozen=True, eq=False)
class Source:
    """A file to read, and how: what the reader of every format is given."""

    data: bytes
    name: str
    settings: Settings
    known_names: Collection[str] = ()
    """Column names to expect, from an earlier file."""
    as_written: bool = False
    """Whether numbers must stay text, since their columns may be read as something else."""


@dataclass(eq=False)
class RawTable:
    """A table's cells under their names, before any column has a kind."""

    names: list[str]
    cells: list[pa.ChunkedArray]
    """Text as written, or float64, timestamps and dictionaries where the type is beyond doubt."""
    rows: int
    reading: Reading
    notices: list[Notice] = field(default_factory=list)
    decimal: str = ""
    """The decimal mark of the cells that are numbers already."""
    lines: Ints = field(default_factory=no_lines)
    """As in `Table`."""


def with_unique_names(
    name: str,
    header: Sequence[str],
    cells: list[pa.ChunkedArray],
    reading: Reading,
    notices: Sequence[Notice] = (),
) -> RawTable:
    """A raw table in which blank and repeated column names are numbered."""
    if not cells or not len(cells[0]):
        raise ExplorerError(f"{name} has no rows of data.")
    check_shape(name, len(cells[0]), len(cells))
    given = [tidy(text) or f"column {j + 1}" for j, text in enumerate(header)]
    taken, uses = set(given), Counter[str]()
    names = []
    for text in given:
        uses[text] += 1
        while uses[text] > 1 and f"{text} ({uses[text]})" in taken:
            uses[text] += 1
        names.append(text if uses[text] == 1 else f"{text} ({uses[text]})")
    if renamed := [new for new, old in zip(names, given, strict=True) if new != old]:
        text = f"Columns that repeat a name are numbered: {listed(renamed)}."
        notices = [*notices, Notice(text, topic="header")]
    return RawTable(names, cells, len(cells[0]), reading, list(notices))

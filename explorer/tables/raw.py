"""What a format's reader takes and gives: a `Source` and a `RawTable`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

import pyarrow as pa

from explorer.arrays import Ints
from explorer.schema import Column, ExplorerError, Kind, Notice
from explorer.settings import Settings
from explorer.tables.cells.distinct import tidy
from explorer.tables.limits import check_growth, check_shape
from explorer.tables.table import Reading, name_key, no_lines
from explorer.text import listed

StoredCell = tuple[object, str | None]
"""A cell as the type that its file gave it, and its number format if that is known."""

_BATCH_CELLS = 100_000
TEXT_CELL_BYTES = 4


@dataclass(frozen=True, eq=False)
class Source:
    """A file to read, and how: what the reader of every format is given."""

    data: bytes
    name: str
    size: int
    """What the limits on growth go by: the length of `data`, or less if it came in an archive."""
    settings: Settings
    known: Sequence[Column] = ()
    """Columns to expect, from an earlier file."""
    as_written: bool = False
    """Whether numbers must stay text, since their columns may be read as something else."""
    archive: str | None = None
    """As in `Reading`."""
    members: tuple[str, ...] = ()
    """The tables in a zip archive, with this one first."""

    @property
    def known_names(self) -> list[str]:
        return [column.name for column in self.known]

    def kind_of(self, name: str) -> Kind | None:
        """The kind that a column will be read as, if the user or an earlier file has said."""
        return self._kinds.get(name_key(name))

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        kinds = [(column.name, column.kind) for column in self.known] or self.settings.kinds
        return {name_key(name): kind for name, kind in kinds}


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
    units: dict[str, str] = field(default_factory=dict)
    """By column, the currency or percent sign that a sheet shows beside its plain numbers."""
    lines: Ints = field(default_factory=no_lines)
    """As in `Table`."""


def text_columns(
    source: Source, rows: Iterable[Sequence[str]], width: int
) -> list[pa.ChunkedArray]:
    """Rows of `width` cells as columns, a batch at a time, so that a limit stops them early."""
    rows, pieces = iter(rows), [list[pa.Array]() for _ in range(width)]
    count = size = 0
    while batch := list(islice(rows, _BATCH_CELLS // (width + 1) + 1)):
        count += len(batch)
        # Text that the file holds once, as for a merged cell, is about to be copied to each row.
        size += sum(map(len, chain.from_iterable(batch))) + len(batch) * width * TEXT_CELL_BYTES
        check_shape(source.name, count, width)
        check_growth(source.name, source.size, size)
        for column, cells in zip(pieces, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in pieces]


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

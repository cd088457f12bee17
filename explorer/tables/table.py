"""A file after reading: typed columns, and an account of how they were read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints
from explorer.columns import encode
from explorer.schema import Column, ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.cells.distinct import level_key
from explorer.text import listed, quoted

SEPARATOR_NAMES = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    "|": "pipes",
    " ": "spaces",
    "  ": "two spaces or more",
}


def no_lines() -> Ints:
    return np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class Reading:
    """How a file was laid out. What does not apply to its format is None or empty."""

    format: str = "memory"
    """A key of `formats.registry.FORMATS`, or "memory"."""
    encoding: str | None = None
    separator: str | None = None
    """A space stands for runs of spaces and tabs."""
    header_row: int | None = None
    """The line with the column names, counting from 1; 0 if there is none."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    dropped: tuple[tuple[str, int], ...] = ()
    """Each kind of line that is not data, such as "blank line", and how many there were."""
    places: tuple[int, ...] = ()
    """Where each column is among the file's, counting from 0: empty ones are left out."""
    target: str | None = None
    """The column that the file itself marks as the one to predict, as Orange's "class" does."""
    ignored: tuple[str, ...] = ()
    """The columns that the file itself marks as no features, as Orange's "meta" does."""
    archive: str | None = None
    """The packing round the file, "gzip" or "zip"."""

    @property
    def part(self) -> str:
        """What each of `sheets` is: a workbook's sheet, or an archive's file."""
        return "sheet" if self.format == "workbook" else "file"

    def __str__(self) -> str:
        title = self.format[0].upper() + self.format[1:]
        parts = ["Made in memory" if self.format == "memory" else title]
        if self.archive:
            parts[0] += f" in a {self.archive} archive"
        if self.sheet is not None:
            parts.append(f'{self.part} "{self.sheet}"')
        if self.encoding:
            parts.append(f"encoded as {self.encoding}")
        if self.separator:
            parts.append(f"separated by {SEPARATOR_NAMES.get(self.separator, self.separator)}")
        if self.header_row is not None:
            row = self.header_row
            parts.append(f"column names on line {row}" if row else "no line of column names")
        return ", ".join(parts) + "."


class Preparation(NamedTuple):
    """What formulas did to a table."""

    raw: "Table"
    steps: tuple[tuple[str, ...], tuple[str, ...]]
    """The settings `derive` and `where`."""
    filters: tuple[Column, ...]
    """For each of `where`, a column of its answers that is named by its condition."""


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns of equal length, with the notices from reading them."""

    name: str
    frame: pd.DataFrame
    """Numbers are float64, dates datetime64, categories categorical and free text str."""
    columns: tuple[Column, ...]
    notices: tuple[Notice, ...] = ()
    reading: Reading = field(default_factory=Reading)
    source: tuple[bytes, Settings] | None = field(default=None, repr=False)
    """The file and how it was read, so that it can be read again by another table's schema."""
    lines: Ints = field(default_factory=no_lines, repr=False)
    """Each row's line in its file or sheet, counting from 1. Empty if the format has no lines."""
    test_start: int | None = None
    """The first row that came from a test file, where the lines start again."""
    preparation: Preparation | None = field(default=None, repr=False)

    @property
    def raw(self) -> "Table":
        """The table as it was read, before any formula."""
        return self.preparation.raw if self.preparation else self

    @property
    def filters(self) -> tuple[Column, ...]:
        return self.preparation.filters if self.preparation else ()

    def lines_of(self, rows: Ints) -> Ints:
        """The numbers by which the user knows these rows. A format with no lines counts rows."""
        return self.lines[rows] if len(self.lines) else rows + 1

    def line_names(self, rows: Ints) -> list[str]:
        """What follows the word "line" for each row, such as "7" or "7 of the test file"."""
        start = self.test_start or len(self.frame)
        return [
            f"{line:,} of the test file" if row >= start else f"{line:,}"
            for row, line in zip(rows.tolist(), self.lines_of(rows).tolist(), strict=True)
        ]

    def column(self, name: str) -> Column:
        """The column of that name. Case and spacing may differ where that leaves no doubt."""
        return self._by_name[find_name(self.name, name, self._by_name)]

    def values(self, column: Column) -> Floats:
        """A column's cells as engine values."""
        cells = self.frame[column.name]
        if column.kind == "number" and cells.dtype == np.float64:
            return cells.to_numpy()
        array = cells.array
        if isinstance(array, pd.Categorical) and tuple(array.categories.tolist()) == column.levels:
            return np.r_[np.arange(len(column.levels)), np.nan].take(array.codes)
        return encode(cells, column)

    def matrix(self, columns: Sequence[Column], rows: Ints | None = None) -> Floats:
        """Engine values in the shape (rows, columns), column-major. `rows` are rising."""
        count = len(self.frame) if rows is None else len(rows)
        X = np.empty((count, len(columns)), order="F")
        for j, column in enumerate(columns):
            values = self.values(column)
            X[:, j] = values if count == len(values) else values[rows]
        return X

    @cached_property
    def missing(self) -> dict[str, int]:
        """The number of missing cells in each column."""
        return {str(name): len(self.frame) - int(n) for name, n in self.frame.count().items()}

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def name_key(name: str) -> str:
    """A column's name without the case, spacing and underscores in which files differ."""
    return level_key(name.replace("_", " "))


def match_names(wanted: Sequence[str], names: Collection[str]) -> list[str | None]:
    """For each wanted name, the same in `names`, or else the only one with its `name_key`."""
    alike: dict[str, str | None] = {}
    for name in names:
        key = name_key(name)
        alike[key] = None if key in alike else name
    exact = set(names)
    return [name if name in exact else alike.get(name_key(name)) for name in wanted]


def find_name(table: str, wanted: str, names: Collection[str]) -> str:
    """The one of `names` that matches `wanted`. Raises if there is none."""
    found = wanted if wanted in names else match_names([wanted], names)[0]
    if found is None:
        raise ExplorerError(
            f"{table} has no column {quoted(wanted)}. It has {listed(list(names), 40)}."
        )
    return found

"""A column half read: its ambiguous cells wait for what the rest of the file shows."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.columns import SECONDS_A_DAY
from explorer.schema import Column, ExplorerError, Notice, Percent, Writing
from explorer.tables.cells import notation
from explorer.tables.cells.dates import Dates, century_is_doubtful, may_start_with_year
from explorer.tables.cells.distinct import DistinctCells, matching
from explorer.tables.cells.numbers import Numbers
from explorer.tables.cells.periods import period_of
from explorer.text import counted, quoted

_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799
"""Of the years 1 to 9999, past which a date can be neither printed nor saved in a model."""


@dataclass(frozen=True)
class LocaleHints:
    """Evidence for a decimal mark or a date order, from the strongest to the weakest."""

    chosen: str
    """By the user."""
    shown: str
    """By the file's other columns."""
    usual: str
    """In files of this sort. This one is a guess."""

    def resolve(self, own: str, remembered: str) -> tuple[str, bool]:
        """The mark or order, and whether it is a guess.

        `own` is what the column itself shows, and `remembered` what an earlier file's did.
        """
        known = self.chosen or own or self.shown or remembered
        return known or self.usual, not known


@dataclass(eq=False)
class Draft:
    """A column whose kind is known, and which may await the file's decimal mark or date order."""

    column: Column
    values: Any = None
    """One for each row, or for each of the distinct `cells` while those are being read."""
    cells: DistinctCells | None = None
    numbers: Numbers | None = None
    dates: Dates | None = None
    notices: list[Notice] = field(default_factory=list)
    earlier: Column | None = None
    """The earlier file's column that this one is read as, which has recorded its own writing."""
    percent: Percent = "fraction"
    """How percents are read beside `earlier`."""
    chosen: bool = False
    """Whether the user set the kind."""

    def finish(
        self, decimal: LocaleHints, date_order: LocaleHints, format: str, lines: Ints
    ) -> None:
        """Resolve the ambiguous cells, set `values`, and record how the column was written."""
        if self.chosen and self.cells and (read := self.numbers or self.dates):
            self._check_readable(self.cells, read.readable, lines)
        if self.cells and self.numbers:
            self._finish_numbers(self.cells, self.numbers, decimal, lines)
            if self.earlier and self.numbers.readable.any():
                self._check_percent_signs(self.earlier, format)
                self._check_clock_parts(self.cells)
        elif self.cells and self.dates:
            self._finish_dates(self.cells, self.dates, date_order, lines)
        elif self.column.kind == "number":
            mark = self.column.decimal or decimal.chosen or decimal.shown
            self.column = replace(self.column, decimal=mark)
        if self.column.kind in ("number", "date") and not self.earlier:
            if self.cells:
                writing = notation.of_values(self.column, self.cells, self.values)
            else:
                writing = notation.of_typed(self.column, self.values, format)
            if self.column.kind == "number" and not (self.column.unit or self.column.clock):
                fractions = notation.are_sheet_fractions(self.values, format)
                writing = replace(writing, sheet_fractions=fractions)
            self.record(writing)
        if self.cells:
            self.values = self.values[self.cells.positions]
        self.cells = self.numbers = self.dates = None

    def take_unit(self, unit: str, percent: Percent) -> None:
        """Give plain numbers the unit that their sheet shows. Its percents must be fractions."""
        if not (unit and self.numbers) or self.numbers.unit or self.column.clock:
            return
        fractions = notation.are_sheet_fractions(self.numbers.with_point, "workbook")
        if unit != "%" or (fractions and percent == "fraction"):
            self.numbers = replace(self.numbers, unit=unit)

    def record(self, found: Writing) -> None:
        self.column = replace(self.column, writing=found)

    def make_dates(self, seconds: Floats) -> None:
        if ((seconds < _FIRST_SECOND) | (seconds >= _LAST_SECOND + 2)).any():
            self.notify(
                "has dates outside the years 1 to 9999. Each is read as the nearest inside them.",
                "stray",
            )
        seconds = seconds.clip(_FIRST_SECOND, _LAST_SECOND)
        days = seconds / SECONDS_A_DAY
        has_time = self.column.has_time or bool((days > np.floor(days)).any())
        self.column = Column(self.column.name, "date", has_time=has_time, period=self.column.period)
        self.values = np.round(seconds * 1e6).astype("datetime64[us]")

    def notify(self, text: str, topic: str, warning: bool = True) -> None:
        name = self.column.name
        self.notices.append(Notice(f"Column {quoted(name)} {text}", warning, topic, (name,)))

    def _check_readable(self, cells: DistinctCells, readable: Bools, lines: Ints) -> None:
        if cells.filled.any() and not readable.any():
            text, row = cells.example(cells.filled)
            raise ExplorerError(
                f"Column {quoted(self.column.name)} cannot be read as {self.column.kind}s: it "
                f"holds values such as {quoted(text)} {_on_line(row, lines)}. Choose another "
                "kind for it."
            )

    def _finish_numbers(
        self, cells: DistinctCells, numbers: Numbers, hints: LocaleHints, lines: Ints
    ) -> None:
        mark, guessed = hints.resolve(numbers.mark, self.column.decimal)
        values = numbers.values(mark)
        if guessed and numbers.doubtful.any():
            text, row = cells.example(numbers.doubtful)
            # A point is a decimal point unless something in the file speaks against it.
            if "," in text or mark == "comma":
                mark = "point" if "." in text else mark
                values = numbers.values(mark)
                self.notify(
                    f"has numbers such as {quoted(text)} {_on_line(row, lines)}, whose mark "
                    "could be a decimal mark or a thousands separator. It is read as "
                    f"{values[cells.positions[row - 1]]:g}. If that is wrong, set the decimal "
                    f"mark to {'comma' if mark == 'point' else 'point'}.",
                    "decimal",
                )
        if numbers.unit == "%" and numbers.bare is not None and values[numbers.bare].any():
            text, row = cells.example(numbers.bare & (values != 0))
            points = values[cells.positions[row - 1]] * (
                100 if self.column.percent == "fraction" else 1
            )
            self.notify(
                f"has percentages, but {quoted(text)} {_on_line(row, lines)} has no percent "
                f"sign. It is read as {points:,.10g}%.",
                "stray",
            )
        known = not guessed or numbers.doubtful.any()
        self.column = replace(self.column, decimal=mark if known else "", unit=numbers.unit)
        self.values = values
        self._count_strays(cells, numbers.readable, lines)

    def _check_percent_signs(self, earlier: Column, format: str) -> None:
        """Warn if only one file has percent signs, unless the other is a workbook of fractions."""
        if (self.column.unit == "%") == (earlier.unit == "%"):
            if earlier.unit == "%" and self.percent != earlier.percent:
                text = "has percent signs. 25% is read as 25, but was 0.25 in training."
                self.notify(text, "stray")
            return
        if earlier.unit == "%":
            fractions = notation.are_sheet_fractions(self.values, format)
        else:
            fractions = earlier.writing.sheet_fractions
        if self.percent == "points" or not fractions:
            same = "25, not 0.25" if self.percent == "points" else "0.25, not 25"
            text = f"has percent signs in only one of the two files. 25% is read as {same}."
            self.notify(text, "stray")

    def _check_clock_parts(self, cells: DistinctCells) -> None:
        """Warn if the times have other parts than in training: a sheet turns 28:58 to 28:58:00."""
        pattern = {"h:mm:ss": r"^\d+:\d\d$", "m:ss": r"^\d+:\d\d:00$"}.get(self.column.clock)
        if pattern and (other := matching(cells.distinct, pattern)).any():
            self.notify(
                f"was written as {self.column.clock} in training, but has times such as "
                f"{quoted(cells.example(other)[0])}. Their first part is read as hours.",
                "stray",
            )

    def _finish_dates(
        self, cells: DistinctCells, dates: Dates, hints: LocaleHints, lines: Ints
    ) -> None:
        order, guessed = hints.resolve(dates.order, self.column.date_order)
        doubtful = dates.doubtful.any()
        if doubtful and guessed:
            text, _ = cells.example(dates.doubtful)
            # Where dates are written with dots, the day comes first.
            dotted = re.match(r"\d+\.", text)
            order = "day-first" if dotted else dates.likelier_order(order)
            if not dotted:
                other = "month-first" if order == "day-first" else "day-first"
                self.notify(
                    f"has ambiguous dates such as {quoted(text)}, which could be day-first or "
                    f"month-first. They are read {order}. If that is wrong, set the date order "
                    f"to {other}.",
                    "date-order",
                )
        elif all(proof.any() for proof in dates.proofs):
            one, other = (quoted(cells.example(proof)[0]) for proof in dates.proofs)
            self.notify(
                f"mixes day-first dates such as {one} with month-first ones such as {other}. "
                f"Those that could be either are read {order}.",
                "date-order",
            )
        if may_start_with_year(cells):
            self.notify(
                f"has dates such as {quoted(cells.sample[0])}. The last part is read as the year; "
                "if it is the first, write the years with four digits.",
                "date-year",
            )
        if (far := century_is_doubtful(cells, dates.values(order))).any():
            self.notify(
                f"has two-digit years, and {quoted(cells.example(far)[0])} is read as in the "
                "2000s. If it is in the 1900s, write the years with four digits.",
                "date-year",
            )
        if dates.shifted:
            named = [(old.strip(), new) for old, new in dates.zones if old.strip().isalpha()]
            taken = "".join(f" {name} is taken as UTC{offset}." for name, offset in named[:3])
            text = f"has time zones. Its times are shown in UTC.{taken}"
            self.notify(text, "time-zone", warning=False)
        if not self.earlier and period_of(cells.distinct.filter(dates.readable)[:1].to_pylist()):
            labels = cells.distinct.filter(dates.readable).to_pylist()
            self.column = replace(self.column, period=period_of(labels))
        self.make_dates(dates.values(order))
        self.column = replace(self.column, date_order=order if doubtful or not guessed else "")
        self._count_strays(cells, dates.readable, lines)

    def _count_strays(self, cells: DistinctCells, readable: Bools, lines: Ints) -> None:
        strays = cells.filled & ~readable
        if strays.any():
            count = int(cells.counts[strays].sum())
            text, row = cells.example(strays)
            kind = "time" if self.column.clock else self.column.kind
            what = counted(count, f"cell that is not a {kind}", f"cells that are not {kind}s")
            where = f"{quoted(text)} {_on_line(row, lines)}"
            ending = f": {where}. It is" if count == 1 else f", such as {where}. They are"
            self.notify(f"has {what}{ending} treated as missing.", "stray")


def _on_line(row: int, lines: Ints) -> str:
    """Where a row, counted from 1, is in its file. `lines` is as in `Table`."""
    return f"on line {lines[row - 1] if len(lines) else row:,}"

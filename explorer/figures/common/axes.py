"""Placing a column's values along a plot's axis: numbers, dates, categories and missing cells."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.columns import SECONDS_A_DAY
from explorer.currencies import is_currency, with_currency
from explorer.explain.rules import Constraint, Interval
from explorer.explain.wording import cell
from explorer.figures.common import plots
from explorer.quantities import has_notation
from explorer.schema import Column
from explorer.tables.cells.periods import MONTHS

MOST_LANES = 40
FEW_VALUES = 12
TICK_LETTERS = 18
MARGIN = 0.05
MISSING_LANE = 0.13
TAIL_SHARE, TAIL_STRIP = 0.02, 0.14
"""The most rows that an end of an axis may squeeze, and their room beside that of the others."""
TAIL_NAMES = {-1: "less", 1: "more"}
THOUSANDS = ("", "k", "M", "B", "T")
LARGEST = 1e300
"""Beyond this a number counts as infinite, which leaves room for margins."""
TIME_STEPS = (
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    300,
    600,
    900,
    1800,
    *(3600 * h for h in (1, 2, 3, 6, 12)),
)
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAYS = {day[:end]: at for at, day in enumerate(_DAYS) for end in range(3, len(day) + 1)}
"""By name, whole or cut short, such as "thu" and "thurs"."""

Span = tuple[float, float]


class Tail(NamedTuple):
    """An end of an axis that is drawn at a smaller scale, so that far values leave room."""

    start: float
    side: int
    """1 if it lies above `start`, and -1 if below."""
    scale: float


@dataclass(frozen=True)
class Axis:
    """One column's range and lanes. It does not depend on the tree, so that plots match."""

    column: Column
    low: float
    high: float
    """The range of present values' positions, with a margin."""
    lanes: tuple[int, ...] = ()
    """For a category, the code at each whole position."""
    scatter: float = 0.0
    """How far points that would pile up on a few values are moved apart."""
    has_missing: bool = False
    """Whether missing values have a lane, which lies below `low`."""
    among: tuple[str, ...] = ()
    """The names of the columns that its title must be told from."""
    tails: tuple[Tail, ...] = ()
    by_target: bool = False
    """Whether the lanes are sorted by the target, and not by name."""

    def position(self, values: Any, power: int = 1) -> Floats:
        """Where numbers lie: at their own value, except in a tail. A `power` of -1 undoes it."""
        places = np.asarray(values, dtype=np.float64)
        for start, side, scale in self.tails:
            beyond = side * (places - start) > 0
            places = np.where(beyond, start + (places - start) * scale**power, places)
        return places

    @property
    def missing_span(self) -> Span:
        width = 1.0 if self.lanes else (self.high - self.low) * MISSING_LANE
        return self.low - width, self.low - width / 8

    @property
    def range(self) -> Span:
        return self.missing_span[0] if self.has_missing else self.low, self.high

    def spans(self, constraint: Constraint | None) -> list[Span]:
        """The stretches of the axis that satisfy a constraint."""
        spans = [(self.low, self.high)]
        if isinstance(constraint, Interval):
            low, high = self.position([constraint.low, constraint.high]).tolist()
            low, high = max(low, self.low), min(high, self.high)
            spans = [(low, high)] if constraint.present and low < high else []
        elif constraint is not None:
            inside = np.r_[False, np.isin(self.lanes, constraint.codes), False]
            edges = (np.flatnonzero(np.diff(inside)) - 0.5).tolist()
            spans = list(zip(edges[::2], edges[1::2], strict=True))
        if self.has_missing and (constraint is None or constraint.missing):
            spans.append(self.missing_span)
        return spans

    def place(self, values: Floats, noise: Floats, thresholds: Floats) -> Floats:
        """Positions of values, scattered by `noise` (-1 to 1) but never across one of `thresholds`.

        NaN for a category that has no lane.
        """
        if self.lanes:
            lane_of = np.full(len(self.column.levels) + 1, np.nan)
            lane_of[list(self.lanes)] = np.arange(len(self.lanes))
            places = lane_of[np.nan_to_num(values, nan=-1).astype(np.int64)] + noise * self.scatter
        else:
            inset, thresholds = (self.high - self.low) / 100, self.position(thresholds)
            exact = np.clip(self.position(values), self.low + inset, self.high - inset)
            places = exact + noise * self.scatter
            crossed = np.searchsorted(thresholds, places) != np.searchsorted(thresholds, exact)
            places[crossed] = exact[crossed]
        start, stop = self.missing_span
        return np.where(np.isnan(values), start + (stop - start) * (0.5 + 0.3 * noise), places)

    def plotted(self, places: Any) -> list[float | None]:
        """Positions as Plotly takes them: dates in milliseconds, and no needless digits."""
        unit = 1000 if self.column.kind == "date" else 1
        decimals = 6 - int(np.floor(np.log10((self.high - self.low) * unit)))
        scaled = np.asarray(places, dtype=np.float64) * unit
        short = scaled.round(decimals) if 0 <= decimals < 16 else scaled
        return [None if value != value else value for value in short.tolist()]

    def names(self, values: Floats) -> list[Any]:
        """Values for tooltips."""
        plain = self.column.kind == "number" and not has_notation(self.column)
        if plain and np.isfinite(values).all():
            return values.tolist()
        distinct, positions = np.unique(values, return_inverse=True)
        cells = (cell(self.column, value) for value in distinct.tolist())
        names = [plots.label(text, among=self.column.levels) for text in cells]
        return [names[position] for position in positions.tolist()]

    def unit_ticks(self) -> dict[str, Any]:
        """Options for `plots.axis` that write ticks as times, percents or money, and name tails."""
        column = self.column
        if self.tails:
            return self._ticks_with_tails()
        if column.clock:
            ticks = _round_times(self.low, self.high)
            if column.clock == "hh:mm":
                ticks = [tick for tick in ticks if 0 <= tick <= SECONDS_A_DAY]
            return {"tickvals": ticks, "ticktext": [cell(column, tick) for tick in ticks]}
        if column.unit == "%":
            return {"tickformat": ".6~%"} if column.percent == "fraction" else {"ticksuffix": "%"}
        if is_currency(column.unit):
            before, _, after = with_currency("0", column.unit).partition("0")
            return {"tickprefix": before, "ticksuffix": after}
        return {}

    def _ticks_with_tails(self) -> dict[str, Any]:
        ends = {-1: self.low, 1: self.high}
        starts = ends | {tail.side: tail.start for tail in self.tails}
        tails = {(start + ends[side]) / 2: TAIL_NAMES[side] for start, side, _ in self.tails}
        names, room = tails.copy(), (self.high - self.low) / 12
        for tick in (_round_times if self.column.clock else _round_numbers)(*starts.values()):
            if all(abs(tick - middle) > room for middle in tails):
                names[tick] = _tick_text(self.column, tick, self.high - self.low)
        ticks = sorted(names)
        return {"tickvals": ticks, "ticktext": [plots.label(names[tick]) for tick in ticks]}

    def layout(self) -> dict[str, Any]:
        """The axis as Plotly's layout takes it."""
        more: dict[str, Any] = {"type": "date" if self.column.kind == "date" else "linear"}
        if self.column.kind == "number":
            more |= plots.short_ticks(self.high - self.low) | self.unit_ticks()
        if self.lanes:
            more["tickvals"] = list(range(0, len(self.lanes), len(self.lanes) // 16 + 1))
            levels = self.column.levels
            names = (levels[self.lanes[at]] for at in more["tickvals"])
            more["ticktext"] = [plots.label(name, TICK_LETTERS, levels) for name in names]
        elif self.has_missing and self.column.kind == "number":
            # Plotly's own ticks would put a number under the lane for missing values.
            more.setdefault("tickvals", _round_numbers(self.low, self.high))
        if self.has_missing:
            more["tick0"] = self.plotted([self.low])[0]
        ends = self.plotted(self.range)
        return plots.axis(self.column.name, self.among, range=ends, showgrid=False, **more)


def axis_of(column: Column, values: Floats) -> Axis:
    """The axis that holds all of a column's `values`."""
    missing = np.isnan(values)
    has_missing = bool(missing.any())
    if column.kind == "category":
        counts = np.bincount(values[~missing & (values >= 0)].astype(np.int64), minlength=1)
        commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_LANES)]
        lanes = _in_order(column, sorted(commonest.tolist()))
        return Axis(column, -0.5, max(len(lanes), 1) - 0.5, lanes, 0.36, has_missing)
    finite = values[np.abs(values) < LARGEST]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    distinct = np.unique(finite[:: len(finite) // 2000 + 1])
    scatter = float(np.diff(distinct).min()) * 0.3 if 1 < len(distinct) <= FEW_VALUES else 0.0
    scatter = scatter if len(finite) > 4 * len(distinct) else 0.0
    margin = (high - low) * MARGIN + scatter or max(abs(low) * MARGIN, 0.5)
    return Axis(column, low - margin, high + margin, (), scatter, has_missing)


def squeezed_axis(column: Column, values: Floats) -> Axis:
    """As `axis_of`, but with a tail wherever a few far values would take most of the room."""
    axis = axis_of(column, values)
    if column.kind != "number" or axis.scatter:
        return axis
    finite = values[np.abs(values) < LARGEST]
    sample = np.sort(finite[:: len(finite) // 5000 + 1])
    if len(sample) < 1 / TAIL_SHARE / 2:
        return axis
    count = math.ceil(len(sample) * TAIL_SHARE)
    low, high = float(sample[count]), float(sample[-1 - count])
    least, most = float(finite.min()), float(finite.max())
    tails = (*_tail(-1, low, least, high - low), *_tail(1, high, most, high - low))
    if not tails:
        return axis
    axis = replace(axis, tails=tails)
    low, high = axis.position([least, most]).tolist()
    margin = (high - low) * MARGIN / 2
    return replace(axis, low=low - margin, high=high + margin)


def sorted_by_target(axis: Axis, values: Floats, y: np.ndarray, classifies: bool) -> Axis:
    """The axis with its lanes, if they are many, in order of their mean or their commonest class.

    A tree groups levels that are alike, so by name its regions would be a bar code.
    """
    if len(axis.lanes) <= FEW_VALUES or axis.column.ordered:
        return axis
    known = values >= 0
    codes, y, lanes = values[known].astype(np.int64), y[known], np.array(axis.lanes)
    sizes = np.bincount(codes)[lanes]
    if not classifies or y.max() < 2:
        order = np.argsort(np.bincount(codes, y)[lanes] / sizes, kind="stable")
    else:
        width = int(y.max()) + 1
        counts = np.bincount(codes * width + y, minlength=(codes.max() + 1) * width)
        counts = counts.reshape(-1, width)[lanes]
        order = np.lexsort((counts.max(axis=1) / sizes, counts.argmax(axis=1)))
    return replace(axis, lanes=tuple(lanes[order].tolist()), by_target=True)


def _tail(side: int, edge: float, end: float, width: float) -> list[Tail]:
    """The tail, if any is needed, between a crowd of this `width` and the furthest value."""
    reach, strip = abs(end - edge), width * TAIL_STRIP
    if reach < 1.5 * width or width <= max(abs(edge) * 1e-9, reach / LARGEST):
        return []
    # Rounded, so that a picture with no rows gives no cell away.
    start = round(edge + side * strip / 2, 1 - math.floor(math.log10(width)))
    return [Tail(start, side, float(f"{strip / abs(end - start):.2g}"))]


def _in_order(column: Column, codes: list[int]) -> tuple[int, ...]:
    """The codes as they are or, if all name weekdays or all name months, as in a calendar."""
    names = {code: column.levels[code].casefold() for code in codes}
    for calendar in (WEEKDAYS, MONTHS):
        if not column.ordered and all(names[code] in calendar for code in codes):
            return tuple(sorted(codes, key=lambda code: calendar[names[code]]))
    return tuple(codes)


def _tick_text(column: Column, tick: float, width: float) -> str:
    """A tick as Plotly would write it on an axis of this width: 500k and 2M, if they are short."""
    if plots.short_ticks(width) and tick and not column.clock and column.unit != "%":
        power = min(int(math.log10(abs(tick)) // 3), len(THOUSANDS) - 1)
        short = f"{abs(tick) / 1000**power:.12g}{THOUSANDS[power]}"
        short = with_currency(short, column.unit) if is_currency(column.unit) else short
        return f"-{short}" if tick < 0 else short
    return cell(column, float(f"{tick:.12g}"))


def _round_times(low: float, high: float) -> list[float]:
    """Ticks for seconds that fall on whole minutes or hours."""
    if high - low < 3:
        return _round_numbers(low, high)
    step = next((step for step in TIME_STEPS if (high - low) / step <= 6), None)
    if step is None:
        return [hours * 3600 for hours in _round_numbers(low / 3600, high / 3600)]
    return (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).tolist()


def _round_numbers(low: float, high: float) -> list[float]:
    unit = 10.0 ** np.floor(np.log10((high - low) / 6))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 7)
    return (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).tolist()

"""Parses dates in the usual formats, as seconds since 1970."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Floats
from explorer.columns import SECONDS_A_DAY
from explorer.tables.cells.distinct import DistinctCells, as_floats, matching
from explorer.tables.cells.periods import MONTHS, first_month, full_year
from explorer.tables.cells.zones import SPELT_ZONE, Offsets, with_offsets

_PART = r"([0-9]{1,4}|[a-zäéû]{3,10})(?:st|nd|rd|th)?"
_GAP = r"([-/.,年月] ?| )"
_DAY = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"{_PART}{_GAP}{_PART}(?:{_GAP}([0-9]{{1,4}}))?[日月]?"
)
# Valid both for Python's `re` and for Arrow's RE2.
_TIME = (
    r"(?i)(?:T|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2}(?:\.[0-9]+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?:(?P<hours>[-+][0-9]{2}):?(?P<minutes>[0-9]{2})?)?$"
)
SPREADSHEET_EPOCH = 25_569
"""The serial number that spreadsheets give to 1 January 1970."""

_FAR_YEAR = 2035
_HAS_DATE_SHAPE = re.compile(r"(?=.{6,90}$)(?!-?[0-9]*[.,]?[0-9]*$).*[0-9]{2}").match

Day = tuple[int, int, int]
_NO_DAY = (0, 0, 0)


def is_date(text: str) -> bool:
    """Whether a cell is a date, and not just a label such as Q4 2023, which may head a column."""
    if not _HAS_DATE_SHAPE(text):
        return False
    if ":" in text:
        text = re.sub(_TIME, "", re.sub(SPELT_ZONE, "", text))
    return _parse_day(text) != (_NO_DAY, _NO_DAY)


def is_date_or_period(text: str) -> bool:
    return is_date(text) or first_month(text) is not None


@dataclass(frozen=True, eq=False)
class Dates:
    """Each distinct cell read in either order; NaN where that gives no date."""

    day_first: Floats
    month_first: Floats
    shifted: bool = False
    """Whether times were moved to UTC from another zone."""
    zones: Offsets = ()
    """What the spelt-out zones were taken to be."""

    @property
    def readable(self) -> Bools:
        return ~(np.isnan(self.day_first) & np.isnan(self.month_first))

    @property
    def doubtful(self) -> Bools:
        return (self.day_first < self.month_first) | (self.day_first > self.month_first)

    @property
    def proofs(self) -> tuple[Bools, Bools]:
        """The cells that can only be day-first, and those that can only be month-first."""
        readable = self.readable
        return readable & np.isnan(self.month_first), readable & np.isnan(self.day_first)

    @property
    def order(self) -> str:
        """The order that the column itself shows, if any."""
        days, months = (proof.sum() for proof in self.proofs)
        return "" if days == months else "day-first" if days > months else "month-first"

    def likelier_order(self, usual: str) -> str:
        """The order that makes every date the first of a month, if any, or else `usual`."""
        for order in ("day-first", "month-first"):
            days = self.values(order)[self.readable].astype("datetime64[s]").astype("datetime64[D]")
            if (days == days.astype("datetime64[M]")).all():
                return order
        return usual

    def values(self, order: str) -> Floats:
        """The dates, with ambiguous cells read in `order` and others the only way they can be."""
        first, second = self.day_first, self.month_first
        if order == "month-first":
            first, second = second, first
        return np.where(np.isnan(first), second, first)


def read_dates(cells: DistinctCells) -> Dates:
    try:
        iso = pc.if_else(pa.array(cells.filled), cells.distinct, None).cast(pa.timestamp("us"))
        seconds = as_floats(iso.cast(pa.int64())) / 1e6
        return Dates(seconds, seconds)
    except pa.ArrowInvalid:
        pass
    # Even a million moments fall on few days, so each day is read once.
    texts, zones = with_offsets(cells.distinct)
    days = pc.replace_substring_regex(texts, _TIME, "").dictionary_encode()
    readings = np.array([_parse_day_or_period(day) for day in days.dictionary.to_pylist()])
    clock, shifted = _time_of_day(texts)
    day_first, month_first = (
        _midnights(readings[:, order])[days.indices.to_numpy()] + clock for order in (0, 1)
    )
    return Dates(day_first, month_first, shifted, zones)


def dates_from_numbers(numbers: Floats, certain: bool) -> Floats | None:
    """Read 20240131 or a spreadsheet's 45322 as dates; if `certain`, years and Unix time too."""
    present = numbers[~np.isnan(numbers)]
    if not len(present):
        return None
    low, high = present.min(), present.max()
    if low >= 1800_01_01 and high <= 2200_12_31:
        packed = np.nan_to_num(numbers).astype(np.int64)
        seconds = _midnights(np.c_[packed // 10_000, packed // 100 % 100, packed % 100])
        return seconds if certain or (np.isnan(seconds) == np.isnan(numbers)).all() else None
    if certain and low >= 1000 and high <= 2500:
        years = np.nan_to_num(numbers).astype(np.int64)
        return _midnights(np.c_[years, np.ones_like(years), np.ones_like(years)])
    if low >= (1 if certain else 20_000) and high <= 60_000:
        return np.round((numbers - SPREADSHEET_EPOCH) * SECONDS_A_DAY)
    if certain and max(-low, high) < 1e14:
        return numbers / 1000 if high > 1e11 else numbers
    return None


def may_start_with_year(cells: DistinctCells) -> bool:
    """Whether 24-01-15 may well be in 2024: its first part varies less than its last."""
    found = [re.match(r"(\d\d)[-/.]\d\d[-/.]([0-2]\d|3[01])\b", text) for text in cells.sample]
    firsts, lasts = ({match[part] for match in found if match} for part in (1, 2))
    return all(found) and len(firsts) < len(lasts)


def century_is_doubtful(cells: DistinctCells, seconds: Floats) -> Bools:
    """The cells with a two-digit year that is read as far in the future."""
    late = seconds >= np.datetime64(str(_FAR_YEAR), "s").astype(np.int64)
    return late & ~matching(cells.distinct, "[0-9]{4}") if late.any() else late


def _parse_day_or_period(text: str) -> tuple[Day, Day]:
    readings = _parse_day(text)
    if readings == (_NO_DAY, _NO_DAY) and (month := first_month(text)):
        return (*month, 1), (*month, 1)
    return readings


def _parse_day(text: str) -> tuple[Day, Day]:
    """(year, month, day) if the day comes before the month, and if it comes after."""
    found = _DAY.fullmatch(re.sub(r"^(\d\d)([a-z]{3})(\d{4})$", r"\1 \2 \3", text.lower()))
    if not found:
        return _NO_DAY, _NO_DAY
    a, gap, b, second_gap, c = found.groups("")
    day = _NO_DAY
    if not c:
        if a in MONTHS and len(b) == 4 and b.isdigit():
            day = int(b), MONTHS[a], 1
        elif re.fullmatch(r"(19|20)\d\d([-/]\d\d|年\d\d?)", a + gap + b):
            day = int(a), int(b), 1
        elif re.fullmatch(r"\d\d[-/](19|20)\d\d", a + gap + b):
            day = int(b), int(a), 1
    elif len(a) == 4 and a.isdigit():
        if b in MONTHS or (b.isdigit() and gap != " "):
            day = int(a), MONTHS.get(b) or int(b), int(c)
    elif len(c) in (2, 4):
        year = full_year(c)
        if a in MONTHS and b.isdigit():
            day = year, MONTHS[a], int(b)
        elif b in MONTHS and a.isdigit():
            day = year, MONTHS[b], int(a)
        elif (a + b).isdigit() and gap == second_gap and gap[0] in "-/.":
            if gap[0] == "." and len(c) == 2 and len(a + b) < 4:
                return _NO_DAY, _NO_DAY  # 1.2.10 is a version.
            return _plausible((year, int(b), int(a))), _plausible((year, int(a), int(b)))
    return _plausible(day), _plausible(day)


def _plausible(day: Day) -> Day:
    return day if day[0] >= 1000 and 1 <= day[1] <= 12 and 1 <= day[2] <= 31 else _NO_DAY


def _midnights(days: np.ndarray) -> Floats:
    """Rows of (year, month, day) as seconds; NaN for a day such as 30 February."""
    year, month, day = days.T
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (year > 0) & (dates.astype("datetime64[M]") == months)
    return np.where(real, dates.astype(np.int64) * float(SECONDS_A_DAY), np.nan)


def _time_of_day(strings: pa.Array) -> tuple[Floats, bool]:
    """Seconds after midnight, in UTC where a zone is given, and whether any zone was not UTC."""
    # The times repeat too, once they are parted from their days.
    times = pc.replace_substring_regex(strings, r"^[^:]*(T| )([0-9]{1,2}:)|^[^:]*$", r"\1\2")
    distinct = times.dictionary_encode()
    found = pc.extract_regex(distinct.dictionary, _TIME)

    def part(name: str) -> pa.Array:
        return pc.struct_field(found, name).fill_null("")

    hour, minute, second, hours, minutes = (
        as_floats(pc.if_else(pc.equal(part(name), ""), "0", part(name)))
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    hour = np.where(
        matching(part("half"), "."), hour % 12 + 12 * matching(part("half"), "^[pP]"), hour
    )
    zone = hours * 3600 + np.copysign(minutes, hours) * 60
    real = (hour <= 24) & (minute < 60) & (second < 61)
    seconds = np.where(real, hour * 3600 + minute * 60 + second - zone, np.nan)
    return seconds[distinct.indices.to_numpy()], bool(zone.any())

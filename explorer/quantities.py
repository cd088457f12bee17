"""A column's numbers and dates as text in the column's own terms, and typed text as a value."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np

from explorer.clock import clock_seconds, clock_text, in_minutes
from explorer.columns import SECONDS_A_DAY
from explorer.currencies import is_currency, with_currency
from explorer.number_format import number, rounded
from explorer.schema import Column
from explorer.text import quoted

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")


def has_notation(column: Column) -> bool:
    """Whether a column's numbers print as more than digits: a time, money or a percent."""
    return bool(column.clock or column.unit == "%" or is_currency(column.unit))


def value_text(column: Column, value: float) -> str:
    """A number or a date, with every digit: 2.45, £1,200.50, 12.5%, 0:25:00 or Q4 2023."""
    if column.kind == "date":
        return _date_text(column, value)
    if not has_notation(column) or not abs(value) < 1e15:
        return number(value)
    if column.clock:
        return clock_text(value, column.clock)
    digits = Decimal(number(value))
    if column.unit == "%":
        return f"{digits.scaleb(2 if column.percent == 'fraction' else 0):f}%"
    cents = ".2" if digits.as_tuple().exponent == -1 else ""
    return ("-" if value < 0 else "") + with_currency(f"{abs(digits):,{cents}f}", column.unit)


def statistic(column: Column, value: float, digits: int = 4) -> str:
    """A mean or the like of a column's numbers, to about `digits` digits."""
    if not has_notation(column) or not 0 < abs(value) < 1e15:
        return value_text(column, 0.0) if value == 0 else rounded(value, digits)
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    if column.clock in ("hh:mm", "h:mm") and digits <= 4 and abs(value) >= 600:
        return value_text(column, round(value / 60) * 60.0)
    if column.clock and abs(value) >= 60:
        decimals = digits - 4 if abs(value) < 3600 else digits - 5
    elif is_currency(column.unit) and decimals == 1:
        decimals = 2  # Rounding to tenths would print a cent that is not there.
    return value_text(column, float(round(value, max(decimals, 0))))


def error_text(column: Column, size: float, digits: int = 4) -> str:
    """An error or a spread. Between times of day it is a duration."""
    return statistic(
        replace(column, clock="h:mm:ss") if column.clock == "hh:mm" else column, size, digits
    )


def bare_unit(column: Column, squared: bool = False) -> str:
    """The unit of the engine's numbers for a column, such as "$" or "seconds²"; empty if none."""
    unit = "seconds" if column.clock else column.unit
    if not unit or (unit == "%" and column.percent == "fraction"):
        return ""
    if not squared:
        return unit
    return f"{unit}²" if unit.isalpha() or len(unit) == 1 else f"({unit})²"


def squared_text(column: Column, size: float, digits: int = 4) -> str:
    """An impurity or a gain, with its unit if the target `column` has one: "1,200 kg²"."""
    unit = bare_unit(column, squared=True) if column.kind == "number" else ""
    return f"{rounded(size, digits)} {unit}".rstrip()


def squared_note(column: Column) -> str:
    """The sentence that gives the unit of a regression's squared errors."""
    unit = bare_unit(column, squared=True) or f"the unit of {quoted(column.name)}, squared"
    fraction = column.unit == "%" and column.percent == "fraction"
    return f"Squared errors are in {unit}{', with 25% as 0.25' if fraction else ''}."


def period_start(column: Column, seconds: float, later: bool = False) -> float:
    """The start of the column's month or quarter that holds `seconds`, or of the one after."""
    month = np.datetime64(math.floor(seconds), "s").astype("datetime64[M]")
    length = 3 if column.period == "quarter" else 1
    month += (length if later else 0) - month.astype(np.int64) % length
    return float(month.astype("datetime64[s]").astype(np.int64))


def typed_value(column: Column, text: str) -> float:
    """The value of text as `value_text` writes it, or of a plain number. NaN if it is neither."""
    text = text.strip().replace("−", "-").replace("∞", "inf")
    if column.kind == "date":
        return _typed_date(text)
    if column.clock and "inf" not in text:
        seconds = clock_seconds(text, in_minutes(column.clock))
        return math.nan if seconds is None else seconds
    digits = text.replace(column.unit, "", 1).replace(" ", "") if column.unit else text
    # Where commas are decimal marks, only the printed form, with its unit, groups by them.
    if _GROUPED.fullmatch(digits) and (column.decimal != "comma" or column.unit in text != digits):
        digits = digits.replace(",", "")
    if column.unit == "%" and column.percent == "fraction" and "%" in text:
        digits += "e-2"
    with suppress(ValueError):
        return float(digits)
    return math.nan


def example_text(column: Column) -> str:
    """What `typed_value` takes, to complete "Use …"."""
    if column.kind == "date":
        return "a date such as 2024-03-31"
    if column.clock:
        seconds = 60_000 if column.clock == "hh:mm" else 1500
        return f"a time such as {clock_text(seconds, column.clock)}"
    return f"a number such as {'41.5%' if column.unit == '%' else '41.5'}"


def _date_text(column: Column, seconds: float) -> str:
    day, time = str(np.datetime64(round(seconds * 1e6), "us")).split("T")
    if column.has_time or seconds % SECONDS_A_DAY:
        return f"{day} {time.rstrip('0').rstrip('.').removesuffix(':00')}"
    if column.period and seconds == period_start(column, seconds):
        year, month = day[:-6], int(day[-5:-3]) - 1
        return f"{_MONTHS[month] if column.period == 'month' else f'Q{month // 3 + 1}'} {year}"
    return day


def _typed_date(text: str) -> float:
    starts = {name: i + 1 for i, name in enumerate(_MONTHS)} | {"Q1": 1, "Q2": 4, "Q3": 7, "Q4": 10}
    label, _, year = text.title().partition(" ")
    with suppress(ValueError):
        moment = datetime.fromisoformat(
            f"{year}-{starts[label]:02}-01" if label in starts else text
        )
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return math.nan

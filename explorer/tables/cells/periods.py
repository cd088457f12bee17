"""Labels of months and quarters, such as Dec-23 and Q4 2023. Each is read as its first day."""

import re

from explorer.schema import Period
from explorer.tables.cells.distinct import DistinctCells

_MONTH_NAMES = (
    "jan january januar janvier ene enero",
    "feb february februar février febrero",
    "mar march märz mär mrz mars marzo",
    "apr april avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember décembre dic diciembre",
)
MONTHS = {name: i + 1 for i, names in enumerate(_MONTH_NAMES) for name in names.split()}
_LAST_SHORT_YEAR = 49
"""A two-digit year up to this one is in the 2000s."""

_YEAR, _NAME = r"(?P<year>(?:1[6-9]|2[01])\d\d)", r"(?P<name>[a-zäéû]{3,10})"
_SHORT_YEAR = r"(?P<year>(?:1[6-9]|2[01])?\d\d)"
_LABELS = [
    re.compile(pattern, re.ASCII).fullmatch
    for pattern in (
        rf"{_NAME}(?:[-/]| ?['’])(?P<year>\d\d)",  # Dec-23. With a space, 23 is likelier a day.
        rf"{_NAME}[-/.,]? ?{_YEAR}",  # December 2023
        rf"{_YEAR}[-/ ]{_NAME}",  # 2023-Dec
        rf"{_YEAR}(?:[-/]|-?m)(?P<month>\d\d)",  # 2023-12 and 2023M12
        rf"(?P<month>\d\d)[-/]{_YEAR}",  # 12/2023
        rf"q(?P<quarter>[1-4])(?:[-/ ]| ?['’]){_SHORT_YEAR}",  # Q4 2023
        rf"(?P<quarter>[1-4])q[- ]?{_SHORT_YEAR}",  # 4Q23
        rf"{_YEAR}[-/ ]?q(?P<quarter>[1-4])",  # 2023Q4
    )
]


def full_year(digits: str) -> int:
    """A year of four digits or two."""
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year <= _LAST_SHORT_YEAR else 1900)


def first_month(text: str) -> tuple[int, int] | None:
    """The year and month in which a labelled month or quarter starts."""
    text = text.lower()
    found = next(filter(None, (label(text) for label in _LABELS)), None)
    if found is None:
        return None
    part = found.groupdict()
    if "quarter" in part:
        month = 3 * int(part["quarter"]) - 2
    else:
        month = MONTHS.get(part["name"], 0) if "name" in part else int(part["month"])
    return (full_year(part["year"]), month) if 1 <= month <= 12 else None


def period_of(labels: list[str]) -> Period:
    """What the labels name, if they are all months or all quarters."""
    if not labels or not all(map(first_month, labels)):
        return ""
    quarters = ["q" in label.lower() for label in labels]
    return "quarter" if all(quarters) else "" if any(quarters) else "month"


def may_be_days(cells: DistinctCells) -> bool:
    """Whether Dec-23 is a day with no year: the numbers run through a month, and never past 31."""
    found = [re.fullmatch(r"[^\W\d]{3,}[-/](\d\d)", text) for text in cells.sample]
    numbers = [int(match[1]) for match in found if match]
    return bool(numbers) and 1 <= min(numbers) <= 10 and 28 <= max(numbers) <= 31

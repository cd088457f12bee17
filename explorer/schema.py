"""The words that every layer shares: columns, criteria, conditions, notices and the one error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["number", "category", "date", "text"]
ValueKind = Literal["number", "date", "text", "truth"]
Percent = Literal["fraction", "points"]
Counts = Literal["spreadsheet days", "unix seconds", "unix milliseconds"]
Clock = Literal["", "hh:mm", "h:mm:ss", "h:mm", "m:ss", "[h:]m:ss"]
Period = Literal["", "month", "quarter"]
Task = Literal["classification", "regression"]
Criterion = Literal["gini", "entropy", "squared_error"]

UNSEEN = -1
"""The code of a category that is not among a column's levels."""


class ExplorerError(ValueError):
    """A problem that the user can fix. The message says where, why and what to do."""


@dataclass(frozen=True)
class CriterionInfo:
    """What every layer needs to know of a criterion, short of its formula."""

    task: Task
    code: int
    """How the kernels know it."""
    label: str
    """As it is written within a sentence."""
    short: str
    """As it is written on a node."""
    unit: str = ""

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]


CRITERIA: dict[Criterion, CriterionInfo] = {
    "gini": CriterionInfo("classification", 0, "Gini", "gini"),
    "entropy": CriterionInfo("classification", 1, "entropy", "entropy", "bits"),
    "squared_error": CriterionInfo("regression", 2, "squared error", "MSE"),
}
"""The first of each task is its default."""


def criterion_info(name: Criterion) -> CriterionInfo:
    """The row of `CRITERIA`, or an error that lists them."""
    if name not in CRITERIA:
        raise ExplorerError(f"There is no criterion {name!r}. Use {' or '.join(CRITERIA)}.")
    return CRITERIA[name]


def criteria_for(task: Task) -> tuple[Criterion, ...]:
    """The criteria that suit a task, with its default first."""
    return tuple(name for name, info in CRITERIA.items() if info.task == task)


def suited_criterion(name: Criterion, task: Task) -> Criterion:
    """`name` if it suits the task, and else the task's default."""
    return name if criterion_info(name).task == task else criteria_for(task)[0]


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, as plain text (never Markdown)."""

    text: str
    warning: bool = False
    topic: str = ""
    """Lets a page put the remedy beside the notice, such as "imbalance"."""
    columns: tuple[str, ...] = ()
    """The columns that the remedy applies to."""


@dataclass(frozen=True)
class Writing:
    """What it took to read a column of the training file. Exported code does the same."""

    cells: tuple[tuple[str, str | None], ...] = ()
    """Whole cells, each with the level or plain number that it means; None is missing."""
    replacements: tuple[tuple[str, str], ...] = ()
    """Made in turn, they leave a plain number: "$" and "," become nothing."""
    layouts: tuple[str, ...] = ()
    """Of dates that are not ISO text, as `tables.cells.date_layouts` describes."""
    zoned: bool = False
    """Whether times name their zone."""
    zones: tuple[tuple[str, str], ...] = ()
    """Endings that spell out a zone, each with its offset: " GMT+2" is "+02:00"."""
    counts: Counts | None = None
    """What a date that is written as a number counts."""
    sheet_fractions: bool = False
    """Whether a workbook held only fractions, which it may have shown as percents."""


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """One operation of a formula. `tables.formulas.operations` lists them."""

    op: str
    kind: ValueKind
    arguments: tuple["Expression", ...] = ()
    value: Any = None
    """A constant, a `Column` of the file, or the table of an operation that has one."""
    levels: tuple[str, ...] = ()
    """The pieces of text that it is known to give."""
    ordered: bool = False
    depth: int = 0


@dataclass(frozen=True)
class Formula:
    """How a column is worked out from those of a file."""

    steps: tuple[str, ...]
    """The formulas that it takes, its own last."""
    inputs: tuple["Column", ...]
    """The file's columns that those use."""
    expression: Expression = field(compare=False)


@dataclass(frozen=True)
class Column:
    """How a column's cells become the float64 values that the engine sees.

    A number is itself, a date is seconds since 1970, a category is its position in `levels`
    (or `UNSEEN`), and a missing cell is NaN.
    """

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    ordered: bool = False
    has_time: bool = False
    """Whether a date column has times of day."""
    decimal: str = ""
    """How a new file's 1,234 is read if that file gives no hint: "point", "comma" or unknown."""
    date_order: str = ""
    """Likewise for 03/04/2024: "day-first", "month-first" or unknown."""
    unit: str = ""
    """What stood beside the numbers, such as "$" or "kg"."""
    percent: Percent = "fraction"
    """Whether the cell 25% is 0.25, as a workbook stores it, or 25 points."""
    shorthand: bool = False
    """Whether 3K and 3B are amounts even with no currency beside them."""
    clock: Clock = ""
    """How numbers that are seconds are written: "hh:mm" is a time of day, the rest durations."""
    period: Period = ""
    """What the dates stand for, if each is the first day of a month or quarter so labelled."""
    formula: Formula | None = field(default=None, repr=False)
    """For a column that no file holds, so that whatever has the column can work it out."""
    writing: Writing = field(default=Writing(), compare=False, repr=False)
    observed: Callable[[], Sequence[float]] = field(default=tuple, compare=False, repr=False)
    """Gives the table's values, rising, where known. A threshold is never rounded across one."""


@dataclass(frozen=True)
class Threshold:
    """`value <= threshold` goes left."""

    column: Column
    threshold: float
    gap: float = 0.0
    """Distance between the training values on either side; it sets how many digits to show."""
    missing_left: bool = False
    saw_missing: bool = False
    strict: bool = False
    """Whether it is worded "< t", as XGBoost asks it, for a `t` just above the threshold."""


@dataclass(frozen=True)
class Subset:
    """The level codes in `left` go left, those in `right` go right, any other is unseen."""

    column: Column
    left: tuple[int, ...]
    right: tuple[int, ...]
    unseen_left: bool = False
    missing_left: bool = False
    saw_missing: bool = False


@dataclass(frozen=True)
class IsMissing:
    """A missing value goes left and any other goes right."""

    column: Column


Condition = Threshold | Subset | IsMissing
"""A node's question. Yes is always the left branch."""

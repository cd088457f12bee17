"""Rules, questions and rates in plain words, for a reader who does not know trees.

"tenure <= 15.5" becomes "tenure ≤ 15", and "smoke > 0.5" becomes "smoke = 1". Each text is true of
every row of the table, and of the values `beside` it. Everything returned is plain text.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from explorer.cart.model import Model
from explorer.columns import Observed
from explorer.explain.rules import (
    Constraint,
    Interval,
    Rule,
    completed,
    constraint_text,
    is_range,
)
from explorer.explain.wording import NAME_LETTERS, cell, level_names, predicate, shown_threshold
from explorer.number_format import percent
from explorer.schema import UNSEEN, Column, Condition, IsMissing, Subset, Threshold
from explorer.text import joined, shortened

_YES_AND_NO = (("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1", "0"))
_BARE = re.compile(r"yes|no|y|n|true|false|t|f|[-+]?[0-9.]+", re.IGNORECASE)
"""Levels that mean nothing without their column's name."""
_NEGATIVE = re.compile(r"(no|not|non|none|never|false)(\b|_)", re.IGNORECASE)
_VERB = re.compile(r"([Hh]as|[Ii]s)(?:[ _.]+|(?=[A-Z]))(\w.*)")
_SIGNS = {False: ("≤", ">", "<"), True: ("<", "≥", "≤")}
"""By `Threshold.strict`: before an upper end, before a lower end, and after a lower end."""
FEW_LEVELS = 3
"""Up to this many are named, even where naming the others would be shorter."""


class Asked(NamedTuple):
    """A question in two parts, which a card may wrap apart."""

    subject: str
    test: str
    yes_left: bool = True
    """False where the question is put the other way round, to spare a double negative."""

    @property
    def text(self) -> str:
        return f"{self.subject} {self.test}".strip()


def plain_rule(rule: Rule, most: int | None = None) -> str:
    """A rule such as "tenure is 6 to 15 and smoke = 1", naming `most` levels of a category."""
    return " and ".join(plain_constraint(part, most) for part in rule.values()) or "every row"


def plain_constraint(constraint: Constraint, most: int | None = None, *beside: float) -> str:
    """One part of a rule, in words that also read true of the values `beside`."""
    if isinstance(constraint, Interval):
        return completed(constraint, _interval_text(constraint, beside), beside)
    column, count = constraint.column, constraint.count
    if count in (0, len(column.levels)) or is_range(constraint):
        return constraint_text(constraint, most, *beside)
    if count <= FEW_LEVELS or 2 * count <= len(column.levels):
        text = _one_of(column, constraint.codes, most).text
    else:
        names = joined(level_names(column, constraint.excluded, most), "or")
        text = f"{column.name} is other than {names}"
        if constraint.saw_missing and not constraint.missing:
            text += " (and is not missing)"
    return completed(constraint, text, beside)


def plain_question(
    condition: Condition, most: int | None = None, letters: int = NAME_LETTERS, *beside: float
) -> Asked:
    """What a node asks, never as a negative. It leaves missing values to the branch labels."""
    column = condition.column
    if isinstance(condition, IsMissing):
        return Asked(column.name, predicate(condition))
    if isinstance(condition, Threshold):
        if not (_all_whole(column, beside) and math.isfinite(condition.threshold)):
            return Asked(
                column.name, f"{_SIGNS[condition.strict][0]} {shown_threshold(condition, *beside)}"
            )
        if _is_flag(column, beside) and 0 <= condition.threshold < 1:
            return _flag(column, True, cell(column, 1))._replace(yes_left=False)
        return Asked(column.name, _at_most(column, math.floor(condition.threshold), beside))
    exact = predicate(replace(condition, saw_missing=False), most, letters)
    if exact.startswith("<="):
        return Asked(column.name, "≤" + exact.removeprefix("<="))
    yes_left = _asks_for_left(condition) if UNSEEN not in beside else not condition.unseen_left
    codes = condition.left if yes_left else condition.right
    return _one_of(column, codes, most, letters)._replace(yes_left=yes_left)


def class_phrase(model: Model, code: int, letters: int = NAME_LETTERS) -> str:
    """A class as it follows a percent: "setosa", but "churn" for Yes and "churn = No" for No."""
    name, target = model.classes[code], shortened(model.target.name, letters)
    # F is False beside T, but only a letter among grades, or beside M.
    is_letter = name.lower() in ("y", "n", "t", "f") and not all(map(is_bare, model.classes))
    if not target or is_letter or not is_bare(name):
        return shortened(name, letters, model.classes)
    return target if code == _yes_code(model.classes) else f"{target} = {name}"


def rate_text(model: Model, rate: float, code: int, letters: int = NAME_LETTERS) -> str:
    """A class's rate, such as "47% churn" or "53% “No”", for a picture that names the target."""
    phrase = class_phrase(model, code, letters)
    said = f"“{model.classes[code]}”" if _is_equation(model, code, phrase) else phrase
    return f"{percent(rate)} {said}"


def rate_phrase(model: Model, code: int) -> str:
    """What follows a percent in a sentence: "churn", or "with churn = No"."""
    phrase = class_phrase(model, code)
    return f"with {phrase}" if _is_equation(model, code, phrase) else phrase


def _is_equation(model: Model, code: int, phrase: str) -> bool:
    return phrase.endswith(f" = {model.classes[code]}")


def is_bare(level: str) -> bool:
    """Whether a level, like "Yes" or "2", says nothing without its column's name."""
    return bool(_BARE.fullmatch(level))


def _yes_code(levels: Sequence[str]) -> int | None:
    """Which of two levels means yes, if they mean yes and no."""
    pair = tuple(level.lower() for level in levels[:3])
    return 0 if pair in _YES_AND_NO else 1 if pair[::-1] in _YES_AND_NO else None


def _asks_for_left(split: Subset) -> bool:
    """Whether to name the left levels: the fewer, or of as many, those that are no negative."""

    def cost(codes: Sequence[int]) -> tuple[int, bool]:
        levels = split.column.levels
        means_no = _yes_code(levels) not in (None, *codes)
        return len(codes), means_no or any(_NEGATIVE.match(levels[code]) for code in codes)

    return cost(split.left) <= cost(split.right)


def _one_of(
    column: Column, codes: Sequence[int], most: int | None, letters: int = NAME_LETTERS
) -> Asked:
    names = level_names(column, codes, most, letters)
    if len(codes) == 1 and (yes := _yes_code(column.levels)) is not None:
        return _flag(column, codes[0] == yes, names[0])
    verb = "=" if len(codes) == 1 and is_bare(names[0]) else "is"
    return Asked(column.name, f"{verb} {joined(names, 'or')}")


def _flag(column: Column, yes: bool, value: str) -> Asked:
    """One side of a yes-or-no column. Only a name with its own verb can become a sentence."""
    if not (match := _VERB.fullmatch(column.name)):
        return Asked(column.name, f"= {value}")
    verb, rest = match[1].lower(), match[2].replace("_", " ")
    negation = "" if yes else {"has": "no ", "is": "not "}[verb]
    return Asked(f"{verb} {negation}{rest}", "")


def _all_whole(column: Column, beside: Sequence[float]) -> bool:
    # A time or a percent is not printed as the number that it is.
    counts = column.kind == "number" and not column.clock and column.unit != "%"
    known = counts and isinstance(column.observed, Observed) and column.observed.whole
    return known and all(math.isnan(value) or float(value).is_integer() for value in beside)


def _is_flag(column: Column, beside: Sequence[float]) -> bool:
    values = column.observed()
    return not any(v < 0 or v > 1 for v in (values[0], values[-1], *beside))


def _at_most(column: Column, high: int, beside: Sequence[float]) -> str:
    none = high == 0 and not any(value < 0 for value in (column.observed()[0], *beside))
    return f"{'=' if none else '≤'} {cell(column, high)}"


def _interval_text(interval: Interval, beside: Sequence[float]) -> str | None:
    column, above, up_to = interval.column, interval.above, interval.up_to
    splits = [split for split in (above, up_to) if split]
    if not splits:
        return None
    if _all_whole(column, beside) and all(math.isfinite(split.threshold) for split in splits):
        return _whole_text(interval, beside)
    low = above and shown_threshold(above, *beside)
    high = up_to and shown_threshold(up_to, *beside)
    below, over, after = _SIGNS[interval.strict]
    if low and high:
        return f"{low} {after} {column.name} {below} {high}"
    return f"{column.name} {over} {low}" if low else f"{column.name} {below} {high}"


def _whole_text(interval: Interval, beside: Sequence[float]) -> str:
    column, name = interval.column, interval.column.name
    if interval.above and interval.up_to:
        first, last = (math.floor(interval.low) + 1, math.floor(interval.high))
        if first == last:
            return f"{name} = {cell(column, first)}"
        return f"{name} is {cell(column, first)} to {cell(column, last)}"
    yes = interval.above is not None
    end = math.floor(interval.low if yes else interval.high)
    if end == 0 and _is_flag(column, beside):
        return _flag(column, yes, cell(column, int(yes))).text
    return f"{name} > {cell(column, end)}" if yes else f"{name} {_at_most(column, end, beside)}"

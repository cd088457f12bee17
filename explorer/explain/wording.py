"""Values and questions as people read them. Everything returned is plain text."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from explorer.cart.model import Model
from explorer.cart.tree import Stop, Tree
from explorer.columns import SECONDS_A_DAY
from explorer.number_format import WRITTEN_OUT_BELOW, digits_for, number
from explorer.quantities import has_notation, period_start, statistic, value_text
from explorer.schema import UNSEEN, Column, Condition, IsMissing, Threshold
from explorer.text import joined, shortened

WHY_A_LEAF = {
    Stop.PURE: "all its rows have the same answer",
    Stop.MAX_DEPTH: "the depth limit was reached",
    Stop.TOO_FEW_ROWS: "it has too few rows to split",
    Stop.NO_ALLOWED_SPLIT: "no question divides its rows into large enough groups",
    Stop.NO_GAIN: "no question makes its rows less mixed",
    Stop.SMALL_GAIN: "the best question gains too little",
    Stop.MAX_LEAVES: "the limit on leaves was reached",
    Stop.PRUNED: "the questions below it were pruned",
    Stop.MERGED: "the leaves below it predicted alike and were merged",
    Stop.BY_HAND: "it was made a leaf by hand",
    Stop.FOREIGN: "the library that grew the tree stopped here",
}
"""Each completes "This node is a leaf because …"."""

_ANSWERS = ("yes", "no", "true", "false")
_TRIES = [(digits, 1) for digits in range(6)] + [(digits, 45) for digits in range(3, 18)]
"""Significant digits, and the percent of the gap by which such a number may miss a threshold."""
NAME_LETTERS = 60
"""The room for one category in a list that is cut short."""
GROUPED_FROM = 1e6
"""Nobody can count more digits at a glance, so such a threshold gets separators."""


def cell(column: Column, value: float) -> str:
    """An engine value as it stood in the table."""
    if math.isnan(value):
        return "missing"
    if column.kind in ("number", "date"):
        return value_text(column, value)
    return "a new category" if value == UNSEEN else column.levels[int(value)]


def shown_threshold(split: Threshold, *beside: float) -> str:
    """The threshold as text that reads true of the table's rows, and of the values `beside`."""
    column, value = split.column, shown_value(split, *beside)
    # Where commas are decimal marks, a grouped number could not be typed back.
    is_plain = column.kind == "number" and not has_notation(column) and column.decimal != "comma"
    if is_plain and GROUPED_FROM <= abs(value) < WRITTEN_OUT_BELOW:
        return f"{Decimal(number(value)):,f}"
    return cell(column, value)


def shown_value(split: Threshold, *beside: float) -> float:
    """The shortest number near the threshold that sends those same values the same way."""
    exact, values = split.threshold, (*beside, *_neighbours(split))
    alike = (x for x in _roundings(split) if all(reads_true(split, x, v) for v in values))
    return next(alike, exact)


def reads_true(split: Threshold, shown: float, values: Any) -> Any:
    """Whether the question with the threshold `shown` sends each value as the tree does."""
    return (values < shown if split.strict else values <= shown) == (values <= split.threshold)


def signs(strict: bool) -> tuple[str, str]:
    """How a value compares with a shown threshold, on the yes side and on the no side."""
    return ("<", ">=") if strict else ("<=", ">")


def crowding_values(split: Threshold) -> list[float]:
    """The table's values that a model must keep to show this threshold as it is shown now."""
    if shown_value(split) == next(_roundings(split), split.threshold):
        return []
    return list(filter(math.isfinite, _neighbours(split)))


def _neighbours(split: Threshold) -> list[float]:
    """The table's last value that answers yes and its first that answers no, where known."""
    values = split.column.observed()
    at = bisect_right(values, split.threshold)
    return [float(value) for value in values[max(at - 1, 0) : at + 1]]


def _roundings(split: Threshold) -> Iterator[float]:
    """Stand-ins for the threshold, best first: within 1% of the gap, if a short one is."""
    exact, slack = split.threshold, split.gap / 100 if math.isfinite(split.gap) else 0.0
    if split.column.clock and math.isfinite(exact):
        # Between 16:39 and 16:40, the former says it as well as 16:39:30 does.
        steps = (1,) if split.column.clock.endswith("ss") else (60, 1)
        floors = (float(exact // step * step) for step in steps)
        yield from (x for x in floors if exact - x <= split.gap / 2)
        rounder = (round(exact, decimals) for decimals in range(7))
        yield from (x for x in rounder if abs(x - exact) <= slack)
        yield _to_the_microsecond(exact)
        return
    if split.column.kind != "date":
        for digits, reach in _TRIES:
            x = float(f"{exact:.{digits}g}") if digits else 0.0
            if abs(x - exact) <= reach * slack:
                yield x
                yield from _short_of_value(split, x)
        return
    if split.column.period:
        yield period_start(split.column, exact)
    if not split.column.has_time:
        yield exact // SECONDS_A_DAY * SECONDS_A_DAY
    rounder = (float(round(exact / step) * step) for step in (SECONDS_A_DAY, 3600, 60, 1))
    yield from (x for x in rounder if abs(x - exact) <= slack)
    yield _to_the_microsecond(exact)


def _short_of_value(split: Threshold, value: float) -> Iterator[float]:
    """69, 69.9 and so on, if only a rounding error keeps the threshold below the table's 70."""
    match _neighbours(split):
        case [low, high] if high == value and 0 < high - split.threshold < (high - low) / 1000:
            written = Decimal(repr(high)).normalize()
            last_place = min(int(written.as_tuple().exponent), 0)
            yield from (float(written - Decimal(10) ** (last_place - more)) for more in range(3))


def _to_the_microsecond(seconds: float) -> float:
    """Seconds rounded down to what is printed of a time."""
    micros = round(seconds * 1e6)
    return (micros - (micros / 1e6 > seconds)) / 1e6


def level_names(
    column: Column, codes: Sequence[int], most: int | None = None, letters: int = NAME_LETTERS
) -> list[str]:
    """The levels' names. With `most`, the rest are counted and each is cut to `letters`."""
    if most is None:
        return [_set_off(column.levels[code]) for code in codes]
    named = codes[:most] if len(codes) > most + 1 else codes
    names = [_set_off(shortened(column.levels[code], letters, column.levels)) for code in named]
    return [*names, f"{len(codes) - most} more"] if len(named) < len(codes) else names


def _set_off(name: str) -> str:
    """A level in quotes if, like "Student, part time", it would read as two in a list."""
    return f"“{name}”" if ", " in name or " or " in name else name


def level_list(column: Column, codes: Sequence[int], most: int | None = None) -> str:
    """Levels as a list in words, such as "red, green or blue"."""
    return joined(level_names(column, codes, most), "or")


def verb_for(column: Column, codes: Sequence[int]) -> str:
    """The word before a list of levels: "colour is red", but "smoker = no"."""
    is_answer = len(codes) == 1 and column.levels[codes[0]].lower() in _ANSWERS
    return "=" if is_answer else "is"


def statement(column: Column, value: float) -> str:
    """One cell as a statement, such as "age is 30" or "smoker = no"."""
    verb = verb_for(column, [int(value)]) if column.levels and value >= 0 else "is"
    return f"{column.name} {verb} {cell(column, value)}"


def predicate(condition: Condition, most: int | None = None, letters: int = NAME_LETTERS) -> str:
    """A question without its column's name, such as "<= 2.45 or missing" or "is not red"."""
    if isinstance(condition, IsMissing):
        return "is missing"
    also = ["missing"] if condition.saw_missing and condition.missing_left else []
    if isinstance(condition, Threshold):
        return f"{signs(condition.strict)[0]} {joined([shown_threshold(condition), *also], 'or')}"

    def either(codes: Sequence[int], *more: str) -> str:
        return joined([*level_names(condition.column, codes, most, letters), *more], "or")

    left, right = condition.left, condition.right
    if condition.column.ordered and len(left) > 1 and left == tuple(range(len(left))):
        return f"<= {either(left[-1:], *also)}"
    if len(left) <= len(right):
        return f"{verb_for(condition.column, left)} {either(left, *also)}"
    if not condition.saw_missing:
        return f"is not {either(right)}"
    # "Is not red or missing" can be read both ways.
    return f"is not {either(right)} ({'or is' if also else 'nor'} missing)"


def question(condition: Condition, most: int | None = None) -> str:
    """What a node asks. Yes is the left branch."""
    return f"{condition.column.name} {predicate(condition, most)}"


def branch_label(tree: Tree, child: int) -> str:
    """Yes or no, and whether missing values come this way, where training rows had any."""
    parent = int(tree.parent[child])
    left = child == parent + 1
    word = "yes" if left else "no"
    if not tree.saw_missing[parent] or isinstance(tree.condition(parent), IsMissing):
        return word
    return f"{word} or missing" if tree.missing_go_to_left[parent] == left else word


def answer(model: Model, node: int) -> str:
    """What a node predicts."""
    if model.task == "classification":
        return model.classes[model.answers[node]]
    text = like_answer(model, node, float(model.answers[node]))
    return f"+{text}" if model.boosted and model.answers[node] > 0 else text


def like_answer(model: Model, node: int, value: float) -> str:
    """A value of the target, to as many digits as tell the node's mean from other leaves'."""
    mean, spread = float(model.answers[node]), math.sqrt(model.tree.impurity[0])
    digits, text = digits_for(mean, spread), partial(statistic, model.target)
    if model.tree.is_leaf[node]:
        noise, means = spread * 1e-12 + abs(mean) * 1e-14, model.leaf_answers
        below, above = bisect_left(means, mean - noise), bisect_right(means, mean + noise)
        rivals = [*means[max(below - 1, 0) : below], *means[above : above + 1]]
        while digits < 17 and any(text(x, digits) == text(mean, digits) for x in rivals):
            digits += 1
    return text(value, digits)

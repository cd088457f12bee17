"""The fixed set of operations that every formula comes down to, and their meaning on arrays.

Every value is a float64, and NaN is missing. A date is seconds since 1970, a condition is 1 or 0,
and text is a code. The SQL and Python exports each have a twin of `OPERATIONS`.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.columns import SECONDS_A_DAY
from explorer.schema import Expression, ValueKind

LARGEST = 1e308
"""Past this, a number counts as infinite, which arithmetic treats as missing."""
LARGEST_EXPONENT = 700
"""A power whose natural logarithm is further from 0 is missing: databases refuse such numbers."""


def _strict(function: Callable[..., Any]) -> Callable[..., Floats]:
    """`function`, but missing wherever an argument is."""

    def strict(first: Floats, second: Floats = np.zeros(())) -> Floats:  # noqa: B008
        return np.where(np.isnan(first) | np.isnan(second), np.nan, function(first, second))

    return strict


def _power(base: Floats, exponent: Floats) -> Floats:
    within = np.abs(exponent * np.log(np.abs(base))) < LARGEST_EXPONENT
    return np.where(np.where(base == 0, exponent >= 0, within), base**exponent, np.nan)


def _whole(seconds: Floats, unit: str) -> np.ndarray:
    """Whole days, months or years since 1970."""
    days = np.floor(np.nan_to_num(seconds) / SECONDS_A_DAY).astype(np.int64)
    return days.astype("datetime64[D]").astype(f"datetime64[{unit}]")


OPERATIONS: dict[str, Callable[..., Floats]] = {
    "finite": lambda x: np.where(np.abs(x) < LARGEST, x, np.nan),
    "number": lambda x: x,
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": lambda a, b: np.where(b == 0, np.nan, a / b),
    "power": _strict(_power),
    "log": lambda x: np.log(np.where(x > 0, x, np.nan)),
    "sqrt": np.sqrt,
    "exp": lambda x: np.exp(np.where(np.abs(x) < LARGEST_EXPONENT, x, np.nan)),
    "abs": np.abs,
    "floor": np.floor,
    "round": lambda x: np.sign(x) * np.floor(np.abs(x) + 0.5) + 0.0,
    "less": _strict(np.less),
    "equal": _strict(np.equal),
    "not": lambda x: 1 - x,
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b),
    "or": lambda a, b: np.where((a == 1) | (b == 1), 1.0, a + b),
    "missing": lambda x: np.isnan(x).astype(np.float64),
    "if": lambda test, yes, no: np.where(test == 1, yes, np.where(test == 0, no, np.nan)),
    "coalesce": lambda a, b: np.asarray(np.where(np.isnan(a), b, a)),
    "year": _strict(lambda x, _: _whole(x, "Y").astype(np.int64) + 1970),
    "month": _strict(lambda x, _: _whole(x, "M").astype(np.int64) % 12 + 1),
    "day": _strict(lambda x, _: (_whole(x, "D") - _whole(x, "M")).astype(np.int64) + 1),
    "weekday": lambda x: (np.floor(x / SECONDS_A_DAY) + 3) % 7 + 1,
    "hour": lambda x: np.floor(x / 3600) % 24,
}
"""Besides these there are "column", "constant", and three that keep a table in their `value`:

- "in": the values that answer yes;
- "bands": the rising edges, each the start of the next of its `levels`;
- "recode": pairs of an old level and a new one. The rest become its second argument.
"""
MAY_OVERFLOW = ("add", "subtract", "multiply", "divide")
"""Their results go through "finite" before anything else uses them."""


def constant(value: float | str | None, kind: ValueKind = "number") -> Expression:
    if isinstance(value, str):
        return Expression("constant", "text", value=value, levels=(value,))
    return Expression("constant", kind, value=None if value is None or math.isnan(value) else value)


def operation(name: str, kind: ValueKind, *given: Expression | float, **more: Any) -> Expression:
    """An operation on these arguments, or its result if they are all constant numbers."""
    arguments = tuple(a if isinstance(a, Expression) else constant(float(a)) for a in given)
    if name in OPERATIONS and all(a.op == "constant" and a.kind != "text" for a in arguments):
        with np.errstate(all="ignore"):
            result = OPERATIONS[name](*(np.array(a.value, dtype=np.float64) for a in arguments))
        return constant(float(OPERATIONS["finite"](result)), kind)
    depth = 1 + max(a.depth for a in arguments)
    return Expression(name, kind, arguments, depth=depth, **more)


def settled(value: Expression) -> Expression:
    """`value`, made missing where its arithmetic overflowed."""
    return operation("finite", "number", value) if value.op in MAY_OVERFLOW else value


def in_order(roots: Iterable[Expression]) -> list[Expression]:
    """Every part of these expressions once, each after its arguments."""
    found: dict[Expression, None] = {}

    def visit(part: Expression) -> None:
        if part not in found:
            for argument in part.arguments:
                visit(argument)
            found[part] = None

    for root in roots:
        visit(root)
    return list(found)

"""The functions that a formula may call, each built from the fixed operations.

A new operation also needs its twins in exports/sql/formulas.py and exports/python_formulas.py.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from explorer.columns import natural_key
from explorer.quantities import value_text
from explorer.schema import Column, Expression
from explorer.tables.formulas.binding import Binder, days_between, listing, negated, parts
from explorer.tables.formulas.operations import constant, operation, settled
from explorer.text import quoted

if TYPE_CHECKING:
    from lark import Tree

MOST_ARGUMENTS = 100
DATE_PARTS = ("year", "quarter", "month", "day", "weekday", "hour")


class Function(NamedTuple):
    usage: str
    bind: Callable[..., Expression]
    """Takes the `Binder` and the parse tree of each argument."""
    fewest: int = 1
    most: int = 1


def _number(name: str, *arguments: Expression | float) -> Expression:
    return operation(name, "number", *arguments)


def _plain(name: str, binder: Binder, *trees: Tree) -> Expression:
    return _number(name, *(settled(binder.amount(tree)) for tree in trees))


def _rounded(value: Expression, decimals: float) -> Expression:
    if not decimals:
        return _number("round", value)
    there, back = ("multiply", "divide") if decimals > 0 else ("divide", "multiply")
    scale = 10.0 ** abs(decimals)
    return _number(back, _number("round", settled(_number(there, value, scale))), scale)


def _round(binder: Binder, tree: Tree, places: Tree | None = None) -> Expression:
    decimals = binder.fixed(places, constant(0)) if places else 0
    if places and decimals not in range(-15, 16):
        binder.fail(places, "The decimals must be a whole number from -15 to 15.")
    return _rounded(settled(binder.amount(tree)), decimals)


def _log_to(base: int, binder: Binder, tree: Tree) -> Expression:
    # Rounded, so that log10(1000) is 3 in every database.
    return _rounded(_number("divide", _plain("log", binder, tree), math.log(base)), 14)


def _ceil(binder: Binder, tree: Tree) -> Expression:
    opposite = settled(_number("subtract", 0, binder.amount(tree)))
    return _number("subtract", 0, _number("floor", opposite))


def _mod(binder: Binder, *trees: Tree) -> Expression:
    value, divisor = (settled(binder.amount(tree)) for tree in trees)
    times = _number("floor", settled(_number("divide", value, divisor)))
    return _number("subtract", value, _number("multiply", times, divisor))


def _choice(name: str, *arguments: Expression) -> Expression:
    """An operation whose result is one of its last two arguments."""
    a, b = arguments[-2:]
    levels = tuple(sorted({*a.levels, *b.levels}, key=natural_key))
    return operation(name, a.kind, *arguments, levels=levels)


def _choices(binder: Binder, *trees: Tree) -> list[Expression]:
    values = binder.alike(trees)
    binder.need_levels(trees[0], *values)
    return values


def _if(binder: Binder, test: Tree, yes: Tree, no: Tree) -> Expression:
    return _choice("if", binder.typed(test, "truth"), *_choices(binder, yes, no))


def _coalesce(binder: Binder, *trees: Tree) -> Expression:
    return reduce(partial(_choice, "coalesce"), _choices(binder, *trees))


def _extreme(lowest: bool, binder: Binder, *trees: Tree) -> Expression:
    values = binder.alike(trees)
    if values[0].kind == "text":
        binder.fail(trees[0], "Text has no order. Use numbers or dates.")

    def better(a: Expression, b: Expression) -> Expression:
        return _choice("if", operation("less", "truth", a, b), *((a, b) if lowest else (b, a)))

    while len(values) > 1:  # In pairs, which keeps the expression shallow.
        values = [*values[2:], better(*values[:2])]
    return values[0]


def _missing(negate: bool, binder: Binder, tree: Tree) -> Expression:
    value = settled(binder.value(tree))
    if value.op == "constant":
        binder.no_column(tree)
    return negated(operation("missing", "truth", value), negate)


def _date_part(name: str, binder: Binder, tree: Tree) -> Expression:
    column = binder.column(tree)
    of_day = name == "hour" and column and column.clock == "hh:mm"
    moment = binder.amount(tree) if of_day else binder.typed(tree, "date")
    if name == "quarter":
        return _number("floor", _number("divide", _number("add", _number("month", moment), 2), 3))
    return _number(name, moment)


def _days_between(binder: Binder, start: Tree, end: Tree) -> Expression:
    return days_between(binder.typed(start, "date"), binder.typed(end, "date"))


def _bands(binder: Binder, tree: Tree, *given: Tree) -> Expression:
    value = settled(binder.value(tree))
    if value.kind != "date":
        value = binder.converted(tree, value, "number")
    trees = [edge for part in given for edge in listing(part)]
    edges = [binder.fixed(edge, value) for edge in trees]
    for edge, (low, high) in zip(trees[1:], pairwise(edges), strict=True):
        if low >= high:
            binder.fail(edge, "The edges must rise. Write a number as 1200.5.")
    dated = value.kind == "date"
    like = value.value if value.op == "column" else Column("", "date" if dated else "number")
    shown = [value_text(like, edge) for edge in edges]
    under, over = ("before", "on") if dated else ("under", "and over")
    middle = (f"{low} to {under} {high}" for low, high in pairwise(shown))
    levels = (f"{under} {shown[0]}", *middle, f"{shown[-1]} {over}")
    if len(set(levels)) < len(levels):
        binder.fail(trees[0], "These edges are too close to tell apart.")
    return operation("bands", "text", value, value=tuple(edges), levels=levels, ordered=True)


def _group(binder: Binder, tree: Tree, *groups: Tree) -> Expression:
    value = binder.typed(tree, "text")
    rest, new = value, dict[str, str]()
    for group in groups:
        named = group.data == "compare" and group.children[1::2] in (["="], ["=="])
        label = binder.literal(parts(group)[0] if named else group)
        if not label or not (named or (group is groups[-1] and new)):
            binder.fail(group, f"Write this as {FUNCTIONS['group'].usage}.")
        if not named:
            rest = constant(label)
            continue
        for member in listing(parts(group)[1]):
            if new.setdefault(level := binder.fixed(member, value), label) != label:
                binder.fail(member, f"{quoted(level)} is in two groups.")
    binder.need_levels(tree, rest)
    others = set(rest.levels) - (new.keys() if rest is value else set())
    levels = tuple(sorted({*new.values(), *others}, key=natural_key))
    return operation("recode", "text", value, rest, value=tuple(new.items()), levels=levels)


def _rename(binder: Binder, tree: Tree) -> Expression:
    if binder.column(tree) is None:
        binder.no_column(tree)
    return binder.value(tree)


FUNCTIONS = {
    **{name: Function(f"{name}(x)", partial(_plain, name)) for name in ("log", "sqrt", "exp")},
    **{f"log{base}": Function(f"log{base}(x)", partial(_log_to, base)) for base in (10, 2)},
    **{name: Function(f"{name}(x)", partial(_plain, name)) for name in ("abs", "floor")},
    "ceil": Function("ceil(x)", _ceil),
    "round": Function("round(x) or round(x, decimals)", _round, 1, 2),
    "power": Function("power(x, exponent)", partial(_plain, "power"), 2, 2),
    "mod": Function("mod(x, divisor)", _mod, 2, 2),
    "min": Function("min(a, b), of one row's values", partial(_extreme, True), 2, 8),
    "max": Function("max(a, b), of one row's values", partial(_extreme, False), 2, 8),
    "if": Function("if(condition, value, other value)", _if, 3, 3),
    "missing": Function("missing(x)", partial(_missing, False)),
    "present": Function("present(x)", partial(_missing, True)),
    "coalesce": Function("coalesce(x, value if missing)", _coalesce, 2, 20),
    "bands": Function("bands(x, 18, 65)", _bands, 2, MOST_ARGUMENTS),
    "group": Function("group(x, 'new' = ('a', 'b'), 'the rest')", _group, 2, MOST_ARGUMENTS),
    **{name: Function(f"{name}(date)", partial(_date_part, name)) for name in DATE_PARTS},
    "days_between": Function("days_between(start, end)", _days_between, 2, 2),
    "rename": Function("rename(column)", _rename),
}
_ALIASES = {
    "log": "ln np.log",
    "sqrt": "np.sqrt",
    "ceil": "ceiling",
    "power": "pow",
    "min": "least",
    "max": "greatest",
    "if": "ifelse iif if_else np.where",
    "missing": "isna is.na isnull isblank ismissing is_missing",
    "present": "notna notnull",
    "coalesce": "ifnull fillna",
    "bands": "band",
}
FUNCTIONS |= {alias: FUNCTIONS[name] for name, more in _ALIASES.items() for alias in more.split()}

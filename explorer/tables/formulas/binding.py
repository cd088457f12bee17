"""Turns a formula's parse tree into typed operations on a table's columns."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import reduce
from typing import TYPE_CHECKING, Any, NoReturn

from explorer.columns import SECONDS_A_DAY
from explorer.quantities import example_text, typed_value
from explorer.schema import Column, Expression, ValueKind
from explorer.tables.cells.distinct import MISSING, level_key, tidy
from explorer.tables.formulas.operations import LARGEST, constant, operation, settled
from explorer.tables.formulas.syntax import FormulaError, literal_text, name_text, parse, unquoted
from explorer.tables.table import match_names
from explorer.text import listed, quoted

if TYPE_CHECKING:
    from lark import Tree

MAX_DEPTH = 80
"""Operations nested in one another, counting those of the earlier steps that a formula uses."""
ANSWERS = ("no", "yes")
"""The levels of a column that holds a condition."""

_TRUTHS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_NOTHING = ("missing", "null", "na", "nan", "none", "blank", "empty")
_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_NOUNS = {"number": "a number", "date": "a date", "text": "text", "truth": "a condition"}


class Binder:
    """Reads one formula. A word that is no column takes its meaning from what stands beside it."""

    def __init__(self, text: str, columns: Mapping[str, Column], functions: Mapping) -> None:
        self.text, self.columns, self.functions = text, columns, functions
        self.used: dict[str, Column] = {}
        self.strangers: list[str] = []
        """A sentence for each piece of text that is compared with a column which never has it."""
        self._exact: dict[tuple[int, int], str] = {}
        self._depth = 0
        self._values: dict[int, Expression] = {}
        """By a tree's `id`. The x of `0 < x < 1` is asked for twice, and again at each nesting."""

    def read(self, start: int, as_condition: bool) -> Expression:
        tree = parse(self.text, start, self.columns)
        result = self.typed(tree, "truth") if as_condition else self.value(tree)
        if not self.used or result.op == "constant":
            if tree.data == "quoted":
                self.no_column(tree)
            self.fail(tree, "This is the same for every row. Use a column in it.")
        return settled(result)

    def exact_text(self, start: int) -> str:
        """The expression with each name spelt in full, so that it reads alike beside any table."""
        text = self.text
        for (first, last), exact in sorted(self._exact.items(), reverse=True):
            text = text[:first] + exact + text[last:]
        return text[start:].strip()

    def fail(self, tree: Tree, why: str) -> NoReturn:
        raise FormulaError(self.text, *_span(tree), why)

    def source(self, tree: Tree) -> str:
        return self.text[slice(*_span(tree))]

    def no_column(self, tree: Tree) -> NoReturn:
        name, names = self.literal(tree) or self.source(tree), {n.lower(): n for n in self.columns}
        close = [names[key] for key in get_close_matches(name.lower()[:60], names, 1)]
        hint = f"Did you mean {quoted(close[0])}?" if close else ""
        hint = hint or f"There are {listed(list(self.columns), 12)}. Text goes in 'quotes'."
        self.fail(tree, f"There is no column {quoted(name)}. {hint}")

    def literal(self, tree: Tree) -> str | None:
        """What a name, a number or a piece of text says, without its quotes."""
        if tree.data in ("text", "quoted"):
            return tidy(unquoted(self.source(tree)))
        plain = tree.data in ("words", "number", "date")
        signed = tree.data == "negate" and parts(tree)[0].data == "number"
        return tidy(self.source(tree)) if plain or signed else None

    def column(self, tree: Tree) -> Column | None:
        """The column that `tree` names, if it names one."""
        if tree.data not in ("words", "quoted"):
            return None
        name = match_names([self.literal(tree) or ""], self.columns)[0]
        if name is None:
            return None
        self._exact[_span(tree)] = name_text(name)
        return self.used.setdefault(name, self.columns[name])

    def is_open(self, tree: Tree) -> bool:
        """Whether `tree` is a literal, whose kind may depend on its neighbour."""
        return self.literal(tree) is not None and self.column(tree) is None

    def is_nothing(self, tree: Tree) -> bool:
        return tree.data == "words" and self.is_open(tree) and self.source(tree).lower() in _NOTHING

    def value(self, tree: Tree) -> Expression:
        """The meaning of `tree`, of whatever kind it has by itself."""
        if id(tree) in self._values:
            return self._values[id(tree)]
        self._depth += 1
        result = self._value(tree) if self._depth <= MAX_DEPTH else None
        self._depth -= 1
        if result is None or result.depth > MAX_DEPTH:
            self.fail(tree, "With the steps that it uses, this is too involved. Simplify it.")
        return self._values.setdefault(id(tree), result)

    def typed(self, tree: Tree, kind: ValueKind) -> Expression:
        """The meaning of `tree` as a value of this kind."""
        if kind == "date" and self.is_open(tree) and tree.data != "words":
            return self.beside(tree, constant(None, "date"))
        return self.converted(tree, self.value(tree), kind)

    def converted(self, tree: Tree, value: Expression, kind: ValueKind) -> Expression:
        if value.kind == kind:
            return value
        if value.op == "constant" and value.value is None:
            return constant(None, kind)
        if (value.kind, kind) == ("truth", "number"):
            return operation("number", "number", value)
        if (value.kind, kind) == ("truth", "text"):
            return operation("if", "text", value, *map(constant, ANSWERS[::-1]), levels=ANSWERS)
        if tree.data == "quoted" and self.is_open(tree):
            self.no_column(tree)
        if kind == "truth" and (answers := _answers(value)):
            return operation("in", "truth", value, value=(answers[1.0],))
        hint = " Compare it with something, as in x > 0." if kind == "truth" else ""
        if not hint and value.op == "column":
            hint = " If it was misread, change the column's kind."
        what = f"{_NOUNS[value.kind]}, but {_NOUNS[kind]} is needed"
        why = f"{quoted(self.literal(tree) or self.source(tree))} is {what}.{hint}"
        raise FormulaError(self.text, *_span(tree), why)

    def amount(self, tree: Tree, value: Expression | None = None) -> Expression:
        """`tree` as a number to calculate with, in which infinity is missing."""
        value = self.converted(tree, value or self.value(tree), "number")
        infinite = value.op in ("column", "if", "coalesce")
        return operation("finite", "number", value) if infinite else value

    def fixed(self, tree: Tree, other: Expression) -> Any:
        """The value of a constant that stands beside `other`."""
        value = self.beside(tree, other)
        if value.op != "constant" or value.value is None:
            self.fail(tree, "A fixed value is needed here.")
        return value.value

    def beside(self, tree: Tree, other: Expression, compared: bool = True) -> Expression:
        """The meaning of `tree` in the kind of `other`, as a literal takes its neighbour's."""
        kind, text = other.kind, self.literal(tree) if self.is_open(tree) else None
        if text is None:
            return settled(self.converted(tree, self.value(tree), kind))
        known = [level for level in other.levels if level_key(level) == level_key(text)]
        if self.is_nothing(tree) and not (kind == "text" and known):
            return constant(None, kind)
        if kind == "text":
            if not known and (answer := _answers(other).get(_TRUTHS.get(text.lower(), math.nan))):
                known = [answer]
            if not text:
                return constant(None, kind)
            if tree.data == "words" and not known:
                self.no_column(tree)
            if compared and other.levels and not known:
                self.strangers.append(
                    f"no row has {quoted(text)}. The values are {listed(other.levels, 12)}"
                )
            text = text if text in known or not known else known[0]
            self._exact[_span(tree)] = literal_text(text)
            return constant(text)
        if kind == "truth" and text.lower() in (truths := _TRUTHS | {"1": 1.0, "0": 0.0}):
            return constant(truths[text.lower()], kind)
        if tree.data == "words" or (kind != "date" and tree.data in ("number", "negate")):
            return self.typed(tree, kind)
        like = (
            other.value
            if other.op == "column"
            else Column("", "date" if kind == "date" else "number")
        )
        number = typed_value(like, text) if kind != "truth" else math.nan
        if not abs(number) < LARGEST:
            if tree.data == "quoted" and not re.search("[0-9]", text):
                self.no_column(tree)
            wanted = "yes or no" if kind == "truth" else example_text(like)
            self.fail(tree, f"{quoted(text)} cannot be read. Use {wanted}.")
        return constant(number, kind)

    def alike(self, trees: Sequence[Tree], compared: bool = False) -> list[Expression]:
        """The meanings of `trees`, all of one kind."""
        firm = {i: settled(self.value(t)) for i, t in enumerate(trees) if not self.is_open(t)}
        if not firm:
            first = next((tree for tree in trees if not self.is_nothing(tree)), trees[0])
            if compared and first.data == "quoted":
                self.no_column(first)
            lead = self.value(first)
        else:
            lead = max(firm.values(), key=lambda value: value.kind != "truth")
        if lead.kind == "truth" and any(tree.data in ("number", "negate") for tree in trees):
            lead = constant(None)
        return [
            self.converted(tree, firm[i], lead.kind)
            if i in firm
            else self.beside(tree, lead, compared)
            for i, tree in enumerate(trees)
        ]

    def _value(self, tree: Tree) -> Expression:
        rule, inner = str(tree.data), parts(tree)
        if column := self.column(tree):
            return expression_of(column)
        match rule:
            case "words" | "quoted" | "text" | "date" | "number":
                return self._literal_value(tree)
            case "brackets":
                if len(inner) > 1:
                    self.fail(tree, "A list can only follow in. Write a number as 1200.5.")
                return self.value(inner[0])
            case "call":
                return self._call(tree)
            case "and" | "or" | "not":
                return operation(rule, "truth", *(self.typed(part, "truth") for part in inner))
            case "negate":
                return operation("subtract", "number", 0, self.amount(inner[0]))
            case "subtract":
                self._refuse_moved_date(tree)
                return self._difference(*inner)
            case "add" | "multiply" | "divide":
                if rule == "add":
                    self._refuse_moved_date(tree)
                return operation(rule, "number", *map(self.amount, inner))
            case "power":
                return operation(rule, "number", *(settled(self.amount(part)) for part in inner))
            case "in" | "not_in":
                return negated(self._among(*inner), rule == "not_in")
            case "is" | "is_not":
                return self._compare(inner[0], "=" if rule == "is" else "!=", inner[1])
            case "between":
                tests = [(inner[0], ">=", inner[1]), (inner[0], "<=", inner[2])]
            case _:
                signs = [_SIGNS.get(str(sign), str(sign)) for sign in tree.children[1::2]]
                tests = list(zip(inner[:-1], signs, inner[1:], strict=True))
        results = (self._compare(*test) for test in tests)
        return reduce(lambda a, b: operation("and", "truth", a, b), results)

    def _literal_value(self, tree: Tree) -> Expression:
        text = self.literal(tree) or ""
        if tree.data == "number":
            if re.match("0[0-9]", text) or not float(text) < LARGEST:
                self.fail(tree, f"{quoted(text)} is not a plain number. Write one as 1200.5.")
            return constant(float(text))
        if tree.data == "date":
            return self.beside(tree, constant(None, "date"))
        if tree.data != "words":
            return self.beside(tree, constant(None, "text"))
        if text.lower() in _TRUTHS:
            return constant(_TRUTHS[text.lower()], "truth")
        return constant(None) if self.is_nothing(tree) else self.no_column(tree)

    def _call(self, tree: Tree) -> Expression:
        name, arguments = self.source(tree).partition("(")[0].strip().lower(), parts(tree)
        if name not in self.functions:
            usual = dict.fromkeys(f.usage.partition("(")[0] for f in self.functions.values())
            self.fail(tree, f"There is no function {quoted(name)}. Use: {', '.join(usual)}.")
        function = self.functions[name]
        if not function.fewest <= len(arguments) <= function.most:
            self.fail(tree, f"Write this as {function.usage}.")
        result: Expression = function.bind(self, *arguments)
        return result

    def _refuse_moved_date(self, tree: Tree) -> None:
        """Refuse a date plus or minus a number, which people write to mean days."""
        sides = (side for side in parts(tree) if side.data == "number" or not self.is_open(side))
        if {self.value(side).kind for side in sides} == {"date", "number"}:
            self.fail(
                tree,
                "A date cannot be moved by a number. One date less another gives the days between "
                "them, as in: end - start > 30",
            )

    def _difference(self, left: Tree, right: Tree) -> Expression:
        sides = left, right
        values = [None if self.is_open(side) else self.value(side) for side in sides]
        if not any(value and value.kind == "date" for value in values):
            return operation("subtract", "number", *map(self.amount, sides, values))
        end, start = (
            self.converted(side, value, "date") if value else self.typed(side, "date")
            for side, value in zip(sides, values, strict=True)
        )
        return days_between(start, end)

    def _among(self, tree: Tree, choices: Tree) -> Expression:
        value = settled(self.value(tree))
        if value.op == "constant":
            self.no_column(tree)
        values = dict.fromkeys(self.fixed(choice, value) for choice in listing(choices))
        return operation("in", "truth", value, value=tuple(values))

    def _compare(self, left: Tree, sign: str, right: Tree) -> Expression:
        if sign in ("=", "!=") and self.is_open(right) and not self.is_open(left):
            text = self.literal(right) or ""
            if self.is_nothing(right) or text in MISSING:
                value = settled(self.value(left))
                if level_key(text) not in map(level_key, value.levels):
                    return negated(operation("missing", "truth", value), sign == "!=")
        a, b = self.alike([left, right], compared=True)
        if a.op == "constant" and sign in ("=", "!="):
            a, b = b, a
        if sign in ("=", "!="):
            if a.kind == "text" and b.op == "constant" and b.value:
                return negated(operation("in", "truth", a, value=(b.value,)), sign == "!=")
            self.need_levels(left, a, b)
            return negated(operation("equal", "truth", a, b), sign == "!=")
        if sign in (">", "<="):
            a, b = b, a
        if a.kind == "text":
            return self._in_rank(left, a, b, negate=sign in ("<=", ">="))
        return negated(operation("less", "truth", a, b), sign in ("<=", ">="))

    def _in_rank(self, tree: Tree, low: Expression, high: Expression, negate: bool) -> Expression:
        """`low < high`, or its opposite, between an ordered category and one of its levels."""
        value, edge = (high, low) if low.op == "constant" else (low, high)
        if not value.ordered or edge.op != "constant" or edge.value not in value.levels:
            self.fail(
                tree,
                "Text has no order, so use = or in. A category that was put in order can be "
                "compared with one of its levels.",
            )
        at = value.levels.index(edge.value)
        between = value.levels[:at] if value is low else value.levels[at + 1 :]
        levels = tuple(level for level in value.levels if (level in between) != negate)
        return operation("in", "truth", value, value=levels)

    def need_levels(self, tree: Tree, *values: Expression) -> None:
        """Refuse free text where its own cells, and not only a test of them, would be passed on."""
        for value in values:
            if value.op == "column" and value.value.kind == "text":
                name = quoted(value.value.name)
                self.fail(tree, f"Column {name} is free text. Change its kind to category first.")


def expression_of(column: Column) -> Expression:
    """What a column's name stands for."""
    if column.formula:
        return column.formula.expression
    kind: ValueKind = "text" if column.kind == "category" else column.kind
    return Expression("column", kind, value=column, levels=column.levels, ordered=column.ordered)


def negated(test: Expression, negate: bool = True) -> Expression:
    return operation("not", "truth", test) if negate else test


def days_between(start: Expression, end: Expression) -> Expression:
    seconds = operation("subtract", "number", end, start)
    return operation("divide", "number", seconds, SECONDS_A_DAY)


def _answers(value: Expression) -> dict[float, str]:
    """The level for 1 and for 0, if the levels are yes and no, or true and false."""
    spelt = {level.lower(): level for level in value.levels}
    for words in (("no", "yes"), ("false", "true")):
        if spelt and spelt.keys() <= set(words):
            return {_TRUTHS[word]: spelt.get(word, word) for word in words}
    return {}


def parts(tree: Tree) -> list[Tree]:
    return [child for child in tree.children if not isinstance(child, str)]


def listing(tree: Tree) -> list[Tree]:
    """The items of a list in brackets, or the one item that stands without them."""
    return parts(tree) if tree.data == "brackets" else [tree]


def _span(tree: Tree) -> tuple[int, int]:
    if tree.data != "call" and not parts(tree):  # A plus before a value is no part of it.
        tokens: list[Any] = tree.children
        return tokens[0].start_pos, tokens[-1].end_pos
    return tree.meta.start_pos, tree.meta.end_pos

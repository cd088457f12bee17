"""Formulas as added columns of a query: the SQL twin of `tables.formulas.operations`.

Every number is a DOUBLE, so no division is of integers. A condition is 1, 0 or NULL, since not
every dialect has a type for it. Dates are seconds, so that their parts need only arithmetic.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from explorer.exports.sql.dialects import Dialect, identifier, in_list, string_literal
from explorer.exports.sql.inputs import Case, Input
from explorer.schema import Column, Expression
from explorer.tables.formulas.binding import ANSWERS, expression_of
from explorer.tables.formulas.operations import LARGEST, LARGEST_EXPONENT

TEMPLATES = {
    "finite": f"CASE WHEN ABS({{0}}) < {LARGEST} THEN {{0}} END",
    "number": "CAST({0} AS DOUBLE)",
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "{0} / NULLIF({1}, 0)",
    "power": (
        "POWER(CASE WHEN {0} = 0 AND {1} >= 0 OR ({0} > 0 OR {1} = FLOOR({1})) AND "
        f"ABS({{1}} * LN(NULLIF(ABS({{0}}), 0))) < {LARGEST_EXPONENT} THEN {{0}} END, {{1}})"
    ),
    "log": "LN(CASE WHEN {0} > 0 THEN {0} END)",
    "sqrt": "SQRT(CASE WHEN {0} >= 0 THEN {0} END)",
    "exp": f"EXP(CASE WHEN ABS({{0}}) < {LARGEST_EXPONENT} THEN {{0}} END)",
    "abs": "ABS({0})",
    "floor": "FLOOR({0})",
    "round": "SIGN({0}) * FLOOR(ABS({0}) + 0.5)",
    "less": "CASE WHEN {0} < {1} THEN 1 WHEN {0} >= {1} THEN 0 END",
    "equal": "CASE WHEN {0} = {1} THEN 1 WHEN {0} <> {1} THEN 0 END",
    "not": "1 - {0}",
    "and": "CASE WHEN {0} = 0 OR {1} = 0 THEN 0 ELSE {0} * {1} END",
    "or": "CASE WHEN {0} = 1 OR {1} = 1 THEN 1 ELSE {0} + {1} END",
    "missing": "CASE WHEN {0} IS NULL THEN 1 ELSE 0 END",
    "if": "CASE {0} WHEN 1 THEN {1} WHEN 0 THEN {2} END",
    "coalesce": "COALESCE({0}, {1})",
    "year": "FLOOR((4 * {0} - 1221) / 1461) + 1",
    "month": "CASE WHEN {0} < 306 THEN 3 ELSE -9 END + FLOOR((5 * {0} + 2) / 153)",
    "day": "{0} - FLOOR((153 * FLOOR((5 * {0} + 2) / 153) + 2) / 5) + 1",
    "weekday": "FLOOR({0} / 86400) + 4 - 7 * FLOOR((FLOOR({0} / 86400) + 3) / 7)",
    "hour": "FLOOR({0} / 3600) - 24 * FLOOR({0} / 86400)",
}
_DAYS = "FLOOR({0} / 86400) + 719468"
"""Since 1 March of the year 0, so that a leap day ends its year."""
_EVEN_DAYS = "{0} + FLOOR((3 * FLOOR((4 * {0} + 3) / 146097) + 3) / 4)"
"""As if no century skipped its leap day."""
_DAY_OF_YEAR = "{0} - FLOOR(1461 * FLOOR((4 * {0} + 3) / 1461) / 4)"
_BEFORE: dict[str, tuple[str, ...]] = {"year": (_DAYS, _EVEN_DAYS)}
_BEFORE |= dict.fromkeys(("month", "day"), (_DAYS, _EVEN_DAYS, _DAY_OF_YEAR))
"""What an operation's argument goes through first."""
_DEEPEST = 3
"""Operations nested in one expression. SQLite's parser has little room."""

Stages = list[list[tuple[str, Case]]]
"""The columns that each step of the query adds."""


class _Term(NamedTuple):
    sql: str
    stage: int = 0
    """The first step of the query that can use it."""
    nesting: int = 0


class Formulas:
    """Adds to `stages` the columns that work out formulas from the query's `inputs`."""

    def __init__(
        self,
        inputs: Mapping[str, Input],
        stages: Stages,
        dialect: Dialect,
        free_stem: Callable[[str], str],
    ) -> None:
        self.inputs, self.stages, self.dialect, self.free_stem = inputs, stages, dialect, free_stem
        self._terms: dict[Expression, _Term] = {}
        self._stem, self._parts = "", 0

    def input(self, column: Column) -> Input:
        """A column that has a formula, as the tree is to compare it."""
        self._stem, self._parts = self.free_stem(column.name), 0
        term = self._term(root := expression_of(column))
        if root.kind == "truth":
            labels = map(string_literal, ANSWERS[::-1])
            term = term._replace(sql=TEMPLATES["if"].format(_inner(term), *labels))
        value = self._named(term, "value").sql
        return Input(column, self.dialect, self._stem, value=value, in_seconds=root.kind == "date")

    def _named(self, term: _Term, suffix: str = "") -> _Term:
        """A column that holds the term."""
        if not suffix:
            self._parts += 1
        name = identifier(f"{self._stem} as {suffix or f'part {self._parts}'}")
        self.stages += [[] for _ in range(term.stage + 1 - len(self.stages))]
        self.stages[term.stage].append((name, Case([], term.sql)))
        return _Term(name, term.stage + 1)

    def _term(self, part: Expression, repeated: bool = False) -> _Term:
        if part not in self._terms:
            self._terms[part] = self._written(part)
        if self._terms[part].nesting >= (1 if repeated else _DEEPEST):
            self._terms[part] = self._named(self._terms[part])
        return self._terms[part]

    def _written(self, part: Expression) -> _Term:
        if part.op == "constant":
            return _Term(self._constant(part.value))
        if part.op == "column":
            return self._column(self.inputs[part.value.name], part.kind)
        template = TEMPLATES.get(part.op, "")
        terms = [
            self._term(argument, repeated=template.count(f"{{{place}}}") != 1)
            for place, argument in enumerate(part.arguments)
        ]
        for earlier in _BEFORE.get(part.op, ()):
            terms = [self._named(_Term(earlier.format(_inner(terms[0])), terms[0].stage))]
        texts = list(map(_inner, terms))
        sql = template.format(*texts) if template else self._looked_up(part, *texts)
        if part.op in ("if", "coalesce", "power") and part.kind in ("number", "date"):
            sql = f"CAST({sql} AS DOUBLE)"  # Constants alone would make it an integer.
        return _Term(sql, max(t.stage for t in terms), 1 + max(t.nesting for t in terms))

    def _column(self, source: Input, kind: str) -> _Term:
        stage = len(source.steps)
        if kind != "text":
            return _Term(f"CAST({source.value.removesuffix(' + 0')} AS DOUBLE)", stage)
        spellings = (
            f"WHEN {in_list(source.value, forms)} THEN {string_literal(level)}"
            for level, forms in source.forms.items()
        )
        level = f"NULLIF({source.value}, '')"
        level = f"CASE {' '.join(spellings)} ELSE {level} END" if source.forms else level
        return _Term(level, stage, 1)

    def _constant(self, value: float | str | None) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, str):
            return string_literal(value)
        return f"({self.dialect.number(value)})" if value < 0 else self.dialect.number(abs(value))

    def _looked_up(self, part: Expression, value: str, rest: str = "") -> str:
        """An operation that keeps a table."""
        if part.op == "in":
            choices = ", ".join(map(self._constant, part.value))
            branches, rest = [(f"{value} IN ({choices})", "1")] if choices else [], "0"
        elif part.op == "bands":
            *labels, rest = map(string_literal, part.levels)
            tests = (f"{value} < {self._constant(edge)}" for edge in part.value)
            branches = list(zip(tests, labels, strict=True))
        else:
            groups: dict[str, list[str]] = {}
            for old, new in part.value:
                groups.setdefault(new, []).append(old)
            branches = [(in_list(value, old), string_literal(new)) for new, old in groups.items()]
        branches.append((f"{value} IS NOT NULL", rest))
        return f"CASE {' '.join(f'WHEN {test} THEN {to}' for test, to in branches)} END"


def _inner(term: _Term) -> str:
    return f"({term.sql})" if term.nesting else term.sql

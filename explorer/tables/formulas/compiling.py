"""Turns a list of formulas into the columns that they define."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from explorer.schema import Column, Expression, Formula, Notice
from explorer.tables.formulas.binding import ANSWERS, Binder
from explorer.tables.formulas.functions import FUNCTIONS
from explorer.tables.formulas.operations import in_order
from explorer.tables.formulas.syntax import FormulaError, name_text, split_name
from explorer.tables.table import name_key
from explorer.text import quoted

MAX_STEPS = 50
MAX_OPERATIONS = 1000
"""In all the steps together."""
MAX_NAME = 100


@dataclass
class Compiled:
    """What some formulas define. A faulty one defines nothing, and is among the `problems`."""

    columns: dict[str, Column]
    """The given columns and then the new ones. A renamed column still answers to its old name."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Each old name, with the new one."""
    filters: list[Column] = field(default_factory=list)
    """A column of answers for each filter, named by its condition."""
    problems: list[FormulaError] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    _operations: set[Expression] = field(default_factory=set)

    def checked(self) -> "Compiled":
        """This, unless a formula is faulty."""
        if self.problems:
            raise self.problems[0]
        return self

    def present_name(self, name: str) -> str:
        """What a column is called once every renaming is done."""
        return self.present_name(self.renamed[name]) if name in self.renamed else name

    def add_column(self, text: str) -> None:
        name, start = split_name(text)
        if not name or len(name) > MAX_NAME:
            why = "Start with a short name for the new column, as in: High = Sales > 8"
            raise FormulaError(text, 0, start or len(text), why)
        binder, expression = self._bound(text, start, as_condition=False)
        exact, (first, *others) = binder.exact_text(start), binder.used.values()
        same = not others and expression.op == "column"
        same |= bool(first.formula and first.formula.expression is expression)
        renames = same and bool(re.match(r"rename\s*\(", exact, re.IGNORECASE))
        for taken in self.columns:
            if taken == name or (name_key(taken) == name_key(name) and not renames):
                why = f"There is already a column {quoted(taken)}. Give the new one another name."
                raise FormulaError(text, 0, start - 1, why)
        if renames and first.name in self.renamed:
            why = f"{quoted(first.name)} was already renamed."
            raise FormulaError(text, start, len(text), why)
        formula = _formula(binder, expression, f"{name_text(name)} = {exact}")
        like = first if same else _described(expression, formula)
        self.columns[name] = replace(like, name=name, formula=formula)
        if renames:
            self.renamed[first.name] = name

    def add_filter(self, text: str) -> None:
        binder, expression = self._bound(text, 0, as_condition=True)
        formula = _formula(binder, expression)
        self.filters.append(Column(binder.exact_text(0), "category", ANSWERS, formula=formula))

    def _bound(self, text: str, start: int, as_condition: bool) -> tuple[Binder, Expression]:
        binder = Binder(text, self.columns, FUNCTIONS)
        expression = binder.read(start, as_condition)
        self._operations.update(part for part in in_order([expression]) if part.arguments)
        if len(self._operations) > MAX_OPERATIONS:
            why = f"All the formulas together can have {MAX_OPERATIONS:,} operations."
            raise FormulaError(text, start, len(text), why)
        for stranger in binder.strangers[:1]:
            sentence = f"In the formula {quoted(text, 120)}, {stranger}."
            self.notices.append(Notice(sentence, warning=True, topic="formula"))
        return binder, expression


def compiled(columns: Iterable[Column], derive: Sequence[str], where: Sequence[str]) -> Compiled:
    """Read each formula in turn. A filter may use any new column."""
    result = Compiled({column.name: column for column in columns})
    steps = [(result.add_column, text) for text in derive[: MAX_STEPS + 1]]
    steps += [(result.add_filter, text) for text in where[: MAX_STEPS + 1]]
    for add, text in steps[:MAX_STEPS]:
        try:
            add(text)
        except FormulaError as problem:
            result.problems.append(problem)
    for _, text in steps[MAX_STEPS:][:1]:
        why = f"There can be {MAX_STEPS} steps, and this is one more."
        result.problems.append(FormulaError(text, 0, len(text), why))
    return result


def raw_columns(columns: Iterable[Column]) -> tuple[Column, ...]:
    """The columns that a file must hold for these to be read or worked out."""
    needed = (raw for c in columns for raw in (c.formula.inputs if c.formula else (c,)))
    return tuple(dict.fromkeys(needed))


def steps_of(columns: Iterable[Column]) -> tuple[str, ...]:
    """The formulas that make these columns, each after those that it uses."""
    return tuple(dict.fromkeys(step for c in columns if c.formula for step in c.formula.steps))


def copied_column(column: Column) -> Column | None:
    """The file's column of which this is only a renaming or a copy, if it is one."""
    copies = column.formula and column.formula.expression.op == "column"
    return column.formula.inputs[0] if column.formula and copies else None


def _formula(binder: Binder, expression: Expression, *own: str) -> Formula:
    used = binder.used.values()
    return Formula((*steps_of(used), *own), raw_columns(used), expression)


def _described(expression: Expression, formula: Formula) -> Column:
    if expression.kind == "truth":
        return Column("", "category", ANSWERS)
    if expression.kind == "text":
        return Column("", "category", expression.levels, expression.ordered)
    if expression.kind == "date":
        return Column("", "date", has_time=any(column.has_time for column in formula.inputs))
    return Column("")

"""The model as one query: the conversions that the training file needed, then a plain CASE."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, zip_longest
from textwrap import wrap

import numpy as np

from explorer.cart.model import Model
from explorer.explain.rules import Constraint, Interval, Levels, asked_features, narrowed, rule_of
from explorer.exports.branches import branches, check_sql_names, filter_note, last_moment, nesting
from explorer.exports.formats import DIALECTS, PORTABLE
from explorer.exports.predictions import free_name
from explorer.exports.sql.dialects import Dialect, in_list, string_literal
from explorer.exports.sql.formulas import Formulas, Stages
from explorer.exports.sql.inputs import (
    Case,
    Input,
    number,
    read_category,
    read_clock,
    read_date,
    read_number,
)
from explorer.tables.formulas.binding import expression_of
from explorer.tables.formulas.compiling import raw_columns, steps_of
from explorer.tables.formulas.evaluating import named_levels, read_columns
from explorer.tables.formulas.operations import in_order
from explorer.text import listed

DEEPEST_CASE = 7
"""SQLite's parser has room for little more, once the tests and an outer query are counted."""
_LINE_LETTERS = 110
_MOST_MERGED_STAGES = 3
"""A database copies a merged stage into each use of it, so the work multiplies with each one."""
_STEM_BYTES = 40
"""PostgreSQL cuts a name short at 63."""


def to_sql(model: Model, dialect: str | None = None) -> str:
    """A query that gives the model's answer for each row of a table, and any segment's name."""
    if not model.names:
        model = model.merged()  # These splits change no answer.
    check_sql_names(model)
    return "\n".join(_Query(model, Dialect(dialect)).lines()) + "\n"


def _free_stem(stems: set[str], name: str) -> str:
    stem = name.encode()[:_STEM_BYTES].decode(errors="ignore")
    if stem.lower() in stems:
        stem = next(new for n in count(2) if (new := f"{stem} {n}").lower() not in stems)
    stems.add(stem.lower())
    return stem


def _level_splits(model: Model, name: str) -> list[Levels]:
    """The yes side of each split by levels of the feature with this name, if there is one."""
    tree = model.tree
    named = np.array([column.name == name for column in tree.columns])
    nodes = tree.splits[named[tree.feature[tree.splits]]].tolist()
    sides = (narrowed(None, tree.condition(node), True) for node in nodes)
    return [side for side in sides if isinstance(side, Levels)]


def _inputs(model: Model, dialect: Dialect, free_stem: Callable[[str], str]) -> dict[str, Input]:
    """How to read each column of the table that the tree asks about, or that a formula uses."""
    features = [model.features[feature] for feature in asked_features(model.tree)]
    computed = [column for column in features if column.formula]
    sources = {column.name for column in raw_columns(computed)}
    # A formula may pass a level on unchanged, to be asked about under another column's name.
    named = {level for p in in_order(map(expression_of, computed)) for level in named_levels(p)}
    for column in computed:
        sides = _level_splits(model, column.name) if column.levels else []
        named.update(column.levels[code] for side in sides for code in side.listed)
    inputs = {}
    for column in read_columns(features):
        source = inputs[column.name] = Input(column, dialect, free_stem(column.name))
        feeds = column.name in sources
        if column.clock:
            read_clock(source)
        elif column.kind == "number":
            read_number(source)
        elif column.kind == "date":
            read_date(source, in_seconds=feeds)
        else:
            asks = _level_splits(model, column.name)
            asked = {side.column.levels[code] for side in asks for code in side.listed}
            asked.update(named.intersection(column.levels if feeds else ()))
            read_category(source, asked, feeds or any(s.missing != s.unseen for s in asks))
    return inputs


class _Query:
    def __init__(self, model: Model, dialect: Dialect) -> None:
        self.model, self.tree, self.nesting = model, model.tree, nesting(model.tree)
        # Parsing is slow, so the tree's tests are put together from parts that are translated once.
        self.dialect, self.transpile = dialect, cache(dialect.transpile)
        self.literal = cache(lambda text: dialect.transpile(string_literal(text)))
        free_stem = partial(_free_stem, set())
        self.inputs = _inputs(model, dialect, free_stem)
        steps = zip_longest(*(source.steps for source in self.inputs.values()))
        self.stages: Stages = [list(filter(None, stage)) for stage in steps]
        formulas = Formulas(self.inputs, self.stages, dialect, free_stem)
        asked = (model.features[feature] for feature in asked_features(self.tree))
        self.features = {
            c.name: formulas.input(c) if c.formula else self.inputs[c.name] for c in asked
        }

    def lines(self) -> Iterator[str]:
        name = self.dialect.name
        yield f"-- A decision tree from Tree Explorer, for {DIALECTS[name] if name else PORTABLE}."
        yield "-- It reads a table or view named data."
        if numbers := [name for name, source in self.inputs.items() if source.needs_number]:
            names = listed(numbers, len(numbers))
            yield from (f"-- {line}" for line in wrap(f"It needs a number type for {names}.", 96))
            if len(numbers) < len(self.inputs):
                yield "-- The other columns may be text."
        yield from (f"-- {line}" for line in filter_note(self.model))
        formulas = steps_of(source.column for source in self.features.values())
        apart = bool(formulas) or len(self.stages) > _MOST_MERGED_STAGES
        kept = "MATERIALIZED " if apart and self.dialect.merges_steps else ""
        for step in formulas:
            yield f"-- It works out {''.join(c if c.isprintable() else ' ' for c in step)}"
        table = "data"
        for stage in range(len(self.stages)):
            yield f"{'),' if stage else 'WITH'} step_{stage + 1} AS {kept}("
            yield from self._conversions(stage)
            yield f"  FROM {table}"
            if apart and name == "mysql":  # Its way to keep a step from being merged.
                yield f"  LIMIT {2**63 - 1}"
            table = f"step_{stage + 1} AS data"
        if self.stages:
            yield ")"
        regression = self.model.task == "regression"
        yield f"SELECT data.*, {'CAST(' if regression else ''}CASE"
        yield from self._tree()
        yield f"END{f' AS {self._double})' if regression else ''} AS {self._title('prediction')}"
        if self.model.names:
            yield from self._segment_names()
        yield f"FROM {table}"
        yield from self._checks()

    def _segment_names(self) -> Iterator[str]:
        yield ", CASE"
        for leaf, name in self.model.names.items():
            test = self._all_of(list(rule_of(self.tree, leaf).values()))
            yield f"  WHEN {test} THEN {self.literal(name)}"
        yield f"END AS {self._title('segment')}"

    def _title(self, wanted: str) -> str:
        """An added column's name, which as in a scored file is never that of another."""
        columns = raw_columns([*self.model.features, self.model.target])
        taken = {column.name.casefold() for column in columns}
        return free_name(wanted, taken)

    @property
    def _double(self) -> str:
        return self.dialect.type("DOUBLE")

    def _conversions(self, stage: int) -> Iterator[str]:
        steps = self.stages[stage]
        columns = [f"    {self._laid_out(case)} AS {self.transpile(name)}" for name, case in steps]
        yield ",\n".join(["  SELECT data.*", *columns])

    def _laid_out(self, case: Case) -> str:
        if not case.branches:
            return self.transpile(case.otherwise)
        lines = [
            f"WHEN {self.transpile(test)} THEN {self.transpile(to)}" for test, to in case.branches
        ]
        return (
            "\n      ".join(["CASE", *lines, f"ELSE {self.transpile(case.otherwise)}"])
            + "\n    END"
        )

    def _checks(self) -> Iterator[str]:
        checked = [source for source in self.inputs.values() if source.unreadable]
        if not checked:
            return
        before, after = self.dialect.raising()
        yield "-- The rest drops no row. It stops the query at a cell that would be misread."
        if self.dialect.name is None:
            yield '-- SQLite reports that as "integer overflow".'
        yield f"WHERE {before}CASE"
        # The lines above name each column with its table, which is what proves that it exists.
        transpile = partial(self.transpile, qualified=False)
        for source in checked:
            cell = source.cell if self.dialect.joins_any_type else source.text
            message = transpile(
                string_literal(f"Cannot read {source.column.name}: ") + f" || {cell}"
            )
            parts = list(map(transpile, source.unreadable))
            tests = (" OR " if sum(map(len, parts)) <= _LINE_LETTERS else "\n    OR ").join(parts)
            if source.excused:
                tests = f"{transpile(f'NOT {source.excused}')} AND (\n    {tests})"
            yield f"  WHEN {tests}"
            yield f"    THEN {message}"
        yield f"END{after} IS NULL"

    def _tree(self) -> Iterator[str]:
        tree = self.tree
        if tree.node_count == 1:
            yield f"  WHEN 1 = 1 THEN {self._answer(0)}"
            return
        # A very bushy tree is dealt out into subtrees, each under the whole rule that leads to it.
        fits = self.nesting <= DEEPEST_CASE
        *others, last = np.flatnonzero(fits & np.r_[True, ~fits[tree.parent[1:]]]).tolist()
        for node in others:
            yield from self._when(list(rule_of(tree, node).values()), node, "  ")
        yield from self._case(last, "  ")

    def _case(self, node: int, indent: str) -> Iterator[str]:
        tests, otherwise = branches(self.tree, self.nesting, node)
        for constraint, child in tests:
            yield from self._when([constraint], child, indent)
        yield f"{indent}ELSE {self._answer(otherwise)}"

    def _when(self, rule: list[Constraint], node: int, indent: str) -> Iterator[str]:
        test = self._all_of(rule)
        moments = [
            str(last_moment(split.threshold))
            for part in rule
            if isinstance(part, Interval) and self.features[part.column.name].in_seconds
            for split in (part.above, part.up_to)
            if split
        ]
        note = f"  -- {', '.join(moments)} UTC" if moments else ""
        if self.tree.is_leaf[node]:
            yield f"{indent}WHEN {test} THEN {self._answer(node)}{note}"
        else:
            yield f"{indent}WHEN {test} THEN CASE{note}"
            yield from self._case(node, indent + "  ")
            yield f"{indent}END"

    def _answer(self, leaf: int) -> str:
        value = self.model.answers[leaf]
        if self.model.task == "classification":
            return self.literal(self.model.classes[value])
        digits = self._number(value)
        # Decimals would share one scale, and lose digits to it.
        return digits if "e" in digits or "(" in digits else f"{digits}e0"

    def _number(self, value: float) -> str:
        digits = number(self.dialect, value)
        return self.transpile(digits) if "(" in digits else digits

    def _all_of(self, rule: list[Constraint]) -> str:
        tests = [
            self._level_test(part) if isinstance(part, Levels) else self._interval_test(part)
            for part in rule
        ]
        return tests[0] if len(tests) == 1 else " AND ".join(f"({t})" for t in tests or ["1 = 1"])

    def _level_test(self, levels: Levels) -> str:
        source, names = self.features[levels.column.name], levels.column.levels
        asked = [names[code] for code in sorted(levels.listed)]
        texts = [text for level in asked for text in (level, *source.forms.get(level, ()))]
        blank = "(missing)" if "" in names else ""
        if levels.missing != levels.unseen:
            texts.append(blank)
        if not texts:
            return "1 = 1" if levels.unseen else "1 = 0"
        value = source.value
        if levels.missing or levels.unseen:
            value = f"COALESCE({value}, '{blank}')"
        return in_list(self.transpile(value), texts, levels.unseen, self.literal)

    def _interval_test(self, interval: Interval) -> str:
        source = self.features[interval.column.name]
        value = self.transpile(source.value.removesuffix(" + 0"))
        if not interval.present:
            return f"{value} IS NULL" if interval.missing else "1 = 0"
        ends = ((">", interval.above), ("<=", interval.up_to))
        inside = " AND ".join(
            self._comparison(source, sign, split.threshold) for sign, split in ends if split
        )
        if not interval.missing:
            return inside or f"{value} IS NOT NULL"
        return f"{inside} OR {value} IS NULL" if inside else "1 = 1"

    def _comparison(self, source: Input, sign: str, threshold: float) -> str:
        value = self.transpile(source.value)
        if source.column.kind == "date" and not source.in_seconds:
            # With every digit written, a shorter form of the same moment sorts before it.
            moment = last_moment(threshold).isoformat(" ", "microseconds")
            return f"{value} {sign} '{moment}000'"
        if threshold == math.inf:
            return "1 = 0" if sign == ">" else f"{value} IS NOT NULL"
        if threshold == -math.inf and "-inf" not in dict(source.column.writing.cells).values():
            sign = {"<=": "<", ">": ">="}[sign]  # Only minus infinity is below the lowest number.
        return f"{value} {sign} {self._number(threshold)}"

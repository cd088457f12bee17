"""Works out the cells of columns that formulas define."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.columns import encode, level_name
from explorer.schema import Column, Expression
from explorer.tables.cells.distinct import level_key
from explorer.tables.formulas.binding import ANSWERS, expression_of
from explorer.tables.formulas.compiling import raw_columns
from explorer.tables.formulas.operations import OPERATIONS, in_order


def evaluate(columns: Sequence[Column], cells_of: Callable[[Column], pd.Series]) -> list[Any]:
    """The typed cells of each column. `cells_of` gives those of a column of the file."""
    roots = [expression_of(column) for column in columns]
    parts, codes = in_order(roots), _Codes()
    spelt = _with_named_levels(parts)
    uses = Counter([*roots, *(argument for part in parts for argument in part.arguments)])
    values: dict[Expression, Floats] = {}
    with np.errstate(all="ignore"):
        for part in parts:
            if part.op == "column":
                values[part] = _loaded(cells_of(part.value), part.value, spelt[part.value], codes)
            else:
                values[part] = _applied(part, [values[a] for a in part.arguments], codes)
            for argument in part.arguments:
                uses[argument] -= 1
                if not uses[argument]:  # Memory is then that of a few columns, however many steps.
                    del values[argument]
    return [
        cells_of(root.value)
        if root.op == "column" and root.value.kind == column.kind == "text"
        else _as_cells(values[root], root, column, codes)
        for column, root in zip(columns, roots, strict=True)
    ]


def named_levels(part: Expression) -> list[str]:
    """The levels of its first argument that an operation treats in a way of their own."""
    if part.op == "recode":
        return [old for old, _ in part.value]
    if part.op == "equal":
        return [level for argument in part.arguments for level in argument.levels]
    return list(part.value) if part.op == "in" and part.arguments[0].kind == "text" else []


def read_columns(columns: Sequence[Column]) -> list[Column]:
    """The file's columns that exported code reads for these, with every level that it names."""
    spelt = _with_named_levels(in_order(map(expression_of, columns)))
    found: dict[str, Column] = {}
    for raw in raw_columns(columns):
        # A column of free text has levels as a feature, and none as a formula's source.
        first = found.setdefault(raw.name, raw)
        levels = dict.fromkeys([*first.levels, *spelt.get(raw, raw).levels])
        found[raw.name] = replace(first, levels=tuple(levels))
    return list(found.values())


def _with_named_levels(parts: Iterable[Expression]) -> dict[Column, Column]:
    """Each column of the file, with any level that formulas ask it for and training never saw."""
    found: dict[Column, Column] = {}
    for part in parts:
        if part.op == "column":
            found.setdefault(part.value, part.value)
        elif part.op in ("in", "recode") and (asked := part.arguments[0]).op == "column":
            levels = tuple(dict.fromkeys([*found[asked.value].levels, *named_levels(part)]))
            found[asked.value] = replace(asked.value, levels=levels)
    return found


class _Codes(dict[str, int]):
    """A number for each piece of text, given out as they are met."""

    def __missing__(self, text: str) -> int:
        return self.setdefault(text, len(self))

    def of(self, value: float | str | None) -> float:
        return self[value] if isinstance(value, str) else np.nan if value is None else value


def _loaded(cells: pd.Series, column: Column, spelt: Column, codes: _Codes) -> Floats:
    if column.kind in ("number", "date"):
        return encode(cells, column)
    positions, distinct = cells.factorize()
    texts: list[Any] = distinct.tolist()
    if named := {level_key(level): level for level in spelt.levels[len(column.levels) :]}:
        known = set(spelt.levels)
        texts = [text if text in known else named.get(level_key(text), text) for text in texts]
    return np.array([*map(codes.__getitem__, texts), np.nan]).take(positions)


def _applied(part: Expression, arguments: list[Floats], codes: _Codes) -> Floats:
    if part.op == "constant":
        return np.array(codes.of(part.value), dtype=np.float64)
    if part.op in OPERATIONS:
        return OPERATIONS[part.op](*arguments)
    value = arguments[0]
    result: Any
    if part.op == "in":
        result = np.isin(value, list(map(codes.of, part.value)))
    elif part.op == "bands":
        result = np.take(list(map(codes.of, part.levels)), np.digitize(value, part.value))
    else:
        new = {codes[old]: codes[label] for old, label in part.value}
        table = np.full(len(codes), np.nan)
        table[list(new)] = list(new.values())
        result = table.take(np.nan_to_num(value).astype(np.intp))
        result = np.where(np.isnan(result), arguments[1], result)
    return np.where(np.isnan(value), np.nan, result)


def _as_cells(values: Floats, root: Expression, column: Column, codes: _Codes) -> Any:
    """Values as a table holds them. Levels that the column lacks follow its own."""
    if column.kind == "number":
        return values
    if column.kind == "date":
        return np.round(values * 1e6).astype("datetime64[us]")
    positions, distinct = pd.factorize(values)
    names: Sequence[str] = ANSWERS if root.kind == "truth" else list(codes)
    # Numbers come here as the classes of a target.
    texts = [level_name(v) if root.kind == "number" else names[int(v)] for v in distinct.tolist()]
    levels = pd.Index(list(dict.fromkeys([*column.levels, *texts])), dtype="str")
    places = np.r_[levels.get_indexer(pd.Index(texts, dtype="str")), -1]
    return pd.Categorical.from_codes(places.take(positions), levels, column.ordered)

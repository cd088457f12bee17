"""Loads a model file, checking everything that predicting and drawing will rely on.

The structs are the file's schema. Decoding into them skips unknown members without building
them and stops at the first wrong value, so foreign JSON costs little however large it is.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.model import Model
from explorer.cart.tree import NO_CHILD, UNDEFINED, Stop, Tree
from explorer.columns import SECONDS_A_DAY, Observed
from explorer.explain.segment_names import tidy
from explorer.exports.class_counts import counts_behind_weights
from explorer.exports.model_file import FORMAT, STOP_NAMES, VERSION
from explorer.schema import (
    CRITERIA,
    Clock,
    Column,
    Criterion,
    ExplorerError,
    Percent,
    Period,
    Writing,
)
from explorer.tables.cells.date_layouts import is_layout
from explorer.tables.cells.notation import DECIMAL_COMMA
from explorer.tables.formulas.compiling import Compiled, compiled
from explorer.tables.limits import check_size
from explorer.text import shortened

DATE_RANGE = (-62_135_596_800 - SECONDS_A_DAY, 253_402_300_800 + SECONDS_A_DAY)
"""The years 1 to 9999 in any time zone, in seconds since 1970."""
MAX_VALUES = 12_000_000
"""In the whole file. A tree of a million nodes and two classes has about this many."""
MAX_COLUMN_VALUES = 1_000_000
"""In the target or the features, whose text takes more memory than numbers do."""

_STOPS = {name: int(stop) for stop, name in STOP_NAMES.items()} | {None: int(Stop.SPLIT)}
_SAVE_AGAIN = 'Save it again from the Predict page, or with "tree-explorer fit --format json".'
_NUMERAL = re.compile(r"-?(inf|[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?)")
_ROUNDING = 1e-6
_ABSENT = msgspec.Raw()
_NO_ITEMS = msgspec.Raw(b"[]")

_Count = Annotated[int, Meta(ge=0, le=2**53)]
_Amount = Annotated[float, Meta(ge=0, le=1e305)]
_Value = Annotated[float, Meta(ge=-1e154, le=1e154)]
"""Its square is finite."""


class _DamageError(Exception):
    """What is wrong with the file."""


class _File(Struct):
    """A model file's top level, whose parts stay undecoded until the version is known."""

    format: msgspec.Raw = _ABSENT
    version: msgspec.Raw = _ABSENT
    criterion: msgspec.Raw = _ABSENT
    target: msgspec.Raw = _ABSENT
    positive_class: msgspec.Raw = _ABSENT
    cutoff: msgspec.Raw = _ABSENT
    inputs: msgspec.Raw = _NO_ITEMS
    derive: msgspec.Raw = _NO_ITEMS
    where: msgspec.Raw = _NO_ITEMS
    features: msgspec.Raw = _ABSENT
    nodes: msgspec.Raw = _ABSENT


class _Named(Struct, tag_field="kind", kw_only=True):
    name: str
    writing: Writing = Writing()


class _Number(_Named, tag="number"):
    decimal: Literal["point", "comma"] | None
    unit: str
    percent: Percent = "points"
    """Version 1 lacks this, and read 25% as 25."""
    shorthand: bool = False
    clock: Clock = ""
    observed: tuple[float, ...] = ()


class _Date(_Named, tag="date"):
    has_time: bool
    date_order: Literal["day-first", "month-first"] | None
    period: Period = ""
    observed: tuple[float, ...] = ()


class _Category(_Named, tag="category"):
    levels: tuple[str, ...]
    ordered: bool


class _Text(_Category, tag="text"):
    pass


_Column = _Number | _Date | _Category | _Text


class _Split(Struct, tag_field="type", gc=False):
    feature: _Count


class _IsMissing(_Split, tag="is_missing"):
    pass


class _Test(_Split):
    missing: Literal["left", "right"]
    saw_missing: bool


class _Threshold(_Test, tag="threshold"):
    threshold: float | Literal["inf", "-inf"]
    gap: Annotated[float, Meta(ge=0)] | Literal["inf"]


class _Subset(_Test, tag="subset"):
    left: tuple[_Count, ...]
    right: tuple[_Count, ...]


class _Node(Struct, gc=False):
    rows: _Count
    weight: _Amount
    impurity: _Amount
    value: tuple[_Value, ...]
    counts: tuple[_Count, ...] = ()
    name: str = ""
    split: _Threshold | _Subset | _IsMissing | None = None
    left: _Count = NO_CHILD
    right: _Count = NO_CHILD
    stop: Literal[tuple(_STOPS)] = None  # type: ignore[valid-type]


def from_json(data: bytes | str, name: str = "the model") -> Model:
    """The model in a model file, or an `ExplorerError` that says what is wrong with it."""
    check_size(name, len(data))
    try:
        content = _utf8(data)
        file = _parts_of(content)
    except (ValueError, RecursionError):
        raise ExplorerError(
            f'"{name}" is not a model file, or is damaged: it is not complete JSON. {_SAVE_AGAIN}'
        ) from None
    try:
        if _part(file, "format", str) != FORMAT:
            raise _DamageError
    except _DamageError:
        raise ExplorerError(f'"{name}" is not a Tree Explorer model file. {_SAVE_AGAIN}') from None
    try:
        if (version := _part(file, "version", Annotated[int, Meta(ge=1, le=2**53)])) > VERSION:
            raise ExplorerError(
                f'"{name}" is a version {version} model file, from a newer Tree Explorer. '
                f"This one reads up to version {VERSION}: upgrade it to open the file."
            )
        _check_count(name, content, MAX_VALUES, "Save a smaller tree.")
        for columns in (file.target, file.features, file.inputs, file.derive, file.where):
            _check_count(name, bytes(columns), MAX_COLUMN_VALUES, "Use fewer categories.")
        return _model(file)
    except _DamageError as damage:
        raise ExplorerError(f'"{name}" is damaged: {damage}. {_SAVE_AGAIN}') from None


def _utf8(data: bytes | str) -> bytes:
    if isinstance(data, str):
        return data.encode()
    encoding = json.detect_encoding(data)
    return data if encoding == "utf-8" else data.decode(encoding).encode()


def _parts_of(content: bytes) -> _File:
    try:
        return msgspec.json.decode(content, type=_File)
    except msgspec.ValidationError:
        # No object, so no parts; this raises if it is not even JSON.
        msgspec.json.decode(content, type=msgspec.Raw)
        return _File()


def _check_count(name: str, content: bytes, most: int, remedy: str) -> None:
    """Refuse a file with too many values, by counting commas before any value is built."""
    if content.count(b",") > most:
        raise ExplorerError(f'"{name}" lists over {most:,} values, which is the limit. {remedy}')


def _part(file: _File, key: str, kind: Any) -> Any:
    try:
        return msgspec.json.decode(getattr(file, key), type=kind)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$", f"`{key}").replace("`", '"')
        raise _DamageError(f'"{key}" is not as it should be ({shortened(problem, 200)})') from None
    except (ValueError, RecursionError):
        raise _DamageError(f'"{key}" is missing or cannot be read') from None


def _need(good: object, key: str, wanted: str) -> None:
    if not good:
        raise _DamageError(f'the file needs "{key}" to be {wanted}')


def _need_each(good: Bools, wanted: str, nodes: Ints | None = None) -> None:
    """Refuse the file unless all is `good`, which has an item for each of `nodes`, or for all."""
    if not good.all():
        first = good.argmin()
        raise _DamageError(f"node {first if nodes is None else nodes[first]} {wanted}")


def _model(file: _File) -> Model:
    criterion = _part(file, "criterion", Criterion)
    plan = _formulas(file)
    target = _with_formula(_column(_part(file, "target", _Column)), plan, is_target=True)
    regression = CRITERIA[criterion].task == "regression"
    classes = () if regression else target.levels
    suits = target.kind in ("number", "date") if regression else classes
    _need(suits, "target", "of a kind that suits the criterion")
    stored = _part(file, "features", Annotated[list[_Column], Meta(min_length=1)])
    features = tuple(_with_formula(_column(column), plan) for column in stored)
    _need(len({c.name for c in features}) == len(features), "features", "of different names")

    positive = _part(file, "positive_class", str | None)
    _need(positive is None or positive in classes, "positive_class", "one of the classes")
    cutoff = _part(file, "cutoff", Annotated[float, Meta(ge=0, le=1)] | None)

    nodes: list[_Node] = _part(file, "nodes", Annotated[list[_Node], Meta(min_length=1)])
    splits = _each(nodes, "split", object)
    asks = splits.astype(bool)
    arrays = _shape(nodes, asks) | _statistics(nodes, criterion, len(classes))
    tree = Tree(features, criterion, **arrays, **_questions(splits, asks, features))
    _check_totals(tree)
    if classes:
        tree = replace(tree, class_counts=_class_counts(nodes, tree))
    names = {at: tidy(node.name) for at, node in enumerate(nodes) if node.name.strip()}
    _need(not asks[list(names)].any(), "name", "only on leaves")
    code = None if positive is None else classes.index(positive)
    return Model(tree, target, code, cutoff, filters=tuple(plan.filters), names=names)


def _formulas(file: _File) -> Compiled:
    inputs = map(_column, _part(file, "inputs", list[_Column]))
    plan = compiled(inputs, _part(file, "derive", list[str]), _part(file, "where", list[str]))
    for problem in plan.problems:
        raise _DamageError(f"a formula is faulty. {str(problem).rstrip('.')}")
    return plan


def _with_formula(column: Column, plan: Compiled, is_target: bool = False) -> Column:
    """The column with the formula of its name, if there is one."""
    made = plan.columns.get(column.name)
    if made is None or made.formula is None:
        return column
    as_classes = column.kind == "category" and (made.kind == "text" or is_target)
    _need(made.kind == column.kind or as_classes, "derive", "formulas of their columns' kinds")
    return replace(column, formula=made.formula)


def _column(stored: _Column) -> Column:
    members: dict[str, Any] = {
        key: value for key, value in msgspec.to_builtins(stored).items() if value is not None
    }
    observed = Observed(np.array(members.pop("observed", ()), dtype=np.float64), complete=False)
    members |= {"writing": _writing(stored), "observed": observed}
    column = Column(**members)
    _need(len(set(column.levels)) == len(column.levels), "levels", "free of repeats")
    return column


def _writing(stored: _Column) -> Writing:
    writing = stored.writing
    _need(all(map(is_layout, writing.layouts)), "layouts", "layouts of dates")
    _need(all(old for old, _ in writing.replacements), "replacements", "of some text")
    _need(all(old for old, _ in writing.zones), "zones", "of some text")
    meanings = {meaning for _, meaning in writing.cells if meaning is not None}
    if isinstance(stored, _Category):
        _need(meanings <= set(stored.levels), "cells", "spellings of the levels")
    else:
        _need(all(map(_NUMERAL.fullmatch, meanings)), "cells", "spellings of numbers")
    if isinstance(stored, _Number) and stored.decimal == "comma" and not writing.replacements:
        return replace(writing, replacements=DECIMAL_COMMA)  # All that version 1 recorded.
    return writing


def _each(structs: Sequence[Any] | np.ndarray, member: str, kind: type) -> np.ndarray:
    return np.fromiter(map(attrgetter(member), structs), kind, len(structs))


def _shape(nodes: list[_Node], splits: Bools) -> dict[str, Any]:
    """Check that the nodes make one tree.

    Walking depth first must meet the nodes in their order, which rules out every cycle.
    """
    left, right = _each(nodes, "left", np.int64), _each(nodes, "right", np.int64)
    waiting = np.r_[0, np.cumsum(np.where(splits, 1, -1))]
    _need_each(waiting[:-1] >= 0, "cannot be reached from the root")
    # A right child is the next node that has as many branches waiting as its parent had.
    order = np.argsort(waiting, kind="stable")
    following = np.full(len(waiting), NO_CHILD)
    following[order[:-1]] = order[1:]
    in_order = (left == np.arange(len(nodes)) + 1) & (right == following[:-1])
    in_order &= (right > left) & (right < len(nodes))
    childless = (left == NO_CHILD) & (right == NO_CHILD)
    _need_each(
        np.where(splits, in_order, childless), "leads out of order, so the nodes are not a tree"
    )
    _need(waiting[-1] == -1, "nodes", "complete: they are not a tree")
    stop = np.fromiter(map(_STOPS.__getitem__, map(attrgetter("stop"), nodes)), np.int64)
    _need_each(splits | (stop != Stop.SPLIT), 'needs a "split" or a "stop"')
    stop[splits] = Stop.SPLIT
    return {"children_left": left, "children_right": right, "stop": stop}


def _statistics(nodes: list[_Node], criterion: Criterion, classes: int) -> dict[str, Any]:
    values, width = [node.value for node in nodes], classes or 1
    wanted = "a share for each class, summing to 1" if classes else "one number"
    _need_each(np.fromiter(map(len, values), np.int64) == width, f'needs "value" to be {wanted}')
    value = np.fromiter(chain.from_iterable(values), np.float64).reshape(-1, width)
    impurity = _each(nodes, "impurity", np.float64)
    if classes:
        shares = (value.min(axis=1) >= 0) & (abs(value.sum(axis=1) - 1) < _ROUNDING)
        _need_each(shares, f'needs "value" to be {wanted}')
        most = 1.0 if criterion == "gini" else max(math.log2(classes), 1.0)
        _need_each(impurity <= most + _ROUNDING, f'needs "impurity" to be from 0 to {most:.3g}')
    return {
        "n_node_samples": _each(nodes, "rows", np.int64),
        "weighted_n_node_samples": _each(nodes, "weight", np.float64),
        "impurity": impurity,
        "value": value[:, None, :],
    }


def _check_totals(tree: Tree) -> None:
    """Check that the root is not empty, and that children's rows and weights add up."""
    for key, amounts in (("rows", tree.n_node_samples), ("weight", tree.weighted_n_node_samples)):
        _need_each(amounts[:1] > 0, f'needs "{key}" to be above 0')
        below = amounts[tree.children_left] + amounts[tree.children_right]
        adds_up = tree.is_leaf | (abs(below - amounts) <= _ROUNDING * amounts)
        _need_each(adds_up, f'needs "{key}" to be the sum of its children\'s')


def _class_counts(nodes: list[_Node], tree: Tree) -> Ints | None:
    """The class counts as stored or, for a weighted tree without them, as its weights imply."""
    if not any(node.counts for node in nodes):
        weighted = not np.allclose(tree.weighted_n_node_samples, tree.n_node_samples)
        return counts_behind_weights(tree) if weighted else None
    wanted = 'needs "counts" to be its rows of each class'
    _need_each(np.array([len(node.counts) for node in nodes]) == tree.value.shape[2], wanted)
    counts = np.array([node.counts for node in nodes])
    rows = tree.n_node_samples
    _need_each((rows > 0) & (counts.sum(axis=1) == rows), wanted)
    below = counts[tree.children_left] + counts[tree.children_right]
    _need_each(tree.is_leaf | (below == counts).all(axis=1), wanted)
    return counts


class _Allowed(NamedTuple):
    """What a split on a column may ask."""

    lowest: float
    highest: float
    """The range of a threshold; NaN if there can be none."""
    levels: int


def _allowed(column: Column) -> _Allowed:
    if column.kind == "number":
        return _Allowed(-math.inf, math.inf, 0)
    if column.kind == "date":
        return _Allowed(*DATE_RANGE, 0)
    highest = math.nextafter(len(column.levels) - 1, -1) if column.ordered else math.nan
    return _Allowed(0, highest, len(column.levels))


def _questions(splits: np.ndarray, asks: Bools, features: tuple[Column, ...]) -> dict[str, Any]:
    """The arrays of a `Tree` that say what each node asks."""
    kinds = np.fromiter(map(type, splits), object)

    def of_kind(*wanted: Any) -> tuple[Ints, list[Any]]:
        at = np.flatnonzero(np.any([kinds == kind for kind in wanted], axis=0))
        return at, splits[at].tolist()

    feature = np.full(len(splits), UNDEFINED)
    feature[asks] = _each(splits[asks], "feature", np.int64)
    _need_each(feature < len(features), 'needs "feature" to be a position in the features')
    allowed: Floats = np.array(list(map(_allowed, features)))

    threshold, gap = np.where(asks, np.nan, UNDEFINED), np.zeros(len(splits))
    at, found = of_kind(_Threshold)
    threshold[at], gap[at] = _each(found, "threshold", float), _each(found, "gap", float)
    lowest, highest, _ = allowed[feature[at]].T
    within = (lowest <= threshold[at]) & (threshold[at] <= highest)
    _need_each(within, 'has a "threshold" that its feature cannot have', at)

    missing_left, saw_missing = asks.copy(), asks.copy()
    at, found = of_kind(_Threshold, _Subset)
    missing_left[at] = _each(found, "missing", object) == "left"
    saw_missing[at] = _each(found, "saw_missing", bool)

    sizes = np.zeros(len(splits), dtype=np.int64)
    at, found = of_kind(_Subset)
    levels, sizes[at] = _packed(at, found, allowed[feature[at], 2])
    return {
        "feature": feature,
        "threshold": threshold,
        "gap": gap,
        "missing_go_to_left": missing_left,
        "saw_missing": saw_missing,
        "levels": levels,
        "level_start": sizes.cumsum() - sizes,
        "level_stop": sizes.cumsum(),
    }


def _packed(nodes: Ints, subsets: list[_Subset], known: Floats) -> tuple[Ints, Ints]:
    """`Tree.levels`, and each subset's length in it. `known` counts each one's feature's levels."""
    sides = [side for subset in subsets for side in (subset.left, subset.right)]
    lengths = np.array(list(map(len, sides)), dtype=np.int64)
    sizes = lengths[::2] + lengths[1::2]
    wanted = "needs to list levels of its feature, each once"
    _need_each((sizes > 0) & (sizes <= known), wanted, nodes)
    keys = np.fromiter(chain.from_iterable(sides), np.int64, sizes.sum())
    _need_each(np.maximum.reduceat(keys, sizes.cumsum() - sizes) < known, wanted, nodes)
    # With its node in the high bits, one sort puts every subset in order.
    keys <<= 1
    keys |= np.repeat((np.repeat(nodes, 2) << 32) + np.tile([1, 0], len(nodes)), lengths)
    keys.sort()
    repeated = keys[1:][(keys[1:] ^ keys[:-1]) <= 1] >> 32
    _need_each(~np.isin(nodes, repeated), wanted, nodes)
    keys &= 2**32 - 1
    return keys, sizes

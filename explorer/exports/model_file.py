"""The model file: versioned JSON that loads back as exactly the same model.

docs/reference/model-file.md describes the format. Every released version must keep loading.
"""

import json
import math
from collections.abc import Collection
from dataclasses import asdict
from itertools import compress
from typing import Any

import numpy as np

from explorer.cart.model import Model
from explorer.cart.tree import Stop, Tree
from explorer.explain.wording import crowding_values
from explorer.schema import Column, Threshold
from explorer.tables.formulas.compiling import raw_columns, steps_of

FORMAT = "tree-explorer-model"
VERSION = 3

STOP_NAMES = {
    Stop.PURE: "pure",
    Stop.MAX_DEPTH: "max_depth",
    Stop.TOO_FEW_ROWS: "too_few_rows",
    Stop.NO_ALLOWED_SPLIT: "no_allowed_split",
    Stop.NO_GAIN: "no_gain",
    Stop.SMALL_GAIN: "small_gain",
    Stop.MAX_LEAVES: "max_leaves",
    Stop.PRUNED: "pruned",
    Stop.MERGED: "merged",
    Stop.BY_HAND: "by_hand",
    Stop.FOREIGN: "foreign",
}
"""The stored names, listed so that renaming a member of `Stop` cannot change the format."""


def to_json(model: Model) -> str:
    """The text of a model's file."""
    tree = model.tree
    head = {
        "format": FORMAT,
        "version": VERSION,
        "criterion": tree.criterion,
        "target": _column(model.target),
        "positive_class": None if model.positive is None else model.classes[model.positive],
        "cutoff": model.cutoff,
    }
    asked = np.isin(np.arange(len(model.features)), tree.feature)
    observed: list[set[float]] = [set() for _ in model.features]
    for node in tree.splits:
        if isinstance(split := tree.condition(node), Threshold):
            observed[tree.feature[node]].update(crowding_values(split))
    computed = [c for c in (*model.features, model.target, *model.filters) if c.formula]
    exported = raw_columns(compress(model.features, asked))
    inputs = {c.name: _feature(c, (), c in exported) for c in reversed(raw_columns(computed))}
    formulas: dict[str, Any] = {
        "inputs": [*reversed(inputs.values())],
        "derive": steps_of(computed),
        "where": [column.name for column in model.filters],
    }
    lists = {key: items for key, items in formulas.items() if items} | {
        "features": map(_feature, model.features, observed, asked),
        "nodes": (_name(model, node) | _node(tree, node) for node in range(tree.node_count)),
    }
    # One feature or node a line keeps the file easy to read and to compare.
    entries = [f'  "{key}": {_dump(value)}' for key, value in head.items()]
    for key, items in lists.items():
        entries.append(f'  "{key}": [\n    ' + ",\n    ".join(map(_dump, items)) + "\n  ]")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _number(value: float) -> float | str:
    """A number as the file stores it, since JSON has no infinity."""
    return float(value) if math.isfinite(value) else str(float(value))


def _feature(column: Column, observed: Collection[float], asked: bool) -> dict[str, Any]:
    """A feature as stored. Its writing quotes cells, so is kept only where an export needs it."""
    parts = asdict(column.writing) if asked else {}
    writing = {key: part for key, part in parts.items() if part}
    return _column(column, observed) | {"writing": writing}


def _column(column: Column, observed: Collection[float] = ()) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": column.name, "kind": column.kind}
    if column.kind in ("number", "date"):
        entry["observed"] = sorted(observed)
    if column.kind == "number":
        decimal = column.decimal or None
        entry |= {"decimal": decimal, "unit": column.unit, "percent": column.percent}
        return entry | {"shorthand": column.shorthand, "clock": column.clock}
    if column.kind == "date":
        entry |= {"has_time": column.has_time, "date_order": column.date_order or None}
        return entry | {"period": column.period}
    return entry | {"levels": column.levels, "ordered": column.ordered}


def _name(model: Model, node: int) -> dict[str, Any]:
    return {"name": model.names[node]} if node in model.names else {}


def _node(tree: Tree, node: int) -> dict[str, Any]:
    entry = {
        "rows": int(tree.n_node_samples[node]),
        "weight": float(tree.weighted_n_node_samples[node]),
        "impurity": _number(tree.impurity[node]),
        "value": tree.value[node, 0].tolist(),
    }
    if tree.class_counts is not None:
        entry["counts"] = tree.class_counts[node].tolist()
    if tree.is_leaf[node]:
        return entry | {"stop": STOP_NAMES[Stop(tree.stop[node])]}
    children = {"left": int(tree.children_left[node]), "right": int(tree.children_right[node])}
    return entry | {"split": _split(tree, node)} | children


def _split(tree: Tree, node: int) -> dict[str, Any]:
    left, right = tree.subset(node)
    feature = {"feature": int(tree.feature[node])}
    test: dict[str, Any]
    if left or right:
        test = {"type": "subset", "left": left, "right": right}
    elif np.isnan(tree.threshold[node]):
        return feature | {"type": "is_missing"}
    else:
        threshold, gap = _number(tree.threshold[node]), _number(tree.gap[node])
        test = {"type": "threshold", "threshold": threshold, "gap": gap}
    missing = {
        "missing": "left" if tree.missing_go_to_left[node] else "right",
        "saw_missing": bool(tree.saw_missing[node]),
    }
    return feature | test | missing

"""Splitting a node's rows by a question that a person chose."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.cart.constants import NO_CHILD, Stop
from explorer.cart.node_rows import NodeRows
from explorer.cart.tree import NODE_ARRAYS, Tree
from explorer.quantities import example_text, typed_value
from explorer.schema import Column, ExplorerError
from explorer.settings import Edit
from explorer.text import shortened

AT_MOST, ONE_OF, MISSING = "at-most", "one-of", "missing"
OR_MISSING = "-or-missing"
"""After `AT_MOST` or `ONE_OF`: rows with no value answer yes too."""
QUESTIONS = (AT_MOST, AT_MOST + OR_MISSING, ONE_OF, ONE_OF + OR_MISSING, MISSING)


def force(node_rows: NodeRows, edit: Edit) -> Tree:
    """The tree of three nodes that asks the edit's question of these rows."""
    _, action, name, texts = edit
    feature = next(
        (f for f, column in enumerate(node_rows.data.columns) if column.name == name), None
    )
    if feature is None:
        raise ExplorerError(f'There is no feature called "{name}".')
    column, values = node_rows.data.columns[feature], node_rows.values(feature)
    missing = np.isnan(values)
    threshold, levels = math.nan, np.empty(0, dtype=np.int64)
    left: Bools = np.zeros(len(values), dtype=bool)
    if action.startswith(AT_MOST):
        threshold = _threshold(column, texts)
        left = values <= threshold
    elif action.startswith(ONE_OF):
        named = _codes(column, texts)
        codes = np.union1d(named, values[~missing]).astype(np.int64)
        levels, left = 2 * codes + np.isin(codes, named), np.isin(values, named)
    missing_left = action.endswith(MISSING)
    left |= missing & missing_left
    _check_sides(column, action, left, missing)

    stump = join([node_rows.leaf, node_rows.part(left).leaf, node_rows.part(~left).leaf], {0: 2})
    stump.feature[0], stump.threshold[0], stump.level_stop[0] = feature, threshold, len(levels)
    stump.saw_missing[0], stump.stop[0] = missing.any(), Stop.SPLIT
    stump.missing_go_to_left[0] = missing_left if missing.any() else stump.heavier_left[0]
    return replace(stump, levels=levels)


def join(parts: Sequence[Tree], right_of: dict[int, int]) -> Tree:
    """One tree from parts in depth-first order.

    A part in `right_of` gives only its root, whose children are the next part and the one named.
    """
    sizes = [1 if i in right_of else part.node_count for i, part in enumerate(parts)]
    starts = np.cumsum([0, *sizes])
    level_starts = np.cumsum([0, *(len(part.levels) for part in parts)])
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(p, name)[:n] for p, n in zip(parts, sizes, strict=True)])
        for name in NODE_ARRAYS
    }
    for name in ("level_start", "level_stop"):
        arrays[name] += np.repeat(level_starts[:-1], sizes)
    for name in ("children_left", "children_right"):
        arrays[name] += np.repeat(starts[:-1], sizes) * (arrays[name] != NO_CHILD)
    for part, right in right_of.items():
        arrays["children_left"][starts[part]] = starts[part + 1]
        arrays["children_right"][starts[part]] = starts[right]
    return replace(parts[0], levels=np.concatenate([part.levels for part in parts]), **arrays)


def _threshold(column: Column, texts: tuple[str, ...]) -> float:
    if column.kind == "category" and not column.ordered:
        raise ExplorerError(f'"{column.name}" holds categories, so it has no threshold.')
    if len(texts) != 1:
        raise ExplorerError(f'A split on "{column.name}" needs one threshold.')
    if column.ordered:
        return float(_codes(column, texts)[0]) + 0.5
    text = texts[0].strip()
    threshold = typed_value(column, text)
    if math.isnan(threshold):
        wanted = example_text(column)
        raise ExplorerError(
            f'"{shortened(text, 40)}" is no threshold for "{column.name}". Use {wanted}.'
        )
    return threshold


def _codes(column: Column, texts: tuple[str, ...]) -> Floats:
    if column.kind != "category":
        raise ExplorerError(f'"{column.name}" holds {column.kind}s, not categories.')
    if not texts:
        raise ExplorerError(f'Choose at least one category of "{column.name}".')
    code_of = {level: code for code, level in enumerate(column.levels)}
    for text in texts:
        if text not in code_of:
            raise ExplorerError(f'"{column.name}" has no category called "{shortened(text, 40)}".')
    return np.array([code_of[text] for text in texts], dtype=np.float64)


def _check_sides(column: Column, action: str, left: Bools, missing: Bools) -> None:
    if left.all() or not left.any():
        answer, empty = ("yes", "no") if left.all() else ("no", "yes")
        raise ExplorerError(
            f'Every row here answers {answer} to that question about "{column.name}", so the '
            f"{empty} side would be empty. A split needs rows on both sides."
        )
    if column.kind == "category" and action != MISSING and left[~missing].all():
        raise ExplorerError(
            f'That only parts the rows where "{column.name}" is missing from the rest. '
            "Ask whether it is missing instead."
        )

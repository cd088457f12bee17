"""A tree's exact regions in the plane of one or two features, the others held at fixed values."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.tree import Tree
from explorer.explain.rules import Rule, narrowed
from explorer.schema import Column

MOST_REGIONS = 600
MOST_POINTS = 1000
"""The rows drawn over the regions."""


@dataclass(frozen=True)
class Region:
    """The part of the plane that reaches one node."""

    node: int
    """A leaf or, past `MOST_REGIONS`, a split whose finer regions are left out."""
    rule: Rule
    """Its bounds on the plane's features."""


def other_features(tree: Tree, plane: Sequence[int]) -> list[int]:
    """The features outside `plane` that the tree asks about, most useful first."""
    asked = np.bincount(tree.feature[tree.splits], minlength=len(tree.columns))
    ranked = np.argsort(-tree.importances, kind="stable").tolist()
    return [f for f in ranked if asked[f] and f not in plane]


def typical(column: Column, values: Floats) -> float:
    """A value that occurs: missing if most are, else the commonest category or lower median."""
    present = values[~np.isnan(values)]
    if len(present) * 2 < len(values) or not len(present):
        return math.nan
    if column.kind == "category" and not column.ordered:
        codes, counts = np.unique(present, return_counts=True)
        return float(codes[counts.argmax()])
    middle = (len(present) - 1) // 2
    return float(np.partition(present, middle)[middle])


def held_values(tree: Tree, plane: Sequence[int], X: Floats, rows: Ints) -> dict[int, float]:
    """Typical values of the other features among `rows`.

    Each is a value that one of them has, so the slice passes through any node that all of them do.
    """
    return {f: typical(tree.columns[f], X[rows, f]) for f in other_features(tree, plane)}


def regions(tree: Tree, held: dict[int, float]) -> list[Region]:
    """The regions that tile the plane where the other features have their `held` values."""
    found: list[Region] = []
    pending: list[tuple[int, int, Rule]] = [(0, 0, {})]
    while pending:
        _, node, rule = heapq.heappop(pending)
        if tree.is_leaf[node] or len(found) + len(pending) + 1 >= MOST_REGIONS:
            found.append(Region(node, rule))
            continue
        feature, condition = int(tree.feature[node]), tree.condition(node)
        children = {True: node + 1, False: int(tree.children_right[node])}
        if feature in held:
            sides = {bool(narrowed(None, condition, True).admits(held[feature])): rule}
        else:
            before = rule.get(feature)
            sides = {left: rule | {feature: narrowed(before, condition, left)} for left in children}
        for left, bounds in sides.items():
            child = children[left]
            heapq.heappush(pending, (-int(tree.n_node_samples[child]), child, bounds))
    return sorted(found, key=lambda region: region.node)


def short_paths(tree: Tree, nodes: Ints, most: int = 40) -> list[str]:
    """`Tree.path` of many nodes at once, cut off after `most` steps."""
    steps = np.zeros((len(nodes), most), dtype=np.uint8)
    at = np.zeros(len(nodes), dtype=np.int64)
    for step in range(most):
        moving = at != nodes
        if not moving.any():
            break
        right = nodes >= tree.children_right[at]
        steps[:, step] = moving * np.where(right, ord("R"), ord("L"))
        at = np.where(moving, np.where(right, tree.children_right[at], at + 1), at)
    return [path.decode() for path in steps.view(f"S{most}").ravel().tolist()]

"""Which nodes fit a frame at a readable size, and where Graphviz puts them."""

import heapq
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explorer.cart.tree import Tree
from explorer.figures.tree.dot import render, shown_nodes

NODE_GAP = 6
POINTS_AN_INCH = 72


class Size(NamedTuple):
    """A box's size in pixels, across the tree's levels and along them, whichever way it grows."""

    across: float
    along: float


Measure = Callable[[int, bool], Size]
"""The size of a node, given whether it is folded."""


def levels_fit(tree: Tree, measure: Measure, room: Size, level_gap: float) -> bool:
    """Whether no level of the whole tree overflows `room`. Measures no more nodes than it must."""
    length, sizes = -level_gap, np.bincount(tree.depth)
    for depth in np.argsort(-sizes, kind="stable").tolist():
        boxes = [measure(node, False) for node in np.flatnonzero(tree.depth == depth).tolist()]
        length += max(box.along for box in boxes) + level_gap
        across = sum(box.across + NODE_GAP for box in boxes) - NODE_GAP
        if across > room.across or length > room.along:
            return False
    return True


def open_to_fit(tree: Tree, measure: Measure, room: Size, level_gap: float) -> list[int]:
    """The splits to unfold so that no level overflows `room`, those with most rows first."""
    opened: list[int] = []
    levels = [measure(0, not tree.is_leaf[0])]
    frontier = [] if tree.is_leaf[0] else [(0, 0)]
    while frontier:
        node = heapq.heappop(frontier)[1]
        depth, children = int(tree.depth[node]), (node + 1, int(tree.children_right[node]))
        trial = levels + [Size(-NODE_GAP, 0)] * (depth + 2 - len(levels))
        size, here = measure(node, False), trial[depth]
        across = here.across + size.across - measure(node, True).across
        trial[depth] = Size(across, max(here.along, size.along))
        for child in children:
            size, below = measure(child, not tree.is_leaf[child]), trial[depth + 1]
            across = below.across + NODE_GAP + size.across
            trial[depth + 1] = Size(across, max(below.along, size.along))
        length = sum(level.along + level_gap for level in trial) - level_gap
        if opened and (max(level.across for level in trial) > room.across or length > room.along):
            continue
        levels = trial
        opened.append(node)
        for child in children:
            if not tree.is_leaf[child]:
                heapq.heappush(frontier, (-int(tree.n_node_samples[child]), child))
    return opened


def spread_out(tree: Tree, opened: list[int], measure: Measure) -> tuple[dict[int, float], float]:
    """The centre of each shown node across the tree, and the breadth of the whole."""
    nodes, is_open = shown_nodes(tree, opened), set(opened)
    place = {node: index for index, node in enumerate(nodes)}
    boxes = tuple(
        (
            place.get(int(tree.parent[node]), -1),
            measure(node, node not in is_open and not tree.is_leaf[node]).across,
        )
        for node in nodes
    )
    centres, breadth = _graphviz_centres(boxes)
    return dict(zip(nodes, centres, strict=True)), breadth


@lru_cache(maxsize=256)
def _graphviz_centres(boxes: tuple[tuple[int, float], ...]) -> tuple[list[float], float]:
    """Lay out (parent, breadth) boxes. Bare boxes spare Graphviz the slow part: measuring text."""
    # Written directly, as there is no text to quote: the graphviz package takes as long as dot.
    statements = [
        f"ordering=out splines=none nodesep={NODE_GAP / POINTS_AN_INCH:.4f}",
        'node [shape=box fixedsize=true label=""]',
        *(f"{at} [width={wide / POINTS_AN_INCH:.4f}]" for at, (_, wide) in enumerate(boxes)),
        *(f"{parent} -> {at}" for at, (parent, _) in enumerate(boxes) if at),
    ]
    centres = [0.0] * len(boxes)
    for line in render(f"digraph {{{'; '.join(statements)}}}", "plain").decode().splitlines():
        if line.startswith("node "):
            _, name, x, *_ = line.split()
            centres[int(name)] = float(x) * POINTS_AN_INCH
    _centre_parents(boxes, centres)
    left = min(x - breadth / 2 for x, (_, breadth) in zip(centres, boxes, strict=True))
    right = max(x + breadth / 2 for x, (_, breadth) in zip(centres, boxes, strict=True))
    return [x - left for x in centres], right - left


def _centre_parents(boxes: tuple[tuple[int, float], ...], centres: list[float]) -> None:
    """Move each parent between its children where it fits: Graphviz may leave it above one."""
    depths: list[int] = []
    levels: dict[int, list[int]] = {}
    children: dict[int, list[int]] = {}
    for index, (parent, _) in enumerate(boxes):
        depths.append(depths[parent] + 1 if index else 0)
        levels.setdefault(depths[-1], []).append(index)
        children.setdefault(parent, []).append(index)
    start = min(x - breadth / 2 for x, (_, breadth) in zip(centres, boxes, strict=True))
    stop = max(x + breadth / 2 for x, (_, breadth) in zip(centres, boxes, strict=True))
    for level in reversed(levels.values()):
        for at in [*range(len(level)), *reversed(range(len(level)))]:
            index = level[at]
            if index not in children:
                continue
            low, high, half = start, stop, boxes[index][1] / 2
            if at:
                low = centres[level[at - 1]] + boxes[level[at - 1]][1] / 2 + NODE_GAP
            if at + 1 < len(level):
                high = centres[level[at + 1]] - boxes[level[at + 1]][1] / 2 - NODE_GAP
            middle = sum(centres[child] for child in children[index]) / 2
            centres[index] = min(max(middle, low + half), high - half)

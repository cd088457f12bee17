"""One tree as a frame: all that its views show, for any selection that a reader can make."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from explorer.arrays import in_sorted
from explorer.cart.cut import best_first
from explorer.cart.model import Model
from explorer.evaluation.metrics import ClassScores
from explorer.explain.rules import rule_of
from explorer.figures.common import markup
from explorer.figures.common.axes import Axis
from explorer.figures.explore import details, scores
from explorer.figures.regions.figure import outline_trace
from explorer.figures.regions.plane import Plane, plane_of
from explorer.figures.tree.scene import SMALLEST_ZOOM, Frame, tree_scene
from explorer.run import Run

WIDTHS, HEIGHT = (800, 620, 490, 340), 450
"""The rooms that a tree is folded for: on a laptop, beside another, in a notebook, on a phone."""
OPEN_LEAVES, OPEN_LEAVES_OF_OTHERS = 256, 32
"""How far the chosen tree unfolds, and how far those at the controls' other stops do."""
MOST_CELLS = 120
"""Cells of a confusion matrix that list their leaves: the fullest."""
OFF_SLICE = "The selected node is outside this slice. The dashed line is its reach on these axes."

View = dict[str, Any]


def tree_views(model: Model, look: Frame, most_leaves: int, about: Callable[[int], View]) -> View:
    """A scene for each of `WIDTHS`, then one unfolded, and by path what is said `about` a card."""
    tree = model.tree
    scenes: list[View] = []

    def room(width: int, unfolded: frozenset[str] = frozenset()) -> Frame:
        # player.css sets cards at their smallest size already, so the tree may not shrink to fit.
        size = width * SMALLEST_ZOOM, HEIGHT * SMALLEST_ZOOM
        return replace(look, width=size[0], height=size[1], unfolded=unfolded)

    for width in WIDTHS:
        fits = scenes and scenes[-1]["size"][0] <= width
        scenes.append(scenes[-1] if fits else tree_scene(model, room(width)))
    opened = scenes[0]
    if opened["folded"]:
        paths = frozenset(map(tree.path, best_first(tree, most_leaves - 1)))
        opened = tree_scene(model, room(WIDTHS[0], paths))
    drawn = {card["path"]: card["node"] for scene in (*scenes, opened) for card in scene["nodes"]}
    nodes = {path: about(node) for path, node in drawn.items()}
    limit = markup.note(f"This view unfolds this tree to {most_leaves} leaves, and stops here.")
    for card in opened["nodes"]:
        if card["folded"]:
            nodes[card["path"]] = nodes[card["path"]] | {"limit": limit}
    return {"scenes": scenes, "opened": opened, "nodes": nodes}


def outline(model: Model, node: int, plane: Plane, held: dict[int, float]) -> View:
    """What a selected node adds to the regions of the slice at `held`."""
    if not node:
        return {}
    rule = rule_of(model.tree, node)
    trace = outline_trace(plane, [rule])
    if all(rule[feature].admits(value) for feature, value in held.items() if feature in rule):
        return {"outline": trace}
    return {"outline": trace | {"line": trace["line"] | {"dash": "dash"}}, "aside": OFF_SLICE}


def matrix_views(run: Run, rows_name: str, plotted: Sequence[int] = ()) -> View:
    """The confusion matrix, and for each cell its leaves and which `plotted` rows it counts."""
    assert isinstance(run.scores, ClassScores)
    counts, cells = run.scores.confusion, {}
    fullest = sorted(product(range(len(counts)), repeat=2), key=lambda cell: -counts[cell])
    for actual, predicted in fullest[: min(MOST_CELLS, int(np.count_nonzero(counts)))]:
        rows = run.rows_in_cell(actual, predicted)
        cells[f"{actual},{predicted}"] = {
            "panel": details.cell_panel(run, actual, predicted, rows),
            "leaves": list(map(run.tree.path, np.unique(run.leaves[rows])[:OPEN_LEAVES])),
            "rows": rows[in_sorted(rows, np.asarray(plotted))].tolist() if len(plotted) else [],
        }
    note = markup.note(f"On {rows_name}. Click a cell to mark its leaves.")
    return {"matrix": scores.confusion_table(run) + note, "cells": cells}


def plane_for(run: Run, features: Sequence[int], include_rows: bool) -> Plane:
    """The axes. Without rows they end at round numbers, as their margins tell the extreme cells."""
    plane = plane_of(run.dataset, features)
    return plane if include_rows else replace(plane, x=_rounded(plane.x), y=_rounded(plane.y))


def _rounded(axis: Axis) -> Axis:
    if axis.lanes:
        return axis
    step = 10.0 ** np.floor(np.log10((axis.high - axis.low) / 5))
    low, high = np.floor(axis.low / step) * step, np.ceil(axis.high / step) * step
    return replace(axis, low=float(low), high=float(high))

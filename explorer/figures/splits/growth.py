"""A tree growing one split at a time: every frame as plain data, for the browser to play."""

import json
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.edits import place
from explorer.experiments.slices import usual_slice
from explorer.explain.arithmetic import Unit, in_unit
from explorer.explain.growth import after, growth_order, growth_scores
from explorer.explain.regions import regions
from explorer.explain.rules import asked_at, rule_of
from explorer.explain.wording import answer, question
from explorer.figures.common import markup, palette, plots, points
from explorer.figures.regions.figure import (
    outline_trace,
    region_parts,
    region_traces,
)
from explorer.figures.regions.plane import Plane
from explorer.figures.tree.cards import LISTED_LEVELS
from explorer.figures.tree.scene import Frame, tree_scene
from explorer.number_format import format_score
from explorer.quantities import squared_text
from explorer.run import Run
from explorer.text import counted

MOST_STEPS = 40
"""A larger tree takes all its other splits in one last step."""
OFF_SLICE, RIGHT, WRONG = "012"


def growth_film(run: Run, plane: Plane, frame: Frame) -> dict[str, Any]:
    """Every frame of a tree's growth: its scene, regions, story and scores.

    The frames share one list of cards and one trace of rows, which keeps them small.
    """
    order = growth_order(run.tree, MOST_STEPS)
    counts = list(range(len(order) + 1))
    if len(order) < len(run.tree.splits):
        order = np.r_[order, np.setdiff1d(run.tree.splits, order)]
        counts.append(len(order))
    scores = {
        name: growth_scores(run.model, order, run.leaves[rows], run.dataset.y[rows])[counts]
        for name, rows in (("test", run.test), ("training", run.train))
        if len(rows)
    }
    held = usual_slice(run, plane.features)
    parts = region_parts(run, plane, held=held)
    rows = parts.scatter.rows
    # The player fades and rings the rows as each frame says.
    marks = [
        parts.scatter.dots(np.ones(len(rows)), hoverinfo="skip"),
        parts.scatter.mistake_rings(np.zeros(len(rows), dtype=bool)),
    ]

    cards: dict[str, int] = {}
    frames = []
    for step, count in enumerate(counts):
        so_far = replace(run, model=replace(run.model, tree=after(run.tree, order[:count])))
        node = int(order[count - 1]) if 0 < step <= MOST_STEPS else None
        path = None if node is None else run.tree.path(node)
        opened = frame.unfolded.union([] if path is None else [path])
        frames.append(
            _regions(so_far, plane, held, rows, path)
            | {
                "path": path,
                "scene": _packed(tree_scene(so_far.model, replace(frame, unfolded=opened)), cards),
                "story": _story(run, node, count, frame.unit),
                "scores": _score_tiles(run, scores, step),
            }
        )
    return {
        "frames": frames,
        "cards": list(map(json.loads, cards)),
        "regions": replace(parts, areas=[], marks=marks).figure(),
        "faint": points.FAINT,
        "looks": {"offSlice": OFF_SLICE, "wrong": WRONG},
        "chart": _score_chart(run, scores, counts),
    }


def _packed(scene: dict[str, Any], cards: dict[str, int]) -> dict[str, Any]:
    """A scene whose nodes are [card, x, y], with each distinct card added to `cards`."""
    nodes = []
    for node in scene["nodes"]:
        x, y, _ = (node.pop(name) for name in ("x", "y", "node"))
        nodes.append([cards.setdefault(plots.to_json(node), len(cards)), x, y])
    return scene | {"nodes": nodes}


def _regions(
    run: Run, plane: Plane, held: dict[int, float], rows: Ints, path: str | None
) -> dict[str, Any]:
    """The regions with the newest two outlined, and a letter for how each row looks."""
    tree, data = run.tree, run.dataset
    found = regions(tree, held)
    traces, nodes = region_traces(run, plane, found), np.array([region.node for region in found])
    if path is not None and tree.holds(node := tree.find(path) or 0, nodes).any():
        children = node + 1, int(tree.children_right[node])
        traces.append(outline_trace(plane, [rule_of(tree, child) for child in children]))
    leaves = tree.apply(data.X[rows])
    drawn = np.zeros(tree.node_count, dtype=bool)
    for node in nodes:
        drawn[node : tree.end[node]] = True
    wrong = (run.model.answers[leaves] != data.y[rows]) & (run.model.task == "classification")
    looks = np.where(drawn[leaves], np.where(wrong, WRONG, RIGHT), OFF_SLICE)
    return {"regions": traces, "rows": "".join(looks.tolist())}


def _story(run: Run, node: int | None, count: int, unit: Unit) -> str:
    tree, total = run.tree, len(run.tree.splits)
    if count == 0:
        start = f"<b>No split yet.</b> Every row gets one answer: {escape(answer(run.model, 0))}."
        return start if total else f"{start} This tree never splits."
    if node is None:
        return f"<b>The whole tree</b>, after {counted(count - MOST_STEPS, 'more split')}."
    path = tree.path(node)
    asks = escape(question(asked_at(tree, node), LISTED_LEVELS))
    gain = squared_text(run.model.target, tree.gain[node] * in_unit(tree.criterion, unit), 3)
    return (
        f"<b>Split {count} of {total:,}.</b> At {place(path) if path else 'the root'}, "
        f"{'you ask' if path in run.forced else 'CART asks'} <b>{asks}</b> of "
        f"{counted(int(tree.n_node_samples[node]), 'row')}. That gains {escape(gain)}."
    )


def _score_tiles(run: Run, scores: dict[str, Floats], step: int) -> str:
    classifies = run.model.task == "classification"
    measure = "correct" if classifies else "R²"
    return "".join(
        markup.tile(format_score(values[step], classifies), f"{measure} on {name} rows")
        for name, values in scores.items()
    )


def _score_chart(run: Run, scores: dict[str, Floats], counts: list[int]) -> plots.Figure:
    """The score after each split. The player shows as much of each curve as has happened."""
    looks = {
        "test": {"color": palette.INK, "width": 2.5},
        "training": {"color": palette.MUTED, "width": 2, "dash": "dot"},
    }
    steps, classifying = list(range(len(counts))), run.model.task == "classification"
    traces = [
        {"x": steps, "y": values.round(4), "name": f"{name.capitalize()} rows", "line": looks[name]}
        | {"mode": "lines+markers", "marker": {"size": 5}, "hovertemplate": "%{y}"}
        for name, values in scores.items()
    ]
    every = np.nan_to_num(np.concatenate(list(scores.values())))
    margin = max(np.ptp(every), 0.05) * 0.1
    apart = len(steps) // 9 + 1
    ticks = [*range(0, len(steps) - apart, apart), steps[-1]]
    across = {
        "tickangle": 0,
        "tickvals": ticks,
        "ticktext": [f"{counts[tick]:,}" for tick in ticks],
    }
    up = {"range": [every.min() - margin, every.max() + margin], "nticks": 4, "fixedrange": True}
    return plots.figure(
        traces,
        "The score after each split, on " + " and on ".join(f"{name} rows" for name in scores),
        showlegend=True,
        xaxis=plots.axis("Splits", range=[-0.3, steps[-1] + 0.3], fixedrange=True, **across),
        yaxis=plots.axis(
            "Correct" if classifying else "R²", tickformat=".0%" if classifying else ".2f", **up
        ),
        margin={"l": 48, "r": 8, "t": 22, "b": 38},
    )

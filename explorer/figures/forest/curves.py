"""Forests' scores as trees are added. A point's `x` is the count of trees."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.evaluation.choices import METRIC_NAMES
from explorer.experiments.forest import Forest
from explorer.experiments.wording import is_percent, score_text
from explorer.figures.common import palette, plots
from explorer.figures.common.markup import line_key
from explorer.figures.common.palette import ALSO_HELD_OUT, HELD_OUT
from explorer.figures.common.sweeps import short_numbers
from explorer.figures.forest.panels import whose_limits
from explorer.text import counted

MOST_MARKED = 10
"""Up to this many trees, each has a marker and a tick of its own."""
LINE_LOOKS = (
    (ALSO_HELD_OUT, "solid", "solid"),
    (HELD_OUT, "dot", "dotted"),
    (palette.ACCENT, "solid", "solid"),
    (palette.class_colour(0), "dash", "dashed"),
)
"""For each forest compared: a colour, and a dash by its names in Plotly and in CSS."""


def growth_figure(forest: Forest) -> plots.Figure:
    """One forest's scores on the test rows and out of bag, among those of its members."""
    series = [
        ("Each tree alone, on test rows", forest.alone, palette.MUTED, True),
        ("Forest, on test rows", forest.on_test, HELD_OUT, False),
        ("Forest, out of bag", forest.out_of_bag, ALSO_HELD_OUT, False),
    ]
    traces, key = [], ""
    for name, scores, colour, dots in series:
        if not np.isnan(scores).all():
            trace = _trace(forest, name, scores, colour)
            traces.append(trace | {"mode": "markers"} if dots else trace)
            dot = f'<span><i class="te-dot te-training"></i>{name}</span>'
            key += dot if dots else line_key(name, colour)
    last = score_text(forest.scorer, forest.out_of_bag[-1])
    return _figure(
        forest,
        traces,
        f"{last} out of bag with {counted(len(forest.trees), 'tree')}",
        "Each tree's resample leaves out about a third of the training rows. Asking only the trees "
        "that left a row out scores the forest without any test rows. That starts poorly, while "
        "few trees vote on each row. More trees steady the score; they do not overfit.",
        key,
    )


def bagging_figure(forest: Forest, curves: Mapping[int, Floats]) -> plots.Figure:
    """Bagging and random forests against one tree. `curves` are by the features a split."""
    count, traces, key, ends = len(forest.run.model.features), [], "", []
    for (features, scores), (colour, dash, style) in zip(curves.items(), LINE_LOOKS, strict=False):
        name = f"Bagging, all {count}" if features == count else f"Forest, {features} of {count}"
        ends.append(f"{name}: {score_text(forest.scorer, scores[-1])}")
        traces.append(_trace(forest, name, scores, colour, dash))
        key += line_key(ends[-1], colour, style)
    rows = "on the test rows" if forest.is_tested else "out of bag, for want of test rows"
    caption = (
        f"Scores are {rows}. The forests grow on the same resamples, and differ only in how many "
        "features each split may choose from."
    )
    return _figure(forest, traces, "; ".join(ends), caption, key)


def _trace(
    forest: Forest, name: str, scores: Floats, colour: str, dash: str = "solid"
) -> plots.Trace:
    value = "%{y:.1%}" if is_percent(forest.scorer) else "%{y:.4~g}"
    return {
        "x": np.arange(1, len(scores) + 1),
        "y": short_numbers(scores),
        "mode": "lines" if len(scores) > MOST_MARKED else "lines+markers",
        "line": {"color": colour, "width": 2.5, "dash": dash},
        "marker": {"color": colour, "size": 5 if len(scores) <= 300 else 3},
        "hovertemplate": f"{name}: {value}<extra></extra>",
    }


def _figure(
    forest: Forest, traces: list[plots.Trace], found: str, caption: str, key: str
) -> plots.Figure:
    """The traces over a level line for the single tree."""
    count, scorer = len(forest.trees), forest.scorer
    ends, name = [0.5, count + 0.5], METRIC_NAMES[scorer.metric]
    if not math.isnan(single := forest.single):
        line = {"color": palette.INK, "width": 1.5, "dash": "dash"}
        level = {"x": ends, "y": [single] * 2, "mode": "lines", "line": line, "hoverinfo": "skip"}
        traces = [level, *traces]
        about = f"One tree with {whose_limits(forest)}: {score_text(scorer, single)}"
        key += line_key(about, "currentColor", "dashed")
    # Left to itself, Plotly puts ticks between the whole numbers of a short axis.
    ticks: dict[str, Any] = {"dtick": 1} if count <= MOST_MARKED else {}
    return plots.figure(
        traces,
        f"{name} as trees are added: {found}.",
        caption,
        key,
        xaxis=plots.axis("Trees", range=ends, fixedrange=True, **ticks),
        yaxis=plots.score_axis(name, scorer),
        hovermode="x unified",
    )

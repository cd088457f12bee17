"""Training and cross-validated scores, from the simplest tree to the most complex."""

from typing import Any

import numpy as np

from explorer.experiments.tune import Pruning, Search
from explorer.experiments.wording import choices_text, score_text
from explorer.figures.common import palette, plots
from explorer.figures.common.markup import line_key
from explorer.figures.common.palette import HELD_OUT
from explorer.figures.common.plots import score_axis
from explorer.number_format import rounded
from explorer.text import counted

MOST_TICKS = 7
BEST, SIMPLEST = "★", "◆"
CHOICES_KEY = f"<span>{BEST} best</span><span>{SIMPLEST} simplest within one standard error</span>"


def depth_figure(found: Search, current: int | None) -> plots.Figure:
    """Scores against max depth.

    A point's `customdata` starts with its cell. `current` is the cell in use.
    """
    depths, scores = found.axes["max_depth"], found.scores
    names = [
        f"{choices_text({'max_depth': depth}).capitalize()}: about "
        f"{counted(round(size), 'leaf', 'leaves')}"
        for depth, size in zip(depths, scores.size, strict=True)
    ]
    ticks = {
        cell: "No<br>limit" if depth is None else str(depth) for cell, depth in enumerate(depths)
    }
    chosen = scores.best, scores.simplest, current
    return _curves(found, names, "Max depth", ticks, chosen, simple_first=True)


def pruning_figure(pruning: Pruning, current: int | None) -> plots.Figure:
    """Scores along the pruning path. `current` is the cell in use."""
    found = pruning.search
    alphas, leaves = found.axes["ccp_alpha"], pruning.path.n_leaves[pruning.steps].tolist()
    names = [
        f"Alpha {rounded(alpha)}: {counted(count, 'leaf', 'leaves')}"
        for alpha, count in zip(alphas, leaves, strict=True)
    ]
    cells = range(len(alphas) - 1, -1, -((len(alphas) - 1) // (MOST_TICKS - 1) + 1))
    ticks = {cell: f"{alphas[cell]:.2g}<br>{leaves[cell]:,}" for cell in cells}
    chosen = pruning.best, pruning.simplest, current
    return _curves(found, names, "Alpha, and the leaves that remain", ticks, chosen, False)


def _curves(
    found: Search,
    names: list[str],
    across: str,
    ticks: dict[int, str],
    chosen: tuple[int, int, int | None],
    simple_first: bool,
) -> plots.Figure:
    scores, (best, simplest, current) = found.scores, chosen
    scorer, mean, train = scores.scorer, scores.mean, scores.train.mean(axis=1)
    low, high, cells = scores.test.min(axis=1), scores.test.max(axis=1), np.arange(len(names))
    bar = float(mean[best] - scorer.sign * scores.error[best])
    facts = [
        [cell, name, *(score_text(scorer, each[cell]) for each in (mean, low, high, train))]
        for cell, name in enumerate(names)
    ]
    dot = 7 if len(names) <= 40 else 3
    quiet: dict[str, Any] = {"hoverinfo": "skip"}
    drawn: dict[str, Any] = {"x": cells, "mode": "lines+markers"}
    band: dict[str, Any] = {"x": np.r_[cells, cells[::-1]], "y": np.r_[low, high[::-1]]}
    traces = [
        band
        | {"mode": "none", "fill": "toself", "fillcolor": palette.translucent(HELD_OUT, 0.16)}
        | quiet,
        drawn | {"y": train, "line": {"color": palette.MUTED}, "marker": {"size": dot - 2}} | quiet,
        drawn
        | {"y": mean, "line": {"color": HELD_OUT, "width": 3}, "marker": {"size": dot}}
        | {"customdata": facts}
        | {
            "hovertemplate": "<b>%{customdata[1]}</b><br>Cross-validated: %{customdata[2]}<br>"
            "Folds: %{customdata[3]} to %{customdata[4]}<br>Training: %{customdata[5]}"
            "<extra></extra>"
        },
    ]
    for cell, symbol, size in ((simplest, "diamond", 11), (best, "star", 14)):
        marker = {"symbol": symbol, "size": size, "color": palette.INK}
        traces.append({"x": [cell], "y": [mean[cell]], "mode": "markers", "marker": marker} | quiet)

    dashed = {"color": HELD_OUT, "width": 1.5, "dash": "dot"}
    shapes = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": bar, "y1": bar, "line": dashed}
    ]
    zones, notes = _ends(scores.within(scores.error[best]).tolist(), len(names), simple_first)
    if current is not None:
        upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": current, "x1": current}
        shapes.append(upright | {"line": {"color": palette.ACCENT, "width": 2.5}})
    key = (
        line_key("cross-validated; band from worst to best fold", HELD_OUT)
        + line_key("training", palette.MUTED)
        + ("" if current is None else line_key("your tree", palette.ACCENT))
        + CHOICES_KEY
        + line_key("one standard error from the best", HELD_OUT, "dotted")
    )
    return plots.figure(
        traces,
        f"{found.score_name}, in training and cross-validated. Best: {names[best]}, at "
        f"{facts[best][2]}. Simplest within one standard error: {names[simplest]}.",
        key=key,
        xaxis=plots.axis(
            across,
            tickvals=list(ticks),
            ticktext=list(ticks.values()),
            tickangle=0,
            range=[-0.5, len(names) - 0.5],
            showgrid=False,
            fixedrange=True,
        ),
        yaxis=score_axis(found.score_name, scorer),
        shapes=zones + shapes,
        annotations=notes,
        hovermode="x",
        hoverdistance=-1,
        margin={"l": 48, "r": 8, "t": 24, "b": 40},
    )


def _ends(good: list[int], count: int, simple_first: bool) -> tuple[list[Any], list[Any]]:
    """Shade and name each end, where its scores really do fall short of the best."""
    faults = [
        ("Too simple: underfits", "Simpler: may underfit"),
        ("Too complex: overfits", "More complex: may overfit"),
    ]
    stretches = [(-0.5, good[0] - 0.5), (good[-1] + 0.5, count - 0.5)]
    zones, notes = [], []
    for side, (start, stop) in enumerate(stretches):
        fault, risk = faults[side if simple_first else 1 - side]
        text = fault if stop > start else risk
        where = {"xref": "paper", "x": side, "xanchor": ("left", "right")[side]}
        notes.append(
            {"text": f"{text} →" if side else f"← {text}", "showarrow": False}
            | {"yref": "paper", "y": 1, "yanchor": "bottom"}
            | where
        )
        zones.append(
            {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "x0": start, "x1": stop}
            | {"fillcolor": palette.translucent(palette.MUTED, 0.13), "line": {"width": 0}}
            | {"layer": "below"}
        )
    return zones, notes

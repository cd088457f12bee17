"""Training and cross-validated scores, from the simplest tree to the most complex."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.experiments.tune import Pruning, Search
from explorer.experiments.wording import choices_text, score_text
from explorer.figures.common import palette, plots
from explorer.figures.common.markup import line_key
from explorer.figures.common.palette import ALSO_HELD_OUT, HELD_OUT
from explorer.figures.common.plots import score_axis
from explorer.number_format import rounded
from explorer.settings import SETTINGS
from explorer.text import counted

MOST_TICKS = 7
MOST_EVEN_LEAVES = 40
"""Past this, an even scale would squeeze the small trees, where the scores change most."""
BEST, SIMPLEST = "★", "◆"
CHOICES_KEY = f"<span>{BEST} best</span><span>{SIMPLEST} simplest within one standard error</span>"


class _Across(NamedTuple):
    """The horizontal axis."""

    title: str
    places: Floats | Ints
    """One for each cell, rising or falling."""
    ticks: Mapping[Any, str]
    simple_first: bool = True


def limit_figure(found: Search, current: int | None) -> plots.Figure:
    """Scores against the search's last axis: max depth, or max leaves.

    A point's `customdata` starts with its cell. `current` is the cell in use.
    """
    (limit, values), scores = list(found.axes.items())[-1], found.scores
    names = [
        f"{choices_text({limit: value}).capitalize()}: about "
        f"{counted(round(size), 'leaf', 'leaves')}"
        for value, size in zip(values, scores.size, strict=True)
    ]
    ticks = {
        cell: "No<br>limit" if value is None else str(value) for cell, value in enumerate(values)
    }
    across = _Across(SETTINGS[limit].title, np.arange(len(names)), ticks)
    return _curves(found, names, across, (scores.best, scores.simplest, current))


def pruning_figure(
    pruning: Pruning, current: int | None, by_leaves: bool = False, test: Floats | None = None
) -> plots.Figure:
    """Scores along the pruning path, by rising alpha or else by rising number of leaves.

    `current` is the cell in use, and `test` has each cell's score on the test rows.
    """
    found = pruning.search
    alphas, leaves = found.axes["ccp_alpha"], pruning.leaves.tolist()
    names = [
        f"Alpha {rounded(alpha)}: {counted(count, 'leaf', 'leaves')}"
        for alpha, count in zip(alphas, leaves, strict=True)
    ]
    across = _by_leaves(pruning.leaves) if by_leaves else _by_alpha(alphas, leaves)
    return _curves(found, names, across, (pruning.best, pruning.simplest, current), test)


def _by_alpha(alphas: Sequence[float], leaves: Sequence[int]) -> _Across:
    cells = range(len(alphas) - 1, -1, -((len(alphas) - 1) // (MOST_TICKS - 1) + 1))
    ticks = {float(cell): f"{alphas[cell]:.2g}<br>{leaves[cell]:,}" for cell in cells}
    places = np.arange(len(alphas))
    return _Across("Alpha, and leaves left", places, ticks, simple_first=False)


def _by_leaves(leaves: Ints) -> _Across:
    most = int(leaves.max())
    if most <= MOST_EVEN_LEAVES:
        step = 1 if most <= 10 else 2 if most <= 20 else 5
        return _Across("Leaves", leaves, {n: str(n) for n in range(step, most + 1, step)})
    digits = (1, 2, 5) if most < 1000 else (1,)
    counts = (digit * 10**power for power in range(len(str(most))) for digit in digits)
    ticks = {math.log2(count): f"{count:,}" for count in counts if count <= most}
    return _Across("Leaves (log scale)", np.log2(leaves), ticks)


def _curves(
    found: Search,
    names: list[str],
    across: _Across,
    chosen: tuple[int, int, int | None],
    test: Floats | None = None,
) -> plots.Figure:
    scores, (best, simplest, current) = found.scores, chosen
    scorer, mean, train = scores.scorer, scores.mean, scores.train.mean(axis=1)
    low, high, x = scores.test.min(axis=1), scores.test.max(axis=1), across.places
    bar = float(mean[best] - scorer.sign * scores.error[best])
    told = [mean, low, high, train, *([] if test is None else [test])]
    on_test = "" if test is None else "<br>Test: %{customdata[6]}"
    facts = [
        [cell, name, *(score_text(scorer, each[cell]) for each in told)]
        for cell, name in enumerate(names)
    ]
    dot = 7 if len(names) <= 40 else 3
    quiet: dict[str, Any] = {"hoverinfo": "skip"}
    drawn: dict[str, Any] = {"x": x, "mode": "lines+markers"}
    band: dict[str, Any] = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]]}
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
            f"{on_test}<extra></extra>"
        },
    ]
    if test is not None:
        line = {"color": ALSO_HELD_OUT, "width": 2, "dash": "dash"}
        traces.append({"x": x, "y": test, "mode": "lines", "line": line} | quiet)
    for cell, symbol, size in ((simplest, "diamond", 11), (best, "star", 14)):
        marker = {"symbol": symbol, "size": size, "color": palette.INK}
        traces.append(
            {"x": [x[cell]], "y": [mean[cell]], "mode": "markers", "marker": marker} | quiet
        )

    dashed = {"color": HELD_OUT, "width": 1.5, "dash": "dot"}
    shapes = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": bar, "y1": bar, "line": dashed}
    ]
    zones, notes = _ends(across, scores.within(scores.error[best]))
    if current is not None:
        at = x[current].item()
        upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": at, "x1": at}
        shapes.append(upright | {"line": {"color": palette.ACCENT, "width": 2.5}})
    key = (
        line_key("cross-validated; band from worst to best fold", HELD_OUT)
        + line_key("training", palette.MUTED)
        + (
            ""
            if test is None
            else line_key("test rows: do not choose by this", ALSO_HELD_OUT, "dashed")
        )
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
            across.title,
            tickvals=list(across.ticks),
            ticktext=list(across.ticks.values()),
            tickangle=0,
            range=[float(x.min()) - 0.5, float(x.max()) + 0.5],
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


def _ends(across: _Across, good: Ints) -> tuple[list[Any], list[Any]]:
    """Shade and name each end, where its scores really do fall short of the best."""
    faults = [("underfits", "simpler"), ("overfits", "more complex")]
    rising = np.sort(across.places)
    edges = np.r_[rising[0] - 0.5, (rising[1:] + rising[:-1]) / 2, rising[-1] + 0.5].tolist()
    ranks = np.searchsorted(rising, across.places[good])
    stretches = [(edges[0], edges[ranks.min()]), (edges[ranks.max() + 1], edges[-1])]
    zones, notes = [], []
    for side, (start, stop) in enumerate(stretches):
        fault, risk = faults[side if across.simple_first else 1 - side]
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

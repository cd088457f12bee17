"""A forest's answers over the plane of two features, beside one tree's."""

from typing import Any, NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints, thinned
from explorer.experiments.forest import Forest
from explorer.experiments.slices import TYPICAL_OF, usual_slice
from explorer.explain.regions import other_features, typical
from explorer.explain.wording import like_answer
from explorer.figures.common import markup, palette, plots
from explorer.figures.common.axes import Axis
from explorer.figures.regions.figure import region_parts
from explorer.figures.regions.plane import Plane
from explorer.figures.regions.scatter import Scatter
from explorer.text import counted

MOST_CUTS = 110
"""With more thresholds than this along an axis, the axis is sampled at even steps."""
CELLS_AT_ONCE = 2_000_000
SHADES, STEPS = 8, 40
PALEST, DEEPEST = 0.06, 0.46


class _Strips(NamedTuple):
    """An axis cut into strips, within each of which the forest is asked once."""

    edges: Floats
    values: Floats
    blank: list[int]
    """The gap beside the lane for missing values."""
    exact: bool


def regions_pair(
    forest: Forest, plane: Plane, row: int | None = None, stand_in: bool = False
) -> tuple[plots.Figure, plots.Figure]:
    """The single tree's regions and the forest's, on one slice: through `row` if it is given.

    `stand_in` says that both were trained on only the plane's features.
    """
    run, data = forest.run, forest.run.dataset
    through = thinned(run.train, TYPICAL_OF) if row is None else np.array([row])
    asked = np.unique(
        np.concatenate([run.tree.feature[run.tree.splits], *(t.features for t in forest.trees)])
    )
    others = [f for f in asked.tolist() if f not in plane.features]
    held = {f: typical(data.features[f], data.X[through, f]) for f in others}
    if row is None:
        held |= usual_slice(run, plane.features)
    own = {f: held[f] for f in other_features(run.tree, plane.features)}
    single = region_parts(run, plane, row=row, held=own, stands_in_for=run if stand_in else None)

    across = _strips(forest, plane.x, plane.features[0])
    up = _Strips(np.array(plane.y.range), np.zeros(1), [], exact=True)
    if len(plane.features) > 1:
        up = _strips(forest, plane.y, plane.features[1])
    votes = _votes(forest, plane, held, across, up)
    traces = [_shading(forest, plane, votes, across, up), *plane.tail_lines()]
    if len(plane.features) == 1 and run.model.task == "regression":
        heights = plane.y.position(votes[:, 0]).copy()
        heights[across.blank] = np.nan
        steps = {
            "x": plane.x.plotted(across.edges.repeat(2)[1:-1]),
            "y": plane.y.plotted(heights.repeat(2)),
        }
        line = {"color": palette.INK, "width": 2.5}
        traces.append(steps | {"mode": "lines", "line": line, "hoverinfo": "skip"})
    traces += single.marks if single.grid else _marks(forest, single.scatter, row, bool(held))

    if stand_in:
        caption = "A separate forest, trained on only the features shown here."
    elif held:
        at = "fixed values" if row is None else f"the values of line {data.line_name(row)}"
        caption = (
            f"A slice of this forest, with {counted(len(held), 'other feature')} held at {at}. "
            "Points have their own values, so the forest's answer for one may not be the colour "
            "under it."
        )
    else:
        caption = "The whole forest: it asks about no other feature."
    if run.model.task == "classification":
        caption += " Paler means a closer vote."
    if not (across.exact and up.exact):
        caption += f" Its regions are too many to draw, so they are sampled at {MOST_CUTS} steps."
    caption = " ".join([caption, *plane.notes()])
    alt = (
        f"The answers of {counted(len(forest.trees), 'tree')} together, with "
        f"{plane.x.column.name} across and {plane.y.column.name} up."
    )
    layout = (single.grid or plane).layout()
    return single.figure(), plots.figure(traces, alt, caption, markup.legend(run.model), **layout)


def _strips(forest: Forest, axis: Axis, feature: int) -> _Strips:
    """An axis divided at the members' thresholds, between which no answer changes."""
    exact = True
    if axis.lanes:
        edges, values = (
            np.arange(-0.5, len(axis.lanes), dtype=float),
            np.array(axis.lanes, dtype=float),
        )
    else:
        thresholds = np.unique(np.concatenate([t.thresholds(feature) for t in forest.trees]))
        low, high = axis.position([axis.low, axis.high], -1)
        values = np.r_[thresholds[(low < thresholds) & (thresholds < high)], high]
        edges, exact = np.r_[axis.low, axis.position(values)], len(values) <= MOST_CUTS + 1
        if not exact:
            edges = np.linspace(axis.low, axis.high, MOST_CUTS + 1)
            values = axis.position(edges[:-1] / 2 + edges[1:] / 2, -1)
    if not axis.has_missing:
        return _Strips(edges, values, [], exact)
    return _Strips(np.r_[axis.missing_span, edges], np.r_[np.nan, np.nan, values], [1], exact)


def _votes(
    forest: Forest, plane: Plane, held: dict[int, float], across: _Strips, up: _Strips
) -> Floats:
    """The forest's vote in each cell: shape (cells, classes), row by row from the bottom."""
    base = np.zeros(len(forest.run.dataset.features))
    base[list(held)] = list(held.values())
    grid = np.column_stack([side.ravel() for side in np.meshgrid(across.values, up.values)])
    votes = []
    for part in np.array_split(grid, len(grid) * len(base) // CELLS_AT_ONCE + 1):
        X = np.tile(base, (len(part), 1))
        X[:, list(plane.features)] = part[:, : len(plane.features)]
        votes.append(forest.votes(X))
    return np.concatenate(votes)


def _shading(
    forest: Forest, plane: Plane, votes: Floats, across: _Strips, up: _Strips
) -> dict[str, Any]:
    """A heat map whose values are only positions in a list of colours."""
    codes, colours = _colours(forest, votes)
    z = codes.reshape(len(up.values), -1).astype(object)
    z[:, across.blank] = z[up.blank] = None
    stops = [
        [(i + end) / len(colours), colour] for i, colour in enumerate(colours) for end in (0, 1)
    ]
    return {
        "type": "heatmap",
        "x": plane.x.plotted(across.edges),
        "y": plane.y.plotted(up.edges),
        "z": z,
        "zmin": -0.5,
        "zmax": len(colours) - 0.5,
        "colorscale": stops,
        "showscale": False,
        "hoverinfo": "skip",
    }


def _colours(forest: Forest, votes: Floats) -> tuple[Ints, list[str]]:
    model = forest.run.model
    if model.task == "regression" and (scale := palette.scale_of(model)):
        step = (scale.high - scale.low) / STEPS
        codes = ((votes[:, 0] - scale.low) / (step or 1)).clip(0, STEPS).round().astype(np.int64)
        tints = [scale.colour(scale.low + code * step) for code in range(STEPS + 1)]
        return codes, [palette.translucent(tint, 0.34) for tint in tints]
    answers = forest.run.model.decide(votes)
    if model.positive is not None and model.cutoff is not None:
        over = votes[:, model.positive] - model.cutoff
        lead = np.abs(over) / np.where(over < 0, model.cutoff, 1 - model.cutoff).clip(1e-9)
    else:
        ranked = np.sort(np.c_[np.zeros(len(votes)), votes], axis=1)
        lead = ranked[:, -1] - ranked[:, -2]
    shades = (lead * SHADES).astype(np.int64).clip(0, SHADES - 1)
    used, codes = np.unique(answers * SHADES + shades, return_inverse=True)
    opacity = np.linspace(PALEST, DEEPEST, SHADES)
    return codes, [
        palette.translucent(palette.class_colour(code // SHADES), opacity[code % SHADES])
        for code in used.tolist()
    ]


def _marks(forest: Forest, scatter: Scatter, row: int | None, sliced: bool) -> list[plots.Trace]:
    """The single tree's points, with the forest's own answers in their tooltips and rings."""
    run, rows = forest.run, scatter.rows
    answers = run.model.decide(forest.votes(run.dataset.X[rows]))
    classes = plots.labels(run.model.classes)
    texts = [
        classes[answer] if classes else like_answer(run.model, 0, answer)
        for answer in answers.tolist()
    ]
    opacity = np.full(len(rows), 0.75 if sliced else 1.0)
    marks = [scatter.dots(opacity, **scatter.tooltips(predicted=texts))]
    if classes:
        marks.append(scatter.mistake_rings(answers != run.dataset.y[rows]))
    if row is not None:
        marks.append(scatter.selection_ring(row))
    return marks

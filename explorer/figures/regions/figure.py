"""Decision regions: the tree's exact rectangles, under the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.arrays import Bools, Ints, in_sorted, sampled, thinned
from explorer.experiments.slices import slice_through, useful_features, usual_slice
from explorer.explain.regions import MOST_POINTS, Region, regions
from explorer.explain.rules import Rule, rule_of
from explorer.explain.wording import cell
from explorer.figures.common import palette, plots, points
from explorer.figures.common.plots import Trace
from explorer.figures.regions.grid import Grid, grid_of
from explorer.figures.regions.labels import region_labels
from explorer.figures.regions.plane import Plane, plane_of
from explorer.figures.regions.scatter import Scatter
from explorer.quantities import statistic
from explorer.run import Run
from explorer.schema import Column
from explorer.text import counted, joined

HELD_DECIMALS = 6
LISTED_VALUES = 3


@dataclass(frozen=True, eq=False)
class RegionParts:
    """The layers and text of a regions plot, which a page may add to or replace."""

    scatter: Scatter
    areas: list[Trace]
    marks: list[Trace]
    """Drawn over the areas: the rows and their rings."""
    alt: str
    caption: str
    key: str
    grid: Grid | None = None
    """What the marks show, if not the points of `scatter`."""

    def figure(self, legend: bool = False) -> plots.Figure:
        """The finished plot. `legend` adds Plotly's own legend."""
        legend = legend and not self.grid
        traces = self.areas + self.marks + (_legend_traces(self.scatter.run) if legend else [])
        layout = (self.grid or self.scatter.plane).layout()
        return plots.figure(traces, self.alt, self.caption, self.key, showlegend=legend, **layout)


def regions_figure(
    run: Run, plane: Plane | None = None, *, legend: bool = False, **view: Any
) -> plots.Figure:
    """The finished plot of `region_parts`, which takes the `view`."""
    return region_parts(run, plane, shaded=True, **view).figure(legend)


def region_parts(
    run: Run,
    plane: Plane | None = None,
    *,
    node: int = 0,
    picked: Ints | None = None,
    row: int | None = None,
    held: dict[int, float] | None = None,
    stands_in_for: Run | None = None,
    shaded: bool = False,
) -> RegionParts:
    """The regions of `run`'s tree, by default on its two most useful features.

    Where the tree asks about other features too, this is a slice: at `held` if given, else through
    `row`, else at values typical of the `picked` rows (rising) or of all; and through `node`, which
    is outlined. The picked rows, or else the node's, stand out. `stands_in_for` is the real run
    when `run` was fitted on `study_on` the plane's features.

    On two axes of few values, a grid of rates stands for the rows. If `shaded`, those rates colour
    it too, and the regions are only outlined.
    """
    tree, data = run.tree, run.dataset
    plane = plane or plane_of(data, useful_features(run))
    if held is None:
        held = slice_through(run, plane.features, node, picked if row is None else np.array([row]))
    if picked is None and node:
        picked = run.rows_through(node)
    found = regions(tree, held)

    rows = sampled(len(data.y), MOST_POINTS)
    if picked is not None:
        rows = np.union1d(rows, thinned(picked, points.MOST_PICKED))
    rows = rows if row is None else np.union1d(rows, [row])
    leaves = run.leaves_of(rows)
    on_slice = _inside(run, found, leaves)
    wanted = np.ones(len(rows), dtype=bool) if picked is None else in_sorted(rows, picked)
    aside = points.FAINT if picked is None else points.PICKED_ASIDE
    opacity = np.where(wanted, np.where(on_slice, 1, aside), points.UNPICKED)
    if run.model.task == "regression" and len(plane.features) == 1:
        opacity = opacity / 2  # The steps lie under the points, and must show through them.

    areas = region_traces(run, plane, found)
    outlines = [outline_trace(plane, [rule_of(tree, node)])] if node else []
    scatter = Scatter(run, plane, rows)
    grid = grid_of(run, plane, _rated_rows(run, picked, node))
    if grid and (shaded or grid.lines):
        whose = "training rows" if picked is None else "selected rows"
        whose = "node's training rows" if node else whose
        about = f"Cells give {grid.subject()} among the {whose}."
        if grid.lines < 2:
            about += " Some may have few rows: point at one to see."
        caption = _caption(run, plane, found, held, 0, stands_in_for is not None)
        if shaded:
            border = {"line": {"color": palette.INK, "width": 1.5}}
            areas = [*grid.fills(), outline_trace(plane, [each.rule for each in found]) | border]
            caption = f"Lines: {caption[0].lower()}{caption[1:]}"
        marks = [grid.labels(), *([] if row is None else [grid.row_mark(row)])]
        alt = f"{_regions_alt(plane, found)}. {about}"
        return RegionParts(scatter, areas + outlines, marks, alt, f"{about} {caption}", "", grid)
    marks = [scatter.dots(opacity, **scatter.tooltips(stands_in_for))]
    if run.model.task == "classification":
        # A ring on a point above some other leaf's region would look like a fault in the picture.
        wrong = run.model.answers[leaves] != data.y[rows]
        marks.append(scatter.mistake_rings((opacity == 1) & wrong))
    if row is not None:
        marks.append(scatter.selection_ring(row))
    caption = _caption(run, plane, found, held, len(rows), stands_in_for is not None)
    alt = f"{_regions_alt(plane, found)}, under {counted(len(rows), 'row')} drawn as points."
    faint = "outside this slice" if held else "in a merged region"
    key = _key(run, faint if (wanted & ~on_slice).any() else "")
    return RegionParts(scatter, areas + outlines, marks, alt, caption, key)


def _rated_rows(run: Run, picked: Ints | None, node: int) -> Ints:
    """The rows behind a grid's rates. A node's are its training rows, as on its card."""
    if picked is None:
        return run.train
    return picked[in_sorted(picked, run.train)] if node else picked


def outline_trace(plane: Plane, rules: Sequence[Rule]) -> Trace:
    """A line in the accent colour round the rectangles of these rules."""
    line = {"color": palette.ACCENT, "width": 3}
    return plane.outline(rules) | {"line": line, "hoverinfo": "skip", "showlegend": False}


def bare_regions_figure(
    run: Run,
    plane: Plane | None = None,
    held: dict[int, float] | None = None,
    legend: bool = True,
    labelled: bool = True,
) -> plots.Figure:
    """The regions with no row on them, for a reader who is not to see the rows."""
    plane = plane or plane_of(run.dataset, useful_features(run))
    held = usual_slice(run, plane.features) if held is None else held
    found = regions(run.tree, held)
    traces = region_traces(run, plane, found)
    has_steps = run.model.task == "regression" and len(plane.features) == 1
    traces += [region_labels(run.model, plane, found)] if labelled and not has_steps else []
    traces += _legend_traces(run, with_rows=False) if legend else []
    alt = f"{_regions_alt(plane, found)}."
    caption = _caption(run, plane, found, held, 0, False)
    return plots.figure(traces, alt, caption, showlegend=legend, **plane.layout())


def _regions_alt(plane: Plane, found: list[Region]) -> str:
    return (
        f"{counted(len(found), 'decision region')} with {plane.x.column.name} across and "
        f"{plane.y.column.name} up"
    )


def _inside(run: Run, found: list[Region], leaves: Ints) -> Bools:
    """Which leaves are in one of the regions drawn, and give the answer that its colour says."""
    starts = np.array([region.node for region in found])
    before = np.searchsorted(starts, leaves, "right") - 1
    inside = (before >= 0) & (leaves < run.tree.end[starts[before]])
    if run.model.task == "classification":
        inside &= run.model.answers[leaves] == run.model.answers[starts[before]]
    return inside


def region_traces(run: Run, plane: Plane, found: list[Region]) -> list[Trace]:
    """The filled rectangles: one trace for each colour."""
    scale = palette.scale_of(run.model) if run.model.task == "regression" else None
    by_colour: dict[str, list[Rule]] = {}
    for region in found:
        colour = palette.node_colour(run.model, region.node, scale)
        by_colour.setdefault(colour, []).append(region.rule)
    quiet = {"hoverinfo": "skip", "showlegend": False}
    traces = [
        plane.outline(rules)
        | quiet
        | {"fill": "toself", "fillcolor": palette.translucent(colour, 0.34 if scale else 0.2)}
        | {"line": {"color": palette.translucent(colour, 0.6), "width": 1, "simplify": False}}
        for colour, rules in by_colour.items()
    ]
    if scale and len(plane.features) == 1:
        steps = [
            (span, plane.y.position(run.model.answers[region.node]))
            for region in found
            for span in plane.x.spans(region.rule.get(plane.features[0]))
        ]
        x = plane.x.plotted([end for span, _ in steps for end in (*span, np.nan)])
        y = plane.y.plotted([end for _, mean in steps for end in (mean, mean, np.nan)])
        line = {"color": palette.INK, "width": 5}
        traces.append({"x": x, "y": y, "mode": "lines", "line": line} | quiet)
    return traces + plane.tail_lines()


def _legend_traces(run: Run, with_rows: bool = True) -> list[Trace]:
    keys = [
        (name, palette.class_colour(code), palette.class_shape(code))
        for code, name in enumerate(plots.labels(run.model.classes))
    ]
    if with_rows and len(run.test):
        keys += [
            ("Training row", palette.MUTED, "circle"),
            ("Test row", palette.MUTED, "circle-open"),
        ]
    return [
        {"x": [None], "y": [None], "mode": "markers", "name": name}
        | {"marker": {"color": colour, "symbol": shape, "size": 8}}
        for name, colour, shape in keys
    ]


def _key(run: Run, faint: str) -> str:
    keys = [("training", "training"), ("test", "test")] if len(run.test) else []
    if run.model.task == "classification":
        keys.append(("mistake", "mistake"))
    if faint:
        keys.append(("faint", faint))
    return "".join(f'<span><i class="te-dot te-{look}"></i>{name}</span>' for look, name in keys)


def _held_text(column: Column, value: float) -> str:
    """A value as it stood in the table or, if that has as many digits as a ratio, rounded."""
    text = cell(column, value)
    long = column.kind == "number" and len(text.partition(".")[2]) > HELD_DECIMALS
    return f"about {statistic(column, value)}" if long else text


def _caption(
    run: Run, plane: Plane, found: list[Region], held: dict[int, float], shown: int, stand_in: bool
) -> str:
    columns = run.dataset.features
    if stand_in:
        parts = ["A separate tree, trained on only the features shown here."]
    elif held:
        values = [
            f"{columns[f].name} is {_held_text(columns[f], value)}" for f, value in held.items()
        ]
        if len(values) > LISTED_VALUES + 1:
            values[LISTED_VALUES:] = [f"{len(values) - LISTED_VALUES} more features are held fixed"]
        parts = [f"A slice of this tree, where {joined(values)}."]
    else:
        parts = ["The whole tree: it asks about no other feature."]
    if not run.tree.is_leaf[[region.node for region in found]].all():
        parts.append("The smallest regions are merged.")
    if 0 < shown < len(run.dataset.y):
        parts.append(f"Points are a sample: {shown:,} of {len(run.dataset.y):,} rows.")
    return " ".join([*parts, *plane.notes()])

"""Two axes of few values as a grid of rates, where points would only pile up."""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.explain.plain import class_phrase, rate_text
from explorer.explain.wording import cell
from explorer.figures.common import palette, plots, points
from explorer.figures.common.axes import Axis, Span
from explorer.figures.common.plots import Trace
from explorer.figures.regions.plane import Plane
from explorer.number_format import percent
from explorer.quantities import statistic
from explorer.run import Run
from explorer.text import counted

ROOM_FOR_ROWS = 5, 5
ROOM_FOR_RATES = 8, 14
"""The most cells across and up that have room for two lines of text, and for one."""
ROOM_FOR_GLYPHS = 24
"""The most cells each way that have room for a class's shape."""
ROOM_FOR_WEIGHTS = 3
"""The most cells each way that have room for a third line."""


class Lanes(NamedTuple):
    """An axis cut into strips, each of one value."""

    values: Floats
    """Rising, with NaN last."""
    spans: list[Span]

    def of(self, values: Floats) -> Ints:
        """The strip of each value, or -1."""
        at = np.minimum(np.searchsorted(self.values, values), len(self.values) - 1)
        found = (self.values[at] == values) | (np.isnan(values) & np.isnan(self.values[at]))
        return np.where(found, at, -1)


class Cell(NamedTuple):
    across: int
    up: int
    rows: int
    value: float
    """A class's rate, or the mean."""
    code: int
    """That class."""
    by_weight: float | None = None
    """The rate with each row counted by its weight. A mean is weighted already."""


@dataclass(frozen=True, eq=False)
class Grid:
    """The rate or mean of some rows at each pair of values."""

    run: Run
    plane: Plane
    lanes: tuple[Lanes, Lanes]
    cells: list[Cell]

    @property
    def lines(self) -> int:
        """How many lines of text a cell has room for."""
        size = np.array([len(lanes.spans) for lanes in self.lanes])
        return int((size <= ROOM_FOR_ROWS).all()) + int((size <= ROOM_FOR_RATES).all())

    def fills(self) -> list[Trace]:
        """The cells, as strong as their rates: one trace for each colour."""
        corners: dict[str, list[tuple[float, float]]] = {}
        for each in self.cells:
            (left, right), (low, high) = self._spans(each)
            box = [(left, low), (right, low), (right, high), (left, high), (left, low)]
            corners.setdefault(self._colour(each), []).extend([*box, (np.nan, np.nan)])
        return [
            self._at(places)
            | {"mode": "lines", "fill": "toself", "fillcolor": colour, "hoverinfo": "skip"}
            | {"line": {"color": palette.PAPER, "width": 1}, "showlegend": False}
            for colour, places in corners.items()
        ]

    def labels(self) -> Trace:
        """Each cell's rate and rows as far as they fit, and always as a tooltip."""
        texts = [
            [
                f"<b>{self._brief(each)}</b>",
                counted(each.rows, "row"),
                *map(plots.label, _by_weight(each)),
            ]
            for each in self.cells
        ]
        model, most = self.run.model, max(len(lanes.spans) for lanes in self.lanes)
        if most > ROOM_FOR_WEIGHTS:
            texts = [text[: self.lines] for text in texts]
        if not self.lines and model.classes and model.interest is None and most <= ROOM_FOR_GLYPHS:
            texts = [[palette.class_glyph(each.code)] for each in self.cells]
        return self._at([np.mean(self._spans(each), axis=1) for each in self.cells]) | {
            "mode": "text",
            "text": ["<br>".join(text) for text in texts],
            "textfont": {"size": 12, "color": palette.INK},
            "customdata": [[None, "", self._about(each)] for each in self.cells],
            "hovertemplate": "%{customdata[2]}<extra></extra>",
            "showlegend": False,
        }

    def row_mark(self, row: int) -> Trace:
        """A ring in the corner of the selected row's cell."""
        values = self.run.dataset.X[row, list(self.plane.features)]
        strips = [(lanes, lanes.of(value)) for lanes, value in zip(self.lanes, values, strict=True)]
        corner = [
            np.dot(lanes.spans[at], (0.15, 0.85)) if at >= 0 else np.nan for lanes, at in strips
        ]
        at = self._at([corner])
        return points.rings(at["x"], at["y"], "Selected row", 12, palette.ACCENT)

    def layout(self) -> dict[str, Any]:
        """The plane's layout, where a number with two values has a tick at each and no other."""
        layout, axes = self.plane.layout(), {"xaxis": self.plane.x, "yaxis": self.plane.y}
        for (side, axis), lanes in zip(axes.items(), self.lanes, strict=True):
            if not axis.lanes:
                names = [
                    plots.label(cell(axis.column, value)) for value in lanes.values[:2].tolist()
                ]
                middles = axis.plotted(np.mean(lanes.spans[:2], axis=1))
                layout[side] |= {"tickvals": middles, "ticktext": names}
        return layout

    def subject(self) -> str:
        """What a cell gives, such as "the rate of churn"."""
        model = self.run.model
        if model.task == "regression":
            weighted = "weighted " if self.run.dataset.weight else ""
            return f"the {weighted}mean {model.target.name}"
        if model.interest is None:
            return "the share of the commonest class"
        return f"the rate of {class_phrase(model, model.interest)}"

    def _spans(self, each: Cell) -> tuple[Span, Span]:
        return self.lanes[0].spans[each.across], self.lanes[1].spans[each.up]

    def _at(self, places: list[Any]) -> Trace:
        x, y = np.reshape(places, (-1, 2)).T
        return {"x": self.plane.x.plotted(x), "y": self.plane.y.plotted(y)}

    def _colour(self, each: Cell) -> str:
        model, scale = self.run.model, palette.scale_of(self.run.model)
        if model.task == "regression" and scale:
            return palette.translucent(scale.colour(each.value), 0.4)
        tint = palette.rate_tint(model, each.value, scale)
        return palette.translucent(palette.class_colour(each.code), tint)

    def _brief(self, each: Cell) -> str:
        model = self.run.model
        if model.task == "regression":
            return plots.label(statistic(model.target, each.value, 3))
        shape = f"{palette.class_glyph(each.code)} " if model.interest is None else ""
        return shape + plots.label(percent(each.value))

    def _about(self, each: Cell) -> str:
        model, lines = self.run.model, []
        axes = self.plane.x, self.plane.y
        for axis, lanes, at in zip(axes, self.lanes, each[:2], strict=True):
            lines.append(f"{axis.column.name}: {cell(axis.column, float(lanes.values[at]))}")
        if model.task == "regression":
            result = f"mean {statistic(model.target, each.value)}"
        else:
            result = rate_text(model, each.value, each.code)
        lines.insert(0, " · ".join([result, counted(each.rows, "row"), *_by_weight(each)]))
        return "<br>".join(plots.label(line, 100) for line in lines)


def grid_of(run: Run, plane: Plane, rows: Ints) -> Grid | None:
    """The grid of these rows, if each axis is a category or has just two values."""
    data, model = run.dataset, run.model
    if len(plane.features) != 2:
        return None
    first, second = plane.features
    across = _lanes(plane.x, data.X[:, first])
    up = across and _lanes(plane.y, data.X[:, second])
    if not (across and up):
        return None
    x, y = across.of(data.X[rows, first]), up.of(data.X[rows, second])
    drawn = (x >= 0) & (y >= 0)
    place, target = (x * len(up.spans) + y)[drawn], data.y[rows][drawn]
    pairs = list(product(range(len(across.spans)), range(len(up.spans))))
    sizes, codes = np.bincount(place, minlength=len(pairs)), np.zeros(len(pairs), dtype=np.int64)
    if model.classes:
        classes = len(model.classes)
        counts = np.bincount(place * classes + target, minlength=len(pairs) * classes)
        counts = counts.reshape(-1, classes)
        codes = counts.argmax(axis=1) if model.interest is None else codes + model.interest
        target = target == codes[place]

    def means(weights: Floats | None) -> list[float]:
        amounts = target if weights is None else target * weights
        sums, wholes = (np.bincount(place, each, len(pairs)) for each in (amounts, weights))
        return list(map(float, sums / np.where(sizes, wholes, 1)))

    weights = data.weights_of(rows[drawn])
    values = means(None if model.classes else weights)
    beside = means(weights) if model.classes and weights is not None else [None] * len(pairs)
    cells = [
        Cell(*pairs[at], int(sizes[at]), values[at], int(codes[at]), beside[at])
        for at in np.flatnonzero(sizes).tolist()
    ]
    return Grid(run, plane, (across, up), cells)


def _by_weight(each: Cell) -> list[str]:
    return [] if each.by_weight is None else [f"{percent(each.by_weight)} by weight"]


def _lanes(axis: Axis, values: Floats) -> Lanes | None:
    distinct: list[float] = [*sorted(axis.lanes)]
    spans = [(at - 0.5, at + 0.5) for at in np.argsort(axis.lanes).tolist()]
    if not distinct:
        if not axis.scatter:
            return None
        low, high = distinct = [float(np.nanmin(values)), float(np.nanmax(values))]
        if ((low < values) & (values < high)).any() or not np.isfinite(distinct).all():
            return None
        spans = [(axis.low, low / 2 + high / 2), (low / 2 + high / 2, axis.high)]
    if axis.has_missing:
        distinct, spans = [*distinct, np.nan], [*spans, axis.missing_span]
    return Lanes(np.array(distinct, dtype=np.float64), spans)

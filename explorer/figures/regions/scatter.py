"""Rows placed on a plane, and the Plotly traces that draw and ring them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.figures.common import palette, plots, points
from explorer.figures.common.plots import Trace
from explorer.figures.regions.plane import Plane
from explorer.run import Run


@dataclass(frozen=True, eq=False)
class Scatter:
    """Some rows of a run, as points on a plane."""

    run: Run
    plane: Plane
    rows: Ints

    def dots(self, opacity: Floats, **more: Any) -> Trace:
        """A marker for each row. `more` is added to the trace, such as its `tooltips`."""
        marker = self._marker | {"opacity": opacity.tolist()}
        return points.markers(*self._at(slice(None)), marker, name="Rows", showlegend=False, **more)

    def tooltips(self, linked: Run | None = None, predicted: list[str] | None = None) -> Trace:
        """Hover text for `dots`: the `points.row_facts`, and the values on the axes."""
        template, values = points.ROW_TOOLTIP, list[list[Any]]()
        for feature, axis in zip(self.plane.features, (self.plane.x, self.plane.y), strict=False):
            title = plots.label(axis.column.name, among=axis.among)
            template += f"<br>{title}: %{{customdata[{points.FACTS + len(values)}]}}"
            values.append(axis.names(self.run.dataset.X[self.rows, feature]))
        facts = points.row_facts(self.run, self.rows, linked, predicted, values)
        return {"customdata": facts, "hovertemplate": template + "<extra></extra>"}

    def mistake_rings(self, wrong: Bools) -> Trace:
        """A ring round each point that is `wrong`."""
        return points.rings(*self._at(wrong), "Mistake", self._marker["size"] + 6, palette.INK)

    def selection_ring(self, row: int) -> Trace:
        """A ring round the point of the selected row."""
        return points.rings(*self._at(self.rows == row), "Selected row", 21, palette.ACCENT)

    def _at(self, chosen: Bools | slice) -> tuple[list[Any], list[Any]]:
        x, y = self._places
        return self.plane.x.plotted(x[chosen]), self.plane.y.plotted(y[chosen])

    @cached_property
    def _marker(self) -> dict[str, Any]:
        return points.marker_style(self.run, self.rows)

    @cached_property
    def _places(self) -> list[Floats]:
        tree, data, rows, places = self.run.tree, self.run.dataset, self.rows, []
        for side, axis in enumerate((self.plane.x, self.plane.y)):
            if side < len(self.plane.features):
                feature = self.plane.features[side]
                values = data.X[rows, feature]
                thresholds = np.sort(tree.threshold[tree.feature == feature])
            else:
                values, thresholds = data.y[rows].astype(np.float64), np.empty(0)
            places.append(axis.place(values, _jitter(rows, side), thresholds))
        return places


def _jitter(rows: Ints, side: int) -> Floats:
    """Offsets from -1 to 1, fixed by the row, so that a point stays put when others come and go."""
    return np.sin(rows * (12.9898, 78.233)[side] + 1) * 43758.5453 % 1 * 2 - 1

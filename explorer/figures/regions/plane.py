"""The two axes on which decision regions are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from explorer.explain.rules import Rule
from explorer.figures.common import palette, plots
from explorer.figures.common.axes import Axis, Span, sorted_by_target, squeezed_axis
from explorer.problem.dataset import Dataset


@dataclass(frozen=True)
class Plane:
    """The two axes of a plot. Give two figures the same plane and they match."""

    features: tuple[int, ...]
    x: Axis
    y: Axis
    """With one feature, the target."""

    def alone(self) -> "Plane":
        """The same axes, for a run on `study_on` these features."""
        return replace(self, features=tuple(range(len(self.features))))

    def rectangles(self, rule: Rule) -> list[tuple[Span, Span]]:
        """Where a rule holds: each rectangle's stretch across and up."""
        across = self.x.spans(rule.get(self.features[0]))
        up = self.y.spans(rule.get(self.features[1]) if len(self.features) > 1 else None)
        return list(product(across, up))

    def outline(self, rules: Sequence[Rule]) -> dict[str, Any]:
        """The "x" and "y" of a Plotly trace that goes round the rectangles of these rules."""
        xs: list[float] = []
        ys: list[float] = []
        for rule in rules:
            for (left, right), (bottom, top) in self.rectangles(rule):
                xs += [left, right, right, left, left, np.nan]
                ys += [bottom, bottom, top, top, bottom, np.nan]
        return {"x": self.x.plotted(xs), "y": self.y.plotted(ys), "mode": "lines"}

    def tail_lines(self) -> list[plots.Trace]:
        """A dashed line wherever an axis changes its scale."""
        ends = [((t.start, t.start), self.y.range) for t in self.x.tails]
        ends += [(self.x.range, (t.start, t.start)) for t in self.y.tails]
        line = {"color": palette.MUTED, "width": 1, "dash": "dash"}
        return [
            {"x": self.x.plotted(across), "y": self.y.plotted(up), "mode": "lines", "line": line}
            | {"hoverinfo": "skip", "showlegend": False}
            for across, up in ends
        ]

    def notes(self) -> list[str]:
        """Sentences on what the axes leave out or squeeze."""
        notes = [
            f"Only {len(axis.lanes)} categories of {axis.column.name} are shown."
            for axis in (self.x, self.y)
            if axis.lanes and len(axis.lanes) < len(axis.column.levels)
        ]
        if self.x.by_target or self.y.by_target:
            notes.append("Categories with a similar target lie side by side.")
        if self.x.tails or self.y.tails:
            notes.append("Past a dashed line, a few far values are squeezed in.")
        return notes

    def layout(self) -> dict[str, Any]:
        """Axes, labels for lanes of missing values, and zoom that lasts while the axes do."""
        notes = [
            {"text": "missing", "showarrow": False, "font": {"size": 12}} | where
            for axis, where in (
                (self.x, {"x": self._lane(self.x), "yref": "paper", "y": 0, "yanchor": "top"}),
                (self.y, {"y": self._lane(self.y), "xref": "paper", "x": 0, "xanchor": "right"}),
            )
            if axis.has_missing
        ]
        revision = str([(axis.column.name, axis.range) for axis in (self.x, self.y)])
        axes = {"xaxis": self.x.layout(), "yaxis": self.y.layout()}
        return axes | {"annotations": notes, "uirevision": revision}

    @staticmethod
    def _lane(axis: Axis) -> float | None:
        return axis.plotted([sum(axis.missing_span) / 2])[0]


def plane_of(data: Dataset, features: Sequence[int]) -> Plane:
    """Axes for one or two features, wide enough for every row."""
    names = tuple(column.name for column in data.features)
    axes = []
    for feature in features:
        axis = replace(squeezed_axis(data.features[feature], data.X[:, feature]), among=names)
        axes.append(sorted_by_target(axis, data.X[:, feature], data.y, data.task != "regression"))
    if len(axes) == 1:
        target = squeezed_axis(data.target, data.y.astype(np.float64))
        axes.append(replace(target, has_missing=False))
    return Plane(tuple(features), axes[0], axes[1])

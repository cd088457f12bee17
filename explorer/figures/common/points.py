"""Rows as points: how each looks. A point's `customdata` is [row, path, …]."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.arrays import Ints, in_sorted
from explorer.explain.regions import short_paths
from explorer.explain.wording import answer
from explorer.figures.common import palette, plots
from explorer.quantities import value_text
from explorer.run import Run

MOST_PICKED = 300
FAINT, PICKED_ASIDE, UNPICKED = 0.25, 0.45, 0.1
"""Opacity outside the slice, of a picked row there, and of the rows that are not picked."""


def marker_style(run: Run, rows: Ints) -> dict[str, Any]:
    """Plotly's marker for rows: colour and shape by the actual class, hollow for test rows."""
    y, scale = run.dataset.y[rows].tolist(), palette.scale_of(run.model)
    if run.model.task == "regression" and scale:
        colours, shapes = [scale.colour(value) for value in y], ["circle"] * len(y)
    else:
        colours, shapes = list(map(palette.class_colour, y)), list(map(palette.class_shape, y))
    tested = in_sorted(rows, run.test).tolist()
    return {
        "color": colours,
        "symbol": [s + "-open" if test else s for s, test in zip(shapes, tested, strict=True)],
        "size": 7.5 if len(rows) <= 400 else 5.5,
        "line": {"width": [1.6 if test else 0.5 for test in tested], "color": palette.PAPER},
    }


def row_facts(
    run: Run,
    rows: Ints,
    linked: Run | None = None,
    predicted: list[str] | None = None,
    more: Sequence[list[Any]] = (),
) -> list[tuple[Any, ...]]:
    """Each row's `customdata`: itself, its path in `linked`, its name, its answer, the prediction.

    `predicted` labels the answers of some model other than the run's tree. `more` has columns
    to follow those `FACTS`.
    """
    data, model, linked = run.dataset, run.model, linked or run
    if predicted is None:
        leaves = run.leaves_of(rows).tolist()
        labels = {
            leaf: plots.label(answer(model, leaf), among=model.classes) for leaf in set(leaves)
        }
        predicted = [labels[leaf] for leaf in leaves]
    if model.task == "classification":
        classes = plots.labels(model.classes)
        actual = [classes[code] for code in data.y[rows].tolist()]
    else:
        actual = [value_text(data.target, value) for value in data.y[rows].tolist()]
    kinds = np.where(in_sorted(rows, run.test), "test", "training").tolist()
    lines = data.table.line_names(data.rows[rows])
    names = [f"{line} ({kind})" for line, kind in zip(lines, kinds, strict=True)]
    paths = short_paths(linked.tree, linked.leaves_of(rows))
    return list(zip(rows.tolist(), paths, names, actual, predicted, *more, strict=True))


FACTS = 5
ROW_TOOLTIP = (
    "<b>Line %{customdata[2]}</b><br>Actual: %{customdata[3]}<br>Predicted: %{customdata[4]}"
)


def markers(x: list[Any], y: list[Any], marker: dict[str, Any], **more: Any) -> dict[str, Any]:
    """A trace of many points. Shapes are the palette's."""
    return {"x": x, "y": y, "mode": "markers", "marker": marker, **more}


def rings(x: list[Any], y: list[Any], name: str, size: float, colour: str) -> dict[str, Any]:
    """Circles round points, which let clicks through to them."""
    line = {"width": 1.4 if len(x) <= 30 else 0.8}
    marker = {"symbol": "circle-open", "size": size, "color": colour, "line": line}
    return markers(x, y, marker, name=name, hoverinfo="skip")

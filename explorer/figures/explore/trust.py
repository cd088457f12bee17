"""How far to trust a tree: its scores' intervals, its calibration and its splits' stability."""

from html import escape
from typing import Any

import numpy as np

from explorer.experiments import trust
from explorer.experiments.stability import Recurrence
from explorer.experiments.wording import MEANINGS
from explorer.figures.common import markup, palette, plots
from explorer.figures.common.axes import axis_of
from explorer.run import Run


def score_table(run: Run) -> str:
    """Every score with its interval. A name's tooltip says what it means."""
    table, scores = trust.score_table(run), trust.SCORES[run.model.task]
    rows = [
        [
            f'<span title="The {escape(MEANINGS[score])}">{escape(name)}</span>',
            f"<b>{escape(value)}</b>",
            *map(escape, rest),
        ]
        for score, (name, value, *rest) in zip(scores, table.rows, strict=True)
    ]
    return markup.table("Scores with intervals", table.head, rows) + markup.note(table.note)


def stability_table(run: Run, found: dict[int, Recurrence]) -> str:
    """How often each split recurs in resamples."""
    if not found:
        return markup.note("The tree asks no question, so there is nothing to resample.")
    table = trust.stability_table(run, found)
    rows = [[*map(escape, row)] for row in table.rows]
    return markup.table("Stability of the splits", table.head, rows) + markup.note(table.note)


def calibration_figure(run: Run) -> plots.Figure:
    """What was predicted for bands of unseen rows, against what happened to them."""
    bands = trust.bands_of(run)
    table, name = trust.calibration_table(run, bands), trust.calibrated_name(run)
    _, predicted, observed, low, high = np.array(bands).T
    span = np.r_[predicted, observed, low, high]
    look: dict[str, Any] = {"tickformat": ".1~%"}
    if run.model.task == "regression":
        axis = axis_of(run.model.target, span)
        ends, look = [axis.low, axis.high], axis.unit_ticks()
    else:
        ends = [-0.03 * span.max(), 1.03 * span.max()]
    guide = {"color": palette.MUTED, "width": 1, "dash": "dash"}
    bars = {"array": high - observed, "arrayminus": observed - low, "thickness": 1.5, "width": 0}
    dots = {
        "x": predicted,
        "y": observed,
        "mode": "markers",
        "marker": {"color": palette.HELD_OUT, "size": 9},
        "error_y": bars | {"color": palette.HELD_OUT},
        "customdata": table.rows,
        "hovertemplate": "Predicted %{customdata[0]}, actual %{customdata[1]}<br>"
        "Likely %{customdata[2]}<br>Rows: %{customdata[3]}<extra></extra>",
    }
    missed = int(np.sum((predicted < low) | (predicted > high)))
    return plots.figure(
        [{"x": ends, "y": ends, "mode": "lines", "line": guide, "hoverinfo": "skip"}, dots],
        f"Calibration: in {missed} of {len(bands)} bands of rows, the predicted {name} lies "
        "outside the 95% interval of the actual one.",
        "Each dot is a band of rows with like predictions, with its 95% interval. On the dashed "
        "line, predictions come true on average. Dots that run flatter mean an overconfident tree.",
        xaxis=plots.axis(f"Predicted {name}", range=ends, fixedrange=True, **look),
        yaxis=plots.axis("Actual", range=ends, fixedrange=True, **look),
    )

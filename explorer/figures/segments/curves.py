"""Lift, ROC and precision-recall curves for the class of interest."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.evaluation.curves import Curves, Outcome, curves
from explorer.evaluation.metrics import ClassScores
from explorer.experiments.wording import interval_text
from explorer.explain.weighting import cutoff_unit, shown_cutoff
from explorer.figures.common import palette, plots
from explorer.number_format import percent
from explorer.run import Run, fit
from explorer.text import counted

CURVES_KEY = "Each dot is a cut-off, the ring is the one in use, and the dashed line is guessing."
MOST_POINTS = 400
SHARE_AXIS: dict[str, Any] = {"tickformat": ".0%", "range": [-0.03, 1.03], "fixedrange": True}


def outcome_sentence(run: Run) -> str:
    """What the tree's present answers do with the class of interest."""
    outcome, name = _outcome(run), run.model.classes[run.model.positive or 0]
    actual, flagged = outcome.hits + outcome.misses, outcome.hits + outcome.false_alarms
    rows = counted(outcome.rows, "unseen row" if run.scores.held_out else "training row")
    alarms = counted(outcome.false_alarms, "false alarm")
    if not actual:
        return f'None of the {rows} is "{name}". The tree raises {alarms}.'
    found = f'{outcome.hits:,} of the {actual:,} "{name}" ({percent(outcome.hits / actual)})'
    right = (
        f": {percent(outcome.hits / flagged)} of the rows that it flags are right"
        if flagged
        else ""
    )
    return f"Among {rows}, the tree finds {found}, with {alarms}{right}."


def curve_figures(run: Run) -> dict[str, plots.Figure]:
    """The curves by title; none unless the scored rows hold the class of interest and another."""
    positive = run.model.positive
    if positive is None:
        return {}
    if run.settings.merge_leaves:
        # Merging pools leaves by the present cut-off, which would hide the other cut-offs.
        run = fit(run.study, replace(run.settings, merge_leaves=False))
    found = curves(
        run.model, run.test_counts if run.scores.held_out else run.train_counts, positive
    )
    if not found.defined:
        return {}
    outcome = _outcome(run)
    flagged = outcome.hits + outcome.false_alarms
    here = np.flatnonzero(found.hits + found.false_alarms == flagged)
    here = here[found.hits[here] == outcome.hits]
    found = replace(found, cutoffs=shown_cutoff(run.model, found.cutoffs))
    chart = _Chart(found, here, palette.class_colour(positive), cutoff_unit(run.model))
    base, average = found.base_rate, found.average_precision
    return {
        "Lift": chart.figure(
            (found.flagged, found.lift),
            guess=([0, 1], [1, 1]),
            caption="How many times commoner the class is where flagged.",
            xaxis=plots.axis("Share of rows flagged", **SHARE_AXIS),
            yaxis=plots.axis("Lift", rangemode="tozero", ticksuffix="×", fixedrange=True),
        ),
        "ROC": chart.figure(
            (found.false_alarm_rate, found.recall),
            guess=([0, 1], [0, 1]),
            caption=_area_text(run, found),
            from_origin=True,
            xaxis=plots.axis("Other rows flagged (false alarms)", **SHARE_AXIS),
            yaxis=plots.axis("Found (recall)", **SHARE_AXIS),
        ),
        "Precision and recall": chart.figure(
            (found.recall, found.precision),
            guess=([0, 1], [base, base]),
            caption=f"Average precision is {average:.2f}; guessing gives {base:.2f}.",
            xaxis=plots.axis("Found (recall)", **SHARE_AXIS),
            yaxis=plots.axis("Right when flagged (precision)", **SHARE_AXIS),
        ),
    }


def _area_text(run: Run, found: Curves) -> str:
    [area] = run.estimates("auc")
    likely = f"{area.value:.2f} (likely {interval_text(run, 'auc', area)})"
    if run.deals:
        likely += f" in cross-validation, and {found.auc:.2f} on these training rows"
    return f"The area under the curve is {likely}; guessing gives 0.50."


class _Chart:
    """Draws curves over the same cut-offs, with a ring on the one in use."""

    def __init__(self, found: Curves, here: np.ndarray, colour: str, unit: str) -> None:
        self.found, self.here, self.colour, self.unit = found, here, colour, unit
        last = len(found.cutoffs) - 1
        self.shown = np.union1d(np.linspace(0, last, MOST_POINTS).round().astype(int), here)

    def figure(
        self,
        points: tuple[Floats, Floats],
        guess: tuple[list[float], list[float]],
        caption: str,
        from_origin: bool = False,
        **axes: Any,
    ) -> plots.Figure:
        x, y = (values.round(4) for values in points)
        found, shown, start = self.found, self.shown, [0] if from_origin else []
        line = {"mode": "lines", "hoverinfo": "skip"}
        facts = np.column_stack([found.cutoffs.round(4), found.hits, found.false_alarms])
        traces = [
            line | {"x": guess[0], "y": guess[1], "line": {"color": palette.MUTED, "dash": "dash"}},
            line
            | {"x": [*start, *x[shown]], "y": [*start, *y[shown]], "line": {"color": self.colour}},
            {
                "x": x[shown],
                "y": y[shown],
                "mode": "markers",
                "marker": {"color": self.colour, "size": 6},
                "customdata": facts[shown],
                "hovertemplate": f"Cut-off %{{customdata[0]:.1%}}{self.unit}<br>"
                "%{customdata[1]:,} found, %{customdata[2]:,} false alarms<extra></extra>",
            },
            {
                "x": x[self.here],
                "y": y[self.here],
                "mode": "markers",
                "marker": {
                    "color": palette.ACCENT,
                    "size": 15,
                    "symbol": "circle-open",
                    "line": {"width": 3},
                },
                "hoverinfo": "skip",
            },
        ]
        return plots.figure(traces, caption, caption, **axes)


def _outcome(run: Run) -> Outcome:
    assert isinstance(run.scores, ClassScores) and run.model.positive is not None
    return Outcome.of(run.scores.confusion, run.model.positive)

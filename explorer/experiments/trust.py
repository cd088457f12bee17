"""How far to trust a tree, as tables of plain text that the page and the terminal share."""

import math
from typing import NamedTuple

from explorer.columns import SECONDS_A_DAY
from explorer.evaluation.calibration import Band, calibration
from explorer.evaluation.choices import OF_PROBABILITIES
from explorer.evaluation.estimate import Score, Scored, estimate
from explorer.experiments.stability import RESAMPLES, Recurrence
from explorer.experiments.wording import estimate_name, estimate_text, interval_text, unseen_text
from explorer.explain.plain import class_phrase
from explorer.explain.rules import drawn_condition
from explorer.explain.wording import cell, question
from explorer.number_format import digits_for, percent
from explorer.quantities import statistic
from explorer.run import Run
from explorer.schema import Column, Task
from explorer.text import counted

SCORES: dict[Task, tuple[Score, ...]] = {
    "classification": ("accuracy", *OF_PROBABILITIES),
    "regression": ("r2", "rmse", "mae"),
}
LISTED_LEVELS = 3


class TextTable(NamedTuple):
    """Cells under their headings, and the sentences that explain them."""

    head: list[str]
    rows: list[list[str]]
    note: str


def score_table(run: Run) -> TextTable:
    """Each of `SCORES` on unseen rows with its interval, in training, and by guessing."""
    scores, rows = SCORES[run.model.task], []
    training = [Scored(run.model, run.train, run.leaves[run.train])]
    for score, found in zip(scores, run.estimates(*scores), strict=True):
        trained = estimate(score, training, run.dataset.y, run.model).value
        value, *others = (estimate_text(run, score, x) for x in (found.value, trained, found.guess))
        rows.append([estimate_name(run, score), value, interval_text(run, score, found), *others])
    note = f"Scored on {unseen_text(run)}."
    if run.deals:
        note += " Intervals of cross-validated scores are approximate."
        if run.settings.edits:
            note += " Splits chosen by hand have seen these rows, which flatters them."
    head = ["Score", source_name(run), "95% interval", "Training", "Guessing"]
    return TextTable(head, rows, note)


def source_name(run: Run) -> str:
    """Where a run's `estimates` come from."""
    return "Cross-validated" if run.deals else "Test" if len(run.test) else "Training"


def bands_of(run: Run) -> list[Band]:
    weighted = run.dataset.weights_of(run.scored_rows) is not None
    return calibration(
        run.unseen(), run.dataset.y, run.model.interest, run.dataset.weights if weighted else None
    )


def calibrated_name(run: Run) -> str:
    """What the bands measure, to follow "predicted" or "actual"."""
    model = run.model
    if model.task == "regression":
        return f"mean {model.target.name}"
    if model.interest is None:
        return "rate of the likeliest class"
    return f"rate of {class_phrase(model, model.interest, 24)}"


def calibration_table(run: Run, bands: list[Band]) -> TextTable:
    """What was predicted for each band of rows, beside what happened."""

    def text(value: float) -> str:
        classifies = run.model.task == "classification"
        return percent(value, 1) if classifies else statistic(run.model.target, value)

    rows = [
        [
            text(band.predicted),
            text(band.observed),
            "" if math.isnan(band.low) else f"{text(band.low)} to {text(band.high)}",
            f"{max(round(band.rows), 1):,}",
        ]
        for band in bands
    ]
    note = f"The {calibrated_name(run)}, on {unseen_text(run)}."
    return TextTable(["Predicted", "Actual", "95% interval", "Rows"], rows, note)


def stability_table(run: Run, found: dict[int, Recurrence]) -> TextTable:
    """Each split with how often it recurs, from the root down."""
    tree, rows = run.tree, []
    for node in sorted(found, key=lambda node: tree.depth[node]):
        each = found[node]
        rival = each.rival and f"{tree.columns[each.rival[0]].name} ({each.rival[1]})"
        rows.append(
            [
                question(drawn_condition(tree, node), LISTED_LEVELS),
                f"{tree.n_node_samples[node]:,}",
                f"{each.wins} of {RESAMPLES}",
                _spread_text(tree.columns[tree.feature[node]], each),
                rival or "",
            ]
        )
    note = (
        f"Each split's rows are resampled {RESAMPLES} times, with the questions above it taken as "
        "given. The range holds 90% of the thresholds that the same feature then gets."
    )
    if left_out := len(tree.splits) - len(found):
        note += f" Left out: {counted(left_out, 'split')} with fewer rows."
    return TextTable(["Split", "Rows", "Same feature", "Range", "Main rival"], rows, note)


def stability_lines(run: Run, found: dict[int, Recurrence]) -> dict[int, str]:
    """By node, a line for its card, such as "recurs 35/100 · 98 to 131"."""
    tree, lines = run.tree, {}
    for node, each in found.items():
        unmoved = each.thresholds == (tree.threshold[node],) * 2
        spread = "" if unmoved else _spread_text(tree.columns[tree.feature[node]], each)
        lines[node] = f"recurs {each.wins}/{RESAMPLES}" + (spread and f" · {spread}")
    return lines


def _spread_text(column: Column, found: Recurrence) -> str:
    if found.same_groups is not None:
        return "" if found.same_groups == found.wins else f"same groups in {found.same_groups}"
    if found.thresholds is None:
        return ""
    low, high = found.thresholds
    if column.kind == "number":
        digits = digits_for(low, high - low) - 1
        ends = [statistic(column, end, digits) for end in (low, high)]
    else:
        step = SECONDS_A_DAY if column.kind == "date" and not column.has_time else 1
        ends = [cell(column, end // step * step) for end in (low, high)]
    return f"at {ends[0]}" if ends[0] == ends[1] else " to ".join(ends)

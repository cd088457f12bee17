"""The sentence that leads the segments: how much of what matters lies in how few rows."""

from typing import NamedTuple

import numpy as np

from explorer.experiments.segments import (
    Segments,
    evidence,
    interval_figure,
    rate_figure,
    segment_classes,
)
from explorer.explain.plain import class_phrase, is_bare, rate_phrase
from explorer.explain.wording import NAME_LETTERS
from explorer.number_format import percent
from explorer.run import Run
from explorer.text import counted, quoted, shortened


class Finding(NamedTuple):
    """Plain text."""

    headline: str
    detail: str
    top: int
    """How many segments, from the first, it speaks of."""


def finding(run: Run, segments: Segments) -> Finding:
    """What the top segments show. Training rows choose them, and any test rows measure them."""
    model, top = run.model, _top_count(segments)
    if not top:
        return Finding("No segment stands out.", "The tree tells no rows from the rest.", 0)
    rows, code = run.scored_rows, int(segment_classes(model)[segments.leaves[0]])
    outside = ~np.isin(run.leaves[rows], segments.leaves[:top])
    y, weights = run.dataset.y[rows], run.dataset.weights_of(rows)
    seen = evidence(model, outside.astype(np.int64), y, np.array([code, code]), weights)
    which = f"the top {top:,} segments" if top > 1 else "the top segment"
    if top == 1 and (name := model.names.get(int(segments.leaves[0]))):
        which += f", {quoted(name)},"
    scope = counted(len(rows), "test row" if segments.test else "training row")
    if not seen.rows[0]:
        return Finding(
            "No segment is confirmed.", f"None of the {scope} is in {which.rstrip(',')}.", 0
        )

    rate, overall = seen.rate[0], seen.overall[0]
    size, here = f"{percent(seen.row_share[0])} of {segments.noun}", rate_figure(model, rate)
    if model.task == "regression":
        what = shortened(model.target.name, NAME_LETTERS)
        mean = "mean" if weights is None else "weighted mean"
        headline = (
            f"{size} have a {mean} {what} of {here}, against {rate_figure(model, overall)} overall"
        )
        measure = f"a {mean} of {here}"
    else:
        what = class_phrase(model, code)
        cases = (
            what
            if is_bare(model.classes[code]) and " = " not in what
            else f"all {quoted(what)} cases"
        )
        headline = f"{size} account for {percent(seen.case_share[0])} of {cases}"
        measure = f"{here} {rate_phrase(model, code)}"
    if interval := interval_figure(model, seen.low[0], seen.high[0]):
        measure += f" (95% interval {interval})"
    detail = (
        f"On the {scope}, {which} {'have' if top > 1 else 'has'} {measure}, against "
        f"{rate_figure(model, overall)} overall."
    )
    if weighted := seen.by_weight:
        detail += (
            f" By weight, {percent(weighted.size_share[0])} account for "
            f"{percent(weighted.case_share[0])}, at a rate of {percent(weighted.rate[0])} against "
            f"{percent(weighted.overall[0])}."
        )
    if not segments.test:
        detail += " The tree learnt from these rows, so expect less on new ones."
    if rate <= overall:
        return Finding("No segment is confirmed.", detail, 0)
    doubt = "" if seen.low[0] > overall else ", which could be chance"
    if not segments.test:  # There, the interval does not allow for the tree's choosing.
        doubt = ", on training rows"
    return Finding(f"{headline}{doubt}.", detail, top)


def _top_count(segments: Segments) -> int:
    """How many segments from the top stand, together, the most standard errors above all rows."""
    model, train = segments.model, segments.train
    surplus = np.cumsum(train.cases - train.size_share * train.all_cases)[:-1]
    if not len(surplus) or surplus[0] <= 0:
        return 0
    if model.classes and model.interest is None:
        return 1  # Each segment is about a class of its own.
    return int(np.argmax(surplus / np.sqrt(train.sizes.cumsum()[:-1]))) + 1

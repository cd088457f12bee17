"""The ranked segments as text, and as a table to download."""

from typing import Any

import numpy as np
import pandas as pd

from explorer.cart.model import Model
from explorer.experiments.finding import finding
from explorer.experiments.segments import (
    Evidence,
    Segments,
    interval_figure,
    plain_rules,
    rate_figure,
    segment_classes,
    segments_of,
    sum_figure,
)
from explorer.explain.plain import plain_rule, rate_phrase
from explorer.explain.rules import leaf_rules
from explorer.explain.segment_names import segment_id
from explorer.exports.summary import description
from explorer.exports.text import paragraphs
from explorer.number_format import percent
from explorer.run import Run
from explorer.text import counted


def to_segments(run: Run) -> str:
    """The finding, then every segment with its evidence and its ID, as plain text."""
    segments, model = segments_of(run), run.model
    found, classes = finding(run, segments), segment_classes(model)
    blocks = [[found.headline, found.detail], description(run)]
    rules = dict(leaf_rules(run.tree))
    for place, leaf in enumerate(segments.leaves.tolist()):
        name = f"{model.names[leaf]}: " if leaf in model.names else ""
        lines = [f"{place + 1}. {name}{plain_rule(rules[leaf])}"]
        for title, part in (("training:", segments.train), ("test:    ", segments.test)):
            if part:
                lines.append(f"   {title} {_evidence_text(segments, part, place, classes[leaf])}")
        if value := segments.value:
            lines.append(f"   all rows: {value.column.name} sums to {sum_figure(value, place)}")
        blocks.append([*lines, f"   ID:       {segment_id(model, leaf, rules[leaf])}"])
    return paragraphs(blocks)


def segments_frame(segments: Segments) -> pd.DataFrame:
    """A row for each segment, with its figures as numbers."""
    model, leaves = segments.model, segments.leaves
    columns: dict[str, Any] = {
        "rank": np.arange(len(leaves)) + 1,
        "name": [model.names.get(leaf, "") for leaf in leaves.tolist()],
        "rule": plain_rules(model, leaves),
    }
    if model.classes:
        columns["class"] = np.array(model.classes, dtype=object)[segment_classes(model)[leaves]]
    for title, part in (("training", segments.train), ("test", segments.test)):
        if part:
            rate, cases = _measures(model, part)
            figures = {"rows": part.rows, "share of rows": part.row_share, rate: part.rate}
            figures |= {f"{rate} low": part.low, f"{rate} high": part.high, cases: part.cases}
            figures |= {f"share of {cases}": part.case_share} if segments.has_cases else {}
            if weighted := part.by_weight:
                figures |= {
                    "share of weight": weighted.size_share,
                    "rate by weight": weighted.rate,
                    "rate by weight low": weighted.low,
                    "rate by weight high": weighted.high,
                }
            columns |= {f"{title} {name}": values for name, values in figures.items()}
    if segments.value:
        columns[f"sum of {segments.value.column.name}"] = segments.value.sums
    return pd.DataFrame(columns)


def _measures(model: Model, part: Evidence) -> tuple[str, str]:
    """The names of `part.rate` and of `part.cases`."""
    if part.weighted_means:
        return "weighted mean", "weighted total"
    return ("rate", "cases") if model.classes else ("mean", "total")


def _evidence_text(segments: Segments, part: Evidence, at: int, code: int) -> str:
    if not part.rows[at]:
        return "no rows"
    model = segments.model
    rate, (mean, total) = rate_figure(model, part.rate[at]), _measures(model, part)
    text = f"{counted(int(part.rows[at]), 'row')} ({percent(part.row_share[at])}), "
    text += f"{rate} {rate_phrase(model, code)}" if model.classes else f"{mean} {rate}"
    if interval := interval_figure(model, part.low[at], part.high[at]):
        text += f" (95% interval {interval})"
    if segments.has_cases:
        whole = "all cases" if model.classes else f"the {total}"
        text += f", {percent(part.case_share[at])} of {whole}"
    if part.by_weight:
        text += f"; {percent(part.by_weight.rate[at])} by weight"
    return text

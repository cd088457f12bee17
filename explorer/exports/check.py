"""Reads a file with known outcomes to check a model on, and writes the result as text or JSON."""

import json
import math
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.cart.model import Model
from explorer.columns import Observed
from explorer.experiments.check import (
    KEY,
    Check,
    check,
    marks,
    rate_figures,
    score_sentence,
    verdict,
)
from explorer.experiments.segments import plain_rules, rate_title
from explorer.explain.rules import asked_features
from explorer.exports.predictions import leaves_of, read_new_rows
from explorer.exports.terminal import aligned
from explorer.exports.text import LISTED_LEVELS, paragraphs
from explorer.number_format import percent
from explorer.problem.dataset import LARGEST_TARGET
from explorer.schema import UNSEEN, ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.formulas.steps import conditions
from explorer.tables.read import NewRows, read_by_schema
from explorer.text import counted, listed, quoted


def read_labelled_rows(model: Model, data: bytes, name: str, settings: Settings) -> NewRows:
    """As `read_new_rows`, with the target as the last column."""
    asked = tuple(model.features[feature] for feature in asked_features(model.tree))
    try:
        return read_by_schema(data, name, (*asked, model.target), settings, model.filters)
    except ExplorerError as error:
        read_new_rows(model, data, name, settings)  # It raises unless the target is at fault.
        raise ExplorerError(
            f"{error} A check compares the tree's answers with the known outcomes of "
            f"{quoted(model.target.name)}. Without those, predict the rows instead."
        ) from None


def check_rows(model: Model, rows: NewRows) -> tuple[Check, tuple[Notice, ...]]:
    """Check a model on rows from `read_labelled_rows`, and say what bears on the result."""
    values, target = rows.X, quoted(model.target.name)
    X, y = values[:, :-1], values[:, -1]
    notices, texts = list(rows.notices), []
    kept = np.ones(len(y), dtype=bool) if rows.kept is None else rows.kept
    if outside := int((~kept).sum()):
        # The training rows were filtered, so any others would look like a shift.
        wanted = conditions(model.filters)
        if not kept.any():
            raise ExplorerError(
                f"The tree is for rows with {wanted}, and {rows.table.name} has none."
            )
        notices = [notice for notice in notices if notice.topic != "filter"]
        notices.append(
            Notice(f"Left out {counted(outside, 'row')}: the tree is for rows with {wanted}.")
        )
    known = kept & (np.abs(y) <= LARGEST_TARGET)
    if not (known & (y != UNSEEN) if model.classes else known).any():
        wanted = f"one of its classes, {listed(model.classes)}" if model.classes else "a number"
        raise ExplorerError(
            f"No row of {rows.table.name} has a value of {target} that is {wanted}, so the tree "
            "cannot be checked on it."
        )
    if left_out := int((kept & ~known).sum()):
        texts.append(f"Left out {counted(left_out, 'row')} with no outcome in {target}.")
    if model.classes and (strange := int((y[known] == UNSEEN).sum())):
        texts.append(
            f"The outcome of {counted(strange, 'row')} is no class of the tree's, and counts as a "
            "wrong answer."
        )
    if not model.rates_known:
        known_as = "rates" if model.classes else "means"
        texts.append(
            f"The tree keeps only weighted {known_as} and the new rows count once each, so only "
            "sizes are compared."
        )
    leaves = leaves_of(model.tree, rows)[known]
    outcomes = y[known].astype(np.int64) if model.classes else y[known]
    result = check(_worded_for(model, X), leaves, outcomes)
    return result, (*notices, *(Notice(text, warning=True) for text in texts))


def to_text(result: Check) -> str:
    """The verdict, a table of then and now, and the rules, as plain text."""
    model, title = result.model, rate_title(result.model).lower()
    table = [["segment", "size then", "now", "rows", f"{title} then", "now", "", "shift"]]
    ranks = ["all", *map(str, range(1, len(result.leaves) + 1))]
    for rank, node in zip(ranks, [0, *result.leaves.tolist()], strict=True):
        sizes = [*map(percent, result.shares(node)), f"{result.rows[node]:,}"]
        table.append([rank, *sizes, *rate_figures(result, node), ", ".join(marks(result, node))])
    rules = [
        f"{rank}. {f'{model.names[leaf]}: ' if leaf in model.names else ''}{rule}"
        for rank, leaf, rule in zip(
            ranks[1:], result.leaves, plain_rules(model, result.leaves, LISTED_LEVELS), strict=True
        )
    ]
    top = [verdict(result), score_sentence(result)]
    return paragraphs([top, aligned(table, right=range(1, 6)), rules, [KEY]])


def to_json(result: Check) -> str:
    """The scores, and every segment then and now. A figure that is not known is null."""
    model, leaves = result.model, result.leaves
    segments = [
        {"path": model.tree.path(leaf), "name": model.names.get(leaf), "rule": rule}
        | _figures(result, leaf)
        for leaf, rule in zip(leaves.tolist(), plain_rules(model, leaves), strict=True)
    ]
    scores = {name: _finite(score) for name, score in result.scores.items()}
    shifted = bool(result.shifted[[0, *leaves]].any())
    whole: dict[str, Any] = {"rows": int(result.rows[0]), **scores, "shifted": shifted}
    whole |= {"overall": _figures(result, 0), "segments": segments}
    return json.dumps(whole, ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def _figures(result: Check, node: int) -> dict[str, Any]:
    model = result.model
    measure = "rate" if model.classes else "mean"
    rows = int(model.tree.n_node_samples[node]), int(result.rows[node])
    sides = zip(("then", "now"), rows, result.shares(node), (result.then, result.now), strict=True)
    tested = (("size", result.size_shifted), (measure, result.rate_shifted))
    return {
        **({"class": model.classes[result.classes[node]]} if model.classes else {}),
        **{
            when: {"rows": count, "share": share, measure: _finite(rates[node])}
            for when, count, share, rates in sides
        },
        "p": {"size": float(result.size_p[node]), measure: float(result.rate_p[node])},
        "shifts": [name for name, shifted in tested if shifted[node]],
    }


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _worded_for(model: Model, X: Floats) -> Model:
    """The model with the new rows' values, so that its rules read plainly and true of them."""
    columns = list(model.features)
    for feature, values in zip(asked_features(model.tree), X.T, strict=True):
        if columns[feature].kind in ("number", "date") and not np.isnan(values).all():
            both = np.r_[values, columns[feature].observed()]
            columns[feature] = replace(columns[feature], observed=Observed(both))
    return replace(model, tree=replace(model.tree, columns=tuple(columns)))

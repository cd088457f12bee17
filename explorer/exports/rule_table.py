"""One rule for each leaf, with the evidence for it."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from explorer.arrays import Ints, ratio
from explorer.evaluation.intervals import wilson_interval
from explorer.explain.rules import Rule, leaf_rules, rule_text
from explorer.explain.wording import answer, like_answer
from explorer.exports.summary import description
from explorer.exports.text import paragraphs
from explorer.number_format import percent, percent_range
from explorer.quantities import error_text
from explorer.run import Run
from explorer.text import counted, quoted

Record = dict[Hashable, Any]
"""A row of `rule_table`."""


def rule_table(
    run: Run,
    most: int | None = None,
    by: str = "coverage",
    rising: bool = False,
    worded: Callable[[Rule], str] = rule_text,
) -> pd.DataFrame:
    """A row for each leaf, indexed by node and sorted on the column `by`; at most `most` rows.

    Every table has `leaf`, `name`, `rule`, `answer` (as in `Model.answers`), `prediction` (in
    words), `coverage`, `train_rows` and `test_rows`. For each of `train` and `test`, classification
    adds `_hits`, `_precision`, `_low` and `_high`, and regression `_mean` and `_rmse`.
    Classification also has `lift`, on the training rows; with a class of interest that is the
    class's lift, beside its `train_rate` and `test_rate`.
    """
    leaves = np.flatnonzero(run.tree.is_leaf)
    evidence = _class_evidence if run.model.task == "classification" else _number_evidence
    columns = {
        "leaf": leaves,
        "answer": run.model.answers[leaves],
        "coverage": run.train_counts[leaves].sum(axis=1) / len(run.train),
        "train_rows": run.train_counts[leaves].sum(axis=1),
        "test_rows": run.test_counts[leaves].sum(axis=1),
    }
    table = pd.DataFrame(columns | evidence(run, leaves), index=leaves)
    # Among equals, the rule with more rows behind it comes first.
    table = table.sort_values("coverage", ascending=False, kind="stable")
    table = table.sort_values(by, ascending=rising, kind="stable").iloc[:most]
    texts = {leaf: worded(rule) for leaf, rule in leaf_rules(run.tree, table.leaf.to_numpy())}
    return table.assign(
        name=[run.model.names.get(leaf, "") for leaf in table.index],
        rule=[texts[leaf] for leaf in table.index],
        prediction=[answer(run.model, leaf) for leaf in table.index],
    )


def records(table: pd.DataFrame) -> list[Record]:
    """The rows of a `rule_table` as dicts."""
    return table.to_dict("records")


def to_rules(run: Run) -> str:
    """Every leaf's rule with its evidence, as plain text."""
    blocks = [description(run)]
    for position, rule in enumerate(records(rule_table(run)), start=1):
        name = f"{rule['name']}: " if rule["name"] else ""
        then = f"{run.model.target.name} = {rule['prediction']}"
        lines = [
            f"{position}. {name}IF {rule['rule']} THEN {then}",
            f"   {_coverage_text(run, rule)}",
            f"   training: {_evidence_text(run, rule, 'train')}",
        ]
        if len(run.test):
            lines.append(f"   test:     {_evidence_text(run, rule, 'test')}")
        blocks.append(lines)
    return paragraphs(blocks)


def _coverage_text(run: Run, rule: Record) -> str:
    text = f"covers {percent(rule['coverage'], 1)} of training rows"
    if run.model.task == "regression" or math.isnan(rule["lift"]):
        return text
    if run.model.interest is not None:
        name = run.model.classes[run.model.interest]
        text += f", {percent(rule['train_rate'], 1)} of them {quoted(name)}"
    return f"{text}; lift {rule['lift']:.2f}"


def _evidence_text(run: Run, rule: Record, part: str) -> str:
    """How a row of `rule_table` fares on the "train" or the "test" rows."""
    rows = int(rule[f"{part}_rows"])
    if not rows:
        return "no rows"
    if run.model.task == "regression":
        mean = like_answer(run.model, rule["leaf"], rule[f"{part}_mean"])
        error = error_text(run.model.target, rule[f"{part}_rmse"])
        return f"{counted(rows, 'row')}, mean {mean}, RMSE {error}"
    return (
        f"right on {int(rule[f'{part}_hits']):,} of {rows:,} "
        f"({percent(rule[f'{part}_precision'])}; 95% interval {interval_text(rule, part)})"
    )


def interval_text(rule: Record, part: str) -> str:
    """The 95% interval of a rule's precision on the "train" or the "test" rows."""
    return percent_range(rule[f"{part}_low"], rule[f"{part}_high"])


def _class_evidence(run: Run, leaves: Ints) -> dict[str, np.ndarray]:
    predicted, positive = run.model.answers[leaves], run.model.interest
    columns: dict[str, np.ndarray] = {}
    for part, counts in (("train", run.train_counts), ("test", run.test_counts)):
        rows, hits = counts[leaves].sum(axis=1), counts[leaves, predicted]
        low, high = np.array(list(map(wilson_interval, hits.tolist(), rows.tolist()))).T
        columns |= {f"{part}_hits": hits, f"{part}_precision": ratio(hits, rows)}
        columns |= {f"{part}_low": low, f"{part}_high": high}
        if positive is not None:
            columns[f"{part}_rate"] = ratio(counts[leaves, positive], rows)
    overall = run.train_counts[0] / len(run.train)
    if positive is None:
        return columns | {"lift": ratio(columns["train_precision"], overall[predicted])}
    return columns | {"lift": ratio(columns["train_rate"], overall[positive])}


def _number_evidence(run: Run, leaves: Ints) -> dict[str, np.ndarray]:
    columns = {}
    for part, rows in (("train", run.train), ("test", run.test)):
        errors = run.dataset.y[rows] - run.predicted[rows]
        weights = run.dataset.weights_of(rows)
        weighted = errors if weights is None else errors * weights
        count, weight, total, squares = (
            np.bincount(run.leaves[rows], amounts, run.tree.node_count)[leaves]
            for amounts in (None, weights, weighted, errors**2)
        )
        columns[f"{part}_mean"] = run.model.answers[leaves] + ratio(total, weight)
        columns[f"{part}_rmse"] = np.sqrt(ratio(squares, count))
    return columns

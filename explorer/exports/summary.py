"""The sentences about a run that the text formats and the report share."""

import math
from dataclasses import replace

import numpy as np

from explorer.cart.tree import Stop
from explorer.evaluation.metrics import ClassScores, RegressionScores
from explorer.explain.weighting import answer_rule
from explorer.explain.wording import WHY_A_LEAF
from explorer.number_format import format_score, percent
from explorer.quantities import error_text
from explorer.run import Run
from explorer.schema import Column
from explorer.settings import settings_at, to_query
from explorer.text import counted


def description(run: Run) -> list[str]:
    """What was fitted, and any choice that changes how to read its answers."""
    model, tree = run.model, run.tree
    sentences = [
        f'A {model.task} tree that predicts "{model.target.name}" from '
        f"{counted(len(model.features), 'feature')}: depth {tree.max_depth}, "
        f"{counted(tree.n_leaves, 'leaf', 'leaves')}, {counted(len(run.train), 'training row')}."
    ]
    sentences += [notice.text for notice in run.edit_notices if not notice.warning]
    sentences += answer_rule(model)
    if model.is_weighted:
        sentences.append("Impurity is weighted; counts and shares of rows are not.")
    return sentences


def why_it_stopped(run: Run) -> list[str]:
    """A sentence if nothing was split, or if the depth limit held the tree back."""
    tree = run.tree
    if tree.node_count == 1:
        return [f"Nothing was split: the root is a leaf because {WHY_A_LEAF[Stop(tree.stop[0])]}."]
    held_back = int(np.sum(tree.is_leaf & (tree.stop == Stop.MAX_DEPTH)))
    if not held_back:
        return []
    return [
        f"The depth limit of {run.settings.max_depth} stopped growth at "
        f"{counted(held_back, 'leaf', 'leaves')} whose rows are still mixed."
    ]


def applied_settings(run: Run) -> dict[str, str]:
    """The settings as a link encodes them, with what was worked out from the data filled in."""
    data = run.dataset
    names = tuple(column.name for column in data.features)
    query = to_query(replace(run.settings, target=data.target.name, features=names, task=data.task))
    source = [setting.name for setting in settings_at("source")]
    return {"data": data.table.name} | {k: v for k, v in query.items() if k not in source}


def score_sentences(run: Run) -> list[str]:
    """The run's scores, with their intervals and the baseline."""
    scores = run.scores
    if isinstance(scores, ClassScores):
        sentences = _class_scores(scores, run.model.classes)
    else:
        sentences = _regression_scores(scores, run.model.target)
    if not scores.held_out:
        sentences.append("No rows were kept for testing, so expect worse on new rows.")
    return sentences


def class_table(scores: ClassScores, classes: tuple[str, ...]) -> list[list[str]]:
    """Precision, recall and F1 by class, under a row of headings."""
    measures = zip(scores.precision, scores.recall, scores.f1, strict=True)
    return [
        ["class", "test rows" if scores.held_out else "rows", "precision", "recall", "F1"],
        *(
            [name, f"{rows:,}", *(percent(share, 1) for share in shares)]
            for name, rows, shares in zip(classes, scores.support, measures, strict=True)
        ),
    ]


def _class_scores(scores: ClassScores, classes: tuple[str, ...]) -> list[str]:
    training = f"Training accuracy: {percent(scores.train_accuracy, 1)}"
    baseline = f'Always guessing "{classes[scores.baseline_class]}": {percent(scores.baseline, 1)}.'
    if not scores.held_out:
        return [f"{training} ({scores.correct:,} of {counted(scores.rows, 'row')}).", baseline]
    low, high = (percent(end, 1) for end in scores.interval)
    return [
        f"Test accuracy: {percent(scores.accuracy, 1)} ({scores.correct:,} of "
        f"{counted(scores.rows, 'unseen row')}; 95% interval {low} to {high}).",
        f"{training}.",
        baseline,
    ]


def _regression_scores(scores: RegressionScores, target: Column) -> list[str]:
    errors = f"RMSE {error_text(target, scores.rmse)}, MAE {error_text(target, scores.mae)}"
    guessing = error_text(target, scores.baseline_rmse)
    baseline = f"Always guessing the training mean: RMSE {guessing}."
    training = f"Training R²: {_r2_text(scores.train_r2)}"
    if not scores.held_out:
        return [f"{training}; {errors}.", baseline]
    low, high = scores.interval
    interval = "" if math.isnan(low) else f"; 95% interval {_r2_text(low)} to {_r2_text(high)}"
    rows = counted(scores.rows, "unseen row")
    return [
        f"Test R²: {_r2_text(scores.r2)} ({rows}{interval}); {errors}.",
        f"{training}.",
        baseline,
    ]


def _r2_text(r2: float) -> str:
    return format_score(r2, is_share=False, precise=True, minus="-")

"""The sentences about a run that the text formats and the report share."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.cart.model import Model
from explorer.cart.tree import Stop
from explorer.evaluation.choices import OF_PROBABILITIES
from explorer.evaluation.estimate import Estimate, Score
from explorer.evaluation.metrics import ClassScores, RegressionScores
from explorer.experiments.trust import source_name
from explorer.experiments.wording import estimate_name, estimate_text, interval_text, unseen_text
from explorer.explain.weighting import answer_rule
from explorer.explain.wording import WHY_A_LEAF
from explorer.number_format import percent
from explorer.run import Run
from explorer.settings import settings_at, to_query
from explorer.tables.formulas.compiling import steps_of
from explorer.tables.formulas.steps import conditions
from explorer.text import counted, quoted


def description(run: Run) -> list[str]:
    """What was fitted, and any choice that changes how to read its answers."""
    edits = [notice.text for notice in run.edit_notices if not notice.warning]
    return model_description(run.model, len(run.train), edits)


def model_description(model: Model, rows: int, edits: Sequence[str] = ()) -> list[str]:
    """`description` for a tree that was grown on this many rows."""
    tree = model.tree
    sentences = [
        f'A {model.task} tree that predicts "{model.target.name}" from '
        f"{counted(len(model.features), 'feature')}: depth {tree.max_depth}, "
        f"{counted(tree.n_leaves, 'leaf', 'leaves')}, {counted(rows, 'training row')}.",
        *edits,
    ]
    if steps := steps_of([model.target, *model.features, *model.filters]):
        sentences.append(f"Worked out first: {'; '.join(steps)}.")
    if model.filters:
        sentences.append(f"Only rows with {conditions(model.filters)} were used.")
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
    sentences = (
        _class_scores(run, scores)
        if isinstance(scores, ClassScores)
        else _regression_scores(run, scores)
    )
    sentences += _weighted_score(run)
    if not (scores.held_out or run.deals):
        sentences.append("No rows were kept for testing, so expect worse on new rows.")
    return sentences


def _weighted_score(run: Run) -> list[str]:
    """The main score with each row counted by its weight, if the scored rows have weights."""
    data, value = run.dataset, run.weighted_score
    if data.weight is None or value is None:
        return []
    if data.task == "regression":
        score = f"R²: {estimate_text(run, 'r2', value, precise=True)}"
    else:
        score = f"accuracy: {percent(value, 1)}"
    return [f"By weight ({quoted(data.weight.name)}), {source_name(run).lower()} {score}."]


def class_table(scores: ClassScores, classes: tuple[str, ...]) -> list[list[str]]:
    """Precision, recall and F1 by class, under a row of headings."""
    measures = zip(scores.precision, scores.recall, scores.f1, strict=True)
    return [
        ["class", "test rows" if scores.held_out else "training rows", "precision", "recall", "F1"],
        *(
            [name, f"{rows:,}", *(percent(share, 1) for share in shares)]
            for name, rows, shares in zip(classes, scores.support, measures, strict=True)
        ),
    ]


def _class_scores(run: Run, scores: ClassScores) -> list[str]:
    accuracy, *others = run.estimates("accuracy", *OF_PROBABILITIES)
    training = f"Training accuracy: {percent(scores.train_accuracy, 1)}"
    if scores.held_out:
        rows = f"{scores.correct:,} of {unseen_text(run)}"
        sentences = [f"Test accuracy: {_with_interval(run, 'accuracy', accuracy, rows)}."]
        sentences.append(f"{training}.")
    else:
        sentences = [f"{training} ({scores.correct:,} of {counted(scores.rows, 'row')})."]
        if run.deals:
            score = _with_interval(run, "accuracy", accuracy, unseen_text(run))
            sentences.insert(0, f"Cross-validated accuracy: {score}.")
    guess = run.model.classes[scores.baseline_class]
    sentences.append(f'Always guessing "{guess}": {percent(accuracy.guess, 1)}.')
    for name, found in zip(OF_PROBABILITIES, others, strict=True):
        if not math.isnan(found.value):
            sentences.append(
                f"{estimate_name(run, name)}, {source_name(run).lower()}: "
                f"{_with_interval(run, name, found)}; "
                f"guessing gives {estimate_text(run, name, found.guess, precise=True)}."
            )
    return sentences


def _regression_scores(run: Run, scores: RegressionScores) -> list[str]:
    r2, rmse, mae = run.estimates("r2", "rmse", "mae")
    text = partial(estimate_text, run, precise=True)
    errors = f"RMSE {text('rmse', rmse.value)}, MAE {text('mae', mae.value)}"
    baseline = f"Always guessing the training mean: RMSE {text('rmse', rmse.guess)}."
    training = f"Training R²: {text('r2', scores.train_r2)}"
    if not (scores.held_out or run.deals):
        return [f"{training}; {errors}.", baseline]
    score = _with_interval(run, "r2", r2, unseen_text(run))
    return [f"{source_name(run)} R²: {score}; {errors}.", f"{training}.", baseline]


def _with_interval(run: Run, score: Score, found: Estimate, rows: str = "") -> str:
    interval = interval_text(run, score, found, precise=True)
    aside = "; ".join(filter(None, [rows, interval and f"95% interval {interval}"]))
    return estimate_text(run, score, found.value, precise=True) + (aside and f" ({aside})")

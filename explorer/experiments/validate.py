"""Cross-validating settings on a study. The test rows are never read."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from operator import call
from typing import Any

import numpy as np

from explorer.cart.weights import balanced_weights
from explorer.evaluation.choices import METRIC_NAMES, METRICS, Validation
from explorer.evaluation.crossval import (
    FoldScores,
    ParameterGroup,
    Validated,
    cross_validate,
    score_group,
)
from explorer.evaluation.cut_scores import cut_row
from explorer.evaluation.folds import Fold, Folds, group_folds, stratified_folds, time_folds
from explorer.evaluation.scorer import Scorer
from explorer.evaluation.workers import Progress, quietly
from explorer.run import Study, fit, limits_of, study_of
from explorer.schema import ExplorerError
from explorer.settings import Settings, settings_at

WORKERS = 2
"""Each holds a copy of the sorted rows, and a server has other visitors."""
USUAL = Validation()


def folds_of(study: Study, settings: Settings, validation: Validation = USUAL) -> Folds:
    """Folds of the training rows, kept apart in the way that the test rows are."""
    problem, data = study.problem, study.training
    if problem.times is not None:
        return time_folds(problem.times[problem.train], validation.folds)
    if problem.groups is not None:
        groups = problem.groups[problem.train]
        return group_folds(groups, data.labels, validation.folds, settings.seed)
    y = data.labels if data.n_classes else data.targets
    count = validation.folds
    if count is None and not data.n_classes and 4 <= len(y) < 10:
        count = len(y) // 2  # R² needs two rows in a fold.
    return stratified_folds(y, bool(data.n_classes), count, settings.seed)


def scorer_of(study: Study, settings: Settings, validation: Validation = USUAL) -> Scorer:
    """The chosen scorer. F1 is of the class of interest, the rarer of two, or else the mean."""
    dataset = study.problem.dataset
    suitable, classes = METRICS[dataset.task], dataset.target.levels
    metric = validation.score or suitable[0]
    if metric not in suitable:
        raise ExplorerError(
            f'The score {metric} does not suit {dataset.task} of "{dataset.target.name}". '
            f"Use {' or '.join(suitable)}."
        )
    if metric == "f1" and settings.positive_class in classes:
        return Scorer(metric, classes.index(settings.positive_class))
    if metric == "f1" and len(classes) == 2:
        first, second = np.bincount(study.training.labels, minlength=2)
        return Scorer(metric, int(second <= first))
    return Scorer(metric, target=dataset.target)


def score_name(study: Study, scorer: Scorer) -> str:
    """The score's name as plain text, such as "Accuracy" or "F1 of yes"."""
    if scorer.metric != "f1":
        return METRIC_NAMES[scorer.metric]
    classes = study.problem.dataset.target.levels
    return "Mean F1" if scorer.positive is None else f"F1 of {classes[scorer.positive]}"


def validate(
    study: Study,
    candidates: Sequence[Settings],
    validation: Validation = USUAL,
    progress: Progress = quietly,
    on_train: bool = False,
) -> Validated:
    """Score candidates on the same folds. The first gives the seed and the class of interest."""
    if not candidates:
        raise ExplorerError("There are no settings to try. Give at least one value of each.")
    folds = folds_of(study, candidates[0], validation)
    scorer = scorer_of(study, candidates[0], validation)

    def tasks_for(positions: list[int]) -> Iterator[tuple[Any, ...]]:
        members = [candidates[position] for position in positions]
        if members[0].edits:
            return ((_refit, study, fold, members, scorer) for fold in folds)
        group = _parameter_group(study, members)
        return ((score_group, study.training, fold, group, scorer, on_train) for fold in folds)

    keys, cells = map(_refit_key, candidates), study.training.X.size
    table = cross_validate(call, keys, tasks_for, len(folds), cells, WORKERS, progress)
    return Validated(scorer, *table)


def _refit_key(settings: Settings) -> Hashable:
    """A key that is equal for settings that differ only by a cut."""
    return replace(settings, **{setting.name: setting.off for setting in settings_at("cut")})


def _parameter_group(study: Study, members: Sequence[Settings]) -> ParameterGroup:
    first, classes = members[0], study.problem.dataset.target.levels
    return ParameterGroup(
        study.criterion(first),
        np.array([cut_row(limits_of(settings)) for settings in members]),
        limits_of(first),
        weigh=balanced_weights if first.class_weight and classes else None,
        positive=classes.index(first.positive_class) if first.positive_class in classes else None,
        cutoff=first.cutoff,
    )


def _refit(study: Study, fold: Fold, members: Sequence[Settings], scorer: Scorer) -> FoldScores:
    """Score a fold by fitting as the page does: a tree edited by hand is no cut of CART's."""
    rows = study.problem.train
    part = study_of(replace(study.problem, train=rows[fold.train], test=rows[fold.test]))

    def measure(settings: Settings) -> tuple[float, ...]:
        run = fit(part, settings)
        pairs = ((run.predicted[side], run.dataset.y[side]) for side in (run.test, run.train))
        return *(scorer.of_predictions(*pair) for pair in pairs), run.tree.n_leaves

    return FoldScores(*np.array([measure(settings) for settings in members]).T)

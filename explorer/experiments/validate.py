"""Cross-validating settings on a study. The test rows are never read."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.cart.model import rarer_of_two
from explorer.evaluation.choices import METRICS, Metric, Validation
from explorer.evaluation.crossval import (
    FoldScores,
    ParameterGroup,
    Validated,
    cross_validate,
    score_group,
)
from explorer.evaluation.cut_scores import cut_row
from explorer.evaluation.folds import USUAL_FOLDS, Fold, Folds, training_folds
from explorer.evaluation.scorer import Scorer
from explorer.evaluation.workers import Progress, quietly
from explorer.experiments.wording import scorer_name
from explorer.problem.guards import IMBALANCED_SHARE
from explorer.run import Study, fit, limits_of, study_of
from explorer.schema import ExplorerError
from explorer.settings import Settings, settings_at

WORKERS = 2
"""Each holds a copy of the sorted rows, and a server has other visitors."""
USUAL = Validation()
RARE_SHARE = 0.4
"""A class is rare with no more than this part of an even share: 20% of the rows, for two."""


def folds_of(study: Study, settings: Settings, validation: Validation = USUAL) -> Folds:
    """Folds of the training rows, kept apart in the way that the test rows are."""
    return training_folds(study.problem, validation.folds, settings.seed)


def has_rare_class(study: Study) -> bool:
    """Whether accuracy can ignore a class: one is commonest by far, or one is scarce."""
    counts = np.bincount(study.training.labels)
    shares = counts[counts > 0] / counts.sum()
    scarce = shares.min() * len(shares) <= RARE_SHARE
    return len(shares) > 1 and bool(scarce or shares.max() >= IMBALANCED_SHARE)


def tuning_score(study: Study) -> Metric:
    """The score to tune for unless one is chosen. A rare class calls for one of probabilities.

    AUC needs that class in every fold, and its mean over many classes hangs on the smallest.
    """
    if not has_rare_class(study):
        return METRICS[study.problem.dataset.task][0]
    counts = np.bincount(study.training.labels)
    return "auc" if len(counts) == 2 and counts.min() >= USUAL_FOLDS else "brier"


def scorer_of(study: Study, settings: Settings, validation: Validation = USUAL) -> Scorer:
    """The chosen scorer. F1 and AUC are of the class of interest, or else the mean over classes."""
    dataset = study.problem.dataset
    suitable, classes = METRICS[dataset.task], dataset.target.levels
    metric = validation.score or suitable[0]
    if metric not in suitable:
        raise ExplorerError(
            f'The score {metric} does not suit {dataset.task} of "{dataset.target.name}". '
            f"Use {' or '.join(suitable)}."
        )
    if metric in ("f1", "auc") and settings.positive_class in classes:
        return Scorer(metric, classes.index(settings.positive_class))
    if metric in ("f1", "auc") and len(classes) == 2:
        return Scorer(metric, rarer_of_two(np.bincount(study.training.labels, minlength=2)))
    return Scorer(metric, target=dataset.target)


def score_name(study: Study, scorer: Scorer) -> str:
    return scorer_name(scorer, study.problem.dataset.target.levels)


def guess_scores(study: Study, folds: Folds, scorer: Scorer) -> Floats:
    """Each fold's score by ignoring the features."""
    data = study.training
    y = data.labels if data.n_classes else data.targets
    return np.array(
        [scorer.of_guessing(y[train], y[test], data.n_classes) for train, test in folds]
    )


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
        if members[0].edits or (members[0].merge_leaves and scorer.needs_probabilities):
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
        weigh=partial(study.weights, first),
        positive=classes.index(first.positive_class) if first.positive_class in classes else None,
        cutoff=first.cutoff,
        count_classes=True,
    )


def _refit(study: Study, fold: Fold, members: Sequence[Settings], scorer: Scorer) -> FoldScores:
    """Score a fold by fitting as the page does: an edited or merged tree is no cut of CART's."""
    rows = study.problem.train
    part = study_of(replace(study.problem, train=rows[fold.train], test=rows[fold.test]))

    def measure(settings: Settings) -> tuple[float, ...]:
        run = fit(part, settings)
        pairs = ((run.leaves[side], run.dataset.y[side]) for side in (run.test, run.train))
        return *(scorer.of_model(run.model, *pair) for pair in pairs), run.tree.n_leaves

    return FoldScores(*np.array([measure(settings) for settings in members]).T)

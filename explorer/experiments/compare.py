"""Two settings on the same rows: where their trees diverge, and whether one is really better."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import get_args

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.evaluation.intervals import corrected_reach
from explorer.evaluation.workers import Progress, quietly
from explorer.experiments.validate import folds_of, score_name, validate
from explorer.explain.compare import Divergences, agree_down_to, divergences
from explorer.run import Run, fit
from explorer.schema import criteria_for
from explorer.settings import (
    SETTINGS,
    TREE_STAGES,
    Option,
    Settings,
    encode,
    from_query,
    settings_at,
)
from explorer.text import shortened

SettingChange = tuple[str, str]
"""A setting's name and its value, both encoded as in a link."""

COMPARABLE = (
    *(s.name for s in settings_at(*TREE_STAGES) if s.name not in ("positive_class", "edits")),
    "edits",
)
"""The settings that change a tree and leave its rows and features alone."""

WHERE_CRITERIA_DIFFER = Settings(dataset="wine", max_depth=2)
DEEPEST_OFFER = 12


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two runs, and how their trees and predictions differ."""

    a: Run
    b: Run
    """Fitted on the same study."""

    @cached_property
    def divergences(self) -> Divergences:
        return divergences(self.a.model, self.b.model)

    @cached_property
    def agrees(self) -> Bools:
        """For every row of the dataset, whether the two predict alike."""
        return self.alike(self.a.predicted, self.b.predicted)

    @cached_property
    def tolerance(self) -> float:
        """Predicted numbers this close count as alike: about a quarter of the target's spread."""
        if self.a.model.task == "classification":
            return 0.0
        return float(f"{math.sqrt(self.a.tree.impurity[0]) / 4:.1g}")

    def alike(self, ours: np.ndarray | float, theirs: np.ndarray) -> Bools:
        return np.abs(ours - theirs) <= self.tolerance

    @property
    def differing(self) -> list[str]:
        """Names of the settings that differ."""
        a, b = self.a.settings, self.b.settings
        return [name for name in COMPARABLE if getattr(a, name) != getattr(b, name)]


@dataclass(frozen=True, eq=False)
class Difference:
    """Cross-validated scores of B less those of A."""

    score: str
    a: Floats
    b: Floats
    """A score for each fold."""
    reach: float
    """Half the width of the mean difference's 95% interval."""

    @property
    def mean(self) -> float:
        return float((self.b - self.a).mean())

    @property
    def is_clear(self) -> bool:
        return abs(self.mean) > self.reach * (1 + 1e-9)


@dataclass(frozen=True)
class Cause:
    """The settings behind one divergence: with B's values for these, A does there as B does."""

    settings: tuple[str, ...]
    together: bool = False
    """Whether it takes all of them. Otherwise any one is enough."""


def cause_of(pair: Comparison, which: int) -> Cause:
    """The cause of one divergence, found by fitting A again with some of B's settings."""
    differing, node = pair.differing, int(pair.divergences.b[which])

    @cache
    def enough(*names: str) -> bool:
        if len(names) in (0, len(differing)):
            return bool(names)
        mixed = replace(pair.a.settings, **{name: getattr(pair.b.settings, name) for name in names})
        return agree_down_to(pair.b.model, fit(pair.a.study, mixed).model, node)

    if alone := tuple(filter(enough, differing)):
        return Cause(alone)
    needed = differing
    while True:
        fewer = ([name for name in needed if name != spare] for spare in needed)
        if (smaller := next((names for names in fewer if enough(*names)), None)) is None:
            return Cause(tuple(needed), together=True)
        needed = smaller


def usual_changes(run: Run) -> tuple[SettingChange, ...]:
    """What is most worth setting beside a run."""
    settings = run.settings
    if settings.edits:
        return (suggestion(run, "edits"),)
    return (suggestion(run, "criterion" if len(criteria_for(run.model.task)) > 1 else "max_depth"),)


def suggestion(run: Run, name: str) -> SettingChange:
    """Another value for one setting, of a size that suits the run."""
    return name, encode(_other_value(run, SETTINGS[name]))


def _other_value(run: Run, setting: Option) -> object:
    now, tree = getattr(run.settings, setting.name), run.tree
    if setting.name == "criterion":
        return next((other for other in criteria_for(run.model.task) if other != now), now)
    if setting.name == "max_depth":
        return max(tree.max_depth // 2, 1) if now is None else now + 2
    if now != setting.off or setting.name == "edits":
        return setting.off
    if setting.name == "max_leaf_nodes":
        return max(tree.n_leaves // 2, 2)
    if setting.is_gain:
        return float(f"{tree.impurity[0] / 20:.1g}")
    if setting.type is int:  # A number of rows.
        return int(max(setting.low, 1)) * max(len(run.train) // 10, 2)
    if setting.type is float:  # A share.
        return min(setting.high, 1) / 4
    return True if setting.type is bool else get_args(setting.type)[0]


def changed(settings: Settings, changes: Iterable[SettingChange]) -> tuple[Settings, list[str]]:
    """The second tree's settings, and a sentence for each change that cannot be made."""
    wanted = dict(changes)
    other, problems = from_query(settings, {n: wanted[n] for n in COMPARABLE if n in wanted})
    unknown = sorted(wanted.keys() - set(COMPARABLE))
    return other, problems + [
        f'"{shortened(name, 40)}" is not a setting to compare.' for name in unknown
    ]


def depth_that_differs(pair: Comparison) -> int | None:
    """The least max depth at which the two settings give different trees, if it is a small one."""
    if "max_depth" in pair.differing:
        return None

    def at(depth: int) -> Comparison:
        a, b = (fit(r.study, replace(r.settings, max_depth=depth)) for r in (pair.a, pair.b))
        return Comparison(a, b)

    depths = range((pair.a.settings.max_depth or DEEPEST_OFFER) + 1, DEEPEST_OFFER + 1)
    return next((depth for depth in depths if len(at(depth).divergences)), None)


def cross_validated(pair: Comparison, progress: Progress = quietly) -> Difference:
    """Both settings on the same folds of the training rows."""
    study, settings = pair.a.study, [pair.a.settings, pair.b.settings]
    scores, folds = validate(study, settings, progress=progress), folds_of(study, settings[0])
    a, b = scores.test
    held_out = float(np.mean([len(fold.test) for fold in folds]))
    # Folds that all differ by the same few rows show no spread, which is luck and not certainty.
    one_row = 1 / held_out if study.training.n_classes and (a != b).any() else 0.0
    reach = max(corrected_reach(b - a, folds.test_to_train), one_row)
    return Difference(score_name(study, scores.scorer), a, b, reach)

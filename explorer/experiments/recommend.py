"""Choosing a tree from searches of its size: the simplest good one, if any beats guessing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from explorer.evaluation.choices import Validation
from explorer.evaluation.crossval import Validated
from explorer.evaluation.workers import Progress, quietly
from explorer.experiments.tune import LEAF_COUNTS, Axes, Search, search_grids, without_idle_limits
from explorer.experiments.validate import USUAL
from explorer.experiments.wording import choices_text, score_text
from explorer.number_format import MINUS
from explorer.run import Run, Study
from explorer.settings import NO_LIMITS, Settings


@dataclass(frozen=True, eq=False)
class Recommendation:
    """A grid and a search by leaves, on the same folds. The grid's cells are numbered first."""

    grid: Search
    by_leaves: Search | None = None

    @property
    def searches(self) -> list[Search]:
        return [self.grid] if self.by_leaves is None else [self.grid, self.by_leaves]

    @cached_property
    def scores(self) -> Validated:
        tables = [(s.scores.test, s.scores.train, s.scores.leaves) for s in self.searches]
        return Validated(self.grid.scores.scorer, *np.concatenate(tables, axis=1))

    def choices(self, cell: int) -> dict[str, Any]:
        first = len(self.grid.scores.test)
        if self.by_leaves is None or cell < first:
            return self.grid.choices(cell)
        return self.by_leaves.choices(cell - first)

    @cached_property
    def chosen(self) -> int | None:
        """The smallest cell within one standard error of the best that clearly beats guessing."""
        scores = self.scores
        good = scores.within(scores.error[scores.best])
        good = good[np.concatenate([search.beats_guessing for search in self.searches])[good]]
        return scores.smallest_of(good) if len(good) else None

    def verdict(self, minus: str = MINUS) -> str:
        """What was chosen and why, or why nothing was."""
        scores, name = self.scores, self.grid.score_name
        cell = scores.best if self.chosen is None else self.chosen
        best, chosen, guess = (
            score_text(scores.scorer, float(value), minus)
            for value in (scores.mean[scores.best], scores.mean[cell], self.grid.guess.mean())
        )
        if self.chosen is None:
            ranks = scores.scorer.classifies and not scores.scorer.needs_probabilities
            advice = " A tree may still rank rows: try AUC." if ranks else ""
            return (
                f"No tree clearly beats guessing. {name} is {best} for the best of "
                f"{len(scores.test):,} settings and {guess} for guessing, maybe by luck.{advice}"
            )
        rival = f"within noise of the best, {best} with {self._limits_text(scores.best)}"
        why = "the best" if chosen == best else rival
        return (
            f"Chose {self._limits_text(cell)} from {len(scores.test):,} settings. "
            f"It cross-validates at {chosen} ({why}); guessing gives {guess}."
        )

    def _limits_text(self, cell: int) -> str:
        limits = {n: v for n, v in self.choices(cell).items() if v != NO_LIMITS.get(n, "")}
        return choices_text(limits) or "no limits"


def search_sizes(
    study: Study,
    settings: Settings,
    axes: Axes,
    validation: Validation = USUAL,
    progress: Progress = quietly,
) -> Recommendation:
    """Search a grid whose last axis is depth and, with its limits lifted, the number of leaves."""
    lifted = {name: [NO_LIMITS[name]] if name in NO_LIMITS else axes[name] for name in axes}
    grids = [axes, lifted | {"max_leaf_nodes": LEAF_COUNTS}]
    found = search_grids(study, settings, grids, validation, progress)
    return Recommendation(*map(without_idle_limits, found))


def cutoff_to_flag(run: Run) -> float | None:
    """For a tree that never predicts its class of interest, the cut-off at that class's average."""
    model = run.model
    if model.interest is None or model.interest in model.leaf_answers:
        return None
    return float(f"{model.shares[0, model.interest]:.3g}")

"""A saved tree, unchanged, on new rows with known outcomes: each segment then beside now."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Bools, Floats, Ints, ratio
from explorer.cart.model import Model
from explorer.cart.r_squared import r_squared
from explorer.evaluation.intervals import wilson_interval
from explorer.evaluation.metrics import rmse
from explorer.evaluation.probabilities import auc_of_rows
from explorer.evaluation.shifts import mean_p_values, rate_p_values, size_p_values
from explorer.experiments.segments import (
    ranked_leaves,
    rate_figure,
    segment_classes,
    training_rates,
)
from explorer.explain.plain import class_phrase
from explorer.number_format import format_score, percent
from explorer.quantities import error_text
from explorer.schema import UNSEEN
from explorer.text import counted

FALSE_ALARMS = 0.05
"""The chance, at most, of any mark on a file that has not shifted."""
KEY = (
    '"Then" is the training rows. A mark is a change that is too large for chance, allowing for '
    "the number of segments and for training figures being too extreme. A small segment needs a "
    "large change, so no mark is not proof of no change."
)


@dataclass(frozen=True, eq=False)
class Check:
    """How new rows fall in a tree. Every array has an item for each node; the root is all rows."""

    model: Model
    leaves: Ints
    """Ranked as `Segments` are."""
    rows: Ints
    classes: Ints
    """The class whose rates are compared: the segment's own, unless only another has shifted."""
    then: Floats
    now: Floats
    """Rates or means. NaN where there are no new rows, or the model does not know its own."""
    size_p: Floats
    rate_p: Floats
    """Multiplied by the number of tests, so that each is read on its own."""
    scores: dict[str, float]
    """Named as in the command's JSON."""

    @property
    def size_shifted(self) -> Bools:
        return self.size_p < FALSE_ALARMS

    @property
    def rate_shifted(self) -> Bools:
        return self.rate_p < FALSE_ALARMS

    @property
    def shifted(self) -> Bools:
        return self.size_shifted | self.rate_shifted

    def shares(self, node: int) -> tuple[float, float]:
        """A node's share of the rows, then and now."""
        before = self.model.tree.n_node_samples
        return float(before[node] / before[0]), float(self.rows[node] / self.rows[0])


def check(model: Model, leaves: Ints, y: np.ndarray) -> Check:
    """Compare the training rows with new ones, given each new row's leaf and its outcome.

    An outcome that is none of the model's classes is `UNSEEN`, and counts as a wrong answer.
    """
    tree, classes = model.tree, segment_classes(model)
    nodes, rows = np.arange(tree.node_count), _total(model, leaves)
    if model.classes:
        counts = tree.count_classes(leaves[y != UNSEEN], y[y != UNSEEN])
        by_class = rate_p_values(tree, model.rates, counts, rows)
        # Two classes' rates are one fact.
        per_node = 1 if len(model.classes) == 2 else len(model.classes)
        tests = (tree.n_leaves + 1) * (per_node + 1) - 1
        marked = by_class * tests < FALSE_ALARMS
        if model.rates_known:
            by_another = marked.any(axis=1) & ~marked[nodes, classes]
            classes = np.where(by_another, by_class.argmin(axis=1), classes)
        then, now = model.rates[nodes, classes], ratio(counts[nodes, classes], rows)
        rate_p, scores = by_class[nodes, classes], _class_scores(model, leaves, y)
    else:
        tests, centred = 2 * tree.n_leaves + 1, y - y.mean()
        means = ratio(_total(model, leaves, centred), rows)
        variances = np.maximum(ratio(_total(model, leaves, centred**2), rows) - means**2, 0)
        then, now = training_rates(model), means + y.mean()
        rate_p = mean_p_values(tree, np.nan_to_num(now), np.nan_to_num(variances), rows)
        scores = _number_scores(model, leaves, y)
    if not model.rates_known:
        then, rate_p = np.full(len(nodes), np.nan), np.ones(len(nodes))
    size_p, rate_p = (np.minimum(p * tests, 1) for p in (size_p_values(tree, rows), rate_p))
    ranked = ranked_leaves(model)
    return Check(model, ranked, rows, classes, then, now, size_p, rate_p, scores)


def verdict(result: Check) -> str:
    """How many segments have shifted, as a sentence."""
    shifted, segments = int(result.shifted[result.leaves].sum()), len(result.leaves)
    if shifted:
        have = "has" if shifted == 1 else "have"
        return f"{shifted:,} of {counted(segments, 'segment')} {have} shifted."
    if result.rate_shifted[0]:
        return "The rows as a whole have shifted, though no one segment clearly has."
    return "No segment has clearly shifted."


def score_sentence(result: Check) -> str:
    """How well the tree does on the new rows, beside always giving one answer."""
    scores, rows = result.scores, counted(int(result.rows[0]), "new row")
    if result.model.classes:
        low, high = (percent(scores[f"accuracy_{end}"], 1) for end in ("low", "high"))
        ranking = ""
        if not np.isnan(area := scores.get("auc", np.nan)):
            ranking = f" Its AUC is {format_score(area, False)}, where guessing gives 0.50."
        return (
            f"The tree is right on {percent(scores['accuracy'], 1)} of {rows} (95% interval {low} "
            f"to {high}). Always guessing the commonest training class gets "
            f"{percent(scores['baseline'], 1)}.{ranking}"
        )
    error, guess = (error_text(result.model.target, scores[k]) for k in ("rmse", "baseline_rmse"))
    return (
        f"On {rows}, R² is {format_score(scores['r2'], False, minus='-')} and RMSE {error}. "
        f"Always guessing the training mean gets RMSE {guess}."
    )


def marks(result: Check, node: int) -> list[str]:
    """What has shifted at a node, such as "grew" and "rate fell"."""
    found, (before, after) = [], result.shares(node)
    if result.size_shifted[node]:
        found.append("grew" if after > before else "shrank")
    if result.rate_shifted[node]:
        way = "rose" if result.now[node] > result.then[node] else "fell"
        found.append(f"{'rate' if result.model.classes else 'mean'} {way}")
    return found


def rate_figures(result: Check, node: int) -> tuple[str, str, str]:
    """A node's rate then and now, and the class that it is of, unless that is the usual one."""
    model, code = result.model, int(result.classes[node])
    of = class_phrase(model, code, 24) if model.classes and code != model.interest else ""
    return rate_figure(model, result.then[node]), rate_figure(model, result.now[node]), of


def _total(model: Model, leaves: Ints, amounts: Floats | None = None) -> np.ndarray:
    return model.tree.total_below(np.bincount(leaves, amounts, model.tree.node_count))


def _class_scores(model: Model, leaves: Ints, y: Ints) -> dict[str, float]:
    correct = int((model.answers[leaves] == y).sum())
    low, high = wilson_interval(correct, len(y))
    baseline = float(np.mean(y == model.rates[0].argmax()))
    accuracy = {"accuracy": correct / len(y), "accuracy_low": low, "accuracy_high": high}
    scores = accuracy | {"baseline": baseline}
    if model.interest is not None:  # On a rare class, accuracy hardly moves when a tree decays.
        seen = y != UNSEEN
        scores["auc"] = auc_of_rows(model.rates, leaves[seen], y[seen], model.interest)
    return scores


def _number_scores(model: Model, leaves: Ints, y: Floats) -> dict[str, float]:
    predicted, guess = model.answers[leaves], np.full(len(y), model.answers[0])
    return {
        "r2": r_squared(y, predicted),
        "rmse": rmse(y, predicted),
        "baseline_rmse": rmse(y, guess),
    }

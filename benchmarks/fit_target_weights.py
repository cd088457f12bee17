"""Fit the weights of the target ranker, and report their cross-validated score.

The model is a conditional logit: a column's chance is the softmax of the scores in its table. It
is fitted on the training and development tables of `first_tree_labels.csv`.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.labelled_tables import labelled
from explorer.arrays import Floats
from explorer.problem import targets
from explorer.problem.target_evidence import Evidence, of_places

FOLDS = 5
PENALTY = 0.5
ORDERS = {"as published": 1.0, "target last": 0.6, "shuffled": 0.25}
"""Each table counts in three column orders, with these weights. R's tables tend to start with
the target, UCI's and Kaggle's end with it, and an export may have it anywhere."""
CLASSIFICATION = 2
"""How much more a table counts if its target has few values: R's collection favours regression."""
FIXED = {
    "says target": 8.0,
    "named y": 7.0,
    "event flag": 3.2,
    "condition": 3.0,
    "return": 0.7,
    "estimate": -1.0,
    "mostly blank": -6.0,
    "time of day": -2.0,
    "best explained": 1.0,
    "last of two": 4.0,
    "last, with even or sorted classes": 1.5,
    "last, with no known names": 2.5,
    "first, with no known names": 1.5,
}
"""Set by judgement, for the business tables and bare UCI files that R's collection lacks."""

Example = tuple[dict[str, Evidence], list[str]]
"""The evidence on a table's columns, and its right targets."""


class Choices:
    """Every table in every order, with a row of evidence for each column."""

    def __init__(self, examples: Iterable[Example]) -> None:
        random = np.random.default_rng(0)
        rows, right, starts = [], [], []
        for found, answers in examples:
            names = list(found)
            last = sorted(names, key=lambda name: name == answers[0])
            for order in (names, last, random.permutation(names).tolist()):
                own = [found[name] for name in order]
                starts.append(len(rows))
                rows += [a | b for a, b in zip(own, of_places(own), strict=True)]
                right += [name in answers for name in order]
        self.names = list(dict.fromkeys(name for row in rows for name in row))
        self.X = np.array([[row.get(name, 0) for name in self.names] for row in rows], float)
        self.right, self.starts = np.array(right), np.array(starts)
        self.owner = np.repeat(np.arange(len(starts)), np.diff([*starts, len(rows)]))
        self.table, self.order = np.divmod(np.arange(len(starts)), len(ORDERS))

    def fit(self, used: np.ndarray) -> Floats:
        """The weights that make the right targets likeliest in the choices that are `used`."""
        counts = np.array(list(ORDERS.values()))[self.order] * used
        few = self.right * self.X[:, self.names.index("few values")]
        counts *= np.where(np.add.reduceat(few, self.starts), CLASSIFICATION, 1)

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = np.exp(self.X @ weights)
            total = np.add.reduceat(odds, self.starts)
            right = np.add.reduceat(odds * self.right, self.starts)
            pull = (counts / total)[self.owner] - self.right * (counts / right)[self.owner]
            value = counts @ np.log(total / right) + PENALTY * weights @ weights
            return value, (odds * pull) @ self.X + 2 * PENALTY * weights

        bounds = [(FIXED.get(name), FIXED.get(name)) for name in self.names]
        return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x

    def cross_validated_ranks(self) -> np.ndarray:
        """For each choice, how many wrong columns lead, by weights that never saw its table."""
        folds = self.table % FOLDS
        weights = np.array([self.fit(folds != fold) for fold in range(FOLDS)])
        scores = (self.X * weights[folds[self.owner]]).sum(axis=1)
        best = np.maximum.reduceat(np.where(self.right, scores, -np.inf), self.starts)
        return np.bincount(self.owner, (scores >= best[self.owner]) & ~self.right)


def fit_and_save(examples: list[Example]) -> None:
    choices = Choices(each for each in examples if each[0].keys() & set(each[1]))
    ranks = choices.cross_validated_ranks()
    for k, order in enumerate(ORDERS):
        first, in_three = ((ranks[choices.order == k] < n).sum() / len(examples) for n in (1, 3))
        print(f"{len(examples)} tables, {order}: {first:.0%} first, {in_three:.0%} in three")
    weights = choices.fit(np.ones(len(ranks), bool)).round(2).tolist()
    text = json.dumps(dict(zip(choices.names, weights, strict=True)), indent=2)
    Path(targets.__file__).with_name("target_weights.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    tables = labelled("training", "development")
    fit_and_save([(targets.gather_evidence(each.table), each.targets) for each in tables])

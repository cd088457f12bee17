"""Fit the weights of the target ranker, and report their cross-validated score.

The model is a conditional logit: a column's chance is the softmax of the scores in its table. It
is fitted on the labelled tables of the sets in `FITTED`.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.optimize import minimize

from benchmarks.labelled_tables import FITTED, Labelled, is_file, labelled, without_header
from explorer.arrays import Floats
from explorer.problem import targets
from explorer.problem.target_evidence import Evidence, of_places

FOLDS = 5
PENALTY = 1.0
VIEWS = {
    "R, as published": 1.0,
    "R, target last": 0.3,
    "R, shuffled": 0.25,
    "files, as published": 4.0,
    "files, shuffled": 0.5,
    "files, no header": 2.0,
}
"""How much each view of a table counts. The files are few, but are what people bring to a tree."""
CLASSIFICATION = 2
"""How much more an R table counts if its target has few values: they favour regression."""
PRIOR = {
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
    "first flag, with no known names": 2.0,
}
"""Where these weights start, by judgement, for signs that few tables have. The rest start at 0."""


class View(NamedTuple):
    """A table with its columns in some order, or without its names."""

    kind: str
    table: str
    found: dict[str, Evidence]
    answers: list[str]


def views_of(example: Labelled, random: np.random.Generator) -> Iterator[View]:
    name, answers = example.name, example.targets
    found = targets.gather_evidence(example.table)
    source = "files" if is_file(name) else "R"
    orders = {"as published": list(found), "shuffled": random.permutation(list(found)).tolist()}
    if source == "R":
        orders["target last"] = sorted(found, key=lambda column: column == answers[0])
    else:
        bare = without_header(example)
        yield View("files, no header", name, targets.gather_evidence(bare.table), bare.targets)
    for order, columns in orders.items():
        yield View(f"{source}, {order}", name, {c: found[c] for c in columns}, answers)


class Choices:
    """Every view, with a row of evidence for each column."""

    def __init__(self, views: list[View]) -> None:
        rows, right = [], []
        for view in views:
            own = list(view.found.values())
            rows += [a | b for a, b in zip(own, of_places(own), strict=True)]
            right += [name in view.answers for name in view.found]
        self.names = list(dict.fromkeys(name for row in rows for name in row))
        self.X = np.array([[row.get(name, 0) for name in self.names] for row in rows], float)
        self.right = np.array(right)
        self.owner = np.repeat(np.arange(len(views)), [len(view.found) for view in views])
        self.starts = np.searchsorted(self.owner, np.arange(len(views)))
        self.kinds = np.array([view.kind for view in views])
        self.folds = np.array([crc32(view.table.encode()) % FOLDS for view in views])

    def fit(self, used: np.ndarray) -> Floats:
        """The weights that make the right targets likeliest in the views that are `used`."""
        counts = np.array([VIEWS[kind] for kind in self.kinds]) * used
        few = np.add.reduceat(self.right * self.X[:, self.names.index("few values")], self.starts)
        counts *= np.where((few > 0) & np.char.startswith(self.kinds, "R"), CLASSIFICATION, 1)
        prior = np.array([PRIOR.get(name, 0.0) for name in self.names])

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds, moved = np.exp(self.X @ weights), weights - prior
            total = np.add.reduceat(odds, self.starts)
            right = np.add.reduceat(odds * self.right, self.starts)
            pull = (counts / total)[self.owner] - self.right * (counts / right)[self.owner]
            value = counts @ np.log(total / right) + PENALTY * moved @ moved
            return value, (odds * pull) @ self.X + 2 * PENALTY * moved

        return minimize(loss, prior, jac=True, method="L-BFGS-B").x

    def cross_validated_ranks(self) -> np.ndarray:
        """For each view, how many wrong columns lead, by weights that never saw its table."""
        weights = np.array([self.fit(self.folds != fold) for fold in range(FOLDS)])
        scores = (self.X * weights[self.folds[self.owner]]).sum(axis=1)
        best = np.maximum.reduceat(np.where(self.right, scores, -np.inf), self.starts)
        return np.bincount(self.owner, (scores >= best[self.owner]) & ~self.right)


def main() -> None:
    random = np.random.default_rng(0)
    views = [view for example in labelled(*FITTED) for view in views_of(example, random)]
    choices = Choices([view for view in views if view.found.keys() & set(view.answers)])
    ranks = choices.cross_validated_ranks()
    for kind in VIEWS:
        count = sum(view.kind == kind for view in views)
        first, in_three = ((ranks[choices.kinds == kind] < n).sum() / count for n in (1, 3))
        print(f"{kind} ({count}): {first:.0%} first, {in_three:.0%} in three")
    weights = choices.fit(np.ones(len(ranks), bool)).round(2).tolist()
    text = json.dumps(dict(zip(choices.names, weights, strict=True)), indent=2)
    Path(targets.__file__).with_name("target_weights.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()

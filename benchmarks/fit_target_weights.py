"""Fit the target ranker's weights and word scores, and report their cross-validated score.

The model is a conditional logit: a column's chance is the softmax of the scores in its table.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from benchmarks.labelled_tables import FITTED, Labelled, labelled
from benchmarks.word_features import embedded_words, word_features
from explorer.arrays import Floats
from explorer.problem import targets
from explorer.problem.names import words_of
from explorer.problem.target_evidence import Evidence, has_classes, of_names, of_places
from explorer.problem.word_scores import word_shares

FOLDS = 5
PENALTY = 0.7
LAYOUTS = {
    ("as published", "named"): 1.0,
    ("target last", "named"): 0.6,
    ("shuffled", "named"): 0.25,
    ("as published", "nameless"): 0.15,
    ("target last", "nameless"): 0.3,
}
"""Each table counts in each of these layouts, with these weights. R's tables tend to start with
the target, UCI's and Kaggle's end with it, and an export may have it anywhere."""
CLASSIFICATION = 3
"""How much more a table counts if its target has few values: R's collection favours regression."""
BY_KIND = 0.7
"""How freely a word's score on classes may part from its score on a quantity."""
FIXED = {
    "says target": 4.0,
    "named y": 7.0,
    "mostly blank": -6.0,
    "time of day": -2.0,
    "last of two": 4.0,
    "first flag, with no names": 2.0,
    "best explained": 1.0,
}
"""Set by judgement, since too few of the tables show them."""


class Example(NamedTuple):
    evidence: dict[str, Evidence]
    targets: list[str]
    no_name: Evidence
    """The evidence of a name, all zero."""

    @classmethod
    def of(cls, each: Labelled) -> "Example":
        signs = of_names(each.table, [each.table.columns[0]])[0]
        return cls(targets.gather_evidence(each.table), each.targets, dict.fromkeys(signs, 0))

    def laid_out(self, order: str, header: str, random: np.random.Generator) -> dict[str, Evidence]:
        names = list(self.evidence)
        if order == "target last":
            names.sort(key=lambda name: name == self.targets[0])
        elif order == "shuffled":
            random.shuffle(names)
        own = [self.evidence[name] | ({} if header == "named" else self.no_name) for name in names]
        return {name: a | b for name, a, b in zip(names, own, of_places(own), strict=True)}


class Choices:
    """Every table in every layout, with a row of evidence and of words for each column."""

    def __init__(self, examples: list[Example], words: list[str], vectors: Floats) -> None:
        random, places = np.random.default_rng(0), {word: k for k, word in enumerate(words)}
        rows, right, starts, cells = [], [], [], []
        for example in examples:
            for order, header in LAYOUTS:
                starts.append(len(rows))
                for name, evidence in example.laid_out(order, header, random).items():
                    shares = word_shares(words_of(name) if header == "named" else [], places)
                    cells += [(share, len(rows), places[word]) for word, share in shares.items()]
                    rows.append(evidence)
                    right.append(name in example.targets)
        self.names = list(dict.fromkeys(name for row in rows for name in row))
        X = np.array([[row.get(name, 0) for name in self.names] for row in rows], float)
        self.X, self.few = sparse.csr_array(X), X[:, self.names.index("few values")]
        self.side = np.array([BY_KIND if has_classes(row) else -BY_KIND for row in rows])
        shares, row, word = zip(*cells, strict=True)
        used, word = np.unique(word, return_inverse=True)
        self.shares = sparse.csr_array((shares, (row, word)), (len(rows), len(used)))
        self.features = word_features(words, vectors, used)
        self.used_features = self.features[used]
        self.right, self.starts = np.array(right), np.array(starts)
        self.owner = np.repeat(np.arange(len(starts)), np.diff([*starts, len(rows)]))
        self.table, self.layout = np.divmod(np.arange(len(starts)), len(LAYOUTS))

    def parted(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weights of the evidence, and two rows for word features: on any column, by side."""
        return weights[: len(self.names)], weights[len(self.names) :].reshape(2, -1).astype("f")

    def scores(self, weights: Floats) -> Floats:
        of_evidence, of_words = self.parted(weights)
        shared, sided = (self.shares @ (self.used_features @ row) for row in of_words)
        return self.X @ of_evidence + shared + self.side * sided

    def fit(self, used: np.ndarray) -> Floats:
        """The weights that make the right targets likeliest in the choices that are `used`."""
        counts = np.array(list(LAYOUTS.values()))[self.layout] * used
        counts *= np.where(np.add.reduceat(self.right * self.few, self.starts), CLASSIFICATION, 1)

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = np.exp(self.scores(weights))
            total = np.add.reduceat(odds, self.starts)
            right = np.add.reduceat(odds * self.right, self.starts)
            pull = odds * ((counts / total)[self.owner] - self.right * (counts / right)[self.owner])
            on_words = [(each @ self.shares).astype("f") for each in (pull, pull * self.side)]
            slope = np.concatenate([pull @ self.X, *(w @ self.used_features for w in on_words)])
            value = counts @ np.log(total / right) + PENALTY * weights @ weights
            return value, slope + 2 * PENALTY * weights

        bounds = [(FIXED.get(name), FIXED.get(name)) for name in self.names]
        bounds += [(None, None)] * 2 * self.features.shape[1]
        return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-5).x

    def cross_validated_ranks(self) -> np.ndarray:
        """For each choice, how many wrong columns lead, by weights that never saw its table."""
        folds = self.table % FOLDS
        by_fold = np.array([self.scores(self.fit(folds != fold)) for fold in range(FOLDS)])
        scores = by_fold[folds[self.owner], np.arange(len(self.owner))]
        best = np.maximum.reduceat(np.where(self.right, scores, -np.inf), self.starts)
        return np.bincount(self.owner, (scores >= best[self.owner]) & ~self.right)


def report(choices: Choices, tables: int) -> None:
    ranks = choices.cross_validated_ranks()
    for k, layout in enumerate(LAYOUTS):
        first, in_three = ((ranks[choices.layout == k] < n).sum() / tables for n in (1, 3))
        print(f"{tables} tables, {', '.join(layout)}: {first:.0%} first, {in_three:.0%} in three")


def fit_and_save(choices: Choices, words: list[str]) -> None:
    of_evidence, of_words = choices.parted(choices.fit(np.ones(len(choices.starts), bool)))
    folder = Path(targets.__file__).parent
    weights = dict(zip(choices.names, of_evidence.round(2).tolist(), strict=True))
    (folder / "target_weights.json").write_text(json.dumps(weights, indent=2) + "\n", "utf-8")
    shared, sided = of_words @ choices.features.T
    scores = np.column_stack([shared + BY_KIND * sided, shared - BY_KIND * sided])
    alike = defaultdict(list)
    for word, tenths in zip(words, np.rint(10 * scores).astype(int).tolist(), strict=True):
        alike[tuple(tenths)].append(word)
    lines = [f"{a / 10} {b / 10} {' '.join(alike[a, b])}\n" for a, b in sorted(alike, reverse=True)]
    (folder / "word_scores.txt").write_text("".join(lines), "utf-8")


def main() -> None:
    examples = [Example.of(each) for each in labelled(*FITTED)]
    words, vectors = embedded_words()
    choices = Choices([e for e in examples if e.evidence.keys() & set(e.targets)], words, vectors)
    report(choices, len(examples))
    fit_and_save(choices, words)


if __name__ == "__main__":
    main()

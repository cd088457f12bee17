"""A tree with what it takes to name its answers: all that a prediction or an export needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from explorer.arrays import Floats
from explorer.cart.constants import SAME_WEIGHT, Stop
from explorer.cart.tree import Tree
from explorer.schema import Column, Task

Share = TypeVar("Share", float, Floats)


@dataclass(frozen=True, eq=False)
class Model:
    """A tree with its target, and the rule by which a leaf chooses its answer."""

    tree: Tree
    target: Column
    """For classification its levels are the classes."""
    positive: int | None = None
    """The class of interest, if one was chosen. `interest` has the default too."""
    cutoff: float | None = None
    """The class of interest is predicted where its share of the weight reaches this."""
    span: tuple[float, float] | None = None
    """The lowest and highest training target of a regression, if known. Files do not keep it."""
    filters: tuple[Column, ...] = ()
    """The conditions that chose the training rows, as in `Table.filters`."""
    names: Mapping[int, str] = field(default_factory=dict, kw_only=True)
    """By leaf, the names that were given to segments."""
    boosted: bool = False
    """Whether its answers are contributions to an ensemble's score, and no predictions."""

    @property
    def task(self) -> Task:
        return self.tree.task

    @property
    def features(self) -> tuple[Column, ...]:
        return self.tree.columns

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.features)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.levels

    @property
    def shares(self) -> Floats:
        """Shape (nodes, classes): each class's share of the weight, which chooses the answer."""
        return self.tree.value[:, 0, :]

    @cached_property
    def rates(self) -> Floats:
        """Shape (nodes, classes): each class's share of the rows. This is the share to show."""
        counts = self.tree.class_counts
        return self.shares if counts is None else counts / counts.sum(axis=1, keepdims=True)

    @cached_property
    def interest(self) -> int | None:
        """The class whose rate is shown: the chosen one, or else the rarer of two."""
        if self.positive is not None or len(self.classes) != 2:
            return self.positive
        counts = self.tree.class_counts
        return rarer_of_two((self.shares if counts is None else counts)[0])

    @cached_property
    def rates_known(self) -> bool:
        """False for a weighted tree without class counts, whose `rates` are only its `shares`."""
        tree = self.tree
        unweighted = np.allclose(tree.weighted_n_node_samples, tree.n_node_samples)
        return unweighted or tree.class_counts is not None

    @cached_property
    def is_weighted(self) -> bool:
        """Whether weights make the classes' shares differ from their rates."""
        alike = self.rates_known and np.allclose(self.shares, self.rates)
        return self.task == "classification" and not alike

    def rate_at(self, share: Share, code: int) -> Share:
        """The rate of a class at which it has this share of the weight. See `rate_decides`."""
        return _with_odds_times(share, 1 / self._odds_factor(code))

    def share_at(self, rate: float, code: int) -> float:
        """The inverse of `rate_at`."""
        return _with_odds_times(rate, self._odds_factor(code))

    def rate_decides(self, code: int) -> bool:
        """Whether `rate_at` holds at every node, as it does for two weighted classes.

        Among more classes, a share also depends on which of the others are present.
        """
        shares = _with_odds_times(self.rates[:, code], self._odds_factor(code))
        return self.rates_known and np.allclose(shares, self.shares[:, code])

    def _odds_factor(self, code: int) -> float:
        """How many times the weights multiply the odds of a class, at the root."""
        share, rate = float(self.shares[0, code]), float(self.rates[0, code])
        mixed = 0 < rate < 1 and 0 < share < 1
        return share * (1 - rate) / (rate * (1 - share)) if mixed else 1.0

    @cached_property
    def answers(self) -> np.ndarray:
        """What each node predicts: a class code, or a number."""
        return self.decide(self.shares)

    def decide(self, values: Floats) -> np.ndarray:
        """The answer for each row of class shares (or of one mean), obeying the cut-off."""
        if self.task == "regression":
            return values[:, 0]
        if self.positive is None or self.cutoff is None:
            return values.argmax(axis=1)
        others = values.copy()
        others[:, self.positive] = -1
        reached = values[:, self.positive] >= self.cutoff * SAME_WEIGHT
        return np.where(reached, self.positive, others.argmax(axis=1))

    @cached_property
    def leaf_answers(self) -> list[float]:
        """The leaves' distinct answers, rising."""
        return np.unique(self.answers[self.tree.is_leaf]).tolist()

    def predict(self, X: Floats) -> np.ndarray:
        return self.answers[self.tree.apply(X)]

    def merged(self, keep: tuple[str, ...] = ()) -> "Model":
        """The same predictions from fewer leaves: a subtree with one answer becomes a leaf."""
        tree, leaves = self.tree, np.flatnonzero(self.tree.is_leaf)
        changes = np.concatenate([[0], np.cumsum(np.diff(self.answers[leaves]) != 0)])
        first = np.searchsorted(leaves, np.arange(tree.node_count))
        last = np.searchsorted(leaves, tree.end) - 1
        alike = (changes[first] == changes[last]) & (self.answers == self.answers[leaves[first]])
        smaller = tree.collapse(alike, Stop.MERGED, keep)
        moved = ((smaller.find(tree.path(leaf)), name) for leaf, name in self.names.items())
        return replace(self, tree=smaller, names={at: name for at, name in moved if at is not None})


def rarer_of_two(counts: np.ndarray) -> int:
    """The default class of interest. On a tie it is the second, as "yes" and 1 are."""
    return int(counts[1] <= counts[0])


def _with_odds_times(share: Share, factor: float) -> Share:
    return share * factor / (share * factor + (1 - share))

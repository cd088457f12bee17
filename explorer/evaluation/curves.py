"""How well a tree ranks rows for one class, at every cut-off. Exact: a leaf has one rate."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.model import Model
from explorer.schema import ExplorerError


@dataclass(frozen=True, eq=False)
class Curves:
    """One point for each cut-off that changes which rows are flagged, from the strictest."""

    cutoffs: Floats
    """Shares of the weight, as `Model.cutoff` is."""
    hits: Ints
    false_alarms: Ints
    """Of the rows whose leaf reaches the cut-off, those of the class and those of any other."""

    @property
    def defined(self) -> bool:
        """Whether there are rows both of the class and of others, as curves need."""
        return bool(len(self.hits) and self.hits[-1] and self.false_alarms[-1])

    @property
    def flagged(self) -> Floats:
        rows = self.hits + self.false_alarms
        return rows / rows[-1]

    @property
    def recall(self) -> Floats:
        return self.hits / self.hits[-1]

    @property
    def false_alarm_rate(self) -> Floats:
        return self.false_alarms / self.false_alarms[-1]

    @property
    def precision(self) -> Floats:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def base_rate(self) -> float:
        return float(self.precision[-1])

    @property
    def lift(self) -> Floats:
        return self.precision / self.base_rate

    @property
    def auc(self) -> float:
        """The area under the ROC curve."""
        return float(np.trapezoid(np.r_[0, self.recall], np.r_[0, self.false_alarm_rate]))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


@dataclass(frozen=True)
class Outcome:
    """What the model's own answers do with one class."""

    hits: int
    misses: int
    false_alarms: int
    rows: int

    @classmethod
    def of(cls, confusion: Ints, positive: int) -> "Outcome":
        hits = int(confusion[positive, positive])
        actual, flagged = int(confusion[positive].sum()), int(confusion[:, positive].sum())
        return cls(hits, actual - hits, flagged - hits, int(confusion.sum()))


def curves(model: Model, counts: Ints, positive: int) -> Curves:
    """The ROC, precision and lift curves of class counts by node, such as `test_counts`."""
    reached = model.tree.is_leaf & counts.any(axis=1)
    rates, point = np.unique(-model.shares[reached, positive], return_inverse=True)
    hits = np.bincount(point, counts[reached, positive]).cumsum().astype(np.int64)
    rows = np.bincount(point, counts[reached].sum(axis=1)).cumsum().astype(np.int64)
    return Curves(-rates, hits, rows - hits)


def cutoff_for_cost(model: Model, miss_cost: float) -> float:
    """The share of the class of interest from which flagging a leaf costs no more than leaving it.

    A miss costs as much as `miss_cost` false alarms. Class weights multiply every leaf's odds, so
    the cut-off moves with them; with more than two classes, by the others' average weight.
    """
    if not 0 < miss_cost < math.inf:
        raise ExplorerError("The cost of a miss must be a number above 0.")
    return cutoff_for_rate(model, 1 / (1 + miss_cost))


def cutoff_for_rate(model: Model, rate: float) -> float:
    """The cut-off that flags the leaves where the class of interest has this share of the rows."""
    return float(f"{model.share_at(rate, model.positive or 0):.13g}")


def cost_of_cutoff(model: Model) -> float | None:
    """The cost of a miss for which the model's cut-off is the right one, if there is one."""
    if model.cutoff is None or not 0 < model.cutoff < 1:
        return None
    return 1 / model.rate_at(model.cutoff, model.positive or 0) - 1

"""A node's features in order of their best gain, and why the winner won."""

from dataclasses import dataclass

import numpy as np

from explorer.cart.node_rows import NodeRows
from explorer.cart.survey import FeatureSplit
from explorer.cart.ties import ties
from explorer.explain.wording import question
from explorer.number_format import percent

NEAR_TIE = 0.05
"""A gain within this share of the best is called a near tie."""
NAMED_RIVALS = 3


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each feature's best split at one node, in order of gain."""

    splits: tuple[FeatureSplit, ...]
    """Best first. Of features that tie for the best, the first column comes first, as in CART."""
    tied: int
    """How many share the best gain; 0 if no feature can be split."""

    @property
    def winner(self) -> FeatureSplit | None:
        return self.splits[0] if self.tied else None

    @property
    def best_gain(self) -> float:
        return self.splits[0].gain

    def of(self, feature: int) -> FeatureSplit:
        return next(split for split in self.splits if split.feature == feature)

    def standing(self, place: int) -> str:
        """The label of the split at this place: "best", "tie", "near tie" or nothing."""
        if place < self.tied:
            return "tie" if place else "best"
        close = self.splits[place].gain > self.best_gain * (1 - NEAR_TIE)
        return "near tie" if close else ""


def rank(node_rows: NodeRows) -> Ranking:
    """Rank a node's features, by running the engine's search on each alone."""
    splits = [FeatureSplit(f, stump) for f, stump in enumerate(node_rows.best_by_feature())]
    usable = [split for split in splits if split.stump.node_count > 1]
    best = max((split.gain for split in usable), default=0)
    tied = {split.feature for split in usable if ties(split.gain, best, node_rows.impurity)}
    splits.sort(key=lambda e: (-np.inf if e.feature in tied else -e.gain, -e.stump.node_count))
    return Ranking(tuple(splits), len(tied))


def contest(ranking: Ranking) -> str:
    """A sentence on how close the other features came."""
    splits = ranking.splits
    if ranking.winner is None:
        return ""
    if ranking.best_gain == 0:
        return "No question gains anything on its own here, so CART takes the first allowed one."
    if ranking.tied > 1:
        names = [split.name for split in splits[1 : ranking.tied]]
        if len(names) > NAMED_RIVALS:
            names[NAMED_RIVALS - 1 :] = [f"{len(names) - NAMED_RIVALS + 1} more features"]
        verb = "gains" if ranking.tied == 2 else "gain"
        return f"It is a tie: {', '.join(names)} {verb} just as much. The first column wins."
    rival = splits[1].condition if len(splits) > 1 else None
    if rival is None:
        return "No other feature can be split here."
    share = splits[1].gain / ranking.best_gain
    if ranking.standing(1):
        return (
            f"It is a near tie: {question(rival, 3)} gains {percent(share, 1)} as much. "
            "A few different rows could change the winner."
        )
    return f"The runner-up, {question(rival, 3)}, gains {percent(share)} as much."

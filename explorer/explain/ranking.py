"""A node's features in order of their best gain, and why the winner won."""

from dataclasses import dataclass

import numpy as np

from explorer.cart.node_rows import NodeRows
from explorer.cart.ties import ties
from explorer.cart.tree import Tree
from explorer.explain.wording import question
from explorer.number_format import percent
from explorer.schema import Condition

NEAR_TIE = 0.05
"""A gain within this share of the best is called a near tie."""
NAMED_RIVALS = 3


@dataclass(frozen=True, eq=False)
class RankedFeature:
    feature: int
    stump: Tree
    """The feature's best split; one node if it has no allowed split."""

    @property
    def gain(self) -> float:
        return float(self.stump.gain[0])

    @property
    def condition(self) -> Condition | None:
        return self.stump.condition(0) if self.stump.node_count > 1 else None

    @property
    def name(self) -> str:
        return self.stump.columns[self.feature].name


@dataclass(frozen=True, eq=False)
class Ranking:
    entrants: tuple[RankedFeature, ...]
    """Best first. Of features that tie for the best, the first column comes first, as in CART."""
    tied: int
    """How many share the best gain; 0 if no feature can be split."""

    @property
    def winner(self) -> RankedFeature | None:
        return self.entrants[0] if self.tied else None

    @property
    def best_gain(self) -> float:
        return self.entrants[0].gain

    def of(self, feature: int) -> RankedFeature:
        return next(entrant for entrant in self.entrants if entrant.feature == feature)

    def standing(self, place: int) -> str:
        """ "best", "tie", "near tie" or nothing."""
        if place < self.tied:
            return "tie" if place else "best"
        close = self.entrants[place].gain > self.best_gain * (1 - NEAR_TIE)
        return "near tie" if close else ""


def rank(group: NodeRows) -> Ranking:
    """Run the engine's search on each feature alone."""
    entrants = [RankedFeature(f, stump) for f, stump in enumerate(group.best_by_feature())]
    usable = [entrant for entrant in entrants if entrant.stump.node_count > 1]
    best = max((entrant.gain for entrant in usable), default=0)
    tied = {entrant.feature for entrant in usable if ties(entrant.gain, best, group.impurity)}
    entrants.sort(key=lambda e: (-np.inf if e.feature in tied else -e.gain, -e.stump.node_count))
    return Ranking(tuple(entrants), len(tied))


def contest(ranking: Ranking) -> str:
    """How close the other features came."""
    entrants = ranking.entrants
    if ranking.winner is None:
        return ""
    if ranking.best_gain == 0:
        return "No question gains anything on its own here, so CART takes the first allowed one."
    if ranking.tied > 1:
        names = [entrant.name for entrant in entrants[1 : ranking.tied]]
        if len(names) > NAMED_RIVALS:
            names[NAMED_RIVALS - 1 :] = [f"{len(names) - NAMED_RIVALS + 1} more features"]
        verb = "gains" if ranking.tied == 2 else "gain"
        return f"It is a tie: {', '.join(names)} {verb} just as much. The first column wins."
    rival = entrants[1].condition if len(entrants) > 1 else None
    if rival is None:
        return "No other feature can be split here."
    share = entrants[1].gain / ranking.best_gain
    if ranking.standing(1):
        return (
            f"It is a near tie: {question(rival, 3)} gains {percent(share, 1)} as much. "
            "A few different rows could change the winner."
        )
    return f"The runner-up, {question(rival, 3)}, gains {percent(share)} as much."

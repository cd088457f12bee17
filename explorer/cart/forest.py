"""Many trees from one presort, each grown on its own resample of the rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import Limits, trim
from explorer.cart.grow import Draw, grow
from explorer.cart.kernels.presort import Presorted
from explorer.cart.threads import share_out, thread_limit
from explorer.cart.tree import Tree
from explorer.cart.weights import balanced_weights
from explorer.schema import Criterion

ROWS_A_WORKER = 5000


@dataclass(frozen=True, eq=False)
class ForestParameters:
    """How to grow a forest. A member depends on this and its number, never on who grows it."""

    criterion: Criterion
    limits: Limits
    max_features: int
    seed: int
    draws: int | None
    """Rows drawn, with replacement, for each member; None grows each on all the rows."""
    weights: Floats | None = None
    """A row's chance of being drawn or, with no draws, its weight."""
    balance_each: bool = False
    """Whether to balance the classes again within each resample."""

    def drawn(self, rows: int, member: int) -> Ints:
        """The rows of a member's resample."""
        if self.draws is None:
            return np.arange(rows)
        chances = None if self.weights is None else self.weights / self.weights.sum()
        return np.random.default_rng([self.seed, member]).choice(rows, self.draws, p=chances)

    def times_drawn(self, rows: int, member: int) -> Ints:
        """How often each row is in a member's resample. Rows at 0 are out of its bag."""
        return np.bincount(self.drawn(rows, member), minlength=rows)

    def seed_of(self, member: int) -> int:
        """The seed of a member's draws of features."""
        return int(np.random.default_rng([self.seed, member, 1]).integers(2**62))


def grow_member(data: Presorted, parameters: ForestParameters, member: int) -> Tree:
    weights = parameters.weights
    if parameters.draws is not None:
        weights = parameters.times_drawn(len(data.X), member).astype(np.float64)
    if parameters.balance_each:
        weights = balanced_weights(data.labels, weights) * (1 if weights is None else weights)
    draw = Draw(parameters.max_features, parameters.seed_of(member), breaks_ties=True)
    with thread_limit(1):
        tree = grow(data, parameters.criterion, parameters.limits, weights, draw=draw)
    return trim(tree, parameters.limits)


def grow_members(
    data: Presorted, parameters: ForestParameters, members: Iterable[int], n_jobs: int | None = None
) -> list[Tree]:
    """Grow members, in order, on threads or on the active joblib backend, such as Dask's."""
    from joblib import Parallel, delayed

    tasks = (delayed(grow_member)(data, parameters, member) for member in members)
    return Parallel(n_jobs, prefer="threads")(tasks)


def vote(trees: list[Tree], X: Floats, n_jobs: int | None = None) -> Floats:
    """Shape (rows, classes): the members' mean class shares, or their mean number."""
    from joblib import effective_n_jobs

    # Threads share out rows, not trees, so each sum is made in the same order by any number.
    threads = min(effective_n_jobs(n_jobs), 1 + len(X) // ROWS_A_WORKER)
    parts = share_out(lambda start, stop: _mean_value(trees, X[start:stop]), len(X), threads)
    return np.concatenate(parts)


def _mean_value(trees: list[Tree], X: Floats) -> Floats:
    X = np.ascontiguousarray(X)
    total = np.zeros((len(X), trees[0].value.shape[2]))
    for tree in trees:
        total += tree.values_for(X)
    return total / len(trees)


def out_of_bag(
    trees: Iterable[Tree], X: Floats, parameters: ForestParameters
) -> Iterator[tuple[Floats, Ints]]:
    """After each member, every row's summed votes and voters among members that never saw it.

    The same two arrays are updated in place.
    """
    total, voters = None, np.zeros(len(X), dtype=np.int64)
    for member, tree in enumerate(trees):
        unseen = np.flatnonzero(parameters.times_drawn(len(X), member) == 0)
        if total is None:
            total = np.zeros((len(X), tree.value.shape[2]))
        total[unseen] += tree.values_for(X[unseen])
        voters[unseen] += 1
        yield total, voters


def mean_importances(trees: list[Tree]) -> Floats:
    total = np.sum([tree.importances for tree in trees], axis=0)
    return total / (total.sum() or 1.0)

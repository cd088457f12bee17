"""Many trees from one presort, each grown on its own resample of the rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.cut import Limits, trim
from explorer.cart.grow import Draw, grow
from explorer.cart.kernels.presort import Presorted
from explorer.cart.kernels.votes import add_votes, join_votes, move_votes
from explorer.cart.threads import share_out, thread_limit
from explorer.cart.tree import Tree
from explorer.cart.voter import Voter
from explorer.cart.weights import balanced_weights
from explorer.schema import Criterion

ROWS_A_WORKER = 5000
MEMBERS_AT_ONCE = 8
BATCH_CELLS = 1 << 19
"""Votes are summed for this many rows times classes at once, so that they stay in cache."""

Members = Sequence[Tree | Voter]
Decide = Callable[[Floats], np.ndarray]
"""Gives the answer for each row of mean votes."""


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
        """How often each row is in a member's resample."""
        return np.bincount(self.drawn(rows, member), minlength=rows)

    def unseen(self, rows: int, members: range) -> Bools:
        """Shape (members, rows): which rows are out of each one's bag."""
        return np.array([self.times_drawn(rows, member) == 0 for member in members])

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


def grow_voter(data: Presorted, parameters: ForestParameters, member: int) -> Voter:
    return Voter.of(grow_member(data, parameters, member))


def grow_members(
    data: Presorted, parameters: ForestParameters, members: Iterable[int], n_jobs: int | None = None
) -> list[Tree]:
    """Grow members, in order, on threads or on the active joblib backend, such as Dask's."""
    from joblib import Parallel, delayed

    tasks = (delayed(grow_member)(data, parameters, member) for member in members)
    return Parallel(n_jobs, prefer="threads")(tasks)


def batches(start: int, stop: int, width: int) -> list[slice]:
    """Rows `start:stop` in runs that stay in cache, at `width` numbers a row."""
    size = max(BATCH_CELLS // width, 1)
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def vote(trees: Members, X: Floats, n_jobs: int | None = None) -> Floats:
    """Shape (rows, classes): the members' mean class shares, or their mean number."""
    from joblib import effective_n_jobs

    total = np.zeros((len(X), trees[0].value.shape[2]))

    def count(start: int, stop: int) -> None:
        for rows in batches(start, stop, total.shape[1]):
            batch, sums = np.ascontiguousarray(X[rows]), total[rows]
            for tree in trees:
                add_votes(tree.flat_values, tree.apply(batch), sums)
            sums /= len(trees)

    # Threads share out rows, not trees, so each sum is made in the same order by any number.
    share_out(count, len(X), min(effective_n_jobs(n_jobs), 1 + len(X) // ROWS_A_WORKER))
    return total


def votes_with_changes(
    trees: Members, uses: Bools, X: Floats, changes: dict[int, Floats]
) -> Iterator[Floats]:
    """The `vote` on `X`, and then on `X` with each of `changes` in turn.

    A change is a feature's other values, with shape (copies, rows); the copies' votes are stacked.
    Only members that `uses[member, feature]` vote again, and only where they reach another leaf.
    """
    X = np.ascontiguousarray(X)
    total, leaves = np.zeros((len(X), trees[0].value.shape[2])), [tree.apply(X) for tree in trees]
    for tree, reached in zip(trees, leaves, strict=True):
        add_votes(tree.flat_values, reached, total)
    yield total / len(trees)
    copies = max(map(len, changes.values()))
    stacked = np.tile(X, (copies, 1))
    for feature, values in changes.items():
        stacked[:, feature], moved = values.ravel(), np.tile(total, (copies, 1))
        for member in np.flatnonzero(uses[:, feature]).tolist():
            tree = trees[member]
            move_votes(tree.flat_values, leaves[member], tree.apply(stacked), moved)
        stacked[:, feature] = np.tile(X[:, feature], copies)
        moved /= len(trees)
        yield moved


class RunningVote:
    """The vote on the rows of `X`, of members that join one by one.

    `by_most` says that `decide` picks the class with most votes, so a clear leader need not ask it.
    """

    def __init__(
        self, X: Floats, classes: int, decide: Decide | None = None, by_most: bool = False
    ) -> None:
        self.X, self.decide, self.by_most = X, decide, by_most
        self.total, self.voters = np.zeros((len(X), classes)), np.zeros(len(X), dtype=np.int64)
        self.answers = np.full(len(X), np.nan)
        """What `decide` makes of each row's mean vote; NaN until it has a voter."""

    def add(self, trees: Members, voting: Bools) -> Floats:
        """Let each member vote on the rows that it has in `voting`. Gives `answers` after each."""
        history, classes = np.empty(voting.shape), self.total.shape[1]
        # Rows are the outer loop, so that their sums come from memory once for all the members.
        for run in batches(0, len(self.X), classes + self.X.shape[1]):
            X, total, voters = np.ascontiguousarray(self.X[run]), self.total[run], self.voters[run]
            answers = self.answers[run]
            leaders = answers if self.by_most else answers[:0]
            for place, tree in enumerate(trees):
                rows = voting[place, run].nonzero()[0]
                leaves = tree.apply(X.take(rows, axis=0))
                rows = rows[: join_votes(tree.flat_values, leaves, rows, total, voters, leaders)]
                if self.decide:
                    answers[rows] = self.decide(total.take(rows, axis=0) / voters[rows, None])
                history[place, run] = answers
        return history


def out_of_bag(trees: list[Tree], X: Floats, parameters: ForestParameters) -> RunningVote:
    """Each row's vote among the members that never saw it."""
    running = RunningVote(X, trees[0].value.shape[2])
    for first in range(0, len(trees), MEMBERS_AT_ONCE):
        joining = trees[first : first + MEMBERS_AT_ONCE]
        running.add(joining, parameters.unseen(len(X), range(first, first + len(joining))))
    return running


def mean_importances(trees: Members) -> Floats:
    total = np.sum([tree.importances for tree in trees], axis=0)
    return total / (total.sum() or 1.0)

"""One split on trial at a node: a person's, or else the best that its feature offers."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.force import force
from explorer.cart.node_rows import NodeRows
from explorer.explain.arithmetic import impurity_of
from explorer.explain.candidates import Sweep, sweep
from explorer.explain.edits import edit_for
from explorer.schema import Condition, IsMissing, Threshold
from explorer.settings import Edit


@dataclass(frozen=True, eq=False)
class Trial:
    """A split that is tried on a node's rows, and where it lies among the candidates."""

    edit: Edit
    """What would force it."""
    condition: Condition
    gain: float
    left: Bools
    """Which of the node's rows answer yes."""
    line: Sweep
    """The feature's candidates."""
    candidate: int | None
    """Its place among them. Asking whether a number is missing has none."""

    @property
    def position(self) -> float:
        """Where it lies on the line; NaN if it does not."""
        if isinstance(self.condition, Threshold):
            return self.condition.threshold
        return np.nan if self.candidate is None else float(self.line.positions[self.candidate])


@dataclass(frozen=True, eq=False)
class Sides:
    """One side of each of several splits."""

    rows: Ints
    impurity: Floats
    amounts: Floats
    """Shape (splits, classes): each class's weight. For regression, the mean."""
    counts: Ints | None = None
    """Shape (splits, classes): each class's rows. None for regression."""


def trial_of(node_rows: NodeRows, edit: Edit, blind: bool = False) -> Trial:
    """Try an edit's question on these rows. Raises ExplorerError if it cannot split them."""
    stump = force(node_rows, edit)
    left = node_rows.goes_left(stump)
    line = sweep(node_rows, int(stump.feature[0]), left, blind)
    return Trial(edit, stump.condition(0), float(stump.gain[0]), left, line, line.locate(left))


def plain_edit(node_rows: NodeRows, path: str, feature: int) -> Edit | None:
    """A split near the middle of a feature, whatever it gains; None if the feature has none."""
    line = sweep(node_rows, feature, blind=True)
    if len(line):
        middle = np.abs(line.rows_left - len(node_rows.rows) / 2).argmin()
        return edit_for(path, line.condition(int(middle)))
    return (
        edit_for(path, IsMissing(line.column)) if 0 < line.missing < len(node_rows.rows) else None
    )


def sides_along(line: Sweep, candidates: Ints) -> tuple[Sides, Sides]:
    """The yes and the no side of each of these candidates, which are rising."""
    first_yes = np.searchsorted(line.candidates.low[candidates], line.places)
    first_yes[np.isnan(line.places)] = 0 if line.missing_left else len(candidates)
    return _sides(line.node_rows, first_yes, len(candidates))


def sides_of(trial: Trial) -> tuple[Sides, Sides]:
    return _sides(trial.line.node_rows, (~trial.left).astype(np.int64), 1)


def _sides(node_rows: NodeRows, first_yes: Ints, count: int) -> tuple[Sides, Sides]:
    """The sides of `count` nested splits, given the first at which each row answers yes."""
    weights = node_rows.weights_or_ones
    classes = node_rows.data.n_classes
    mean = float(node_rows.leaf.value[0, 0, 0])
    if classes:
        cells, size = first_yes * classes + node_rows.y, (count + 1) * classes
        rows = np.bincount(cells, minlength=size).reshape(-1, classes)
        sums = np.bincount(cells, weights, size).reshape(-1, classes)
    else:
        rows = np.bincount(first_yes, minlength=count + 1)
        powers = (weights * (node_rows.y - mean) ** power for power in range(3))
        sums = np.column_stack([np.bincount(first_yes, power, count + 1) for power in powers])

    def side(rows: Ints, sums: Floats) -> Sides:
        if classes:
            return Sides(rows.sum(axis=1), impurity_of(sums, node_rows.criterion), sums, rows)
        offset, squares = sums[:, 1] / sums[:, 0], sums[:, 2] / sums[:, 0]
        variance = np.where(squares - offset**2 > 1e-12 * squares, squares - offset**2, 0)
        return Sides(rows, variance, mean + offset[:, None])

    yes = side(rows.cumsum(axis=0)[:-1], sums.cumsum(axis=0)[:-1])
    return yes, side(rows[::-1].cumsum(axis=0)[-2::-1], sums[::-1].cumsum(axis=0)[-2::-1])

"""What would change the answer: the smallest change to a row that reaches each other one.

Smallest means the fewest features changed, then the fewest left blank, then the least total
move. A number's move is counted in its feature's spread, an ordered category's as a share of its
levels, and any other change as 1.
"""

import heapq
import math
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from explorer.arrays import Floats
from explorer.cart.model import Model
from explorer.cart.tree import Tree
from explorer.columns import SECONDS_A_DAY
from explorer.explain.rules import (
    Constraint,
    Interval,
    Levels,
    Rule,
    asked_features,
    constraint_text,
    narrowed,
    rule_of,
)
from explorer.explain.wording import cell, statement
from explorer.quantities import period_start
from explorer.schema import Threshold

Cost = tuple[int, int, float]
"""Features changed, features left blank, total move."""


@dataclass(frozen=True)
class Change:
    """A new value for one feature of a row."""

    feature: int
    needed: Constraint
    before: float
    after: float
    """One value that satisfies `needed`, is close to `before` and can be typed in a form."""

    def text(self, most: int | None = None) -> str:
        """The change in words, such as "age from 30 to 42 (so that age > 41.5)"."""
        column = self.needed.column
        move = f"{column.name} from {cell(column, self.before)} to {cell(column, self.after)}"
        ranged = isinstance(self.needed, Interval)
        beside = [value for value in (self.before, self.after) if ranged and not math.isnan(value)]
        needed = constraint_text(replace(self.needed, saw_missing=False), most, *beside)
        if needed == statement(column, self.after):
            return move
        return f"{move} (so that {needed})"


@dataclass(frozen=True)
class Alternative:
    """Another leaf, and the changes that take a row there."""

    leaf: int
    changes: tuple[Change, ...]
    cost: Cost


def alternatives(
    model: Model, row: Floats, spreads: Floats, fixed: Collection[int] = ()
) -> list[Alternative]:
    """The cheapest change to `row` for each other class that it can reach, cheapest first.

    For regression, one for a higher and one for a lower prediction.
    """
    tree = model.tree
    here = int(tree.apply(row[None, :])[0])
    outcome = model.answers
    if model.task == "regression":
        outcome = np.sign(outcome - outcome[here])
    wanted = tree.is_leaf & (outcome != outcome[here])
    wanted_below = tree.total_below(wanted.astype(np.int64))

    # A step down never lowers the cost, so the first leaf met for an answer is its cheapest.
    found = []
    frontier: list[tuple[Cost, int, Rule]] = [((0, 0, 0.0), 0, {})]
    while frontier and wanted_below[0]:
        cost, node, above = heapq.heappop(frontier)
        if not wanted_below[node]:
            continue
        if tree.is_leaf[node]:
            found.append(Alternative(node, _changes(above, row), cost))
            wanted &= outcome != outcome[node]
            wanted_below = tree.total_below(wanted.astype(np.int64))
            continue
        feature, condition = int(tree.feature[node]), tree.condition(node)
        for children, left in ((tree.children_left, True), (tree.children_right, False)):
            needed = narrowed(above.get(feature), condition, left)
            if needed.admits(row[feature]) or (feature not in fixed and _possible(needed)):
                rule = above | {feature: needed}
                heapq.heappush(frontier, (_cost(rule, row, spreads), int(children[node]), rule))
    return found


def example_row(tree: Tree) -> Floats:
    """A row that reaches the largest leaf, blank where it can be, for a model without rows."""
    row = np.full(len(tree.columns), np.nan)
    largest = int(np.where(tree.is_leaf, tree.n_node_samples, -1).argmax())
    for feature, needed in rule_of(tree, largest).items():
        row[feature] = _new_value(needed, math.nan)
    return row


def spreads_of_rows(X: Floats) -> Floats:
    """Each feature's standard deviation over its finite values, or 1 where it has none."""
    return np.array([_spread(values) for values in X.T])


def spreads_of_tree(tree: Tree) -> Floats:
    """The spread of the training values beside the thresholds, for a model without rows."""
    spreads = np.ones(len(tree.columns))
    for feature in asked_features(tree):
        asks = tree.feature == feature
        with np.errstate(invalid="ignore"):
            sides = tree.threshold[asks] + np.array([[-0.5], [0.5]]) * tree.gap[asks]
        spreads[feature] = _spread(sides.ravel())
    return spreads


def _spread(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    with np.errstate(over="ignore", invalid="ignore"):
        spread = float(finite.std()) if len(finite) else 0.0
    return spread if 0 < spread < math.inf else 1.0


def _has_value(needed: Constraint) -> bool:
    """Whether a form can hold a value that satisfies it: a finite number, whole day or second."""
    if isinstance(needed, Levels):
        return needed.count > 0
    highest = min(needed.high, sys.float_info.max)
    if needed.column.kind == "date" and needed.up_to:
        highest -= highest % (1 if needed.column.has_time else SECONDS_A_DAY)
    return needed.present and highest > needed.low


def _possible(needed: Constraint) -> bool:
    return needed.missing or _has_value(needed)


def _cost(rule: Rule, row: Floats, spreads: Floats) -> Cost:
    changed, blanks, move = 0, 0, 0.0
    for feature, needed in rule.items():
        value = float(row[feature])
        if needed.admits(value):
            continue
        changed += 1
        if not _has_value(needed):
            blanks += 1
        elif isinstance(needed, Interval) and not math.isnan(value):
            edge = needed.high if value > needed.high else needed.low
            move += 0.0 if edge == value else abs(edge - value) / float(spreads[feature])
        elif needed.column.ordered and value >= 0:
            move += abs(_new_value(needed, value) - value) / (len(needed.column.levels) - 1)
        else:
            move += 1
    return changed, blanks, move


def _changes(rule: Rule, row: Floats) -> tuple[Change, ...]:
    return tuple(
        Change(feature, needed, value, _new_value(needed, value))
        for feature, needed in rule.items()
        if not needed.admits(value := float(row[feature]))
    )


def _new_value(needed: Constraint, value: float) -> float:
    if not _has_value(needed):
        return math.nan
    if isinstance(needed, Levels):
        near = value if needed.column.ordered and value >= 0 else 0
        return float(min(needed.codes, key=lambda code: abs(code - near)))
    rising = needed.low > -math.inf and not value > needed.high
    split = needed.above if rising else needed.up_to
    if split is None or math.isinf(split.threshold):
        return 0.0
    nearby = _dates_beside if split.column.kind == "date" else _numbers_beside
    return next(x for x in nearby(split, rising) if math.isfinite(x) and needed.admits(x))


def _dates_beside(split: Threshold, rising: bool) -> Iterator[float]:
    """The nearest whole month, quarter or day or, for a column with times, minute or second."""
    if split.column.period:
        yield period_start(split.column, split.threshold, later=rising)
    for step in (60, 1) if split.column.has_time else (SECONDS_A_DAY,):
        yield (split.threshold // step + rising) * step


def _numbers_beside(split: Threshold, rising: bool) -> Iterator[float]:
    """Numbers on one side of a threshold, the most natural first."""
    edge = split.threshold
    if 0 < split.gap < math.inf:
        # The training value next to the threshold is one that the feature really takes.
        neighbour = edge + (split.gap if rising else -split.gap) / 2
        tidy = (float(f"{neighbour:.{digits}g}") for digits in range(1, 18))
        yield from (x for x in tidy if abs(x - neighbour) <= split.gap * 1e-6)
    yield edge
    # One more in the last digit, as from 4500 to 4501, and then in each digit after it.
    written = Decimal(repr(edge).removesuffix(".0"))
    last = int(written.as_tuple().exponent)
    yield from (float(written + Decimal(10) ** (last - place)) for place in range(17))
    yield math.nextafter(edge, math.inf)

"""Impurity and gain. Gains here are multiplied by the node's weight, so that sums suffice.

A side's *loss* is its impurity times its weight, and a gain is the node's loss less both sides'.
"""

import math

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.constants import SAME_WEIGHT, TIE
from explorer.cart.kernels.jit import at, inner
from explorer.cart.kernels.presort import label_of, row_of
from explorer.cart.kernels.workspace import (
    ABSOLUTE,
    ENTROPY,
    FIRST,
    GINI,
    LIGHT,
    LIGHTEST,
    SQUARED_ERROR,
    WEIGHT,
    GrowthOptions,
    Node,
    Workspace,
)

NO_SPLIT = -np.inf
LN_2 = math.log(2)


@inner
def class_term(weight: float, criterion: int, n_log_n: Floats) -> float:
    """A class's part in `side_loss`. Moving one row changes one term, so each step is O(1)."""
    if criterion == GINI:
        return weight * weight
    if len(n_log_n):
        return n_log_n[at(int(weight))]
    return weight * math.log2(weight) if weight > 0 else 0.0


@inner
def side_loss(lead: float, others: float, terms: float, criterion: int, n_log_n: Floats) -> float:
    """The loss of a side with weight `lead` in the node's heaviest class and `others` in the rest.

    `terms` sums `class_term` over the rest. The heaviest class is kept out of it, or rounding
    would swamp the loss of a nearly pure node.
    """
    weight = lead + others
    if criterion == GINI:
        return others + (lead * others - terms) / weight if weight > 0 else 0.0
    if len(n_log_n):
        return n_log_n[at(int(weight))] - n_log_n[at(int(lead))] - terms
    if others <= 0:
        return 0.0
    own = lead * math.log1p(others / lead) / LN_2 if lead > 0 else 0.0
    return own + others * math.log2(weight) - terms


@inner
def scalar_gain(offset: float, left_weight: float, right_weight: float) -> float:
    """The drop in squared error when either side's distances from the mean sum to `offset`."""
    balance = left_weight * right_weight
    # In this order no product overflows or vanishes before the gain itself would.
    return offset * ((left_weight + right_weight) / balance) * offset if balance > 0 else 0.0


@inner
def allowed(left_rows: float, left_weight: float, node: Node, rules: GrowthOptions) -> bool:
    """Whether both sides are large enough to be leaves. Counts are exact, so neither is empty."""
    rows = min(left_rows, node.stop - node.start - left_rows)
    weight = max(min(left_weight, node.weight - left_weight), 0.0)
    return (rows >= rules.min_leaf) & (weight >= node.min_leaf_weight)


@inner
def weight_of(space: Workspace, rules: GrowthOptions, entry: int) -> float:
    return space.weights[at(row_of(entry))] if rules.weighted else 1.0


@inner
def distance_of(space: Workspace, rules: GrowthOptions, entry: int) -> float:
    """A row's distance from the mean of a scalar node."""
    return space.centred[at(row_of(entry) if rules.criterion == SQUARED_ERROR else label_of(entry))]


@inner
def weigh_two_classes(
    space: Workspace, rules: GrowthOptions, entries: Ints, later_class: int
) -> tuple[float, float]:
    """The weight of the rows that are not in `later_class`, and of those that are."""
    if not rules.weighted:
        # The labels are in the entries, so this loop is a few SIMD instructions.
        matches = 0
        for i in range(len(entries)):
            matches += label_of(entries[at(i)]) == later_class
        return float(len(entries) - matches), float(matches)
    # Sums in registers: adding to one of two cells would make each row wait for the last.
    earlier = later = 0.0
    for i in range(len(entries)):
        w = space.weights[at(row_of(entries[at(i)]))]
        own = w if label_of(entries[at(i)]) == later_class else 0.0
        earlier += w - own
        later += own
    return earlier, later


@inner
def tally_two_classes(node: Node, earlier: float, later: float, tally: Floats) -> None:
    """Fill in all but the count of a tally with two sums, from the weights of the two classes."""
    tally[WEIGHT], tally[FIRST], tally[FIRST + 1] = earlier + later, earlier, later
    if node.scalar:
        below, above = earlier * node.lowest_distance, later * node.highest_distance
        tally[FIRST], tally[ABSOLUTE] = above + below, above - below


@inner
def rescale(given: Floats, entries: Ints, weights: Floats) -> int:
    """Write the rows' weights as shares of the heaviest one's, and return that row."""
    heaviest = row_of(entries[0])
    for entry in entries:
        if given[at(row_of(entry))] > given[at(heaviest)]:
            heaviest = row_of(entry)
    for entry in entries:
        weights[at(row_of(entry))] = max(given[at(row_of(entry))] / given[at(heaviest)], LIGHTEST)
    return heaviest


@inner
def summarise(
    space: Workspace, rules: GrowthOptions, start: int, stop: int, value: Floats
) -> tuple[Node, float]:
    """A node, and its weight as given. Writes its class shares or its mean to `value`."""
    rows = space.rows[start:stop]
    anchor, unit = row_of(rows[0]), 1.0
    if rules.rescale:
        anchor = rescale(space.given_weights, rows, space.weights)
        unit = space.given_weights[anchor]
    earlier = later = 0
    if rules.criterion == SQUARED_ERROR:
        impurity, weight, highest = _summarise_numbers(space, rules, rows, anchor, value)
        present, heaviest, lowest = 2, 0, -highest
    else:
        impurity, weight, present, heaviest = _summarise_classes(space, rules, rows, value)
        counts = space.class_weights[FIRST:]
        for k in range(len(counts)):
            if counts[k] > 0:
                earlier, later = later, k
        # Gini between two classes is the variance of a target that is √2 for one, else 0.
        scale = math.sqrt(2) / weight
        lowest, highest = -counts[later] * scale, counts[earlier] * scale
        space.centred[earlier], space.centred[later] = lowest, highest
    scalar = present == 2 and rules.criterion != ENTROPY
    node = Node(
        start=start,
        stop=stop,
        weight=weight,
        min_leaf_weight=rules.min_leaf_weight / unit,
        impurity=impurity,
        loss=impurity * weight,
        tie=TIE * impurity * weight,
        classes_present=present,
        scalar=scalar,
        width=ABSOLUTE + 1 if scalar else FIRST + rules.n_classes,
        lead=FIRST if scalar else FIRST + heaviest,
        earlier_class=earlier,
        later_class=later,
        lowest_distance=lowest,
        highest_distance=highest,
    )
    return node, weight * unit


@inner
def _summarise_numbers(
    space: Workspace, rules: GrowthOptions, rows: Ints, anchor: int, value: Floats
) -> tuple[float, float, float]:
    """The variance, the weight, and the greatest distance from the mean."""
    # Measuring from the target of a row that is not light keeps a large common part out of sums.
    origin = space.targets[anchor]
    weight = offset = squares = furthest = 0.0
    for i in range(len(rows)):
        w = weight_of(space, rules, rows[at(i)])
        weight += w
        offset += w * (space.targets[at(row_of(rows[at(i)]))] - origin)
    offset /= weight
    for i in range(len(rows)):
        row = at(row_of(rows[at(i)]))
        space.centred[row] = distance = space.targets[row] - origin - offset
        squares += weight_of(space, rules, rows[at(i)]) * distance * distance
        furthest = max(furthest, abs(distance))
    value[0] = origin + offset
    return squares / weight, weight, furthest


@inner
def _summarise_classes(
    space: Workspace, rules: GrowthOptions, rows: Ints, value: Floats
) -> tuple[float, float, int, int]:
    """The impurity, the weight, how many classes are present, and the heaviest of them."""
    counts = space.class_weights[FIRST:]
    if rules.n_classes == 2:
        counts[0], counts[1] = weigh_two_classes(space, rules, rows, 1)
    else:
        for k in range(len(counts)):
            counts[k] = 0.0
        for i in range(len(rows)):
            counts[at(label_of(rows[at(i)]))] += weight_of(space, rules, rows[at(i)])
    weight = pairs = others = 0.0
    present = heaviest = 0
    for k in range(len(counts)):
        # Gini as a sum over pairs of classes has no cancellation in a nearly pure node.
        pairs += 2 * counts[k] * weight
        others += min(counts[k], counts[heaviest]) if k else 0.0
        heaviest = k if counts[k] > counts[heaviest] else heaviest
        weight += counts[k]
        present += counts[k] > 0
    impurity = pairs / weight / weight if rules.criterion == GINI else 0.0
    for k in range(len(counts)):
        share = counts[k] / weight
        # Classes that tie must not be told apart by rounding in their weights.
        ties = counts[k] >= counts[heaviest] * SAME_WEIGHT
        value[k] = counts[heaviest] / weight if ties else share
        if rules.criterion == ENTROPY and share > 0:
            nearly_all = share > 1 - LIGHT
            bits = math.log1p(-others / weight) / LN_2 if nearly_all else math.log2(share)
            impurity -= share * bits
    return impurity, weight, present, heaviest

"""The path to a node, merged into one constraint for each feature that it asks about."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.tree import Tree
from explorer.explain.wording import (
    level_list,
    reads_true,
    shown_threshold,
    shown_value,
    signs,
    statement,
    verb_for,
)
from explorer.schema import UNSEEN, Column, Condition, IsMissing, Subset, Threshold


@dataclass(frozen=True)
class Interval:
    """Numbers or dates with `low < value <= high`."""

    column: Column
    above: Threshold | None = None
    up_to: Threshold | None = None
    """The splits that set the two ends. Without `above`, even minus infinity gets here."""
    only_missing: bool = False
    missing: bool = True
    """Whether a missing value gets here."""
    saw_missing: bool = False
    """Whether training rows on this path had missing values, which makes them worth a mention."""

    @property
    def low(self) -> float:
        return self.above.threshold if self.above else -math.inf

    @property
    def high(self) -> float:
        return self.up_to.threshold if self.up_to else math.inf

    @property
    def strict(self) -> bool:
        """Whether its ends are worded as `low <= value < high`."""
        return any(split.strict for split in (self.above, self.up_to) if split)

    @property
    def present(self) -> bool:
        """Whether any value that is not missing gets here."""
        return not self.only_missing and (self.above is None or self.low < self.high)

    def admits(self, values: Floats | float) -> Bools:
        inside = np.less_equal(values, self.high) & self.present
        if self.above:
            inside &= np.greater(values, self.low)
        return inside | (np.isnan(values) & self.missing)


@dataclass(frozen=True)
class Levels:
    """Some of a column's categories."""

    column: Column
    listed: frozenset[int] = frozenset()
    """The codes that do not go with an unseen category: few, however many the column has."""
    unseen: bool = True
    """Whether a category that is not among the column's levels gets here."""
    missing: bool = True
    saw_missing: bool = False

    @property
    def present(self) -> bool:
        return bool(self.listed) or self.unseen

    @property
    def count(self) -> int:
        """How many levels get here."""
        return len(self.column.levels) - len(self.listed) if self.unseen else len(self.listed)

    @property
    def codes(self) -> list[int]:
        """The levels that get here, rising, with those that are absent from the node."""
        return self._unlisted() if self.unseen else sorted(self.listed)

    @property
    def excluded(self) -> list[int]:
        return sorted(self.listed) if self.unseen else self._unlisted()

    def admits(self, values: Floats | float) -> Bools:
        inside = np.isin(values, list(self.listed), invert=self.unseen)
        return np.where(np.isnan(values), self.missing, inside)

    def _unlisted(self) -> list[int]:
        return [code for code in range(len(self.column.levels)) if code not in self.listed]


Constraint = Interval | Levels

Rule = dict[int, Constraint]
"""By feature position, in the order that the path first asks. The root's rule is empty."""


def asked_features(tree: Tree) -> list[int]:
    """The features that the tree asks about, rising. New rows need no others."""
    return np.unique(tree.feature[tree.splits]).tolist()


def rule_of(tree: Tree, node: int) -> Rule:
    """What a row must satisfy to pass through `node`."""
    rule: Rule = {}
    for step in tree.lineage(node)[1:]:
        parent = int(tree.parent[step])
        feature = int(tree.feature[parent])
        rule[feature] = narrowed(rule.get(feature), tree.condition(parent), step == parent + 1)
    return rule


def leaf_rules(tree: Tree, only: Ints | None = None) -> Iterator[tuple[int, Rule]]:
    """Each leaf, or `only` these, with its rule: left to right, in one pass."""
    leaves = np.flatnonzero(tree.is_leaf) if only is None else only
    wanted_below = tree.total_below(np.bincount(leaves, minlength=tree.node_count))
    pending: list[tuple[int, Rule]] = [(0, {})]
    while pending:
        node, rule = pending.pop()
        if not wanted_below[node]:
            continue
        if tree.is_leaf[node]:
            yield node, rule
            continue
        feature, condition = int(tree.feature[node]), tree.condition(node)
        for children, left in ((tree.children_right, False), (tree.children_left, True)):
            constraint = narrowed(rule.get(feature), condition, left)
            pending.append((int(children[node]), rule | {feature: constraint}))


def narrowed(before: Constraint | None, condition: Condition, left: bool) -> Constraint:
    """The values that satisfy `before` and take this side of `condition`."""
    column = condition.column
    if before is None:
        before = Interval(column) if column.kind in ("number", "date") else Levels(column)
    if isinstance(condition, IsMissing):
        before = replace(before, missing=before.missing and left, saw_missing=True)
        if not left:
            return before
        if isinstance(before, Interval):
            return replace(before, only_missing=True)
        return replace(before, listed=frozenset(), unseen=False)
    before = replace(
        before,
        missing=before.missing and condition.missing_left == left,
        saw_missing=before.saw_missing or condition.saw_missing,
    )
    if isinstance(before, Levels):
        assert isinstance(condition, Subset)
        return _within_subset(before, condition, left)
    assert isinstance(condition, Threshold)
    if left:
        return before if condition.threshold > before.high else replace(before, up_to=condition)
    return before if condition.threshold < before.low else replace(before, above=condition)


def _within_subset(before: Levels, split: Subset, left: bool) -> Levels:
    ours, theirs = (split.left, split.right) if left else (split.right, split.left)
    listed = before.listed
    if split.unseen_left == left:
        listed = listed.union(theirs) if before.unseen else listed.difference(theirs)
        return replace(before, listed=listed)
    listed = frozenset(ours) - listed if before.unseen else listed.intersection(ours)
    return replace(before, listed=listed, unseen=False)


def asked_at(tree: Tree, node: int) -> Condition:
    """A node's condition, listing too the categories that get here but have no training row here.

    They take the heavier side, so "is red" would misdirect them if that side were yes.
    """
    condition = tree.condition(node)
    if not isinstance(condition, Subset) or condition.column.ordered:
        return condition
    heavier = narrowed(None, condition, condition.unseen_left)
    child, feature = node, tree.feature[node]
    while child:
        parent = int(tree.parent[child])
        if tree.feature[parent] == feature:
            heavier = narrowed(heavier, tree.condition(parent), child == parent + 1)
        child = parent
    assert isinstance(heavier, Levels)
    codes = tuple(heavier.codes)
    return (
        replace(condition, left=codes) if condition.unseen_left else replace(condition, right=codes)
    )


def drawn_condition(tree: Tree, node: int) -> Condition:
    """`asked_at`, to be worded above branch labels that say where missing values go."""
    condition = asked_at(tree, node)
    return condition if isinstance(condition, IsMissing) else replace(condition, saw_missing=False)


def rule_text(rule: Rule, most: int | None = None) -> str:
    """A rule in words, such as "2.45 < petal length <= 4.95 and island is Dream"."""
    return " and ".join(constraint_text(part, most) for part in rule.values()) or "every row"


def row_rules(
    tree: Tree, values: Mapping[int, Floats], leaves: Ints, most: int | None = None
) -> tuple[list[str], Ints]:
    """Distinct rule texts, and for each row the position of one that is true of it.

    `values` has the rows' values of each asked feature, and `leaves` the leaves that they reach.
    """
    texts: dict[str, int] = {}
    positions = np.empty(len(leaves), dtype=np.int64)
    order = np.argsort(leaves, kind="stable")
    reached, starts = np.unique(leaves[order], return_index=True)
    groups = np.split(order, starts[1:])
    for (_, rule), rows in zip(leaf_rules(tree, reached), groups, strict=False):
        wordings: list[list[str]] = [[]]
        which = np.zeros(len(rows), dtype=np.int64)
        for feature, constraint in rule.items():
            parts, part_of = _true_texts(constraint, values[feature][rows], most)
            if len(parts) == 1:
                wordings = [[*wording, *parts] for wording in wordings]
                continue
            pairs, which = np.unique(which * len(parts) + part_of, return_inverse=True)
            wordings = [[*wordings[p // len(parts)], parts[p % len(parts)]] for p in pairs]
        whole = (" and ".join(parts) or "every row" for parts in wordings)
        positions[rows] = np.array([texts.setdefault(text, len(texts)) for text in whole])[which]
    return list(texts), positions


def _true_texts(constraint: Constraint, values: Floats, most: int | None) -> tuple[list[str], Ints]:
    """The constraint's usual text, then one for each value of which that may be false."""
    odd = np.isnan(values)
    if isinstance(constraint, Levels):
        odd |= values == UNSEEN
    else:
        for split in filter(None, (constraint.above, constraint.up_to)):
            odd |= ~reads_true(split, shown_value(split), values)
    texts, text_of = [constraint_text(constraint, most)], np.zeros(len(values), dtype=np.int64)
    if odd.any():
        distinct, inverse = np.unique(values[odd], return_inverse=True)
        texts += [constraint_text(constraint, most, value) for value in distinct.tolist()]
        text_of[odd] = inverse + 1
    return texts, text_of


def constraint_text(constraint: Constraint, most: int | None = None, *beside: float) -> str:
    """A constraint in words that read true of the values `beside`, naming `most` levels."""
    if isinstance(constraint, Interval):
        return completed(constraint, _interval_text(constraint, beside), beside)
    return completed(constraint, _levels_text(constraint, most), beside)


def completed(constraint: Constraint, text: str | None, beside: tuple[float, ...]) -> str:
    """`text`, which words the known values (None for all), with the missing and the unseen."""
    name = constraint.column.name
    if not constraint.present:
        return f"{name} is missing" if constraint.missing else f"{name} has no possible value"
    if text is None:
        return f"{name} is anything" if constraint.missing else f"{name} is not missing"
    negative = text.startswith((f"{name} is not ", f"{name} is other than "))
    others = []
    if isinstance(constraint, Levels) and constraint.unseen and constraint.count:
        others += ["a new category"] if UNSEEN in beside and not negative else []
    if constraint.missing and (constraint.saw_missing or any(map(math.isnan, beside))):
        others.append("missing")
    # "Is not red (or missing)" could be read as "is neither".
    return f"{text} (or {'is ' if negative else ''}{' or '.join(others)})" if others else text


def reason(rule: Rule, row: Floats, most: int | None = None) -> str:
    """Why a row satisfies its rule, such as "age is 30 (at most 41.5) and sex is female"."""
    parts = []
    for feature, constraint in rule.items():
        value = float(row[feature])
        fact = statement(constraint.column, value)
        unknown = math.isnan(value) or (isinstance(constraint, Levels) and value == UNSEEN)
        beside = () if unknown else (value,)
        text = constraint_text(replace(constraint, saw_missing=False), most, *beside)
        if text == fact:
            parts.append(fact)
        elif unknown:
            parts.append(f"{fact} (which goes with {text})")
        elif isinstance(constraint, Interval) and (ends := _ends_text(constraint, value)):
            parts.append(f"{fact} ({ends})")
        else:
            parts.append(f"{fact} (so {text})")
    return " and ".join(parts) or "the tree asks no question"


def _ends_text(interval: Interval, beside: float) -> str:
    words = ("after", "not after") if interval.column.kind == "date" else ("above", "at most")
    words = ("at least", "below") if interval.strict else words
    ends = zip(words, (interval.above, interval.up_to), strict=True)
    return ", ".join(f"{word} {shown_threshold(split, beside)}" for word, split in ends if split)


def _interval_text(interval: Interval, beside: tuple[float, ...]) -> str | None:
    name = interval.column.name
    low = interval.above and shown_threshold(interval.above, *beside)
    high = interval.up_to and shown_threshold(interval.up_to, *beside)
    yes, no = signs(interval.strict)
    if low and high:
        return f"{low} {no.replace('>', '<')} {name} {yes} {high}"
    if low or high:
        return f"{name} {no} {low}" if low else f"{name} {yes} {high}"
    return None


def is_range(levels: Levels) -> bool:
    """Whether the levels are three or more neighbours in an ordered category."""
    if not levels.column.ordered or levels.count < 3:
        return False
    codes = levels.codes
    return codes[-1] - codes[0] == len(codes) - 1


def _levels_text(levels: Levels, most: int | None) -> str | None:
    column, count = levels.column, levels.count
    if count == len(column.levels):
        return None
    if not count:
        return f"{column.name} is a new category"
    if is_range(levels):
        codes = levels.codes
        return f"{column.name} is from {column.levels[codes[0]]} to {column.levels[codes[-1]]}"
    if 2 * count <= len(column.levels):
        verb = verb_for(column, levels.codes)
        return f"{column.name} {verb} {level_list(column, levels.codes, most)}"
    text = f"{column.name} is not {level_list(column, levels.excluded, most)}"
    return f"{text} (nor missing)" if levels.saw_missing and not levels.missing else text

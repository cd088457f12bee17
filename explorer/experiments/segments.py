"""A tree's leaves as ranked segments, with the evidence for each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from explorer.arrays import Floats, Ints, ratio
from explorer.cart.model import Model
from explorer.evaluation.intervals import Z_95, mean_interval, wilson_interval
from explorer.explain.plain import class_phrase, plain_rule
from explorer.explain.rules import Rule, leaf_rules
from explorer.explain.wording import like_answer
from explorer.number_format import percent, percent_range
from explorer.quantities import statistic
from explorer.run import Run
from explorer.schema import Column, ExplorerError
from explorer.tables.table import Table
from explorer.text import quoted


@dataclass(frozen=True, eq=False)
class Evidence:
    """What some rows show of each of several groups.

    As on the tree's cards, a mean is weighted by any row weights, and a class's rate is of rows.
    """

    rows: Ints
    sizes: Floats
    """What the rows count for: their number, or their weight."""
    cases: Floats
    """How much of `sizes` is of the group's class or, for regression, the target's sum."""
    low: Floats
    high: Floats
    """The 95% interval of `rate`; NaN where there are too few rows."""
    all_cases: Floats
    """What each group's `cases` are a part of."""
    by_weight: "Evidence | None" = None
    """The same for classes, with each row counted by its weight."""
    weighted_means: bool = False
    """Never for the rows of a test file, which have no weights."""

    @property
    def rate(self) -> Floats:
        """The share of the rows that are of the class or, for regression, their mean."""
        return ratio(self.cases, self.sizes)

    @property
    def overall(self) -> Floats:
        """The `rate` of all groups together."""
        return ratio(self.all_cases, self.sizes.sum())

    @property
    def row_share(self) -> Floats:
        return ratio(self.rows, self.rows.sum())

    @property
    def size_share(self) -> Floats:
        return ratio(self.sizes, self.sizes.sum())

    @property
    def case_share(self) -> Floats:
        return ratio(self.cases, self.all_cases)


@dataclass(frozen=True, eq=False)
class ValueSums:
    """A column's sum in each segment, over training and test rows alike."""

    column: Column
    sums: Floats
    shares: Floats
    """Of the whole sum; NaN if any value is negative."""
    blanks: int
    """Rows that add nothing, as their value is missing or infinite."""


@dataclass(frozen=True, eq=False)
class Segments:
    """A run's leaves, ranked on the training rows. Every array is in that order."""

    model: Model
    leaves: Ints
    train: Evidence
    test: Evidence | None
    has_cases: bool
    """False for a target with negative values, whose total has no shares."""
    value: ValueSums | None
    noun: str
    """What the rows are, such as "customers"."""
    weight: Column | None = None


def segments_of(run: Run) -> Segments:
    """Rank and measure the leaves. A value column that cannot be summed is left out."""
    table, leaves = run.dataset.table, ranked_leaves(run.model)
    group_of = np.zeros(run.tree.node_count, dtype=np.int64)
    group_of[leaves] = np.arange(len(leaves))
    groups, y, classes = group_of[run.leaves], run.dataset.y, segment_classes(run.model)[leaves]

    def on(rows: Ints) -> Evidence:
        return evidence(run.model, groups[rows], y[rows], classes, run.dataset.weights_of(rows))

    try:
        value = run.settings.value_column and value_column(table, run.settings.value_column)
    except ExplorerError:
        value = None
    return Segments(
        run.model,
        leaves,
        on(run.train),
        on(run.test) if len(run.test) else None,
        bool(y.min() >= 0),
        _sums(value, table.values(value)[run.dataset.rows], groups, len(leaves)) if value else None,
        " ".join(run.settings.rows_are.split()) or "rows",
        run.dataset.weight,
    )


def segment_classes(model: Model) -> Ints:
    """The class whose rate describes each node: the class of interest, or else its commonest."""
    if model.interest is None:
        return model.rates.argmax(axis=1)
    return np.full(model.tree.node_count, model.interest)


def training_rates(model: Model) -> Floats:
    """Each node's rate of its `segment_classes` or, for regression, its mean."""
    return model.rates[np.arange(model.tree.node_count), segment_classes(model)]


def ranked_leaves(model: Model) -> Ints:
    """The leaves by the low end of their rate's or mean's interval, so that tiny ones do not lead.

    With many classes and none of interest, by how much more they hold of their class than of all.
    """
    leaves = np.flatnonzero(model.tree.is_leaf)
    rates, sizes = training_rates(model)[leaves], model.tree.n_node_samples[leaves]
    if model.task == "regression":
        # The spread of all rows, as a leaf of one or two has next to none of its own.
        merits = rates - Z_95 * np.sqrt(model.tree.impurity[0] / sizes)
    elif model.interest is None:
        merits = sizes * (ratio(rates, model.rates[0, segment_classes(model)[leaves]]) - 1)
    else:
        lows = [low for low, _ in map(wilson_interval, (rates * sizes).tolist(), sizes.tolist())]
        merits = np.where(rates > 0, lows, 0)
    return leaves[np.lexsort((-sizes, -merits))]


def evidence(
    model: Model, groups: Ints, y: np.ndarray, classes: Ints, weights: Floats | None = None
) -> Evidence:
    """Measure rows, given each one's group, target and any weight, and each group's class."""
    alike = np.ones(len(y))
    if model.task == "regression":
        means = _means(groups, y, len(classes), alike if weights is None else weights)
        return replace(means, weighted_means=weights is not None)
    by_weight = None if weights is None else _rates(groups, y, classes, weights)
    return replace(_rates(groups, y, classes, alike), by_weight=by_weight)


def _rates(groups: Ints, y: Ints, classes: Ints, weights: Floats) -> Evidence:
    """Wilson's interval, on as many equal rows as would be as precise (Kish's effective size)."""
    total: Callable[..., np.ndarray] = partial(np.bincount, groups, minlength=len(classes))
    rows, sizes, hits = total(), total(weights), total(weights * (y == classes[groups]))
    worth = ratio(np.ones(len(rows)), total((weights / sizes[groups]) ** 2))
    ends = np.array(list(map(wilson_interval, ratio(hits, sizes) * worth, worth)))
    low, high = np.where(rows > 0, ends.T, np.nan)
    return Evidence(
        rows,
        sizes,
        hits,
        low,
        high,
        np.bincount(y, weights, classes.max() + 1)[classes].astype(float),
    )


def _means(groups: Ints, y: Floats, count: int, weights: Floats) -> Evidence:
    """Student's interval, on the linearised error of a weighted mean that surveys use."""
    total: Callable[..., np.ndarray] = partial(np.bincount, groups, minlength=count)
    rows, sizes, sums = total(), total(weights), total(weights * y)
    means = ratio(sums, sizes)
    variances = rows * total((weights / sizes[groups] * (y - means[groups])) ** 2)
    intervals = map(mean_interval, means.tolist(), variances.tolist(), rows.tolist())
    low, high = np.array([ends or (np.nan, np.nan) for ends in intervals]).T
    return Evidence(rows, sizes, sums, low, high, np.full(count, sums.sum()))


def value_column(table: Table, name: str) -> Column:
    """The column of that name, which must be of numbers that can be added."""
    column = table.column(name)
    if not can_be_summed(column):
        raise ExplorerError(
            f"Column {quoted(column.name)} cannot be summed. Choose a column of amounts."
        )
    return column


def can_be_summed(column: Column) -> bool:
    return column.kind == "number" and column.clock != "hh:mm"


def plain_rules(model: Model, leaves: Ints, most: int | None = None) -> list[str]:
    """These leaves' rules in plain words, naming `most` levels of a category."""
    return [plain_rule(rule, most) for rule in rules_of(model, leaves)]


def rules_of(model: Model, leaves: Ints) -> list[Rule]:
    """These leaves' rules, in their order."""
    rules = dict(leaf_rules(model.tree, leaves))
    return [rules[leaf] for leaf in leaves.tolist()]


def rate_title(model: Model, weighted_means: bool = False) -> str:
    """What a segment's rate is of, as a heading."""
    if model.task == "regression":
        return "Weighted mean" if weighted_means else "Mean"
    if model.interest is None:
        return "Main class"
    return f"Rate of {class_phrase(model, model.interest, 24)}"


def rate_figure(model: Model, rate: float) -> str:
    """A rate as a percent, or a mean in the target's notation."""
    if model.task == "classification" or np.isnan(rate):
        return percent(rate)
    return like_answer(model, 0, rate)


def interval_figure(model: Model, low: float, high: float) -> str:
    """The interval of a rate or a mean; empty if there is none."""
    if np.isnan(low):
        return ""
    if model.task == "classification":
        return percent_range(low, high)
    return f"{rate_figure(model, low)} to {rate_figure(model, high)}"


def sum_figure(value: ValueSums, place: int) -> str:
    return statistic(value.column, float(value.sums[place]))


def _sums(column: Column, values: Floats, groups: Ints, count: int) -> ValueSums:
    known = np.isfinite(values)
    sums = np.bincount(groups[known], values[known], count).astype(float)
    whole = 0 if (values[known] < 0).any() else sums.sum()
    return ValueSums(column, sums, ratio(sums, whole), int((~known).sum()))

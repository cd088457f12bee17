"""Finds features that were cut from a numeric target, or that it was calculated from.

Each is sought in a few hundred rows, so that the cost hardly grows with the table.
"""

from collections.abc import Callable, Collection
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints
from explorer.columns import SECONDS_A_DAY
from explorer.problem import names
from explorer.problem.dataset import Dataset
from explorer.problem.names import words_of

MOST_BANDS = 20
MOST_TERMS = 12
_SAMPLED_ROWS = 600
_FEWEST_ROWS = 100
"""A formula must hold on this many rows that have all its terms."""
_NEAR_CUT = 4
"""The rows on each side of a cut that show how crowded the target's values are there."""
_VALLEY = 3
"""Rows this many times further apart at a cut than within the bands lie between two clusters."""
_SLIPS = 0.03
"""The share of rows that may break a rule, through rounding or a slip in the records."""
_LEAST_WEIGHT = 0.05
_SINGLE_PRECISION = 2e-7
_NEARLY_ALL = 0.3
"""The share that the search may leave unexplained, since it takes a gap for the column's mean."""
_MOST_UNEXPLAINED = 0.02
"""Coarse rounding would excuse any formula, so it must leave at most this share of the variance."""
_TIME_UNITS = np.array([1, 60, 3600, *(SECONDS_A_DAY * days for days in (1, 7, 30.4375, 365.25))])
_MOST_MOMENTS = 20
_OFTEN_EQUAL, _CLOSELY = 0.03, 0.8
"""A part is the whole in this share of rows, and has this rank correlation with it."""


def bands_of_target(data: Dataset, train: Ints) -> list[str]:
    """The flags and bands that were cut from the target, as "low birth weight" is from a weight."""
    if not _is_quantity(data):
        return []
    y = data.y[train].astype(np.float64)
    if _is_trend(y):
        return []
    # A flag for a rare extreme shows only in the rows at the ends.
    ends = np.argpartition(y, (_NEAR_CUT, -_NEAR_CUT))[np.r_[-_NEAR_CUT:_NEAR_CUT]]
    rows = np.r_[ends, _sample(np.arange(len(y)))]
    rising = data.X[train[rows[np.unique(y[rows], return_index=True)[1]]]]
    found = []
    for j, column in enumerate(data.features):
        values = rising[~np.isnan(rising[:, j]), j]
        cuts = np.count_nonzero(values[1:] != values[:-1])
        in_runs = 0 < cuts < min(MOST_BANDS, len(values) / 2) and cuts + 1 == len(set(values))
        if in_runs and column.kind != "date" and names.CALENDAR.isdisjoint(words_of(column.name)):
            found += [column.name] if _is_cut(data.X[:, j][train], y) else []
    return found


def _is_quantity(data: Dataset) -> bool:
    """Whether the target is a number or a scale, such as a rating, and not codes for classes."""
    if data.task == "regression":
        return True
    is_number = data.table.column(data.target.name).kind == "number"
    return is_number and not names.AMOUNTS.isdisjoint(words_of(data.target.name))


def _is_trend(y: Floats) -> bool:
    """Whether the target drifts one way down the rows, so that anything dated cuts it in bands."""
    ranks = pd.Series(y[:: 1 + len(y) // _SAMPLED_ROWS]).rank()
    is_sorted = ranks.is_monotonic_increasing or ranks.is_monotonic_decreasing
    return not is_sorted and abs(ranks.corr(ranks.index.to_series())) > 0.98


def _is_cut(values: Floats, y: Floats) -> bool:
    """Whether each value has its own range of the target, with no valley between the ranges.

    Groups that truly differ, such as two species, thin out before they meet. A cut runs through
    the crowd.
    """
    ranges = pd.Series(y).groupby(values).agg(["min", "max"]).sort_values(["min", "max"])
    tops, bottoms = ranges["max"].to_numpy()[:-1], ranges["min"].to_numpy()[1:]
    if len(ranges) > MOST_BANDS or (tops > bottoms).any():
        return False
    if np.isin(y, tops[tops == bottoms]).mean() > _SLIPS * len(tops):
        return False
    y = np.sort(y[~np.isnan(values)])
    step = np.median(np.diff(np.unique(y)))
    bands = np.split(y, np.searchsorted(y, tops, side="right"))
    pairs = [pair for pair in pairwise(bands) if min(map(len, pair)) >= _NEAR_CUT]
    crowded = [_meet_in_a_crowd(below, above, step) for below, above in pairs]
    return 2 * sum(crowded) > len(crowded)


def _meet_in_a_crowd(below: Floats, above: Floats, step: float) -> bool:
    """Whether rows lie about as close where two sorted bands meet as in the middle of either."""
    spreads = np.array([np.ptp(np.percentile(band, [25, 75])) for band in (below, above)])
    if 0 < 1000 * spreads.min() < spreads.max():  # Two different measures, stacked in one column.
        return False
    spacing = (2 * spreads / [len(below), len(above)]).max()
    return bool(
        above[_NEAR_CUT - 1] - below[-_NEAR_CUT] - step <= _VALLEY * 2 * _NEAR_CUT * spacing
    )


def ends_of_target(data: Dataset, train: Ints) -> list[str]:
    """The dates and times that end a target which is the time since another, in any usual unit."""
    moments = [j for j, c in enumerate(data.features) if c.kind == "date" or c.clock]
    if data.task != "regression" or len(moments) < 2:
        return []
    rows, found = _sample(train), set()
    X, y = data.X[rows], data.y[rows]
    with np.errstate(all="ignore"):
        for start, end in permutations(moments[:_MOST_MOMENTS], 2):
            known = np.isfinite(span := X[:, end] - X[:, start])
            if known.sum() < _FEWEST_ROWS:
                continue
            errors = span[known] / _TIME_UNITS[:, None] - y[known]
            fits = np.abs(errors) <= 1  # People round, and may count both ends.
            for error, fit in zip(errors, fits, strict=True):
                if fit.mean() >= 1 - _SLIPS and error[fit].var() < _MOST_UNEXPLAINED * y.var():
                    found.add(end)
    return [data.features[j].name for j in sorted(found)]


def parts_or_wholes(data: Dataset, train: Ints) -> list[str]:
    """The numbers that follow the target, often equal it and never pass it.

    So home takings stand to world takings, but also a list price to a sale price, which is honest.
    """
    rows = _sample(train)
    X, y = data.X[rows], data.y[rows, None]
    if data.task != "regression" or len(np.unique(y)) <= MOST_BANDS:
        return []
    known = (~np.isnan(X)).sum(axis=0)
    below, above, equal = (each.sum(axis=0) for each in (y > X, y < X, (y == X) & (y != 0)))
    bounded = (np.minimum(below, above) <= known // 100) & (equal >= _OFTEN_EQUAL * known)
    return [
        data.features[j].name
        for j in np.flatnonzero(bounded & (known >= _FEWEST_ROWS)).tolist()
        if data.features[j].kind == "number"
        and pd.DataFrame(np.c_[X[:, j], y]).corr("spearman").to_numpy()[0, 1] >= _CLOSELY
    ]


class Form(NamedTuple):
    """A kind of formula, which is linear once `scale` is applied to every column."""

    scale: Callable[[Floats], Floats]
    powers: tuple[int, ...]
    """The coefficients that a term may have. With none, they are the weights of an average."""
    any_unit: bool = False
    """Whether a constant may be added on that scale."""


_FORMS = (
    Form(np.positive, (1, -1)),  # A total or a difference.
    Form(np.log, (1, -1, 2, -2), any_unit=True),  # A product or a ratio.
    Form(np.positive, ()),  # An average.
    Form(np.reciprocal, ()),  # An average of rates.
)


def terms_of_target(data: Dataset, train: Ints, but: Collection[str] = ()) -> list[str]:
    """The features that hold the target, in a plain formula that gives it to within rounding.

    Any other exact fit may be a law of nature or a made-up lesson, as any formula for "y" is.
    A count so small that its values are classes can only be a total.
    """
    target = data.table.column(data.target.name)
    is_count = target.kind == "number" and len(data.target.levels) > 2
    if not (data.task == "regression" or is_count) or words_of(target.name) == ["y"]:
        return []
    rows = _sample(train)
    X, y = data.X[rows], data.table.values(target)[data.rows[rows]]
    free = [j for j, c in enumerate(data.features) if c.kind == "number" and c.name not in but]
    found: list[int] = []
    with np.errstate(all="ignore"):
        for form in _FORMS[:1] if is_count else _FORMS:
            while formula := _formula(X[:, free], y, form):
                weights = {free[k]: weight for k, weight in formula.items()}
                found += _culprits(weights, np.c_[X[:, list(weights)], y], data, form)
                free = [j for j in free if j not in found]
    return [data.features[j].name for j in sorted(found)]


def _culprits(weights: dict[int, float], cells: Floats, data: Dataset, form: Form) -> list[int]:
    """The terms to leave out: the parts of a total, but of "after - before" only "after".

    A term that was itself calculated goes alone, so that carats stay and price per carat goes.
    Its name shows that, or its many decimals.
    """
    parts = [j for j, weight in weights.items() if weight > 0]
    named = [j for j in weights if _is_comparison(data.features[j].name)]
    if len(named) == 1:
        return named
    steps = _last_places(cells[np.isfinite(cells).all(axis=1)])
    finest, second = np.argsort(steps)[:2]
    if form.any_unit and finest < len(weights) and 50 * steps[finest] < steps[second]:
        return [list(weights)[finest]]
    return parts


def _is_comparison(name: str) -> bool:
    words = words_of(name)
    return not names.COMPARISONS.isdisjoint(words) or name.lower().endswith(("rate", "pct"))


def _formula(X: Floats, y: Floats, form: Form) -> dict[int, float]:
    """The columns in a formula of this form for `y`, if there is one, with their coefficients."""
    known = np.isfinite(form.scale(y))
    X, y = X[known], y[known]
    if len(y) < _FEWEST_ROWS:
        return {}
    terms = np.array(_forward_selection(form.scale(X), form.scale(y)), dtype=np.int64)
    while len(terms) > 1:
        cells = np.c_[X[:, terms], y]
        cells = cells[np.isfinite(form.scale(cells)).all(axis=1)]
        if len(cells) < _FEWEST_ROWS:
            terms = terms[:-1]
            continue
        scaled = form.scale(cells)
        centred = scaled - scaled.mean(axis=0)
        weights = np.linalg.lstsq(centred[:, :-1], centred[:, -1])[0]
        # A column that only resembles the target is chosen early, and has no weight in the end.
        needed = np.abs(weights) > (0.5 if form.powers else _LEAST_WEIGHT)
        if needed.all():
            weights = weights.round() if form.powers else weights / weights.sum()
            found = dict(zip(terms.tolist(), weights.tolist(), strict=True))
            return found if weights.max() > 0 and _holds(cells, weights, form) else {}
        terms = np.delete(terms, np.abs(weights).argmin())
    return {}


def _forward_selection(X: Floats, y: Floats) -> list[int]:
    """The columns that in turn explain most of what is left of `y`, if they explain nearly all."""
    known = np.isfinite(X)
    complete = known[:, known.mean(axis=0) > 0.5].all(axis=1)
    if complete.sum() >= _FEWEST_ROWS:
        X, y, known = X[complete], y[complete], known[complete]
    X = np.where(known, X - np.where(known, X, 0).sum(axis=0) / known.sum(axis=0), 0)
    X, left = np.nan_to_num(X / np.linalg.norm(X, axis=0)), (y - y.mean()) / y.std() / len(y) ** 0.5
    chosen: list[int] = []
    while len(chosen) < min(MOST_TERMS, X.shape[1]) and left @ left > 1e-12:
        sizes = np.einsum("ij,ij->j", X, X)
        gains = np.where(sizes > 1e-10, (left @ X) ** 2 / sizes, 0)
        if gains.max() <= (0.02 if left @ left > _NEARLY_ALL else 0):
            break
        chosen.append(int(gains.argmax()))
        direction = X[:, chosen[-1]] / sizes[chosen[-1]] ** 0.5
        X -= np.outer(direction, direction @ X)
        left -= direction * (direction @ left)
    return chosen if left @ left <= _NEARLY_ALL else []


def _holds(cells: Floats, weights: Floats, form: Form) -> bool:
    """Whether these weights give the last column from the others, as closely as rounding allows."""
    if not (np.isin(weights, form.powers) if form.powers else weights > 0).all():
        return False
    scaled, weights = form.scale(cells), np.r_[weights, -1]
    errors = scaled @ weights
    errors -= np.median(errors) if form.any_unit else 0
    rounding = _last_places(cells) / 2 + _SINGLE_PRECISION * np.abs(cells)
    allowed = np.abs(form.scale(cells - rounding) - scaled) @ np.abs(weights)
    fits = np.abs(errors) <= allowed
    if fits.mean() < 1 - _SLIPS:
        return False
    return bool((errors[fits] ** 2).mean() < _MOST_UNEXPLAINED * scaled[fits, -1].var())


def _last_places(cells: Floats) -> Floats:
    """The value of each column's last decimal place, or 0 if it is not rounded."""
    places = np.zeros(cells.shape[1])
    for decimals in range(6, -1, -1):
        is_rounded = np.abs(cells - cells.round(decimals)) <= _SINGLE_PRECISION * np.abs(cells)
        places[is_rounded.all(axis=0)] = 10.0**-decimals
    return places


def _sample(rows: Ints) -> Ints:
    return np.random.default_rng(0).choice(rows, min(len(rows), _SAMPLED_ROWS), replace=False)

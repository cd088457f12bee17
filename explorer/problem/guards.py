"""Checks for leaks, noisy categories, duplicates and imbalance, judged on the training rows."""

from collections.abc import Collection, Iterable
from functools import reduce

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints, thinned
from explorer.problem import companions
from explorer.problem.dataset import Dataset
from explorer.problem.derived import (
    bands_of_target,
    ends_of_target,
    parts_or_wholes,
    terms_of_target,
)
from explorer.problem.names import ESTIMATES, words_of
from explorer.schema import Column, Notice
from explorer.text import counted, listed, quoted

MANY_LEVELS = 12
"""A category with more levels must show that it predicts before it is used."""
MIN_GENERALISING_SHARE = 1 / 3
"""How much of what such a category seems to explain must hold for rows that it has not seen."""
FEWEST_ROWS = 30
"""With fewer training rows, a perfect feature may be luck or a lesson."""
FEWEST_ROWS_FOR_COPY = 50
FEWEST_ROWS_FOR_FORMULA = 140
"""The training rows of a table of 200. On fewer, an honest measurement can be perfect."""
IMBALANCED_SHARE = 0.8

NOISY = "has many levels and no sign of predicting the target"
COPY = "gives the target away"
PART = "is in a formula for the target"
BAND = "is cut from the target"
ONE_SIDED = "is filled in for one outcome only"
NAMESAKE = "is zero for one outcome, and named after it"
FOLLOW_UP = "is part of the same outcome"
_GIVEAWAY_FACTS = {
    COPY: (
        "{names} alone predicts {target} perfectly or nearly so",
        "{names} each predict {target} perfectly or nearly so",
    ),
    PART: ("{target} can be calculated with {names}", "{target} can be calculated from {names}"),
    BAND: ("{names} marks a range of {target}", "{names} mark ranges of {target}"),
    ONE_SIDED: (
        "whether {names} is filled in depends on {target}",
        "whether {names} are filled in depends on {target}",
    ),
    NAMESAKE: (
        "whether {names} is zero depends on {target}",
        "whether {names} are zero depends on {target}",
    ),
    FOLLOW_UP: (
        "{names} is part of the same outcome as {target}",
        "{names} are part of the same outcome as {target}",
    ),
}
"""By reason, what is said of one column and of several."""
GIVEAWAYS = frozenset(_GIVEAWAY_FACTS)

_SCREENED_ROWS = 600
_STRAY_SHARE = 0.03
"""Slips in the records that do not save a give-away, as a share of the smaller class."""
_IN_STEP, _IN_STEP_IF_NAMED_ALIKE = 0.99, 0.93
"""Rank correlations with the target. A name like its own, "rprice" for "price", needs less."""


def has_many_levels(column: Column) -> bool:
    return len(column.levels) > MANY_LEVELS and not column.ordered


def noisy_categories(data: Dataset, train: Ints) -> list[str]:
    """The many-level categories that show no sign of predicting the target.

    Given enough levels, some subset always fits the training rows, even if they mean nothing. On
    R's modeldata::mlc_churn this leaves out `state` for seeds 0 to 9. Mean test accuracy stays at
    90.8% at depth 3, and rises from 93.5% to 94.3% at depth 6 and from 91.0% to 91.8% in full.
    """
    if len(train) < FEWEST_ROWS:
        return []
    noisy, y = [], data.y[train]
    for j, column in enumerate(data.features):
        if has_many_levels(column):
            in_sample, leave_one_out = variance_explained(_codes(data.X[:, j][train]), y, data)
            if leave_one_out < MIN_GENERALISING_SHARE * in_sample:
                noisy.append(column.name)
    return noisy


def leaking_features(data: Dataset, train: Ints) -> tuple[list[str], list[str]]:
    """The features that alone predict the target almost perfectly, and those that give it away."""
    if len(train) < FEWEST_ROWS or (data.y[train] == data.y[train[0]]).all():
        return [], []
    rows = _screening_rows(data, train)
    X, y = data.X[rows], data.y[rows]
    along = y[np.argsort(X, axis=0, kind="stable")]
    if data.task == "classification":
        classes = len(np.unique(y))
        changes = np.count_nonzero(along[1:] != along[:-1], axis=0)
        # Rare classes are easily separated by chance, so the rest must be many.
        others = len(y) - np.bincount(y).max()
        suspect = (changes <= classes - 1 + others // 50) & (others >= max(10, 2 * classes))
    else:
        ranks = pd.Series(y).rank().to_numpy()[np.argsort(X, axis=0, kind="stable")]
        places = np.arange(len(y)) - (len(y) - 1) / 2
        alike = [_named_alike(column.name, data.target.name) for column in data.features]
        least = np.where(alike, _IN_STEP_IF_NAMED_ALIKE, _IN_STEP)
        suspect = np.abs(places @ ranks) > least * (places @ np.sort(ranks[:, 0]))
    for j, column in enumerate(data.features):
        if column.kind == "category":
            suspect[j] = variance_explained(_codes(X[:, j]), y, data, prior=1e-6)[1] > 0.98
    is_amount = data.task == "regression"
    sure = _corrected_copies(data, X, y) if is_amount else _marking_features(data, rows, train)
    found = sorted({*np.flatnonzero(suspect).tolist(), *sure})
    copies = [j for j in found if j in sure or _gives_target(data, j, train)]
    return [data.features[j].name for j in found], [data.features[j].name for j in copies]


def leak_notice(names: list[str], data: Dataset) -> Notice:
    """A warning of features that are in use, and may give the target away."""
    target, columns = data.target.name, [column.name for column in data.table.columns]
    one = len(names) == 1
    subject = f"{'Column' if one else 'Columns'} {listed(names, among=columns)}"
    it = "it" if one else "them"
    text = (
        f"{subject} may give the target away: {'it' if one else 'each'} alone predicts "
        f"{quoted(target)} perfectly or nearly so. Leave {it} out unless you would really know "
        f"{it} before the answer."
    )
    return Notice(text, warning=True, topic="leak", columns=tuple(names))


def overlap_notices(data: Dataset, train: Ints, said: Iterable[Notice]) -> list[Notice]:
    """A warning of features in use that may be a part of the target, or hold it, unless `said`."""
    named = {name for notice in said if notice.topic == "leak" for name in notice.columns}
    if not (names := [name for name in parts_or_wholes(data, train) if name not in named]):
        return []
    it = "it" if len(names) == 1 else "them"
    text = (
        f"{listed(names)} may overlap with {quoted(data.target.name)}: often equal, and otherwise "
        f"always on one side. Leave {it} out unless you would really know {it} before the answer."
    )
    return [Notice(text, warning=True, topic="leak", columns=tuple(names))]


def giveaways(data: Dataset, train: Ints, but: Collection[str]) -> dict[str, str]:
    """The features that hold a part of the answer, each with the reason."""
    if len(train) < FEWEST_ROWS_FOR_FORMULA:
        return {}
    found = dict.fromkeys(companions.follow_up(data), FOLLOW_UP)
    found |= dict.fromkeys(companions.namesakes(data, train), NAMESAKE)
    found |= dict.fromkeys(companions.filled_for_one_outcome(data, train), ONE_SIDED)
    found |= dict.fromkeys(companions.sibling_dummies(data, train), PART)
    found |= dict.fromkeys(bands_of_target(data, train), BAND)
    found |= dict.fromkeys(ends_of_target(data, train), PART)
    found |= dict.fromkeys(terms_of_target(data, train, {*but, *found}), PART)
    return {name: why for name, why in found.items() if name not in but}


def giveaway_notice(reasons: dict[str, str], data: Dataset) -> Notice:
    """One warning for all the features that are left out for giving the target away."""
    target, columns = quoted(data.target.name), [column.name for column in data.table.columns]
    facts = []
    for why in dict.fromkeys(reasons.values()):
        names = [name for name in reasons if reasons[name] == why]
        fact = _GIVEAWAY_FACTS[why][len(names) > 1]
        facts.append(fact.format(names=listed(names, among=columns), target=target))
    it = "it" if len(reasons) == 1 else "them"
    text = (
        f"The tree leaves out what gives the target away: {'; '.join(facts)}. Use {it} only "
        f"if you would really know {it} before the answer."
    )
    return Notice(text, warning=True, topic="leak", columns=tuple(reasons))


def shared_duplicates(data: Dataset, train: Ints, test: Ints) -> list[Notice]:
    """A notice of the test rows that equal a training row, if any do."""
    if not len(test):
        return []
    of_features = reduce(_digested, data.X.T, np.zeros(len(data.y), dtype=np.uint64))
    digests = _digested(of_features.copy(), data.y.astype(np.float64))
    seen, asked = np.sort(digests[train]), np.sort(digests[test])
    count = int((seen.take(np.searchsorted(seen, asked), mode="clip") == asked).sum())
    if not count:
        return []
    text = (
        f"{count:,} of the {counted(len(test), 'test row')} "
        f"{'is a duplicate of a training row' if count == 1 else 'are duplicates of training rows'}"
        ", with the same features and target."
    )
    many = count >= 0.1 * len(test) and count > 1
    if many:
        text += " If they are the same cases entered twice, the test score is too high."
    warning = many and not (_all_coarse(data, train) or _alike_by_chance(of_features[train], seen))
    return [Notice(text, warning=warning, topic="duplicates")]


def _digested(digests: np.ndarray, values: Floats) -> np.ndarray:
    """Mix one more column into each row's hash, in place."""
    digests ^= (values + 0.0).view(np.uint64)  # Adding zero makes -0.0 and 0.0 alike.
    digests ^= digests >> np.uint64(32)
    digests *= np.uint64(0x9E3779B97F4A7C15)
    return digests


def _all_coarse(data: Dataset, train: Ints) -> bool:
    """Whether each feature has few values, as in a poll, where many people answer alike."""
    X = data.X[thinned(train, _SCREENED_ROWS)]
    return all(len(np.unique(values)) <= MANY_LEVELS for values in X.T)


def _alike_by_chance(of_features: np.ndarray, with_target: np.ndarray) -> bool:
    """Whether different cases share their features, going by the rows' hashes.

    They do if there are few combinations, or if rows that share them often differ in the target,
    which a case entered twice would not.
    """
    alike, same = (np.unique(each, return_counts=True)[1] for each in (of_features, with_target))
    conflicts = len(same) - len(alike)
    return bool(len(same) < len(with_target) / 10 or conflicts > 0.1 * (alike > 1).sum())


def class_notices(data: Dataset, train: Ints, test: Ints) -> list[Notice]:
    """Notices of a constant target, imbalanced classes, and classes that only test rows have."""
    name = quoted(data.target.name)
    if data.task == "regression":
        if (data.y[train] != data.y[train[0]]).any():
            return []
        text = f"Every training row has the same {name}, so there is nothing to split."
        return [Notice(text, warning=True, topic="one-class")]
    levels = data.target.levels
    counts = np.bincount(data.y[train], minlength=len(levels))
    top, share = quoted(levels[counts.argmax()]), counts.max() / len(train)
    notices = []
    if share == 1:
        text = f"Every training row has the same class, {top}, so there is nothing to split."
        notices.append(Notice(text, warning=True, topic="one-class"))
    elif share >= IMBALANCED_SHARE and len(train) >= FEWEST_ROWS:
        percent = f"{share:.0%}" if share < 0.995 else "Over 99%"
        text = (
            f"The classes are imbalanced. {percent} of the training rows are {top}, so always "
            "guessing that would be right that often, and accuracy can mislead. Balanced class "
            "weights make every class count equally."
        )
        notices.append(Notice(text, warning=True, topic="imbalance"))
    tested = np.bincount(data.y[test], minlength=len(levels))
    if unlearnt := [levels[k] for k in np.flatnonzero((counts == 0) & (tested > 0))]:
        text = f"Only test rows have {listed(unlearnt)} as {name}, so the tree gets them wrong."
        notices.append(Notice(text, warning=True, topic="holdout"))
    return notices


def _codes(values: Floats) -> Ints:
    """Level codes from 0, with missing and unseen as levels of their own."""
    return np.nan_to_num(values + 2, nan=0).astype(np.int64)


def variance_explained(
    codes: Ints, y: np.ndarray, data: Dataset, prior: float = 1
) -> tuple[float, float]:
    """The share of the target's variance that each level's mean explains.

    First on the rows that gave the means, then with each row left out of its own level's mean.
    `prior` rows at the overall mean join every level, which settles a level with a single row.
    """
    sizes = np.bincount(codes).astype(np.float64)
    if data.task == "classification":
        width = len(data.target.levels)
        counts = np.bincount(codes * width + y, minlength=len(sizes) * width).reshape(-1, width)
        rates = counts.sum(axis=0) / len(y)
        sums = counts - sizes[:, None] * rates
        squares = sizes * (1 + rates @ rates) - 2 * counts @ rates
    else:
        centred = y - y.mean()
        sums = np.bincount(codes, centred)[:, None]
        squares = np.bincount(codes, centred**2)
    total = squares.sum()
    if total <= 0:
        return 0.0, 0.0
    used = sizes > 0
    sizes, squares, pull = sizes[used], squares[used], (sums[used] ** 2).sum(axis=1)
    # A row's error is its distance from its level's mean, plus the prior's pull on that mean.
    within = np.where(sizes > 1, np.maximum(squares - pull / sizes, 0), 0)
    others = sizes - 1 + prior
    errors = within * ((others + 1) / others) ** 2 + pull / sizes * (prior / others) ** 2
    return float(1 - within.sum() / total), float(1 - errors.sum() / total)


def _screening_rows(data: Dataset, train: Ints) -> Ints:
    """A few hundred training rows with every class well represented, in random order."""
    random = np.random.default_rng(0)
    rows = random.choice(train, min(len(train), 200 * _SCREENED_ROWS), replace=False)
    if data.task == "regression":
        return rows[:_SCREENED_ROWS]
    labels = data.y[rows]
    classes = np.unique(labels)
    each = max(10, _SCREENED_ROWS // len(classes))
    return random.permutation(np.concatenate([rows[labels == k][:each] for k in classes]))


def _named_alike(one: str, other: str) -> bool:
    short, long = sorted(("".join(words_of(name)) for name in (one, other)), key=len)
    return len(short) > 3 and short in long


def _corrected_copies(data: Dataset, X: Floats, y: Floats) -> list[int]:
    """The features that equal the target but for a few rows, and are no earlier value of it."""
    varied = y != pd.Series(y).mode()[0]  # Rows at 0, say, may agree by chance.
    if varied.sum() < FEWEST_ROWS_FOR_COPY:
        return []
    copies = np.flatnonzero((X[varied] == y[varied, None]).mean(axis=0) >= 1 - _STRAY_SHARE)
    return [j for j in copies.tolist() if ESTIMATES.isdisjoint(words_of(data.features[j].name))]


def _marking_features(data: Dataset, screened: Ints, train: Ints) -> list[int]:
    """The features that are filled in for one of two classes only, as a date of death is.

    The other class has a blank or one stock value, such as 0, "none" or the study's last day.
    """
    if len(train) < FEWEST_ROWS_FOR_FORMULA:
        return []
    y = data.y[train]
    classes, sizes = np.unique(y, return_counts=True)
    if len(classes) != 2 or sizes.min() < FEWEST_ROWS:
        return []
    found = []
    for label in classes:
        own = np.sort(data.X[screened[data.y[screened] == label]], axis=0)
        middle = own[len(own) // 2]
        for j in np.flatnonzero(_same(own, middle).mean(axis=0) > 0.9).tolist():
            values = data.X[:, j][train]
            is_stock = _same(values, middle[j])
            if np.count_nonzero(is_stock != (y == label)) <= _STRAY_SHARE * sizes.min():
                # A plain flag that nearly matches may be an honest test result.
                is_flag = not np.isnan(middle[j]) and len(np.unique(values[~is_stock])) == 1
                if not is_flag:
                    found.append(j)
    return found


def _same(values: Floats, other: Floats) -> np.ndarray:
    return np.asarray((values == other) | (np.isnan(values) & np.isnan(other)))


def _gives_target(data: Dataset, feature: int, train: Ints) -> bool:
    values, y = data.X[:, feature][train], data.y[train]
    is_number = data.features[feature].kind == "number"
    return _is_copy(values, y, data) or (is_number and _is_formula(values, y, data))


def _is_formula(values: Floats, y: np.ndarray, data: Dataset) -> bool:
    """Whether each class has its own range of a number, or the target moves in step with it."""
    if len(y) < FEWEST_ROWS_FOR_FORMULA:
        return False
    if data.task == "regression":
        return not np.isnan(values).any() and any(
            (np.diff(signed[np.lexsort((signed, values))]) >= 0).all() for signed in (y, -y)
        )
    missing = np.isnan(values)
    ranges = pd.Series(values[~missing]).groupby(y[~missing]).agg(["min", "max"]).sort_values("min")
    apart = (ranges["max"].to_numpy()[:-1] < ranges["min"].to_numpy()[1:]).all()
    return bool(apart) and len(np.unique(y[missing])) <= 1


def _is_copy(values: Floats, y: np.ndarray, data: Dataset) -> bool:
    """Whether a feature matches the target one to one."""
    if len(y) < FEWEST_ROWS_FOR_COPY or not np.isfinite(values).all():
        return False
    if data.task == "regression":
        return bool((values == y).all())
    pairs = pd.DataFrame({"value": values, "class": y}).drop_duplicates()
    return pairs["value"].is_unique and pairs["class"].is_unique

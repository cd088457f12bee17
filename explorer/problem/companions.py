"""Finds features that are recorded together with the target, and so are not known before it."""

import re

import numpy as np

from explorer.arrays import Bools, Floats, Ints, thinned
from explorer.problem import names
from explorer.problem.dataset import Dataset
from explorer.problem.names import vocabulary, words_of
from explorer.schema import Column

_SAMPLED_ROWS = 120_000
_FEWEST_BY_CHANCE = 30
"""A class must lack a value that chance would have given to this many of its rows."""
_STRAY_SHARE = 0.03
_CLOSE = 0.9
"""The correlation at which having a value all but says the class."""

_ENDINGS = vocabulary("event censor censored cens death dead died observed", plurals=False)
_SPANS = vocabulary("time survtime days duration fu follow followup survival surv")
_SPANS |= vocabulary("os pfs dfs rfs efs", plurals=False)  # Overall survival, and its kin.
_SPAN_UNITS = vocabulary("up to day week month year")
_INITIALS = re.compile(r"^[a-z]{1,2}(?=time$)")
"""Of what a time runs to, as in "dtime" for death, or "futime"."""


def sibling_dummies(data: Dataset, train: Ints) -> list[str]:
    """The flags that, with a target of 0 and 1, code one category: each row has exactly one 1."""
    if not _is_dummy(data.target):
        return []
    rows = thinned(train, _SAMPLED_ROWS)
    taken, flags = data.y[rows] == 1, {}
    for j, column in enumerate(data.features):
        if column.kind == "number" or _is_dummy(column):
            values = data.X[:, j][rows]
            if not values[taken].any() and values.any() and np.isin(values, (0, 1)).all():
                flags[column.name] = values == 1
    found = []
    for name in sorted(flags, key=lambda name: (-flags[name].sum(), name)):
        if not (flags[name] & taken).any():
            taken |= flags[name]
            found.append(name)
    return found if taken.all() else []


def filled_for_one_outcome(data: Dataset, train: Ints) -> list[str]:
    """The features that are blank for all outcomes but one, as a lifeboat's number is.

    The outcomes of an amount are zero and the rest.
    """
    rows = thinned(train, _SAMPLED_ROWS)
    is_class = data.task == "classification"
    y = data.y[rows] if is_class else (data.y[rows] != 0).astype(np.int64)
    return [
        column.name
        for j, column in enumerate(data.features)
        if data.table.missing[column.name]
        and _gives_class(~np.isnan(data.X[:, j][rows]), y, or_nearly=is_class)
    ]


def namesakes(data: Dataset, train: Ints) -> list[str]:
    """The numbers that are named after the target, and are zero for one of its two classes.

    So it is with "claim amount" beside "claim", but not with "previous claim".
    """
    if len(data.target.levels) != 2:
        return []
    rows, own = thinned(train, _SAMPLED_ROWS), _topic(data.target.name)
    found = []
    for j, column in enumerate(data.features):
        topic = _topic(column.name)
        is_named = own and topic and (own <= topic or topic <= own)
        if is_named and column.kind == "number" and names.ESTIMATES.isdisjoint(topic - own):
            found += [column.name] if _gives_class(data.X[:, j][rows] > 0, data.y[rows]) else []
    return found


def follow_up(data: Dataset) -> list[str]:
    """The other half of a survival study's outcome: the time for the event, and the reverse."""
    own = _half(data.target.name)
    if own is None or (own == "event") != (len(data.target.levels) == 2):
        return []
    return [
        column.name
        for j, column in enumerate(data.features)
        if (half := _half(column.name)) not in (None, own)
        and column.kind != "date"
        and not column.clock
        and (half == "event") == _is_flag(data.X[:, j])
    ]


def _gives_class(filled: Bools, y: Ints, or_nearly: bool = True) -> bool:
    """Whether the `filled` rows are of one class, `or_nearly` the same rows as one of two."""
    sizes = np.bincount(y)
    counts = np.bincount(y[filled], minlength=len(sizes))
    by_chance = counts.sum() * (1 - sizes[counts.argmax()] / len(y))
    if by_chance < _FEWEST_BY_CHANCE:
        return False
    if counts.sum() - counts.max() <= _STRAY_SHARE * by_chance:
        return True
    comparable = or_nearly and len(sizes) == 2 and not filled.all()
    return comparable and bool(abs(np.corrcoef(filled, y)[0, 1]) >= _CLOSE)


def _is_dummy(column: Column) -> bool:
    return [level.lower() for level in column.levels[:3]] in (["0", "1"], ["false", "true"])


def _topic(name: str) -> set[str]:
    return {word for word in words_of(name) if len(word) > 2 and word.isalpha()} - names.FILLERS


def _half(name: str) -> str | None:
    """Whether a name is an event's, like "DEATH_EVENT", or its time's, like "days_to_death"."""
    words = {_INITIALS.sub("", word) for word in words_of(name)} - names.FILLERS
    if words and words <= _ENDINGS:
        return "event"
    return "time" if words & _SPANS and words <= _SPANS | _SPAN_UNITS | _ENDINGS else None


def _is_flag(values: Floats) -> bool:
    values = values[:: 1 + len(values) // _SAMPLED_ROWS]
    return len(np.unique(values[~np.isnan(values)])) == 2

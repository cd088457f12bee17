"""The evidence that a column is the target: its name, its values, its relations and its place.

Each piece is a named number, mostly 0 or 1. `target_weights.json` says what each is worth.
"""

import re
from collections import Counter
from pathlib import PurePath

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.problem import names
from explorer.problem.names import words_of
from explorer.schema import Column
from explorer.tables.table import Table

Evidence = dict[str, float]

FEW_VALUES = 10
_SPARE_ROWS = 20
"""A linear fit says nothing unless it has this many more rows than terms."""
_IDENTITY = 0.99
"""A number explained this well is arithmetic on others, such as the last of a set of dummies."""
_NOISE = 0.02
"""A share explained that chance can give."""
_LOGS = ("l", "ln", "log")
_SEXES = ({"male", "female"}, {"m", "f"})
_KNOWN = names.OUTCOMES | names.INPUTS | names.RESPONSES
_OUTCOME_STEMS = tuple(word for word in names.OUTCOMES if len(word) > 3)
_INPUT_STEMS = tuple(word for word in names.INPUTS if len(word) > 3)
_SHORT_OUTCOMES = names.abbreviations(names.OUTCOMES | names.RESPONSES)
_INPUT_NAMES = ("design", "place", "personal", "bookkeeping")
_INPUT_SHAPES = ("balanced", "in runs", "many levels")


def of_columns(table: Table, columns: list[Column]) -> list[Evidence]:
    """What the name and the values of each of these columns say."""
    words = {column.name: words_of(column.name) for column in table.columns}
    spelt = {"".join(each) for each in words.values()}
    stems = Counter(each[0] for each in words.values() if each)
    unnumbered = Counter(map(_stem, table.columns))
    numbered = sum(count for count in unnumbered.values() if count > 1)
    title = [word for word in words_of(PurePath(table.name).stem) if len(word) > 2]
    in_title = [_share_in_title(words[column.name], title) for column in columns]
    sharing = max(sum(share > 0 for share in in_title), 1)
    found = []
    for column, share in zip(columns, in_title, strict=True):
        own = [word for word in words[column.name] if word not in names.FILLERS]
        name = "".join(own)
        # In cost.bus, cost.car and cost.rail, only the later words tell.
        in_series = len(own) > 1 and stems[own[0]] >= 3
        evidence = _of_values(table.values(column), column)
        evidence |= _of_words(own[in_series:], evidence)
        evidence |= {
            "named y": name == "y" and ("x" not in spelt or column is table.columns[-1]),
            "calendar part": _is_calendar_part(own),
            "in a series": in_series,
            "outside the series": numbered >= 0.7 * len(words) and unnumbered[_stem(column)] == 1,
            "asks a question": column.name.endswith("?"),
            "ends in an outcome": bool(own)
            and own[-1] in names.OUTCOMES
            and not evidence["estimate"],
            "in the file name": share / sharing,
            "has a logarithm": any(log + name in spelt for log in _LOGS),
            "extends another name": any(
                name[:n] in spelt or name[-n:] in spelt for n in range(3, min(len(name), 20))
            ),
        }
        found.append(evidence)
    return found


def _stem(column: Column) -> str:
    """A name less its digits, which F1, F2 and F3 share."""
    return re.sub(r"\d+", "", column.name)


def _share_in_title(words: list[str], title: list[str]) -> float:
    """The share of a name's words that start as a word of the file's name does, or lie in one."""
    shared = [w for w in words if any(w[:4] == t[:4] or (len(w) > 3 and w in t) for t in title)]
    return len(shared) / max(len(words), 1)


def _is_calendar_part(words: list[str]) -> bool:
    """As "Year" and "Month Name" are, but not a span such as "Days" or "Days to ship"."""
    words = [word for word in words if word not in ("name", "number", "of")]
    return bool(words) and all(w in names.CALENDAR and not w.endswith("s") for w in words)


def _of_words(words: list[str], values: Evidence) -> Evidence:
    """The classes of a name's words. A word means different things on a flag and on a quantity."""
    few = values["few values"]
    is_estimate = not names.ESTIMATES.isdisjoint(words)
    unknown = [word for word in words if word not in _KNOWN]

    def has(vocabulary: frozenset[str]) -> bool:
        return not is_estimate and not vocabulary.isdisjoint(words)

    def run_into(stems: tuple[str, ...]) -> bool:
        return any(word.startswith(stems) or word.endswith(stems) for word in unknown)

    return {
        "says target": has(names.ROLES),
        "event flag": has(names.EVENTS) and values["two values"],
        "event or verdict": has(names.EVENTS | names.VERDICTS) and (few or values["many levels"]),
        "condition": has(names.CONDITIONS) and few,
        "amount": has(names.AMOUNTS) and not few,
        "return": has(names.RETURNS) and not few,
        "toll": has(names.TOLLS) and not values["two values"],
        "response": has(names.RESPONSES) and not few,
        "graded amount": has(names.AMOUNTS | names.RESPONSES) and few,
        "personal": has(names.PERSONAL),
        "place": has(names.PLACES),
        "design": has(names.DESIGN),
        "bookkeeping": has(names.BOOKKEEPING),
        "estimate": is_estimate,
        "outcome run in": run_into(_OUTCOME_STEMS),
        "input run in": run_into(_INPUT_STEMS) and not run_into(_OUTCOME_STEMS),
        "outcome cut short": not _SHORT_OUTCOMES.isdisjoint(unknown),
        "known word": len(unknown) < len(words),
    }


def _of_values(values: Floats, column: Column) -> Evidence:
    """The shape of the values. What an experimenter sets is balanced, and comes in runs."""
    present = values[np.isfinite(values)]
    if not len(present):
        present = np.zeros(1)
    distinct, counts = np.unique(present, return_counts=True)
    shares = counts / len(present)
    few, is_number = len(distinct) <= FEW_VALUES, column.kind == "number"
    whole = not (distinct % 1).any()
    changes = np.count_nonzero(present[1:] != present[:-1])
    in_runs = changes < len(present) * (1 - shares @ shares) / 2
    return {
        "mostly blank": max(1 - 2 * len(present) / len(values), 0),
        "time of day": column.clock == "hh:mm",
        "sexes": any(pair <= {level.lower() for level in column.levels[:4]} for pair in _SEXES),
        "two values": len(distinct) == 2,
        "few values": few,
        "few levels": few and not is_number,
        "many levels": not few and not is_number,
        "rare flag": len(distinct) == 2 and shares.min() < 0.05,
        "variety": np.log(len(distinct)) / np.log(len(present) + 1) if is_number else 0,
        "fractions": not few and not whole,
        "counts from zero": is_number and whole and len(distinct) > 4 and distinct[0] == 0,
        "balanced": 1 < counts.max() <= 1.1 * counts.min(),
        "in runs": in_runs and len(distinct) > 2,
        "flag in runs": in_runs and len(distinct) == 2,
        "rising": not few and bool((present[1:] >= present[:-1]).all()),
    }


def of_places(columns: list[Evidence]) -> list[Evidence]:
    """Where each column stands. People put the target at one end, give or take keys and notes."""
    places = range(len(columns))
    filled = [
        j for j in places if not (columns[j]["mostly blank"] or columns[j]["calendar part"])
    ] or list(places)
    possible = [j for j in filled if not any(columns[j][sign] for sign in _INPUT_NAMES)]
    unplanned = [
        j for j in possible if not any(columns[j][sign] for sign in _INPUT_SHAPES)
    ] or filled
    alike = Counter(column["few values"] for column in columns)
    levelled = [j for j in places if columns[j]["few levels"] or columns[j]["many levels"]]
    classes = levelled or [j for j in places if columns[j]["few values"]]
    last = columns[filled[-1]]
    is_even_or_sorted = last["balanced"] or last["in runs"] or last["flag in runs"]
    arranged = is_even_or_sorted and last["few values"] and filled[-1] in possible
    flag_leads = columns[filled[0]]["two values"] and not last["two values"]
    unread = not any(column["known word"] or column["in the file name"] for column in columns)
    return [
        {
            "last": j == filled[-1],
            "last, with no known names": j == filled[-1] and unread,
            "first, with no known names": j == filled[0] and unread,
            "first flag, with no known names": j == filled[0] and unread and flag_leads,
            "last of two": j == 1 and len(columns) == 2,
            "last, with even or sorted classes": j == filled[-1] and arranged,
            "classes at an end": j in (filled[0], filled[-1]) and column["few values"],
            "first after inputs": j == unplanned[0],
            "last before inputs": j == unplanned[-1],
            "near the start": 1 / (1 + abs(j - filled[0])),
            "near the end": 1 / (1 + abs(j - filled[-1])),
            "the only classes": classes == [j] and j in possible and len(columns) > 3,
            "others of its kind": np.log(alike[column["few values"]]),
        }
        for j, column in enumerate(columns)
    ]


def of_relations(table: Table, columns: list[Column]) -> list[Evidence]:
    """How well the other columns explain each one.

    What a single other column explains counts for little: that marks a near copy, while a target
    draws on several, and is often related to more of them than any other column is. One
    inverse of the correlation matrix gives every column's linear fit.
    """
    blocks = [_as_numbers(table.values(column), column) for column in columns]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    Z = np.hstack(blocks)
    rows, width = Z.shape
    if rows < width + _SPARE_ROWS:
        return [{} for _ in columns]
    Z = Z - Z.mean(axis=0)
    Z /= np.maximum(np.linalg.norm(Z, axis=0), 1e-12)
    correlation = Z.T @ Z
    np.fill_diagonal(correlation, 1.001)  # Keeps exact copies invertible.
    precision = np.linalg.inv(correlation)
    explained, by_several, related = np.zeros((3, len(columns)))
    for j in np.unique(owner):
        own = owner == j
        unexplained = np.diag(np.linalg.inv(precision[np.ix_(own, own)])).mean()
        explained[j] = 1 - unexplained * (rows - 1) / (rows - 1 - np.count_nonzero(~own))
        by_one = np.bincount(owner, (correlation[own] ** 2).mean(axis=0) * ~own).max()
        related[j] = np.abs(correlation[own] * ~own).max(axis=0).sum() / max((~own).sum(), 1)
        if explained[j] < _IDENTITY or columns[j].kind == "category":
            by_several[j] = max(explained[j] - 0.8 * min(by_one, 1), 0)
    ranks = pd.Series(related.round(9)).rank(pct=True).to_numpy()
    return [
        {
            "unrelated": explained[j] < 0.01,
            "best explained": _NOISE < by_several[j] == by_several.max(),
            "arithmetic on others": explained[j] >= _IDENTITY and column.kind == "number",
            "related to many": ranks[j] - 0.5,
            "related to most": ranks[j] == 1,
        }
        for j, column in enumerate(columns)
    ]


def _as_numbers(values: Floats, column: Column) -> Floats:
    """Ranks, or for a category an indicator for each of its commonest levels but one."""
    if column.kind == "category" and not column.ordered:
        levels = pd.Series(values).value_counts().index.to_numpy()[:-1][:5]
        return (values[:, None] == levels).astype(np.float64)
    ranks = pd.Series(values).rank(pct=True).fillna(0.5)
    return np.asarray(ranks, dtype=np.float64)[:, None]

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
from explorer.tables.limits import MAX_CLASSES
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
_NUMBERED = re.compile(r"(?i)(?:[a-z]|att?r?|col|column|var|feature)?[ _.]?\d+")
"""A name such as "V1" or "column 1", which says nothing if most are like it."""
_INPUT_SHAPES = ("balanced", "in runs", "many levels")


def has_classes(evidence: Evidence) -> bool:
    return bool(evidence["few values"] or evidence["many levels"])


def of_names(table: Table, columns: list[Column]) -> list[Evidence]:
    """What the name of each of these columns says, beyond the meaning of its words."""
    words = {column.name: words_of(column.name) for column in table.columns}
    spelt = {"".join(each) for each in words.values()}
    stems = Counter(each[0] for each in words.values() if each)
    cases = Counter(_letter_case(column.name) for column in columns)
    numbered = {column.name for column in columns if _NUMBERED.fullmatch(column.name)}
    if 2 * len(numbered) < len(columns):
        numbered = set()
    questions = [c for c in columns if "?" in c.name or names.FILLERS.intersection(words[c.name])]
    title = [word for word in words_of(PurePath(table.name).stem) if len(word) > 2]
    in_title = [_share_in_title(words[column.name], title) for column in columns]
    sharing = max(sum(share > 0 for share in in_title), 1)
    found = []
    for column, share in zip(columns, in_title, strict=True):
        own = [word for word in words[column.name] if word not in names.FILLERS]
        name = "".join(own)
        in_series = len(own) > 1 and stems[own[0]] >= 3
        # The last of G1, G2 and G3 is the final grade.
        ends_series = in_series and own[1:] == [str(stems[own[0]])] and not numbered
        found.append(
            {
                "named": column.name not in numbered,
                "says target": not names.ROLES.isdisjoint(own),
                "named y": name == "y" and ("x" not in spelt or column is table.columns[-1]),
                "calendar part": _is_calendar_part(own),
                "length of the name": min(len(own), 4) / 2,
                "in a series": in_series and not ends_series,
                "in a case of its own": cases[_letter_case(column.name)] == 1 and len(columns) > 3,
                "the only question": questions == [column],
                "in the file name": share / sharing,
                "has a logarithm": any(log + name in spelt for log in _LOGS),
                "extends another name": column.name not in numbered
                and any(
                    name[:n] in spelt or name[-n:] in spelt for n in range(3, min(len(name), 20))
                ),
            }
        )
    return found


def _letter_case(name: str) -> tuple[bool, bool]:
    return name.isupper(), name[:1].islower()


def _share_in_title(words: list[str], title: list[str]) -> float:
    """The share of a name's words that start as a word of the file's name does, or lie in one."""
    shared = [w for w in words if any(w[:4] == t[:4] or (len(w) > 3 and w in t) for t in title)]
    return len(shared) / max(len(words), 1)


def _is_calendar_part(words: list[str]) -> bool:
    """As "Year" and "Month Name" are, but not a span such as "Days" or "Days to ship"."""
    words = [word for word in words if word not in ("name", "number", "of")]
    return bool(words) and all(w in names.CALENDAR and not w.endswith("s") for w in words)


def of_values(table: Table, columns: list[Column]) -> list[Evidence]:
    """What the values of each of these columns say. A survey's questions share their levels."""
    levels = Counter(column.levels for column in columns if column.levels)
    end = table.columns[-1]
    keyed = table.columns[-2:][0] if end.kind == "text" or len(end.levels) > MAX_CLASSES else None
    return [
        _shape(table.values(column), column)
        | {
            "shared levels": levels[column.levels] > 1,
            "before a key": column is keyed,
        }
        for column in columns
    ]


def _shape(values: Floats, column: Column) -> Evidence:
    """The shape of the values. What an experimenter sets is balanced, and comes in runs."""
    present = values[np.isfinite(values)]
    if not len(present):
        present = np.zeros(1)
    distinct, counts = np.unique(present, return_counts=True)
    shares = counts / len(present)
    few, is_number = len(distinct) <= FEW_VALUES, column.kind == "number"
    whole = not (distinct % 1).any()
    changes = np.count_nonzero(present[1:] != present[:-1])
    in_runs = changes < len(present) * (1 - shares @ shares) / 3
    return {
        "mostly blank": max(1 - 2 * len(present) / len(values), 0),
        "time of day": column.clock == "hh:mm",
        "two values": len(distinct) == 2,
        "few values": few,
        "few levels": few and not is_number,
        "few numbers": few and is_number and len(distinct) > 2,
        "many levels": not few and not is_number,
        "rare flag": len(distinct) == 2 and shares.min() < 0.05,
        "variety": np.log(len(distinct)) / np.log(len(present) + 1) if is_number else 0,
        "fractions": not few and not whole,
        "skew": 0 if few or not is_number else _skew(present),
        "counts from zero": is_number and whole and len(distinct) > 4 and distinct[0] == 0,
        "balanced": 1 < counts.max() <= 1.02 * counts.min(),
        "in runs": in_runs and len(distinct) > 2,
        "flag in runs": in_runs and len(distinct) == 2,
        "rising": not few and bool((present[1:] >= present[:-1]).all()),
    }


def _skew(values: Floats) -> float:
    """From -1 to 1: how much further the top tenth lies from the median than the bottom tenth."""
    low, middle, high = np.quantile(values / np.abs(values).max(), [0.1, 0.5, 0.9])
    return float((high + low - 2 * middle) / (high - low)) if high > low else 0


def of_places(columns: list[Evidence]) -> list[Evidence]:
    """Where each column stands. People put the target at one end, give or take keys and notes."""
    places = range(len(columns))
    filled = [
        j for j in places if not (columns[j]["mostly blank"] or columns[j]["calendar part"])
    ] or list(places)
    unplanned = [j for j in filled if not any(columns[j][sign] for sign in _INPUT_SHAPES)] or filled
    alike = Counter(columns[j]["few values"] for j in filled)
    levelled = [j for j in places if columns[j]["few levels"] or columns[j]["many levels"]]
    classes = levelled or [j for j in places if columns[j]["few values"]]
    first, last = columns[filled[0]], columns[filled[-1]]
    leading_flag = first["two values"] and first["few levels"] and not last["two values"]
    is_even_or_sorted = last["balanced"] or last["in runs"] or last["flag in runs"]
    arranged = is_even_or_sorted and last["few values"]
    nameless = not any(column["named"] for column in columns)
    return [
        {
            "last": j == filled[-1],
            "last, with no names": j == filled[-1] and nameless and not column["before a key"],
            "first, with no names": j == filled[0] and nameless,
            "first flag, with no names": j == filled[0] and nameless and leading_flag,
            "last of two": j == 1 and len(columns) == 2,
            "last, with even or sorted classes": j == filled[-1] and arranged,
            "classes at an end": j in (filled[0], filled[-1]) and column["few values"],
            "first after inputs": j == unplanned[0],
            "last before inputs": j == unplanned[-1],
            "near the start": 1 / (1 + abs(j - filled[0])),
            "near the end": 1 / (1 + abs(j - filled[-1])),
            "the only classes": classes == [j] and len(columns) > 3,
            "others of its kind": np.log(max(alike[column["few values"]], 1)),
        }
        for j, column in enumerate(columns)
    ]


def of_relations(table: Table, columns: list[Column]) -> list[Evidence]:
    """How well the other columns explain each one.

    What a single other column explains counts for little: that marks a near copy, while a target
    draws on several. One inverse of the correlation matrix gives every column's linear fit.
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
    explained, by_several, by_each = np.zeros((3, len(columns)))
    for j in np.unique(owner):
        own = owner == j
        unexplained = np.diag(np.linalg.inv(precision[np.ix_(own, own)])).mean()
        explained[j] = 1 - unexplained * (rows - 1) / (rows - 1 - np.count_nonzero(~own))
        singly = np.bincount(owner, (correlation[own] ** 2).mean(axis=0) * ~own)
        by_one, by_each[j] = singly.max(), np.sqrt(singly).sum()
        if explained[j] < _IDENTITY or columns[j].kind == "category":
            by_several[j] = max(explained[j] - 0.8 * min(by_one, 1), 0)
    return [
        {
            "unrelated": explained[j] < 0.01,
            "best explained": _NOISE < by_several[j] == by_several.max(),
            "less related than others": float((by_each > by_each[j] + _NOISE).mean()),
        }
        for j in range(len(columns))
    ]


def _as_numbers(values: Floats, column: Column) -> Floats:
    """Ranks, or for a category an indicator for each of its commonest levels but one."""
    if column.kind == "category" and not column.ordered:
        levels = pd.Series(values).value_counts().index.to_numpy()[:-1][:5]
        return (values[:, None] == levels).astype(np.float64)
    ranks = pd.Series(values).rank(pct=True).fillna(0.5)
    return np.asarray(ranks, dtype=np.float64)[:, None]

"""Recognises the headers of several rows that Orange and survey tools write."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from explorer.tables.layout.rows import Row, is_value

_ORANGE_CATEGORY = re.compile(r"d|discrete|\S+( \S+)+")
"""A word for the type, or a list of the levels."""
_ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time", "basket"}
_ORANGE_FLAG = re.compile(r"c|class|m|meta|i|ignore|w|weight|-dc|\S+=\S*")
_ORANGE_PREFIX = re.compile(r"([cim]?)([CDTS]?)#(\S.*)")
_NO_LABEL = ("Response", "Open-Ended Response")
"""What SurveyMonkey writes below a question that has only one column."""


@dataclass(frozen=True)
class FullHeader:
    """What a header says beyond one name for each column. Columns are given by place."""

    names: Sequence[str]
    extra_rows: int
    holding: str = ""
    """What the extra rows hold, such as "answer labels"."""
    targets: Sequence[int] = ()
    ignored: Sequence[int] = ()
    categories: Sequence[int] = ()


def full_header(rows: Sequence[Row]) -> FullHeader | None:
    """The header that starts on the first of these stripped rows, if it is of a known sort."""
    width = max(map(len, rows[:4]), default=0)
    if len(rows) < 2 or width < 2:
        return None
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    found = (rule(rows) for rule in (_orange, _orange_prefixes, _qualtrics, _survey))
    return next(filter(None, found), None)


def _orange(rows: Sequence[Row]) -> FullHeader | None:
    """Names, then types such as "d,c,d", then flags such as "meta,,class"."""
    if len(rows) < 3:
        return None
    names, types, flags = rows[0], rows[1], [set(cell.split()) for cell in rows[2]]
    words = set().union(*flags)
    if not (
        all(not t or t in _ORANGE_TYPES or _ORANGE_CATEGORY.fullmatch(t) for t in types)
        and all(map(_ORANGE_FLAG.fullmatch, words))
        and not any(map(is_value, types))
    ):
        return None
    # Records of single letters could pass so far, but would have no gap and no whole flag.
    has_types = sum(t in _ORANGE_TYPES for t in types) > len(types) / 2
    has_types |= all(types) and not words and not {"continuous", "discrete"}.isdisjoint(types)
    if not (words & {"class", "meta", "ignore"} or (has_types and not all(flags))):
        return None
    unused = {"m", "meta", "i", "ignore", "w", "weight"}
    return FullHeader(
        names,
        2,
        "Orange's types and flags",
        targets=[j for j, flag in enumerate(flags) if flag & {"c", "class"}],
        ignored=[j for j, flag in enumerate(flags) if flag & unused],
        categories=[j for j, type in enumerate(types) if _ORANGE_CATEGORY.fullmatch(type)],
    )


def _orange_prefixes(rows: Sequence[Row]) -> FullHeader | None:
    """The same on one line, as in "C#age,mS#name,cD#left". "C#" alone could be a name."""
    matches = enumerate(map(_ORANGE_PREFIX.fullmatch, rows[0]))
    marked = {j: found for j, found in matches if found and (found[1] or found[2])}
    if not any(found[1] for found in marked.values()):
        return None
    return FullHeader(
        [marked[j][3] if j in marked else name for j, name in enumerate(rows[0])],
        0,
        targets=[j for j, found in marked.items() if found[1] == "c"],
        ignored=[j for j, found in marked.items() if found[1] in ("i", "m")],
        categories=[j for j, found in marked.items() if found[2] == "D"],
    )


def _qualtrics(rows: Sequence[Row]) -> FullHeader | None:
    """Names, then the questions in full, then a row of cells such as {"ImportId":"QID1"}."""
    if len(rows) > 2 and rows[2][0].startswith('{"ImportId"'):
        return FullHeader(rows[0], 2, "questions and their codes")
    return None


def _survey(rows: Sequence[Row]) -> FullHeader | None:
    """Questions over the labels of their columns: "id,Rank these,," over ",Bus,Car,Train".

    Each label joins its question's name. The second row has no ID, as every record has.
    """
    questions, labels, *records = rows
    records = [record for record in records if any(record)]
    if not questions[0] or labels[0] or not records:
        return None
    has_mark = any(
        label in _NO_LABEL and not any(label in record[j : j + 1] for record in records)
        for j, label in enumerate(labels)
    )
    pairs = list(zip(questions, labels, strict=False))
    fills_gaps = (
        any(label and before and not q for (_, before), (q, label) in pairwise(pairs))
        and all(record[0] for record in records)
        and not any(map(is_value, labels))
    )
    if not (has_mark or fills_gaps):
        return None
    names, question = [], ""
    for written, label in pairs:
        question = written or (question if label else "")
        names.append(": ".join(filter(None, [question, "" if label in _NO_LABEL else label])))
    return FullHeader(names, 1, "answer labels")

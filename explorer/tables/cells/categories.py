"""Reads text as categories: which cells are one level, and which are missing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns import natural_key
from explorer.schema import Column, ExplorerError, Notice
from explorer.tables.cells import notation
from explorer.tables.cells.distinct import (
    MISSING,
    PADDING,
    DistinctCells,
    as_text,
    is_in,
    level_key,
    tidy,
)
from explorer.text import counted, listed, quoted

MAX_LEVELS = 20_000
"""A column with more distinct values is text."""
_FEW_VALUES = 50

_PLACE = re.compile(r"(?i)countr|region|continent|territor|\biso|alpha.?2")
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}
_COUNTRIES = set(
    re.findall(
        r"\w\w",
        "AF AO AR AS AT AU BE BR BW CA CH CL CN CO CZ DE DK EG ES FI FR GB GH GR ID IE IN IT JP KE "
        "KR MX MZ NG NL NO NZ OC PL PT RU SA SE SG TR TZ UA UG UK US ZA ZM ZW",
    )
)
"""Enough codes of countries and continents to recognise a column of them."""
_ANSWERS = set("yntfm")


def is_free_text(cells: DistinctCells) -> bool:
    """Whether the cells are names or sentences, which seldom repeat."""
    distinct, rows = int(cells.filled.sum()), int(cells.counts[cells.filled].sum())
    if distinct > MAX_LEVELS:
        return True
    words = np.mean([len(text.split()) for text in cells.sample] or [0])
    if distinct <= _FEW_VALUES:
        return bool(distinct >= 8 and distinct > 0.8 * rows and words >= 5)
    return bool(distinct > 0.9 * rows or (distinct > rows / 2 and words >= 2.5))


def missing_markers(name: str, cells: DistinctCells) -> frozenset[str]:
    """The cells that are missing here. Among codes like it, NA is a code too, as for Namibia."""
    others = set(cells.sample)
    if not all(re.fullmatch("[A-Z]{2,5}", text) for text in others):
        return MISSING
    places = _PLACE.search(name) or others & _REGIONS or len(others & _COUNTRIES) >= 2
    # No state is called NA, and one that outnumbers the codes is a blank as R writes it.
    alike = len(others) >= 3 and {*map(len, others)} == {2} and "state" not in name.lower()
    uses = cells.counts[is_in(cells.distinct, frozenset({"NA"}))].sum()
    alike = alike and uses <= 2 * cells.counts[cells.filled].max()
    return MISSING - {"NA"} if places or alike else MISSING


def read_text(cells: pa.ChunkedArray, markers: frozenset[str] = MISSING) -> pd.Series:
    text = pa.chunked_array(map(_trimmed, as_text(cells).chunks), pa.string())
    if pc.min(pc.binary_length(text)).as_py() <= max(map(len, markers)):
        text = pc.if_else(is_in(text, markers), None, text)
    return pd.Series(text, dtype="str")


def _trimmed(text: pa.Array) -> pa.Array:
    """Text without padding. If it had none, the copy's memory is free for the next chunk."""
    trimmed = pc.utf8_trim(text, PADDING)
    return text if trimmed.equals(text) else trimmed


def read_categories(name: str, cells: DistinctCells) -> tuple[Column, pd.Categorical, list[Notice]]:
    """Read cells as levels, each named by its commonest variant."""
    markers = missing_markers(name, cells)
    texts = [tidy(text) for text in cells.distinct.to_pylist()]
    uses: Counter[str] = Counter()
    for text, count in zip(texts, cells.counts.tolist(), strict=True):
        if text not in markers:
            uses[text] += count
    keep_case = _case_matters(uses)
    groups: dict[str, list[str]] = {}
    for text in sorted(uses, key=lambda text: (-uses[text], len(text), text.isupper(), text)):
        groups.setdefault(level_key(text, keep_case), []).append(text)
    variants = {group[0]: group for group in groups.values()}
    levels = tuple(sorted(variants, key=natural_key))
    code_of = {text: code for code, level in enumerate(levels) for text in variants[level]}

    notices = []
    if merged := [group for group in groups.values() if len(group) > 1]:
        text = f"In column {quoted(name)}, spellings such as {listed(merged[0], 3)} count as one."
        notices.append(Notice(text, topic="spelling"))
    if keep_case:
        text = f"In column {quoted(name)}, capital and small letters are different levels."
        notices.append(Notice(text, topic="spelling"))
    if "NA" in uses:
        text = f'In column {quoted(name)}, "NA" is read as a code like the others, not as missing.'
        notices.append(Notice(text, topic="spelling"))
    codes = [code_of.get(text, -1) for text in texts]
    column = Column(name, "category", levels, writing=notation.of_levels(levels, cells, codes))
    return column, _categorical(cells, codes, levels), notices


def match_categories(column: Column, cells: DistinctCells) -> tuple[pd.Categorical, list[Notice]]:
    """Read cells by the levels of an earlier file. New levels follow those in the result."""
    code_of = {level: code for code, level in enumerate(column.levels)}
    code_of_key = {level_key(level): code for level, code in code_of.items()}
    levels, codes = list(column.levels), []
    for text in map(tidy, cells.distinct.to_pylist()):
        if text in code_of or text in MISSING:
            codes.append(code_of.get(text, -1))
            continue
        codes.append(code_of_key.setdefault(level_key(text), len(levels)))
        if codes[-1] == len(levels):
            levels.append(text)
    notices = []
    if unseen := int(cells.counts[np.array(codes) >= len(column.levels)].sum()):
        text = (
            f"Column {quoted(column.name)} has {counted(unseen, 'cell')} with a category that "
            f"the tree never saw: {listed(levels[len(column.levels) :], 3)}."
        )
        notices.append(Notice(text, warning=True, topic="unseen"))
    return _categorical(cells, codes, levels), notices


def in_order(
    column: Column, cells: pd.Categorical, order: Sequence[str]
) -> tuple[Column, pd.Categorical]:
    """The same column with ordered levels. `order` must name every level."""
    level_of = {level_key(level): level for level in column.levels}
    named = [text if text in column.levels else level_of.get(level_key(text)) for text in order]
    levels = tuple(dict.fromkeys(level for level in named if level is not None))
    if forgotten := [level for level in column.levels if level not in levels]:
        raise ExplorerError(
            f"The order for column {quoted(column.name)} leaves out {listed(forgotten)}. "
            "List every level, from lowest to highest."
        )
    ordered = cells.reorder_categories(pd.Index(levels, dtype="str"), ordered=True)
    return replace(column, levels=levels, ordered=True), ordered


def _case_matters(uses: Counter[str]) -> bool:
    """Whether case tells levels apart, as in the genotypes Aa and AA when both are common."""
    if any(len(text) > 2 or len(set(text.lower())) > 1 for text in uses):
        return False
    if set("".join(uses).lower()) <= _ANSWERS:
        return False
    commonest = {text.lower(): count for text, count in reversed(uses.most_common())}
    return sum(commonest.values()) < 0.8 * uses.total()


def _categorical(cells: DistinctCells, codes: list[int], levels: Sequence[str]) -> pd.Categorical:
    narrow = np.array(codes, dtype=np.min_scalar_type(-len(levels) - 2))
    return pd.Categorical.from_codes(
        narrow[cells.positions], pd.Index(list(levels), dtype="str"), validate=False
    )

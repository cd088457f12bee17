"""Tells digits that name things from digits that measure them: 01234, 062 and the answers 1,3."""

import re
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from explorer.tables.cells.distinct import DistinctCells, matching

_CODE = r"^(?:0[0-9]+|[0-9]{17,})$"
"""Leading zeros, or more digits than a float64 keeps."""
_CODE_NAME = re.compile(
    r"(?i:code|zip|post|plz|fips|phone|state|county|district|region|store|branch|dep(t|art)|route"
    r"|flight|account|product|item|type|class|categ|group|station|site|family|household|subject|#"
    r"|(?<![a-z])(id|no|nr|num|number|key|sku|cd|pin|ref)(?![a-z]))|[a-z](I[Dd]|No|Num)"
)
_MEASURE_NAME = re.compile(
    r"(?i)humid|temp|speed|pressure|height|weight|length|depth|distance|altitude|amount|price"
    r"|score|direction|percent|%|(?<![a-z])(age|count|qty|day|doy)(?![a-z])"
)
_FEW_CODES = 12
_MOST_OPTIONS = 30
_MOST_BANDS = 25
_OPEN_BAND = re.compile(r"([0-9]+) ?[-–]").fullmatch
_OTHER_BAND = re.compile(r"0|[-–<] ?[0-9]+|[0-9]+ ?(\+|[-–] ?[0-9]+)").fullmatch


def look_like_codes(cells: DistinctCells) -> bool:
    """Whether the column holds strings of digits that no plain number is, such as 01234."""
    if not all(map(str.isalnum, cells.sample)):
        return False
    codes = matching(cells.distinct, _CODE)
    if not codes.any():
        return False
    # One "07" typed among 5, 12 and 130 is a slip: codes are padded to one width.
    lengths = pc.utf8_length(cells.distinct).to_numpy()[cells.filled]
    same_width = cells.counts[cells.filled][lengths == lengths[codes[cells.filled]].max()].sum()
    total = cells.counts[cells.filled].sum()
    slip = cells.counts[codes].sum() <= 0.02 * total and same_width < 0.9 * total
    return bool(lengths.max() > 16 or not slip)


def are_padded_measurements(name: str, cells: DistinctCells) -> bool:
    """Whether digits with leading zeros are amounts all the same, as a logger's 062 is.

    Unless the name decides, amounts are short, many, repeated and close together, and the largest
    needs every digit. They do not count 001, 002, 003 with no gap.
    """
    if _CODE_NAME.search(name) or matching(cells.distinct, "^[0-9]{16}").any():
        return False
    if _MEASURE_NAME.search(name):
        return True
    digits = matching(cells.distinct, "^[0-9]+$")
    count = int(digits.sum())
    if matching(cells.distinct, "^[0-9]{5}").any() or count <= _FEW_CODES:
        return False
    values = np.array(cells.distinct.filter(digits).to_pylist(), dtype=np.int64)
    if not matching(cells.distinct, "^[1-9]").any():
        return False
    numbered = values.min() == 1 and values.max() == count
    return bool(
        not numbered and count <= 0.95 * cells.counts[digits].sum() and np.ptp(values) <= 10 * count
    )


def open_band(cells: DistinctCells) -> str | None:
    """A cell such as 50- that means "50 and over", and is not a ledger's minus 50.

    Bands are few and repeat. Either every cell is one, or just one stands above plain counts.
    """
    count = int(cells.filled.sum())
    if not 1 < count <= _MOST_BANDS or cells.counts[cells.filled].sum() < 2 * count:
        return None
    texts: list[str] = cells.distinct.filter(cells.filled).to_pylist()
    starts = {text: int(found[1]) for text in texts if (found := _OPEN_BAND(text))}
    if not starts:
        return None
    last, others = max(starts, key=starts.__getitem__), [t for t in texts if t not in starts]
    capped = len(starts) == 1 and all(t.isdecimal() and int(t) < starts[last] for t in others)
    return last if capped or all(map(_OTHER_BAND, others)) else None


def are_multi_select(cells: DistinctCells) -> bool:
    """Whether the cells list the options that each person ticked, such as 1,3 and 2.

    Such lists rise, and end in options that others tick alone or first; decimal commas do not.
    """
    listed = re.compile(r"[1-9][0-9]?(, ?[1-9][0-9]?)*").fullmatch
    if not cells.sample or not all(map(listed, cells.sample)):
        return False
    lists = [[int(option) for option in text.split(",")] for text in cells.sample]
    if any(len(options) > 2 for options in lists):
        return True
    seconds = {options[1] for options in lists if options[1:]}
    rising = all(a < b for options in lists for a, b in pairwise(options))
    highest = max(options[0] for options in lists)
    return rising and len(seconds) > 1 and max(seconds) <= min(highest, _MOST_OPTIONS)

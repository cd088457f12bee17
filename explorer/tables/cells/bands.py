"""Finds the order of levels that are bands of a number, such as Under 18, 18-24 and 25+."""

import re
from collections.abc import Sequence
from itertools import pairwise

_MOST_BANDS = 50
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_RANGE = re.compile(r"(?i)[^#-]*#\W?\w?\s*(?:-|–|to)\s*[^#\w-]?#[^#]*|[(\[]#, ?#[)\]]")
"""A band of two numbers, with # for each."""


def band_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from lowest to highest, if all are bands in one unit and none overlap."""
    if not 3 <= len(levels) <= _MOST_BANDS:
        return None
    spans, shapes = {}, []
    for level in levels:
        text = level if level[:1] in "([" else _THOUSANDS.sub("", level)
        numbers, shape = [float(n) for n in _NUMBER.findall(text)], _NUMBER.sub("#", text)
        if len(numbers) == 2 and numbers[0] < numbers[1] and _RANGE.fullmatch(shape):
            shapes.append(shape.replace(" ", ""))
        elif len(numbers) != 1 or "-#" in shape:
            return None
        spans[level] = numbers[0], numbers[-1]
    if len(shapes) < max(2, len(levels) - 3) or len(set(shapes)) > 1:
        return None
    order = sorted(levels, key=spans.__getitem__)
    for (low, top), (bottom, high) in pairwise(map(spans.__getitem__, order)):
        # A lone number may be in another unit, as "1M+" is beside "100K-500K", unless it adjoins.
        is_adrift = (low == top or bottom == high) and bottom - top > 1
        if top > bottom or low == high or is_adrift:
            return None
    return order

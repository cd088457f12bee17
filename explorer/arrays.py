"""Type aliases for the NumPy arrays that every layer passes around, and small functions of them."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def ratio(part: np.ndarray, whole: np.ndarray | int) -> Floats:
    """`part / whole`, and NaN where the whole is nothing."""
    return part / np.where(np.asarray(whole) != 0, whole, np.nan)


def thinned(rows: Ints, most: int) -> Ints:
    """A sample of `rows` that is the same every time, or all if that is not many more."""
    return rows[sampled(len(rows), most)]


@lru_cache(maxsize=64)
def sampled(count: int, most: int) -> Ints:
    """The positions that `thinned` keeps of so many rows. Read-only."""
    if count <= most * 1.25:
        kept = np.arange(count)
    else:
        kept = np.sort(np.random.default_rng(0).choice(count, most, replace=False))
    kept.setflags(write=False)
    return kept


def in_sorted(rows: Ints, rising: Ints) -> Bools:
    """`np.isin` for a long sorted list, without reading all of it."""
    return np.searchsorted(rising, rows, "right") > np.searchsorted(rising, rows, "left")


def common_values(few: Ints, many: Ints) -> Ints:
    """As `np.intersect1d`, which spends a second hashing each million of `many`."""
    return np.unique(few[np.isin(few, many)])

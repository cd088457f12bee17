"""Type aliases for the NumPy arrays that every layer passes around, and small functions of them."""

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
    if len(rows) <= most * 1.25:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]


def in_sorted(rows: Ints, rising: Ints) -> Bools:
    """`np.isin` for a long sorted list, without reading all of it."""
    return np.searchsorted(rising, rows, "right") > np.searchsorted(rising, rows, "left")


def common_values(few: Ints, many: Ints) -> Ints:
    """As `np.intersect1d`, which spends a second hashing each million of `many`."""
    return np.unique(few[np.isin(few, many)])

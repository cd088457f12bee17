"""Points drawn by hand, encoded compactly enough that a link always carries them.

A point is three digits in base 62, for the number (class * STEPS + x) * STEPS + y, where x and y
count half units from 0. Links hold this encoding, so it must never change.
"""

import string

import numpy as np
import pandas as pd

from explorer.arrays import Ints
from explorer.schema import Column, ExplorerError
from explorer.tables.table import Reading, Table

DRAWN = "drawn"
"""The `dataset` setting of a drawing."""
CLASSES = ("A", "B", "C", "D")
SIDE = 100
STEPS = 2 * SIDE + 1
MAX_POINTS = 2_000
"""Their link stays within the 8 KB that web proxies commonly accept."""

_DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase
_PLACES = len(_DIGITS) ** np.array([2, 1, 0])
_SHAPE = (len(CLASSES), STEPS, STEPS)


def encode_points(points: Ints) -> str:
    """Encode rows of class, x and y, with x and y in steps, as text."""
    numbers = np.ravel_multi_index(tuple(points.T), _SHAPE)
    return "".join(_DIGITS[digit] for digit in (numbers[:, None] // _PLACES % len(_DIGITS)).flat)


def points_of(drawing: str) -> Ints:
    """Decode a drawing as rows of class, x and y."""
    if len(drawing) > len(_PLACES) * MAX_POINTS:
        raise ExplorerError(f"The drawing has more than {MAX_POINTS:,} points, which is the limit.")
    try:
        digits = np.array([_DIGITS.index(digit) for digit in drawing], dtype=np.int64)
        numbers = digits.reshape(-1, len(_PLACES)) @ _PLACES
        return np.column_stack(np.unravel_index(numbers, _SHAPE))
    except ValueError:
        raise ExplorerError("The drawing is damaged. Its link may have been cut short.") from None


def drawn_table(drawing: str) -> Table:
    classes, x, y = points_of(drawing).T
    if not len(classes):
        raise ExplorerError("The drawing has no points yet. Add some on the Data page.")
    # Earlier classes stay even with no points, so that each class keeps its colour.
    levels = CLASSES[: classes.max() + 1]
    labels = pd.Categorical.from_codes(classes, pd.Index(levels))
    frame = pd.DataFrame({"x": x / 2, "y": y / 2, "class": labels})
    columns = Column("x"), Column("y"), Column("class", "category", levels)
    return Table("drawing", frame, columns, reading=Reading(target="class"))

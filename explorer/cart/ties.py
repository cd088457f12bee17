"""The split search's rule for equal gains, for everything that explains its choices."""

from typing import Any

from explorer.arrays import Floats
from explorer.cart.constants import TIE


def ties(gain: float | Floats, best: float | Floats, impurity: float | Floats) -> Any:
    """Whether each gain is as good as `best`, at a node of this impurity.

    A gain is none at all where 0 ties with it.
    """
    return gain >= best - TIE * impurity

"""Presentation mode: large type and a full-width tree, for a projector."""

from dataclasses import dataclass

from explorer.settings import option
from explorer.ui.session import state

LARGE = 1.4
"""presenting.css enlarges the rest to match."""


@dataclass(frozen=True)
class Presentation:
    present: bool = option(False, "large type and a full-width tree")


def presenting() -> bool:
    return state.options(Presentation).present


def text_scale() -> float:
    """By how much figures enlarge their text."""
    return LARGE if presenting() else 1.0

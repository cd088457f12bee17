"""Presentation mode: large type and a full-width tree, for a projector."""

from explorer.ui.session import state
from explorer.ui.session.options import Presentation

LARGE = 1.4
"""presenting.css enlarges the rest to match."""


def presenting() -> bool:
    return state.options(Presentation).present


def text_scale() -> float:
    """By how much figures enlarge their text."""
    return LARGE if presenting() else 1.0


def scaled_height(height: int | str) -> int | str:
    """A figure's height in pixels, grown with its text. A CSS length already follows the window."""
    return round(height * text_scale()) if isinstance(height, int) else height

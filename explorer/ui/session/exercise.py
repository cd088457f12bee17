"""What an exercise link hides."""

from explorer.figures.tree.cards import Detail
from explorer.ui.session import state
from explorer.ui.session.options import Exercise, SplitsView

LONGEST_PROMPT = 300


def hidden_details() -> frozenset[Detail]:
    return frozenset(state.options(Exercise).hide_details)


def hides(control: str) -> bool:
    return control in state.options(Exercise).hide_controls


def building_blind() -> bool:
    """Whether the student starts from an empty root, and has not asked for CART's answer."""
    return state.options(SplitsView).answer == "hidden"


def in_exercise() -> bool:
    return state.options(Exercise) != Exercise() or building_blind()

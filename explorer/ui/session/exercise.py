"""What an exercise link hides. Links keep these spellings for ever: see docs/links.md."""

from dataclasses import dataclass
from typing import Literal

from explorer.figures.tree.cards import Detail
from explorer.settings import option
from explorer.ui.session import state

Control = Literal[
    "data",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "criterion",
    "test_rows",
    "more_limits",
]
LONGEST_PROMPT = 300


@dataclass(frozen=True)
class Exercise:
    prompt: str = option("", "what the students are asked to do")
    hide_controls: tuple[Control, ...] = option((), "the sidebar's controls that are left out")
    hide_details: tuple[Detail, ...] = option((), "the parts of every node that are left out")


def hidden_details() -> frozenset[Detail]:
    return frozenset(state.options(Exercise).hide_details)


def hides_a_limit() -> bool:
    """Whether any control of how the tree grows is hidden."""
    return bool(set(state.options(Exercise).hide_controls) - {"data", "test_rows"})


def hides(control: str) -> bool:
    return control in state.options(Exercise).hide_controls

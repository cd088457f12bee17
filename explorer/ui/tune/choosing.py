"""Applying a search's result to the visitor's settings."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from explorer.experiments import tune
from explorer.experiments.tune import Search
from explorer.experiments.wording import choices_text, score_text
from explorer.figures.tune.curves import BEST, SIMPLEST
from explorer.schema import CRITERIA, criteria_for
from explorer.settings import NO_LIMITS, Settings
from explorer.ui.session import state
from explorer.ui.widgets.messages import escape_markdown


def applicable(choices: dict[str, Any]) -> dict[str, Any]:
    """A search's choices without regression's criterion, so the one for classes is kept."""
    if "criterion" in choices and len(criteria_for(CRITERIA[choices["criterion"]].task)) == 1:
        return {name: value for name, value in choices.items() if name != "criterion"}
    return choices


def apply_cell(found: Search, cell: int) -> None:
    """Make one cell of a search the visitor's settings."""
    if 0 <= cell < len(found.scores.test):
        state.change(**applicable(found.choices(cell)))


def choice_buttons(found: Search, best: int, simplest: int, name: Callable[[int], str]) -> None:
    """Draw buttons that apply the best cell and the simplest. `name` describes a cell."""
    for mark, title, cell in ((BEST, "Best", best), (SIMPLEST, "Simplest", simplest)):
        score = score_text(found.scores.scorer, found.scores.mean[cell])
        label = f"{mark} {title}: {name(cell)} ({score})"
        st.button(label, key=f"tune_{title}", on_click=apply_cell, args=(found, cell))


def doubt(found: Search) -> None:
    """Say so if the marks of best and simplest pick among trees that may only be guessing."""
    if not found.beats_guessing.any():
        guess = score_text(found.scores.scorer, found.guess.mean())
        text = escape_markdown(f"No tree here clearly beats guessing, which scores {guess}.")
        st.markdown(f":orange[:material/warning:] {text}")


def other_limits(
    settings: Settings,
    found: Search,
    start: str = "Every tree here also has",
    action: str = "Lift these limits",
) -> None:
    """Name the limits that the search did not vary, with a button that lifts them."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if limits := tune.limits_in_force(settings, besides=list(found.axes)):
            st.markdown(escape_markdown(f"{start} {choices_text(limits)}."), width="content")
            lifted = {name: NO_LIMITS[name] for name in limits}
            st.button(action, on_click=state.change, kwargs=lifted)

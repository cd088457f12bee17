"""The line that says which column was guessed to be the target, and offers the next likeliest."""

from functools import partial

import streamlit as st

from explorer.problem.dataset import guessed_targets
from explorer.problem.targets import is_guessed
from explorer.text import quoted
from explorer.ui.data.choices import choose_target
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.exercise import hides
from explorer.ui.widgets.messages import escape_markdown

OFFERED = 3


def target_guess() -> None:
    """Draw the guess, until the visitor keeps it or chooses a target."""
    table = current.table()
    slot = st.container(key="target_guess")
    if state.settings().target is not None or hides("data") or not is_guessed(table):
        return
    weight = state.settings().weight
    first, *others = remember(table, ("targets", weight), lambda: guessed_targets(table, weight))
    if not others:
        return
    names = [column.name for column in table.columns]
    with slot.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key="remark_target"
    ):
        said = f"The tree predicts {quoted(first, 40, names)}, which is a guess."
        st.markdown(f":material/target: {escape_markdown(said)}", width="stretch")
        for place, name in enumerate(others[:OFFERED]):
            choose = partial(state.apply, choose_target, name)
            label = escape_markdown(f"Predict {quoted(name, 20, names)}")
            st.button(label, key=f"other_target_{place}", on_click=choose, size="small")
        keep = partial(state.change, target=first)
        st.button("Keep it", key="keep_target", type="tertiary", on_click=keep, size="small")

"""The visitor's corrections to how their table is read."""

from functools import partial

import streamlit as st

from explorer.settings import Settings, settings_at
from explorer.tables.table import Table
from explorer.ui.data import choices
from explorer.ui.data.switching import read_as
from explorer.ui.session import current, state
from explorer.ui.session.work import PASTED
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.reading_form import ReadingForm

READING_FORM = ReadingForm(Settings, partial(state.apply, read_as))
FILE_SETTINGS = [s for s in settings_at("read") if s.name not in ("percent", "kinds", "orders")]
LAYOUT = ("encoding", "header", "sheet", "decimal", "date-order")
"""The topics of notices that the form answers."""


def reading_controls(table: Table | None) -> None:
    """Draw the reading form, if the data comes from a file. It is folded after a clean read."""
    settings = state.settings()
    if file := current.file_of(settings.dataset):
        chosen = any(getattr(settings, s.name) != s.default for s in FILE_SETTINGS)
        doubtful = table is None or any(n.warning or n.topic in LAYOUT for n in table.raw.notices)
        with st.expander("How the file is read", chosen or doubtful, type="compact"):
            READING_FORM.draw(file, table, pasted=settings.dataset == PASTED)


def corrections() -> None:
    """List what was chosen for single columns, each with a way back."""
    settings = state.settings()
    undoing = [
        (f"{name} as {kind}", partial(state.apply, choices.set_kinds, {name: None}))
        for name, kind in settings.kinds
    ]
    undoing += [
        (f"{name} in order", partial(state.apply, choices.set_order, name, ()))
        for name, _ in settings.orders
    ]
    if (settings.features, settings.all_but) != (None, None):
        undoing.append(("Which are used", partial(state.change, **choices.USUAL_FEATURES)))
    # Its room is always kept, so that a first tick in the table below does not move the table.
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key="corrections"
    ):
        title = f"Your {'other ' if settings.derive else ''}changes to columns:"
        st.caption(title if undoing else "&nbsp;", width="content")
        for place, (what, remove) in enumerate(undoing):
            st.button(
                escape_markdown(what),
                key=f"correction_{place}",
                icon=":material/close:",
                help="Remove this choice",
                on_click=remove,
                size="small",
            )

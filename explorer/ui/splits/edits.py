"""Changing the tree by hand, and the line on every page that says so."""

from contextlib import suppress

import streamlit as st

from explorer.schema import ExplorerError
from explorer.settings import Edit
from explorer.ui.session import current, state
from explorer.ui.widgets.messages import escape_markdown, show_notices


def add_edit(edit: Edit) -> None:
    """Append an edit to the settings, unless it repeats the last."""
    edits = state.settings().edits
    if edits[-1:] != (edit,):
        state.change(edits=(*edits, edit))


def edited_banner(page: str) -> None:
    """Say that the tree has been edited, and offer the way back."""
    quiet = page == "splits" and state.work().splits.mode == "build"  # It has its own buttons.
    if not state.settings().edits:
        return
    # The page has reported the error.
    with suppress(ExplorerError):
        notices = current.run().edit_notices
        if notices and not quiet:
            row = {"horizontal": True, "vertical_alignment": "center", "key": "edited"}
            with st.container(**row):  # type: ignore[arg-type]
                said = notices[0].text if not notices[0].warning else "This link has edits."
                st.markdown(f":material/edit: **{escape_markdown(said)}**", width="stretch")
                reset = {"on_click": state.change, "kwargs": {"edits": ()}}
                st.button("Back to CART's tree", type="tertiary", **reset)  # type: ignore[arg-type]
        show_notices(notice for notice in notices if notice.warning)

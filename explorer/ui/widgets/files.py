"""A visitor's model file and new rows. Each stays until it is replaced or put away."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from explorer.cart.model import Model
from explorer.exports.model_reader import from_json
from explorer.tables.formats.registry import READABLE
from explorer.ui.session.current import drop_upload, hold_upload, upload
from explorer.ui.widgets.messages import escape_markdown, plain_errors
from explorer.ui.widgets.uploads import upload_box

MODEL, NEW_ROWS = "model_file", "new_rows"


def file_picker(
    label: str, slot: str, away_label: str, on_take: Callable[[], None] | None = None
) -> None:
    """Draw an upload box or, once it has a file, its name and a button to put it away."""

    def take(name: str, data: bytes) -> None:
        hold_upload(name, data, slot, room=1)
        if on_take:
            on_take()

    if file := upload(slot):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: {escape_markdown(file.name)}", width="content")
            st.button(away_label, on_click=partial(drop_upload, slot))
    else:
        upload_box(label, f"{slot}_box", take, None if slot == MODEL else READABLE)


def loaded_model() -> Model | None:
    """The model from a model file. One that cannot be read is explained, and not used."""
    if file := upload(MODEL):
        with plain_errors():
            return file.cache.get("model", lambda: from_json(file.data, file.name))
        st.caption("This page is using the sidebar's tree instead.")
    return None

"""The upload box through which every file of a visitor's arrives."""

from collections.abc import Callable

import streamlit as st
from streamlit.typing import UploadedFile

from explorer.schema import ExplorerError
from explorer.tables.formats.registry import READABLE
from explorer.ui import compat
from explorer.ui.session import state
from explorer.ui.widgets.messages import escape_markdown


def upload_box(
    label: str, key: str, take: Callable[[str, bytes], None], formats: str | None = READABLE
) -> None:
    """Draw an upload box that gives `take` a file's name and bytes, and shows its refusal.

    The box then empties. Left full, Streamlit would copy its file on every run, and the browser
    would remove that file before sending another, which may yet be refused.
    """
    turn = state.visit().files_taken.get(key, 0)
    box_key = f"{key}.{turn}"

    def receive() -> None:
        file = st.session_state[box_key]
        # A browser that has not yet heard of the new box may name a file already taken.
        if not isinstance(file, UploadedFile):
            return
        state.visit().files_taken[key] = turn + 1
        compat.discard_upload(file.file_id)
        try:
            take(file.name, file.getvalue())
        except ExplorerError as error:
            state.visit().upload_problems[key] = str(error)

    with st.container(key=key, gap="xsmall"):
        st.file_uploader(label, key=box_key, on_change=receive, help=formats)
        if problem := state.visit().upload_problems.pop(key, None):
            st.error(escape_markdown(problem))

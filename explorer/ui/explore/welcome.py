"""The line that tells a newcomer what this is."""

from pathlib import Path

import streamlit as st

from explorer.ui.session import state
from explorer.ui.session.presenting import presenting

LEARN_PAGE = Path(__file__).parent.with_name("pages") / "learn.py"


def welcome() -> None:
    """Say what this is and point to Learn, until the visitor leaves the opening table."""
    if not state.visit().work.opening or presenting():
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="welcome"):
        st.markdown(
            "A decision tree predicts one column of a table by asking about the others. "
            "Try it here, or upload your own.",
            width="content",
        )
        st.page_link(
            LEARN_PAGE, label="New to trees? Start with **Learn**", icon=":material/school:"
        )

"""Lessons have choices of their own. The visitor's are set aside meanwhile, and come back."""

import streamlit as st

from explorer.ui.session import state
from explorer.ui.session.options import Presentation
from explorer.ui.splits.node import TRIAL

FORM = "predict_form"
SET_ASIDE = ("visit", TRIAL, FORM)
"""What the session holds twice: once for the lessons, and once for every other page."""


def read_url(learning: bool) -> None:
    """Switch between the lessons' choices and the visitor's own, then follow the URL."""
    session = st.session_state
    if session.setdefault("learning", learning) == learning:
        state.read_url()
        return
    shown, waiting = state.options(Presentation), session.get("set aside", {})
    session["set aside"] = {key: session.pop(key) for key in SET_ASIDE if key in session}
    session.update(waiting | {"learning": learning})
    state.read_url()
    state.change(Presentation, **vars(shown))

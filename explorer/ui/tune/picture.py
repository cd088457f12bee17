"""The visitor's tree or its regions, beside the scores."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from explorer.ui.components import follow
from explorer.ui.session import state
from explorer.ui.session.options import TuneView
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.regions import regions_view
from explorer.ui.widgets.views import selectable_tree

PICTURES = {"falling": "What falls", "tree": "Your tree", "regions": "Its regions"}
TREE_HEIGHT = "clamp(320px, 100vh - 335px, 760px)"


def picture_control(offered: Collection[str]) -> str:
    """Draw the choice among the `offered` pictures, and return the one to show."""
    chosen = state.options(TuneView).show
    shown = chosen if chosen in offered else "tree"
    look: dict[str, Any] = {
        "format_func": PICTURES.get,
        "required": True,
        "label_visibility": "collapsed",
    }
    bind(st.segmented_control, "Show", "show", TuneView, shown=shown, options=[*offered], **look)
    return shown


def your_tree() -> None:
    """Show the visitor's tree or its regions, as they chose."""
    if state.options(TuneView).show == "regions":
        regions_view()
    else:
        follow(selectable_tree, "tuned", height=TREE_HEIGHT)

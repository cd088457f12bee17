"""Views of the visitor's tree that several pages show, each fit to pass to `follow`."""

from contextlib import nullcontext
from typing import Any

import streamlit as st

from explorer.evaluation.choices import Metric
from explorer.experiments.trust import stability_lines
from explorer.figures.explore import details, scores
from explorer.figures.tree.scene import Frame
from explorer.ui.components import html_view, tree_view
from explorer.ui.components.card_menu import resamples, with_card_choices
from explorer.ui.session import ahead, current, exercise, state
from explorer.ui.session.cache import remember
from explorer.ui.widgets.focus import focus_of
from explorer.ui.widgets.stability import recurrences, stability_asked


def headline(key: str, also: Metric | None = None) -> None:
    """Show the headline scores. Cross-validating them can take long enough to need a spinner."""
    run = current.run()
    with st.spinner("Cross-validating…") if run.deals and not ahead.take.get() else nullcontext():
        html = scores.headline(run, also)
    html_view(html, key)


def selectable_tree(key: str, **look: Any) -> None:
    """Show the tree with the selection lit. `look` goes to `tree_view`."""
    run = current.run()
    focus = focus_of(run)
    # The leaves behind a cell of the matrix would tell what they answer.
    marked = () if exercise.hidden_details() else focus.leaves(run)
    if resamples() and stability_asked():
        look["extra"] = stability_lines(run, recurrences(run, "Resampling each split"))
    tree_view(run, key, selected=focus.node, on_select=state.select, marked=marked, **look)


def node_panel() -> None:
    """Show the selected node's rule and rows."""
    run = current.run()
    node, row = current.selected_node(run), current.selected_row(run)
    shown = node, row, with_card_choices(Frame()).plain
    panel = remember(run, ("panel", *shown), lambda: details.node_panel(run, *shown))
    html_view(panel, "panel")

"""Explore: the tree, its regions and its scores, linked by one selection."""

import streamlit as st

from explorer.figures.explore import details, scores
from explorer.ui.components import html_view, tree_view
from explorer.ui.components.tree import FULL_HEIGHT
from explorer.ui.data.guess import target_guess
from explorer.ui.data.notices import first_warning, notes_button
from explorer.ui.data.views import data_glance
from explorer.ui.explore.views import TABS, rows_view, scores_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import ExploreTab
from explorer.ui.session.presenting import presenting
from explorer.ui.widgets.focus import focus_of
from explorer.ui.widgets.regions import TREE, regions_view
from explorer.ui.widgets.tabs import linked_tab

with st.container(gap="xsmall"):
    run = current.run()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        html_view(scores.headline(run), "scores")
        notes_button(run.study.problem.notices)
    target_guess()
    first_warning(run.study.problem.notices)
focus = focus_of(run)

left, right = (st.container(), st.container()) if presenting() else st.columns([5, 3])
with left:
    tree_view(
        run,
        TREE,
        selected=focus.node,
        on_select=state.select,
        marked=focus.leaves(run),
        height=FULL_HEIGHT,
    )
with right.container(gap="xsmall"):
    with st.container(gap="xsmall"):
        regions_view(run, focus)
    panel = remember(
        run,
        ("panel", focus.node, focus.row),
        lambda: details.node_panel(run, focus.node, focus.row),
    )
    html_view(panel, "panel")

with st.container(key="node_rows", gap="xsmall"):
    if focus.node and not focus.cell:
        rows_view(run, run.rows_through(focus.node), "in the selected node")

name, tab = linked_tab(TABS, "explore", ExploreTab)
with tab:
    if name == "scores":
        scores_view(run, focus)
    elif name == "importance":
        html_view(scores.importance_bars(run), "importance")
    else:
        data_glance()

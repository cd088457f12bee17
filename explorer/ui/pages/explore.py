"""Explore: the tree, its regions and its scores, linked by one selection."""

import streamlit as st

from explorer.ui.components import follow
from explorer.ui.components.tree import FULL_HEIGHT
from explorer.ui.data.guess import target_guess
from explorer.ui.data.notices import first_warning, notes_button
from explorer.ui.explore import views
from explorer.ui.explore.trust import trust_view
from explorer.ui.explore.welcome import welcome
from explorer.ui.session import current, redraw, state
from explorer.ui.session.options import ExploreTab, Selection
from explorer.ui.session.presenting import presenting
from explorer.ui.widgets.focus import focus_of
from explorer.ui.widgets.regions import TREE, regions_view
from explorer.ui.widgets.stability import stability_asked
from explorer.ui.widgets.tabs import linked_tab
from explorer.ui.widgets.views import headline, selectable_tree

with st.container(gap="xsmall"):
    welcome()
    run = current.run()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        follow(headline, "scores")
        notes_button(run.study.problem.notices)
    target_guess()
    first_warning(run.study.problem.notices)
focus = focus_of(run)

left, right = (st.container(), st.container()) if presenting() else st.columns([5, 3])
with left:
    follow(selectable_tree, TREE, height=FULL_HEIGHT)
with right.container(gap="xsmall"):
    with st.container(gap="xsmall"):
        regions_view(below=views.matrix_height(run))
    views.below_regions(run, focus)

with st.container(key="node_rows", gap="xsmall"):
    if focus.node and not focus.cell:
        views.rows_view(run, run.rows_through(focus.node), "in the selected node")

name, tab = linked_tab(views.TABS, "explore", ExploreTab)
with tab:
    if name == "scores":
        views.scores_view(run, focus)
    elif name == "importance":
        follow(views.importance)
    else:
        trust_view(run)

if name != "trust" and state.options(Selection) == Selection() and not stability_asked():
    redraw.allow()

"""Tune: find the size of tree that does best on rows that it has not seen."""

import streamlit as st

from explorer.figures.explore import scores
from explorer.ui.components import html_view
from explorer.ui.session import current
from explorer.ui.tune import views
from explorer.ui.widgets.tabs import linked_tab

run = current.run()
html_view(scores.headline(run), "tuned_scores")
with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        asked = st.button("Find a good tree", type="primary", icon=":material/auto_awesome:")
        validation = views.validation_controls(run)
        with st.container(key="finding"):
            views.finding(validation)
    if asked:
        views.find_a_good_tree(run, validation)

name, tab = linked_tab(views.TABS, "tune", views.TuneView)
with tab:
    if name == "depth":
        views.depth_view(run, validation)
    elif name == "pruning":
        views.pruning_view(run, validation)
    else:
        views.map_view(run, validation)

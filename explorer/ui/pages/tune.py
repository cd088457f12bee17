"""Tune: find the size of tree that does best on rows that it has not seen."""

import streamlit as st

from explorer.figures.explore import scores
from explorer.ui import current, tuning
from explorer.ui.components import html_view
from explorer.ui.tabs import linked_tab

run = current.run()
html_view(scores.headline(run), "tuned_scores")
with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        asked = st.button("Find a good tree", type="primary", icon=":material/auto_awesome:")
        checking = tuning.checking_controls(run)
        with st.container(key="finding"):
            tuning.finding(checking)
    if asked:
        tuning.find_a_good_tree(run, checking)

name, tab = linked_tab(tuning.TABS, "tune", tuning.TuneView)
with tab:
    if name == "depth":
        tuning.depth_view(run, checking)
    elif name == "pruning":
        tuning.pruning_view(run, checking)
    else:
        tuning.map_view(run, checking)

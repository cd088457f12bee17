"""Tune: find the size of tree that does best on rows that it has not seen."""

import streamlit as st

from explorer.figures.explore import scores
from explorer.ui.components import html_view
from explorer.ui.session import current
from explorer.ui.session.options import TuneView
from explorer.ui.tune.search import find_a_good_tree, finding, validation_controls
from explorer.ui.tune.views import TABS, depth_view, map_view, pruning_view
from explorer.ui.widgets.tabs import linked_tab

run = current.run()
html_view(scores.headline(run), "tuned_scores")
with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        asked = st.button("Find a good tree", type="primary", icon=":material/auto_awesome:")
        validation = validation_controls(run)
        with st.container(key="finding"):
            finding(validation)
    if asked:
        find_a_good_tree(run, validation)

name, tab = linked_tab(TABS, "tune", TuneView)
with tab:
    if name == "depth":
        depth_view(run, validation)
    elif name == "pruning":
        pruning_view(run, validation)
    else:
        map_view(run, validation)

"""Tune: find the size of tree that does best on rows that it has not seen."""

import streamlit as st

from explorer.ui.components import follow
from explorer.ui.session import current
from explorer.ui.session.options import TuneView
from explorer.ui.tune.search import find_a_good_tree, finding, validation_controls, validation_of
from explorer.ui.tune.views import TABS, depth_view, leaves_view, map_view, pruning_view
from explorer.ui.widgets.tabs import linked_tab
from explorer.ui.widgets.views import headline

run = current.run()
validation = validation_of(run)
follow(headline, "tuned_scores", validation.score)
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    icon = ":material/auto_awesome:"
    st.button("Find a good tree", type="primary", icon=icon, on_click=find_a_good_tree)
    validation_controls(run, validation)
    with st.container(key="finding", horizontal=True, vertical_alignment="center", wrap=False):
        finding(run, validation)

name, tab = linked_tab(TABS, "tune", TuneView)
with tab:
    if name == "depth":
        depth_view(run, validation)
    elif name == "leaves":
        leaves_view(run, validation)
    elif name == "pruning":
        pruning_view(run, validation)
    else:
        map_view(run, validation)

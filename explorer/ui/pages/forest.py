"""Forest: many unsteady trees, and the steadier answer that they give together."""

from dataclasses import replace

import streamlit as st

from explorer.figures.forest.panels import forest_headline
from explorer.ui.components import html_view
from explorer.ui.forest.growing import caveats, chosen_limits, forest_controls, forest_of
from explorer.ui.forest.views import (
    TABS,
    importance_view,
    instability_view,
    regions_view,
    tree_count_view,
    vote_view,
)
from explorer.ui.session import current, state
from explorer.ui.session.options import ForestView
from explorer.ui.widgets.tabs import linked_tab

run = current.run(replace(state.settings(), edits=()))
top = st.container(gap="xsmall")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    forest_controls(run)
forest = forest_of(run, chosen_limits(run))
with top:
    html_view(forest_headline(forest), "forest_scores")
    caveats(forest)

name, tab = linked_tab(TABS, "forest", ForestView)
with tab:
    if name == "regions":
        regions_view(forest)
    elif name == "growth":
        tree_count_view(forest)
    elif name == "vote":
        vote_view(forest)
    elif name == "instability":
        instability_view(forest)
    else:
        importance_view(forest)

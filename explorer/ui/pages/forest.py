"""Forest: many unsteady trees, and the steadier answer that they give together."""

from dataclasses import replace

import streamlit as st

from explorer.figures.forest.panels import forest_headline
from explorer.ui.components import html_view
from explorer.ui.forest import views
from explorer.ui.session import current, state
from explorer.ui.widgets.tabs import linked_tab

run = current.run(replace(state.settings(), edits=()))
top = st.container(gap="xsmall")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    views.forest_controls(run)
forest = views.forest_of(run)
with top:
    html_view(forest_headline(forest), "forest_scores")
    views.caveats(forest)

name, tab = linked_tab(views.TABS, "forest", views.ForestView)
with tab:
    if name == "regions":
        views.regions_view(forest)
    elif name == "growth":
        views.growth_view(forest)
    elif name == "vote":
        views.vote_view(forest)
    elif name == "instability":
        views.instability_view(forest)
    else:
        views.importance_view(forest)

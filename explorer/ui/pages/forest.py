"""Forest: many unsteady trees, and the steadier answer that they give together."""

from dataclasses import replace

import streamlit as st

from explorer.evaluation.choices import Validation
from explorer.figures.forest.panels import forest_headline
from explorer.ui.components import html_view
from explorer.ui.forest.growing import caveats, chosen_limits, forest_controls, forest_of
from explorer.ui.forest.views import (
    TABS,
    bagging_view,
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
metric = state.options(Validation).score
with top:
    html_view(forest_headline(forest.scored_by(metric)), "forest_scores")
    caveats(forest)

name, tab = linked_tab(TABS, "forest", ForestView)
with tab:
    if name == "regions":
        regions_view(forest)
    elif name == "growth":
        tree_count_view(forest.scored_by(metric))
    elif name == "bagging":
        bagging_view(forest, metric)
    elif name == "vote":
        vote_view(forest)
    elif name == "instability":
        instability_view(forest)
    else:
        importance_view(forest)

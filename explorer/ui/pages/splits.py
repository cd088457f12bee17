"""Splits: why a node asks what it asks, the tree growing, and a tree of your own."""

import streamlit as st

from explorer.figures.splits.reasons import node_story
from explorer.ui.components import html_view, tree_view
from explorer.ui.components.splits import growth_view
from explorer.ui.session import current, state
from explorer.ui.session.exercise import building_blind
from explorer.ui.session.options import SplitsView
from explorer.ui.splits import building
from explorer.ui.splits.multiway import multiway_view
from explorer.ui.splits.node import survey_selected_node
from explorer.ui.splits.views import (
    MODES,
    arithmetic_view,
    candidates_view,
    ranking_view,
    unit_control,
)
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.regions import axis_controls

hidden = building_blind()
run = current.run()
top = st.container(horizontal=True, gap="xsmall", vertical_alignment="center")
with top:
    mode = bind(
        st.segmented_control,
        "View",
        "mode",
        SplitsView,
        shown="build" if hidden else state.options(SplitsView).mode,
        options=["build"] if hidden else list(MODES),
        format_func=MODES.get,
        required=True,
        label_visibility="collapsed",
    )
    st.space("stretch")

if mode == "grow":
    with top.container(width=470):
        features = axis_controls(run)
    with top:
        unit_control(run)
    plane = current.plane(run, features)
    growth_view(run, plane, "growth")
else:
    at = survey_selected_node(run, hidden)
    with top:
        if mode == "build":
            building.restart_buttons(hidden)
        else:
            st.caption("Click a node, then drag the handle to try other splits.", width="content")
        unit_control(run)
    left, right = st.columns(2)
    with left.container(gap="xsmall"):
        tree_view(
            run,
            "splits_tree",
            selected=at.node,
            on_select=state.select,
            marked=[node for path in run.forced if (node := run.tree.find(path)) is not None],
            height="clamp(300px, 100vh - 410px, 640px)",
            unit=at.unit,
        )
        with st.container(gap="xsmall"):
            if mode == "build":
                building.scoreboard(run, hidden)
        ranking_view(at)
        below_ranking = st.container()
    with right.container(gap="xsmall"):
        html_view(node_story(run, at.node, at.ranking, at.unit), "story")
        building.split_editor(at)
        if mode == "build":
            with st.container(horizontal=True, gap="xsmall"):
                building.node_buttons(at)
        arithmetic_view(at)
    multiway_view(at, below_ranking)
    candidates_view(at)

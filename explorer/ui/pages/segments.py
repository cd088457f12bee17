"""Segments: the tree's leaves as groups to act on."""

import streamlit as st

from explorer.figures.explore import scores
from explorer.ui.components import html_view
from explorer.ui.segments.interest import class_of_interest
from explorer.ui.segments.rules import rules
from explorer.ui.session import current
from explorer.ui.session.options import SegmentsView
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.tabs import linked_tab

run = current.run()
titles = {"rules": "Rules"}
with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    with st.container():
        html_view(scores.headline(run), "headline")
    if run.model.task == "classification":
        titles["class-of-interest"] = "Class of interest"
        bind(
            st.toggle,
            "Merge leaves",
            "merge_leaves",
            help="Joins sibling leaves that predict alike: in the drawing, the rules and every "
            "export. Predictions stay the same, and probabilities are pooled.",
        )

name, tab = linked_tab(titles, "segments", SegmentsView)
with tab:
    if name == "rules":
        rules(run)
    else:
        class_of_interest(run)

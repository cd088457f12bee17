"""The view of a category split with one branch for each value."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.explain.multiway import multiway_arithmetic, multiway_scores
from explorer.figures.splits.multiway import multiway_story, multiway_table
from explorer.figures.splits.reasons import arithmetic_table
from explorer.ui.components import html_view
from explorer.ui.session.cache import remember
from explorer.ui.splits.node import NodeSurvey, try_edit


def multiway_view(at: NodeSurvey, lead: DeltaGenerator | None = None) -> None:
    """Give the gain and gain ratio of ID3 and C4.5, if a category is on trial at a mixed node.

    With a `lead`, the opening sentence goes there and the arithmetic beside the table.
    """
    rows, feature, columns = at.node_rows, at.feature, at.run.tree.columns
    applies = columns[feature].kind == "category" and rows.data.n_classes and rows.impurity
    if at.ranking is None or not applies:
        return
    scores = remember(at.run, ("multiway", at.node), lambda: multiway_scores(rows))
    if feature not in scores:
        return
    box = st.container(border=lead is not None)
    left, right = (box, box) if lead is None else box.columns(2)
    with lead or box:
        html_view(multiway_story(rows, feature, scores[feature], at.unit), "multiway_story")
    with left:
        html_view(
            multiway_table(rows, scores, feature, at.unit),
            "multiway",
            lambda pick: try_edit((at.path, "", columns[int(pick)].name, ())),
        )
    with right:
        html_view(arithmetic_table(multiway_arithmetic(rows, feature, at.unit)), "multiway_sums")

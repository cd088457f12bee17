"""The view of a category split with one branch for each value."""

import streamlit as st

from explorer.explain.multiway import multiway_arithmetic, multiway_scores
from explorer.figures.splits.multiway import multiway_story, multiway_table
from explorer.figures.splits.reasons import arithmetic_table
from explorer.ui.components import html_view
from explorer.ui.session.cache import remember
from explorer.ui.splits.node import NodeSurvey, try_edit


def multiway_view(at: NodeSurvey, beside: bool = True) -> None:
    """Give the gain and gain ratio of ID3 and C4.5, if a category is on trial at a mixed node.

    The arithmetic goes `beside` the table, or else below it.
    """
    rows, feature, columns = at.node_rows, at.feature, at.run.tree.columns
    applies = columns[feature].kind == "category" and rows.data.n_classes and rows.impurity
    if at.ranking is None or not applies:
        return
    scores = remember(at.run, ("multiway", at.node), lambda: multiway_scores(rows))
    if feature not in scores:
        return
    box = st.container(border=beside)
    left, right = box.columns(2) if beside else (box, box)
    with left:
        story = multiway_story(rows, feature, scores[feature], at.unit)
        html_view(
            story + multiway_table(rows, scores, feature, at.unit),
            "multiway",
            lambda pick: try_edit((at.path, "", columns[int(pick)].name, ())),
        )
    with right:
        html_view(arithmetic_table(multiway_arithmetic(rows, feature, at.unit)), "multiway_sums")

"""Compare: two settings on the same rows, where their trees part, and whether it matters."""

import streamlit as st

from explorer.figures.compare import summary
from explorer.figures.compare.gain_curves import impurity_curves
from explorer.figures.compare.regions import telling_features
from explorer.ui.compare import views
from explorer.ui.compare.controls import chosen_pair, current_pair, offer_a_difference
from explorer.ui.components import follow, plot_view
from explorer.ui.session import current
from explorer.ui.widgets.regions import axis_controls

with st.container(horizontal=True, vertical_alignment="bottom"):
    pair = chosen_pair(current.run())
    with st.container(key="summary_slot"):
        follow(views.summary_view, current_pair)
with st.container(horizontal=True, gap="xsmall", key="offers"):
    if not len(pair.divergences):
        offer_a_difference(pair)

for side, column in enumerate(st.columns(2)):
    with column.container(gap="xxsmall"):
        follow(views.side_tree, current_pair, side, height="clamp(300px, 100vh - 372px, 600px)")

scores, verdict = st.columns(2, vertical_alignment="center")
with scores:
    follow(views.sizes_view, current_pair)

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(
        "Where they disagree" if len(pair.divergences) else "Regions", anchor=False, width="stretch"
    )
    with st.container(width=470):
        axis_controls(pair.a, telling_features(pair))
for side, column in enumerate(st.columns(2)):
    with column.container(gap="xxsmall"):
        follow(views.side_regions, side)

with st.container(gap="xsmall"):
    if len(pair.divergences):
        views.divergence_view(pair, summary.names_of(pair))
    elif "criterion" in pair.differing:
        st.subheader("Why they so often agree", anchor=False)
        plot_view(impurity_curves(), "both_criteria", height=290)

# Last, because it is the slowest: all the rest is on screen by now.
with verdict:
    views.difference_view(pair)

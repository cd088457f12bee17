"""Compare: two settings on the same rows, where their trees part, and whether it matters."""

import streamlit as st

from explorer.figures.common.plots import to_json
from explorer.figures.compare import summary
from explorer.figures.compare.gain_curves import impurity_curves
from explorer.figures.compare.regions import compared_regions, telling_features
from explorer.ui.compare.controls import chosen_pair, offer_a_difference
from explorer.ui.compare.views import difference_view, divergence_view, node_in
from explorer.ui.components import html_view, plane_view, plot_view, tree_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.regions import axis_controls

with st.container(horizontal=True, vertical_alignment="bottom"):
    pair = chosen_pair(current.run())
    with st.container(key="summary_slot"):
        html_view(summary.summary(pair), "summary")
runs, names = (pair.a, pair.b), summary.names_of(pair)
with st.container(horizontal=True, gap="xsmall", key="offers"):
    if not len(pair.divergences):
        offer_a_difference(pair)

divergences = pair.divergences.a, pair.divergences.b
for side, column, run, name, marked in zip(
    "ab", st.columns(2), runs, names, divergences, strict=True
):
    with column.container(gap="xxsmall"):
        st.markdown(f"**{escape_markdown(name)}**")
        tree_view(
            run,
            f"tree_{side}",
            selected=node_in(run),
            on_select=state.select,
            marked=marked,
            height="clamp(300px, 100vh - 372px, 600px)",
        )

scores, verdict = st.columns(2, vertical_alignment="center")
with scores:
    html_view(summary.side_by_side(dict(zip(names, runs, strict=True))), "sizes")

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(
        "Where they disagree" if len(pair.divergences) else "Regions", anchor=False, width="stretch"
    )
    with st.container(width=470):
        features = axis_controls(pair.a, telling_features(pair))
plane = current.plane(pair.a, features)
figures = remember(
    pair.a,
    ("compared regions", pair.b.settings, features),
    lambda: [to_json(figure) for figure in compared_regions(pair, plane)],
)
for side, column, figure, name in zip("ab", st.columns(2), figures, names, strict=True):
    with column.container(gap="xxsmall"):
        st.markdown(f"**{escape_markdown(name)}**")
        plane_view(figure, f"regions_{side}", height=320)

with st.container(gap="xsmall"):
    if len(pair.divergences):
        divergence_view(pair, names)
    elif "criterion" in pair.differing:
        st.subheader("Why they so often agree", anchor=False)
        plot_view(impurity_curves(), "both_criteria", height=290)

# Last, because it is the slowest: all the rest is on screen by now.
with verdict:
    difference_view(pair)

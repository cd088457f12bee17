"""The Explore page's tab on how far to trust the tree."""

import streamlit as st

from explorer.figures.common.plots import to_json
from explorer.figures.explore import trust
from explorer.run import Run
from explorer.ui.components import html_view, plot_view
from explorer.ui.session import state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import TreeLook
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.stability import recurrences, stability_asked


def trust_view(run: Run) -> None:
    """Show the scores' intervals, the calibration plot and, on request, the splits' stability."""
    left, right = st.columns([5, 3], gap="large")
    with left.container(gap="xsmall"):
        html_view(remember(run, "score table", lambda: trust.score_table(run)), "intervals")
        bind(
            st.toggle,
            "Resample each split, to see how often it recurs",
            "cards",
            TreeLook,
            shown=stability_asked(),
            on_change=_ask_for_stability,
        )
        if stability_asked():
            html_view(trust.stability_table(run, recurrences(run, "Resampling")), "stability")
    with right.container(gap=None):
        st.markdown("**Calibration**")
        figure = remember(run, "calibration", lambda: to_json(trust.calibration_figure(run)))
        plot_view(figure, "calibration", height=280)


def _ask_for_stability(wanted: bool) -> None:
    others = tuple(extra for extra in state.options(TreeLook).cards if extra != "stability")
    state.change(TreeLook, cards=(*others, "stability") if wanted else others)

"""Where two trees diverge, and whether the gap between their scores is more than noise."""

from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from explorer.cart.edits import place
from explorer.experiments import compare
from explorer.experiments.compare import Comparison
from explorer.figures.common.plots import to_json
from explorer.figures.compare import gain_curves, summary
from explorer.figures.compare.regions import compared_regions, telling_features
from explorer.run import Run
from explorer.schema import ExplorerError
from explorer.text import counted
from explorer.ui.compare.controls import current_pair
from explorer.ui.components import html_view, plane_view, plot_view, tree_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import Selection
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.progress import remember_with_progress
from explorer.ui.widgets.regions import chosen_axes

LISTED_DIVERGENCES = 30
CHECKED_AT_ONCE = 3_000_000
"""With more training cells than this, cross-validation waits to be asked for."""


def chosen_divergence(pair: Comparison) -> int:
    """The divergence that the selected node is at or below, or else the one with most rows."""
    for step in pair.a.tree.lineage(node_in(pair.a)):
        if len(found := np.flatnonzero(pair.divergences.a == step)):
            return int(found[0])
    return 0


def node_in(run: Run) -> int:
    """The selected node, or the last one on the way to it that this tree has."""
    return run.tree.nearest(state.options(Selection).node)


Pairing = Callable[[], Comparison]
"""Gives the two trees for the settings of the moment, so that their views can `follow`."""


def summary_view(pairing: Pairing) -> None:
    """Say how the two trees differ."""
    html_view(summary.summary(pairing()), "summary")


def sizes_view(pairing: Pairing) -> None:
    """Show the two trees' sizes and scores."""
    pair = pairing()
    runs = dict(zip(summary.names_of(pair), (pair.a, pair.b), strict=True))
    html_view(summary.side_by_side(runs), "sizes")


def side_tree(pairing: Pairing, side: int, selectable: bool = True, **look: Any) -> None:
    """Show tree A (0) or B (1) under its name, marked where the two part."""
    pair, key = pairing(), f"tree_{'ab'[side]}"
    run, marked = ((pair.a, pair.divergences.a), (pair.b, pair.divergences.b))[side]
    if selectable:
        look |= {"selected": node_in(run), "on_select": state.select}
    _name_view(pair, side, key)
    tree_view(run, key, marked=marked, **look)


def side_regions(side: int) -> None:
    """Show the regions of tree A (0) or B (1) under its name."""
    pair, key = current_pair(), f"regions_{'ab'[side]}"
    features = chosen_axes(pair.a, telling_features(pair))
    plane = current.plane(pair.a, features)
    figures = remember(
        pair.a,
        ("compared regions", pair.b.settings, features),
        lambda: [to_json(figure) for figure in compared_regions(pair, plane)],
    )
    _name_view(pair, side, key)
    plane_view(figures[side], key, height=320)


def _name_view(pair: Comparison, side: int, above: str) -> None:
    html_view(f"<strong>{escape(summary.names_of(pair)[side])}</strong>", f"name_of_{above}")


def divergence_view(pair: Comparison, names: tuple[str, str]) -> None:
    """Explain the chosen divergence, and plot the gains of the two trees' splits there."""
    which, tree = chosen_divergence(pair), pair.a.tree
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Why they part", anchor=False, width="stretch")
        if len(pair.divergences) > 1:
            nodes = [*pair.divergences.a[:LISTED_DIVERGENCES], pair.divergences.a[which]]
            rows = {tree.path(node): counted(tree.n_node_samples[node], "row") for node in nodes}
            bind(
                st.selectbox,
                "Node",
                "node",
                Selection,
                shown=tree.path(nodes[-1]),
                on_change=state.select,
                options=list(rows),
                format_func=lambda path: f"{place(path)} ({rows[path]})",
                label_visibility="collapsed",
                width=320,
            )
    key = "cause", pair.b.settings, which
    cause = remember(pair.a, key, lambda: compare.cause_of(pair, which))
    html_view(summary.divergence_story(pair, which, cause), "divergence")
    gains = remember(
        pair.a,
        ("rival gains", pair.b.settings, which),
        lambda: (
            to_json(figure) if (figure := gain_curves.rival_gains(pair, which, names)) else None
        ),
    )
    by_criterion = "criterion" in cause.settings
    left, right = st.columns([3, 2]) if by_criterion else (st.container(), st.container())
    with left:
        if gains:
            plot_view(gains, "rival_gains", height=290)
    with right:
        if by_criterion:
            curves = gain_curves.node_impurity_curves(pair.a, int(pair.divergences.a[which]))
            plot_view(curves, "impurity_curves", height=290)


def difference_view(pair: Comparison) -> None:
    """Show the cross-validated gap between the two trees' scores."""
    large = pair.a.study.training.X.size > CHECKED_AT_ONCE
    if large and not st.toggle("Cross-validate, to see if the gap is more than noise"):
        return
    try:
        difference = remember_with_progress(
            pair.a,
            ("difference", pair.b.settings),
            "Cross-validating",
            lambda report: compare.cross_validated(pair, report),
        )
    except ExplorerError as error:
        st.caption(escape_markdown(str(error)))
    else:
        html_view(summary.difference_panel(pair, difference), "difference")

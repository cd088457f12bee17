"""The Forest page's tabs."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import streamlit as st

from explorer.arrays import Floats
from explorer.evaluation.choices import Metric
from explorer.evaluation.workers import Progress
from explorer.experiments.forest import (
    Forest,
    GrowingForest,
    compared_features,
    resampled,
    resampled_roots,
    root_settings,
)
from explorer.figures.common.plots import to_json
from explorer.figures.forest import panels
from explorer.figures.forest.curves import bagging_figure, growth_figure
from explorer.figures.forest.regions import regions_pair
from explorer.text import counted
from explorer.ui.components import html_view, plane_view, plot_view, tree_view
from explorer.ui.forest.growing import STAND_IN, forest_of
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import ExploreView, ForestView
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.progress import remember_with_progress
from explorer.ui.widgets.regions import axis_controls
from explorer.ui.widgets.row_picker import row_picker

TABS = {
    "regions": "Regions",
    "growth": "Adding trees",
    "bagging": "Bagging or forest",
    "vote": "The vote",
    "instability": "Instability",
    "importance": "Importance",
}
SHOWN_RESAMPLES = 3
PLOT_HEIGHT = "clamp(280px, 100vh - 440px, 620px)"
CURVES_HEIGHT = f"calc({PLOT_HEIGHT} + 60px)"
TREE_HEIGHT = "clamp(320px, 100vh - 345px, 760px)"
WHY_THEY_DIFFER = (
    "The two differ because impurity importance counts what the trees used in training, noise "
    "included, which favours features with many values. Permutation importance counts what unseen "
    "rows really need, so a feature that a similar one can stand in for scores low. "
    "± is the spread over shuffles."
)


def regions_view(forest: Forest) -> None:
    """Plot one tree's regions beside the forest's."""
    run, row = forest.run, current.selected_row(forest.run)
    with st.container(horizontal=True, vertical_alignment="center"):
        features = axis_controls(run)
        sliced = len(run.model.features) > len(features)
        if sliced:
            bind(st.toggle, "Train both on just these two", "own_tree", ExploreView)
    stand_in = sliced and state.options(ExploreView).own_tree
    plane = current.plane(run, features)
    shown = forest
    with st.container():
        if stand_in:
            narrow = current.run_on_plane(run, features)
            shown = forest_of(narrow, forest.parameters.limits, like=forest)
            plane = plane.alone()
        else:
            current.derived().pop(STAND_IN, None)
    key = _key(shown, "regions", features, stand_in, row)
    pair = remember(
        run, key, lambda: tuple(map(to_json, regions_pair(shown, plane, row, stand_in)))
    )
    titles = "One tree", f"{counted(len(shown.trees), 'tree')} together"
    for side, (column, title, figure) in enumerate(zip(st.columns(2), titles, pair, strict=True)):
        with column.container(gap=None):
            st.markdown(f"**{title}**")
            plane_view(figure, f"forest_regions_{side}", height=PLOT_HEIGHT, on_click=_select_point)
    line = "Click a point to see how the trees vote on it."
    if row is not None:
        line = panels.votes_sentence(shown, shown.row_votes(row))
    html_view(f'<div class="te-panel"><p>{line}</p></div>', "vote_line")


def tree_count_view(forest: Forest) -> None:
    """Plot the forest's score against its number of trees."""
    plot_view(growth_figure(forest), "growth", height=CURVES_HEIGHT)


def bagging_view(forest: Forest, metric: Metric | None) -> None:
    """Overlay bagging and forests with fewer features a split, against one tree."""
    run, count, own = forest.run, len(forest.trees), forest.parameters

    def grow(features: int, report: Progress) -> dict[Metric, Floats]:
        if features == own.max_features:
            return forest.unseen_curves()
        return GrowingForest(run, features, own.limits).forest(count, report).unseen_curves()

    curves, scored = {}, forest.scored_by(metric)
    with st.container(gap=None):
        for features in compared_features(len(run.model.features), own.max_features):
            key = "curves", count, features, own.limits
            doing = f"Growing a forest with {counted(features, 'feature')} a split"
            found = remember_with_progress(run, key, doing, partial(grow, features))
            curves[features] = found[scored.scorer.metric]
    plot_view(bagging_figure(scored, curves), "bagging", height=CURVES_HEIGHT)


def vote_view(forest: Forest) -> None:
    """Show how each tree votes on one row, and that row's path through one of them."""
    run, count = forest.run, len(forest.trees)
    chosen = current.selected_row(run)
    row = forest.disputed_row if chosen is None else chosen
    number = min(state.options(ForestView).member, count)
    member = forest.member(number - 1)

    left, right = st.columns([2, 3])
    with left.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            row_picker("Line", run, row, width=125)
            bind(
                st.number_input,
                "Tree",
                "member",
                ForestView,
                shown=number,
                min_value=1,
                max_value=count,
                width=125,
            )
            st.button(
                "A close vote",
                help="A row on which the trees disagree.",
                on_click=state.select,
                disabled=chosen is None,
            )
        panel = panels.votes_panel(forest, forest.row_votes(row), number - 1)
        html_view(panel, "votes", lambda picked: state.change(ForestView, member=int(picked)))
    with right.container(gap="xsmall"):
        leaf = int(member.tree.apply(run.dataset.X[[row]])[0])
        tree_view(member, "member", selected=leaf, height=TREE_HEIGHT)
        st.caption(
            f"Tree {number} of {count}, with the row's path lit. It counts each row of its "
            "resample once, but weighs it by how often it was drawn."
        )


def instability_view(forest: Forest) -> None:
    """Show trees grown on resamples, and how often each feature is at the root."""
    run, first = forest.run, state.options(ForestView).resample
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "Your tree's settings on three resamples of the training rows. Where the three differ, "
            "the choice of question is down to chance.",
            width="stretch",
        )
        later = {"resample": first + SHOWN_RESAMPLES}
        st.button(
            "Resample again",
            icon=":material/casino:",
            on_click=state.change,
            args=(ForestView,),
            kwargs=later,
        )
    for place, column in enumerate(st.columns(SHOWN_RESAMPLES, gap="xsmall")):
        model = remember(run, ("resampled", first + place), partial(resampled, run, first + place))
        with column:
            tree_view(model, f"resample_{place}", hidden={"impurity"}, height=230)
    shares = remember_with_progress(
        run.study,
        ("roots", root_settings(run.settings)),
        "Finding the root of each resample",
        lambda report: resampled_roots(run, report),
    )
    html_view(panels.roots_table(forest, shares), "roots")


def importance_view(forest: Forest) -> None:
    """Show impurity importance beside permutation importance."""
    losses = remember_with_progress(
        forest.run, _key(forest, "losses"), "Shuffling each feature", forest.permutation_losses
    )
    needs_rows = "Permutation importance needs test rows. Keep some under Test rows in the sidebar."
    st.caption(needs_rows if losses is None else WHY_THEY_DIFFER)
    html_view(panels.importance_table(forest, losses), "importances")


def _key(forest: Forest, *rest: Hashable) -> Hashable:
    return len(forest.trees), forest.parameters.max_features, forest.parameters.limits, *rest


def _select_point(point: dict[str, Any]) -> None:
    if point["customdata"]:
        state.select(row=point["customdata"][0])

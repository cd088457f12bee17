"""The Forest page's views."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
import streamlit as st

from explorer.experiments.forest import (
    MOST_BYTES,
    Features,
    Forest,
    GrowingForest,
    features_a_split,
    resampled,
    resampled_roots,
)
from explorer.experiments.tune import NO_LIMITS, limits_in_force
from explorer.experiments.wording import choices_text
from explorer.figures.common.plots import to_json
from explorer.figures.explore.regions import plane_of, study_on
from explorer.figures.forest import panels as figures
from explorer.figures.forest.regions import regions_pair
from explorer.run import Run
from explorer.settings import option
from explorer.text import counted
from explorer.ui.components import html_view, plot_view, tree_view
from explorer.ui.explore import views as explore_views
from explorer.ui.explore.views import ExploreView
from explorer.ui.session import current, exercise, state
from explorer.ui.session.cache import remember
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import literal
from explorer.ui.widgets.progress import progress, worked_out

TABS = {
    "regions": "Regions",
    "growth": "Adding trees",
    "vote": "The vote",
    "instability": "Instability",
    "importance": "Importance",
}
TREE_COUNTS = (1, 2, 3, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300)
SHOWN_RESAMPLES = 3
PLOT_HEIGHT = "clamp(280px, 100vh - 440px, 620px)"
TREE_HEIGHT = "clamp(320px, 100vh - 345px, 760px)"
WHY_THEY_DIFFER = (
    "The two differ because impurity importance counts what the trees used in training, noise "
    "included, which favours features with many values. Permutation importance counts what unseen "
    "rows really need, so a feature that a similar one can stand in for scores low. "
    "± is the spread over shuffles."
)


@dataclass(frozen=True)
class ForestView:
    forest: Literal["regions", "growth", "vote", "instability", "importance"] = option(
        "regions", "the open tab"
    )
    n_estimators: int = option(50, "trees in the forest", low=1, high=max(TREE_COUNTS))
    max_features: Features = option("sqrt", "the features that each split may choose from")
    member: int = option(1, "the tree on show", low=1)
    resample: int = option(0, "the first of the resamples on show", low=0)


def forest_controls(run: Run) -> None:
    view, count = state.options(ForestView), len(run.model.features)
    bind(
        st.select_slider,
        "Trees",
        "n_estimators",
        ForestView,
        options=stops(TREE_COUNTS, view.n_estimators),
        width=230,
    )
    names = {
        "sqrt": f"Random forest: {features_a_split('sqrt', count)} of {count}",
        "all": f"Bagging: all {count}",
    }
    bind(
        st.segmented_control,
        "Features that each split may choose from",
        "max_features",
        ForestView,
        options=get_args(Features),
        format_func=names.get,
        required=True,
    )
    with st.container(width="content"):
        if (limits := limits_in_force(run.settings)) and not exercise.hides_a_limit():
            st.button(
                "Grow the trees fully",
                help=literal(f"Each tree has {choices_text(limits)}. Forests like deep trees."),
                on_click=state.change,
                kwargs=NO_LIMITS,
            )


def forest_of(run: Run, role: str = "forest") -> Forest:
    """A visitor keeps one grove a role, which is all that bounds the memory of their forests."""
    view, key = state.options(ForestView), f"grove.{role}"
    growing: GrowingForest | None = current.derived().get(key)
    wanted = run.study, run.settings, view.max_features
    if growing is None or (growing.run.study, growing.run.settings, growing.features) != wanted:
        growing = current.derived()[key] = GrowingForest(run, view.max_features)
    with progress(f"Growing the {role}") as report:
        return growing.forest(view.n_estimators, report)


def caveats(forest: Forest) -> None:
    if len(forest.trees) < state.options(ForestView).n_estimators:
        st.warning(
            f"The forest stopped at {counted(len(forest.trees), 'tree')}, which fill its "
            f"{MOST_BYTES // 10**6} MB. For more, lower Max depth or raise Min samples per leaf."
        )
    if state.settings().edits:
        st.caption("This page leaves out your edits: every tree here is CART's own.")


def regions_view(forest: Forest) -> None:
    run, row = forest.run, current.selected_row(forest.run)
    with st.container(horizontal=True, vertical_alignment="center"):
        features = explore_views.axis_controls(run)
        sliced = len(run.model.features) > len(features)
        if sliced:
            bind(st.toggle, "Train both on just these two", "own_tree", ExploreView)
    stand_in = sliced and state.options(ExploreView).own_tree
    plane = remember(run.study, ("plane", features), lambda: plane_of(run.dataset, features))
    shown = forest
    with st.container():
        if stand_in:
            narrow = remember(
                run.study, ("study on", features), lambda: study_on(run.study, features)
            )
            shown = forest_of(current.run_on(narrow, run.settings), "forest on two features")
            plane = plane.alone()
        else:
            current.derived().pop("grove.forest on two features", None)
    key = _key(shown, "regions", features, stand_in, row)
    pair = remember(
        run, key, lambda: tuple(map(to_json, regions_pair(shown, plane, row, stand_in)))
    )
    titles = "One tree", f"{counted(len(shown.trees), 'tree')} together"
    for side, (column, title, figure) in enumerate(zip(st.columns(2), titles, pair, strict=True)):
        with column.container(gap=None):
            st.markdown(f"**{title}**")
            plot_view(figure, f"forest_regions_{side}", height=PLOT_HEIGHT, on_click=_select_point)
    line = "Click a point to see how the trees vote on it."
    if row is not None:
        line = figures.ballot_sentence(shown, shown.ballot(row))
    html_view(f'<div class="te-panel"><p>{line}</p></div>', "vote_line")


def growth_view(forest: Forest) -> None:
    plot_view(figures.growth_figure(forest), "growth", height=f"calc({PLOT_HEIGHT} + 60px)")


def vote_view(forest: Forest) -> None:
    run, count = forest.run, len(forest.trees)
    chosen, rows = current.selected_row(run), run.dataset.rows
    row = forest.disputed_row if chosen is None else chosen
    number = min(state.options(ForestView).member, count)
    member = forest.member(number - 1)

    def pick_row(typed: int) -> None:
        """Rows with no target are passed over, in the direction of travel."""
        onward = typed - 1 >= rows[row]
        place = np.searchsorted(rows, typed - 1, "left" if onward else "right") - (not onward)
        state.select(row=int(np.clip(place, 0, len(rows) - 1)))

    left, right = st.columns([2, 3])
    with left.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            whole: dict[str, Any] = {"min_value": 1, "width": 125}
            shown, last = int(rows[row]) + 1, int(rows.max()) + 1
            bind(
                st.number_input,
                "Row",
                "row",
                state.Selection,
                shown=shown,
                on_change=pick_row,
                max_value=last,
                **whole,
            )
            bind(
                st.number_input,
                "Tree",
                "member",
                ForestView,
                shown=number,
                max_value=count,
                **whole,
            )
            st.button(
                "A close vote",
                help="A row on which the trees disagree.",
                on_click=state.select,
                disabled=chosen is None,
            )
        panel = figures.ballot_panel(forest, forest.ballot(row), number - 1)
        html_view(panel, "ballot", lambda picked: state.change(ForestView, member=int(picked)))
    with right.container(gap="xsmall"):
        leaf = int(member.tree.apply(run.dataset.X[[row]])[0])
        tree_view(member, "member", selected=leaf, height=TREE_HEIGHT)
        st.caption(
            f"Tree {number} of {count}, with the row's path lit. It counts each row of its "
            "resample once, but weighs it by how often it was drawn."
        )


def instability_view(forest: Forest) -> None:
    run, first = forest.run, state.options(ForestView).resample
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "The same settings on three resamples of the training rows. Where the three differ, "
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
    settings = run.settings
    key = (
        "roots",
        settings.criterion,
        settings.min_samples_split,
        settings.min_samples_leaf,
        settings.class_weight,
    )
    shares = worked_out(
        run.study,
        key,
        "Finding the root of each resample",
        lambda report: resampled_roots(run, report),
    )
    html_view(figures.roots_table(forest, shares), "roots")


def importance_view(forest: Forest) -> None:
    losses = worked_out(
        forest.run, _key(forest, "losses"), "Shuffling each feature", forest.permutation_losses
    )
    needs_rows = "Permutation importance needs test rows. Keep some under Test rows in the sidebar."
    st.caption(needs_rows if losses is None else WHY_THEY_DIFFER)
    html_view(figures.importance_table(forest, losses), "importances")


def _key(forest: Forest, *rest: Hashable) -> Hashable:
    return len(forest.trees), forest.recipe.max_features, *rest


def _select_point(point: dict[str, Any]) -> None:
    if point["customdata"]:
        state.select(row=point["customdata"][0])

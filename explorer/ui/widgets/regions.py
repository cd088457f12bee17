"""The plot of decision regions, and the choice of its two axes."""

from functools import partial
from typing import Any

import streamlit as st

from explorer.experiments.slices import useful_features
from explorer.explain.regions import other_features
from explorer.figures.common.plots import to_json
from explorer.figures.regions.figure import regions_figure
from explorer.run import Run
from explorer.ui.components import plane_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import ExploreView
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.focus import Focus

TREE = "tree"
"""The key of the tree view that a click on a point lights."""
REGIONS_HEIGHT = "clamp(290px, 100vh - 448px, 620px)"


def regions_view(run: Run, focus: Focus) -> None:
    """Plot the tree's regions, under the choice of axes."""
    features = axis_controls(run)
    sliced = bool(other_features(run.tree, features))
    own_tree = sliced and state.options(ExploreView).own_tree

    def make() -> str:
        plane = current.plane(run, features)
        if not own_tree:
            return to_json(
                regions_figure(run, plane, node=focus.node, picked=focus.cell_rows, row=focus.row)
            )
        picked = run.rows_through(focus.node) if focus.node else focus.cell_rows
        figure = regions_figure(
            current.run_on_plane(run, features),
            plane.alone(),
            picked=picked,
            row=focus.row,
            stands_in_for=run,
        )
        return to_json(figure)

    figure = remember(run, ("regions", features, own_tree, focus.node, focus.row, focus.cell), make)
    plane_view(figure, "regions", height=REGIONS_HEIGHT, on_click=select_point, lights=TREE)
    if sliced:
        bind(st.toggle, "Show a tree on just these two", "own_tree", ExploreView)


def axis_controls(run: Run, usual: tuple[int, ...] | None = None) -> tuple[int, ...]:
    """Draw the choice of axes, and return the two features.

    Until the visitor chooses, they are the `usual` ones, or else the most useful.
    """
    names, view = [column.name for column in run.model.features], state.options(ExploreView)
    if len(names) == 1:
        return (0,)
    features = usual or useful_features(run)
    if view.x in names and view.y in names and view.x != view.y:
        features = names.index(view.x), names.index(view.y)
    x, y = (names[feature] for feature in features)

    def choose(across: str, up: str) -> None:
        swapped = across == up
        state.change(ExploreView, x=y if swapped else across, y=x if swapped else up)

    picker = partial(st.selectbox, options=names, label_visibility="collapsed")
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        across, up = (partial(picker, icon=f":material/{arrow}:") for arrow in ("east", "north"))
        bind(across, "Feature across", "x", ExploreView, shown=x, on_change=partial(choose, up=y))
        bind(up, "Feature up", "y", ExploreView, shown=y, on_change=partial(choose, x))
    return features


def select_point(point: dict[str, Any]) -> None:
    """Select the row and the leaf of a clicked point."""
    if point["customdata"]:
        row, path, *_ = point["customdata"]
        state.select(path, row)

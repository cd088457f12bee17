"""The plot of decision regions, and the choice of its two axes."""

from functools import partial
from typing import Any

import streamlit as st

from explorer.experiments.slices import useful_features
from explorer.explain.regions import other_features
from explorer.figures.common.plots import to_json
from explorer.figures.regions.figure import regions_figure
from explorer.run import Run
from explorer.ui.components import follow, plane_view
from explorer.ui.session import current, redraw, state
from explorer.ui.session.cache import remember
from explorer.ui.session.figures import remember_figure
from explorer.ui.session.options import ExploreView
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.focus import focus_of

TREE = "tree"
"""The key of the tree view that a click on a point lights."""
REGIONS_HEIGHT = "clamp(290px, 100vh - 448px, 620px)"
LEAST_HEIGHT = 200
CAPTION_HEIGHT = 76


def regions_view(below: int = 0) -> None:
    """Plot the visitor's tree's regions, under the choice of axes.

    The plot shrinks, if that keeps `below` pixels of what follows it on the first screen.
    """
    redraw.when_changed(lambda: chosen_axes(current.run()), lambda _: axis_controls(current.run()))
    height = REGIONS_HEIGHT
    if below:
        room = f"100vh - var(--te-top, 144px) - {CAPTION_HEIGHT + below}px"
        height = f"clamp({LEAST_HEIGHT}px, {room}, {height})"
    follow(_regions, height)
    redraw.when_changed(_is_slice, _own_tree_control)


def _is_slice() -> bool:
    run = current.run()
    return bool(other_features(run.tree, chosen_axes(run)))


def _own_tree_control(applies: bool) -> None:
    # widgets.css hides it while it is disabled, as a partial run cannot take it away.
    bind(st.toggle, "Show a tree on just these two", "own_tree", ExploreView, disabled=not applies)


def _regions(height: str) -> None:
    run = current.run()
    features, focus = chosen_axes(run), focus_of(run)
    own_tree = state.options(ExploreView).own_tree and _is_slice()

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

    key = "regions", features, own_tree, focus.node, focus.row, focus.cell
    figure = remember(run, key, make) if own_tree else remember_figure(run, key, make, len)
    plane_view(figure, "regions", height=height, on_click=select_point, lights=TREE)


def chosen_axes(run: Run, usual: tuple[int, ...] | None = None) -> tuple[int, ...]:
    """The plot's features. Until the visitor chooses, the `usual` ones, or else the most useful."""
    names, view = [column.name for column in run.model.features], state.options(ExploreView)
    if len(names) == 1:
        return (0,)
    if view.x in names and view.y in names and view.x != view.y:
        return names.index(view.x), names.index(view.y)
    return usual or remember(run, "useful features", lambda: useful_features(run))


def axis_controls(run: Run, usual: tuple[int, ...] | None = None) -> tuple[int, ...]:
    """Draw the choice of axes, and return the `chosen_axes`."""
    names, features = [column.name for column in run.model.features], chosen_axes(run, usual)
    if len(features) == 1:
        return features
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

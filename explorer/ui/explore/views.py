"""The Explore page's views, linked through one selection."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import streamlit as st

from explorer.arrays import Ints
from explorer.explain.regions import other_features
from explorer.figures.common.plots import to_json
from explorer.figures.explore import details, scores
from explorer.figures.explore.regions import plane_of, regions_figure, study_on, useful_features
from explorer.run import Run
from explorer.settings import option
from explorer.text import counted
from explorer.ui.components import html_view, plot_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.state import Selection
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.row_download import row_download

TREE = "tree"
"""The key of the tree view that a click on a point lights."""
REGIONS_HEIGHT = "clamp(290px, 100vh - 448px, 620px)"
TABS = {"scores": "Scores", "importance": "Feature importance", "data": "Data"}


@dataclass(frozen=True)
class ExploreTab:
    explore: Literal["scores", "importance", "data"] = option("scores", "the open tab")


@dataclass(frozen=True)
class ExploreView:
    x: str | None = option(None, "the feature across the regions plot")
    y: str | None = option(None, "the feature up the regions plot")
    own_tree: bool = option(False, "plot a separate tree on only those features")
    shares: bool = option(False, "show the confusion matrix as shares of each actual class")


@dataclass(frozen=True, eq=False)
class Focus:
    """The selection, as it applies to one run."""

    node: int
    row: int | None
    cell: tuple[int, ...]
    cell_rows: Ints | None

    def leaves(self, run: Run) -> Ints:
        """The leaves that the cell's rows came from."""
        return np.unique(run.leaves[[] if self.cell_rows is None else self.cell_rows])


def focus_of(run: Run) -> Focus:
    cell = state.options(Selection).cell
    rows = details.cell_rows(run, *cell) if len(cell) == 2 and run.model.classes else None
    if rows is None or not len(rows):
        cell, rows = (), None
    return Focus(current.selected_node(run), current.selected_row(run), cell, rows)


def regions_view(run: Run, focus: Focus) -> None:
    features = axis_controls(run)
    sliced = bool(other_features(run.tree, features))
    own_tree = sliced and state.options(ExploreView).own_tree

    def make() -> str:
        plane = remember(run.study, ("plane", features), lambda: plane_of(run.dataset, features))
        if not own_tree:
            return to_json(
                regions_figure(run, plane, node=focus.node, picked=focus.cell_rows, row=focus.row)
            )
        narrow = remember(run.study, ("study on", features), lambda: study_on(run.study, features))
        picked = details.node_rows(run, focus.node) if focus.node else focus.cell_rows
        figure = regions_figure(
            current.run_on(narrow, run.settings),
            plane.alone(),
            picked=picked,
            row=focus.row,
            stands_in_for=run,
        )
        return to_json(figure)

    figure = remember(run, ("regions", features, own_tree, focus.node, focus.row, focus.cell), make)
    plot_view(figure, "regions", height=REGIONS_HEIGHT, on_click=select_point, lights=TREE)
    if sliced:
        bind(st.toggle, "Show a tree on just these two", "own_tree", ExploreView)


def scores_view(run: Run, focus: Focus) -> None:
    if run.model.task == "regression":
        figure = remember(run, "fit", lambda: to_json(scores.predicted_against_actual(run)))
        plot_view(figure, "fit", height=380, on_click=select_point, lights=TREE)
        return
    rows = counted(run.scores.rows, "test row" if run.scores.held_out else "training row")
    wide = len(run.model.classes) > scores.ROOMY_CLASSES
    matrix, beside = (st.container(), st.container()) if wide else st.columns(2, gap="large")
    with matrix:
        shares = state.options(ExploreView).shares
        html_view(scores.confusion_table(run, shares, focus.cell), "confusion", _pick_cell)
        bind(st.toggle, f"As shares of each class, on {rows}", "shares", ExploreView)
    with beside:
        html_view(scores.class_table(run), "classes")
    if focus.cell_rows is not None:
        panel = details.cell_panel(run, focus.cell[0], focus.cell[1], focus.cell_rows)
        html_view(panel, "cell", lambda path: state.change(Selection, node=path, row=None))
        rows_view(run, focus.cell_rows, "in this cell")


def rows_view(run: Run, rows: Ints, where: str) -> None:
    first = f" The first {details.MOST_ROWS} are listed." if len(rows) > details.MOST_ROWS else ""
    title = f"{counted(len(rows), 'row')} {where}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{title}.{first}", width="content")
        look: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"}
        with st.popover("Download", key=f"rows {where}", on_change="rerun", **look) as box:
            if box.open:
                whole = partial(details.rows_frame, run, rows, whole=True)
                label = f"Download {counted(len(rows), 'row')}"
                row_download(whole, label, "rows", run, hash(rows.tobytes()))
    height: Any = 240 if len(rows) > 6 else "auto"
    st.dataframe(details.rows_frame(run, rows), height=height, alt=title, placeholder="missing")


def select_point(point: dict[str, Any]) -> None:
    if point["customdata"]:
        row, path, *_ = point["customdata"]
        state.select(path, row)


def _pick_cell(text: str) -> None:
    cell = tuple(map(int, text.split(",")))
    again = cell == state.options(Selection).cell
    state.change(Selection, node="", row=None, cell=() if again else cell)


def axis_controls(run: Run, usual: tuple[int, ...] | None = None) -> tuple[int, ...]:
    """The plot's features: those chosen, or else the `usual` ones, or else the most useful."""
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

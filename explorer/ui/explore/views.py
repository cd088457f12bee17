"""The Explore page's scores, and its list of the selected rows."""

from functools import partial
from typing import Any

import streamlit as st

from explorer.arrays import Ints
from explorer.exports.row_table import MOST_ROWS, rows_frame
from explorer.figures.common.plots import to_json
from explorer.figures.explore import details, scores
from explorer.run import Run
from explorer.text import counted
from explorer.ui.components import follow, html_view, plane_view
from explorer.ui.session import current, state
from explorer.ui.session.figures import remember_figure
from explorer.ui.session.options import ExploreView, Selection
from explorer.ui.session.presenting import presenting
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.focus import Focus, focus_of
from explorer.ui.widgets.regions import TREE, select_point
from explorer.ui.widgets.row_download import row_download
from explorer.ui.widgets.views import node_panel

TABS = {"scores": "Scores", "importance": "Feature importance", "trust": "How far to trust it"}


def matrix_height(run: Run) -> int:
    """The pixels that the matrix takes below the regions, as explore.css has it."""
    if presenting() or not _matrix_is_small(run):
        return 0
    classes = len(run.model.classes)
    return 88 + classes * (28 if classes < 5 else 24)


def below_regions(run: Run, focus: Focus) -> None:
    """Show the confusion matrix, if it fits here. A selected node's panel goes above it."""
    with st.container():
        if focus.node or not _matrix_is_small(run):
            follow(node_panel)
    if _matrix_is_small(run):
        with st.container(
            key="small_matrix", horizontal=True, vertical_alignment="bottom", gap="xsmall"
        ):
            _matrix_view(run)


def scores_view(run: Run, focus: Focus) -> None:
    """Show the scores by class or, for regression, predicted against actual values."""
    if run.model.task == "regression":
        follow(_fit)
        return
    if _matrix_is_small(run):
        by_class, beside = st.columns(2, gap="large")
        with by_class:
            follow(_classes)
        with beside:
            if not focus.node:
                follow(node_panel)
    else:
        _matrix_view(run)
        follow(_classes)
    if focus.cell_rows is not None:
        panel = details.cell_panel(run, focus.cell[0], focus.cell[1], focus.cell_rows)
        html_view(panel, "cell", lambda path: state.change(Selection, node=path, row=None))
        rows_view(run, focus.cell_rows, "in this cell")


def importance() -> None:
    """Show each feature's share of the gain."""
    html_view(scores.importance_bars(current.run()), "importance")


def rows_view(run: Run, rows: Ints, where: str) -> None:
    """List `rows` with a download. `where` ends the caption, as in "in this cell"."""
    first = f" The first {MOST_ROWS} are listed." if len(rows) > MOST_ROWS else ""
    title = f"{counted(len(rows), 'row')} {where}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{title}.{first}", width="content")
        look: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"}
        with st.popover("Download", key=f"rows {where}", on_change="rerun", **look) as box:
            if box.open:
                whole = partial(rows_frame, run, rows, whole=True)
                label = f"Download {counted(len(rows), 'row')}"
                row_download(whole, label, "rows", run, hash(rows.tobytes()))
    height: Any = 240 if len(rows) > 6 else "auto"
    st.dataframe(rows_frame(run, rows), height=height, alt=title, placeholder="missing")


def _matrix_is_small(run: Run) -> bool:
    return 0 < len(run.model.classes) <= scores.ROOMY_CLASSES


def _matrix_view(run: Run) -> None:
    rows = counted(run.scores.rows, "test row" if run.scores.held_out else "training row")
    follow(_matrix)
    with st.container(width="content", gap=None):
        st.caption(f"On {rows}", width="content")
        bind(st.toggle, "As shares", "shares", ExploreView, help="Of each actual class's rows.")


def _matrix() -> None:
    run, shares = current.run(), state.options(ExploreView).shares
    html_view(scores.confusion_table(run, shares, focus_of(run).cell), "confusion", _pick_cell)


def _classes() -> None:
    html_view(scores.class_table(current.run()), "classes")


def _fit() -> None:
    run = current.run()
    figure = remember_figure(run, "fit", lambda: to_json(scores.predicted_against_actual(run)), len)
    plane_view(figure, "fit", height=380, on_click=select_point, lights=TREE)


def _pick_cell(text: str) -> None:
    cell = tuple(map(int, text.split(",")))
    again = cell == state.options(Selection).cell
    state.change(Selection, node="", row=None, cell=() if again else cell)

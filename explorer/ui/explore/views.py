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
from explorer.ui.components import html_view, plane_view
from explorer.ui.session import state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import ExploreView, Selection
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.focus import Focus
from explorer.ui.widgets.regions import TREE, select_point
from explorer.ui.widgets.row_download import row_download

TABS = {"scores": "Scores", "importance": "Feature importance", "data": "Data"}


def scores_view(run: Run, focus: Focus) -> None:
    """Show the confusion matrix or, for regression, predicted against actual values."""
    if run.model.task == "regression":
        figure = remember(run, "fit", lambda: to_json(scores.predicted_against_actual(run)))
        plane_view(figure, "fit", height=380, on_click=select_point, lights=TREE)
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


def _pick_cell(text: str) -> None:
    cell = tuple(map(int, text.split(",")))
    again = cell == state.options(Selection).cell
    state.change(Selection, node="", row=None, cell=() if again else cell)

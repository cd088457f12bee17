"""Drawing data: a canvas, and the tree that follows it."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from explorer.exports.spreadsheet import to_csv
from explorer.figures.common import palette
from explorer.figures.data import canvas
from explorer.figures.explore import scores
from explorer.run import Run
from explorer.schema import ExplorerError
from explorer.tables.drawing import CLASSES, MAX_POINTS, STEPS, encode_points, points_of
from explorer.ui.components import html_view, tree_view
from explorer.ui.components.echo import mount_echoing
from explorer.ui.components.tree import FULL_HEIGHT
from explorer.ui.data.notices import notes_button
from explorer.ui.session import current, state
from explorer.ui.session.exercise import building_blind, hidden_details
from explorer.ui.session.options import Selection

BRUSHES = [
    {
        "name": name,
        "colour": palette.class_colour(code),
        "glyph": palette.class_glyph(code),
        "corners": palette.CORNERS.get(palette.class_shape(code)),
    }
    for code, name in enumerate(CLASSES)
]


def drawing_view() -> None:
    """Show the canvas beside the tree that is grown on its points.

    The canvas comes first, so that nothing which a stroke changes can move it.
    """
    board, beside = st.columns([10, 11])
    drawing, run = state.settings().drawing, None
    if building_blind() or hidden_details():
        with board:
            _canvas(None)
        beside.info("The tree is not shown here during this exercise.")
        return
    with suppress(ExplorerError):
        run = current.run()
    with board:
        _canvas(run)
    with beside.container(gap="xsmall"):
        if not drawing:
            st.info(
                "Click or drag on the canvas to add points. Then pick another class and add "
                "some more: the tree that tells them apart grows here.",
                icon=":material/brush:",
            )
            return
        run = current.run()
        html_view(scores.headline(run), "drawn_scores")
        node = current.selected_node(run)
        tree_view(run, "drawn_tree", selected=node, on_select=state.select, height=FULL_HEIGHT)
    with board.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download as CSV",
            partial(to_csv, run.dataset.table.frame),
            "drawing.csv",
            "text/csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
        notes_button(run.study.problem.notices, besides_first=False)


def _canvas(run: Run | None) -> None:
    data: dict[str, Any] = {"brushes": BRUSHES, "steps": STEPS, "most": MAX_POINTS, "points": []}
    with suppress(ExplorerError):
        data["points"] = points_of(state.settings().drawing).tolist()
    if run and canvas.fits_canvas(run):
        data |= canvas.backdrop(run, current.selected_node(run))
    mount_echoing("canvas.js", data, "canvas", _take)


def _take(edit: dict[str, Any]) -> None:
    points = np.array(edit["points"][:MAX_POINTS], dtype=np.int64).reshape(-1, 3)
    state.change(drawing=encode_points(points))
    state.change(Selection, row=None, cell=())

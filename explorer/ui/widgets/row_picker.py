"""A box that selects a row by its line in the file."""

from typing import Any

import numpy as np
import streamlit as st

from explorer.run import Run
from explorer.ui.session import state
from explorer.ui.session.options import Selection
from explorer.ui.widgets.controls import bind


def row_picker(label: str, run: Run, row: int | None, **arguments: Any) -> None:
    """Show the file's line for `row`, a position in the dataset, and select the one typed.

    Lines with no row are stepped over, in the direction of the move. With `value=None` among
    the widget's `arguments`, the box can be emptied, which clears the selection.
    """
    table, rows = run.dataset.table, run.dataset.rows
    second = int(np.searchsorted(rows, table.test_start or len(table.frame)))
    in_test_file = row is not None and row >= second
    start, stop = (second, len(rows)) if in_test_file else (0, second)
    lines = table.lines_of(rows[start:stop])
    shown = None if row is None else int(lines[row - start])

    def select(number: int | None) -> None:
        if number is None:
            state.select()
        elif shown is not None and number < shown:
            state.select(row=start + int(np.searchsorted(lines, number, "right")) - 1)
        else:
            state.select(row=start + int(np.searchsorted(lines, number)))

    bind(
        st.number_input,
        label,
        "row",
        Selection,
        shown=shown,
        on_change=select,
        min_value=int(lines[0]),
        max_value=int(lines[-1]),
        **arguments,
    )
    if second < len(rows):
        bind(
            st.toggle,
            "Test file",
            "row",
            Selection,
            key="row_in_test_file",
            shown=in_test_file,
            on_change=lambda on: state.select(row=second if on else 0),
        )

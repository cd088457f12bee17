"""A box that selects a row by its number in the table."""

from typing import Any

import numpy as np
import streamlit as st

from explorer.run import Run
from explorer.ui.session import state
from explorer.ui.session.options import Selection
from explorer.ui.widgets.controls import bind


def row_picker(label: str, run: Run, row: int | None, **arguments: Any) -> None:
    """Show the table's number for `row`, a position in the dataset, and select the one typed.

    Rows with no target are stepped over, in the direction of the move. With `value=None` among
    the widget's `arguments`, the box can be emptied, which clears the selection.
    """
    positions = run.dataset.rows
    shown = None if row is None else int(positions[row]) + 1

    def select(number: int | None) -> None:
        if number is None:
            state.select()
        elif shown is not None and number < shown:
            state.select(row=int(np.searchsorted(positions, number - 1, "right")) - 1)
        else:
            state.select(row=int(np.searchsorted(positions, number - 1)))

    bind(
        st.number_input,
        label,
        "row",
        Selection,
        shown=shown,
        on_change=select,
        min_value=int(positions[0]) + 1,
        max_value=int(positions[-1]) + 1,
        **arguments,
    )

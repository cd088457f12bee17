"""The selection, resolved against one run."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Ints
from explorer.run import Run
from explorer.ui.session import current, state
from explorer.ui.session.options import Selection


@dataclass(frozen=True, eq=False)
class Focus:
    """The selection, as it applies to one run."""

    node: int
    row: int | None
    cell: tuple[int, ...]
    cell_rows: Ints | None

    def leaves(self, run: Run) -> Ints:
        """The leaves that the cell's rows came from."""
        return np.arange(0) if self.cell_rows is None else np.unique(run.leaves[self.cell_rows])


def focus_of(run: Run) -> Focus:
    """The selection, without any part of it that `run` lacks."""
    cell = state.options(Selection).cell
    rows = run.rows_in_cell(*cell) if len(cell) == 2 and run.model.classes else None
    if rows is None or not len(rows):
        cell, rows = (), None
    return Focus(current.selected_node(run), current.selected_row(run), cell, rows)

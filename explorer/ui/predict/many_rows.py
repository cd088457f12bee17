"""A file of new rows in, and the same rows out with their predictions."""

from dataclasses import replace
from pathlib import PurePath
from weakref import ref

import numpy as np
import streamlit as st

from explorer.cart.model import Model
from explorer.explain.rules import asked_features
from explorer.exports.predictions import predictions, read_new_rows
from explorer.exports.row_table import MOST_COLUMNS, MOST_ROWS, as_read
from explorer.tables.formulas.compiling import raw_columns
from explorer.text import counted, listed
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.new_rows import new_rows_picker, reading_notices, rows_as_read
from explorer.ui.widgets.row_download import row_download


def many_rows(model: Model) -> None:
    """Show the tab that predicts every row of an uploaded file."""
    file = new_rows_picker("New rows (CSV, Excel…)")
    if file is None:
        asked = raw_columns(model.features[feature] for feature in asked_features(model.tree))
        names = list(dict.fromkeys(column.name for column in asked))
        needs = f"The file needs {listed(names, 20)}, in any order. " if names else ""
        st.caption(
            escape_markdown(f"{needs}Its rows come back with prediction, probabilities and rule.")
        )
        return
    rows = rows_as_read(model, file, read_new_rows)
    first = rows.part(0, MOST_ROWS)
    answered = predictions(model, first, details=True)
    reading_notices(answered.notices)
    row_download(
        lambda: predictions(model, rows, details=True, line_numbers=True).frame,
        f"Download {counted(len(rows.text), 'row')} with predictions",
        f"{PurePath(file.name).stem}-predictions",
        rows,
        ref(model),  # The file must not keep every tree that it was tried on.
        rows.stored,
    )
    frame, places = answered.frame, np.arange(len(first.text))
    if len(rows.text) > MOST_ROWS or frame.shape[1] > MOST_COLUMNS:
        st.caption(f"Below are up to {MOST_ROWS} rows and {MOST_COLUMNS} columns.")
    names = list(dict.fromkeys([answered.added[0], *frame.columns]))[:MOST_COLUMNS]
    shown = as_read(replace(rows.table, frame=frame), places, names)
    st.dataframe(shown, alt="The new rows with their predictions")

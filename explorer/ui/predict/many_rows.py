"""A file of new rows in, and the same rows out with their predictions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import PurePath
from weakref import ref

import numpy as np
import streamlit as st

from explorer.cart.model import Model
from explorer.explain.rules import asked_features
from explorer.exports.predictions import predictions, read_new_rows
from explorer.exports.row_table import MOST_COLUMNS, MOST_ROWS, as_read
from explorer.schema import ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.formats.encoding import EncodingNotice
from explorer.tables.formats.skipping import KeptNotice, SkipNotice, with_lines
from explorer.tables.read import NewRows
from explorer.text import counted, listed
from explorer.ui.session import state
from explorer.ui.session.current import Upload, upload
from explorer.ui.session.options import NewFile
from explorer.ui.widgets.files import NEW_ROWS, file_picker
from explorer.ui.widgets.messages import escape_markdown, show_notices
from explorer.ui.widgets.reading_form import LEAVE_OUT, PUT_BACK, ReadingForm
from explorer.ui.widgets.row_download import row_download


def many_rows(model: Model) -> None:
    """Show the tab that predicts every row of an uploaded file."""
    file_picker("New rows (CSV, Excel…)", NEW_ROWS, "Use another file", on_take=_read_afresh)
    file = upload(NEW_ROWS)
    if file is None:
        names = [model.features[feature].name for feature in asked_features(model.tree)]
        needs = f"The file needs {listed(names, 20)}, in any order. " if names else ""
        st.caption(
            escape_markdown(f"{needs}Its rows come back with prediction, probabilities and rule.")
        )
        return
    with st.expander("How the file is read", key="new_reading", on_change="rerun") as section:
        if section.open:
            _reading_controls(model, file)
    rows = _read(model, file)
    first = replace(rows, X=rows.X[:MOST_ROWS], text=rows.text.iloc[:MOST_ROWS])
    answered = predictions(model, first, details=True)
    _notices(answered.notices)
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


def _notices(notices: Sequence[Notice]) -> None:
    kept = state.options(NewFile).new_keep_lines
    for place, notice in enumerate(notices):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_notices([notice])
            if isinstance(notice, SkipNotice):
                back = partial(state.change, NewFile, new_keep_lines=with_lines(kept, notice.lines))
                st.button(PUT_BACK, key=f"put_back_{place}", on_click=back)
            elif isinstance(notice, KeptNotice):
                out = partial(state.change, NewFile, new_keep_lines=notice.keep_lines)
                st.button(LEAVE_OUT, key=f"leave_out_{place}", on_click=out)
            elif isinstance(notice, EncodingNotice):
                for encoding, words in notice.choices:
                    choose = partial(state.change, NewFile, new_encoding=encoding)
                    st.button(escape_markdown(words), key=f"read_as_{encoding}", on_click=choose)


def _read_afresh() -> None:
    state.change(NewFile, **asdict(NewFile()))


def _read(model: Model, file: Upload) -> NewRows:
    chosen = state.options(NewFile)
    settings = Settings(
        **{f.name.removeprefix("new_"): getattr(chosen, f.name) for f in fields(chosen)}
    )
    asked = tuple(model.features[feature] for feature in asked_features(model.tree))
    with st.spinner("Reading…"):
        return file.cache.get(
            (asked, settings), lambda: read_new_rows(model, file.data, file.name, settings)
        )


def _reading_controls(model: Model, file: Upload) -> None:
    table = None
    with suppress(ExplorerError):  # It is reported below the form, which is its remedy.
        table = _read(model, file).table
    ReadingForm(NewFile, partial(state.change, NewFile), "new_").draw(file, table)

"""A file of new rows for a tree: its upload box, how it is read, and what that finds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from functools import partial

import streamlit as st

from explorer.cart.model import Model
from explorer.explain.rules import asked_features
from explorer.schema import ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.formats.encoding import EncodingNotice
from explorer.tables.layout.skipping import KeptNotice, SkipNotice, with_lines
from explorer.tables.read import NewRows
from explorer.ui.session import state
from explorer.ui.session.current import Upload, upload
from explorer.ui.session.options import NewFile
from explorer.ui.widgets.files import NEW_ROWS, file_picker
from explorer.ui.widgets.messages import escape_markdown, show_notices
from explorer.ui.widgets.reading_form import LEAVE_OUT, PUT_BACK, ReadingForm

Reader = Callable[[Model, bytes, str, Settings], NewRows]


def new_rows_picker(label: str) -> Upload | None:
    """Draw the upload box, and return its file if it has one."""
    file_picker(label, NEW_ROWS, "Use another file", on_take=_read_afresh)
    return upload(NEW_ROWS)


def rows_as_read(model: Model, file: Upload, reader: Reader) -> NewRows:
    """Draw the folded form for how the file is read, and return its rows."""
    with st.expander("How the file is read", key="new_reading", on_change="rerun") as section:
        if section.open:
            table = None
            with suppress(ExplorerError):  # It is reported below the form, which is its remedy.
                table = _read(model, file, reader).table
            ReadingForm(NewFile, partial(state.change, NewFile), "new_").draw(file, table)
    return _read(model, file, reader)


def reading_notices(notices: Sequence[Notice]) -> None:
    """Show the notices, each with any button that is its remedy."""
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


def _read(model: Model, file: Upload, reader: Reader) -> NewRows:
    chosen = state.options(NewFile)
    settings = Settings(
        **{f.name.removeprefix("new_"): getattr(chosen, f.name) for f in fields(chosen)}
    )
    asked = tuple(model.features[feature] for feature in asked_features(model.tree))
    with st.spinner("Reading…"):
        return file.cache.get(
            (reader, asked, model.target, model.filters, settings),
            lambda: reader(model, file.data, file.name, settings),
        )

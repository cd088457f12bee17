"""A tree, unchanged, on a later file with known outcomes."""

from weakref import ref

import streamlit as st

from explorer.cart.model import Model
from explorer.experiments.check import score_sentence, verdict
from explorer.exports.check import check_rows, read_labelled_rows
from explorer.figures.segments.check import check_html
from explorer.figures.segments.table import STYLE, finding_html
from explorer.schema import Notice
from explorer.tables.read import NewRows
from explorer.text import quoted
from explorer.ui.components import html_view
from explorer.ui.segments.ranked import MOST_SEGMENTS
from explorer.ui.session import current
from explorer.ui.session.cache import remember
from explorer.ui.widgets import files
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.new_rows import new_rows_picker, reading_notices, rows_as_read


def check_file() -> None:
    """Show the tab that checks a model file, or else the sidebar's tree, on new rows."""
    rows_place, model_place = st.columns(2)
    with rows_place:
        file = new_rows_picker("A later file, with known outcomes")
    with model_place:
        label = "A saved model file, in place of the sidebar's tree"
        files.file_picker(label, files.MODEL, "Put it away")
    model = files.loaded_model() or current.run().model
    if file is None:
        st.caption(
            escape_markdown(
                f"Does the tree still hold? Give it later rows with {quoted(model.target.name)}. "
                "It is not grown again: each segment's size and rate stand beside what they were."
            )
        )
        return
    rows = rows_as_read(model, file, read_labelled_rows)
    with st.spinner("Checking…"):
        # The file must not keep every tree that it was tried on.
        html, notices = remember(rows, ("check", ref(model)), lambda: _checked(model, rows))
    reading_notices(notices)
    html_view(f"<style>{STYLE}</style>{html}", "check")


def _checked(model: Model, rows: NewRows) -> tuple[str, tuple[Notice, ...]]:
    result, notices = check_rows(model, rows)
    top = finding_html(verdict(result), score_sentence(result))
    return top + check_html(result, MOST_SEGMENTS), notices

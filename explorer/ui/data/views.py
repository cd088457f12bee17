"""The data as it was read, with every control that corrects the reading."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st

from explorer.schema import ExplorerError
from explorer.tables.drawing import DRAWN
from explorer.tables.samples import SAMPLES
from explorer.tables.table import Table
from explorer.text import counted
from explorer.ui.data import DATA_PAGE, choices
from explorer.ui.data.columns import columns_view, preview_rows
from explorer.ui.data.notices import notice_list
from explorer.ui.data.preparing import steps_view
from explorer.ui.data.reading import corrections, reading_controls
from explorer.ui.session import current, state
from explorer.ui.widgets.messages import escape_markdown, plain_errors


def data_view(with_error: bool = True) -> None:
    """Show as much of the table as could be read, so that a failure can be put right."""
    table = problem = None
    with suppress(ExplorerError):
        table = choices.table_or_plain(state.work())
    with st.container(gap="xsmall"):
        with plain_errors() if with_error else suppress(ExplorerError):
            problem = current.study().problem
        if table:
            _summary(table)
    with st.container(gap="xsmall"):
        reading_controls(table)
        if table or current.file_of(state.settings().dataset):
            corrections()
    if table is None:
        return
    with st.container(gap="xsmall", key="steps"):
        steps_view(table)
    with st.container(gap="xsmall"):
        notices = problem.notices if problem else table.notices
        # The table of columns says which are left out, and why.
        notice_list([n for n in notices if n.topic != "left-out"], "data", links=False)
    with st.container(gap="xsmall"):
        shown = columns_view(table, dict(problem.dataset.left_out) if problem else {})
    if shown:
        preview_rows(table, shown)


@contextmanager
def repairable() -> Iterator[None]:
    """Show an ExplorerError as a message and, if the data is its cause, the Data page below."""
    finished = False
    with plain_errors():
        yield
        finished = True
    if finished:
        return
    try:
        current.study()
    except ExplorerError:
        if state.settings().dataset == DRAWN:
            st.page_link(DATA_PAGE, label="Go to the canvas", icon=":material/brush:")
        else:
            data_view(with_error=False)


def _summary(table: Table) -> None:
    size, now = (
        f"{counted(len(each.frame), 'row')} and {counted(len(each.columns), 'column')}"
        for each in (table.raw, table)
    )
    about = "" if table.reading.format == "memory" else str(table.reading)
    name = table.name
    if sample := SAMPLES.get(state.settings().dataset):
        name = sample.title
        about = f"{sample.teaches} Source: {sample.source}. Licence: {sample.licence}."
    prepared = "" if now == size else f" (once prepared, {now})"
    st.markdown(f"{escape_markdown(name)} has **{size}**{prepared}. {escape_markdown(about)}")

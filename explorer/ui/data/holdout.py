"""The sidebar's choice of test rows."""

from contextlib import suppress
from functools import partial

import streamlit as st

from explorer.number_format import percent
from explorer.problem.holdout import holdout_column
from explorer.schema import ExplorerError
from explorer.tables.table import Table
from explorer.ui.data import choices
from explorer.ui.session import current, state
from explorer.ui.session.options import SecondSource
from explorer.ui.session.work import TEST_FILE
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.reading_form import outline_of
from explorer.ui.widgets.uploads import upload_box

TEST_SHARES = tuple(share / 100 for share in range(0, 95, 5))
WAYS = {
    "random": "At random",
    "latest": "The latest rows",
    "groups": "Whole groups",
    "file": "From a second file",
}
WAYS_HELP = (
    "Test the tree in the way that you will use it. To predict the future, test on **the latest "
    "rows**. If one customer or patient has several rows, hold out **whole groups**: otherwise "
    "the tree is tested on people whom it has already met, and scores too well."
)
COLUMN_HINTS = {"latest": "A date or a number", "groups": "Such as the customer"}


def holdout_controls(table: Table | None) -> None:
    """Draw the way of choosing test rows, and the controls that it needs."""
    settings = state.settings()
    bind(
        st.selectbox,
        "Choose test rows",
        "holdout",
        options=list(WAYS),
        format_func=WAYS.get,
        on_change=partial(state.apply, choices.choose_holdout),
        help=WAYS_HELP,
    )
    if settings.holdout == "file":
        _file_controls()
        return
    if settings.holdout in COLUMN_HINTS and table:
        _column_control(table)
    shares = stops(TEST_SHARES, settings.test_size)
    bind(st.select_slider, "Test share", "test_size", options=shares, format_func=_share)
    if settings.holdout != "latest":
        bind(st.number_input, "Seed", "seed", min_value=0, max_value=2**32 - 1)


def _column_control(table: Table) -> None:
    settings, shown = state.settings(), None
    with suppress(ExplorerError):
        shown = holdout_column(table, settings).name
    columns = list(table.columns)
    if settings.holdout == "latest":
        columns = [
            c for c in columns if c.kind in ("date", "number") or c.ordered or c.name == shown
        ]
        columns.sort(key=lambda column: column.kind != "date")
    bind(
        st.selectbox,
        "Holdout column",
        "holdout_column",
        shown=shown,
        options=[column.name for column in columns],
        on_change=partial(state.apply, choices.choose_holdout, settings.holdout),
        placeholder=COLUMN_HINTS[settings.holdout],
    )


def _file_controls() -> None:
    upload_box("File of test rows", "second_file", _take_file)
    if (file := current.upload(TEST_FILE)) is None:
        return
    st.caption(
        escape_markdown(f"Testing on {file.name}. Every row of the first table trains the tree.")
    )
    st.button(
        "Remove the test file", type="tertiary", icon=":material/delete:", on_click=_drop_file
    )
    if len(sheets := outline_of(file).sheets) > 1:
        sheet = state.options(SecondSource).test_sheet
        with suppress(ExplorerError):
            sheet = current.second_table(state.settings()).reading.sheet
        shown = sheet if sheet in sheets else None
        bind(st.selectbox, "Its sheet", "test_sheet", SecondSource, shown=shown, options=sheets)


def _take_file(name: str, data: bytes) -> None:
    current.hold_upload(name, data, TEST_FILE)
    if name != state.options(SecondSource).test_file:
        state.change(SecondSource, test_file=name, test_sheet=None)
    state.select()


def _drop_file() -> None:
    current.drop_upload(TEST_FILE)
    state.change(SecondSource, test_file="", test_sheet=None)
    state.select()


def _share(share: float) -> str:
    return percent(share) if share in TEST_SHARES else f"{share * 100:g}%"

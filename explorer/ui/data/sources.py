"""The sidebar's choice of data, and of what to predict from what."""

from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st

from explorer.problem.dataset import Dataset
from explorer.schema import ExplorerError, Task
from explorer.tables.drawing import DRAWN
from explorer.tables.folder import shared_names
from explorer.tables.limits import check_size
from explorer.tables.samples import SAMPLES
from explorer.tables.table import Table
from explorer.text import shortened
from explorer.ui.data import DATA_PAGE, choices
from explorer.ui.data.choices import DEFAULTS, switch_to
from explorer.ui.data.reading import READING_FORM
from explorer.ui.session import current, state
from explorer.ui.session.current import PASTED, UPLOAD
from explorer.ui.session.options import Source
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.uploads import upload_box

SIZES = (20, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000, 100_000)
TASK_NAMES = {"classification": "A class", "regression": "A number"}
PASTED_NAME = "pasted.tsv"


def source_controls() -> None:
    """Draw the choice of a sample or shared file, and the ways to bring one's own table."""
    titles = _titles()
    if (dataset := state.settings().dataset) not in titles:
        problem = f'There is no sample or shared file called "{shortened(dataset, 80)}".'
        state.correct(problem, dataset=DEFAULTS.dataset)
    settings = state.settings()
    sample = SAMPLES.get(settings.dataset)
    bind(
        st.selectbox,
        "Data",
        "dataset",
        options=list(titles),
        format_func=titles.get,
        on_change=_choose,
        help=sample and escape_markdown(sample.teaches),
    )
    upload_box("Or your own table (CSV, Excel…)", "file", _take_upload)
    with st.container(horizontal=True, wrap=False, key="other_sources", gap="xsmall"):
        _paste_button()
        draw = partial(_choose, DRAWN)
        st.button("Draw", key="draw", type="tertiary", icon=":material/brush:", on_click=draw)
        if settings.dataset in (UPLOAD, PASTED) and current.upload(settings.dataset):
            st.button(
                "Remove", key="remove", type="tertiary", icon=":material/delete:", on_click=_remove
            )
    with suppress(ExplorerError):
        if len((reading := current.table().reading).sheets) > 1:
            READING_FORM.sheet_control(reading, key="sidebar_sheet", width="stretch")
    if sample and sample.generated:
        with st.container(horizontal=True, wrap=False, gap="medium"):
            bind(st.select_slider, "Rows", "size", options=stops(SIZES, settings.size))
            bind(st.slider, "Noise", "noise", min_value=0.0, max_value=1.0, step=0.05)
    if st.session_state.pop("to the canvas", False):
        st.switch_page(DATA_PAGE)


def checked_table() -> Table:
    """The table, after reporting and dropping any setting that names a column which it lacks."""
    table, settings = choices.table_or_plain(), state.settings()
    named = [
        settings.target,
        settings.holdout_column,
        *(settings.features or settings.all_but or ()),
    ]
    named += [name for name, _ in (*settings.kinds, *settings.orders)]
    if unknown := next((name for name in named if name and not choices.has(table, name)), None):
        problem = f'{table.name} has no column "{shortened(unknown, 60)}".'
        state.correct(problem, **choices.still_applying(settings, table))
    return current.table()


def target_control(table: Table, data: Dataset | None) -> None:
    """Draw the choice of the column to predict.

    `data` is None while the choices make no dataset, which is when they most need changing.
    """
    names = [column.name for column in table.columns]
    shown = data.target.name if data else choices.roles()[0]
    bind(
        st.selectbox,
        "Column to predict",
        "target",
        shown=shown if shown in names else None,
        options=names,
        on_change=choices.choose_target,
    )


def column_controls(table: Table, data: Dataset | None) -> None:
    """Draw the choice of task and features."""
    bind(
        st.segmented_control,
        "Predict",
        "task",
        shown=data.task if data else state.settings().task,
        options=get_args(Task),
        format_func=TASK_NAMES.get,
        on_change=choices.choose_task,
        required=True,
        width="stretch",
    )
    target, used = choices.roles()
    names = [column.name for column in table.columns if column.name != target]
    if len(used) > choices.MOST_LISTED:
        st.page_link(DATA_PAGE, label=f"{len(used):,} features: choose…", icon=":material/table:")
    else:
        shown = [name for name in names if name in used]
        bind(
            st.multiselect,
            "Features",
            "features",
            shown=shown,
            options=names,
            wrap=True,
            on_change=choices.choose_features,
        )


def _titles() -> dict[str, str]:
    """Each dataset's title: the visitor's own first, then shared files, then the samples."""
    dataset, titles = state.settings().dataset, {}
    if (file := current.upload()) or dataset == UPLOAD:
        titles[UPLOAD] = file.name if file else "Your file"
    if current.upload(PASTED) or dataset == PASTED:
        titles[PASTED] = "Your pasted table"
    titles |= {name: name for name in shared_names()}
    titles |= {key: sample.title for key, sample in SAMPLES.items()}
    # Streamlit knows an option by its title, so an upload's must differ from a shared file's.
    if UPLOAD in titles and titles[UPLOAD] in titles.keys() - {UPLOAD}:
        titles[UPLOAD] += " (yours)"
    return titles | {DRAWN: "Draw your own data"}


def _choose(dataset: str) -> None:
    switch_to(dataset)
    st.session_state["to the canvas"] = dataset == DRAWN


def _paste_button() -> None:
    icon = ":material/content_paste:"
    with st.popover("Paste", type="tertiary", icon=icon, key="paste", on_change="rerun") as box:
        if box.open:
            with st.form("paste_form", border=False, width=460):
                st.text_area(
                    "Copy cells from a spreadsheet, with their column names, and paste them here",
                    key="paste_text",
                    height=220,
                )
                st.form_submit_button("Use this table", type="primary", on_click=_take_paste)
                if problem := st.session_state.pop("paste problem", None):
                    st.error(escape_markdown(problem))


def _take_paste() -> None:
    # A browser's text may hold half of a character.
    data = st.session_state["paste_text"].encode(errors="replace")
    awaited = state.settings().dataset == PASTED and current.upload(PASTED) is None
    try:
        check_size("The pasted text", len(data))
        if not data.strip():
            raise ExplorerError("Paste some cells into the box first.")
        current.hold_upload(PASTED_NAME, data, PASTED)
    except ExplorerError as error:
        st.session_state["paste problem"] = str(error)
        return
    st.session_state["paste"] = False
    if not awaited:
        switch_to(PASTED)


def _take_upload(name: str, data: bytes) -> None:
    awaited = state.settings().dataset == UPLOAD and current.upload() is None
    current.hold_upload(name, data)
    awaited &= state.options(Source).file in ("", name)
    state.change(Source, file=name)
    if not awaited:
        switch_to(UPLOAD)


def _remove() -> None:
    current.drop_upload(state.settings().dataset)
    switch_to(DEFAULTS.dataset)

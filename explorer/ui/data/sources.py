"""The sidebar's choice of data, and of what to predict from what."""

from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st

from explorer.problem.dataset import Dataset
from explorer.project_file import is_project
from explorer.schema import ExplorerError, Task
from explorer.tables.drawing import DRAWN
from explorer.tables.folder import shared_names
from explorer.tables.limits import check_size
from explorer.tables.samples import SAMPLES
from explorer.tables.table import Table
from explorer.ui.data import DATA_PAGE, choices
from explorer.ui.data.projects import open_project, take_table
from explorer.ui.data.reading import READING_FORM
from explorer.ui.data.showcases import showcase_button
from explorer.ui.data.switching import remove_file, switch_to
from explorer.ui.session import current, state
from explorer.ui.session.work import PASTED, PASTED_NAME, UPLOAD
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.uploads import upload_box

SIZES = (20, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000, 100_000)
TASK_NAMES = {"classification": "A class", "regression": "A number"}


def source_controls() -> None:
    """Draw the choice of a sample or shared file, and the ways to bring one's own table."""
    titles = _titles()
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
    with st.container():
        if sample:
            showcase_button(settings.dataset)
    upload_box("Or your own table (CSV, Excel…)", "file", _take_upload)
    with st.container(horizontal=True, wrap=False, key="other_sources", gap="xsmall"):
        _paste_button()
        draw = partial(_choose, DRAWN)
        st.button("Draw", key="draw", type="tertiary", icon=":material/brush:", on_click=draw)
        if settings.dataset in (UPLOAD, PASTED) and current.upload(settings.dataset):
            remove = partial(state.apply, remove_file)
            icon = ":material/delete:"
            st.button("Remove", key="remove", type="tertiary", icon=icon, on_click=remove)
    with suppress(ExplorerError):
        if len((reading := current.table().reading).sheets) > 1:
            READING_FORM.sheet_control(reading, key="sidebar_sheet", width="stretch")
    if sample and sample.generated:
        with st.container(horizontal=True, wrap=False, gap="medium"):
            bind(st.select_slider, "Rows", "size", options=stops(SIZES, settings.size))
            bind(st.slider, "Noise", "noise", min_value=0.0, max_value=1.0, step=0.05)


def needed_table_control() -> None:
    """Draw the way to bring the table that the link needs, where an exercise locks the data."""
    if state.settings().dataset == UPLOAD:
        upload_box("The exercise's table", "file", _take_upload)
    elif state.settings().dataset == PASTED:
        _paste_button()


def target_control(table: Table, data: Dataset | None) -> None:
    """Draw the choice of the column to predict.

    `data` is None while the choices make no dataset, which is when they most need changing.
    """
    names = [column.name for column in table.columns]
    shown = data.target.name if data else choices.roles(state.work())[0]
    bind(
        st.selectbox,
        "Column to predict",
        "target",
        shown=shown if shown in names else None,
        options=names,
        on_change=partial(state.apply, choices.choose_target),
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
        on_change=partial(state.apply, choices.choose_task),
        required=True,
        width="stretch",
    )
    target, used = choices.roles(state.work())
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
            on_change=partial(state.apply, choices.choose_features),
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
    state.apply(switch_to, dataset)
    if state.settings().dataset == DRAWN:
        state.visit().next_page = DATA_PAGE


def _paste_button() -> None:
    icon = ":material/content_paste:"
    with st.popover("Paste", type="tertiary", icon=icon, key="paste", on_change=_clear) as box:
        if box.open:
            with st.form("paste_form", border=False, width=460):
                st.text_area(
                    "Copy cells from a spreadsheet, with their column names, and paste them here",
                    key="paste_text",
                    height=220,
                )
                st.form_submit_button("Use this table", type="primary", on_click=_take_paste)
                if problem := state.visit().paste_problem:
                    st.error(escape_markdown(problem))


def _take_paste() -> None:
    # A browser's text may hold half of a character.
    data = st.session_state["paste_text"].encode(errors="replace")
    try:
        check_size("The pasted text", len(data))
        if not data.strip():
            raise ExplorerError("Paste some cells into the box first.")
        take_table(PASTED, current.admitted(PASTED_NAME, data))
    except ExplorerError as error:
        state.visit().paste_problem = str(error)
    else:
        st.session_state["paste"] = False
        _clear()


def _clear() -> None:
    state.visit().paste_problem = ""


def _take_upload(name: str, data: bytes) -> None:
    if is_project(data):
        open_project(name, data)
    else:
        take_table(UPLOAD, current.admitted(name, data))

"""The header's Save: the work as a project file."""

from pathlib import PurePath

import streamlit as st

from explorer.project_file import MAX_TABLE_BYTES, SUFFIX, Project, write_project
from explorer.tables.folder import SharedFile
from explorer.ui.components.keyboard import take_focus
from explorer.ui.session import current
from explorer.ui.session.address import link_to
from explorer.ui.session.options import LessonPosition, Mix, SecondSource, Source
from explorer.ui.session.sharing import shared_work
from explorer.ui.session.work import FIELD_OF, TEST_FILE, UPLOAD, Upload, Work

SAVED = [kind for kind in FIELD_OF if kind not in (LessonPosition, Mix)]


def save_button() -> None:
    icon = ":material/save:"
    with st.popover("Save", type="tertiary", icon=icon, key="save", on_change="rerun") as box:
        if box.open:
            with st.container(width=340, gap="small", key="save_form"):
                _form()
                take_focus("save_form", ":is(input, button):enabled", opener="save")


def _form() -> None:
    work = shared_work()
    table = current.file_of(work.settings.dataset)
    test = work.files.get(TEST_FILE) if work.settings.holdout == "file" else None
    stem = PurePath(table.name if table else work.settings.dataset).stem
    st.markdown("**Save your work** as one file: settings, corrections and splits made by hand.")
    with_rows = False
    if files := [file for file in (table, test) if file]:
        fits = sum(file.size for file in files) <= MAX_TABLE_BYTES
        what = " and ".join(
            n for n, file in (("the table", table), ("its test rows", test)) if file
        )
        with_rows = st.checkbox(f"Include {what}", disabled=not fits, key="save_rows") and fits
        if not fits:
            st.caption(f"A project holds up to {MAX_TABLE_BYTES // 2**20} MB of rows.")
    rows = (table, test) if with_rows else (None, None)
    st.download_button(
        "Download with the rows" if with_rows else "Download",
        lambda: _project_file(work, *rows),
        stem + SUFFIX,
        "application/octet-stream",
        type="primary",
        on_click="ignore",
        icon=":material/download:",
    )
    st.caption("Open it in the upload box. A newer table, uploaded next, gets the same choices.")


def _project_file(work: Work, table: Upload | SharedFile | None, test: Upload | None) -> bytes:
    if isinstance(table, SharedFile):
        work = work.changed(dataset=UPLOAD).having(Source(table.name))
    # The name of a file that is not in use is no part of this work.
    unused = {
        Source: work.settings.dataset != UPLOAD,
        SecondSource: work.settings.holdout != "file",
    }
    parameters = link_to(work, (kind for kind in SAVED if not unused.get(kind)))
    return write_project(
        Project(parameters, table.data if table else None, test.data if test else None)
    )

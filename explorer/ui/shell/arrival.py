"""The start of a run: the work that the page's address asks for, before anything is drawn."""

import time
from dataclasses import replace
from pathlib import Path

import streamlit as st

from explorer.links import asks_for_export, page_meant
from explorer.schema import ExplorerError, Notice
from explorer.ui.data import DATA_PAGE
from explorer.ui.data.switching import usable
from explorer.ui.learn import place
from explorer.ui.session import state
from explorer.ui.session.address import followed
from explorer.ui.session.history import History
from explorer.ui.session.locks import begun
from explorer.ui.session.options import Source
from explorer.ui.session.visit import Visit
from explorer.ui.session.work import UPLOAD, Work
from explorer.ui.shell.export import open_export


def arrive(page: str) -> None:
    """Open `page`, and follow the address if a link or the browser's Back has changed it."""
    visit = state.visit()
    visit.turn_to(page)
    is_first = visit.lag.written is None
    if query := state.read_url():
        _follow(visit, query, is_first)
    elif is_first and page == "explore":
        visit.amend(visit.work.opened())
    # On every run, since a link's file may come later.
    work, problems = usable(begun(visit.work))
    visit.amend(work)
    visit.link_problems += problems
    refusal, next_page, visit.refusal, visit.next_page = visit.refusal, visit.next_page, "", None
    if refusal:
        st.toast(refusal, icon=":material/lock:")
    if next_page and Path(next_page).stem != page:
        st.switch_page(next_page)


def _follow(visit: Visit, query: dict[str, str], is_first: bool) -> None:
    """Take the work that an address asks for. After Back, Undo returns to what was left."""
    try:
        work, problems = followed(visit.work, visit.page, query)
    except ExplorerError as refusal:
        visit.notices = [Notice(str(refusal), warning=True)]
        return
    if visit.page == "learn":
        work, unknown = place.followed(work, query)
        problems += unknown
    if (work.settings.dataset, work.source) != (visit.work.settings.dataset, visit.work.source):
        work = _with_its_file(
            replace(work, tables=visit.work.leaving().tables, opening=False), visit.history
        )
    work = begun(work)
    if is_first:
        visit.amend(work)
    else:
        visit.history = visit.history.after(work, time.monotonic())
    visit.link_problems, visit.notices = problems, []
    if asks_for_export(query):
        open_export()
    if (meant := page_meant(query, visit.page)) != visit.page:
        visit.next_page = DATA_PAGE.with_stem(meant)


def _with_its_file(work: Work, history: History) -> Work:
    """The work with the upload that its address names, or else under the present one's name."""
    file = history.file_named(UPLOAD, work.source.file) or work.files.get(UPLOAD)
    return work.with_file(UPLOAD, file).having(Source(file.name)) if file else work

"""The visitor's table, study and run. These are the `Results` of the present work."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import streamlit as st

from explorer.figures.regions.plane import Plane, plane_of
from explorer.run import Run, Study, study_on
from explorer.settings import Settings
from explorer.tables.folder import SharedFile
from explorer.tables.table import Table
from explorer.ui.server import memory
from explorer.ui.server.memory import MEGABYTE
from explorer.ui.session import ahead, state
from explorer.ui.session.cache import LruCache, remember
from explorer.ui.session.options import Selection
from explorer.ui.session.results import ALWAYS_KEPT, Results
from explorer.ui.session.work import UPLOAD, Upload, Work

_held: ContextVar[Results | None] = ContextVar("results", default=None)


def upload(slot: str = UPLOAD) -> Upload | None:
    """The visitor's file in `slot`, if there is one."""
    return state.work().files.get(slot)


def admitted(name: str, data: bytes, room: int | None = None) -> Upload:
    """A visitor's new file, unless the server's memory budget refuses it.

    `room` bounds its cache, for a file that is not a table to grow trees on.
    """
    cache = LruCache(room) if room else LruCache(max(32 * MEGABYTE, 6 * len(data)), ALWAYS_KEPT)
    new = Upload(name, data, cache)
    memory.admit(new, name, new.size)
    return new


def hold_upload(name: str, data: bytes, slot: str = UPLOAD, room: int | None = None) -> None:
    """Replace the file in `slot`, if the new one is `admitted`."""
    state.apply(Work.with_file, slot, admitted(name, data, room))


def drop_upload(slot: str) -> None:
    """Let go of the file in `slot`, and of all that was made from it."""
    state.apply(Work.with_file, slot, None)


def derived() -> dict[str, Any]:
    """Session state for results that refer to a table, and so must go when an upload does."""
    return state.visit().derived


def file_of(dataset: str) -> Upload | SharedFile | None:
    return _results().file_of(dataset)


def table(settings: Settings | None = None) -> Table:
    return _results().table(settings)


def second_table(settings: Settings) -> Table:
    return _results().second_table(settings)


def study(settings: Settings | None = None) -> Study:
    return _results().study(settings)


def run(settings: Settings | None = None) -> Run:
    return _results().run(settings) if settings else _results().own_run()


def plane(of: Run, features: tuple[int, ...]) -> Plane:
    """The axes of a regions plot of these features, shared by every run of a study."""
    return remember(of.study.problem, ("plane", features), lambda: plane_of(of.dataset, features))


def run_on_plane(of: Run, features: tuple[int, ...]) -> Run:
    """A stand-in for `of`: the same rows and settings, but only these features and no edits."""
    narrow = remember(of.study, ("study on", features), lambda: study_on(of.study, features))
    return _results().run(replace(of.settings, edits=()), on=narrow)


def selected_node(of: Run) -> int:
    """The selected node, or the root while this tree has no such node."""
    selection = state.options(Selection)
    row = selected_row(of)
    return (of.tree.find(selection.node) or 0) if row is None else int(of.leaves[row])


def selected_row(of: Run) -> int | None:
    row = state.options(Selection).row
    return row if row is not None and row < len(of.dataset.y) else None


def _results() -> Results:
    if take := ahead.take.get():
        return ahead.ResultsAhead(state.work(), state.visit().drawings, take=take)
    visit, last = state.visit(), _held.get()
    if last and last.work is visit.work:
        return last
    return Results(visit.work, visit.drawings, st.spinner)


def held() -> AbstractContextManager[None]:
    """Keep the present work's results at hand for the length of a block."""
    return ahead.holding(_held, _results())

"""The visitor's table, study and run. Each takes other settings too, and is made only once."""

from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from explorer.figures.regions.plane import Plane, plane_of
from explorer.run import Run, Study, fit, prepare, study_on
from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.drawing import DRAWN
from explorer.tables.folder import SharedFile, shared_file
from explorer.tables.read import read_table
from explorer.tables.samples import load_sample, needs_no_file
from explorer.tables.table import Table
from explorer.text import shortened
from explorer.ui.server import memory
from explorer.ui.server.memory import MEGABYTE
from explorer.ui.session import state
from explorer.ui.session.cache import LruCache, remember
from explorer.ui.session.options import SecondSource, Selection, Source
from explorer.ui.session.work import PASTED, TEST_FILE, UPLOAD, Upload, Work

Value = TypeVar("Value")

ALWAYS_KEPT = 4
"""A table, its study, and two runs to compare."""

_samples = LruCache(256 * MEGABYTE, ALWAYS_KEPT)
_shared = LruCache(1024 * MEGABYTE, ALWAYS_KEPT)


def upload(slot: str = UPLOAD) -> Upload | None:
    """The visitor's file in `slot`, if there is one."""
    return state.work().files.get(slot)


def hold_upload(name: str, data: bytes, slot: str = UPLOAD, room: int | None = None) -> None:
    """Replace the file in `slot`, unless the server's memory budget refuses the new one.

    `room` bounds its cache, for a file that is not a table to grow trees on.
    """
    cache = LruCache(room) if room else LruCache(max(32 * MEGABYTE, 6 * len(data)), ALWAYS_KEPT)
    new = Upload(name, data, cache)
    memory.admit(new, name, new.size)
    state.apply(Work.with_file, slot, new)


def drop_upload(slot: str) -> None:
    """Let go of the file in `slot`, and of all that was made from it."""
    state.apply(Work.with_file, slot, None)


def derived() -> dict[str, Any]:
    """Session state for results that refer to a table, and so must go when an upload does."""
    return state.visit().derived


def file_of(dataset: str) -> Upload | SharedFile | None:
    """The file behind a `dataset` setting, if it has one and that is here."""
    if dataset in (UPLOAD, PASTED):
        return upload(dataset)
    return None if needs_no_file(dataset) else shared_file(dataset)


def table(settings: Settings | None = None) -> Table:
    """The table as the reading settings have it."""
    key = (settings or state.settings()).up_to("read")
    file = _needed_file(key.dataset)
    if file is None:
        return _cached(key, "Making the table", lambda: load_sample(key), _table_size)
    version = file if isinstance(file, SharedFile) else None
    return _cached(
        key, "Reading", lambda: read_table(file.data, file.name, key), _table_size, version
    )


def second_table(settings: Settings) -> Table:
    """The file of test rows, read as the first is but for the lines above its names."""
    file, source = upload(TEST_FILE), state.options(SecondSource)
    if file is None:
        name = shortened(source.test_file, 120) or "a second file"
        raise ExplorerError(
            f'The test rows are in {name}. Upload it under "Test rows" in the sidebar, or choose '
            "them there in another way."
        )
    key = Settings(
        encoding=settings.encoding,
        sheet=source.test_sheet,
        header_row=0 if settings.header_row == 0 else None,
        keep_lines=settings.keep_lines,
        decimal=settings.decimal,
        date_order=settings.date_order,
    )
    return file.cache.get(key, lambda: read_table(file.data, file.name, key), _table_size)


def study(settings: Settings | None = None) -> Study:
    """The table's target, features and test rows, sorted ready for growing trees."""
    key = (settings or state.settings()).up_to("prepare")
    first = table(key)
    second = second_table(key) if key.holdout == "file" else None
    return _cached(
        key, "Sorting the rows", lambda: prepare(first, key, second), _study_size, (first, second)
    )


def run(settings: Settings | None = None) -> Run:
    """The tree that the settings grow, with its scores."""
    key = settings or state.settings()
    prepared = study(key)
    return _cached(key, "Growing the tree", lambda: fit(prepared, key), _run_size, prepared)


def plane(of: Run, features: tuple[int, ...]) -> Plane:
    """The axes of a regions plot of these features, shared by every run of a study."""
    return remember(of.study, ("plane", features), lambda: plane_of(of.dataset, features))


def run_on_plane(of: Run, features: tuple[int, ...]) -> Run:
    """A stand-in for `of`: the same rows and settings, but only these features and no edits."""
    narrow = remember(of.study, ("study on", features), lambda: study_on(of.study, features))
    key = replace(of.settings, edits=())
    return _cached(key, "Growing the tree", lambda: fit(narrow, key), _run_size, narrow)


def selected_node(of: Run) -> int:
    """The selected node, or the root while this tree has no such node."""
    selection = state.options(Selection)
    row = selected_row(of)
    return (of.tree.find(selection.node) or 0) if row is None else int(of.leaves[row])


def selected_row(of: Run) -> int | None:
    row = state.options(Selection).row
    return row if row is not None and row < len(of.dataset.y) else None


def _needed_file(dataset: str) -> Upload | SharedFile | None:
    file = file_of(dataset)
    if file or dataset not in (UPLOAD, PASTED):
        return file
    name = shortened(state.options(Source).file, 120)
    needed, action = f"the file {name}" if name else "a file", "upload the file"
    if dataset == PASTED:
        needed, action = "a table that was pasted", "paste the table"
    raise ExplorerError(
        f"This link needs {needed}. A link holds settings, never your data: {action} in the "
        "sidebar and they will apply to it."
    )


def _cached(
    settings: Settings,
    doing: str,
    make: Callable[[], Value],
    size: Callable[[Value], int],
    made_from: Hashable = None,
) -> Value:
    file = _needed_file(settings.dataset)
    slow = file is not None and file.size > MEGABYTE
    cache, key = _cache_for(settings, file), (doing, settings, made_from)
    with st.spinner(f"{doing}…") if slow and key not in cache else nullcontext():
        return cache.get(key, make, size)


def _cache_for(settings: Settings, file: Upload | SharedFile | None) -> LruCache:
    """The cache for these settings. What holds a visitor's own rows stays in their session."""
    if settings.holdout == "file" and (second := upload(TEST_FILE)):
        return second.cache
    if settings.dataset == DRAWN:
        return state.visit().drawings
    if isinstance(file, Upload):
        return file.cache
    return _shared if file else _samples


def _table_size(made: Table) -> int:
    return made.frame.size * 8 + MEGABYTE // 4


def _study_size(made: Study) -> int:
    """Estimated bytes of the values, their training copy, its sorted order and the trees."""
    data = made.problem.dataset
    return 3 * data.X.nbytes + 32 * len(data.y) + MEGABYTE


def _run_size(made: Run) -> int:
    """Estimated bytes of a leaf and an answer a row, the tree's arrays and its figures."""
    return 16 * len(made.dataset.y) + 200 * made.tree.node_count + MEGABYTE // 2

"""Opening a saved project, and applying its choices to a later table."""

from contextlib import suppress
from dataclasses import replace

from explorer.problem.applying import applied, can_name
from explorer.project_file import read_project
from explorer.schema import ExplorerError, Notice
from explorer.tables.folder import shared_names
from explorer.tables.samples import needs_no_file
from explorer.ui.data import choices
from explorer.ui.data.switching import take_file
from explorer.ui.session import current, state
from explorer.ui.session.address import followed
from explorer.ui.session.locks import begun
from explorer.ui.session.options import SecondSource, Selection, Source, TypedRow
from explorer.ui.session.work import PASTED, PASTED_NAME, TEST_FILE, UPLOAD, Upload, Work


def open_project(name: str, data: bytes) -> None:
    """Replace the work with a project's. One without its table applies to the open table."""
    project, before = read_project(data, name), state.work()
    work, problems = followed(Work(), "", project.parameters)
    work = replace(begun(work), tables=before.leaving().tables, project=name)
    dataset, notices = work.settings.dataset, [Notice(text, warning=True) for text in problems]
    if not (needs_no_file(dataset) or dataset in (UPLOAD, PASTED, *shared_names())):
        work = work.changed(dataset=UPLOAD).having(Source(dataset))  # Another server offered it.

    # The visitor's other table stays in the menu, but never stands in for the project's unasked.
    slot = work.settings.dataset
    for other in {UPLOAD, PASTED} - {slot}:
        work = work.with_file(other, before.files.get(other))
    if slot != UPLOAD:
        work = work.having(before.source)
    if project.test_table is not None:
        test_name = work.options(SecondSource).test_file
        work = work.with_file(TEST_FILE, current.admitted(test_name, project.test_table))
    if project.table is not None and slot in (UPLOAD, PASTED):
        table_name = work.source.file if slot == UPLOAD else PASTED_NAME
        work = work.with_file(slot, current.admitted(table_name, project.table))
    elif slot in (UPLOAD, PASTED) and (file := before.files.get(before.settings.dataset)):
        work, dropped = _on_table(work, before.settings.dataset, file) or (work, [])
        notices += dropped
    _become(work.having(before.presentation), notices)


def take_table(slot: str, file: Upload) -> None:
    """Open a visitor's table, with the open project's choices if it has their target."""
    work = state.work()
    as_saved = work.project and not needs_no_file(work.settings.dataset)
    if as_saved and (found := _on_table(work.leaving(), slot, file)):
        _become(*found)
    else:
        state.apply(lambda work: take_file(replace(work, project=""), slot, file))


def _on_table(work: Work, slot: str, file: Upload) -> tuple[Work, list[Notice]] | None:
    """The work on `file`, and what no longer applies; None if that is some other kind of table."""
    if file.name != work.source.file:
        if work.typed.typed_row == work.selection.row:
            work = work.changed(TypedRow, typed_row=None)
        work = work.changed(Selection, row=None)
    work = work.with_file(slot, file).changed(dataset=slot)
    if slot == UPLOAD:
        work = work.having(Source(file.name))
    # If it cannot be read as the last was, the page says why, and the choices wait.
    with suppress(ExplorerError):
        table, target = choices.table_or_plain(work), work.settings.target
        if target and not can_name(work.settings, table, target):
            return None
        settings, notices = applied(work.settings, table)
        return work.having(settings), notices
    return work, []


def _become(work: Work, notices: list[Notice]) -> None:
    state.apply(lambda _: work)
    if not state.visit().refusal:
        state.visit().notices += notices

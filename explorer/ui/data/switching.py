"""Changes of table. Each table keeps its own choices, and a new one takes those that apply."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from explorer.problem.applying import RANDOM_HOLDOUT, can_name, still_applying
from explorer.schema import ExplorerError
from explorer.settings import NEW_TARGET, Settings, settings_at
from explorer.tables.drawing import DRAWN
from explorer.tables.folder import shared_names
from explorer.tables.formulas.steps import working_steps
from explorer.tables.samples import needs_no_file
from explorer.tables.table import Table
from explorer.text import shortened
from explorer.ui.data import choices
from explorer.ui.data.choices import DEFAULTS, USUAL_FEATURES
from explorer.ui.session.options import Selection, Source, Tried, TypedRow
from explorer.ui.session.work import PASTED, UPLOAD, Left, Upload, Work

READING = ("drawing", *(setting.name for setting in settings_at("read", "derive")))
OF_A_TABLE = (
    *READING,
    *(s.name for s in settings_at("prepare") if s.name not in ("test_size", "seed")),
    *NEW_TARGET,
    "value_column",
    "rows_are",
)
"""The settings that a table keeps. The others go with the visitor from table to table."""


def switch_to(work: Work, dataset: str) -> Work:
    """Change the data: as it was left or, the first time, with every choice that applies to it."""
    return work if dataset == work.settings.dataset else _opened(work.leaving(), dataset, work)


def read_as(work: Work, **reading: Any) -> Work:
    """Change how the file is read. Each sheet is a table, with choices of its own."""
    sheet = choices.open_sheet(work)
    if reading.get("sheet", sheet) == sheet:
        return choices.reread(work, **reading)
    after = work.leaving(sheet).changed(**reading)
    return _resumed(after, after.left(reading["sheet"]), work).changed(sheet=reading["sheet"])


def take_file(work: Work, slot: str, file: Upload) -> Work:
    """Open a visitor's own table. An edited copy of the last one takes over its choices."""
    after = work.leaving().with_file(slot, file)
    if slot == UPLOAD:
        after = after.having(Source(file.name))
    if work.settings.dataset == slot:
        awaited = slot not in work.files and (slot == PASTED or work.source.file in ("", file.name))
        if awaited or "data" in work.exercise.hide_controls:
            return after
    old, new = work.table_key(slot), after.table_key(slot)
    left, tables = after.tables.get((old,)), after.tables
    if left and _is_copy(work.having(left.settings), after.having(left.settings)):
        tables = _without(after, new) | {
            (new, *key[1:]): Left(settings, replace(typed, typed_row=None))  # Its rows may differ.
            for key, (settings, typed) in tables.items()
            if key[0] == old
        }
    elif new == old:
        tables = _without(after, new)
    return _opened(replace(after, tables=tables), slot, work)


def remove_file(work: Work) -> Work:
    """Forget the visitor's table that is open, and its choices."""
    after = replace(work, tables=_without(work, work.table_key()))
    return _opened(after.with_file(work.settings.dataset, None), DEFAULTS.dataset, work)


def usable(work: Work) -> tuple[Work, list[str]]:
    """The work without what a link names in vain, and a sentence that says what that was."""
    settings = work.settings
    if not (needs_no_file(settings.dataset) or settings.dataset in (UPLOAD, PASTED)) and (
        settings.dataset not in shared_names()
    ):
        problem = f'There is no sample or shared file called "{shortened(settings.dataset, 80)}".'
        work, more = usable(work.changed(dataset=DEFAULTS.dataset))
        return work, [problem, *more]
    # A student who uploads the wrong file must still find the exercise whole for the right one.
    if _named(settings) and "data" not in work.exercise.hide_controls:
        with suppress(ExplorerError):
            table = choices.table_or_plain(work)
            if lacking := _lacking(table, settings):
                problem = f'{table.name} has no column "{shortened(lacking[0], 60)}".'
                return work.changed(**still_applying(settings, table)), [problem]
    return work, []


def _opened(work: Work, dataset: str, before: Work) -> Work:
    work = work.changed(dataset=dataset, **{name: getattr(DEFAULTS, name) for name in READING})
    return _resumed(work, work.left(), before)


def _resumed(work: Work, left: Left | None, before: Work) -> Work:
    """The work on a table or sheet as that was `left`, or else as a new one."""
    work = replace(work, grouping_feature=None).having(Selection(), Tried(), TypedRow())
    if left:
        work = work.changed(**{name: getattr(left.settings, name) for name in OF_A_TABLE})
        work = choices.reread(work)  # An edited copy may lack some of the columns.
        work = work.having(left.typed, Selection(row=left.typed.typed_row))
    elif work.settings.dataset == DRAWN:
        work = work.changed(
            target=None, weight=None, **USUAL_FEATURES | NEW_TARGET | RANDOM_HOLDOUT
        )
    else:
        work = _carried_over(work, before)
    return choices.with_suited_gains(work, before, otherwise=left.settings if left else DEFAULTS)


def _carried_over(work: Work, before: Work) -> Work:
    """The work on a new table, with those choices from the last that apply to it."""
    moved = work.settings.dataset != before.settings.dataset
    if moved and work.settings.holdout == "file":
        work = work.changed(**RANDOM_HOLDOUT)
    try:
        table, settings = choices.table_or_plain(work), work.settings
    except ExplorerError:
        return work  # The page says why, and the choices wait for a file that can be read.
    settings = replace(settings, **working_steps(table, settings))
    work, kept = work.having(settings), still_applying(settings, table)
    if moved:
        kept["weight"] = None  # Another table's column of that name may mean anything.
    # Another table that happens to share "age" must not be fitted on that alone, nor one that
    # shares only the name of a column left out have its IDs used as features.
    if kept["features"] != settings.features or settings.all_but is not None:
        kept |= USUAL_FEATURES
    dated = any(column.kind == "date" for column in table.columns)
    if settings.holdout == "latest" and not settings.holdout_column and not dated:
        kept |= RANDOM_HOLDOUT
    work = work.changed(**kept)
    if work.settings.target is None and any(getattr(settings, name) for name in NEW_TARGET):
        guesses = [choices.predicted(each.changed(task=None)) for each in (before, work)]
        if moved or len({guess and guess[0] for guess in guesses}) > 1:
            work = work.changed(**NEW_TARGET)
    return work


def _is_copy(old: Work, new: Work) -> bool:
    """Whether two files, read in the same way, have mostly the same columns."""
    if new.settings.header_row == 0 and old.source != new.source:
        return False  # Columns that are only numbered tell nothing.
    with suppress(ExplorerError):
        table = choices.table_or_plain(new)
        if old.settings.dataset not in old.files:  # Only a link tells of the old one.
            return bool(_named(old.settings)) and not _lacking(table, old.settings)
        ours, theirs = ({c.name for c in t.columns} for t in (table, choices.table_or_plain(old)))
        return 2 * len(ours & theirs) > len(ours | theirs)
    return False


def _without(work: Work, table_key: str) -> dict[tuple[str, ...], Left]:
    return {key: left for key, left in work.tables.items() if key[0] != table_key}


def _named(settings: Settings) -> list[str]:
    named = [
        settings.target,
        settings.holdout_column,
        settings.weight,
        *(settings.features or settings.all_but or ()),
        *(name for name, _ in (*settings.kinds, *settings.orders)),
    ]
    return [name for name in named if name]


def _lacking(table: Table, settings: Settings) -> list[str]:
    return [name for name in _named(settings) if not can_name(settings, table, name)]

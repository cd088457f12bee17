"""Changes to a table's reading, target and features. Each keeps every choice that still applies."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from explorer.problem import dataset
from explorer.problem.applying import RANDOM_HOLDOUT, applied, has, still_applying
from explorer.problem.following import renamed_columns, respelled
from explorer.problem.prepare import chosen_names
from explorer.problem.relatives import without_relatives
from explorer.problem.roles import unusable
from explorer.problem.targets import guess_target
from explorer.schema import ExplorerError, Kind, Task
from explorer.settings import NEW_TARGET, SETTINGS, Settings
from explorer.tables.formulas.compiling import copied_column
from explorer.tables.formulas.steps import working_steps
from explorer.tables.table import Table
from explorer.ui.session.cache import remember
from explorer.ui.session.options import Selection
from explorer.ui.session.results import Results
from explorer.ui.session.work import Work

DEFAULTS = Settings()
USUAL_FEATURES: dict[str, Any] = {"features": None, "all_but": None}
RESPELLING = ("encoding", "header_row")
"""The settings that give the same columns other names."""
MOST_LISTED = 60
"""More features than this would fill the sidebar, and make too long a link."""


def choose_target(work: Work, target: str) -> Work:
    """Predict another column. It stays among the chosen features, to be one again later."""
    after = work.changed(target=target).having(Selection())
    if work.settings.features == (target,) and (last := roles(work)[0]):
        after = after.changed(features=(last, target))
    if after.settings.weight == target:
        after = after.changed(weight=None)
    with suppress(ExplorerError):
        after = after.having(without_relatives(after.settings, table_or_plain(after)))
    return _retargeted(after, work)


def _retargeted(work: Work, before: Work) -> Work:
    """Put away what belongs to the target `before`, and take out what belongs to this one."""
    work = replace(work, tables=before.leaving(*_target_key(before)).tables).changed(**NEW_TARGET)
    if not (left := work.left(*_target_key(work))):
        return with_suited_gains(work, before)
    work = work.changed(**{name: getattr(left.settings, name) for name in NEW_TARGET})
    with suppress(ExplorerError):
        work = work.having(applied(work.settings, table_or_plain(work))[0])
    return with_suited_gains(work, before, otherwise=left.settings)


def _target_key(work: Work) -> tuple[str, str, str]:
    """The sheet, the target and its kind."""
    target, kinds = work.settings.target or roles(work)[0] or "", {}
    with suppress(ExplorerError):
        kinds = kinds_of(table_or_plain(work), work.settings)
    return open_sheet(work), target, kinds.get(target, "")


def open_sheet(work: Work) -> str:
    """The sheet that is read, chosen or not; nothing for a file that has none."""
    with suppress(ExplorerError):
        return table_or_plain(work).reading.sheet or ""
    return work.settings.sheet or ""


def choose_task(work: Work, task: Task) -> Work:
    return with_suited_gains(work.changed(task=task), work)


def with_suited_gains(work: Work, before: Work, otherwise: Settings = DEFAULTS) -> Work:
    """Take the limits that are gains from `otherwise`, on a move to or from a regression target.

    Squared error is in its target's units, so their values do not carry over.
    """
    gains = {name: getattr(otherwise, name) for name, s in SETTINGS.items() if s.is_gain}
    if (reset := work.changed(**gains)) == work:
        return work
    old, new = predicted(before), predicted(work)
    return work if old and new and (old == new or old[1] == new[1] == "classification") else reset


def predicted(work: Work) -> tuple[str, Task] | None:
    """The target and the task, unless the choices make none."""
    with suppress(ExplorerError):
        column, task = dataset.choose_target(Results(work).table(), work.settings)
        return column.name, task
    return None


def choose_holdout(work: Work, holdout: str, column: str | None = None) -> Work:
    """Choose the test rows. A column is no feature for as long as it names their groups."""
    after = work.changed(holdout=holdout, holdout_column=column)
    grouping = column if holdout == "groups" else None
    if (work.settings.features, work.settings.all_but) == (None, None):
        return replace(after, grouping_feature=None)  # The default features see to it.
    target, used = roles(work)
    used |= {work.grouping_feature} if work.grouping_feature else set()
    taken = grouping if grouping in used and len(used - {target}) > 1 else None
    if taken != work.grouping_feature:
        after = choose_features(after, used - {taken})
    return replace(after, grouping_feature=taken)


def reread(work: Work, **reading: Any) -> Work:
    """Change how the file is read, which may give its columns other names."""
    before, work = work, work.changed(**reading).having(Selection())
    if any(getattr(before.settings, name) != getattr(work.settings, name) for name in RESPELLING):
        with suppress(ExplorerError):
            work = _following(work, before)
    with suppress(ExplorerError):
        return work.changed(**still_applying(work.settings, table_or_plain(work)))
    return work


def _following(work: Work, before: Work) -> Work:
    """The work with the choices made `before` following their columns and levels."""
    if work.settings.sheet != before.settings.sheet:
        return work
    old, new = table_or_plain(before), table_or_plain(work)
    settings, grouping = work.settings, work.grouping_feature
    if settings.positive_class or settings.edits:  # They belong to the target, even a guessed one.
        settings = replace(settings, target=roles(before)[0])
    grouping = grouping and renamed_columns(old, new).get(grouping, grouping)
    return replace(work, settings=respelled(settings, old, new), grouping_feature=grouping)


def set_kinds(work: Work, kinds: Mapping[str, Kind | None]) -> Work:
    """Set how columns are read. None leaves a column's kind to its cells again."""
    settings, (target, _), asked = work.settings, roles(work), kinds
    kinds = {_name_in_file(work, name): kind for name, kind in asked.items()}
    chosen = {name: kind for name, kind in (dict(settings.kinds) | dict(kinds)).items() if kind}
    orders = tuple(o for o in settings.orders if kinds.get(o[0]) in (None, "category"))
    after = reread(work, kinds=tuple(chosen.items()), orders=orders)
    if roles(after)[0] != target:  # It was a guess, which the new kinds would move.
        after = after.changed(target=target)
    return _retargeted(after, work) if target in asked else after


def set_order(work: Work, name: str, levels: Collection[str]) -> Work:
    """Order a column's levels from low to high, or with no levels remove its order."""
    name = _name_in_file(work, name)
    others = tuple(pair for pair in work.settings.orders if pair[0] != name)
    return reread(work, orders=(*others, (name, tuple(levels))) if levels else others)


def _name_in_file(work: Work, name: str) -> str:
    """What a column was called before any renaming."""
    with suppress(ExplorerError):
        column = table_or_plain(work).column(name)
        return (copied_column(column) or column).name if column.formula else name
    return name


def use(work: Work, wanted: Mapping[str, bool]) -> Work:
    """Add columns to the features, or leave them out."""
    _, used = roles(work)
    after = {name for name in used | wanted.keys() if wanted.get(name, True)}
    return work if after == used else choose_features(work, after)


def choose_features(work: Work, names: Collection[str]) -> Work:
    """Store the features, as a list of the other columns if that makes a shorter link.

    The target keeps the part that it would have under another target.
    """
    table, (target, _) = table_or_plain(work), roles(work)
    every, before = [column.name for column in table.columns], chosen_names(table, work.settings)
    kept = {*names, target} if before is None or target in before else set(names)
    if len(names) > max(MOST_LISTED, len(every) / 2):
        return work.changed(features=None, all_but=tuple(n for n in every if n not in kept))
    return work.changed(features=tuple(n for n in every if n in kept), all_but=None)


def roles(work: Work) -> tuple[str | None, set[str]]:
    """The target and the features: those of the tree or, while there is none, as chosen so far."""
    results, settings = Results(work), work.settings
    with suppress(ExplorerError):
        data = results.study().problem.dataset
        return data.target.name, {column.name for column in data.features}
    try:
        table = table_or_plain(work)
    except ExplorerError:
        return settings.target, set(settings.features or ()) - {settings.target}
    target = settings.target or remember(table, "target", lambda: guess_target(table).name)
    with suppress(ExplorerError):
        if (chosen := chosen_names(table, settings)) is not None:
            return target, set(chosen) - {target}
        # Without the choices that can fail, the guards still say which columns to leave out.
        plain = replace(settings, kinds=(), orders=(), task=None, weight=None, **RANDOM_HOLDOUT)
        return target, {c.name for c in results.study(plain).problem.dataset.features} - {target}
    return target, {column.name for column in table.columns} - {*unusable_columns(table), target}


def table_or_plain(work: Work) -> Table:
    """The table or, if a chosen kind, order or formula is at fault, the one without that."""
    results, settings = Results(work), work.settings
    with suppress(ExplorerError):
        return results.table()
    try:
        raw = results.table(settings.up_to("read"))
    except ExplorerError:
        settings = replace(settings, kinds=(), orders=())
        raw = results.table(settings.up_to("read"))
    return results.table(replace(settings, derive=working_steps(raw, settings)["derive"], where=()))


def kinds_of(table: Table, settings: Settings) -> dict[str, Kind]:
    """Each column's kind. A chosen one counts even while the cells cannot be read as that."""
    chosen = {table.column(n).name: kind for n, kind in settings.kinds if has(table, n)}
    return {column.name: column.kind for column in table.columns} | chosen


def unusable_columns(table: Table) -> dict[str, str]:
    """The reason why each column that cannot be a feature is left out."""
    return remember(table, "flaws", lambda: unusable(table))

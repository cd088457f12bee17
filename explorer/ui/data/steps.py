"""Changes to the formulas and the weight. Every other choice follows its column through them."""

from collections.abc import Callable
from dataclasses import replace

from explorer.problem.applying import applied, has
from explorer.problem.following import with_names
from explorer.problem.relatives import target_relatives, without_relatives
from explorer.settings import NEW_TARGET, Settings
from explorer.tables.formulas.compiling import Compiled, compiled
from explorer.tables.formulas.syntax import split_name
from explorer.tables.table import Table
from explorer.ui.data import choices
from explorer.ui.session.options import Selection
from explorer.ui.session.results import Results
from explorer.ui.session.work import Work


def set_step(work: Work, setting: str, old: str, new: str) -> Work:
    """Put `new` in the place of `old` among the formulas of `setting`. Either may be empty.

    Raises, and so changes nothing, if that would leave a formula faulty that was not before.
    """
    steps = getattr(work.settings, setting)
    steps = [new if text == old else text for text in steps] if old in steps else [*steps, new]
    after = work.changed(**{setting: tuple(dict.fromkeys(filter(None, map(str.strip, steps))))})
    before = choices.table_or_plain(work)
    was, now = (plan_of(before, each.settings) for each in (work, after))
    known = {problem.formula for problem in was.problems}
    for problem in now.problems:
        if problem.formula not in known:
            raise problem
    if new and not now.problems:
        Results(after).table()  # It may keep no row.

    table, target = choices.table_or_plain(after), choices.roles(work)[0]
    follow = _follower(was, now, {split_name(old)[0]: split_name(new)[0]})
    # A new column must not move a target that was guessed.
    settings = with_names(replace(after.settings, target=target), follow)
    if settings.features:
        added = (c.name for c in table.columns if c.formula and c.name not in was.columns)
        fresh = (name for name in added if name not in map(follow, was.columns))
        settings = replace(settings, features=(*settings.features, *fresh))
    if target and _kind(before, target) and _kind(table, settings.target):
        tied = target_relatives(before, before.column(target))
        settings = without_relatives(settings, table, but=[*map(follow, tied)])
    if _kind(before, target) != _kind(table, settings.target):
        settings = replace(settings, **NEW_TARGET)
    after = after.having(applied(settings, table)[0], Selection())
    return choices.with_suited_gains(after, work)


def choose_weight(work: Work, name: str | None) -> Work:
    return work.changed(weight=name, target=choices.roles(work)[0]).having(Selection())


def plan_of(table: Table, settings: Settings) -> Compiled:
    return compiled(table.raw.columns, settings.derive, settings.where)


def _follower(was: Compiled, now: Compiled, edited: dict[str, str]) -> Callable[[str], str]:
    """From a column's name under the old formulas to its name under the new."""
    earlier = {new: old for old, new in was.renamed.items()}

    def follow(name: str) -> str:
        while name not in now.columns and name in earlier:
            name = earlier[name]
        return now.present_name(name if name in now.columns else edited.get(name) or name)

    return follow


def _kind(table: Table, name: str | None) -> str:
    return table.column(name).kind if name and has(table, name) else ""

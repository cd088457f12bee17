"""Changes to the data settings. Each keeps every other choice that still applies."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from explorer.problem.dataset import Dataset
from explorer.problem.prepare import chosen_names
from explorer.problem.roles import unusable
from explorer.problem.targets import guess_target
from explorer.schema import ExplorerError, Kind, Task
from explorer.settings import SETTINGS, Settings, settings_at
from explorer.tables.drawing import DRAWN
from explorer.tables.table import Table
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember

DEFAULTS = Settings()
READING = tuple(setting.name for setting in settings_at("read"))
NEW_TARGET: dict[str, Any] = {"task": None, "positive_class": None, "cutoff": None, "edits": ()}
"""What a change of target undoes."""
RANDOM_HOLDOUT: dict[str, Any] = {"holdout": DEFAULTS.holdout, "holdout_column": None}
USUAL_FEATURES: dict[str, Any] = {"features": None, "all_but": None}
MOST_LISTED = 60
"""More features than this would fill the sidebar, and make too long a link."""
_BEFORE = "before the correction"
_PREDICTED = "the last target"


def switch_to(dataset: str) -> None:
    """Change the data, and keep every choice that applies to the new table too."""
    before = state.settings()
    # A drawing waits in the session, so that it does not lengthen links to other data.
    if before.dataset == DRAWN or before.drawing:
        st.session_state["last drawing"] = before.drawing
    drawing = st.session_state.get("last drawing", "") if dataset == DRAWN else ""
    state.change(dataset=dataset, drawing=drawing, **{n: getattr(DEFAULTS, n) for n in READING})
    state.select()
    st.session_state.pop(_BEFORE, None)
    if dataset != before.dataset and before.holdout == "file":
        state.change(**RANDOM_HOLDOUT)
    if dataset == DRAWN:
        if before.dataset != DRAWN:
            state.change(target=None, **USUAL_FEATURES | NEW_TARGET | RANDOM_HOLDOUT)
            _reset_gain_limits()
        return
    try:
        table = current.table()
    except ExplorerError:
        return  # The page says why, and the choices wait for a file that can be read.
    kept = still_applying(before, table)
    if (kept["features"], kept["all_but"]) != (before.features, before.all_but):
        # Another table that happens to share "age" must not be fitted on that alone.
        kept |= USUAL_FEATURES
    if len(before.all_but or ()) == 1:
        # Nor must one that shares only its target's name have its IDs used as features.
        kept |= USUAL_FEATURES
    if kept["target"] is None and dataset != before.dataset:
        kept |= NEW_TARGET
    if before.holdout == "latest" and not before.holdout_column and not has_dates(table):
        kept |= RANDOM_HOLDOUT
    state.change(**kept)
    # One upload can replace another with no change of settings but the target that is guessed.
    if _PREDICTED in st.session_state and roles()[0] != st.session_state[_PREDICTED][0]:
        state.change(**NEW_TARGET)
    _reset_gain_limits()


def note_target(data: Dataset) -> None:
    """Record the target and task, so that a later change of either can be noticed."""
    st.session_state[_PREDICTED] = data.target.name, data.task


def _reset_gain_limits() -> None:
    """Reset the limits that are gains, on a move to or from a regression target.

    Squared error is in its target's units, so their values do not carry over.
    """
    before = st.session_state.get(_PREDICTED)
    with suppress(ExplorerError):
        data = current.study().problem.dataset
        now = data.target.name, data.task
        if before and now != before and "regression" in (before[1], data.task):
            state.change(**{name: s.off for name, s in SETTINGS.items() if s.is_gain})


def still_applying(settings: Settings, table: Table) -> dict[str, Any]:
    """The settings that name columns, without those that `table` lacks."""
    kept: dict[str, Any] = {
        "kinds": tuple(pair for pair in settings.kinds if has(table, pair[0])),
        "orders": tuple(pair for pair in settings.orders if has(table, pair[0])),
        "features": tuple(name for name in settings.features or () if has(table, name)) or None,
        "all_but": tuple(name for name in settings.all_but or () if has(table, name)) or None,
        "edits": tuple(edit for edit in settings.edits if not edit[2] or has(table, edit[2])),
        "target": settings.target,
    }
    if settings.target and not has(table, settings.target):
        kept |= NEW_TARGET | {"target": None}
    if settings.holdout_column and not has(table, settings.holdout_column):
        kept |= RANDOM_HOLDOUT
    return kept


def has(table: Table, name: str) -> bool:
    try:
        table.column(name)
    except ExplorerError:
        return False
    return True


def has_dates(table: Table) -> bool:
    return any(column.kind == "date" for column in table.columns)


def table_or_plain() -> Table:
    """The table or, if a chosen kind or order stops it from being read, the one without those."""
    try:
        return current.table()
    except ExplorerError:
        return current.table(replace(state.settings(), kinds=(), orders=()))


def choose_target(target: str) -> None:
    """Predict another column, and drop the choices that were about the last one."""
    features = tuple(name for name in state.settings().features or () if name != target)
    state.change(target=target, features=features or None, **NEW_TARGET)
    state.select()
    _reset_gain_limits()


def choose_task(task: Task) -> None:
    state.change(task=task)
    _reset_gain_limits()


def reread(**reading: Any) -> None:
    """Change how the file is read, which may give its columns other names."""
    st.session_state[_BEFORE] = state.settings()
    state.change(**reading)
    state.select()
    with suppress(ExplorerError):
        state.change(**still_applying(state.settings(), table_or_plain()))


def can_undo() -> bool:
    return _BEFORE in st.session_state


def undo() -> None:
    """Take back the last `reread`, and bring back the choices that it made pointless."""
    if before := st.session_state.pop(_BEFORE, None):
        names = (*READING, "target", *USUAL_FEATURES, *NEW_TARGET, *RANDOM_HOLDOUT)
        state.change(**{name: getattr(before, name) for name in names})


def kinds_of(table: Table) -> dict[str, Kind]:
    """Each column's kind. A chosen one counts even while the cells cannot be read as that."""
    chosen = {table.column(n).name: kind for n, kind in state.settings().kinds if has(table, n)}
    return {column.name: column.kind for column in table.columns} | chosen


def set_kinds(kinds: Mapping[str, Kind | None]) -> None:
    """Set how columns are read. None leaves a column's kind to its cells again."""
    settings = state.settings()
    chosen = {name: kind for name, kind in (dict(settings.kinds) | dict(kinds)).items() if kind}
    orders = tuple(o for o in settings.orders if kinds.get(o[0]) in (None, "category"))
    target, _ = roles()
    reread(kinds=tuple(chosen.items()), orders=orders, **NEW_TARGET if target in kinds else {})


def set_order(name: str, levels: Collection[str]) -> None:
    """Order a column's levels from low to high, or with no levels remove its order."""
    others = tuple(pair for pair in state.settings().orders if pair[0] != name)
    reread(orders=(*others, (name, tuple(levels))) if levels else others)


def roles() -> tuple[str | None, set[str]]:
    """The target and the features: those of the tree or, while there is none, as chosen so far."""
    with suppress(ExplorerError):
        data = current.study().problem.dataset
        return data.target.name, {column.name for column in data.features}
    settings = state.settings()
    try:
        table = table_or_plain()
    except ExplorerError:
        return settings.target, set(settings.features or ())
    target = settings.target or remember(table, "target", lambda: guess_target(table).name)
    with suppress(ExplorerError):
        if (chosen := chosen_names(table, settings)) is not None:
            return target, set(chosen) - {target}
        # Without the choices that can fail, the guards still say which columns to leave out.
        plain = replace(settings, kinds=(), orders=(), task=None, **RANDOM_HOLDOUT)
        return target, {c.name for c in current.study(plain).problem.dataset.features} - {target}
    return target, {column.name for column in table.columns} - {*unusable_columns(table), target}


def unusable_columns(table: Table) -> dict[str, str]:
    """The reason why each column that cannot be a feature is left out."""
    return remember(table, "flaws", lambda: unusable(table))


def use(wanted: Mapping[str, bool]) -> None:
    """Add columns to the features, or leave them out."""
    _, used = roles()
    after = {name for name in used | wanted.keys() if wanted.get(name, True)}
    if after != used:
        choose_features(after)


def choose_features(names: Collection[str]) -> None:
    """Store the features, as a list of the other columns if that makes a shorter link."""
    every = [column.name for column in table_or_plain().columns]
    if len(names) > max(MOST_LISTED, len(every) / 2):
        state.change(features=None, all_but=tuple(name for name in every if name not in names))
    else:
        state.change(features=tuple(name for name in every if name in names), all_but=None)

"""Builds a `Problem` from a table and the settings."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.problem import guards, roles
from explorer.problem.dataset import Dataset, as_feature, choose_target, with_features, with_target
from explorer.problem.holdout import hold_out, holdout_column, with_test_file
from explorer.problem.many_levels import UNHELPFUL, unhelpful_categories
from explorer.problem.relatives import target_relatives
from explorer.schema import Column, ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.formulas.steps import with_steps
from explorer.tables.table import Table
from explorer.text import joined, listed, quoted

GROUPING = "picks the test rows"
WEIGHT = "holds the weights"
_OTHERS_BESIDE_COPY = 3
"""Among fewer features than this, a perfect one is likely to be the point of the table."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A dataset, split into training and test rows."""

    dataset: Dataset
    train: Ints
    test: Ints
    """Positions in the dataset, rising. There may be no test rows."""
    notices: tuple[Notice, ...] = ()
    """All that the user should know, from reading the file onwards. Warnings come first."""
    groups: Ints | None = None
    """Each row's group, from 0, when whole groups are held out."""
    times: Floats | None = None
    """Each row's moment, or NaN, when the latest rows are held out."""


def prepare_problem(table: Table, settings: Settings, test_table: Table | None = None) -> Problem:
    """Choose the target, features and test rows. `test_table` serves the holdout "file"."""
    table = with_steps(table, settings)
    target, task = choose_target(table, settings)
    weight = table.column(settings.weight) if settings.weight else None
    if weight == target:
        raise ExplorerError(f"Column {quoted(target.name)} cannot be both target and weight.")
    data = with_target(table, target, task, weight)
    holdout = hold_out(data, settings)
    train, test = np.flatnonzero(~holdout.is_test), np.flatnonzero(holdout.is_test)

    chosen = chosen_names(table, settings)
    if chosen is None:
        data, feature_notices = _default_features(data, settings, train)
    else:
        data, feature_notices = _chosen_features(data, chosen, train)
    if settings.holdout == "file":
        data = _add_test_file(data, target, test_table)
        test = np.arange(len(train), len(data.rows))

    notices = [
        *data.table.notices,
        *data.notices,
        *feature_notices,
        *guards.overlap_notices(data, train, feature_notices),
        *holdout.notices,
        *guards.class_notices(data, train, test),
        *guards.shared_duplicates(data, train, test),
    ]
    used = {column.name for column in (*data.features, data.target)} | {settings.holdout_column}

    def urgency(notice: Notice) -> tuple[bool, bool, bool]:
        # What is said only of unused columns cannot make this tree mislead.
        aside = notice.warning and bool(notice.columns) and used.isdisjoint(notice.columns)
        return not notice.warning, notice.topic != "leak", aside

    notices.sort(key=urgency)
    return Problem(data, train, test, tuple(notices), holdout.groups, holdout.times)


def chosen_names(table: Table, settings: Settings) -> tuple[str, ...] | None:
    """The user's features, from `features` or `all_but`; None leaves them to the guards."""
    if settings.features is not None or settings.all_but is None:
        return settings.features
    unwanted = {table.column(name).name for name in settings.all_but}
    return tuple(column.name for column in table.columns if column.name not in unwanted)


def _default_features(
    data: Dataset, settings: Settings, train: Ints
) -> tuple[Dataset, list[Notice]]:
    """Take every column that the guards pass, and say why the others are left out."""
    table = data.table
    others = [column for column in table.columns if column.name != data.target.name]
    if not others:
        raise ExplorerError(
            f"{table.name} has only one column, {quoted(data.target.name)}. A tree needs a column "
            "to predict and at least one to predict it from."
        )
    reasons = roles.unusable(table, others) | _barred(data)
    reasons |= {name: kin.why for name, kin in target_relatives(table, data.target).items()}
    if settings.holdout == "groups":
        grouping = holdout_column(table, settings)
        reasons |= {grouping.name: GROUPING} if grouping in others else {}
    if len(reasons) == len(others):
        # One leaf is an honest answer for columns that never vary.
        reasons = {name: why for name, why in reasons.items() if why != roles.CONSTANT}
    if len(reasons) == len(others):
        raise ExplorerError(
            f"No column is left to predict {quoted(data.target.name)} from: "
            f"{_with_reasons(reasons)}. Choose the features yourself to use one anyway."
        )
    data = with_features(data, tuple(c for c in others if c.name not in reasons))

    leaks, copies = _leaks(data, train)
    if len(data.features) - len(copies) < _OTHERS_BESIDE_COPY:
        copies = []
    given = dict.fromkeys(copies, guards.COPY)
    more = guards.giveaways(data, train, copies)
    # An event or its time is known by name alone, so it is the first to stay if few are left.
    for found in (more, {name: why for name, why in more.items() if why != guards.FOLLOW_UP}):
        if len(data.features) - len(given | found) >= _OTHERS_BESIDE_COPY:
            given |= found
            break
    noisy = [n for n in guards.noisy_categories(data, train) if n not in leaks and n not in given]
    notices = []
    if len(noisy) + len(given) == len(data.features):
        notices, noisy = [_noise_notice(noisy)], []
    reasons |= dict.fromkeys(noisy, guards.NOISY)
    if len(train) >= guards.FEWEST_ROWS:
        reasons |= dict.fromkeys(unhelpful_categories(data, train, {*noisy, *given}), UNHELPFUL)
    if reasons:
        notices.append(
            Notice(f"Not used: {_with_reasons(reasons)}.", False, "left-out", tuple(reasons))
        )
    if given:
        notices.append(guards.giveaway_notice(given, data))
    if doubtful := [name for name in leaks if name not in given]:
        notices.append(guards.leak_notice(doubtful, data))

    reasons |= given
    kept = [j for j, column in enumerate(data.features) if column.name not in reasons]
    if len(kept) < len(data.features):
        data = replace(data, features=tuple(data.features[j] for j in kept), X=data.X.T[kept].T)
    in_order = tuple((c.name, reasons[c.name]) for c in others if c.name in reasons)
    return replace(data, left_out=in_order), notices


def _barred(data: Dataset) -> dict[str, str]:
    """The columns that are no features even if they are chosen, each with the reason."""
    relatives = target_relatives(data.table, data.target)
    barred = {name: kin.why for name, kin in relatives.items() if kin.barred}
    return barred | ({data.weight.name: WEIGHT} if data.weight else {})


def _chosen_features(
    data: Dataset, names: tuple[str, ...], train: Ints
) -> tuple[Dataset, list[Notice]]:
    """Take the user's features, in the table's order, with a warning where one is risky."""
    table = data.table
    wanted = {table.column(name).name for name in names} - {data.target.name}
    barred = {name: why for name, why in _barred(data).items() if name in wanted}
    wanted -= barred.keys()
    if not wanted:
        besides = joined([quoted(data.target.name), _with_reasons(barred)][: 1 + bool(barred)])
        raise ExplorerError(f"Choose at least one feature besides {besides}.")
    data = with_features(
        data, tuple(as_feature(table, c) for c in table.columns if c.name in wanted)
    )
    notices = []
    if barred:
        data = replace(data, left_out=tuple(barred.items()))
        text = f"Not used: {_with_reasons(barred)}."
        notices.append(Notice(text, topic="left-out", columns=tuple(barred)))
    if kin := [name for name in target_relatives(table, data.target) if name in wanted]:
        text = (
            f"{quoted(data.target.name)} is worked out from the same values as {listed(kin)}, so "
            "the tree may only be learning the formula."
        )
        notices.append(Notice(text, warning=True, topic="leak", columns=tuple(kin)))
    leaks = [name for name in _leaks(data, train)[0] if name not in kin]
    if leaks:
        notices.append(guards.leak_notice(leaks, data))
    if noisy := [name for name in guards.noisy_categories(data, train) if name not in leaks]:
        notices.append(_noise_notice(noisy))
    return data, notices


def _leaks(data: Dataset, train: Ints) -> tuple[list[str], list[str]]:
    """As `guards.leaking_features`, but none where a perfect feature is the point of a table."""
    drawn = data.table.reading.format == "memory" and len(data.table.columns) <= 3
    return (
        ([], []) if drawn or len(data.table.columns) <= 2 else guards.leaking_features(data, train)
    )


def _noise_notice(names: list[str]) -> Notice:
    text = f"The tree may fit noise: {_with_reasons(dict.fromkeys(names, guards.NOISY))}."
    return Notice(text, warning=True, topic="many-levels", columns=tuple(names))


def _with_reasons(reasons: dict[str, str]) -> str:
    names: dict[str, list[str]] = {}
    for name, why in reasons.items():
        names.setdefault(why, []).append(name)
    parts = []
    for why, group in names.items():
        each = "each " if len(group) > 1 else ""
        parts.append(f"{listed(group)} ({each}{why})")
    return joined(parts)


def _add_test_file(data: Dataset, target: Column, test_table: Table | None) -> Dataset:
    if test_table is None:
        raise ExplorerError("Give the file of test rows, or choose them in another way.")
    needed = [data.table.column(column.name) for column in data.features]
    both = with_test_file(data.table, test_table, needed, target)
    whole = with_target(both, both.column(target.name), data.task, data.weight)
    if len(whole.rows) == len(data.rows):
        raise ExplorerError(
            f"No row of {test_table.name} has a value for {quoted(target.name)}, so it cannot "
            "test the tree. Use it to predict instead."
        )
    return replace(with_features(whole, data.features), left_out=data.left_out)

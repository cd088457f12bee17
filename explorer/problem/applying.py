"""Choices that outlive the table on which they were made."""

from dataclasses import replace
from functools import partial
from typing import Any

from explorer.problem.dataset import Dataset
from explorer.schema import ExplorerError, Notice
from explorer.settings import NEW_TARGET, Settings
from explorer.tables.formulas.syntax import split_name
from explorer.tables.table import Table, match_names
from explorer.text import listed, quoted

RANDOM_HOLDOUT: dict[str, Any] = {"holdout": Settings().holdout, "holdout_column": None}


def pinned(
    settings: Settings, table: Table, data: Dataset, most_listed: int | None = None
) -> Settings:
    """`settings` with the target, task and features of `data`, so that no later guess moves them.

    Past `most_listed` features, the other columns are listed instead if they are fewer.
    """
    settings = replace(settings, target=data.target.name, task=data.task)
    if settings.features is not None or settings.all_but is not None:
        return settings
    used = dict.fromkeys(column.name for column in data.features)
    others = tuple(column.name for column in table.columns if column.name not in used)
    if most_listed is not None and len(used) > max(most_listed, len(others)):
        return replace(settings, all_but=others)
    return replace(settings, features=tuple(used))


def has(table: Table, name: str) -> bool:
    try:
        table.column(name)
    except ExplorerError:
        return False
    return True


def can_name(settings: Settings, table: Table, name: str) -> bool:
    """Whether the file has this column or a formula defines it, even one that needs mending."""
    defined = [split_name(text)[0] for text in settings.derive]
    return has(table.raw, name) or match_names([name], defined) != [None]


def still_applying(settings: Settings, table: Table) -> dict[str, Any]:
    """The settings that name columns, without those that `table` lacks."""
    known = partial(can_name, settings, table)
    kept: dict[str, Any] = {
        "kinds": tuple(pair for pair in settings.kinds if has(table.raw, pair[0])),
        "orders": tuple(pair for pair in settings.orders if has(table.raw, pair[0])),
        "features": tuple(filter(known, settings.features or ())) or None,
        "all_but": tuple(filter(known, settings.all_but or ())) or None,
        "edits": tuple(edit for edit in settings.edits if not edit[2] or known(edit[2])),
        "weight": settings.weight if settings.weight and known(settings.weight) else None,
        "target": settings.target,
    }
    if settings.target and not known(settings.target):
        kept |= NEW_TARGET | {"target": None}
    if settings.value_column and not has(table, settings.value_column):
        kept["value_column"] = None
    if settings.holdout_column and not known(settings.holdout_column):
        kept |= RANDOM_HOLDOUT
    return kept


def applied(settings: Settings, table: Table) -> tuple[Settings, list[Notice]]:
    """Saved settings on a later table, and a warning that names each one that no longer applies."""
    named = {
        "predicting": [settings.target],
        "predicting from": settings.features or (),
        "the sum of": [settings.value_column],
        "weighting by": [settings.weight],
        "the kind of": [name for name, _ in settings.kinds],
        "the order of": [name for name, _ in settings.orders],
        "the splits by hand on": [edit[2] for edit in settings.edits],
        "the choice of test rows (now random) by": [settings.holdout_column],
    }
    lost, known = [], partial(can_name, settings, table)
    for choice, names in named.items():
        if lacking := [name for name in dict.fromkeys(names) if name and not known(name)]:
            lost.append(f"{choice} {listed(lacking, 12)}")
    kept = replace(settings, **still_applying(settings, table))
    if kept.target and has(table, kept.target) and (name := kept.positive_class):
        target = table.column(kept.target)
        if target.levels and name not in target.levels:
            lost.append(f"the class of interest {quoted(name)}")
            kept = replace(kept, positive_class=None, cutoff=None)
    text = f"Some saved choices name what {table.name} lacks, and were dropped: {'; '.join(lost)}."
    return kept, [Notice(text, warning=True)] if lost else []


def for_test_file(settings: Settings, sheet: str | None) -> Settings:
    """How a file of test rows is read: as the first is, but for the lines above its names."""
    return Settings(
        encoding=settings.encoding,
        sheet=sheet,
        header_row=0 if settings.header_row == 0 else None,
        keep_lines=settings.keep_lines,
        decimal=settings.decimal,
        date_order=settings.date_order,
    )

"""Choices that outlive the table on which they were made."""

from dataclasses import replace

from explorer.problem.dataset import Dataset
from explorer.settings import Settings
from explorer.tables.table import Table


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

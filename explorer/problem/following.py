"""Carries choices across a second reading of a file that spells its names and levels anew."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import pandas as pd

from explorer.problem.applying import has
from explorer.settings import Settings
from explorer.tables.table import Table


def renamed_columns(old: Table, new: Table) -> dict[str, str]:
    """Each column's name in the new reading: the same if that is there, or else by its place."""
    if len(old.columns) != len(new.columns):
        return {}
    pairs = zip(old.columns, new.columns, strict=True)
    return {was.name: was.name if has(new, was.name) else now.name for was, now in pairs}


def respelled(settings: Settings, old: Table, new: Table) -> Settings:
    """`settings`, which were made on `old`, in the names and levels of `new`."""
    names = renamed_columns(old, new)

    def name(given: str) -> str:
        return names.get(old.column(given).name, given) if given and has(old, given) else given

    @cache
    def spellings(given: str) -> dict[str, str]:
        if not (has(old, given) and has(new, name(given))) or len(old.frame) != len(new.frame):
            return {}
        return _paired(old.frame[old.column(given).name], new.frame[new.column(name(given)).name])

    def levels(given: str, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(spellings(given).get(text, text) for text in texts)

    target, positive = settings.target, settings.positive_class
    return replace(
        with_names(settings, name),
        positive_class=levels(target, [positive])[0] if target and positive else positive,
        kinds=tuple((name(column), kind) for column, kind in settings.kinds),
        orders=tuple((name(column), levels(column, order)) for column, order in settings.orders),
        edits=tuple(
            (path, action, name(column), levels(column, texts))
            for path, action, column, texts in settings.edits
        ),
    )


def with_names(settings: Settings, name: Callable[[str], str]) -> Settings:
    """`settings` with a new name for each column that has a part in the tree."""
    return replace(
        settings,
        target=settings.target and name(settings.target),
        features=settings.features and tuple(map(name, settings.features)),
        all_but=settings.all_but and tuple(map(name, settings.all_but)),
        holdout_column=settings.holdout_column and name(settings.holdout_column),
        value_column=settings.value_column and name(settings.value_column),
        weight=settings.weight and name(settings.weight),
        edits=tuple(
            (at, action, name(column), rest) for at, action, column, rest in settings.edits
        ),
    )


def _paired(before: pd.Series, after: pd.Series) -> dict[str, str]:
    """Each text of a column, with what its first row holds in the new reading."""
    first = ~before.duplicated().to_numpy()
    pairs = zip(before[first], after[first], strict=True)
    return {was: now for was, now in pairs if isinstance(was, str) and isinstance(now, str)}

"""The columns that formulas tie to the target, and which would therefore give it away."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from explorer.schema import Column
from explorer.settings import Settings
from explorer.tables.formulas.compiling import raw_columns, steps_of
from explorer.tables.table import Table, match_names


class Relative(NamedTuple):
    why: str
    barred: bool = False
    """Whether it is no feature even on request. A source may be one, as area is of price / area."""


SOURCE = Relative("is a source of the target")
SIBLING = Relative("is worked out from a source of the target")
DESCENDANT = Relative("is worked out from the target", barred=True)


def target_relatives(table: Table, target: Column) -> dict[str, Relative]:
    """Each other column that shares one of the file's columns with the target."""
    if table.preparation is None:
        return {}
    sources, steps = _sources(target), set(steps_of([target]))
    is_raw = target.formula is None or target.formula.expression.op == "column"
    found = {}
    for column in table.columns:
        if column.name != target.name and sources & _sources(column):
            own = set(steps_of([column]))
            if own <= steps:
                found[column.name] = SOURCE
            else:
                found[column.name] = DESCENDANT if is_raw or steps < own else SIBLING
    return found


def without_relatives(settings: Settings, table: Table, but: Collection[str] = ()) -> Settings:
    """`settings` less the target's relatives, for features that were chosen before they were."""
    target = table.column(settings.target or "")
    if not (kin := [name for name in target_relatives(table, target) if name not in but]):
        return settings
    if settings.features is None:
        return replace(settings, all_but=settings.all_but and (*settings.all_but, *kin))
    names = match_names(settings.features, [column.name for column in table.columns])
    features = tuple(name for name in names if name and name not in kin)
    return replace(settings, features=features if set(features) - {target.name} else None)


def _sources(column: Column) -> set[str]:
    return {raw.name for raw in raw_columns([column])}

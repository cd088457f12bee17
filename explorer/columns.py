"""Converts pandas columns to the engine's float64 values (see `schema.Column`)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from explorer.arrays import Floats
from explorer.schema import UNSEEN, Column, ExplorerError

if TYPE_CHECKING:
    import pandas as pd


SECONDS_A_DAY = 86_400


class Observed:
    """A column's values for `Column.observed`, sorted only if they are asked for."""

    def __init__(self, values: Floats, complete: bool = True) -> None:
        self._values, self._complete = values, complete

    def __call__(self) -> Sequence[float]:
        return cast("Sequence[float]", self._rising)

    @cached_property
    def whole(self) -> bool:
        """Whether the column is known to hold only whole numbers."""
        values = self._rising
        known = self._complete and len(values) > 0
        return known and bool(((values == np.floor(values)) & (np.abs(values) < 2**52)).all())

    @cached_property
    def _rising(self) -> Floats:
        return np.unique(self._values[~np.isnan(self._values)])


def level_name(value: Any) -> str:
    """A cell as a category. 1 and 1.0 are one level: a single blank turns integers to floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def natural_key(name: str) -> tuple[Any, ...]:
    """A key that sorts as people do: -2 before 1.5 before 10, and k2 before k10."""
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name):
        return (0, float(name), name)
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return (1, [int(part) if i % 2 else part for i, part in enumerate(parts)], name)


def describe(name: str, cells: pd.Series) -> Column:
    """The schema that a column's dtype implies. Text is categorical."""
    if cells.dtype.kind in "biuf":
        return Column(name)
    if cells.dtype.kind == "M":
        return Column(name, "date", has_time=bool((_seconds(cells) % SECONDS_A_DAY > 0).any()))
    if cells.dtype.name == "category" and cells.cat.ordered:
        return Column(name, "category", tuple(map(level_name, cells.cat.categories)), ordered=True)
    positions, distinct = _distinct(cells)
    used = np.bincount(positions.astype(np.intp) + 1)[1:].nonzero()[0]
    levels = {level_name(distinct[i]) for i in used}
    return Column(name, "category", tuple(sorted(levels, key=natural_key)))


def encode(cells: pd.Series, column: Column) -> Floats:
    """Typed cells as engine values."""
    if column.kind in ("category", "text"):
        positions, distinct = _distinct(cells)
        code_of = {level: code for code, level in enumerate(column.levels)}
        codes = [code_of.get(level_name(value), UNSEEN) for value in distinct]
        # A missing cell has position -1, which picks the NaN at the end.
        return np.array([*codes, np.nan], dtype=np.float64).take(positions)
    if (cells.dtype.kind == "M") != (column.kind == "date"):
        if cells.isna().all():
            return np.full(len(cells), np.nan)
        raise ExplorerError(
            f'Column "{column.name}" should hold {column.kind}s, but its type is {cells.dtype}.'
        )
    if column.kind == "date":
        return _seconds(cells)
    try:
        return cells.to_numpy(dtype=np.float64, na_value=np.nan)
    except ValueError as error:
        raise ExplorerError(f'Column "{column.name}" should hold numbers: {error}.') from None


def _distinct(cells: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each cell's position (-1 if missing) in a list of the values that the column may hold."""
    if cells.dtype.name == "category":
        return cells.cat.codes.to_numpy(), cells.cat.categories.tolist()
    positions, distinct = cells.factorize()
    return positions, distinct.tolist()


def _seconds(dates: pd.Series) -> Floats:
    moments = dates.to_numpy(dtype="datetime64[us]")
    return (moments - np.datetime64(0, "us")) / np.timedelta64(1, "s")

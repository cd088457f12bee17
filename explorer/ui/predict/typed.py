"""The values typed over a starting row, kept by name and as text so that a link can carry them."""

import math
from collections.abc import Iterable, Sequence

from explorer.quantities import typed_value, value_text
from explorer.schema import UNSEEN, Column
from explorer.ui.session.options import TypedRow
from explorer.ui.session.work import Work

NEW_CATEGORY = "(a new category)"


def typed_values(work: Work, columns: Sequence[Column]) -> tuple[dict[int, float], list[Column]]:
    """Engine values by their place in `columns`, and the columns whose text is no such value."""
    texts, values, unusable = _texts(work), {}, []
    for place, column in enumerate(columns):
        if column.name in texts:
            if (value := _value(column, texts[column.name])) is None:
                unusable.append(column)
            else:
                values[place] = value
    return values, unusable


def with_typed(work: Work, values: Iterable[tuple[Column, float | str]]) -> Work:
    """`work` with these engine values, or texts, typed too."""
    texts = _texts(work) | {
        column.name: value if isinstance(value, str) else _text(column, value)
        for column, value in values
    }
    return work.changed(TypedRow, typed=tuple(texts.items()), typed_row=work.selection.row)


def _texts(work: Work) -> dict[str, str]:
    return dict(work.typed.typed) if work.typed.typed_row == work.selection.row else {}


def _text(column: Column, value: float) -> str:
    if math.isnan(value):
        return ""
    if column.kind == "category":
        return NEW_CATEGORY if value == UNSEEN else column.levels[int(value)]
    return value_text(column, value)


def _value(column: Column, text: str) -> float | None:
    if not text:
        return math.nan
    if column.kind == "category":
        return column.levels.index(text) if text in column.levels else UNSEEN
    value = typed_value(column, text)
    return None if math.isnan(value) else value

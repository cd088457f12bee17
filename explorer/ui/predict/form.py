"""A control for each feature of one row. Values are engine values, and NaN is a blank."""

import math
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

import streamlit as st

from explorer.quantities import value_text
from explorer.schema import UNSEEN, Column
from explorer.text import short_labels
from explorer.ui.predict.typed import NEW_CATEGORY
from explorer.ui.widgets.controls import control
from explorer.ui.widgets.messages import escape_markdown

EPOCH = datetime(1970, 1, 1)
BLANK = "Missing"


def feature_control(
    column: Column, value: float, spread: float, on_change: Callable[[float | str], None]
) -> None:
    """Draw the input that suits a column's kind. `spread` sets a number's step."""

    field = "clock" if column.clock else "percent" if column.unit == "%" else column.kind

    def draw(widget: Callable[..., Any], **look: Any) -> None:
        control(
            widget,
            escape_markdown(column.name),
            f"feature.{field}.{column.name}",
            _shown(column, value),
            lambda new: on_change(new.strip() if isinstance(new, str) else _engine_value(new)),
            **look,
        )

    if _is_written(column):
        draw(st.text_input, placeholder=BLANK)
    elif column.kind == "number":
        step = 10.0 ** math.floor(math.log10(spread) - 0.5)
        step = max(step, 1.0) if float(value).is_integer() and spread >= 0.3 else step
        blank = str(value).replace("inf", "∞") if math.isinf(value) else BLANK
        draw(st.number_input, value=None, step=step, format="%g", placeholder=blank)
    elif column.has_time:
        # A step of under a minute is what gives the field its seconds.
        draw(st.datetime_input, value=None, min_value=datetime.min, max_value=datetime.max, step=1)
    elif column.kind == "date":
        draw(st.date_input, value=None, min_value=date.min, max_value=date.max, format="YYYY-MM-DD")
    else:
        names = dict(enumerate(short_labels(column.levels).values())) | {UNSEEN: NEW_CATEGORY}
        draw(st.selectbox, options=[*names], index=None, format_func=names.get, placeholder=BLANK)


def _is_written(column: Column) -> bool:
    """Whether a bare number would not be what the rules show: 1500 for 0:25:00, 0.2 for 20%."""
    return bool(column.clock) or column.unit == "%"


def _shown(column: Column, value: float) -> float | date | str | None:
    if _is_written(column):
        return "" if math.isnan(value) else value_text(column, value)
    if not math.isfinite(value):
        return None
    if column.kind == "date":
        moment = EPOCH + timedelta(seconds=value)
        return moment if column.has_time else moment.date()
    return float(value) if column.kind == "number" else int(value)


def _engine_value(shown: float | date | None) -> float:
    if isinstance(shown, date):
        moment = shown if isinstance(shown, datetime) else datetime.combine(shown, time())
        return (moment - EPOCH).total_seconds()
    return math.nan if shown is None else float(shown)

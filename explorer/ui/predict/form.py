"""A control for each feature of one row. Values are engine values, and NaN is a blank."""

import math
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

import streamlit as st

from explorer.schema import UNSEEN, Column
from explorer.text import short_labels
from explorer.ui.widgets.messages import escape_markdown

EPOCH = datetime(1970, 1, 1)
BLANK = "Missing"


def feature_control(
    column: Column, value: float, spread: float, on_change: Callable[[float], None]
) -> None:
    """Draw the input that suits a column's kind. `spread` sets a number's step."""
    key, label = f"feature.{column.kind}.{column.name}", escape_markdown(column.name)
    st.session_state[key] = _shown(column, value)
    common: dict[str, Any] = {
        "key": key,
        "on_change": lambda: on_change(_engine_value(st.session_state[key])),
    }
    if column.kind == "number":
        step = 10.0 ** math.floor(math.log10(spread) - 0.5)
        step = max(step, 1.0) if float(value).is_integer() and spread >= 0.3 else step
        blank = str(value).replace("inf", "∞") if math.isinf(value) else BLANK
        st.number_input(label, value=None, step=step, format="%g", placeholder=blank, **common)
    elif column.has_time:
        # A step of under a minute is what gives the field its seconds.
        st.datetime_input(label, None, datetime.min, datetime.max, step=1, **common)
    elif column.kind == "date":
        st.date_input(label, None, date.min, date.max, format="YYYY-MM-DD", **common)
    else:
        names = dict(enumerate(short_labels(column.levels).values())) | {UNSEEN: "(a new category)"}
        st.selectbox(label, list(names), None, names.__getitem__, placeholder=BLANK, **common)


def _shown(column: Column, value: float) -> float | date | None:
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

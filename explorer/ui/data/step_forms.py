"""A small form for each kind of step. Each writes a formula, which the list then holds."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st

from explorer.problem.applying import has
from explorer.schema import Column, ExplorerError
from explorer.tables.formulas.functions import DATE_PARTS
from explorer.tables.formulas.syntax import literal_text, name_text
from explorer.tables.table import Table
from explorer.text import short_labels
from explorer.ui.session import state

KEY = "step_field"
FUNCTIONS = {"log": "log", "square root": "sqrt"}
ARITHMETIC = {"+": "+", "−": "-", "×": "*", "÷": "/"}
TESTS = {">": ">", "≥": ">=", "<": "<", "≤": "<=", "=": "=", "≠": "!="}
GAPS = {"is missing": "is missing", "is not missing": "is not missing"}
MOST_OFFERED = 500


class Step(NamedTuple):
    setting: str
    formula: str
    replacing: str = ""


class StepForm(NamedTuple):
    kinds: tuple[str, ...]
    """Of the column that it starts from."""
    draw: Callable[[Table, Column], Callable[[], Step]]
    """Draws the fields. What it returns reads them as they stand when the form is sent."""
    signs: Callable[[Column], dict[str, str]] | None = None
    """The operations to choose from first, since they decide the fields."""


def pick(label: str, key: str, names: Sequence[str], **more: Any) -> Any:
    """A list of the user's own names."""
    labels = short_labels(tuple(names))
    more |= {"format_func": lambda name: labels.get(name, name), "key": f"{KEY}.{key}"}
    return st.selectbox(label, names, **more)


def _typed(label: str, key: str, placeholder: str) -> None:
    st.text_input(label, key=f"{KEY}.{key}", placeholder=placeholder)


def _field(key: str, needed: str = "") -> Any:
    value = st.session_state.get(f"{KEY}.{key}") or ""
    value = value.strip() if isinstance(value, str) else value
    if needed and not value:
        raise ExplorerError(f"Give {needed}.")
    return value


def _name_field() -> None:
    _typed("New column's name", "name", "Optional")


def _new_column(usual_name: str, expression: str) -> Step:
    return Step("derive", f"{name_text(_field('name') or usual_name)} = {expression}")


def _operand_field(table: Table, column: Column) -> Callable[[], str]:
    """Draw the choice of what follows the sign, if anything does. The result writes that."""
    if _field("sign") in FUNCTIONS | GAPS:
        return lambda: ""
    key, is_text = f"operand.{column.name}", column.kind in ("category", "text")
    if 0 < len(column.levels) <= MOST_OFFERED:
        pick("Value", key, column.levels)
    else:
        example = {"number": "Such as 100", "date": "Such as 2024-12-31"}.get(column.kind, "")
        _typed("Value" if is_text else "Value or column", key, example)

    def written() -> str:
        text = _field(key, "a value")
        plain = column.kind == "number" and re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text)
        if not (plain or is_text) and has(table, text):
            return f" {name_text(table.column(text).name)}"
        return f" {text if plain else literal_text(text)}"

    return written


def _tests(column: Column) -> dict[str, str]:
    ranked = column.kind in ("number", "date") or column.ordered
    return {sign: TESTS[sign] for sign in (TESTS if ranked else "=≠")} | GAPS


def _operations(column: Column) -> dict[str, str]:
    return (FUNCTIONS | ARITHMETIC if column.kind == "number" else {}) | _tests(column)


def _calculate(table: Table, column: Column) -> Callable[[], Step]:
    signs, operand = _operations(column), _operand_field(table, column)
    _name_field()

    def write() -> Step:
        sign, name = _field("sign"), name_text(column.name)
        if sign in FUNCTIONS:
            return _new_column(f"{sign} {column.name}", f"{signs[sign]}({name})")
        plain = re.sub("[\"']", "", f"{column.name} {sign}{operand()}")
        return _new_column(plain, f"{name} {signs[sign]}{operand()}")

    return write


def _keep_rows(table: Table, column: Column) -> Callable[[], Step]:
    signs, operand = _tests(column), _operand_field(table, column)
    return lambda: Step("where", f"{name_text(column.name)} {signs[_field('sign')]}{operand()}")


def _bands(table: Table, column: Column) -> Callable[[], Step]:
    example = "2024-01-01, 2025-01-01" if column.kind == "date" else "18, 40, 65"
    _typed("Where each band starts", "edges", f"Such as {example}")
    _name_field()

    def write() -> Step:
        edges = re.split(r"\s*[,;]\s*|\s+", _field("edges", "at least one edge").strip(",;"))
        written = (
            edge if re.fullmatch(r"[-.0-9]+", edge) else literal_text(edge) for edge in edges
        )
        expression = f"bands({name_text(column.name)}, {', '.join(written)})"
        return _new_column(f"{column.name} band", expression)

    return write


def _date_part(table: Table, column: Column) -> Callable[[], Step]:
    st.selectbox("Part", DATE_PARTS, key=f"{KEY}.part", help="Monday is weekday 1.")
    _name_field()
    name = name_text(column.name)
    return lambda: _new_column(f"{column.name} {_field('part')}", f"{_field('part')}({name})")


def _days_between(table: Table, column: Column) -> Callable[[], Step]:
    others = [c.name for c in table.columns if c.kind == "date" and c is not column]
    look = {"accept_new_options": True, "placeholder": "Such as 2024-12-31"}
    pick("Until", f"end.{column.name}", others, **look)
    _name_field()

    def write() -> Step:
        end = _field(f"end.{column.name}", "a second column, or a date")
        written = name_text(end) if end in others else literal_text(end)
        expression = f"days_between({name_text(column.name)}, {written})"
        return _new_column(f"days from {column.name} to {end}", expression)

    return write


def _group(table: Table, column: Column) -> Callable[[], Step]:
    st.multiselect("Levels", column.levels, key=f"{KEY}.levels.{column.name}")
    _typed("The group's name", "label", "Such as other")
    _name_field()

    def write() -> Step:
        levels = ", ".join(map(literal_text, _field(f"levels.{column.name}", "some levels")))
        label = literal_text(_field("label", "the group a name"))
        call = f"group({name_text(column.name)}, "
        start = _new_column(f"{column.name} group", call).formula
        # A further group joins the column that has the first.
        old = next((text for text in state.settings().derive if text.startswith(start)), "")
        rest = f", {old.removeprefix(start)}" if old else ")"
        return Step("derive", f"{start}{label} = ({levels}){rest}", old)

    return write


def _rename(table: Table, column: Column) -> Callable[[], Step]:
    _typed("New name", "name", "")
    return lambda: _new_column(_field("name", "a new name"), f"rename({name_text(column.name)})")


ANY_KIND = ("number", "date", "category", "text")
FORMS = {
    "Calculate": StepForm(ANY_KIND, _calculate, _operations),
    "Bands": StepForm(("number", "date"), _bands),
    "Date part": StepForm(("date",), _date_part),
    "Days between": StepForm(("date",), _days_between),
    "Group levels": StepForm(("category",), _group),
    "Rename": StepForm(ANY_KIND, _rename),
    "Keep rows": StepForm(ANY_KIND, _keep_rows, _tests),
}

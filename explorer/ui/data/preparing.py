"""The Data page's steps: the forms that add one, the list of formulas, and the weight."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from explorer.schema import ExplorerError
from explorer.settings import FORMULAS
from explorer.tables.formulas.functions import FUNCTIONS
from explorer.tables.formulas.syntax import FormulaError
from explorer.tables.table import Table
from explorer.ui.data import choices
from explorer.ui.data.step_forms import FORMS, KEY, Step, pick
from explorer.ui.data.steps import choose_weight, plan_of, set_step
from explorer.ui.session import state
from explorer.ui.session.cache import remember
from explorer.ui.session.exercise import hides
from explorer.ui.widgets.controls import bind, control
from explorer.ui.widgets.messages import escape_markdown

WEIGHT, FORMULA = "Weight", "Formula"
CHOSEN = "step_kind"
TITLES = {"derive": "Column", "where": "Keep rows"}
TITLE_WIDTH = 76
AROUND = 45
"""Characters shown to either side of a fault."""
HELP = (
    "Use `+ - * / ^`, `= != < <= > >=`, `and`, `or`, `not`, `in ('a', 'b')` and `is missing`. "
    "A name with spaces may go in \"double quotes\", and text goes in 'single'.\n\n"
    + ", ".join(dict.fromkeys(f"`{function.usage}`" for function in FUNCTIONS.values()))
)


def steps_view(table: Table) -> None:
    """Show the ways to prepare the table, and the steps taken so far."""
    if hides("data"):
        return
    kinds, settings = {column.kind for column in table.columns}, state.settings()
    offered = [title for title, form in FORMS.items() if kinds.intersection(form.kinds)]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Prepare**", width=TITLE_WIDTH)
        chosen = st.pills(
            "Add a step",
            [*offered, WEIGHT, FORMULA],
            key=CHOSEN,
            label_visibility="collapsed",
            on_change=_open_form,
        )
    if chosen in (*offered, FORMULA):
        with st.container(border=True, gap="xsmall"):
            _formula_form() if chosen == FORMULA else _step_form(table, chosen)
            if (refused := state.visit().refused_step) and not refused[0]:
                _show_fault(refused[2])
    key = settings.derive, settings.where
    problems = remember(table, key, lambda: plan_of(table, settings).problems)
    for setting in FORMULAS:
        for place, text in enumerate(getattr(settings, setting)):
            _listed_step(setting, place, text, [p for p in problems if p.formula == text])
    if chosen == WEIGHT or settings.weight:
        _weight_control(table)


def _step_form(table: Table, title: str) -> None:
    form = FORMS[title]
    names = [column.name for column in table.columns if column.kind in form.kinds]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        column = table.column(pick("Column", "column", names, width=200))
        if form.signs:
            st.selectbox("Operation", form.signs(column), key=f"{KEY}.sign", width=160)
        with st.form("step_form", border=False), _row():
            write = form.draw(table, column)
            st.form_submit_button("Add step", type="primary", on_click=_add, args=(write,))


def _formula_form() -> None:
    def write(setting: str) -> Step:
        if not (text := st.session_state[f"{KEY}.formula"].strip()):
            raise ExplorerError("Type a formula first.")
        return Step(setting, text)

    with st.form("formula_form", border=False), _row():
        example = "High = Sales > 8 to add a column, or Salary > 0 to keep rows"
        st.text_input("Formula", key=f"{KEY}.formula", placeholder=example, help=HELP)
        for label, setting in (("Add column", "derive"), ("Keep rows", "where")):
            st.form_submit_button(label, on_click=_add, args=(partial(write, setting),))


def _row() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")


def _listed_step(setting: str, place: int, text: str, problems: list[FormulaError]) -> None:
    """Draw a step to edit. An edit that was refused stays in its box, to be mended."""
    refused = state.visit().refused_step
    refused = refused if refused and refused[0] == text else None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(TITLES[setting], width=TITLE_WIDTH)
        control(
            st.text_input,
            f"{TITLES[setting]}, step {place + 1}",
            f"step.{setting}.{place}",
            (refused and refused[1]) or text,
            lambda new: _take(Step(setting, new, text)),
            label_visibility="collapsed",
        )
        st.button(
            "Remove",
            key=f"remove_step.{setting}.{place}",
            type="tertiary",
            icon=":material/close:",
            on_click=_take,
            args=(Step(setting, "", text),),
        )
    if refused and not refused[1] and isinstance(user := refused[2], FormulaError):
        st.error(escape_markdown(f"Another step needs this one. First remove: {user.formula}"))
    elif refused or problems:
        _show_fault(refused[2] if refused else problems[0])


def _weight_control(table: Table) -> None:
    target, weight = choices.roles(state.work())[0], state.settings().weight
    names = [c.name for c in table.columns if c.kind == "number" and c.name != target]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Weight", width=TITLE_WIDTH)
        bind(
            st.selectbox,
            "Weight column",
            "weight",
            options=list(dict.fromkeys(filter(None, [*names, weight]))),
            index=None,
            placeholder="Every row counts once",
            on_change=partial(state.apply, choose_weight),
            label_visibility="collapsed",
            width=280,
        )


def _add(write: Callable[[], Step]) -> None:
    try:
        step = write()
        state.apply(set_step, step.setting, step.replacing, step.formula)
    except ExplorerError as error:
        state.visit().refused_step = "", "", error.with_traceback(None)
    else:
        _forget_refusal()  # The form stays, or a double click would land on a step's Remove.


def _take(step: Step) -> None:
    _forget_refusal()
    try:
        state.apply(set_step, step.setting, step.replacing, step.formula)
    except ExplorerError as error:
        state.visit().refused_step = step.replacing, step.formula, error.with_traceback(None)


def _open_form() -> None:
    _forget_refusal()
    st.session_state[f"{KEY}.name"] = ""


def _forget_refusal() -> None:
    state.visit().refused_step = None


def _show_fault(error: ExplorerError) -> None:
    """Say why a step was refused, and underline where."""
    if not isinstance(error, FormulaError):
        st.error(escape_markdown(str(error)), icon=":material/error:")
        return
    first = max(error.start - AROUND, 0)
    shown = "".join(c if c.isprintable() else " " for c in error.formula[first:][: 2 * AROUND])
    marks = " " * (error.start - first) + "^" * min(max(error.stop - error.start, 1), AROUND)
    st.error(escape_markdown(error.why), icon=":material/error:")
    st.code(f"{shown}\n{marks}", language=None)

"""The header's tools: copying a link or an exercise, saving, exporting and presenting."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import streamlit as st

from explorer.figures.tree.cards import Detail
from explorer.links import sealed
from explorer.settings import to_query
from explorer.ui.components.keyboard import take_focus
from explorer.ui.components.mount import mount
from explorer.ui.session import redraw, state
from explorer.ui.session.exercise import LONGEST_PROMPT, in_exercise
from explorer.ui.session.options import Exercise, Presentation
from explorer.ui.session.presenting import presenting
from explorer.ui.session.sharing import shared_query
from explorer.ui.session.work import PASTED, UPLOAD
from explorer.ui.shell.exercise_pages import why_closed
from explorer.ui.shell.export import export_button
from explorer.ui.shell.save import save_button
from explorer.ui.shell.undo import undo_buttons
from explorer.ui.widgets.settings import COMMON

CONTROLS: dict[Any, str] = {
    "data": "Data and features",
    **{setting.name: setting.title for setting in COMMON},
    "test_rows": "Test rows",
    "more_limits": "More limits",
}
DETAILS: dict[Detail, str] = {
    "question": "Questions",
    "answer": "Predictions",
    "rows": "Row counts",
    "impurity": "Impurity",
    "mix": "Class mix",
}


def header_tools(page: str) -> None:
    """Draw the header's buttons."""
    undo_buttons()
    redraw.always(lambda: copy_button("Copy link", shared_query(), "copy_link"))
    if page != "learn":
        if not in_exercise():
            _exercise_button(page)
        save_button()
    export_button(page)
    if any(st.session_state.get(menu) for menu in ("exercise", "save", "export")):
        redraw.forbid()
    st.button(
        "Stop presenting" if presenting() else "Present",
        key="present",
        type="tertiary",
        icon=":material/close_fullscreen:" if presenting() else ":material/present_to_all:",
        on_click=state.change,
        args=(Presentation,),
        kwargs={"present": not presenting()},
    )


def copy_button(label: str, query: Mapping[str, str], key: str, page: str | None = None) -> None:
    """Draw a button that copies a link to `page`, or else to the open page."""
    note = ""
    if query["dataset"] == UPLOAD:
        note = "It holds your settings and column names, but not your rows: send the file too."
    elif query["dataset"] == PASTED:
        note = "It holds your settings and column names, but not your rows: send the table too."
    if query.get("holdout") == "file":
        note += " It does not hold the test rows: send their file too."
    address = "" if page == "explore" else page
    mount("link.js", {"label": label, "query": sealed(query), "page": address, "note": note}, key)


def exercise_link(
    page: str, query: Mapping[str, str], exercise: Exercise, empty_root: bool
) -> tuple[str, dict[str, str]]:
    """The page and query that set `exercise` on what the teacher has on screen."""
    dropped = {field.name for field in fields(Exercise)}
    if page != "splits":
        dropped.add("mode")  # Left at "build", it would make this an exercise in building.
    if empty_root:
        dropped |= {"edits", "node", "row", "cell", "mode", "trial"}
    kept = {name: value for name, value in query.items() if name not in dropped}
    kept |= to_query(exercise)
    if empty_root:
        return "splits", kept | {"answer": "hidden"}
    return "explore" if why_closed(page, exercise, False) else page, kept


def _exercise_button(page: str) -> None:
    icon = ":material/assignment:"
    with st.popover(
        "Exercise", type="tertiary", icon=icon, key="exercise", on_change="rerun"
    ) as box:
        if box.open:
            _exercise_form(page)


def _exercise_form(page: str) -> None:
    with st.container(width=430, gap="small", key="exercise_form"):
        st.markdown("**Make an exercise link** from the tree on screen.")
        prompt = st.text_input(
            "What should students do?",
            max_chars=LONGEST_PROMPT,
            placeholder="Work out the Gini of each leaf.",
            key="exercise_prompt",
        )
        empty_root = st.toggle(
            "Start from an empty root, with CART's answer hidden", key="exercise_empty"
        )
        details = st.pills(
            "Hide on every node",
            DETAILS,
            format_func=DETAILS.__getitem__,
            selection_mode="multi",
            disabled=empty_root,
            key="exercise_details",
        )
        controls = st.pills(
            "Hide in the sidebar",
            CONTROLS,
            format_func=CONTROLS.__getitem__,
            selection_mode="multi",
            key="exercise_controls",
        )
        exercise = Exercise(prompt.strip(), tuple(controls), () if empty_root else tuple(details))
        page, query = exercise_link(page, shared_query(), exercise, empty_root)
        copy_button("Copy the exercise link", query, "copy_exercise", page)
        take_focus("exercise_form", "input[type=text]", opener="exercise")

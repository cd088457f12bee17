"""The header's Undo and Redo."""

from dataclasses import fields
from functools import partial

import streamlit as st

from explorer.explain.edits import edit_text
from explorer.settings import SETTINGS
from explorer.ui.components.mount import mount
from explorer.ui.session import redraw, state
from explorer.ui.session.work import Work
from explorer.ui.widgets.messages import escape_markdown


def undo_buttons() -> None:
    """Draw the two buttons, and listen for their keys."""
    redraw.when_changed(_to_undo, partial(_button, "Undo", "Ctrl+Z"))
    redraw.when_changed(_to_redo, partial(_button, "Redo", "Ctrl+Shift+Z"))
    mount("undo.js", {}, "undo_keys", press=_travel)


def _to_undo() -> str:
    history = state.visit().history
    return change_text(history.past[0].work, history.present) if history.past else ""


def _to_redo() -> str:
    history = state.visit().history
    return change_text(history.present, history.future[0].work) if history.future else ""


def _button(label: str, keys: str, what: str) -> None:
    st.button(
        label,
        key=label.lower(),
        type="tertiary",
        icon=f":material/{label.lower()}:",
        help=escape_markdown(f"{label} {what} ({keys})") if what else None,
        disabled=not what,
        on_click=_travel,
        args=(label,),
    )


def change_text(before: Work, after: Work) -> str:
    """A few words for what one step changed."""
    old, new = before.settings, after.settings
    if old.dataset != new.dataset or before.files != after.files:
        return "the change of data"
    if new.edits and new.edits[:-1] == old.edits:
        return f"the edit: {edit_text(new.edits[-1])}"
    changed = (f.name for f in fields(new) if getattr(old, f.name) != getattr(new, f.name))
    return next((f"the change of {SETTINGS[name].label}" for name in changed), "the last change")


def _travel(label: str) -> None:
    state.visit().travel(back=label == "Undo")

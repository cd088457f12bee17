"""Where a student is in the lessons."""

from collections.abc import Mapping
from dataclasses import fields

import streamlit as st

from explorer.cart.force import AT_MOST
from explorer.settings import Settings, from_query
from explorer.text import shortened
from explorer.ui.learn.aside import FORM
from explorer.ui.learn.catalogue import LESSONS, Step
from explorer.ui.session import state
from explorer.ui.session.options import ForestView, LessonPosition, Mix, Selection, TuneView
from explorer.ui.splits.node import try_edit

STEP_OPTIONS = (Settings, Selection, Mix, ForestView, TuneView)
_SETTINGS = {setting.name for setting in fields(Settings)}


def current_place() -> LessonPosition:
    """The open step, set up if a link or the browser's Back button has just led to it."""
    asked = state.options(LessonPosition)
    if asked.lesson not in LESSONS:
        if asked.lesson:
            state.correct(f'There is no lesson called "{shortened(asked.lesson, 40)}".')
        return LessonPosition()
    place = LessonPosition(asked.lesson, min(asked.step, len(LESSONS[asked.lesson].steps)))
    if st.session_state.get("lesson set up") != asked:
        go_to(place, st.query_params.to_dict())
    return place


def step_at(place: LessonPosition) -> Step:
    return LESSONS[place.lesson].steps[place.step - 1]


def go_to(place: LessonPosition, link: Mapping[str, str] | None = None) -> None:
    """Start a step afresh, or as a `link` to it left it."""
    state.change(LessonPosition, **vars(place))
    st.session_state["lesson set up"] = place
    st.session_state.pop(FORM, None)
    step = step_at(place) if place.lesson else None
    query = _opening(step, link or {}) if step else {}
    for kind in STEP_OPTIONS:
        state.change(kind, **vars(from_query(kind(), query)[0]))
    trial = ("", AT_MOST, step.feature, (step.threshold,)) if step and step.feature else None
    try_edit(trial)


def neighbour(place: LessonPosition, steps: int) -> LessonPosition:
    """The step so many `steps` on or back, across lessons. Past either end is the list."""
    places = [
        LessonPosition(name, number + 1)
        for name, lesson in LESSONS.items()
        for number in range(len(lesson.steps))
    ]
    return [*places, LessonPosition()][places.index(place) + steps]


def _opening(step: Step, link: Mapping[str, str]) -> dict[str, str]:
    """The link parameters that a step opens with.

    A link may choose only what the step itself offers, so that the step's words stay true.
    """
    # Our own links name the data, and leave out a view option only when it is at its default.
    start = {k: v for k, v in step.start.items() if k in _SETTINGS or "dataset" not in link}
    return start | {
        name: value
        for name, value in link.items()
        if name not in _SETTINGS or name in step.free or value in step.sliders.get(name, ())
    }

"""Where a student is in the lessons."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import streamlit as st

from explorer.cart.force import AT_MOST
from explorer.settings import Settings, from_query, option
from explorer.text import shortened
from explorer.ui.forest.views import ForestView
from explorer.ui.learn.aside import FORM
from explorer.ui.learn.catalogue import LESSONS, Step
from explorer.ui.learn.scenes import Mix
from explorer.ui.session import state
from explorer.ui.splits import views as splits_views
from explorer.ui.tune.views import TuneView

STEP_OPTIONS = (Settings, state.Selection, Mix, ForestView, TuneView)
_SETTINGS = {setting.name for setting in fields(Settings)}


@dataclass(frozen=True)
class Place:
    lesson: str = option("", "the open lesson; empty for the list of lessons")
    step: int = option(1, "its step", low=1)


def current_place() -> Place:
    """The open step, set up if a link or the browser's Back button has just led to it."""
    asked = state.options(Place)
    if asked.lesson not in LESSONS:
        if asked.lesson:
            state.correct(f'There is no lesson called "{shortened(asked.lesson, 40)}".')
        return Place()
    place = Place(asked.lesson, min(asked.step, len(LESSONS[asked.lesson].steps)))
    if st.session_state.get("lesson set up") != asked:
        go_to(place, st.query_params.to_dict())
    return place


def step_at(place: Place) -> Step:
    return LESSONS[place.lesson].steps[place.step - 1]


def go_to(place: Place, link: Mapping[str, str] | None = None) -> None:
    """Start a step afresh, or as a `link` to it left it."""
    state.change(Place, **vars(place))
    st.session_state["lesson set up"] = place
    st.session_state.pop(FORM, None)
    step = step_at(place) if place.lesson else None
    query = _opening(step, link or {}) if step else {}
    for kind in STEP_OPTIONS:
        state.change(kind, **vars(from_query(kind(), query)[0]))
    trial = ("", AT_MOST, step.feature, (step.threshold,)) if step and step.feature else None
    splits_views.try_edit(trial)


def neighbour(place: Place, steps: int) -> Place:
    """The next or the last step, across lessons. Past either end is the list of lessons."""
    places = [
        Place(name, number + 1)
        for name, lesson in LESSONS.items()
        for number in range(len(lesson.steps))
    ]
    return [*places, Place()][places.index(place) + steps]


def _opening(step: Step, link: Mapping[str, str]) -> dict[str, str]:
    """A link may choose only what the step itself offers, so that the step's words stay true."""
    # Our own links name the data, and leave out a view option only when it is at its default.
    start = {k: v for k, v in step.start.items() if k in _SETTINGS or "dataset" not in link}
    return start | {
        name: value
        for name, value in link.items()
        if name not in _SETTINGS or name in step.free or value in step.sliders.get(name, ())
    }

"""Where a student is in the lessons."""

from collections.abc import Mapping
from dataclasses import fields, replace

from explorer.cart.force import AT_MOST
from explorer.settings import Settings, from_query
from explorer.text import shortened
from explorer.ui.learn.catalogue import LESSONS, Step
from explorer.ui.session import state
from explorer.ui.session.options import LessonPosition, Tried
from explorer.ui.session.work import FIELD_OF, Work

_SETTINGS = {setting.name for setting in fields(Settings)}


def followed(work: Work, link: Mapping[str, str]) -> tuple[Work, list[str]]:
    """The step that `link` has led to, set up; or the list of lessons, and the reason."""
    asked = work.lesson
    if asked.lesson in LESSONS:
        step = min(asked.step, len(LESSONS[asked.lesson].steps))
        return opened(work, replace(asked, step=step), link), []
    unknown = [f'There is no lesson called "{shortened(asked.lesson, 40)}".']
    return opened(work, LessonPosition()), unknown if asked.lesson else []


def step_at(place: LessonPosition) -> Step:
    return LESSONS[place.lesson].steps[place.step - 1]


def go_to(place: LessonPosition) -> None:
    state.apply(opened, place)


def opened(work: Work, place: LessonPosition, link: Mapping[str, str] | None = None) -> Work:
    """A step afresh, or as a `link` to it left it. Only how trees are shown carries over."""
    fresh, kept = Work(), (work.presentation, work.tree_look, place)
    if place.lesson:
        step = step_at(place)
        query = _opening(step, link or {})
        fresh = fresh.having(*(from_query(kind(), query)[0] for kind in FIELD_OF))
        if step.feature and not fresh.tried.trial:
            fresh = fresh.changed(Tried, trial=("", AT_MOST, step.feature, (step.threshold,)))
    return fresh.having(*kept)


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

"""Partial reruns: a followed control's move redraws only the parts of the page that it changes.

Most of a full run goes on elements that stay as they are. So a run notes the place of each part
that depends on the tree, and a move's callback asks for a fragment that draws just those again.
A page must `allow` this. Whenever there is doubt, the move gets a full run.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import ref

import streamlit as st

from explorer.schema import ExplorerError
from explorer.ui import compat
from explorer.ui.server.idle import serving
from explorer.ui.session import ahead, current, state

Value = TypeVar("Value")

KEY = "redraw"


@dataclass
class Part:
    """Some elements that are drawn from the value of `given`."""

    given: Callable[[], Any]
    draw: Callable[[Any], object]
    value: Any
    place: compat.Place


@dataclass
class Layout:
    """What the last full run left on the page."""

    page: str
    parts: list[Part] = field(default_factory=list)
    allowed: bool = False
    forbidden: bool = False
    stage: ahead.Stage = field(default_factory=ahead.Stage)
    study: object = None


_layout: ContextVar[Layout | None] = ContextVar("layout", default=None)
"""Set during a full run."""


def allow() -> None:
    """Declare that all that a move can change on this page is drawn as a part."""
    if layout := _layout.get():
        layout.allowed, layout.study = True, ref(current.study())


def forbid() -> None:
    """Declare that something else is showing, which a move can change and which is no part."""
    if layout := _layout.get():
        layout.forbidden = True


def when_changed(given: Callable[[], Value], draw: Callable[[Value], object]) -> None:
    """Call `draw` with the value of `given`: now, and after each move that changes the value.

    Unless it draws the same widgets each time, the move costs a full run.
    """
    value = given()
    with compat.noting_place() as place:
        draw(value)
    if layout := _layout.get():
        layout.parts.append(Part(given, draw, value, place))


def always(draw: Callable[[], object]) -> None:
    """As `when_changed`, for a part that every move changes."""
    when_changed(object, lambda _: draw())


@contextmanager
def full_run() -> Iterator[None]:
    """Surrounds all drawing."""
    visit = state.visit()
    visit.derived.pop(KEY, None)
    layout = Layout(compat.page_hash())
    with ahead.holding(_layout, layout), _drawing(layout):
        yield
        if usable := layout.allowed and not layout.forbidden:
            _partial_run()
    visit.derived[KEY] = layout if usable else None


@contextmanager
def _drawing(layout: Layout) -> Iterator[None]:
    with (
        ahead.holding(ahead.stage, layout.stage),
        ahead.holding(state.at_hand, state.visit()),
        current.held(),
    ):
        yield


def after_move() -> None:
    """End a followed control's callback, with a partial run if the page is as it was left."""
    visit = state.visit()
    layout: Layout | None = visit.derived.get(KEY)
    if (
        layout
        and layout.page == compat.page_hash()
        and not visit.lag.is_behind(st.query_params.to_dict())
        and not visit.refusal
        and compat.is_single_change()
    ):
        st.rerun(KEY)


@st.fragment(key=KEY)
def _partial_run() -> None:
    if not _layout.get():
        with serving(), suppress(ExplorerError):
            if _redrawn():
                return
        st.rerun()


def _redrawn() -> bool:
    """Bring the parts and the address up to date. False if that takes a full run after all."""
    visit = state.visit()
    layout: Layout | None = visit.derived.get(KEY)
    if layout is None or layout.study != ref(current.study()):
        return False
    visit.turn_to(visit.page)
    visit.lag.start_run(st.query_params.to_dict())
    with _drawing(layout):
        for part in layout.parts:
            if (value := part.given()) != part.value:
                part.value = value
                with part.place.again():
                    part.draw(value)
        state.write_url()
    return True

"""Working out frames: what the page's views would show if one control stood at another stop.

A frame comes from the control's own callback and the page's own drawing functions, run on a
stand-in for the visit. So it obeys the same locks, and hides the same details, as a real move.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import orjson

from explorer.figures.frames.film import Packer
from explorer.run import Run, Study, fit
from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.ui.session import state
from explorer.ui.session.cache import LruCache
from explorer.ui.session.history import History
from explorer.ui.session.results import Results
from explorer.ui.session.visit import Visit
from explorer.ui.session.work import Work

Value = TypeVar("Value")

SENT_AS_JSON = {"scene", "figure"}
"""The fields of a view's data that hold JSON, which a film opens in order to share its parts."""


@dataclass(frozen=True)
class Followed:
    """A control that pictures follow."""

    stops: Mapping[str, Any]
    """Values by their labels, which is how the browser knows them."""
    label: str
    on_change: Callable[[Any], None]
    parameter: str | None
    """The link parameter that holds its value and nothing else, if there is one."""


@dataclass
class Stage:
    """The controls of one run of a page, and the functions that draw what follows them."""

    controls: dict[str, Followed] = field(default_factory=dict)
    drawers: list[Callable[[], object]] = field(default_factory=list)
    following: bool = False
    """Whether one of the `drawers` is drawing."""

    @property
    def labels(self) -> dict[str, str]:
        return {key: control.label for key, control in self.controls.items()}


@dataclass
class Take:
    """One frame in the making."""

    studies: dict[Study, Study]
    """A bare copy of each study, so that trees grown ahead never push a visitor's own out of it."""
    runs: dict[tuple[Study, Settings], Run] = field(default_factory=dict)
    views: dict[str, dict[str, Any]] = field(default_factory=dict)

    def record(self, key: str, data: dict[str, Any]) -> None:
        opened = {name: orjson.loads(data[name]) for name in SENT_AS_JSON & data.keys()}
        self.views[key] = data | opened


@dataclass(frozen=True)
class ResultsAhead(Results):
    """Results whose trees stay out of every cache that real requests use."""

    take: Take = field(kw_only=True)

    def run(self, settings: Settings | None = None, on: Study | None = None) -> Run:
        settings = settings or self.work.settings
        study, studies, runs = on or self.study(settings), self.take.studies, self.take.runs
        if study not in studies:
            studies[study] = replace(study)
        if (study, settings) not in runs:
            runs[study, settings] = fit(studies[study], settings)
        return runs[study, settings]


stage: ContextVar[Stage | None] = ContextVar("stage", default=None)
"""Set while a page is drawn."""
take: ContextVar[Take | None] = ContextVar("take", default=None)
"""Set while a frame is worked out."""


@dataclass(frozen=True, eq=False)
class Reel:
    """All that it takes to work out one control's frames, on any thread."""

    control: Followed
    drawers: list[Callable[[], object]]
    work: Work
    page: str
    views: dict[str, Any]
    drawings: LruCache

    def steps(self, stops: Iterable[str]) -> Iterator[str]:
        """Work out these stops' frames. Each short step gives a frame's JSON, or nothing yet."""
        packer, studies = Packer(), dict[Study, Study]()
        for stop in dict.fromkeys(stops):
            if stop not in self.control.stops:
                continue
            visit, frame = self._stand_in(), Take(studies)
            with holding(state.at_hand, visit):
                self.control.on_change(self.control.stops[stop])
            for draw in () if visit.refusal else self.drawers:
                # A view that is left out waits for the real move, which says what is wrong.
                with holding(state.at_hand, visit), holding(take, frame), suppress(ExplorerError):
                    draw()
                yield ""
            yield packer.pack({stop: frame.views})

    def _stand_in(self) -> Visit:
        history, views = History(self.work), {key: copy(view) for key, view in self.views.items()}
        return Visit(history, history, self.page, views=views, drawings=self.drawings)


@contextmanager
def holding(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    """Give a context variable a value for the length of a block."""
    before = variable.set(value)
    try:
        yield
    finally:
        variable.reset(before)

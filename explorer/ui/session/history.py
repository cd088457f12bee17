"""Undo and redo: the work as it stood before each of a visitor's actions."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from explorer.ui.session.options import (
    ExploreTab,
    ForestView,
    PredictView,
    Presentation,
    SegmentsView,
    Selection,
    SplitsView,
    Tried,
    TuneView,
)
from explorer.ui.session.work import Upload, Work

MOST_STEPS = 100
MOST_SPARE_FILES = 3
SPARE_SECONDS = 600
"""A file that only Undo or Redo could bring back is kept this long."""
TABS = {
    SplitsView: "mode",
    TuneView: "tune",
    ForestView: "forest",
    PredictView: "predict",
    SegmentsView: "segments",
}


class Step(NamedTuple):
    work: Work
    left: float
    """When it ceased to be the present, in seconds."""


@dataclass(frozen=True)
class History:
    """The present work, and the steps to either side of it, nearest first."""

    present: Work = field(default_factory=Work)
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def after(self, work: Work, now: float) -> "History":
        """The history once an action has led to `work`. Only looking about is not a step."""
        if _substance(work) == _substance(self.present):
            return replace(self, present=work)
        return History(work, (Step(self.present, now), *self.past[: MOST_STEPS - 1]))

    def undone(self, now: float) -> "History":
        if not self.past:
            return self
        future = Step(self.present, now), *self.future
        return History(self._restored(self.past[0]), self.past[1:], future)

    def redone(self, now: float) -> "History":
        if not self.future:
            return self
        past = Step(self.present, now), *self.past
        return History(self._restored(self.future[0]), past, self.future[1:])

    def trimmed(self, now: float) -> "History":
        """The history without the steps that would keep old files in memory."""
        return History(self.present, self._kept(self.past, now), self._kept(self.future, now))

    def file_named(self, slot: str, name: str) -> Upload | None:
        """The nearest file of this name that has been in `slot`, if it is still kept."""
        works = (self.present, *(step.work for step in (*self.past, *self.future)))
        files = (work.files[slot] for work in works if slot in work.files)
        return next((file for file in files if file.name == name), None)

    def _restored(self, step: Step) -> Work:
        return step.work.having(self.present.presentation)

    def _kept(self, steps: tuple[Step, ...], now: float) -> tuple[Step, ...]:
        in_use = set(self.present.files.values())
        spare: set[Upload] = set()
        for place, step in enumerate(steps):
            more = set(step.work.files.values()) - in_use - spare
            spare |= more
            if more and (now - step.left > SPARE_SECONDS or len(spare) > MOST_SPARE_FILES):
                return steps[:place]
        return steps


def _substance(work: Work) -> Work:
    """The work without where its visitor is looking: the selection, open tabs and trial split."""
    for kind, tab in TABS.items():
        work = work.changed(kind, **{tab: getattr(kind(), tab)})
    return work.having(Selection(), Tried(), ExploreTab(), Presentation())

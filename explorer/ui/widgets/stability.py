"""Resampling the splits of the visitor's tree, when they ask for it."""

from explorer.experiments.stability import Recurrence, stability
from explorer.run import Run
from explorer.schema import ExplorerError
from explorer.ui.session import ahead, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import TreeLook
from explorer.ui.widgets.progress import progress


def stability_asked() -> bool:
    return "stability" in state.options(TreeLook).cards


def recurrences(run: Run, doing: str) -> dict[int, Recurrence]:
    """How often each split recurs, under a progress bar. Every cut of a tree shares the work."""
    if ahead.take.get():
        raise ExplorerError("Resampling is too slow to be done ahead of a move.")
    key = "recurrences", run.settings.up_to("grow")
    with progress(doing) as report:
        return stability(run, report, remember(run.study, key, dict[str, Recurrence]))

"""A progress bar for long work, which moving any control abandons."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager

import streamlit as st

from explorer.evaluation.workers import Progress
from explorer.ui.session import state
from explorer.ui.session.cache import Value, remember

SECONDS_BETWEEN = 1.0
"""Quicker redraws keep a slow browser from ever mounting the controls that load late."""
PATIENCE = 0.3
"""The gap grows to this share of the time so far, so that any browser catches up in the end."""


@contextmanager
def progress(doing: str) -> Iterator[Progress]:
    """Give the work a function to call with the share that is done.

    Each report is also where outdated work stops. The bar floats above the page and shows only
    once the wait is noticeable (widgets.css).
    `doing` is Markdown, and may be used once on a page.
    """
    slot = st.container(key=f"progress_{doing}").empty()
    start = due = time.monotonic()

    def report(share: float) -> None:
        nonlocal due
        state.visit()  # Streamlit ends an outdated run when it reads the session, or draws.
        if (now := time.monotonic()) >= due:
            due = now + max(SECONDS_BETWEEN, PATIENCE * (now - start))
            slot.progress(share, f"{doing}… {share:.0%}. Move a control to abandon it.")

    try:
        yield report
    finally:
        slot.empty()


@contextmanager
def late_progress(doing: str) -> Iterator[Progress]:
    """`progress` for a callback. What one draws shifts the page, so quick work draws nothing."""
    start, shown = time.monotonic(), None
    with ExitStack() as stack:

        def report(share: float) -> None:
            nonlocal shown
            if time.monotonic() - start >= SECONDS_BETWEEN / 2:
                shown = shown or stack.enter_context(progress(doing))
                shown(share)

        yield report


def remember_with_progress(
    owner: object, key: Hashable, doing: str, work: Callable[[Progress], Value]
) -> Value:
    """Return a cached value as `remember` does, with a progress bar while it is being made."""
    with progress(doing) as report:
        return remember(owner, key, lambda: work(report))

"""Work that nobody is waiting for, done in short steps while no page is being drawn."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Value = TypeVar("Value")

CALM_SECONDS = 0.02
"""After a run, its answer has still to be sent."""

_runs: set[threading.Thread] = set()
_last_ended = 0.0
_worker = ThreadPoolExecutor(1, "ahead")


@contextmanager
def serving() -> Iterator[None]:
    """Surrounds a run that a visitor is waiting for."""
    global _last_ended
    _runs.add(threading.current_thread())
    try:
        yield
    finally:
        _last_ended = time.monotonic()
        _runs.discard(threading.current_thread())


async def when_idle(step: Callable[[], Value]) -> Value:
    """The result of `step`, taken in its turn on one thread, once no visitor is being served."""
    while True:
        if _is_idle():
            # A run may begin while the step waits behind others.
            done = await asyncio.wrap_future(_worker.submit(lambda: [step()] if _is_idle() else []))
            if done:
                return done[0]
        await asyncio.sleep(CALM_SECONDS)


def _is_idle() -> bool:
    return not _runs and time.monotonic() - _last_ended > CALM_SECONDS

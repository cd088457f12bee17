"""Whose turn it is: pages in the order they were asked for, and work ahead when there is none."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Value = TypeVar("Value")

CALM_SECONDS = 0.02
"""A run has begun this long after its request, and its answer is sent this long after its end."""
TURN_SECONDS = 0.08
"""A run has the interpreter to itself for this long. Short runs that share it all finish late."""

_runs: set[threading.Thread] = set()
_last_asked = _last_ended = 0.0
_queue = threading.Lock()
_turn_ends, _turn_done = 0.0, threading.Event()
_answered = threading.Event()
_line = asyncio.Lock()
_worker = ThreadPoolExecutor(1, "ahead")


@contextmanager
def serving() -> Iterator[None]:
    """Surrounds a run that a visitor is waiting for."""
    global _last_ended, _turn_ends, _turn_done
    done = threading.Event()
    _runs.add(threading.current_thread())
    try:
        with _queue:
            _turn_done.wait(_turn_ends - time.monotonic())
            # Each of an answer's many writes gives up the GIL, which a run would keep for 5 ms.
            _answered.wait(_last_ended + CALM_SECONDS - time.monotonic())
            _turn_ends, _turn_done = time.monotonic() + TURN_SECONDS, done
        yield
    finally:
        _answered.clear()
        _last_ended = time.monotonic()
        done.set()
        _runs.discard(threading.current_thread())


def asked() -> None:
    """Note that a run has been asked for. Its callbacks come before `serving`."""
    global _last_asked
    _last_asked = time.monotonic()


def answered() -> None:
    """Note that a run's answer has been sent, so the next run may begin."""
    _answered.set()


async def when_idle(step: Callable[[], Value]) -> Value:
    """The result of `step`, taken in its turn on one thread, once no visitor is being served."""
    # Only the first in line keeps asking: each look takes the GIL from the run being served.
    async with _line:
        while not _is_idle():
            await asyncio.sleep(CALM_SECONDS)
        return await asyncio.wrap_future(_worker.submit(step))


def _is_idle() -> bool:
    return not _runs and time.monotonic() - max(_last_asked, _last_ended) > CALM_SECONDS

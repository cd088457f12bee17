"""How many threads a large job may use: the cores that no other job in this process is using."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numba

Result = TypeVar("Result")

CORES: int = vars(numba.config)["NUMBA_NUM_THREADS"]
"""Every core, unless that variable is set, as joblib does in each of its worker processes."""
CELLS_A_THREAD = 250_000
"""With less than this to do, a thread takes about as long to start as it saves."""
MOST_THREADS = 8
"""The top of a tree is grown by one thread, so more than this gain little."""

_limit = ContextVar("thread_limit", default=MOST_THREADS)
_lock = threading.Lock()
_busy = 0


@contextmanager
def thread_limit(most: int) -> Iterator[None]:
    """Let each job that this thread starts use at most this many threads."""
    token = _limit.set(min(most, _limit.get()))
    try:
        yield
    finally:
        _limit.reset(token)


@contextmanager
def reserved_threads(cells: int) -> Iterator[int]:
    """The number of threads for a job on this many cells. They count as busy until it ends."""
    global _busy
    if cells < CELLS_A_THREAD:
        yield 1
        return
    with _lock:
        threads = max(1, min(_limit.get(), cells // CELLS_A_THREAD, CORES - _busy))
        _busy += threads
    try:
        yield threads
    finally:
        with _lock:
            _busy -= threads


def share_out(work: Callable[[int, int], Result], count: int, threads: int) -> list[Result]:
    """`work(start, stop)` on equal runs of `range(count)`, a thread each, in order."""
    threads = min(threads, count)
    if threads <= 1:
        return [work(0, count)]
    edges = [count * part // threads for part in range(threads + 1)]
    with ThreadPoolExecutor(threads - 1) as pool:
        later = pool.map(work, edges[1:-1], edges[2:])
        return [work(0, edges[1]), *later]

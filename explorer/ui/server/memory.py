"""The server's memory budget, and giving freed memory back to the system."""

import ctypes
import gc
import os
import platform
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol
from weakref import WeakKeyDictionary, WeakSet

import psutil
import pyarrow as pa

from explorer.schema import ExplorerError

VARIABLE = "TREE_EXPLORER_MEMORY"
MEGABYTE = 2**20
DEFAULT_SHARE = 0.75
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
EXPANSION = 10
"""A file, its table and its first tree take about this many times the file's size."""
OPENING_SECONDS = 30
"""For this long a file counts at its expected size too, as it may not have been read yet."""
GROWTH = 1.5
"""With no uploads, memory is released when the process has grown by this factor."""

_admitted: WeakKeyDictionary[object, tuple[float, int]] = WeakKeyDictionary()
"""By live upload: when it came, and the bytes that it was expected to take."""
_admitting = threading.Lock()
_had_uploads = threading.Event()
"""Whether an upload has been alive since the last `tidy`."""
_tidy_size = 0


class Holder(Protocol):
    def let_go(self) -> None:
        """Drop what has been kept for long enough. Any thread may call it."""


_holders: WeakSet[Holder] = WeakSet()
_enrolling = threading.Lock()


def enrol(holder: Holder) -> None:
    """Have each `release` ask `holder` to let go, for as long as it lives."""
    with _enrolling:
        _holders.add(holder)


def budget() -> int:
    """The bytes that this process may hold and still take an upload."""
    text = os.environ.get(VARIABLE)
    if not text:
        return int(DEFAULT_SHARE * _installed())
    if not text.isdecimal() or int(text) == 0:
        raise ExplorerError(
            f'The memory budget (--memory or {VARIABLE}) cannot be "{text}". '
            "Use a whole number of megabytes, such as 4000."
        )
    return int(text) * MEGABYTE


def admit(upload: object, name: str, size: int) -> None:
    """Count `upload`, a file of `size` bytes, against the budget, or refuse it."""
    needed = EXPANSION * size
    with _admitting:
        if needed > _free():
            release()
        if needed > (free := _free()):
            raise ExplorerError(
                f"The server has no room for {name} just now: it needs about "
                f"{max(needed / MEGABYTE, 1):,.0f} MB of memory, and {max(free, 0) // MEGABYTE:,} "
                "MB is free. Your work is unchanged. Try fewer rows, or again in a few minutes."
            )
        _admitted[upload] = time.monotonic(), needed
        _had_uploads.set()


def share_one_allocator() -> None:
    """Have Arrow use the system's allocator, all of whose threads' pages `release` can return."""
    pa.set_memory_pool(pa.system_memory_pool())


def tidy() -> None:
    """`release`, if there may be much to gain: its collection stops every visitor for a moment."""
    global _tidy_size
    process = psutil.Process()
    if _had_uploads.is_set() or process.memory_info().rss > GROWTH * _tidy_size:
        _had_uploads.clear()
        release()
        _tidy_size = process.memory_info().rss
        if _admitted:
            _had_uploads.set()


def release() -> None:
    """Free what is out of date or only reference cycles hold, and return the spare pages."""
    with _enrolling:
        for holder in _holders:
            holder.let_go()
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _free() -> int:
    """What is left of the budget. The process is measured, so it is no matter who holds what."""
    since = time.monotonic() - OPENING_SECONDS
    opening = sum(needed for came, needed in _admitted.values() if came > since)
    return budget() - psutil.Process().memory_info().rss - opening


def _installed() -> int:
    """The computer's memory, or its container's limit if that is lower."""
    limits = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # With no limit, the file is absent or says "max".
            limits.append(int(Path(path).read_text("ascii")))
    return min(limits)

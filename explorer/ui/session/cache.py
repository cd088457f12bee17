"""Bounded caches that visitors' threads can share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from explorer.schema import ExplorerError

Value = TypeVar("Value")

KEPT_FOR_AN_OWNER = 24


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    made: bool = False
    value: Any = None
    refusal: str | None = None
    size: int = 0
    """As counted in its cache's total."""


class LruCache:
    """A thread-safe cache, bounded by the total size of its values.

    Drops what was used least lately once the sizes pass `room`, but keeps the last `least`.
    """

    def __init__(self, room: int, least: int = 1) -> None:
        self.room, self.least = room, least
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()
        self.total = 0

    def __contains__(self, key: Hashable) -> bool:
        entry = self._entries.get(key)
        return entry is not None and entry.made

    def get(
        self, key: Hashable, make: Callable[[], Value], size: Callable[[Value], int] = lambda _: 1
    ) -> Value:
        """The value for `key`, made once however many threads ask. A refusal is kept too.

        It is measured each time, as a study grows with the trees that it keeps.
        """
        with self._lock:
            entry = self._entries.get(key) or self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        with entry.lock:
            if not entry.made:
                try:
                    entry.value = make()
                except ExplorerError as error:
                    # Only its words: the traceback would hold on to the file that was refused.
                    entry.refusal = str(error)
                entry.made = True
            taken = size(entry.value) if entry.refusal is None else self.room // 1000 + 1
            self._make_room(key, entry, taken)
        if entry.refusal is not None:
            raise ExplorerError(entry.refusal)
        value: Value = entry.value
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.total = 0

    def _make_room(self, key: Hashable, entry: _Entry, size: int) -> None:
        with self._lock:
            if self._entries.get(key) is entry:  # It may have been dropped while it was made.
                self.total += size - entry.size
                entry.size = size
            while self.total > self.room and len(self._entries) > self.least:
                self.total -= self._entries.popitem(last=False)[1].size


_caches: WeakKeyDictionary[Any, LruCache] = WeakKeyDictionary()
_caches_lock = threading.Lock()


def remember(owner: object, key: Hashable, make: Callable[[], Value]) -> Value:
    """Return `make()`, cached for as long as `owner` (such as a Table, Study or Run) lives.

    So a result from a sample serves every visitor, and one from an upload goes when that does.
    The value must not refer to `owner`, or neither is ever freed.
    """
    with _caches_lock:
        cache = _caches.get(owner) or _caches.setdefault(owner, LruCache(KEPT_FOR_AN_OWNER))
    return cache.get(key, make)

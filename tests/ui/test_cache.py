import threading
import time
import weakref

import pytest

from explorer.schema import ExplorerError
from explorer.ui.session.cache import LruCache, remember


def test_a_full_cache_drops_what_was_used_least_lately():
    cache = LruCache(room=10)
    for key in "abac":
        cache.get(key, object, lambda _: 4)
    assert [key in cache for key in "abc"] == [True, False, True]


def test_threads_that_ask_together_share_one_result():
    cache, made = LruCache(room=1), []

    def make():
        time.sleep(0.05)
        made.append(1)

    threads = [threading.Thread(target=cache.get, args=("key", make)) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert made == [1]


def test_a_refusal_is_repeated_without_the_work():
    def refuse():
        raise ExplorerError("Too large.")

    cache = LruCache(room=5)
    for make in (refuse, object):
        with pytest.raises(ExplorerError, match="Too large"):
            cache.get("key", make)


def test_what_is_remembered_goes_with_its_owner():
    class Thing:
        pass

    owner = Thing()
    value = weakref.ref(remember(owner, "key", Thing))
    assert remember(owner, "key", Thing) is value()
    del owner
    assert value() is None

import threading
import time
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer.run import fit
from explorer.schema import ExplorerError
from explorer.ui.session.cache import LruCache, remember
from explorer.ui.session.figures import remember_figure
from tests.experiments.test_segments import grown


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


def test_a_value_that_has_grown_makes_room():
    cache = LruCache(room=10)
    cache.get("other", lambda: [0], len)
    cache.get("study", lambda: [0], len).extend(range(9))
    cache.get("study", list, len)
    assert "study" in cache and "other" not in cache


def test_a_study_counts_its_fold_trees_and_keeps_no_large_set(monkeypatch):
    draw = np.random.default_rng(0)
    frame = pd.DataFrame({"x": draw.random(200), "kind": draw.choice(list("abcdefgh"), 200)})
    run = grown(frame, max_depth=None)
    alone, kept = run.study.kept_bytes, run.estimates("accuracy")
    assert run.study.kept_bytes > 3 * alone
    monkeypatch.setattr("explorer.run.KEPT_FOLD_BYTES", alone)
    run = grown(frame, max_depth=None)
    assert run.estimates("accuracy") == kept
    assert run.study.kept_bytes < 2 * alone


def test_a_figure_is_shared_by_settings_that_give_the_same_tree_and_by_no_others(run_of):
    run = run_of("iris", max_depth=12)

    def maker(**choices):
        other = fit(run.study, replace(run.settings, **choices))
        return remember_figure(other, "figure", lambda: choices, lambda _: 1)

    assert maker() == maker(max_depth=13) == maker(max_depth=None) == {}
    for choices in (
        {"max_depth": 2},
        {"criterion": "entropy"},
        {"positive_class": "virginica"},
        {"positive_class": "virginica", "cutoff": 0.2},
    ):
        assert maker(**choices) == choices

"""Large fits use several threads, which must change nothing but the time."""

import gc
import threading
import weakref

import numpy as np
import pytest

from explorer.cart import DecisionTreeClassifier, RandomForestClassifier, subtrees, threads
from explorer.cart.cut import Limits
from explorer.cart.grow import Draw, grow
from explorer.cart.kernels.presort import presort
from explorer.cart.threads import reserved_threads, share_out, thread_limit
from explorer.cart.tree import NODE_ARRAYS
from tests.cart import extremes, oracle

LARGE = 10**9


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "CORES", 4)


@pytest.fixture
def everything_is_large(monkeypatch, four_cores):
    for module in threads, subtrees:
        monkeypatch.setattr(module, "CELLS_A_THREAD", 10)


@pytest.fixture
def started(monkeypatch):
    """The threads that start during a test."""
    found, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: (found.append(self), start(self)))
    return found


@pytest.mark.parametrize("seed", range(36))
def test_the_thread_count_never_changes_a_tree(seed, everything_is_large, started):
    make = extremes.extreme_problem if seed % 2 else oracle.random_problem
    X, columns, y, classes, weights, criterion = make(seed, 700)
    rows, draw = np.arange(0, len(y), 1 + seed % 4 // 3), Draw(1 + seed % 4, seed, seed % 5 == 0)
    trees = []
    for count in 1, 2, 4:
        with thread_limit(count):
            data = presort(X, columns, y, classes)
            trees.append(grow(data, criterion, Limits(seed % 7 or None), weights, rows, draw))
        assert bool(started) == (count > 1)
    for tree in trees[1:]:
        for name in *NODE_ARRAYS, "levels":
            np.testing.assert_array_equal(getattr(tree, name), getattr(trees[0], name), name)


def test_a_small_fit_starts_no_thread(four_cores, started):
    X = np.random.default_rng(0).random((2000, 20))
    DecisionTreeClassifier().fit(X, X[:, 0] > 0.5)
    assert not started


def test_a_forest_keeps_to_its_n_jobs(everything_is_large, started):
    X = np.random.default_rng(0).random((300, 4))
    RandomForestClassifier(3, n_jobs=1).fit(X, X[:, 0] > 0.5).predict(X)
    assert not started


def test_a_job_gets_only_the_cores_that_others_leave_idle(four_cores):
    with (
        reserved_threads(3 * threads.CELLS_A_THREAD) as first,
        reserved_threads(LARGE) as second,
        reserved_threads(LARGE) as third,
    ):
        assert (first, second, third) == (3, 1, 1)
    with pytest.raises(KeyError), reserved_threads(LARGE):
        raise KeyError
    with reserved_threads(LARGE) as alone:
        assert alone == 4


def test_work_is_shared_out_in_order_with_no_empty_part():
    assert share_out(range, 10, 3) == [range(3), range(3, 6), range(6, 10)]
    assert share_out(range, 2, 8) == [range(1), range(1, 2)]


def test_an_error_in_a_subtree_reaches_the_caller(everything_is_large, monkeypatch):
    grow_subtree = subtrees._grow_subtree

    def failing(space, rules, root, root_only):
        if root.depth == 2:
            raise MemoryError
        return grow_subtree(space, rules, root, root_only)

    monkeypatch.setattr(subtrees, "_grow_subtree", failing)
    X = np.random.default_rng(0).random((300, 4))
    with pytest.raises(MemoryError):
        DecisionTreeClassifier().fit(X[:, 1:], X[:, 0] > 0.5)


def test_the_sorted_rows_are_freed_without_the_garbage_collector(everything_is_large):
    X, columns, y, classes, _, criterion = oracle.random_problem(0, 400)
    data = presort(X, columns, y, classes)
    entries = weakref.ref(data.entries)
    gc.disable()
    try:
        grow(data, criterion, Limits(), consume=True)
        del data
        assert entries() is None
    finally:
        gc.enable()

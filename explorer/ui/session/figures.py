"""The cache of figures that depend on the tree and its rows, whatever settings led to the tree.

Most stops of a slider give a tree that another stop gave, and a frame made ahead is that stop's.
"""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import fields
from weakref import WeakKeyDictionary

from explorer.cart.model import Model
from explorer.cart.tree import NODE_ARRAYS
from explorer.problem.prepare import Problem
from explorer.run import Run
from explorer.ui.server.memory import MEGABYTE
from explorer.ui.session.cache import LruCache, Value, remember

ROOM = 2 * MEGABYTE
"""For each problem."""
MOST_VALUES = 20_000
"""A larger tree takes longer to recognise than it is likely to save."""

_caches: WeakKeyDictionary[Problem, LruCache] = WeakKeyDictionary()


def remember_figure(
    run: Run, key: Hashable, make: Callable[[], Value], size: Callable[[Value], int]
) -> Value:
    """As `remember`, for a figure that tells neither the settings nor why a leaf is a leaf."""
    model, problem = run.model, run.study.problem
    if model.tree.value.size > MOST_VALUES:
        return remember(run, key, make)
    cache = _caches.get(problem) or _caches.setdefault(problem, LruCache(ROOM, least=4))
    return cache.get((remember(model, "identity", lambda: _identity(model)), key), make, size)


def figure_bytes(problem: Problem) -> int:
    cache = _caches.get(problem)
    return cache.total if cache else 0


def _identity(model: Model) -> Hashable:
    """Equal for two models of one problem that ask, count and answer alike."""
    tree, digest = model.tree, hashlib.blake2b()
    for name in (*NODE_ARRAYS, "levels", "class_counts"):
        if name != "stop" and (array := getattr(tree, name)) is not None:
            digest.update(array.tobytes())
    of_the_problem = "tree", "target", "filters"
    rest = [getattr(model, f.name) for f in fields(model) if f.name not in of_the_problem]
    return digest.digest(), tree.criterion, repr(rest)

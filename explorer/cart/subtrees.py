"""Running the growing kernel: on the whole tree or, with several threads, on subtrees of it.

A node depends only on its own rows and seed, so the tree is the same however it is shared out.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.constants import NO_CHILD
from explorer.cart.kernels.grow import NODE, PENDING, USED, Growth, grow_nodes
from explorer.cart.kernels.jit import Records
from explorer.cart.kernels.split import NONE
from explorer.cart.kernels.workspace import GrowthOptions, Workspace
from explorer.cart.threads import CELLS_A_THREAD, reserved_threads

FIRST_CAPACITY = 8192
"""Nodes that there is room for at first. The room doubles each time that it runs out."""
SUBTREES_A_THREAD = 8
"""Enough that the threads finish at about the same time."""


class Root(NamedTuple):
    """Where a subtree starts: the first fields of a PENDING."""

    start: int
    stop: int
    depth: int
    seed: int


class Subtree(NamedTuple):
    """The filled part of a `Growth`. Its nodes and levels are numbered from its own root."""

    nodes: Records
    values: Floats
    levels: Ints
    children: list[Root]
    """Left and right, if only the root was grown and it was split."""


Job = Future[tuple[Subtree, list["Job"]]]
"""A subtree that is being grown, and then the jobs for its `children`."""


def grow_tree(space: Workspace, rules: GrowthOptions, seed: int) -> Subtree:
    """Grow the whole tree, on as many threads as it is worth and are free."""
    root = Root(0, len(space.rows), 0, seed)
    with reserved_threads(root.stop * rules.n_features) as threads:
        if threads == 1 or rules.max_depth <= 1:
            return _grow_subtree(space, rules, root, root_only=False)
        return _joined(_grow_in_parts(space, rules, root, threads))


def _grow_subtree(space: Workspace, rules: GrowthOptions, root: Root, root_only: bool) -> Subtree:
    # Each leaf has a row, so there are fewer than two nodes a row.
    capacity = 1 if root_only else min(2 * (root.stop - root.start), FIRST_CAPACITY)
    growth = Growth(
        nodes=np.empty(capacity, dtype=NODE),
        values=np.empty((capacity, max(rules.n_classes, 1))),
        # The kernel stops for more unless every level would fit, so doubling always makes room.
        levels=np.empty(2 * len(space.level_left) + capacity, dtype=np.int64),
        # A node takes one off the stack and puts at most two on.
        pending=np.empty(capacity + 1, dtype=PENDING),
        used=np.array([(0, 0, 1)], dtype=USED),
    )
    growth.pending[0] = *root, NONE
    while not grow_nodes(space, rules, growth) and not root_only:
        nodes_full = growth.used[0]["nodes"] == len(growth.nodes)
        full = ("nodes", "values", "pending") if nodes_full else ("levels",)
        doubled = {name: _with_room(getattr(growth, name)) for name in full}
        growth = growth._replace(**doubled)
    nodes, levels, pending = growth.used.item()
    children = [Root(*child[:-1]) for child in reversed(growth.pending[:pending].tolist())]
    values = growth.values[:nodes]
    # The tree keeps these, and with many classes they are most of it: copy only to free much room.
    if 2 * nodes < len(growth.values):
        values = values.copy()
    return Subtree(growth.nodes[:nodes], values, growth.levels[:levels], children)


def _with_room(full: np.ndarray) -> np.ndarray:
    """An array twice as long. Its new half costs no time or memory until it is written."""
    longer = np.empty((2 * len(full), *full.shape[1:]), dtype=full.dtype)
    longer[: len(full)] = full
    return longer


def _grow_in_parts(
    space: Workspace, rules: GrowthOptions, root: Root, threads: int
) -> list[Subtree]:
    """Large nodes one by one, and the subtrees below them whole, in depth-first order."""
    large = max(root.stop // (SUBTREES_A_THREAD * threads), CELLS_A_THREAD // rules.n_features)
    idle: SimpleQueue[Workspace] = SimpleQueue()
    for thread in range(threads):
        idle.put(_with_own_scratch(space, rules) if thread else space)

    def run(root: Root) -> tuple[Subtree, list[Job]]:
        own = idle.get()
        try:
            part = _grow_subtree(own, rules, root, root.stop - root.start > large)
        finally:
            idle.put(own)
        return part, [pool.submit(run, child) for child in part.children]

    parts = []
    with ThreadPoolExecutor(threads) as pool:
        jobs = [pool.submit(run, root)]
        while jobs:
            part, below = jobs.pop().result()
            parts.append(part)
            jobs += reversed(below)
    # `run` refers to itself, so it would hold the sorted rows until the next garbage collection.
    while not idle.empty():
        idle.get()
    return parts


def _with_own_scratch(space: Workspace, rules: GrowthOptions) -> Workspace:
    """A workspace for another thread. Each reorders its own run of the same entries."""
    scratch = space._fields[space._fields.index("weights") :]
    own = {name: np.empty_like(getattr(space, name)) for name in scratch}
    if not rules.rescale:
        del own["weights"]  # They are the given ones, and only read.
    return space._replace(**own)


def _joined(parts: list[Subtree]) -> Subtree:
    """One tree from parts in depth-first order, which it renumbers in place."""
    first_node = first_level = 0
    lacking_right: list[Records] = []
    for before, part in zip([None, *parts], parts, strict=False):
        if before is not None and not before.children:
            lacking_right.pop()["right"] = first_node
        part.nodes["right"][part.nodes["right"] != NO_CHILD] += first_node
        part.nodes["level_start"] += first_level
        part.nodes["level_stop"] += first_level
        if part.children:
            lacking_right.append(part.nodes)
        first_node += len(part.nodes)
        first_level += len(part.levels)
    nodes, values, levels, _ = zip(*parts, strict=True)
    return Subtree(np.concatenate(nodes), np.concatenate(values), np.concatenate(levels), [])

"""Trees edited by hand. Links hold `Settings.edits`, so their format may never change.

Edits are a log, so dropping the last one is undo. Below a forced split CART goes on growing,
unless the node was a leaf made by hand: then the two children are such leaves too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from explorer.cart.force import QUESTIONS, force, join
from explorer.cart.node_rows import NodeRows
from explorer.cart.tree import Stop, Tree
from explorer.schema import ExplorerError
from explorer.settings import Edit
from explorer.text import shortened

LEAF, CART = "leaf", "cart"
EMPTY_ROOT: Edit = ("", LEAF, "", ())
MOST_EDITS = 200


@dataclass(frozen=True, eq=False)
class Edited:
    """A tree grown with edits by hand, not yet cut."""

    tree: Tree
    forced: tuple[str, ...] = ()
    """Paths of the splits that were chosen by hand."""
    closed: tuple[str, ...] = ()
    """Paths of the nodes where CART was told to stop."""
    problems: tuple[str, ...] = ()
    """A sentence for each edit that does not apply."""

    @property
    def keep(self) -> tuple[str, ...]:
        """Paths of the splits that a cut must keep, so that every edited node stays."""
        return (*self.forced, *(path[:-1] for path in self.closed if path))


class _Mark(NamedTuple):
    """What the edits leave in force at one node."""

    question: Edit | None
    by_hand: bool
    """Whether CART stays out of what is below."""


def grow_edited(root: NodeRows, edits: Sequence[Edit], depth: int | None) -> Edited:
    """The tree with these edits, and CART's own parts of it grown down to `depth`."""
    if not edits:
        return Edited(root.grown(depth))
    plan, problems = _plan(edits)
    above = {path[:steps] for path in plan for steps in range(min(len(path), len(root.rows)))}
    parts: list[Tree] = []
    right_of: dict[int, int] = {}
    forced, closed = [], []
    pending = [("", root, -1)]
    while pending:
        path, node_rows, right_child_of = pending.pop()
        if right_child_of >= 0:
            right_of[right_child_of] = len(parts)
        mark, stump = plan.pop(path, _Mark(None, False)), None
        if mark.question:
            try:
                stump = force(node_rows, mark.question)
                forced.append(path)
            except ExplorerError as error:
                problems.append(f"The split forced at {place(path)} was skipped. {error}")
                plan = _outside(plan, path)
                above = {other for other in above if not other.startswith(path)}
        elif path in above and not mark.by_hand:
            stump = node_rows.grown(1)
        if stump is not None and stump.node_count > 1:
            left = node_rows.goes_left(stump)
            pending.append((path + "R", node_rows.part(~left), len(parts)))
            pending.append((path + "L", node_rows.part(left), -1))
            parts.append(stump)
        elif mark.by_hand:
            closed.append(path)
            why = Stop.BY_HAND if node_rows.impurity > 0 else Stop.PURE
            parts.append(replace(node_rows.leaf, stop=np.array([why], dtype=np.int64)))
        else:
            parts.append(node_rows.grown(None if depth is None else max(depth - len(path), 0)))
    problems += [
        f"The edit at {place(path)} was skipped. The tree has no such node."
        for path in plan
        if path[:-1] not in plan
    ]
    return Edited(join(parts, right_of), tuple(forced), tuple(closed), tuple(problems))


def place(path: str) -> str:
    """A node by the answers that lead to it, such as "root → yes → no"."""
    if len(path) > 8:
        return f"a node at depth {len(path):,}"
    return " → ".join(["root", *("yes" if step == "L" else "no" for step in path)])


def _plan(edits: Sequence[Edit]) -> tuple[dict[str, _Mark], list[str]]:
    """What the log leaves in force at each node."""
    plan: dict[str, _Mark] = {}
    problems = []
    if len(edits) > MOST_EDITS:
        problems.append(f"A tree takes at most {MOST_EDITS} edits. The later ones were skipped.")
    for edit in edits[:MOST_EDITS]:
        path, action = edit[:2]
        if path.strip("LR"):
            problems.append(f'An edit was skipped: "{shortened(path, 40)}" is no path of L and R.')
        elif action == LEAF:
            plan = _outside(plan, path) | {path: _Mark(None, True)}
        elif action == CART:
            kept = {at: m for at, m in plan.items() if at.startswith(path) and m.question}
            plan = _outside(plan, path) | {at: _Mark(m.question, False) for at, m in kept.items()}
        elif action in QUESTIONS:
            by_hand = path in plan and plan[path].by_hand
            plan = _outside(plan, path) | {path: _Mark(edit, by_hand)}
            if by_hand:
                plan |= {path + side: _Mark(None, True) for side in "LR"}
        else:
            problems.append(
                f'An edit was skipped: there is no action called "{shortened(action, 40)}".'
            )
    return plan, problems


def _outside(plan: dict[str, _Mark], path: str) -> dict[str, _Mark]:
    return {other: mark for other, mark in plan.items() if not other.startswith(path)}

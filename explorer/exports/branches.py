"""A tree of any depth as shallow code: what the SQL and Python exports share.

At each split the simpler side is nested under a test, and the other side carries on at the same
level. Code is then nested at most log2(leaves) deep, however deep the tree is.
"""

from bisect import bisect_right
from datetime import datetime, timedelta
from textwrap import wrap

import numpy as np

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.cart.tree import Tree
from explorer.explain.rules import Constraint, asked_features, narrowed
from explorer.schema import ExplorerError
from explorer.tables.formulas.compiling import raw_columns
from explorer.tables.formulas.steps import conditions

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


def nesting(tree: Tree) -> Ints:
    """How many levels of code each node's subtree takes; none for a leaf."""
    levels = [0] * tree.node_count
    for node in tree.splits[::-1].tolist():
        simpler, harder = sorted((levels[node + 1], levels[tree.children_right[node]]))
        levels[node] = max(simpler + 1, harder)
    return np.array(levels)


def branches(tree: Tree, levels: Ints, node: int) -> tuple[list[tuple[Constraint, int]], int]:
    """Tests to try in turn, each with the node it leads to, and the leaf for when all fail."""
    tests = []
    while not tree.is_leaf[node]:
        left, right = node + 1, int(tree.children_right[node])
        nested, rest = (left, right) if levels[left] <= levels[right] else (right, left)
        tests.append((narrowed(None, tree.condition(node), nested == left), nested))
        node = rest
    return tests, node


def last_moment(threshold: float) -> datetime:
    """The latest microsecond that the engine finds to be at or before `threshold` seconds."""
    first, last = ((end - _EPOCH) // _MICROSECOND for end in (datetime.min, datetime.max))
    moments = range(first, last + 1)
    before = bisect_right(moments, threshold, key=lambda moment: moment / 1e6)
    return _EPOCH + moments[max(before - 1, 0)] * _MICROSECOND


def filter_note(model: Model) -> list[str]:
    """Lines for a comment, if filters chose the training rows."""
    if not model.filters:
        return []
    shown = "".join(filter(str.isprintable, conditions(model.filters)))
    return wrap(f"The tree learnt only from rows with {shown}. This scores any row.", 92)


def check_sql_names(model: Model) -> None:
    """Refuses a model whose columns differ only by case, which SQL ignores."""
    seen: dict[bytes, str] = {}
    for column in raw_columns(model.features[feature] for feature in asked_features(model.tree)):
        other = seen.setdefault(column.name.encode().lower(), column.name)
        if other != column.name:
            raise ExplorerError(
                f'SQL cannot tell column "{other}" from "{column.name}". Rename one of them.'
            )

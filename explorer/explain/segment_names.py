"""Names for segments. A name is tied to a leaf's rule, so it cannot move to other rows."""

import json
import re
from collections.abc import Iterable
from hashlib import sha256

from explorer.cart.model import Model
from explorer.explain.rules import Constraint, Interval, Rule, rule_of

LONGEST_NAME = 60

SegmentNames = tuple[tuple[str, str], ...]
"""Each name after its segment's ID, as `Settings` holds them."""


def segment_id(model: Model, leaf: int, rule: Rule | None = None) -> str:
    """A digest of the target and the leaf's exact rule, then its path, as in "3fa9c2d1LRL".

    Links and project files hold these, so what goes into the digest must never change.
    """
    rule = rule_of(model.tree, leaf) if rule is None else rule
    meaning = json.dumps([model.target.name, *map(_meaning, rule.values())])
    return sha256(meaning.encode()).hexdigest()[:8] + model.tree.path(leaf)


def leaf_with_id(model: Model, wanted: str) -> int | None:
    """The leaf that has this ID, if the tree has one."""
    node = model.tree.find(wanted[8:])
    if node is None or not model.tree.is_leaf[node] or segment_id(model, node) != wanted:
        return None
    return node


def names_by_leaf(model: Model, names: Iterable[tuple[str, str]]) -> dict[int, str]:
    """The names whose segments are in this tree. The others wait for theirs to come back."""
    found = ((leaf_with_id(model, wanted), tidy(name)) for wanted, name in names)
    return {leaf: name for leaf, name in found if leaf is not None and name}


def renamed(names: SegmentNames, wanted: str, name: str) -> SegmentNames:
    """`names` with one segment's set or, if it is blank, taken off."""
    return tuple(pair for pair in (dict(names) | {wanted: tidy(name)}).items() if pair[1])


def tidy(name: str) -> str:
    """A name on one line, within the limit, and without controls, which SQL cannot hold."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", name).strip()[:LONGEST_NAME].rstrip()


def _meaning(constraint: Constraint) -> list[object]:
    column = constraint.column
    # Where no training row was blank, the side that blanks take is an accident of the sample.
    common: list[object] = [column.name, constraint.missing and constraint.saw_missing]
    if column.formula:
        common.append(column.formula.steps)
    if isinstance(constraint, Interval):
        return [*common, constraint.present, constraint.low, constraint.high]
    return [*common, sorted(column.levels[code] for code in constraint.codes)]

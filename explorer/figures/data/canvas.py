"""What lies under a drawing: the tree's exact regions, over the whole canvas."""

import math
from typing import Any

from explorer.explain.regions import regions
from explorer.explain.rules import Interval, Rule, rule_of
from explorer.figures.common.palette import node_colour, scale_of
from explorer.run import Run


def fits_canvas(run: Run) -> bool:
    """Whether the tree predicts the class, as it does unless another target was chosen."""
    return run.model.target.name == "class"


def backdrop(run: Run, node: int = 0) -> dict[str, Any]:
    """Regions as [left, right, bottom, top, colour], the box of `node`, and the test rows."""
    scale = scale_of(run.model)
    return {
        "regions": [
            [*_box(region.rule), node_colour(run.model, region.node, scale)]
            for region in regions(run.tree, {})
        ],
        "outline": _box(rule_of(run.tree, node)) if node else None,
        "test": run.test.tolist(),
    }


def _box(rule: Rule) -> list[float | None]:
    """A rule's left, right, bottom and top; None for an open side."""
    bounds = {p.column.name: (p.low, p.high) for p in rule.values() if isinstance(p, Interval)}
    sides = (side for name in "xy" for side in bounds.get(name, (math.inf, math.inf)))
    return [side if math.isfinite(side) else None for side in sides]

"""The page's tree as plain data: cards with their places, folded to stay readable in a frame."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from explorer.cart.cut import best_first
from explorer.cart.model import Model
from explorer.explain.arithmetic import Unit
from explorer.figures.common.markup import legend, note
from explorer.figures.common.palette import scale_of, translucent
from explorer.figures.tree import cards
from explorer.figures.tree.dot import MOST_LEAVES
from explorer.figures.tree.lettering import LINE_HEIGHT, REGULAR, text_width
from explorer.figures.tree.placement import Size, levels_fit, open_to_fit, spread_out
from explorer.figures.tree.sketches import Block, split_sketch, subtree_sketch
from explorer.run import Run
from explorer.text import counted

SMALLEST_ZOOM = 12 / 13
"""The 13 px text may shrink to 12 px to make a tree fit, and no further."""
STYLES = (
    cards.Style(wrap_at=190, leaf_wrap_at=120),
    cards.Style(wrap_at=136, leaf_wrap_at=72),
    cards.Style(wrap_at=96, leaf_wrap_at=66),
    cards.Style(wrap_at=92, leaf_wrap_at=66, notes=False),
)
"""From roomy to tight. The first that shows the whole tree wins; failing all, the last folds."""
PHONE = 420
"""The widest frame that a phone gives."""
PADDING = 6
NARROWEST_CARD = 44
"""The least room that a card takes across its level, with the gap beside it."""
BAR_HEIGHT = 9
FOLDED_SKETCH, SPLIT_SKETCH = 30, 40


@dataclass(frozen=True)
class Frame:
    """The room for a tree, in pixels, and what must show in it."""

    width: float = 660
    height: float = 500
    sideways: bool = False
    hidden: frozenset[cards.Detail] = frozenset()
    unfolded: frozenset[str] = frozenset()
    """Paths of splits that stay open, even if the tree then overflows."""
    unfold_all: bool = False
    whole: bool = False
    """Whether every node shows with all its details, even if the view must shrink them to fit."""
    unit: Unit = "bits"
    shows: tuple[cards.Extra, ...] = ()
    plain: bool = False
    teaching: bool = False
    row: tuple[float, ...] = ()
    """These four are as in `cards.Style`."""

    def styles(self, keep_notes: bool = False) -> list[cards.Style]:
        """The styles to try. What was asked for is never dropped to make room: the tree folds."""
        *noted, bare = STYLES
        if self.teaching and "impurity" not in self.hidden:
            # There the impurity matters more than the rate.
            noted += [replace(style, rate=False) for style in noted[1:]]
            bare = replace(bare, rate=False)
        sizes = noted if self.whole or self.shows or keep_notes else [*noted, bare]
        says = ("hidden", "unit", "shows", "plain", "teaching", "row")
        return [replace(size, **{name: getattr(self, name) for name in says}) for size in sizes]


class _CardCache:
    """The cards of one style, each made and measured when it is first asked for."""

    def __init__(
        self,
        model: Model,
        style: cards.Style,
        frame: Frame,
        sketched: bool,
        extra: Mapping[int, str],
    ) -> None:
        self.model, self.style, self.frame = model, style, frame
        self.sketched, self.extra = sketched, extra
        self.scale = scale_of(model)
        self._made: dict[tuple[int, bool], tuple[cards.Card, int, int]] = {}

    def card(self, node: int, folded: bool) -> tuple[cards.Card, int, int]:
        """The card with its width and height."""
        if (node, folded) not in self._made:
            more = "" if folded else self.extra.get(node, "")
            card = cards.card(self.model, node, self.style, self.scale, folded, more)
            widths = [*map(text_width, card.title), *(text_width(n) * REGULAR for n in card.notes)]
            if node and not self.frame.sideways:
                branch = cards.branch_text(self.model, node, self.style)
                widths.append(text_width(branch) * REGULAR - 10)
            sketch = self.sketch_height(node, folded)
            width = max(*widths, 90 if sketch == SPLIT_SKETCH else 26) + 2 * PADDING
            lines = len(card.title) + len(card.notes)
            height = lines * LINE_HEIGHT + (sketch + 3 if sketch else BAR_HEIGHT) + 10
            self._made[node, folded] = card, math.ceil(width), height
        return self._made[node, folded]

    def sketch_height(self, node: int, folded: bool) -> int:
        if folded:
            return 0 if self.frame.hidden & {"answer", "mix"} else FOLDED_SKETCH
        return SPLIT_SKETCH if self.sketched and not self.model.tree.is_leaf[node] else 0

    def measure(self, node: int, folded: bool) -> Size:
        _, width, height = self.card(node, folded)
        return Size(height, width) if self.frame.sideways else Size(width, height)


def tree_scene(
    model: Model, frame: Frame, rows_of: Run | None = None, extra: Mapping[int, str] | None = None
) -> dict[str, Any]:
    """What the tree component draws.

    With `rows_of`, each split shows the rows that it divides. `extra` has a last line for cards.
    A `whole` tree on a phone is turned sideways, if it is larger that way.
    """
    scene = _scene(model, frame, rows_of, extra)
    if (
        not frame.whole
        or frame.sideways
        or frame.width > PHONE
        or _zoom(scene, frame) >= SMALLEST_ZOOM
    ):
        return scene
    turned = _scene(model, replace(frame, sideways=True), rows_of, extra) | {"turned": True}
    return max(scene, turned, key=lambda each: _zoom(each, frame))


def _zoom(scene: dict[str, Any], frame: Frame) -> float:
    return float(min(frame.width / scene["size"][0], frame.height / scene["size"][1]))


def _scene(
    model: Model, frame: Frame, rows_of: Run | None, extra: Mapping[int, str] | None
) -> dict[str, Any]:
    tree = model.tree
    room = Size(frame.height, frame.width) if frame.sideways else Size(frame.width, frame.height)
    least_gap, most_gap = (52, 90) if frame.sideways else (26, 58)
    if frame.width <= PHONE and not tree.saw_missing.any():
        least_gap = 26  # Enough for a bare yes or no.
    sketched = rows_of is not None and not frame.hidden & {"question", "mix"}
    caches = [_CardCache(model, s, frame, sketched, extra or {}) for s in frame.styles(bool(extra))]
    cache, opened = _fitted(model, caches, room, least_gap)
    opened = _with_unfolded(model, opened, frame)
    centres, breadth = spread_out(tree, opened, cache.measure)

    folded = {node: not tree.is_leaf[node] for node in centres} | dict.fromkeys(opened, False)
    lengths: dict[int, float] = {}
    for node in centres:
        depth = int(tree.depth[node])
        lengths[depth] = max(lengths.get(depth, 0), cache.measure(node, folded[node]).along)
    spare = room.along / min(1, max(room.across / breadth, SMALLEST_ZOOM)) - sum(lengths.values())
    gap = min(max(spare / max(len(lengths) - 1, 1), least_gap), most_gap)
    starts = [0, *accumulate(length + gap for length in lengths.values())]

    paths, drawn = {0: ""}, []
    for node, centre in centres.items():
        if node:
            parent = int(tree.parent[node])
            paths[node] = paths[parent] + "LR"[node != parent + 1]
        across = round(centre - cache.measure(node, folded[node]).across / 2)
        along = round(starts[tree.depth[node]])
        x, y = (along, across) if frame.sideways else (across, along)
        placed = {"path": paths[node], "x": x, "y": y}
        drawn.append(placed | _drawn(cache, node, folded[node], rows_of))
    size = math.ceil(breadth), math.ceil(starts[-1] - gap)
    why = cards.key_notes(model, cache.style)
    return {
        "nodes": drawn,
        "size": size[::-1] if frame.sideways else size,
        "sideways": frame.sideways,
        "legend": "" if frame.hidden >= {"answer", "mix"} else legend(model) + (why and note(why)),
        "summary": f"{counted(tree.n_leaves, 'leaf', 'leaves')}, depth {tree.max_depth}",
        "folded": sum(folded.values()),
    }


def cards_holding(scene: dict[str, Any], model: Model, nodes: np.ndarray) -> list[str]:
    """The paths of the cards that are one of `nodes`, or have one folded inside them."""
    own = np.bincount(nodes, minlength=model.tree.node_count)
    inside = model.tree.total_below(own)
    return [c["path"] for c in scene["nodes"] if (inside if c["folded"] else own)[c["node"]]]


def _fitted(
    model: Model, caches: list[_CardCache], room: Size, gap: float
) -> tuple[_CardCache, list[int]]:
    tree = model.tree
    room = Size(room.across / SMALLEST_ZOOM, room.along / SMALLEST_ZOOM)
    # The widest level alone rules out most trees, before any card is made.
    few = np.bincount(tree.depth).max() * NARROWEST_CARD <= room.across
    for cache in caches if few else ():
        opened = tree.splits.tolist()
        fits = len(opened) < 2 or levels_fit(tree, cache.measure, room, gap)
        if fits and spread_out(tree, opened, cache.measure)[1] <= room.across:
            return cache, opened
    cache = caches[-1]
    opened = open_to_fit(tree, cache.measure, room, gap)
    # Levels that each fit may still overflow together, as subtrees lean to one side.
    while (
        len(opened) > 1 and (over := spread_out(tree, opened, cache.measure)[1] / room.across) > 1
    ):
        opened = opened[: max(min(round(len(opened) / over), len(opened) - 1), 1)]
    return cache, opened


def _with_unfolded(model: Model, opened: list[int], frame: Frame) -> list[int]:
    tree = model.tree
    wanted = set(best_first(tree, MOST_LEAVES - 1)) if frame.unfold_all or frame.whole else set()
    for path in frame.unfolded:
        if (node := tree.find(path)) is not None:
            wanted.update(tree.lineage(node)[:MOST_LEAVES])
    return sorted(node for node in wanted.union(opened) if not tree.is_leaf[node])


def _drawn(cache: _CardCache, node: int, folded: bool, rows_of: Run | None) -> dict[str, Any]:
    model = cache.model
    card, width, height = cache.card(node, folded)
    sketch_height = cache.sketch_height(node, folded)
    if sketch_height and folded:
        sketch = subtree_sketch(model, node, cache.scale)
    elif sketch_height and rows_of:
        sketch = split_sketch(rows_of, node)
    else:
        starts = accumulate((share for share, _ in card.mix), initial=0.0)
        parts = zip(starts, card.mix, strict=False)
        sketch = [Block(round(x, 3), 0, share, 1, colour) for x, (share, colour) in parts]
    return {
        "node": node,
        "width": width,
        "height": height,
        "title": card.title,
        "notes": card.notes,
        "leaf": bool(model.tree.is_leaf[node]),
        "folded": folded,
        "colour": card.edge,
        "fill": translucent(card.colour, card.tint),
        "sketch": sketch,
        "sketchHeight": sketch_height,
        "about": cards.description(model, node, cache.style),
        "branch": cards.branch_text(model, node, cache.style) if node else "",
        "branchWidth": cards.branch_width(model, node),
    }

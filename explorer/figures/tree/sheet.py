"""A tree fitted to a sheet of fixed size, turned and folded so that its text can be read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from explorer.cart.cut import best_first
from explorer.cart.tree import Tree
from explorer.figures.tree.dot import PAD, render

POINTS = 72
"""In an inch."""
SIDEWAYS_GAIN = 1.25
"""Top-down is how people expect a tree, so sideways must be clearly larger to win."""
CANDIDATES = 64
"""The splits that are tried, best first. No sheet has room for as many."""
TOP_LEAVES = 3
"""More would leave no room for the splits that gain most."""

Draw = Callable[..., str]
"""`tree_dot`, with all its arguments but `opened` and `sideways`."""


class Sheet(NamedTuple):
    """The room for a picture, in points."""

    width: float
    height: float
    least_zoom: float
    """Below this, its text would be too small."""
    most_zoom: float
    margin: float = 0
    turns: bool = False
    """Whether it may be turned on its side."""


class Fitted(NamedTuple):
    """One way to put a tree on a sheet."""

    dot: str
    opened: list[int]
    """The splits that are not folded."""
    sheet: Sheet
    size: tuple[float, float]
    """Of the drawing, before any zoom."""

    @property
    def room(self) -> tuple[float, float]:
        return self.sheet.width - 2 * self.sheet.margin, self.sheet.height - 2 * self.sheet.margin

    @property
    def zoom(self) -> float:
        return min(self.room[0] / self.size[0], self.room[1] / self.size[1])

    @property
    def is_readable(self) -> bool:
        return self.zoom >= self.sheet.least_zoom


def fitted(draw: Draw, tree: Tree, sheet: Sheet, top: Sequence[int] = ()) -> Fitted:
    """As much of `tree` as can be read on `sheet`, and at least its first split.

    The ways to the `top` leaves, which the title is about, are opened before any other.
    """
    splits = best_first(tree, CANDIDATES)
    if len(splits) < CANDIDATES and (whole := larger_way(draw, splits, sheet)).is_readable:
        return whole
    ways = [split for leaf in top[:TOP_LEAVES] for split in tree.lineage(leaf)[:-1]]
    splits = list(dict.fromkeys([*ways[:CANDIDATES], *splits]))
    down, sideways = (_filled(draw, tree, splits, way, sheet) for way in (False, True))
    return sideways if len(sideways.opened) > SIDEWAYS_GAIN * len(down.opened) else down


def larger_way(draw: Draw, opened: list[int], sheet: Sheet) -> Fitted:
    """The tree top-down or sideways, whichever suits `sheet`."""
    down = _measured(draw, opened, False, sheet)
    if down.zoom * SIDEWAYS_GAIN >= sheet.most_zoom:
        return down
    sideways = _measured(draw, opened, True, sheet)
    only_way = sideways.is_readable and not down.is_readable
    return sideways if only_way or sideways.zoom > SIDEWAYS_GAIN * down.zoom else down


def on_sheet(fit: Fitted) -> str:
    """DOT that draws exactly the sheet, with the tree in its middle."""
    zoom = min(fit.zoom, fit.sheet.most_zoom)
    viewport = f"{fit.sheet.width},{fit.sheet.height},{zoom:.4f}"
    return fit.dot.replace("{\n", f'{{\n\tgraph [viewport="{viewport}"]\n', 1)


def _filled(draw: Draw, tree: Tree, splits: list[int], sideways: bool, sheet: Sheet) -> Fitted:
    """Open each of the `splits` in turn, if there is room for it."""
    best = _measured(draw, splits[:1], sideways, sheet)
    for split in splits[1:]:
        if tree.parent[split] in best.opened:
            tried = _measured(draw, [*best.opened, split], sideways, sheet)
            # A long title or list may already have made the text smaller than was wanted.
            best = tried if tried.is_readable or tried.zoom >= best.zoom else best
    return best


def _measured(draw: Draw, opened: list[int], sideways: bool, sheet: Sheet) -> Fitted:
    dot = draw(opened=opened, sideways=sideways)
    _, _, *inches = render(dot, "plain").partition(b"\n")[0].split()
    width, height = ((float(side) + 2 * PAD) * POINTS for side in inches)
    sheets = [sheet]
    if sheet.turns:
        sheets.append(sheet._replace(width=sheet.height, height=sheet.width))
    return max(
        (Fitted(dot, opened, each, (width, height)) for each in sheets), key=lambda fit: fit.zoom
    )

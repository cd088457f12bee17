"""The tree as DOT, and as a picture turned whichever way suits a slide."""

import re

from explorer.cart.model import Model
from explorer.figures.tree.dot import render, tree_dot

SLIDE = (2560, 1440)
"""In pixels. A PNG fills this, or is larger where its text needs the room."""
SVG_LEAVES, PNG_LEAVES = 500, 128
"""Past these, a picture folds the subtrees that gain least."""
LEAST_DPI, ROOMY_DPI, MOST_DPI = 110, 160, 400
MOST_PIXELS = 40_000_000
LONGEST_SIDE = 32_000
SIDEWAYS_GAIN = 1.25
"""Top-down is how people expect a tree, so sideways must be clearly larger to win."""


def to_dot(model: Model) -> str:
    """The whole tree as DOT."""
    return tree_dot(model, most_leaves=None)


def to_svg(model: Model) -> bytes:
    """The tree as SVG, folded past `SVG_LEAVES`."""
    return _for_a_slide(model, SVG_LEAVES)[1]


def to_png(model: Model) -> bytes:
    """The tree as a PNG that fills a slide, folded past `PNG_LEAVES`."""
    dot, svg = _for_a_slide(model, PNG_LEAVES)
    width, height = _inches(svg)
    wanted = min(max(_slide_dpi(svg), LEAST_DPI), MOST_DPI)
    allowed = min((MOST_PIXELS / width / height) ** 0.5, LONGEST_SIDE / max(width, height))
    return render(dot, "png", int(min(wanted, allowed)))


def _for_a_slide(model: Model, most_leaves: int) -> tuple[str, bytes]:
    dot = tree_dot(model, most_leaves=most_leaves)
    svg = render(dot)
    if _slide_dpi(svg) < ROOMY_DPI:
        sideways_dot = tree_dot(model, sideways=True, most_leaves=most_leaves)
        sideways_svg = render(sideways_dot)
        if _slide_dpi(sideways_svg) > SIDEWAYS_GAIN * _slide_dpi(svg):
            return sideways_dot, sideways_svg
    return dot, svg


def _slide_dpi(svg: bytes) -> float:
    return min(pixels / inches for pixels, inches in zip(SLIDE, _inches(svg), strict=True))


def _inches(svg: bytes) -> tuple[float, float]:
    width, height = re.findall(rb'<svg width="([0-9.]+)pt" height="([0-9.]+)pt"', svg)[0]
    return float(width) / 72, float(height) / 72

"""The tree as a figure with a title: DOT, or a picture for a slide, for print or of any size."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from explorer.cart.cut import best_first
from explorer.cart.model import Model
from explorer.experiments.finding import finding
from explorer.experiments.segments import segments_of
from explorer.exports.presets import Preset
from explorer.figures.tree import cards
from explorer.figures.tree.dot import Heading, render, tree_dot
from explorer.figures.tree.sheet import POINTS, Fitted, Sheet, fitted, larger_way, on_sheet
from explorer.run import Run
from explorer.tables.formulas.steps import conditions
from explorer.text import counted, shortened

SHEETS = {
    "slide": Sheet(960, 540, least_zoom=0.9, most_zoom=1.6, margin=6),
    "print": Sheet(595, 842, least_zoom=0.62, most_zoom=1.1, margin=24, turns=True),
}
"""A 16:9 slide, where a card's smallest text is about 10 points, and A4, where it is about 7."""
SLIDE = (2560, 1440)
"""In pixels."""
DPI = {"slide": SLIDE[0] * POINTS // 960, "print": 300, "whole": 150}
WHOLE_LEAVES = {"svg": 500, "pdf": 500, "png": 128}
"""Past these, even a whole tree folds the subtrees that gain least."""
WHOLE_LEVELS = 1_000
"""A whole tree lists this many levels in a question."""
MOST_PIXELS = 40_000_000
LONGEST_SIDE = 32_000
LONGEST_PDF = 14_400
"""In points: readers refuse a longer page."""
TITLE_LETTERS = 60


def to_dot(
    model: Model, shows: tuple[cards.Extra, ...] = (), extra: Mapping[int, str] | None = None
) -> str:
    """The whole tree as DOT."""
    style = replace(cards.HANDED_IN, shows=shows, levels=WHOLE_LEVELS)
    return tree_dot(model, most_leaves=None, style=style, heading=heading_of(model), extra=extra)


def picture(
    source: Run | Model,
    format: str,
    preset: Preset,
    shows: tuple[cards.Extra, ...] = (),
    extra: Mapping[int, str] | None = None,
) -> bytes:
    """The tree under its title, which for a run gives the finding too.

    Cards add what `shows` names and, by node, a last line from `extra`.
    """
    model = source.model if isinstance(source, Run) else source
    style = replace(cards.HANDED_IN, shows=shows)
    if preset == "whole":
        style = replace(style, levels=WHOLE_LEVELS)
    heading = heading_of(source)
    draw = partial(tree_dot, model, style=style, heading=heading, extra=extra)
    if preset == "whole":
        opened = best_first(model.tree, WHOLE_LEAVES[format] - 1)
        return _whole(larger_way(draw, opened, SHEETS["slide"]), format)
    dot = on_sheet(fitted(draw, model.tree, SHEETS[preset], heading.top))
    return render(dot, format, DPI[preset] if format == "png" else POINTS)


to_png = partial(picture, format="png", preset="slide")
to_svg = partial(picture, format="svg", preset="whole")
to_pdf = partial(picture, format="pdf", preset="print")


def heading_of(source: Run | Model) -> Heading:
    """A title that names the target, what the tree was grown on and, for a run, its finding."""
    model = source.model if isinstance(source, Run) else source
    target = shortened(model.target.name, TITLE_LETTERS)
    title = f"Predicting {target}" if target else "A decision tree"
    basis = f"Cards describe the {counted(int(model.tree.n_node_samples[0]), 'training row')}"
    if model.filters:
        basis += f", with {shortened(conditions(model.filters), 4 * TITLE_LETTERS)}"
    if isinstance(source, Run) and not model.boosted:
        segments = segments_of(source)
        if (found := finding(source, segments)).top:
            top = tuple(segments.leaves[: found.top].tolist())
            return Heading(f"{title}: {found.headline[:-1]}", f"{found.detail} {basis}.", top)
    return Heading(title, f"{basis}.")


def _whole(fit: Fitted, format: str) -> bytes:
    width, height = (side / POINTS for side in fit.size)
    if format == "png":
        allowed = min((MOST_PIXELS / width / height) ** 0.5, LONGEST_SIDE / max(width, height))
        return render(fit.dot, format, int(min(DPI["whole"], allowed)))
    dpi = min(POINTS, LONGEST_PDF / max(width, height)) if format == "pdf" else 0
    return render(fit.dot, format, int(dpi))

"""Each decision region's answer, written in it, so that colour is not the only cue."""

import html

import numpy as np

from explorer.cart.model import Model
from explorer.explain.regions import Region
from explorer.figures.common import palette, plots
from explorer.figures.common.plots import Trace
from explorer.figures.regions.plane import Plane
from explorer.quantities import statistic

LETTERS_ACROSS, LINES_UP = 36, 17
"""The room in the smallest plot, which is a phone's."""
NAME_LETTERS = 18


def region_labels(model: Model, plane: Plane, found: list[Region]) -> Trace:
    """A text in the middle of each rectangle: the longest of its `_wordings` that fits."""
    xs, ys, texts = [], [], []
    letter, line = np.ptp(plane.x.range) / LETTERS_ACROSS, np.ptp(plane.y.range) / LINES_UP
    for region in found:
        wordings = _wordings(model, region.node)
        for across, up in plane.rectangles(region.rule):
            letters = np.ptp(across) / letter if np.ptp(up) >= line else 0
            if fitting := [text for text in wordings if len(html.unescape(text)) <= letters]:
                xs.append(np.mean(across))
                ys.append(np.mean(up))
                texts.append(fitting[0])
    return {
        "x": plane.x.plotted(xs),
        "y": plane.y.plotted(ys),
        "mode": "text",
        "text": texts,
        "textfont": {"size": 12, "color": palette.INK},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _wordings(model: Model, node: int) -> list[str]:
    if model.task == "regression":
        return [plots.label(statistic(model.target, float(model.answers[node]), 3))]
    code = int(model.answers[node])
    glyph = palette.class_glyph(code)
    return [f"{glyph} {plots.label(model.classes[code], NAME_LETTERS, model.classes)}", glyph]

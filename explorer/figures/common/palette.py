"""One colour and one shape for each class, and one scale for numbers, in every figure."""

import colorsys
import math
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from explorer.cart.model import Model
from explorer.explain.plain import class_phrase
from explorer.number_format import percent
from explorer.quantities import statistic

INK = "#1f2933"
PAPER = "#ffffff"
"""Under a figure's "color" keys, the page swaps these two for its theme's text and background."""
MUTED = "#8a94a0"
ACCENT = "#7c4dff"
"""For what is selected or marked. No class has it."""
HELD_OUT = "#22a7a0"
"""For scores on rows that a tree has not seen."""
ALSO_HELD_OUT = "#d98a00"
"""For a second such score in the same plot."""

# Okabe and Ito's colours for colour-blind readers, the blue lightened to show on a dark page.
CLASS_COLOURS = ("#2b83c6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#bdb220")
SHAPES = {
    "circle": "●",
    "square": "■",
    "triangle-up": "▲",
    "diamond": "◆",
    "triangle-down": "▼",
    "star": "★",
}
"""Plotly's marker names, each with the character that stands for it in text."""
CORNERS = {
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "triangle-up": [(0, -1.25), (1.2, 0.8), (-1.2, 0.8)],
    "diamond": [(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)],
    "triangle-down": [(0, 1.25), (-1.2, -0.8), (1.2, -0.8)],
    "star": [
        (
            round(reach * math.sin(at * math.pi / 5), 3),
            round(-reach * math.cos(at * math.pi / 5), 3),
        )
        for at, reach in enumerate([1.4, 0.55] * 5)
    ],
}
"""Each shape but the circle, for the page's scripts: (right, down) from its centre, in radii."""
NUMBER_RAMP = ("#3d5fc4", "#22a7a0", "#f0c020")
MISTAKE = "#d7263d"
RATE_TOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
FAINTEST, STRONGEST = 0.03, 0.5
"""The range of a rate's tint. Text keeps its contrast over all of it, on a dark page too."""
GOLDEN_TURN = 0.381966


@cache
def class_colour(code: int) -> str:
    if code < len(CLASS_COLOURS):
        return CLASS_COLOURS[code]
    rgb = colorsys.hls_to_rgb(code * GOLDEN_TURN % 1, (0.42, 0.55, 0.66)[code % 3], 0.55)
    return _hex(np.array(rgb) * 255)


def class_shape(code: int) -> str:
    return list(SHAPES)[code % len(SHAPES)]


def class_glyph(code: int) -> str:
    return SHAPES[class_shape(code)]


@lru_cache(maxsize=4096)
def blend(start: str, end: str, share: float) -> str:
    """The colour `share` of the way from `start` to `end`."""
    return _hex(_rgb(start) * (1 - share) + _rgb(end) * share)


def translucent(colour: str, opacity: float) -> str:
    """A tint that suits light and dark pages alike."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


@dataclass(frozen=True)
class Scale:
    """Colours for the numbers from `low` to `high`."""

    title: str
    low: float
    high: float
    ramp: tuple[str, ...]
    ends: tuple[str, str]

    def colour(self, value: float) -> str:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        # Forty steps look smooth, and let neighbouring regions share one Plotly trace.
        return _step(self.ramp, round(min(max(share, 0), 1) * 40) / 40)


def scale_of(model: Model) -> Scale | None:
    """The scale that colours this model's nodes, or None if their classes do."""
    if model.task == "regression":
        # From the training rows alone, so that colours hold still while the depth changes.
        mean, reach = float(model.answers[0]), 2 * math.sqrt(model.tree.impurity[0])
        least, most = model.span or (float(model.answers.min()), float(model.answers.max()))
        low, high = max(mean - reach, least), min(mean + reach, most)
        ends = (
            ("≤ " if least < low else "") + statistic(model.target, low, 3),
            ("≥ " if most > high else "") + statistic(model.target, high, 3),
        )
        return Scale(model.target.name, low, high, NUMBER_RAMP, ends)
    if model.interest is None:
        return None
    # A rare class would leave every node pale on a scale that ran to 100%.
    overall = float(model.rates[0, model.interest])
    top = next(top for top in RATE_TOPS if top >= min(3 * overall, 1))
    colour = class_colour(model.interest)
    ramp = blend(PAPER, colour, FAINTEST), blend(PAPER, colour, STRONGEST)
    ends = "0%", ("≥ " if top < 1 else "") + percent(top)
    return Scale(f"rate of {class_phrase(model, model.interest)}", 0, top, ramp, ends)


def node_colour(model: Model, node: int, scale: Scale | None) -> str:
    """The colour of a node's answer: its class's, or its mean's on `scale`."""
    if scale is None or model.task == "classification":
        return class_colour(int(model.answers[node]))
    return scale.colour(float(model.answers[node]))


def rate_tint(model: Model, rate: float, scale: Scale | None) -> float:
    """How strongly a class's colour stands for its rate: on `scale`, or from an even mix up."""
    low, high = (scale.low, scale.high) if scale else (1 / max(len(model.classes), 2), 1)
    strength = min(max((rate - low) / (high - low), 0), 1)
    return round(FAINTEST + (STRONGEST - FAINTEST) * strength, 2)


@cache
def _step(ramp: tuple[str, ...], share: float) -> str:
    position = share * (len(ramp) - 1)
    below = min(int(position), len(ramp) - 2)
    return blend(ramp[below], ramp[below + 1], position - below)


def _rgb(colour: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


def _hex(rgb: np.ndarray) -> str:
    return "#" + bytes(round(part) for part in rgb.tolist()).hex()

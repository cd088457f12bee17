"""Generated two-feature shapes. Each is a function from classes to noiseless points."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints

Points = tuple[Floats, Floats]
CLASS_NAMES = ("A", "B", "C")


def _moons(labels: Ints, rng: np.random.Generator) -> Points:
    angle = rng.uniform(0, np.pi, len(labels))
    flip = 1 - 2 * labels
    return flip * (np.cos(angle) - 0.5), flip * (np.sin(angle) - 0.25)


def _circles(labels: Ints, rng: np.random.Generator) -> Points:
    angle = rng.uniform(0, 2 * np.pi, len(labels))
    radius = np.where(labels == 0, 1.5, 0.6)
    return radius * np.cos(angle), radius * np.sin(angle)


def _xor(labels: Ints, rng: np.random.Generator) -> Points:
    across, up = rng.uniform(0.1, 1.5, (2, len(labels)))
    # Taking turns keeps the four quarters equal, so that no single question helps.
    side = 1 - 2 * (np.arange(len(labels)) // 2 % 2)
    return side * across, side * (1 - 2 * labels) * up


def _blobs(labels: Ints, rng: np.random.Generator) -> Points:
    centres = np.array([[-1.0, -0.5], [0.9, -0.7], [0.1, 0.9]])[labels]
    angle = rng.uniform(0, 2 * np.pi, len(labels))
    radius = 0.55 * np.sqrt(rng.random(len(labels)))
    return centres[:, 0] + radius * np.cos(angle), centres[:, 1] + radius * np.sin(angle)


def _diagonal(labels: Ints, rng: np.random.Generator) -> Points:
    low, high = np.sort(rng.uniform(-1.5, 1.5, (2, len(labels))), axis=0)
    return np.where(labels == 0, low, high), np.where(labels == 0, high, low)


SHAPES: dict[str, tuple[Callable[[Ints, np.random.Generator], Points], int]] = {
    "moons": (_moons, 2),
    "circles": (_circles, 2),
    "xor": (_xor, 2),
    "blobs": (_blobs, 3),
    "diagonal": (_diagonal, 2),
}
"""Each shape's function and its number of classes."""


def make_shape(name: str, size: int, noise: float) -> pd.DataFrame:
    """`size` rows of x, y and class; `noise` is the standard deviation added to x and y.

    The seed is fixed, so a link shows everyone the same points, and more noise moves those
    points further instead of drawing new ones.
    """
    place, classes = SHAPES[name]
    rng = np.random.default_rng(0)
    labels = np.arange(size, dtype=np.int64) % classes
    points = np.array(place(labels, rng)) + noise * rng.standard_normal((2, size))
    x, y = points.round(3) + 0.0  # Adding zero turns -0.0 into 0.0.
    return pd.DataFrame({"x": x, "y": y, "class": np.array(CLASS_NAMES)[labels]})

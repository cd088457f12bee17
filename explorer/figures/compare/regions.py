"""Two trees' regions on one plane, with the area where they disagree hatched."""

from dataclasses import replace
from itertools import product

import numpy as np

from explorer.arrays import Floats, Ints, thinned
from explorer.experiments.compare import Comparison
from explorer.experiments.slices import TYPICAL_OF, useful_features, usual_slice
from explorer.explain.regions import held_values, regions
from explorer.figures.common import palette, plots
from explorer.figures.regions.figure import RegionParts, region_parts
from explorer.figures.regions.plane import Plane
from explorer.run import Run

MOST_PATCHES = 1500
"""The most regions of disagreement that are hatched."""


def telling_features(pair: Comparison) -> tuple[int, ...]:
    """The features on which the trees first diverge, made up to two by the most useful ones."""
    first = zip((pair.a, pair.b), (pair.divergences.a[:1], pair.divergences.b[:1]), strict=True)
    asked = [f for run, nodes in first for f in run.tree.feature[nodes].tolist() if f >= 0]
    useful = sorted(useful_features(pair.a), key=lambda f: -pair.a.tree.importances[f])
    return tuple(sorted(list(dict.fromkeys([*asked, *useful]))[:2]))


def compared_regions(pair: Comparison, plane: Plane) -> tuple[plots.Figure, plots.Figure]:
    """Both trees' regions on one slice: A's usual one, or one on which they disagree."""
    differing = np.flatnonzero(~pair.agrees)
    held = usual_slice(pair.b, plane.features) | usual_slice(pair.a, plane.features)
    patches = disagreement(pair, plane, held)
    for rows in (differing, differing[:1]):
        if len(rows) and not len(patches):
            held = _held(pair, plane, thinned(rows, TYPICAL_OF))
            patches = disagreement(pair, plane, held)
    a, b = (region_parts(run, plane, held=held) for run in (pair.a, pair.b))
    if len(patches):
        hatching = _hatched(plane, patches)
        a, b = _with_hatching(a, hatching), _with_hatching(b, hatching)
    return a.figure(), b.figure()


def _with_hatching(parts: RegionParts, hatching: plots.Trace) -> RegionParts:
    return replace(
        parts,
        areas=[*parts.areas, hatching],
        key='<span><i class="te-hatch"></i>the trees disagree</span>' + parts.key,
        alt=parts.alt + " The area where the two trees disagree is hatched.",
    )


def disagreement(pair: Comparison, plane: Plane, held: dict[int, float]) -> Floats:
    """The rectangles where the trees disagree, as (left, bottom, right, top), largest first."""
    ours, theirs = (_rectangles(run, plane, held) for run in (pair.a, pair.b))
    patches = [np.empty((0, 4))]
    for one in ours:
        others = theirs[~pair.alike(one[4], theirs[:, 4])]
        low, high = np.maximum(one[:2], others[:, :2]), np.minimum(one[2:4], others[:, 2:4])
        patches.append(np.hstack([low, high])[(low < high).all(axis=1)])
    found = np.vstack(patches)
    lengths = [np.ptp(plane.x.range), np.ptp(plane.y.range)]
    areas = ((found[:, 2:] - found[:, :2]) / lengths).prod(axis=1)
    return found[np.argsort(-areas, kind="stable")[:MOST_PATCHES]]


def _held(pair: Comparison, plane: Plane, rows: Ints) -> dict[int, float]:
    a, b = (held_values(run.tree, plane.features, run.dataset.X, rows) for run in (pair.a, pair.b))
    return a | b


def _rectangles(run: Run, plane: Plane, held: dict[int, float]) -> Floats:
    """A tree's regions, as rows of (left, bottom, right, top, answer)."""
    upright = plane.features[1] if len(plane.features) > 1 else -1
    found = [
        (left, bottom, right, top, run.model.answers[region.node])
        for region in regions(run.tree, held)
        for (left, right), (bottom, top) in product(
            plane.x.spans(region.rule.get(plane.features[0])),
            plane.y.spans(region.rule.get(upright)),
        )
    ]
    return np.array(found, dtype=np.float64).reshape(-1, 5)


def _hatched(plane: Plane, patches: Floats) -> plots.Trace:
    corners = np.column_stack([patches, np.full(len(patches), np.nan)])
    return {
        "x": plane.x.plotted(corners[:, [0, 2, 2, 0, 0, 4]].ravel()),
        "y": plane.y.plotted(corners[:, [1, 1, 3, 3, 1, 4]].ravel()),
        "name": "The trees disagree",
        "mode": "lines",
        "line": {"width": 0, "simplify": False},
        "fill": "toself",
        "fillcolor": plots.CLEAR,
        # Lines of any hue would mix with a class's colour, and make it look like another's.
        "fillpattern": {"shape": "/", "size": 8, "solidity": 0.12, "fgcolor": palette.INK}
        | {"bgcolor": plots.CLEAR, "fgopacity": 0.6},
        "hoverinfo": "skip",
    }

"""All that the browser needs to move a threshold without asking the server."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.cart.model import Model
from explorer.cart.ties import ties
from explorer.explain.arithmetic import Unit, in_unit
from explorer.explain.trial import Sides, Trial, sides_along, sides_of
from explorer.explain.wording import predicate
from explorer.figures.common import markup, palette
from explorer.figures.common.plots import Figure
from explorer.figures.common.sweeps import axis_for, on_axis
from explorer.figures.splits.gains import gain_figure
from explorer.figures.tree.cards import LISTED_LEVELS, impurity_name
from explorer.number_format import digits_for, percent
from explorer.quantities import squared_text, statistic
from explorer.text import counted, shortened

LEVEL_LETTERS = 20
LISTED_CLASSES = 6
"""With more in a node, the commonest are listed and the rest are added up."""


@dataclass(frozen=True, eq=False)
class Handle:
    """A gain plot, and the data for the threshold handle that moves over it."""

    figure: Figure
    data: dict[str, Any]
    """The handle's "stops", each with its question, gain and two sides, and the "chosen" one."""


def handle_of(model: Model, trial: Trial, best: float, unit: Unit, hidden: bool = False) -> Handle:
    """The handle for a trial split, with a stop at each candidate that is drawn.

    `best` is the most that any split gains here. If `hidden`, nothing tells of it.
    """
    line, node_rows = trial.line, trial.line.node_rows
    candidates, axis = line.stops(keep=trial.candidate), axis_for(line)
    factor = in_unit(node_rows.criterion, unit)
    if hidden and len(candidates) < len(line):
        spread = np.linspace(0, len(line) - 1, len(candidates)).astype(np.int64)
        candidates = np.union1d(spread, [trial.candidate or 0])
    figure = gain_figure(model, line, best, unit, candidates, hidden)
    codes = _listed_classes(model, trial)

    def stops(
        questions: list[str], positions: Floats, gains: Floats, sides: tuple[Sides, Sides]
    ) -> list[dict[str, Any]]:
        low, high = axis.range
        across = (on_axis(axis, positions) - low) / (high - low)
        yes, no = (_cards(model, side, codes, factor) for side in sides)
        weight_yes = sides[0].amounts.sum(axis=1) if node_rows.data.n_classes else sides[0].rows
        small = ~node_rows.allows(sides[0].rows, weight_yes)
        return [
            {
                "question": text,
                "across": round(float(across[i]), 4),
                "gain": squared_text(model.target, gains[i] * factor),
                "verdict": "" if hidden else _verdict(gains[i], best, node_rows.impurity, small[i]),
                "sides": [yes[i], no[i]],
            }
            for i, text in enumerate(questions)
        ]

    asked = [
        predicate(line.condition(i), LISTED_LEVELS, LEVEL_LETTERS) for i in candidates.tolist()
    ]
    along = line.positions[candidates], line.gain[candidates], sides_along(line, candidates)
    own = np.array([trial.position]), np.array([trial.gain]), sides_of(trial)
    keys = [(markup.class_name(model, code, 24), palette.class_colour(code)) for code in codes]
    data = {
        "stops": [
            stop | {"candidate": candidate}
            for stop, candidate in zip(stops(asked, *along), candidates.tolist(), strict=True)
        ],
        "chosen": stops([predicate(trial.condition, LISTED_LEVELS, LEVEL_LETTERS)], *own)[0],
        "name": shortened(line.column.name, 30, model.feature_names),
        "index": int(np.searchsorted(candidates, trial.candidate or 0)),
        "classes": [*keys, ("others", palette.MUTED)],
        "measure": impurity_name(model),
    }
    return Handle(figure, data)


def _listed_classes(model: Model, trial: Trial) -> list[int]:
    if model.task == "regression":
        return []
    counts = np.bincount(trial.line.node_rows.y)
    present = np.count_nonzero(counts)
    most = present if present <= LISTED_CLASSES else LISTED_CLASSES - 2
    return sorted(np.argsort(-counts, kind="stable")[:most].tolist())


def _cards(model: Model, sides: Sides, codes: list[int], factor: float) -> list[list[Any]]:
    """For each split: its rows, its impurity, and its class counts or its mean."""
    facts = [
        [counted(rows, "row"), squared_text(model.target, impurity * factor)]
        for rows, impurity in zip(sides.rows.tolist(), sides.impurity.tolist(), strict=True)
    ]
    if sides.counts is None:
        scale, means = palette.scale_of(model), sides.amounts[:, 0]
        assert scale
        digits = digits_for(float(model.answers[0]), float(np.sqrt(model.tree.impurity[0])))
        shares = np.clip((means - scale.low) / (scale.high - scale.low or 1), 0.02, 1).round(3)
        mixes: list[Any] = [
            {
                "mean": statistic(model.target, mean, digits),
                "share": share,
                "colour": scale.colour(mean),
            }
            for mean, share in zip(means.tolist(), shares.tolist(), strict=True)
        ]
    else:
        listed = sides.counts[:, codes]
        mixes = np.column_stack([listed, sides.rows - listed.sum(axis=1)]).tolist()
    return [[*fact, mix] for fact, mix in zip(facts, mixes, strict=True)]


def _verdict(gain: float, best: float, impurity: float, too_small: bool) -> str:
    if too_small:
        return "too few rows for a leaf"
    if best == 0:
        return ""
    return "the best" if ties(gain, best, impurity) else f"{percent(gain / best)} of the best"

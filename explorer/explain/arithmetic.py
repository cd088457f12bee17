"""A split's arithmetic, written out with the node's own counts. Results are the engine's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.cart.node_rows import NodeRows
from explorer.cart.ties import ties
from explorer.number_format import digits_for, rounded
from explorer.schema import CRITERIA, Criterion

Unit = Literal["bits", "nats"]
"""For entropy. The other criteria ignore it."""

DIGITS = 6
MOST_TERMS = 6
MOST_SQUARES = 4


@dataclass(frozen=True)
class Equation:
    """One step, `name = working = result`. In `working`, "a/b" is a fraction and "…" is more."""

    name: str
    working: str
    result: float


@dataclass(frozen=True)
class Arithmetic:
    """A worked calculation: its formula, its steps, and notes on units and weights."""

    formula: str
    """What the measure is, in words."""
    lines: tuple[Equation, ...]
    notes: tuple[str, ...]


def in_unit(criterion: Criterion, unit: Unit) -> float:
    """The factor from the engine's impurities and gains to those shown."""
    return math.log(2) if (CRITERIA[criterion].unit, unit) == ("bits", "nats") else 1.0


def measure_name(criterion: Criterion, unit: Unit = "bits") -> str:
    info = CRITERIA[criterion]
    return f"{info.label} ({unit})" if info.unit else info.label


def impurity_of(amounts: Floats, criterion: Criterion) -> Floats:
    """Gini or entropy in bits, of class counts or shares along the last axis."""
    shares = amounts / amounts.sum(axis=-1, keepdims=True)
    if criterion == "gini":
        return (shares * (1 - shares)).sum(axis=-1)
    if criterion == "entropy":
        return (shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(axis=-1)
    raise NotImplementedError(f"The criterion {criterion!r} has no formula for class shares.")


def arithmetic(node_rows: NodeRows, left: Bools | None = None, unit: Unit = "bits") -> Arithmetic:
    """The impurity of a node and, given the rows that answer yes, the gain of that split."""
    lines = [_impurity(node_rows, "This node", unit)]
    if left is not None:
        yes, no = node_rows.part(left), node_rows.part(~left)
        lines += [_impurity(yes, "Yes side", unit), _impurity(no, "No side", unit)]
        sizes, after = np.array([yes.weight, no.weight]), np.array([s.result for s in lines[1:]])
        lines += gain_lines(lines[0].result, sizes, after, "Both sides")
    notes = notes_on(node_rows, unit)
    return Arithmetic(_formula(node_rows.criterion, unit), tuple(lines), tuple(notes))


def gain_lines(before: float, sizes: Floats, impurities: Floats, name: str) -> list[Equation]:
    """Two steps: the weighted impurity of a split's parts, called `name`, and the gain."""
    total, parts = float(sizes.sum()), zip(sizes[: MOST_TERMS + 1], impurities, strict=False)
    terms = [f"{_amount(size)}/{_amount(total)} × {rounded(own, DIGITS)}" for size, own in parts]
    after = float(sizes @ impurities) / total
    gain = 0.0 if ties(0, before - after, before) else before - after
    return [
        Equation(name, _chain(terms, "+", MOST_TERMS), after),
        Equation("Gain", f"{rounded(before, DIGITS)} − {rounded(after, DIGITS)}", gain),
    ]


def notes_on(node_rows: NodeRows, unit: Unit) -> list[str]:
    """What a reader of a node's arithmetic must know of its unit and its weights."""
    notes = []
    if in_unit(node_rows.criterion, unit) != 1:
        notes.append(f"The tree's own figures are in bits. One bit is {rounded(math.log(2))} nats.")
    if node_rows.weights is not None:
        notes.append("Rows are weighted, so these are sums of row weights, not counts of rows.")
    return notes


def _formula(criterion: Criterion, unit: Unit) -> str:
    if criterion == "gini":
        return "Gini = 1 − the sum of each class's share, squared"
    if criterion == "entropy":
        return f"Entropy in {unit} = − the sum of each class's share × {_log(unit)}(share)"
    if criterion == "squared_error":
        return "Squared error (MSE) = the average of each row's distance from the mean, squared"
    raise NotImplementedError(f"The criterion {criterion!r} has no written formula.")


def _impurity(node_rows: NodeRows, name: str, unit: Unit) -> Equation:
    result = node_rows.impurity * in_unit(node_rows.criterion, unit)
    if node_rows.criterion == "squared_error":
        return Equation(name, f"({_squares(node_rows)}) ÷ {_amount(node_rows.weight)}", result)
    amounts = np.bincount(node_rows.y, node_rows.weights_or_ones).astype(np.float64)
    return Equation(name, class_working(amounts, node_rows.criterion, unit), result)


def class_working(amounts: Floats, criterion: Criterion, unit: Unit) -> str:
    """The Gini or entropy of these counts, written out."""
    total, amounts = _amount(float(amounts.sum())), amounts[amounts > 0]
    if len(amounts) > MOST_TERMS:
        amounts = -np.sort(-amounts)[: MOST_TERMS + 1]
    shares = [f"{_amount(amount)}/{total}" for amount in amounts.tolist()]
    if criterion == "gini":
        return "1 − " + _chain([f"({share})²" for share in shares], "−", MOST_TERMS)
    return "− " + _chain([f"{share} × {_log(unit)}({share})" for share in shares], "−", MOST_TERMS)


def _squares(node_rows: NodeRows) -> str:
    mean, spread = float(node_rows.leaf.value[0, 0, 0]), math.sqrt(node_rows.impurity)
    digits = digits_for(mean, spread)
    centre = f"+ {rounded(-mean, digits)}" if mean < 0 else f"− {rounded(mean, digits)}"
    first = node_rows.y[: MOST_SQUARES + 1].tolist()
    return _chain([f"({rounded(y, digits)} {centre})²" for y in first], "+", MOST_SQUARES)


def _chain(terms: Sequence[str], sign: str, most: int) -> str:
    return f" {sign} ".join(terms if len(terms) <= most else [*terms[: most - 1], "…"])


def _log(unit: Unit) -> str:
    return "log₂" if unit == "bits" else "ln"


def _amount(weight: float) -> str:
    return f"{weight:.0f}" if abs(weight - round(weight)) < 1e-9 else rounded(weight)

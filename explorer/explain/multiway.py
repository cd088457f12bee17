"""A category split with one branch for each value, as in ID3 and C4.5: its gain and gain ratio.

These figures are for comparison with textbooks. No tree is grown this way.
"""

from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Floats
from explorer.cart.node_rows import NodeRows
from explorer.cart.ties import ties
from explorer.explain.arithmetic import (
    DIGITS,
    MOST_TERMS,
    Arithmetic,
    Equation,
    Unit,
    class_working,
    gain_lines,
    impurity_of,
    in_unit,
    notes_on,
)
from explorer.explain.candidates import surveyed
from explorer.explain.wording import cell
from explorer.number_format import rounded
from explorer.text import shortened

NAME_LETTERS = 14


@dataclass(frozen=True)
class MultiwayScore:
    """What one branch for each value gains, in bits of entropy."""

    branches: int
    gain: float
    split_information: float
    """The entropy of the branches' sizes."""

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.split_information


def multiway_scores(node_rows: NodeRows) -> dict[int, MultiwayScore]:
    """The score of each category that has two values or more at a node, by feature."""
    columns = enumerate(node_rows.data.columns)
    amounts = ((f, _branches(node_rows, f)[1]) for f, c in columns if c.kind == "category")
    return {feature: _score(each) for feature, each in amounts if len(each) > 1}


def identifier_score(node_rows: NodeRows) -> MultiwayScore:
    """The score of a column in which every row has a value of its own."""
    weights = node_rows.weights_or_ones
    amounts = np.bincount(node_rows.y, weights).astype(np.float64)
    return MultiwayScore(len(weights), _entropy(amounts), _entropy(weights))


def binary_gain(node_rows: NodeRows, feature: int) -> float:
    """The bits gained by a feature's best yes-or-no question, whatever the tree's criterion."""
    return float(
        surveyed(replace(node_rows.unlimited(), criterion="entropy"), feature).stump.gain[0]
    )


def multiway_arithmetic(node_rows: NodeRows, feature: int, unit: Unit = "bits") -> Arithmetic:
    """The working of a category's gain and gain ratio. It must have two values or more."""
    codes, amounts = _branches(node_rows, feature)
    column, factor = node_rows.data.columns[feature], in_unit("entropy", unit)
    score, sizes = _score(amounts), amounts.sum(axis=1)

    def entropy(name: str, of: Floats) -> Equation:
        return Equation(name, class_working(of, "entropy", unit), _entropy(of) * factor)

    def branch_name(code: float) -> str:
        name = "(missing)" if np.isnan(code) else cell(column, code)
        return shortened(name, NAME_LETTERS, column.levels)

    node = entropy("This node", amounts.sum(axis=0))
    shown = len(codes) if len(codes) <= MOST_TERMS else MOST_TERMS - 1
    branches = [entropy(branch_name(codes[at]), amounts[at]) for at in range(shown)]
    after = impurity_of(amounts, "entropy") * factor
    average, gain = gain_lines(node.result, sizes, after, "All branches")
    information = entropy("Split information", sizes)
    division = f"{rounded(gain.result, DIGITS)} ÷ {rounded(information.result, DIGITS)}"
    notes = notes_on(node_rows, unit)
    if shown < len(codes):
        notes.append(f"Of {len(codes):,} branches, the first {shown} are written out.")
    if np.isnan(codes[-1]):
        notes.append("Missing values have a branch of their own here. C4.5 would share them out.")
    ratio = Equation("Gain ratio", division, score.gain_ratio)
    return Arithmetic(
        f"Entropy in {unit}. Split information is the entropy of the branches' sizes",
        (node, *branches, average, gain, information, ratio),
        tuple(notes),
    )


def _branches(node_rows: NodeRows, feature: int) -> tuple[Floats, Floats]:
    """The level codes present, with missing last, and each class's weight in each of them."""
    codes, branch = np.unique(node_rows.values(feature), return_inverse=True)
    classes = node_rows.data.n_classes
    cells = branch * classes + node_rows.y
    amounts = np.bincount(cells, node_rows.weights_or_ones, len(codes) * classes)
    return codes, amounts.reshape(-1, classes).astype(np.float64)


def _score(amounts: Floats) -> MultiwayScore:
    sizes, before = amounts.sum(axis=1), _entropy(amounts.sum(axis=0))
    gain = before - float(np.average(impurity_of(amounts, "entropy"), weights=sizes))
    return MultiwayScore(len(sizes), 0.0 if ties(0, gain, before) else gain, _entropy(sizes))


def _entropy(amounts: Floats) -> float:
    return float(impurity_of(amounts, "entropy"))

"""The numbers on a node's card, each as a short piece of plain text."""

import numpy as np

from explorer.cart.model import Model
from explorer.evaluation.intervals import mean_interval, wilson_interval
from explorer.explain.arithmetic import Unit, in_unit
from explorer.explain.weighting import leading_classes
from explorer.number_format import percent, percent_range, rounded
from explorer.quantities import error_text, has_notation, statistic
from explorer.schema import CRITERIA
from explorer.text import shortened

COUNTED_CLASSES = 3
CLASS_LETTERS = 14


def rated_class(model: Model, node: int) -> int:
    """The class whose rate a node shows: that of interest, or else its answer or commonest."""
    if model.interest is not None:
        return model.interest
    return int(model.answers[node] if model.tree.is_leaf[node] else model.rates[node].argmax())


def share_text(model: Model, node: int) -> str:
    rows = model.tree.n_node_samples
    return f"{percent(float(rows[node] / rows[0]))} of all"


def interval_text(model: Model, node: int) -> str:
    """The 95% interval of the node's rate or mean; empty if it has none."""
    rows = int(model.tree.n_node_samples[node])
    # A weighted figure's spread needs more than a node keeps.
    if model.boosted or not model.rates_known:
        return ""
    if model.task == "regression":
        ends = mean_interval(float(model.answers[node]), float(model.tree.impurity[node]), rows)
        if ends is None:
            return ""
        for digits in range(3, 16):
            low, high = (statistic(model.target, end, digits) for end in ends)
            if low != high or ends[0] == ends[1]:
                break
        return f"({low} to {high})"
    hits = round(float(model.rates[node, rated_class(model, node)]) * rows)
    return f"({percent_range(*wilson_interval(hits, rows))})"


def count_texts(model: Model, node: int) -> list[str]:
    """The rows of each of the node's main classes, and of the rest together."""
    if model.task == "regression" or not model.rates_known:
        return []
    counts = np.round(model.rates[node] * model.tree.n_node_samples[node]).astype(np.int64)
    named = {*leading_classes(model, node, counts, COUNTED_CLASSES), rated_class(model, node)}
    texts = [
        f"{shortened(model.classes[code], CLASS_LETTERS, model.classes)}: {counts[code]:,}"
        for code in sorted(named)
        if counts[code]
    ]
    rest = int(counts.sum() - counts[list(named)].sum())
    return [*texts, f"others: {rest:,}"] if rest else texts


def impurity_text(model: Model, node: int, name: str, unit: Unit) -> str:
    """The node's impurity after its `name`, or its root where `shows_rmse`."""
    impurity = float(model.tree.impurity[node]) * in_unit(model.tree.criterion, unit)
    if shows_rmse(model):
        return f"RMSE {error_text(model.target, max(impurity, 0) ** 0.5, 3)}"
    if impurity >= 1e6:
        return f"{name} " + f"{impurity:.1e}".replace("e+0", "e").replace("e+", "e")
    return f"{name} {rounded(impurity, 2 if impurity < 0.1 else 3)}"


def starred_name(model: Model) -> str:
    """The impurity's name for a card, with a star for weights that the key explains."""
    name = CRITERIA[model.tree.criterion].short
    return f"{name}*" if model.is_weighted else name


def shows_rmse(model: Model) -> bool:
    """Whether cards give the impurity's root, as squared dollars or seconds mean little."""
    return model.task == "regression" and has_notation(model.target)

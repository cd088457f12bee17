"""Why a leaf's answer need not be its commonest class: class weights and the cut-off, in words."""

import numpy as np

from explorer.cart.constants import SAME_WEIGHT
from explorer.cart.model import Model, Share
from explorer.number_format import rounded
from explorer.text import quoted


def answer_rule(model: Model) -> list[str]:
    """How a leaf chooses its answer. No sentence if it just takes its commonest class."""
    if model.task == "regression":
        return [] if model.rates_known else ["Rows are weighted, and so is each mean."]
    rule = _threshold_rule(model)
    if not model.is_weighted:
        return [f"A leaf answers {rule}."] if rule else []
    present = model.shares[0][model.shares[0] > 0]
    cause = "Classes are balanced" if np.allclose(present, present[0]) else "Rows are weighted"
    if not model.rates_known:
        cause = f"{cause} and this model holds no class counts"
        return [
            f"{cause}, so shares are of weight, not of rows.",
            *([f"A leaf answers {rule}."] if rule else []),
        ]
    if model.cutoff is not None and rule:
        return [f"{cause}, and a leaf answers {rule}."]
    return [f"{cause}, so a leaf answers {rule or 'the class with most weight, not most rows'}."]


def weighting_key(model: Model) -> list[str]:
    """`answer_rule` for a drawing, if weights would otherwise make the drawing misleading."""
    leaves = np.flatnonzero(model.tree.is_leaf)
    if not model.rates_known or (model.is_weighted and outweighs(model, leaves)):
        return answer_rule(model)
    return []


def outweighs(model: Model, nodes: int | np.ndarray) -> bool:
    """Whether any of these nodes answers with a class that is not its commonest."""
    if model.task == "regression":
        return False
    commonest = model.rates[nodes].max(axis=-1)
    return bool(np.any(model.rates[nodes, model.answers[nodes]] < commonest * SAME_WEIGHT))


def shown_cutoff(model: Model, cutoff: Share) -> Share:
    """A cut-off as a share of rows, wherever one such share says the same. See `cutoff_unit`."""
    return cutoff if cutoff_unit(model) else model.rate_at(cutoff, model.positive or 0)


def cutoff_unit(model: Model) -> str:
    """What follows `shown_cutoff` when that is no share of rows."""
    return "" if model.rate_decides(model.positive or 0) else " by weight"


def cutoff_text(model: Model, cutoff: float) -> str:
    """A cut-off in words, such as "20%", or "70% by weight"."""
    return _percent(shown_cutoff(model, cutoff)) + cutoff_unit(model)


def _threshold_rule(model: Model) -> str:
    """The deciding threshold, if any, such as '"bad" if that is over 5.2% of its rows'."""
    if model.positive is not None and model.cutoff is not None:
        code, share, side = model.positive, shown_cutoff(model, model.cutoff), "at least"
    elif model.is_weighted and len(model.classes) == 2 and model.rate_decides(0):
        code = int(model.rates[0].argmin()) if model.positive is None else model.positive
        # A tie goes to the first class.
        share, side = model.rate_at(0.5, code), "over" if code else "at least"
    else:
        return ""
    whole = "rows" if model.rate_decides(code) else "weight"
    name = quoted(model.classes[code], among=model.classes)
    return f"{name} if that is {side} {_percent(share)} of its {whole}"


def _percent(share: float) -> str:
    return f"{rounded(share * 100, 3)}%"


def leading_classes(model: Model, node: int, amounts: np.ndarray, most: int) -> list[int]:
    """The classes with the largest `amounts`. A leaf's answer is among them, however rare."""
    codes: list[int] = np.argsort(-amounts, kind="stable")[:most].tolist()
    if model.tree.is_leaf[node] and (answer := int(model.answers[node])) not in codes:
        codes[-1] = answer
    return codes

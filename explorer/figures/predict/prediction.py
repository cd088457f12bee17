"""One row's prediction and what would change it, as HTML."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from explorer.arrays import Floats
from explorer.cart.model import Model
from explorer.explain.rules import reason, rule_of
from explorer.explain.weighting import answer_rule, leading_classes
from explorer.explain.whatif import Alternative
from explorer.explain.wording import answer
from explorer.figures.common import markup
from explorer.figures.common.markup import PANEL_CLASSES, PANEL_LEVELS
from explorer.figures.common.palette import MUTED, class_colour
from explorer.number_format import percent
from explorer.quantities import error_text
from explorer.schema import Column
from explorer.text import counted, listed

FEW_ROWS = 10


def prediction_panel(model: Model, row: Floats, leaf: int) -> str:
    """The answer for a row, the rule behind it, and its leaf's evidence."""
    tree = model.tree
    rows = counted(tree.n_node_samples[leaf], "training row")
    if model.task == "regression":
        spread = error_text(model.target, math.sqrt(tree.impurity[leaf]), 3)
        evidence, notes = "", [f"The mean of the {rows} in this leaf, which spread by ±{spread}."]
    else:
        evidence, notes = _probabilities(model, leaf), [f"From the {rows} in this leaf."]
        notes += answer_rule(model)
    if tree.n_node_samples[leaf] < FEW_ROWS:
        notes.append("So few rows are weak evidence.")
    why = escape(reason(rule_of(tree, leaf), row, PANEL_LEVELS))
    return (
        f'<div class="te-panel te-prediction" role="status">'
        f"<p>Predicted {escape(model.target.name)}: "
        f'<b class="te-answer">{_named(model, leaf)}</b></p><p>Because {why}.</p>'
        f"{evidence}{markup.note(' '.join(notes))}</div>"
    )


def alternatives_panel(model: Model, leaf: int, found: Sequence[Alternative]) -> str:
    """The changes that give another answer. `picked_changes` reads a button's `data-pick`."""
    items = []
    for alternative in found:
        changes = " and ".join(change.text(PANEL_LEVELS) for change in alternative.changes)
        pick = " ".join(f"{c.feature}={float(c.after)!r}" for c in alternative.changes)
        items.append(
            f"<li>For <b>{_named(model, alternative.leaf)}</b>, change {escape(changes)}. "
            f'<button data-pick="{pick}">Try it</button></li>'
        )
    if model.task == "regression":
        note = "" if found else "No change that is allowed gives another prediction."
    else:
        reached = {model.answers[node] for node in (leaf, *(other.leaf for other in found))}
        others = tuple(name for code, name in enumerate(model.classes) if code not in reached)
        note = f"No change that is allowed leads to {listed(others)}." if others else ""
    count = f" ({len(found)} answers, nearest first)" if len(found) > 2 else ""
    listing = markup.scrolling("What would change the answer", f"<ul>{''.join(items)}</ul>")
    return (
        f'<div class="te-panel te-alternatives"><p><b>What would change the answer</b>{count}</p>'
        f"{listing if items else ''}{markup.note(note) if note else ''}</div>"
    )


def picked_changes(model: Model, pick: str) -> list[tuple[Column, float]]:
    """The features and values that a button offered, whatever the panel has come to offer since."""
    pairs = (change.split("=") for change in pick.split())
    offered = {int(feature): float(value) for feature, value in pairs}
    return [(column, offered[at]) for at, column in enumerate(model.features) if at in offered]


def _named(model: Model, node: int) -> str:
    if model.task == "regression":
        return answer(model, node)
    return markup.class_name(model, int(model.answers[node]), 100)


def _probabilities(model: Model, leaf: int) -> str:
    shares, rows = model.rates[leaf], int(model.tree.n_node_samples[leaf])
    likeliest = leading_classes(model, leaf, shares, PANEL_CLASSES)
    shown = [code for code in likeliest if shares[code] or len(shares) <= PANEL_CLASSES]
    parts = [(markup.class_name(model, c, 24), float(shares[c]), class_colour(c)) for c in shown]
    if np.count_nonzero(shares) > len(shown):
        parts.append(("others", 1 - float(shares[shown].sum()), MUTED))
    lines = [
        [name, markup.bar([(share, colour)]), escape(percent(share)), f"{round(share * rows):,}"]
        for name, share, colour in parts
    ]
    if not model.rates_known:
        head = ["Class", "Share of weight", ""]
        return markup.table("Shares of weight", head, [line[:-1] for line in lines])
    return markup.table("Probabilities", ["Class", "Probability", "", "Rows"], lines)

"""What lies behind a selection: a node's rule and mix, or a confusion cell's leaves."""

from html import escape

import numpy as np

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.cart.tree import Stop
from explorer.explain.plain import plain_constraint, plain_question
from explorer.explain.rules import asked_at, constraint_text, rule_of, rule_text
from explorer.explain.weighting import answer_rule, leading_classes, outweighs
from explorer.explain.wording import WHY_A_LEAF, answer, like_answer, question
from explorer.figures.common import markup
from explorer.figures.common.markup import PANEL_CLASSES, PANEL_LEVELS
from explorer.figures.common.palette import class_colour
from explorer.number_format import percent
from explorer.run import Run
from explorer.text import counted

LISTED_LEAVES = 8
EXTREMES = "Lowest", "Highest"
FEW_ROWS = 3
"""A summary of fewer rows all but quotes them."""
LETTERS_ACROSS = 36
"""The room for class names side by side, in which each name's shape and gap count as four."""


def node_panel(
    run: Run,
    node: int,
    row: int | None = None,
    plain: bool = False,
    *,
    discreet: bool = False,
    kind: str = "training",
) -> str:
    """A node's rule in words, what it does, and its rows in training and in testing.

    If `discreet`, it gives no row's own target value. `kind` names the rows in `run.train`.
    """
    lead = "" if row is None else f"<p>Line {run.dataset.line_name(row)} ends here.</p>"
    classifies = run.model.task == "classification"
    mix = _class_mix(run, node, kind) if classifies else _spread(run, node, kind, discreet)
    values = None if row is None else run.dataset.X[row].tolist()
    clickable = "a node" if discreet else "a node or a point"
    return rule_panel(run.model, node, plain, values, lead, mix, clickable)


def rule_panel(
    model: Model,
    node: int,
    plain: bool = False,
    row: list[float] | None = None,
    above: str = "",
    below: str = "",
    clickable: str = "a node",
) -> str:
    """A node's rule, true of any `row` beside it, and what it does, between two pieces of HTML."""
    tree, say = model.tree, plain_constraint if plain else constraint_text
    rule = [
        f"<b>{escape(say(part, PANEL_LEVELS, *(row or [])[feature : feature + 1]))}</b>"
        for feature, part in rule_of(tree, node).items()
    ]
    who = f"If {' and '.join(rule)}," if rule else "For every row,"
    if tree.is_leaf[node]:
        predicted = f"<b>{answer(model, node)}</b>"
        if model.task == "classification":
            predicted = f"<b>{markup.class_name(model, int(model.answers[node]))}</b>"
        does = f"{'contributes' if model.boosted else 'predicts'} {predicted}."
        aside = f"This is a leaf because {WHY_A_LEAF[Stop(tree.stop[node])]}."
        if outweighs(model, node):
            aside = " ".join([*answer_rule(model), aside])
    else:
        asked = asked_at(tree, node)
        asks = plain_question(asked, PANEL_LEVELS).text if plain else question(asked, PANEL_LEVELS)
        does = f"{'next' if node else 'first'} asks: <b>{escape(asks)}</b>?"
        aside = "" if node else f"Click {clickable} to follow its path."
    return (
        f'<div class="te-panel">{above}<p>{who} the tree {does}</p>{below}'
        f"{markup.note(aside) if aside else ''}</div>"
    )


def cell_panel(run: Run, actual: int, predicted: int, rows: Ints) -> str:
    """The leaves that a cell's rows came from. Each has `data-pick` with its path."""
    leaves, counts = np.unique(run.leaves[rows], return_counts=True)
    largest = np.argsort(-counts, kind="stable")[:LISTED_LEAVES].tolist()
    items = "".join(
        f'<li><button data-pick="{run.tree.path(leaves[at])}">{counted(counts[at], "row")}</button>'
        f" {escape(rule_text(rule_of(run.tree, leaves[at]), PANEL_LEVELS))}</li>"
        for at in largest
    )
    more = len(leaves) - len(largest)
    return (
        f'<div class="te-panel"><p><b>{counted(len(rows), "row")}</b> of '
        f"{markup.class_name(run.model, actual)} predicted as "
        f"{markup.class_name(run.model, predicted)}, from "
        f"{counted(len(leaves), 'leaf', 'leaves')}, marked in the tree:</p><ul>{items}</ul>"
        f"{markup.note(f'And {more:,} more.') if more else ''}</div>"
    )


def _rows_at(run: Run, node: int, rows: Ints) -> Ints:
    return rows[run.tree.holds(node, run.leaves[rows])]


def _class_mix(run: Run, node: int, kind: str) -> str:
    sets = {kind: run.train_counts[node]}
    if len(run.test):
        sets["test"] = run.test_counts[node]
    totals = np.sum(list(sets.values()), axis=0)
    listed = sorted(leading_classes(run.model, node, totals, PANEL_CLASSES))
    listed = [code for code in listed if totals[code]]
    rest = int(np.count_nonzero(totals)) > len(listed)
    names = [run.model.classes[code] for code in listed] + (["others"] if rest else [])
    widths = [min(len(name), markup.CELL_LETTERS) + 4 for name in names]
    across = sum(max(width, len(f"{totals.sum():,}") + 1) for width in widths) <= LETTERS_ACROSS
    letters = markup.CELL_LETTERS if across else 2 * markup.CELL_LETTERS
    titles = [markup.class_name(run.model, code, letters) for code in listed]
    lines = [["Rows", "Mix", *titles, *names[len(listed) :]]]
    for name, counts in sets.items():
        total = int(counts.sum())
        parts = [(count / total, class_colour(k)) for k, count in enumerate(counts) if count]
        cells = [f"{counts[code]:,}" for code in listed]
        if rest:
            cells.append(f"{total - counts[listed].sum():,}")
        lines.append([f"{total:,} {name}", markup.bar(parts), *cells])
        if not (run.dataset.weight and total):
            continue
        here = _rows_at(run, node, run.train if name == kind else run.test)
        if (weights := run.dataset.weights_of(here)) is not None:
            shares = np.bincount(run.dataset.y[here], weights, len(counts)) / weights.sum()
            parts = [(share, class_colour(k)) for k, share in enumerate(shares) if share]
            shown = [*shares[listed], *([np.delete(shares, listed).sum()] if rest else [])]
            lines.append(["by weight", markup.bar(parts), *(escape(percent(s)) for s in shown)])
    head, *body = lines if across else map(list, zip(*lines, strict=True))
    return markup.table("Class mix", head, body)


def _spread(run: Run, node: int, kind: str, discreet: bool) -> str:
    lines, data = [], run.dataset
    titles = ["Weighted mean" if data.weight else "Mean", *([] if discreet else EXTREMES)]
    for name, rows in ((kind, run.train), ("test", run.test)):
        here = _rows_at(run, node, rows)
        y, facts = data.y[here], ["n/a"] * len(titles)
        if len(y) >= (FEW_ROWS if discreet else 1):
            values = np.average(y, weights=data.weights_of(here)), y.min(), y.max()
            facts = [like_answer(run.model, node, float(value)) for value in values[: len(titles)]]
        if len(rows):
            unweighted = ", unweighted" if data.weight and data.weights_of(rows) is None else ""
            share = escape(percent(len(y) / len(rows)))
            lines.append([f"{len(y):,} {name}{unweighted}", share, *facts])
    return markup.table("Target values", ("Rows", "Of all", *titles), lines)

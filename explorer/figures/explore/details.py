"""What lies behind a selection: a node's rule and mix, or a confusion cell's leaves."""

from html import escape

import numpy as np

from explorer.arrays import Ints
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
LETTERS_ACROSS = 36
"""The room for class names side by side, in which each name's shape and gap count as four."""


def node_panel(run: Run, node: int, row: int | None = None, plain: bool = False) -> str:
    """A node's rule in words, what it does, and its rows in training and in testing."""
    tree, model = run.tree, run.model
    beside = run.dataset.X[[] if row is None else [row]].T.tolist()
    say = plain_constraint if plain else constraint_text
    rule = [
        f"<b>{escape(say(part, PANEL_LEVELS, *beside[feature]))}</b>"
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
        aside = "" if node else "Click a node or a point to follow its path."
    lead = ""
    if row is not None:
        lead = f"<p>Line {run.dataset.line_name(row)} ends here.</p>"
    mix = _class_mix(run, node) if model.task == "classification" else _spread(run, node)
    return (
        f'<div class="te-panel">{lead}<p>{who} the tree {does}</p>{mix}'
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


def _class_mix(run: Run, node: int) -> str:
    sets = {"Training": run.train_counts[node]}
    if len(run.test):
        sets["Test"] = run.test_counts[node]
    totals = np.sum(list(sets.values()), axis=0)
    listed = sorted(leading_classes(run.model, node, totals, PANEL_CLASSES))
    listed = [code for code in listed if totals[code]]
    rest = int(np.count_nonzero(totals)) > len(listed)
    names = [run.model.classes[code] for code in listed] + (["others"] if rest else [])
    across = sum(min(len(name), markup.CELL_LETTERS) + 4 for name in names) <= LETTERS_ACROSS
    letters = markup.CELL_LETTERS if across else 2 * markup.CELL_LETTERS
    titles = [markup.class_name(run.model, code, letters) for code in listed]
    lines = [["Rows", "Mix", *titles, *names[len(listed) :]]]
    for name, counts in sets.items():
        total = int(counts.sum())
        parts = [(count / total, class_colour(k)) for k, count in enumerate(counts) if count]
        cells = [f"{counts[code]:,}" for code in listed]
        if rest:
            cells.append(f"{total - counts[listed].sum():,}")
        lines.append([f"{total:,} {name.lower()}", markup.bar(parts), *cells])
    head, *body = lines if across else map(list, zip(*lines, strict=True))
    return markup.table("Class mix", head, body)


def _spread(run: Run, node: int) -> str:
    lines = []
    for name, rows in (("training", run.train), ("test", run.test)):
        y = run.dataset.y[rows[run.tree.holds(node, run.leaves[rows])]]
        facts = [
            like_answer(run.model, node, float(summary(y))) if len(y) else "n/a"
            for summary in (np.mean, np.min, np.max)
        ]
        if len(rows):
            lines.append([f"{len(y):,} {name}", escape(percent(len(y) / len(rows))), *facts])
    return markup.table("Target values", ("Rows", "Of all", "Mean", "Lowest", "Highest"), lines)

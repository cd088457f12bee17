"""The tree as indented text."""

from collections.abc import Sequence

import numpy as np

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.cart.tree import Tree
from explorer.evaluation.metrics import ClassScores
from explorer.experiments.stability import stability
from explorer.experiments.trust import TextTable, bands_of, calibration_table, stability_table
from explorer.explain.rules import drawn_condition, leaf_rules, rule_text
from explorer.explain.wording import answer, branch_label, question
from explorer.exports.summary import (
    class_table,
    description,
    model_description,
    score_sentences,
    why_it_stopped,
)
from explorer.exports.terminal import aligned, one_line
from explorer.number_format import percent
from explorer.quantities import bare_unit, squared_note, squared_text
from explorer.run import Run
from explorer.schema import CRITERIA, Subset
from explorer.text import counted

DEEPEST_INDENT = 40
"""Below this, lines give their depth as a number, so the text grows only with the nodes."""
LISTED_LEVELS = 12
CUT_SHORT = "Long lists of categories are cut short here. The rules and the code have them whole."


def to_text(run: Run, trust: bool = False) -> str:
    """The tree, one indented line a node, with its description and scores.

    `trust` adds its calibration, and how often each split recurs in resamples.
    """
    blocks = _outline(run.model, description(run), run.train_counts)
    blocks += why_it_stopped(run), score_sentences(run)
    if isinstance(run.scores, ClassScores):
        blocks.append(aligned(class_table(run.scores, run.model.classes), right=range(1, 5)))
    if trust:
        blocks.append(_titled("Calibration", calibration_table(run, bands_of(run)), range(4)))
    if trust and run.tree.n_leaves > 1:
        blocks.append(_titled("Stability", stability_table(run, stability(run)), (1, 2)))
    return paragraphs(blocks)


def _titled(title: str, table: TextTable, right: Sequence[int]) -> list[str]:
    return [f"{title}. {table.note}", *aligned([table.head, *table.rows], right=right)]


def model_text(model: Model) -> str:
    """`to_text` for a tree without its rows, and so without scores."""
    rows = model.tree.n_node_samples
    counts = np.rint(model.rates * rows[:, None]).astype(np.int64) if model.rates_known else None
    return paragraphs(_outline(model, model_description(model, int(rows[0])), counts))


def model_rules(model: Model) -> str:
    """Every leaf's rule, largest first, for a tree without its rows."""
    rows = model.tree.n_node_samples
    blocks = [model_description(model, int(rows[0]))]
    largest = sorted(leaf_rules(model.tree), key=lambda pair: -rows[pair[0]])
    for position, (leaf, rule) in enumerate(largest, start=1):
        name = f"{model.names[leaf]}: " if leaf in model.names else ""
        then = f"{model.target.name} = {answer(model, leaf)}"
        covers = f"   covers {percent(rows[leaf] / rows[0], 1)} of training rows"
        if model.task == "classification" and model.rates_known:
            covers += f"; right on {percent(model.rates[leaf, model.answers[leaf]])} of them"
        blocks.append([f"{position}. {name}IF {rule_text(rule)} THEN {then}", covers])
    return paragraphs(blocks)


def paragraphs(blocks: list[list[str]]) -> str:
    """Blocks of lines as text for a terminal, with a blank line between them."""
    return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block) + "\n"


def _outline(model: Model, heading: list[str], counts: Ints | None) -> list[list[str]]:
    """The heading and the nodes. Without each node's `counts`, classes show as shares of weight."""
    tree = model.tree
    if model.task == "classification":
        what = "Shares of weight" if counts is None else "Class counts"
        heading = [*heading, f"{what} are in the order [{', '.join(model.classes)}]."]
    elif not (model.boosted or bare_unit(model.target)):
        heading = [*heading, squared_note(model.target)]
    mixes = model.shares.round(3) if counts is None else counts
    nodes = aligned([_node_cells(model, node, mix) for node, mix in enumerate(mixes)], right=[2])
    if any(_most_levels(tree, node) for node in tree.splits.tolist()):
        nodes.append(CUT_SHORT)
    return [heading, nodes]


def _node_cells(model: Model, node: int, mix: np.ndarray) -> list[str]:
    tree = model.tree
    if tree.is_leaf[node]:
        says = f"predict {answer(model, node)}"
        says += f" ({model.names[node]})" if node in model.names else ""
    else:
        says = f"{question(drawn_condition(tree, node), _most_levels(tree, node))}?"
    if model.task == "classification":
        impurity, content = f"{tree.impurity[node]:.4f}", str(mix.tolist())
    else:
        impurity = squared_text(model.target, tree.impurity[node])
        content = f"mean {answer(model, node)}"
    return [
        _branch(tree, node) + says,
        f"{CRITERIA[tree.criterion].label.lower()} {impurity}",
        counted(tree.n_node_samples[node], "row"),
        content,
    ]


def _most_levels(tree: Tree, node: int) -> int | None:
    """How many levels the node's question names, or None for all of them."""
    asked = drawn_condition(tree, node)
    if not isinstance(asked, Subset) or asked.column.ordered:
        return None
    return LISTED_LEVELS if min(len(asked.left), len(asked.right)) > LISTED_LEVELS + 1 else None


def _branch(tree: Tree, node: int) -> str:
    if node == 0:
        return ""
    label, depth = branch_label(tree, node), int(tree.depth[node])
    if depth > DEEPEST_INDENT:
        label = f"(depth {depth}) {label}"
    return f"{'  ' * min(depth, DEEPEST_INDENT)}{label}: "

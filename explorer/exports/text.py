"""The tree as indented text."""

from explorer.cart.tree import Tree
from explorer.evaluation.metrics import ClassScores
from explorer.explain.rules import drawn_condition
from explorer.explain.wording import answer, branch_label, question
from explorer.exports.summary import class_table, description, score_sentences, why_it_stopped
from explorer.exports.terminal import aligned, one_line
from explorer.number_format import rounded
from explorer.run import Run
from explorer.schema import CRITERIA, Subset
from explorer.text import counted

DEEPEST_INDENT = 40
"""Below this, lines give their depth as a number, so the text grows only with the nodes."""
LISTED_LEVELS = 12
CUT_SHORT = "Long lists of categories are cut short here. The rules and the code have them whole."


def to_text(run: Run) -> str:
    """The tree, one indented line a node, with its description and scores."""
    heading = description(run)
    if run.model.task == "classification":
        heading.append(f"Class counts are in the order [{', '.join(run.model.classes)}].")
    nodes = aligned([_node_cells(run, node) for node in range(run.tree.node_count)], right=[2])
    if any(_most_levels(run.tree, node) for node in run.tree.splits.tolist()):
        nodes.append(CUT_SHORT)
    blocks = [heading, nodes, why_it_stopped(run), score_sentences(run)]
    if isinstance(run.scores, ClassScores):
        blocks.append(aligned(class_table(run.scores, run.model.classes), right=range(1, 5)))
    return paragraphs(blocks)


def paragraphs(blocks: list[list[str]]) -> str:
    """Blocks of lines as text for a terminal, with a blank line between them."""
    return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block) + "\n"


def _node_cells(run: Run, node: int) -> list[str]:
    tree, model = run.tree, run.model
    if tree.is_leaf[node]:
        says = f"predict {answer(model, node)}"
        says += f" ({model.names[node]})" if node in model.names else ""
    else:
        says = f"{question(drawn_condition(tree, node), _most_levels(tree, node))}?"
    if model.task == "classification":
        impurity, content = f"{tree.impurity[node]:.4f}", str(run.train_counts[node].tolist())
    else:
        impurity, content = rounded(tree.impurity[node]), f"mean {answer(model, node)}"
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

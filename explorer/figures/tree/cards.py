"""What each node of a drawn tree says. The page's tree and the DOT export both draw these."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.cart.model import Model
from explorer.explain.arithmetic import Unit, in_unit
from explorer.explain.rules import asked_at, drawn_condition
from explorer.explain.weighting import answer_rule, leading_classes, outweighs, weighting_key
from explorer.explain.wording import answer, predicate, question
from explorer.figures.common.palette import MUTED, Scale, class_colour, node_colour
from explorer.figures.tree.lettering import REGULAR, fitted, text_width, wrap
from explorer.number_format import percent, rounded
from explorer.quantities import error_text, has_notation
from explorer.schema import CRITERIA
from explorer.text import counted, shortened

Detail = Literal["question", "answer", "rows", "impurity", "mix"]
"""The parts of a node that an exercise can hide."""


LISTED_LEVELS = 3
THINNEST_SHARE = 0.02


@dataclass(frozen=True)
class Style:
    """How much room a node's text may take."""

    wrap_at: int = 170
    leaf_wrap_at: int = 110
    notes: bool = True
    """Whether to give rows and impurity."""
    hidden: frozenset[Detail] = frozenset()
    unit: Unit = "bits"


@dataclass(frozen=True)
class Card:
    """What one node shows. All text is plain."""

    title: list[str]
    """The question or the answer, wrapped."""
    notes: list[str]
    colour: str
    tint: float
    """How strongly the colour fills the card."""
    mix: list[tuple[float, str]]
    """The bar: a share of its length and a colour for each part."""


def card(model: Model, node: int, style: Style, scale: Scale | None, folded: bool = False) -> Card:
    """A node's card. If `folded`, it stands for the node's whole subtree."""
    tree, hidden = model.tree, style.hidden
    leaf = bool(tree.is_leaf[node])
    width = style.leaf_wrap_at if leaf or folded else style.wrap_at
    if folded:
        title = [f"+{(tree.end[node] - node + 1) // 2:,} leaves"]
    elif ("answer" if leaf else "question") in hidden:
        title = ["?"]
    elif leaf:
        title = _answer_lines(model, node, width)
    else:
        title = _question_lines(model, node, width)

    facts = _facts(model, node, hidden, _starred_name(model), style.unit) if style.notes else []
    facts = facts[:1] if folded else facts
    joined = " · ".join(facts)
    notes = [joined] if facts and not leaf and text_width(joined) * REGULAR <= width else facts
    if _shows_rmse(model) and notes and text_width(notes[-1]) * REGULAR > width:
        notes = [*notes[:-1], *notes[-1].split(" ", 1)]  # Taller, so that the leaves still fit.
    if model.positive is not None and not folded and "mix" not in hidden:
        rate = percent(float(model.rates[node, model.positive]))
        name, classes = model.classes[model.positive], model.classes
        notes = [*fitted(lambda n: f"{rate} {shortened(name, n, classes)}", width, 1), *notes]

    colour = MUTED if "answer" in hidden else node_colour(model, node, scale)
    mix = [] if "mix" in hidden else _mix(model, node, scale)
    return Card(title, notes, colour, 0.3 if leaf else 0.14 if scale else 0.0, mix)


def description(
    model: Model, node: int, hidden: frozenset[Detail] = frozenset(), unit: Unit = "bits"
) -> str:
    """Everything about a node: its tooltip and its text alternative."""
    tree, lines = model.tree, []
    if tree.is_leaf[node]:
        lines.append("Leaf" if "answer" in hidden else f"Predicts {answer(model, node)}")
    elif "question" not in hidden:
        lines.append(f"{question(asked_at(tree, node), 30)}?")
    lines.append(", ".join(_facts(model, node, hidden, impurity_name(model), unit)))
    if model.task == "classification" and "mix" not in hidden:
        shares = model.rates[node]
        largest = leading_classes(model, node, shares, 5)
        if "answer" in hidden:
            largest = np.argsort(-shares, kind="stable")[:5].tolist()
        lines.append(
            ", ".join(f"{percent(shares[k])} {model.classes[k]}" for k in largest if shares[k])
        )
        if tree.is_leaf[node] and "answer" not in hidden and outweighs(model, node):
            lines += answer_rule(model)
    elif not tree.is_leaf[node] and model.task == "regression" and "answer" not in hidden:
        lines.append(f"Mean {answer(model, node)}")
    return "\n".join(filter(None, lines)) or "Hidden"


def key_notes(model: Model, hidden: frozenset[Detail] = frozenset()) -> str:
    """What a drawing's key must say about weights, if anything."""
    sentences = [] if hidden & {"answer", "mix"} else weighting_key(model)
    if model.is_weighted and "impurity" not in hidden:
        sentences.append(f"{_starred_name(model).capitalize()} is weighted.")
    return " ".join(sentences)


def impurity_name(model: Model) -> str:
    """What the model's impurity is called beside a number."""
    name = CRITERIA[model.tree.criterion].short
    return f"weighted {name}" if model.is_weighted else name


def branch_width(model: Model, child: int) -> float:
    """The width in pixels of the line to `child`, by its share of the rows."""
    rows = model.tree.n_node_samples
    return round(1 + 13 * float(rows[child] / rows[0]), 1)


def _answer_lines(model: Model, node: int, width: int) -> list[str]:
    text = answer(model, node)
    if model.task == "regression":
        return [text]
    return fitted(lambda letters: shortened(text, letters, model.classes), width)


def _question_lines(model: Model, node: int, width: int) -> list[str]:
    condition = drawn_condition(model.tree, node)
    name, test = condition.column.name, predicate(condition, LISTED_LEVELS)
    if text_width(f"{name} {test}") <= width:
        return wrap(f"{name} {test}", width)
    # Wrapped apart, so that a long name never pushes the threshold out, nor breaks it.
    named = fitted(lambda letters: shortened(name, letters, model.feature_names), width)
    if condition.column.kind != "category":
        return [*named, test]
    return [*named, *fitted(lambda letters: predicate(condition, LISTED_LEVELS, letters), width)]


def _starred_name(model: Model) -> str:
    """The impurity's name for a card, with a star for weights that `key_notes` explains."""
    name = CRITERIA[model.tree.criterion].short
    return f"{name}*" if model.is_weighted else name


def _facts(
    model: Model, node: int, hidden: frozenset[Detail], measure: str, unit: Unit
) -> list[str]:
    tree = model.tree
    impurity = float(tree.impurity[node]) * in_unit(tree.criterion, unit)
    facts: dict[Detail, str] = {
        "rows": counted(int(tree.n_node_samples[node]), "row"),
        "impurity": f"{measure} {_brief(impurity)}",
    }
    if _shows_rmse(model):
        facts["impurity"] = f"RMSE {error_text(model.target, max(impurity, 0) ** 0.5, 3)}"
    return [text for detail, text in facts.items() if detail not in hidden]


def _shows_rmse(model: Model) -> bool:
    """Whether cards give the impurity's root, as squared dollars or seconds mean little."""
    return model.task == "regression" and has_notation(model.target)


def _brief(impurity: float) -> str:
    if impurity >= 1e6:
        return f"{impurity:.1e}".replace("e+0", "e").replace("e+", "e")
    return rounded(impurity, 2 if impurity < 0.1 else 3)


def _mix(model: Model, node: int, scale: Scale | None) -> list[tuple[float, str]]:
    if model.task == "regression" and scale:
        reach = scale.high - scale.low
        share = (float(model.answers[node]) - scale.low) / reach if reach else 1.0
        return [(round(min(max(share, THINNEST_SHARE), 1), 3), node_colour(model, node, scale))]
    shares = enumerate(model.rates[node].tolist())
    return [(round(share, 3), class_colour(code)) for code, share in shares if share > 0]

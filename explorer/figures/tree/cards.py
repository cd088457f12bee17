"""What each node of a drawn tree says. The page's tree and the DOT export both draw these."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np

from explorer.cart.model import Model
from explorer.explain.arithmetic import Unit
from explorer.explain.plain import Asked, class_phrase, is_bare, plain_question, rate_text
from explorer.explain.rules import asked_at, drawn_condition
from explorer.explain.weighting import answer_rule, leading_classes, outweighs, weighting_key
from explorer.explain.wording import NAME_LETTERS, answer, branch_label, predicate, question
from explorer.figures.common.palette import MUTED, Scale, class_colour, node_colour, rate_tint
from explorer.figures.tree import facts
from explorer.figures.tree.lettering import (
    LINE_HEIGHT,
    MOST_LINES,
    REGULAR,
    fitted,
    text_width,
    wrap,
    wrap_words,
)
from explorer.number_format import percent
from explorer.schema import CRITERIA
from explorer.text import counted, shortened

Detail = Literal["question", "answer", "rows", "impurity", "mix"]
"""The parts of a node that an exercise can hide."""
Extra = Literal["interval", "counts", "share", "impurity", "stability"]
"""What a card can show besides its rate and its rows."""

LISTED_LEVELS = 3
READABLE_LETTERS = 16
"""A name cut shorter is a riddle, so a card first names fewer levels, or takes another line."""
THINNEST_SHARE = 0.02
INTERVAL_KEY = "Brackets: 95% intervals, on the training rows."


@dataclass(frozen=True)
class Style:
    """What a node's card says, and how much room its text may take."""

    wrap_at: int = 170
    leaf_wrap_at: int = 110
    notes: bool = True
    """Whether to give more than the bare rate."""
    rate: bool = True
    """Whether to give the rate, or a split's mean."""
    hidden: frozenset[Detail] = frozenset()
    unit: Unit = "bits"
    shows: tuple[Extra, ...] = ()
    plain: bool = False
    """Whether to use `explain.plain`'s words."""
    teaching: bool = False
    """Whether to draw as a textbook does: with impurity, and a leaf's answer first."""
    levels: int = LISTED_LEVELS
    """How many levels a question names. Past `LISTED_LEVELS`, its card grows to hold them."""
    row: tuple[float, ...] = ()
    """A new row beside the tree, of which plain words must read true too."""

    def has(self, extra: Extra) -> bool:
        needs = {"impurity": {"impurity"}, "share": {"rows"}}.get(extra, {"rows", "mix", "answer"})
        asked = extra in self.shows or (self.teaching and extra == "impurity")
        return asked and not self.hidden & needs


USUAL = Style()
HANDED_IN = Style(wrap_at=190, leaf_wrap_at=150, plain=True, levels=40)
"""For figures that leave the app."""


@dataclass(frozen=True)
class Card:
    """What one node shows. All text is plain."""

    title: list[str]
    """The question, or a leaf's answer or rate, wrapped."""
    notes: list[str]
    colour: str
    tint: float
    """How strongly the colour fills the card."""
    edge: str
    """The colour of its answer."""
    mix: list[tuple[float, str]]
    """The bar: a share of its length and a colour for each part."""


def card(
    model: Model, node: int, style: Style, scale: Scale | None, folded: bool = False, more: str = ""
) -> Card:
    """A node's card, ending in the line `more`. If `folded`, it stands for the whole subtree."""
    tree, hidden = model.tree, style.hidden
    leaf = bool(tree.is_leaf[node])
    width = style.leaf_wrap_at if leaf or folded else style.wrap_at
    rate = _rate_lines(model, node, style, width)
    notes = [*rate, *(_details(model, node, style, folded) if style.notes else [])]
    if folded:
        title = [f"+{(tree.end[node] - node + 1) // 2:,} leaves"]
    elif ("answer" if leaf else "question") in hidden:
        title = ["?"]
    elif not leaf:
        title = _question_lines(model, node, style)
    elif rate and _rate_leads(model, style):
        title, notes = rate, notes[len(rate) :]
        notes += [f"says {answer(model, node)}"] if style.notes else []
    else:
        title = _answer_lines(model, node, style)
    notes = [*_packed(notes, 0 if leaf else width, width), *filter(None, [more])]
    mix = [] if "mix" in hidden else _mix(model, node, scale)
    return Card(title, notes, *_paint(model, node, hidden, scale), mix)


def branch_text(model: Model, child: int, style: Style) -> str:
    """The words on the line to `child`, which answer its parent's question as `style` puts it."""
    label = branch_label(model.tree, child)
    if not style.plain or _asking(model, int(model.tree.parent[child]), style)().yes_left:
        return label
    word, space, rest = label.partition(" ")
    return ("no" if word == "yes" else "yes") + space + rest


def description(model: Model, node: int, style: Style = USUAL) -> str:
    """Everything about a node: its tooltip and its text alternative."""
    tree, hidden, lines = model.tree, style.hidden, []
    if tree.is_leaf[node]:
        verb = "Contribution" if model.boosted else "Predicts"
        lines.append("Leaf" if "answer" in hidden else f"{verb} {answer(model, node)}")
    elif "question" not in hidden and style.plain:
        lines.append(f"{_asking(model, node, style, most=30)().text}?")
    elif "question" not in hidden:
        lines.append(f"{question(asked_at(tree, node), 30)}?")
    sizes: dict[Detail, str] = {
        "rows": counted(int(tree.n_node_samples[node]), "row"),
        "impurity": facts.impurity_text(model, node, impurity_name(model), style.unit),
    }
    lines.append(", ".join(text for detail, text in sizes.items() if detail not in hidden))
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
        lines.append(f"Mean {'contribution ' if model.boosted else ''}{answer(model, node)}")
    return "\n".join(filter(None, lines)) or "Hidden"


def key_notes(model: Model, style: Style = USUAL) -> str:
    """What a drawing's key must say about weights and intervals, if anything."""
    sentences = [] if style.hidden & {"answer", "mix"} else weighting_key(model)
    if model.is_weighted and style.has("impurity"):
        sentences.append(f"{facts.starred_name(model).capitalize()} is weighted.")
    if style.has("interval") and facts.interval_text(model, 0):
        sentences.append(INTERVAL_KEY)
    return " ".join(sentences)


def impurity_name(model: Model) -> str:
    """What the model's impurity is called beside a number."""
    name = CRITERIA[model.tree.criterion].short
    return f"weighted {name}" if model.is_weighted else name


def branch_width(model: Model, child: int) -> float:
    """The width in pixels of the line to `child`, by its share of the rows."""
    rows = model.tree.n_node_samples
    return round(1 + 13 * float(rows[child] / rows[0]), 1)


def _rate_leads(model: Model, style: Style) -> bool:
    """Whether a leaf's rate is its title, because its answer is a bare "No" or "1"."""
    return not style.teaching and model.interest is not None and all(map(is_bare, model.classes))


def _answer_lines(model: Model, node: int, style: Style) -> list[str]:
    text, width = answer(model, node), style.leaf_wrap_at
    if model.task == "regression":
        return [text]
    if style.plain:
        return fitted(partial(class_phrase, model, int(model.answers[node])), width)
    return fitted(lambda letters: shortened(text, letters, model.classes), width)


def _asking(model: Model, node: int, style: Style, most: int = 0) -> Callable[..., Asked]:
    """Words a node's question, with room for so many letters in each name."""
    condition, most = drawn_condition(model.tree, node), most or style.levels
    beside = [style.row[model.tree.feature[node]]] if style.row else []

    def asked(letters: int = NAME_LETTERS) -> Asked:
        if style.plain:
            return plain_question(condition, most, letters, *beside)
        return Asked(condition.column.name, predicate(condition, most, letters))

    return asked


def _question_lines(model: Model, node: int, style: Style) -> list[str]:
    ask = _asking(model, node, style)
    asked, width = ask(), style.wrap_at
    if text_width(asked.text) <= width:
        return wrap(asked.text, width)
    # Wrapped apart, so that a long name never pushes the threshold out, nor breaks it.
    named = fitted(lambda letters: shortened(asked.subject, letters, model.feature_names), width)
    if not asked.test or model.features[model.tree.feature[node]].kind != "category":
        return [*named, *filter(None, [asked.test])]
    if style.levels > LISTED_LEVELS:
        # A long list widens its card, which stays about twice as wide as it is tall.
        block = math.sqrt(2 * LINE_HEIGHT * text_width(asked.test))
        return [*named, *wrap_words(asked.test, max(width, block))]
    for most in range(style.levels, 0, -1):
        ask = _asking(model, node, style, most)
        if len(wrap_words(ask(READABLE_LETTERS).test, width)) <= MOST_LINES:
            break
    return [*named, *fitted(lambda letters: ask(letters).test, width)]


def _rate_lines(model: Model, node: int, style: Style, width: int) -> list[str]:
    """The rate, such as "47% churn", or a split's mean. No line where the title has said it."""
    leaf = model.tree.is_leaf[node]
    if not style.rate or ("answer" in style.hidden and model.positive is None):
        return []
    if model.task == "regression":
        return [] if leaf else [f"mean {answer(model, node)}"]
    if "mix" in style.hidden:
        return []
    code = facts.rated_class(model, node)
    rate = float(model.rates[node, code])
    if leaf and model.interest is None:
        return [percent(rate)]
    if model.interest is not None and not style.notes:
        if text_width(text := rate_text(model, rate, code)) * REGULAR <= width:
            return [text]
        # A bare rate is of the class that the key names, or that the card does if it names one.
        named = model.answers[node] if leaf and not _rate_leads(model, style) else code
        return [percent(float(model.rates[node, code if "answer" in style.hidden else named]))]
    say = partial(rate_text, model, rate, code)
    roomy = leaf or style.levels > LISTED_LEVELS or text_width(say(READABLE_LETTERS)) > width
    return fitted(say, width, 2 if roomy else 1)


def _details(model: Model, node: int, style: Style, folded: bool) -> list[str]:
    rows = "" if "rows" in style.hidden else counted(int(model.tree.n_node_samples[node]), "row")
    shown = {extra for extra in get_args(Extra) if style.has(extra) and not folded}
    details = [
        facts.interval_text(model, node) if "interval" in shown else "",
        rows,
        facts.share_text(model, node) if "share" in shown else "",
        *(facts.count_texts(model, node) if "counts" in shown else []),
    ]
    if "impurity" in shown:
        details.append(facts.impurity_text(model, node, facts.starred_name(model), style.unit))
    return list(filter(None, details))


def _packed(pieces: list[str], room: int, width: int) -> list[str]:
    """Pieces joined into lines of up to `room` pixels. Sums of money past `width` are broken."""
    lines: list[str] = []
    for piece in pieces:
        both = f"{lines[-1]}{' ' if piece[0] == '(' else ' · '}{piece}" if lines else ""
        if both and text_width(both) * REGULAR <= room:
            lines[-1] = both
        elif piece.startswith(("RMSE ", "mean ")) and text_width(piece) * REGULAR > width:
            lines += piece.split(" ", 1)  # Taller, so that the leaves still fit.
        else:
            lines.append(piece)
    return lines


def _paint(
    model: Model, node: int, hidden: frozenset[Detail], scale: Scale | None
) -> tuple[str, float, str]:
    """A card's colour, its tint and its edge. For classes, the tint follows the rate."""
    leaf = model.tree.is_leaf[node]
    if "answer" in hidden:
        return MUTED, 0.3 if leaf else 0.0, MUTED
    if model.task == "regression":
        colour = node_colour(model, node, scale)
        return colour, 0.3 if leaf else 0.14, colour
    edge = class_colour(int(model.answers[node]))
    if "mix" in hidden:
        return edge, 0.3 if leaf else 0.0, edge
    code = facts.rated_class(model, node)
    return class_colour(code), rate_tint(model, float(model.rates[node, code]), scale), edge


def _mix(model: Model, node: int, scale: Scale | None) -> list[tuple[float, str]]:
    if model.task == "regression" and scale:
        reach = scale.high - scale.low
        share = (float(model.answers[node]) - scale.low) / reach if reach else 1.0
        return [(round(min(max(share, THINNEST_SHARE), 1), 3), node_colour(model, node, scale))]
    shares = enumerate(model.rates[node].tolist())
    return [(round(share, 3), class_colour(code)) for code, share in shares if share > 0]

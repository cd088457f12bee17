"""Two trees side by side, as HTML: how they differ, their scores, and whether that is noise."""

import math
from collections.abc import Mapping
from html import escape

from explorer.cart.edits import place
from explorer.evaluation.metrics import ClassScores
from explorer.experiments.compare import Cause, Comparison, Difference
from explorer.experiments.stopping import why_a_leaf
from explorer.explain.rules import asked_at
from explorer.explain.wording import answer, question
from explorer.figures.common import markup
from explorer.figures.tree.cards import LISTED_LEVELS
from explorer.number_format import format_gap, format_score, number, percent, rounded
from explorer.run import Run
from explorer.schema import CRITERIA
from explorer.settings import SETTINGS
from explorer.text import counted, joined


def names_of(pair: Comparison) -> tuple[str, str]:
    """The two trees' names in plain text, such as "A: Gini" and "B: entropy"."""
    a, b = (", ".join(_setting(run, name) for name in pair.differing) for run in (pair.a, pair.b))
    return f"A: {a}" if a else "A", f"B: {b}" if b else "B"


def summary(pair: Comparison) -> str:
    """A sentence on where the trees diverge and how often they agree."""
    differing = int((~pair.agrees).sum())
    if not len(pair.divergences) and not differing:
        said = "<b>The two trees are identical</b>: the same questions, and the same answers."
    elif not len(pair.divergences):
        said = (
            "<b>The two trees ask the same questions</b>, yet differ on "
            f"{counted(differing, 'test row')}: a value that is missing, new, or right on a "
            "threshold can go another way."
        )
    else:
        first = pair.a.tree.path(pair.divergences.a[0])
        where = counted(len(pair.divergences), "node") if first else "the root"
        within = f" (within {number(pair.tolerance)})" if pair.tolerance else ""
        share = percent(float(pair.agrees.mean()), 1 if differing else 0)
        said = (
            f"The trees part at <b>{where}</b> (dashed). They predict alike{within} on "
            f"<b>{share}</b> of {counted(len(pair.agrees), 'row')}"
            + (f", and differ on {differing:,}." if differing else ".")
        )
    return f'<p class="te-told">{said}</p>'


def side_by_side(runs: Mapping[str, Run]) -> str:
    """Size and scores of runs on the same rows, by their plain-text names."""
    first = next(iter(runs.values())).scores
    measure = "Correct" if isinstance(first, ClassScores) else "R²"
    head = ["", "Leaves", "Depth", f"{measure}: training"]
    if first.held_out:
        head.append(f"{measure}: {counted(first.rows, 'test row')}")
    rows = [[f"<b>{escape(name)}</b>", *_facts(run)][: len(head)] for name, run in runs.items()]
    return markup.table("Size and scores", head, rows)


def divergence_story(pair: Comparison, which: int, cause: Cause) -> str:
    """What each tree does at one of the nodes where they diverge, and which settings cause it."""
    nodes = int(pair.divergences.a[which]), int(pair.divergences.b[which])
    # Why a tree stops is no part of the difference if the other stops too.
    both_stop = pair.a.tree.is_leaf[nodes[0]] and pair.b.tree.is_leaf[nodes[1]]
    does = _predicts if both_stop else _does
    a, b = does(pair.a, nodes[0]), does(pair.b, nodes[1])
    path = pair.a.tree.path(nodes[0])
    rows = counted(int(pair.a.tree.n_node_samples[nodes[0]]), "training row")
    return (
        f'<p class="te-told">At {place(path) if path else "the root"}, both trees have the same '
        f"{rows}. <b>A</b> {a}. <b>B</b> {b}. {_cause(cause)}</p>"
    )


def difference_panel(pair: Comparison, difference: Difference) -> str:
    """The verdict of cross-validation, over a picture of the difference and its interval."""
    shares = pair.a.model.task == "classification"
    mean, reach = difference.mean, difference.reach

    def gap(value: float, sign: str = "") -> str:
        return format_gap(value, shares, sign)

    if not math.isfinite(mean + reach):
        return markup.note("There are too few rows to tell the two apart by cross-validation.")
    if same := (difference.a == difference.b).all():
        verdict = "<b>No difference</b>: they score the same in every fold."
    elif difference.is_clear:
        verdict = f"<b>{'B' if mean > 0 else 'A'} is better</b>, by more than noise would explain."
    else:
        verdict = "<b>No clear winner</b>: a gap this small could be noise."
    a, b = (format_score(s.mean(), shares, precise=True) for s in (difference.a, difference.b))
    detail = (
        f"{difference.score} over {len(difference.a)} folds of the training rows: A {a}, B {b}."
    )
    if not same:
        unit = " points" if shares else ""
        detail += f" B − A is {gap(mean, '+')} ± {gap(reach)}{unit} (95% interval)."
    if not same and not len(pair.divergences):
        folds = counted(int((difference.a != difference.b).sum()), "fold")
        detail += (
            " The two trees above ask the same questions, but each fold grows its own pair on "
            f"fewer rows, and in {folds} those differ."
        )
    if "edits" in pair.differing:
        detail += " Splits chosen by hand have seen these rows, which flatters them."
    return (
        f'<div class="te-panel"><p>{verdict}</p>{_interval(difference)}{markup.note(detail)}</div>'
    )


def _interval(difference: Difference) -> str:
    """A dot for each fold and a bar for the interval, either side of a line for no difference."""
    gaps, mean, reach = difference.b - difference.a, difference.mean, difference.reach
    scale = 32 / (max(abs(mean) + reach, float(abs(gaps).max())) or 1)
    dots = "".join(f'<circle cx="{50 + gap * scale:.1f}%" cy="12" r="3.5"/>' for gap in gaps)
    return (
        '<svg class="te-gap" width="100%" height="24" aria-hidden="true">'
        f'<rect x="{50 + (mean - reach) * scale:.1f}%" width="{2 * reach * scale:.1f}%" y="4" '
        f'height="16" rx="4"/><line x1="50%" x2="50%" y2="24"/>{dots}'
        '<text y="16">← A better</text><text x="100%" y="16" text-anchor="end">B better →</text>'
        "</svg>"
    )


def _setting(run: Run, name: str) -> str:
    value, words = getattr(run.settings, name), SETTINGS[name].label
    if name == "criterion":
        return CRITERIA[value].label
    if name == "edits":
        return "your tree" if value else "CART's tree"
    if value is None or value is False:
        return f"no {words}"
    if name == "class_weight":
        return SETTINGS[name].badge.lower()
    if name == "cutoff" and run.model.is_weighted:
        return f"{words} {number(value)} by weight"
    return words if value is True else f"{words} {number(value)}"


def _facts(run: Run) -> list[str]:
    scores = run.scores
    if isinstance(scores, ClassScores):
        values, is_share = (scores.train_accuracy, scores.accuracy), True
    else:
        values, is_share = (scores.train_r2, scores.r2), False
    training, test = (format_score(value, is_share, precise=True) for value in values)
    size = f"{run.tree.n_leaves:,}", f"{run.tree.max_depth:,}"
    return [*size, escape(training), f"<b>{escape(test)}</b>"]


def _cause(cause: Cause) -> str:
    names = [f"<b>{SETTINGS[name].label}</b>" for name in cause.settings]
    if cause.together:
        return f"The cause is the change in {joined(names, 'and')} together."
    if len(names) > 1:
        return f"The cause is the change in {joined(names, 'or')}: each is enough on its own."
    return f"The cause is the change in {names[0]}."


def _predicts(run: Run, node: int) -> str:
    return f"predicts <b>{escape(answer(run.model, node))}</b>"


def _does(run: Run, node: int) -> str:
    if run.tree.is_leaf[node]:
        return f"stops, as {escape(why_a_leaf(run, node))}, and {_predicts(run, node)}"
    asks = escape(question(asked_at(run.tree, node), LISTED_LEVELS))
    sides = " and ".join(
        f"{n:,}" for n in run.tree.n_node_samples[[node + 1, run.tree.children_right[node]]]
    )
    return f"asks <b>{asks}</b> (sides of {sides}; gain {rounded(run.tree.gain[node], 3)})"

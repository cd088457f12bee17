"""A forest's scores, its vote on a row, its roots and its importances."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from explorer.arrays import Floats, in_sorted
from explorer.evaluation.choices import METRIC_NAMES
from explorer.evaluation.metrics import ClassScores
from explorer.experiments.forest import RESAMPLES, Forest, RowVotes, root_shares
from explorer.experiments.wording import is_percent, score_text
from explorer.explain.wording import cell, like_answer
from explorer.figures.common import markup, palette
from explorer.figures.common.palette import HELD_OUT
from explorer.number_format import MINUS, format_score, percent, score_range
from explorer.run import limits_of
from explorer.text import counted

LISTED_FEATURES = 15
LISTED_CLASSES = 6


def forest_headline(forest: Forest) -> str:
    """The forest on unseen rows, beside the single tree and the score out of bag."""
    run, classifies = forest.run, forest.scorer.classifies
    tested, is_error = forest.is_tested, forest.scorer.sign < 0

    def text(score: float) -> str:
        return score_text(forest.scorer, score) if is_error else format_score(score, classifies)

    what = "correct" if classifies else METRIC_NAMES[forest.scorer.metric]
    low, high = forest.interval if tested and not is_error else (math.nan, math.nan)
    together = f"{what} on {counted(len(run.test), 'unseen row')}, by "
    together += counted(len(forest.trees), "tree")
    if not math.isnan(low):
        together += f"<br>likely {escape(score_range(low, high, classifies))}"
    tiles = [
        (forest.on_test[-1], together),
        (forest.single, f"by one tree<br>with {whose_limits(forest)}"),
        (forest.out_of_bag[-1], "out of bag: on training rows,<br>by trees that never drew them"),
    ]
    if tested and isinstance(run.scores, ClassScores):
        guess = escape(run.model.classes[run.scores.baseline_class])
        tiles.append((run.scores.baseline, f"by always guessing<br><q>{guess}</q>"))
    cells = "".join(
        markup.tile(text(value), about) for value, about in tiles if not math.isnan(value)
    )
    return markup.score_tiles(cells or markup.note("The rows are too few, or too alike, to score."))


def whose_limits(forest: Forest) -> str:
    """The single tree's limits in words, as they stand to the forest's."""
    same = forest.parameters.limits == limits_of(forest.run.settings)
    return "the same limits" if same else "the sidebar's limits"


def votes_sentence(forest: Forest, votes: RowVotes) -> str:
    """A sentence, as HTML, on what the forest and its trees answer for one row."""
    run, row, model = forest.run, votes.row, forest.run.model
    kind = "test" if in_sorted(np.array([row]), run.test)[0] else "training"
    start, actual = f"Line {run.dataset.line_name(row)} (a {kind} row)", run.dataset.y[row]
    if model.task == "regression":
        low, high = (
            like_answer(model, 0, end) for end in (votes.answers.min(), votes.answers.max())
        )
        return (
            f"{start} is {cell(model.target, actual)}. The trees say from {low} to {high}, and "
            f"the forest takes their mean: <b>{like_answer(model, 0, votes.answer)}</b>."
        )
    said, agree = int(votes.answer), np.count_nonzero(votes.answers == votes.answer)
    return (
        f"{start} is {markup.class_name(model, actual)}. The forest says "
        f"<b>{markup.class_name(model, said)}</b>, like {agree:,} of its "
        f"{counted(len(votes.answers), 'tree')}."
    )


def votes_panel(forest: Forest, votes: RowVotes, member: int) -> str:
    """A square for each member's vote, whose `data-pick` is its number from 1."""
    model, squares = forest.run.model, []
    scale = palette.scale_of(model) if model.task == "regression" else None
    for place, answer in enumerate(votes.answers.tolist()):
        colour = scale.colour(answer) if scale else palette.class_colour(answer)
        said = like_answer(model, 0, answer) if scale else model.classes[answer]
        about = escape(f"Tree {place + 1}: {said}")
        pressed = ' aria-pressed="true"' if place == member else ""
        squares.append(
            f'<button data-pick="{place + 1}" title="{about}" aria-label="{about}"{pressed} '
            f'style="background:{colour}">{"" if scale else palette.class_glyph(answer)}</button>'
        )
    tally = f'<div class="te-key">{markup.legend(model)}</div>' if scale else _tally(forest, votes)
    return (
        f'<div class="te-panel"><p>{votes_sentence(forest, votes)}</p>'
        f'<div class="te-votes">{"".join(squares)}</div>'
        f"{markup.note('Each square is one tree. Click it to see why it votes so.')}{tally}</div>"
    )


def _tally(forest: Forest, votes: RowVotes) -> str:
    model = forest.run.model
    counts = np.bincount(votes.answers, minlength=len(model.classes))
    ranked = np.argsort(-votes.shares, kind="stable")[: np.count_nonzero(votes.shares)].tolist()
    rows = [
        (
            markup.class_name(model, code),
            f"{counts[code]:,}",
            _measure(votes.shares[code], percent(votes.shares[code]), palette.class_colour(code)),
        )
        for code in ranked[:LISTED_CLASSES]
    ]
    rule = "takes the highest"
    if model.positive is not None and model.cutoff is not None:
        cutoff = percent(model.cutoff) + (" by weight" if model.is_weighted else "")
        rule = f"applies the cut-off of {cutoff} for {model.classes[model.positive]}"
    why = f"The forest averages the class shares of the leaves that the row reaches, and {rule}."
    head = "Mean share"
    if model.is_weighted:
        head, why = "Weighted share", f"{why} Rows are weighted, so these are not probabilities."
    return markup.table("The vote", ("Class", "Trees", head), rows) + markup.note(why)


def roots_table(forest: Forest, resampled: Floats) -> str:
    """How often each feature is the root: over resamples, and in this forest."""
    in_forest = root_shares(forest.trees)
    ranked = np.lexsort((-in_forest, -resampled))[: np.count_nonzero(resampled + in_forest)]
    if not len(ranked):
        return markup.note("No tree asks a question, so none has a root to compare.")
    columns = [
        [_measure(share, percent(share), colour) for share in shares[ranked[:LISTED_FEATURES]]]
        for shares, colour in ((resampled, HELD_OUT), (in_forest, palette.MUTED))
    ]
    head = f"Root in {RESAMPLES} resamples", "Root in this forest"
    note = "A forest that offers each split only some features varies its roots on purpose."
    table = _paired(forest, "Roots", ranked.tolist(), head, columns)
    return table + markup.note(note) if forest.parameters.max_features < len(resampled) else table


def importance_table(forest: Forest, losses: Floats | None) -> str:
    """Impurity importance beside the score lost by shuffling, if there are test rows."""
    shares = forest.importances
    if not shares.any():
        return markup.note("No tree asks a question, so no feature matters to the forest.")
    lost = np.zeros(len(shares)) if losses is None else losses.mean(axis=1)
    largest = max(float(lost.max()), 1e-300)
    standing = np.maximum(shares / shares.max(), lost / largest)
    ranked = np.argsort(-standing, kind="stable")[: np.count_nonzero(standing)]
    listed = sorted(ranked[:LISTED_FEATURES].tolist(), key=lambda feature: -shares[feature])
    head = ["<b>Impurity importance</b><br>share of all gain, on training rows"]
    columns = [
        [_measure(shares[f] / shares.max(), percent(shares[f]), palette.MUTED) for f in listed]
    ]
    if losses is not None:
        unit, digits = (100, 1) if is_percent(forest.scorer) else (1, 3)
        what = "points of accuracy" if unit == 100 else "R²"
        head.append(f"<b>Permutation importance</b><br>{what} lost by shuffling it, on test rows")
        spread = losses.std(axis=1, ddof=1)
        texts = [f"{lost[f] * unit:z.{digits}f} ± {spread[f] * unit:.{digits}f}" for f in listed]
        texts = [text.replace("-", MINUS) for text in texts]
        bars = zip(lost[listed].clip(0) / largest, texts, strict=True)
        columns.append([_measure(share, text, HELD_OUT, "7em") for share, text in bars])
    return _paired(forest, "Importance", [*listed, *ranked[LISTED_FEATURES:]], head, columns)


def _measure(share: float, text: str, colour: str, width: str = "3em") -> str:
    value = f'<span style="flex-basis:{width}">{escape(text)}</span>'
    return f'<div class="te-measure">{markup.bar([(share, colour)])}{value}</div>'


def _paired(
    forest: Forest, title: str, ranked: list[int], head: Sequence[str], columns: list[list[str]]
) -> str:
    names = [escape(forest.run.model.features[f].name) for f in ranked[:LISTED_FEATURES]]
    table = markup.table(title, ("Feature", *head), zip(names, *columns, strict=True))
    if rest := len(ranked) - len(names):
        table += markup.note(f"Not listed: {counted(rest, 'lesser feature')}.")
    return f'<div class="te-paired">{table}</div>'

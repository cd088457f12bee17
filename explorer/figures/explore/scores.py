"""How well a tree does. Tables are HTML: it paints at once, and reads aloud."""

from functools import partial
from html import escape

import numpy as np

from explorer.arrays import thinned
from explorer.cart.tree import Stop
from explorer.evaluation.choices import Metric
from explorer.evaluation.estimate import Estimate, Score
from explorer.evaluation.metrics import ClassScores, RegressionScores
from explorer.experiments.validate import has_rare_class
from explorer.experiments.wording import (
    MEANINGS,
    estimate_name,
    estimate_text,
    interval_text,
    unseen_text,
)
from explorer.explain.regions import MOST_POINTS
from explorer.figures.common import markup, palette, plots, points
from explorer.figures.common.axes import squeezed_axis
from explorer.number_format import fixed, format_score, percent
from explorer.run import Run
from explorer.text import counted, shortened

ROOMY_CLASSES = 8
"""Past this many, the confusion matrix has small cells and upright labels."""
LISTED_FEATURES = 25
SMALL_GAIN = 0.05
"""A tree that removes less of a guess's error than this, maybe by luck, is no better."""
FEW_LEAVES = 4


def headline(run: Run, also: Metric | None = None) -> str:
    """The score on unseen rows with its interval, beside the training score and the baseline.

    With no test rows it is cross-validated. `also` is shown too; by default, AUC for a rare class.
    """
    scores = run.scores
    if isinstance(scores, ClassScores):
        also = also or ("auc" if has_rare_class(run.study) else "accuracy")
        main: Score = "accuracy"
        others: list[Score] = [] if also == main else [also]
        trained, on = scores.train_accuracy, f"on its {counted(len(run.train), 'training row')}"
    else:
        main, others = "r2", ["mae", "mse" if also == "mse" else "rmse"]
        trained, on = scores.train_r2, "R² on<br>training rows"
    if guesswork := is_guesswork(run):  # The verdict takes the room of a score.
        others = [score for score in others if score != "mae"]
    first, *rest = run.estimates(main, *others)
    tiles = [_main_tile(run, main, first)]
    if scores.held_out or run.deals:
        about = f"The training {MEANINGS[main]}"
        tiles.append(markup.tile(estimate_text(run, main, trained), on, about))
    if isinstance(scores, ClassScores):
        guess = f"by always guessing <q>{escape(run.model.classes[scores.baseline_class])}</q>"
        tiles.append(markup.tile(estimate_text(run, main, first.guess), guess, "The baseline"))
    tiles += map(partial(_other_tile, run), others, rest)
    if guesswork:
        tiles.append(_guesswork_tile(run, trained, first))
    elif _has_one_answer(run):
        said = escape(shortened(run.model.classes[run.model.answers[-1]], 20))
        advice = "a greater depth" if run.settings.class_weight else "balancing the classes"
        tiles.append(_doubt_tile(f"Every leaf says <q>{said}</q>", advice))
    elif _lacks_leaves(run):
        leaves, classes = counted(run.tree.n_leaves, "leaf", "leaves"), len(run.model.classes)
        tiles.append(_doubt_tile(f"Only {leaves} for {classes:,} classes", "a greater depth"))
    return markup.score_tiles("".join(tiles))


def is_guesswork(run: Run) -> bool:
    """Whether a tree's questions gain next to nothing on unseen rows.

    One that ranks rows well does gain, even if a class is too rare for it ever to be the answer.
    """
    if not (run.scores.held_out or run.deals) or run.tree.is_leaf[0]:
        return False
    classifies = run.model.task == "classification"
    (found,) = run.estimates("accuracy" if classifies else "r2")
    guess = max(found.guess, 0)
    if found.low > guess or not found.value - guess < SMALL_GAIN * (1 - guess):
        return False
    return not (classifies and run.estimates("auc")[0].low > 0.5)


def _guesswork_tile(run: Run, trained: float, found: Estimate) -> str:
    how = "No" if found.value <= max(found.guess, 0) else "Hardly"
    overfits = run.tree.n_leaves > FEW_LEAVES and trained > found.high
    advice = "a smaller tree or other features" if overfits else "other features or another target"
    return _doubt_tile(f"{how} better than guessing", advice)


def _has_one_answer(run: Run) -> bool:
    """Whether a tree has questions, and they only change how sure it is of one class."""
    answers = run.model.answers[run.tree.is_leaf]
    return run.model.task == "classification" and len(answers) > 1 and len(set(answers)) == 1


def _lacks_leaves(run: Run) -> bool:
    """Whether the depth limit leaves some of many classes with no leaf to answer them."""
    many = len(run.model.classes) > max(ROOMY_CLASSES, run.tree.n_leaves)
    return many and Stop.MAX_DEPTH in run.tree.stop


def _doubt_tile(verdict: str, advice: str) -> str:
    return f'<div class="te-doubt"><span><strong>{verdict}.</strong><br>Try {advice}.</span></div>'


def _main_tile(run: Run, score: Score, found: Estimate) -> str:
    value, likely = estimate_text(run, score, found.value), interval_text(run, score, found)
    value, label = (value, "correct ") if score == "accuracy" else (f"R² {value}", "")
    detail = likely and f"<br>likely {escape(likely)}"
    about = f"With its 95% interval, the test {MEANINGS[score]}"
    if run.deals:
        label += "in cross-validation"
        about = f"There are no test rows, so {unseen_text(run)} give the {MEANINGS[score]}"
    else:
        label += f"on {unseen_text(run)}"
        if not run.scores.held_out:
            detail, about = "<br>no test rows, so this flatters", f"The training {MEANINGS[score]}"
    if run.weighted_score is not None:
        detail += f"; {escape(estimate_text(run, score, run.weighted_score))} by weight"
    return markup.tile(value, label + detail, about)


def _other_tile(run: Run, score: Score, found: Estimate) -> str:
    value, guess = (estimate_text(run, score, each) for each in (found.value, found.guess))
    how = "the mean " if run.model.task == "regression" else ""
    label = f"{escape(shortened(estimate_name(run, score), 24))}; guessing<br>{how}gives "
    label = "average error<br>(MAE)" if score == "mae" else label + escape(guess)
    likely = interval_text(run, score, found)
    return markup.tile(value, label, f"The {MEANINGS[score]}" + (likely and f". Likely {likely}"))


def confusion_table(run: Run, shares: bool = False, picked: tuple[int, ...] = ()) -> str:
    """Actual against predicted classes. A cell with rows has `data-pick="actual,predicted"`."""
    scores, model = run.scores, run.model
    assert isinstance(scores, ClassScores)
    letters = markup.CELL_LETTERS if len(model.classes) > ROOMY_CLASSES else 40
    names = [markup.class_name(model, code, letters) for code in range(len(model.classes))]
    lines = []
    for actual, counts in enumerate(scores.confusion.tolist()):
        total = sum(counts)
        cells = "".join(
            _confusion_cell(run, (actual, guess), count, total, shares, picked)
            if count
            else "<td>0</td>"
            for guess, count in enumerate(counts)
        )
        lines.append(f'<tr><th scope="row">{names[actual]}</th>{cells}</tr>')
    head = "".join(f'<th scope="col">{name}</th>' for name in names)
    dense = " te-dense" if len(names) > ROOMY_CLASSES else ""
    return markup.scrolling(
        "Confusion matrix",
        f'<table class="te-confusion{dense}"><tr><td></td><th colspan="{len(names)}" '
        f'scope="colgroup">Predicted</th></tr><tr><th scope="col">Actual</th>{head}</tr>'
        f"{''.join(lines)}</table>",
    )


def class_table(run: Run) -> str:
    """Recall, precision and F1 for each class."""
    scores = run.scores
    assert isinstance(scores, ClassScores)
    columns = scores.support, scores.recall, scores.precision, scores.f1
    rows = [
        (
            markup.class_name(run.model, code),
            f"{support:,}",
            escape(percent(recall)),
            escape(percent(precision)),
            fixed(f1, 2),
        )
        for code, (support, recall, precision, f1) in enumerate(zip(*columns, strict=True))
    ]
    head = "Class", "Rows", "Found<br>(recall)", "Right when predicted<br>(precision)", "F1"
    return markup.table("Scores by class", head, rows)


def importance_bars(run: Run) -> str:
    """Each feature's share of the tree's total gain."""
    shares, features = run.tree.importances, run.model.features
    used = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)].tolist()
    if not used:
        return markup.note("The tree asks no question, so no feature matters to it.")
    rows = [
        (
            escape(features[f].name),
            markup.bar([(shares[f] / shares.max(), palette.MUTED)]),
            escape(percent(shares[f])),
        )
        for f in used[:LISTED_FEATURES]
    ]
    rest = ["Each feature's share of all the impurity that the tree's questions remove."]
    if len(used) > LISTED_FEATURES:
        rest.append(f"Not listed: {counted(len(used) - LISTED_FEATURES, 'smaller share')}.")
    if len(used) < len(features):
        rest.append(f"The tree gains nothing from {counted(len(features) - len(used), 'other')}.")
    table = markup.table("Feature importance", ("Feature", "Importance", "Share"), rows)
    return table + markup.note(" ".join(rest))


def predicted_against_actual(run: Run) -> plots.Figure:
    """A regression tree's predictions plotted against the true values."""
    scores, data = run.scores, run.dataset
    assert isinstance(scores, RegressionScores)
    rows = thinned(run.scored_rows, MOST_POINTS)
    axis = squeezed_axis(data.target, data.y)
    ends = axis.plotted(axis.range)
    line = {"color": palette.MUTED, "width": 1, "dash": "dash"}
    dots = points.markers(
        axis.plotted(axis.position(data.y[rows])),
        axis.plotted(axis.position(run.predicted[rows])),
        points.marker_style(run, rows),
        customdata=points.row_facts(run, rows),
        hovertemplate=points.ROW_TOOLTIP + "<extra></extra>",
    )
    caption = "A perfect prediction lies on the dashed line. Each level band of points is one leaf."
    if len(rows) < scores.rows:
        caption += f" Points are a sample: {len(rows):,} of {scores.rows:,} rows."
    if axis.tails:
        caption += " A few far values are squeezed in at the ends."
    r2 = format_score(scores.r2, is_share=False)
    return plots.figure(
        [{"x": ends, "y": ends, "mode": "lines", "line": line, "hoverinfo": "skip"}, dots],
        f"Predicted against actual {data.target.name}; R² is {r2}.",
        caption,
        xaxis=plots.axis(f"Actual {data.target.name}", range=ends, **axis.unit_ticks()),
        yaxis=plots.axis("Predicted", range=ends, **axis.unit_ticks()),
        uirevision=str(ends),
    )


def _confusion_cell(
    run: Run, cell: tuple[int, int], count: int, total: int, shares: bool, picked: tuple[int, ...]
) -> str:
    actual, guess = cell
    colour = palette.class_colour(actual) if actual == guess else palette.MISTAKE
    fill = palette.translucent(colour, 0.16 + 0.32 * count / total)
    classes = run.model.classes
    about = escape(f"{counted(count, 'row')} of {classes[actual]} predicted as {classes[guess]}")
    return (
        f'<td><button data-pick="{actual},{guess}" aria-pressed="{str(cell == picked).lower()}" '
        f'title="{about}" aria-label="{about}" style="background:{fill}">'
        f"{escape(percent(count / total)) if shares else f'{count:,}'}</button></td>"
    )

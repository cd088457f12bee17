"""Why a node asks what it asks, as HTML: in words, as a ranking of features, and as arithmetic."""

import re
from html import escape

import numpy as np

from explorer.cart.edits import place
from explorer.cart.node_rows import NodeRows
from explorer.cart.survey import FeatureSplit
from explorer.cart.ties import ties
from explorer.cart.tree import Stop
from explorer.experiments.stopping import why_a_leaf
from explorer.explain.arithmetic import DIGITS, Arithmetic, Unit, in_unit
from explorer.explain.candidates import Sweep, sweep
from explorer.explain.ranking import Ranking, contest
from explorer.explain.rules import rule_of, rule_text
from explorer.explain.wording import predicate, question
from explorer.figures.common import markup
from explorer.figures.common.sweeps import axis_for, on_axis
from explorer.figures.tree.cards import LISTED_LEVELS
from explorer.number_format import WRITTEN_OUT_BELOW, rounded
from explorer.quantities import squared_text
from explorer.run import Run
from explorer.schema import Condition
from explorer.text import counted, shortened

CURVE_CELLS = 600_000
"""A ranking draws as many features as make this many cells, within the two limits below."""
FEWEST_RANKED, MOST_RANKED = 6, 30
SPARK_WIDTH, SPARK_HEIGHT = 110, 24
RULE_LENGTH = 4
LISTED_RIVALS = 4

_FRACTION = re.compile(r"([\d.]+)/([\d.]+)")


def node_story(run: Run, node: int, ranking: Ranking | None, unit: Unit = "bits") -> str:
    """What happened at a node and why. With no `ranking`, it tells nothing of CART's choice."""
    tree, factor = run.tree, in_unit(run.tree.criterion, unit)
    path, rows = tree.path(node), counted(int(tree.n_node_samples[node]), "training row")
    rule = rule_of(tree, node)
    where = f" where {rule_text(rule, LISTED_LEVELS)}" if 0 < len(rule) <= RULE_LENGTH else ""
    title = f"<b>{place(path).capitalize() if node else 'The root'}</b>: {rows}{escape(where)}"

    winner, said = ranking and ranking.winner, []
    if tree.stop[node] == Stop.BY_HAND:
        said.append("This is a <b>leaf</b> until you choose a question below and use it.")
    elif tree.is_leaf[node]:
        said.append(f"This is a <b>leaf</b> because {escape(why_a_leaf(run, node))}.")
    else:
        who = "You ask" if path in run.forced else "CART asks"
        said.append(f"{who} {_offer(run, tree.condition(node), tree.gain[node] * factor)}.")
    if ranking and winner and winner.condition:
        best = _offer(run, winner.condition, winner.gain * factor)
        if tree.is_leaf[node]:
            said.append(f"CART's best question here would be {best}.")
        elif path in run.forced:
            as_good = ties(tree.gain[node], winner.gain, tree.impurity[node])
            said.append("CART does no better." if as_good else f"CART would ask {best}.")
        else:
            said.append(escape(contest(ranking)))
    return f'<div class="te-panel te-story"><p>{title}</p><p>{" ".join(said)}</p></div>'


def small_curves(node_rows: NodeRows, ranking: Ranking) -> dict[int, str]:
    """For the leading features, their gain curves as small pictures on one scale."""
    count = min(max(CURVE_CELLS // len(node_rows.rows), FEWEST_RANKED), MOST_RANKED)
    return {
        ranked.feature: _spark(sweep(node_rows, ranked.feature), ranking.best_gain)
        for ranked in ranking.splits[:count]
    }


def ranking_table(ranking: Ranking, curves: dict[int, str], chosen: int, factor: float = 1) -> str:
    """The features with `curves`, and the `chosen` one. A row's `data-pick` is its feature."""
    rows = [
        _ranked(ranked, ranking.standing(at), curves.get(ranked.feature, ""), factor, chosen)
        for at, ranked in enumerate(ranking.splits)
        if ranked.feature in curves or ranked.feature == chosen
    ]
    head = "".join(
        f'<th scope="col">{name}</th>'
        for name in ("Each feature's best question", "Gain curve", "Gain", "")
    )
    table = f'<table class="te-table te-ranking"><tr>{head}</tr>{"".join(rows)}</table>'
    if rest := len(ranking.splits) - len(rows):
        table += markup.note(f"And {counted(rest, 'weaker feature')}: choose any below the curve.")
    return markup.scrolling("Features by their best gain", table)


def rival_table(run: Run, ranking: Ranking) -> str:
    """The leading features' best questions, for a reader who cannot try them."""
    rows = [
        (
            escape(question(ranked.condition, LISTED_LEVELS)),
            escape(squared_text(run.model.target, ranked.gain)),
            ranking.standing(at),
        )
        for at, ranked in enumerate(ranking.splits[:LISTED_RIVALS])
        if ranked.condition
    ]
    return markup.table("Rival questions", ("Best questions here", "Gain", "Standing"), rows)


def arithmetic_table(sums: Arithmetic) -> str:
    """The working of a split's gain, line by line."""
    rows = "".join(
        f'<tr><th scope="row">{escape(line.name)}</th>'
        f"<td>{_typeset(line.working)}</td>"
        f"<td>= <b>{rounded(line.result, DIGITS)}</b></td></tr>"
        for line in sums.lines
    )
    notes = "".join(map(markup.note, [f"{sums.formula}.", *sums.notes]))
    return f'<table class="te-table te-sums" aria-label="The arithmetic">{rows}</table>{notes}'


def _typeset(working: str) -> str:
    """Stack the fractions, and keep each on one line with its brackets."""
    fraction = r'<span class="te-fraction"><span>\1</span><i>/</i><span>\2</span></span>'
    return " ".join(
        f'<span class="te-term">{_FRACTION.sub(fraction, term)}</span>' if "/" in term else term
        for term in escape(working).split(" ")
    )


def _offer(run: Run, condition: Condition, gain: float) -> str:
    asks, amount = question(condition, LISTED_LEVELS), squared_text(run.model.target, gain)
    return f"<b>{escape(asks)}</b>, which gains {escape(amount)}"


def _ranked(ranked: FeatureSplit, standing: str, curve: str, factor: float, chosen: int) -> str:
    condition = ranked.condition
    asks = predicate(condition, 2, 20) if condition else "has no allowed split"
    short = shortened(ranked.name, 26, [column.name for column in ranked.stump.columns])
    name = (
        f'<button aria-pressed="{str(ranked.feature == chosen).lower()}" '
        f'title="{escape(ranked.name)} {escape(asks)}" '
        f'data-pick="{ranked.feature}"><b>{escape(short)}</b> {escape(asks)}</button>'
    )
    # If the best may need an exponent, all have one, or it would look the smallest.
    huge = ranked.stump.impurity[0] >= WRITTEN_OUT_BELOW
    gain = (f"{ranked.gain:.3e}" if huge else rounded(ranked.gain * factor)) if condition else ""
    badge = {"best": "★ best", "tie": "★ tie"}.get(standing, standing)
    return (
        f'<tr data-pick="{ranked.feature}"><th scope="row">{name}</th>'
        f"<td>{curve}</td><td>{gain}</td><td>{badge}</td></tr>"
    )


def _spark(line: Sweep, best: float) -> str:
    """A gain curve as a sparkline in SVG."""
    stops, axis = line.stops(), axis_for(line)
    stops = stops[line.allowed[stops]]
    if not len(stops):
        return ""
    across = (on_axis(axis, line.positions[stops]) - axis.low) / (axis.high - axis.low)
    x = (across * (SPARK_WIDTH - 1)).round().astype(np.int64)
    tallest = np.zeros(SPARK_WIDTH)
    np.maximum.at(tallest, x, line.gain[stops] / (best or 1))
    x = np.unique(x)
    y = (SPARK_HEIGHT - 1 - tallest[x] * (SPARK_HEIGHT - 4)).round().astype(np.int64)
    points = " ".join(f"{a},{b}" for a, b in zip(x.tolist(), y.tolist(), strict=True))
    return (
        f'<svg class="te-spark" width="{SPARK_WIDTH}" height="{SPARK_HEIGHT}" aria-hidden="true">'
        f'<path d="M{x[0]},{SPARK_HEIGHT} {points} {x[-1]},{SPARK_HEIGHT}"/>'
        f'<circle cx="{x[y.argmin()]}" cy="{y.min()}" r="2.5"/></svg>'
    )

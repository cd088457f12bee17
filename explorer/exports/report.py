"""One HTML file that loads nothing: the answer on one sheet, then the methods and the detail."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from html import escape
from itertools import accumulate
from pathlib import Path

from plotly.offline import get_plotlyjs

from explorer.experiments.finding import finding
from explorer.experiments.segments import Segments, plain_rules, segments_of
from explorer.experiments.stability import stability
from explorer.exports import rule_html
from explorer.exports.methods import methods
from explorer.exports.pictures import to_svg
from explorer.exports.summary import applied_settings, why_it_stopped
from explorer.figures.common import markup, plots
from explorer.figures.explore import scores
from explorer.figures.explore.trust import calibration_figure, score_table, stability_table
from explorer.figures.regions.figure import bare_regions_figure, regions_figure
from explorer.figures.segments import table as segments_table
from explorer.figures.segments.curves import CURVES_KEY, curve_figures, outcome_sentence
from explorer.figures.tree import cards
from explorer.figures.tree.dot import Heading, render, tree_dot
from explorer.figures.tree.sheet import Sheet, fitted
from explorer.run import Run
from explorer.schema import Notice
from explorer.text import counted, shortened

MOST_RULES = 500
TREE_ROOM = Sheet(538, 390, least_zoom=0.55, most_zoom=0.9)
"""What the rest of the first sheet leaves for the tree."""
TOP_SEGMENTS, SEGMENT_LINES, LINE_LETTERS = 5, 18, 40
"""The first sheet lists up to so many segments, in so many lines of so many letters."""
HOLDS_NO_ROWS = (
    "This report lists none of the table's rows. It holds the names of the file, columns and "
    "categories, thresholds, and counts, ranges and averages, which for a small leaf describe "
    "few rows."
)
HOLDS_ROWS = (
    "This report holds rows of the table: each plotted point has its row number, plotted values "
    "and target, and notes about the data may quote cells."
)
SUMMARY_TOPICS = frozenset(
    {"duplicates", "edits", "holdout", "imbalance", "leak", "left-out", "many-levels", "one-class"}
    | {"filter", "weight"}
)
"""Notices that only sum rows up. Any other may quote a cell or a line."""

_QUESTION = re.compile(r'(?<=\.) [A-Z][^."?]*\?(?= |$)')
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_DRAW = """
for (const plot of document.querySelectorAll(".plot")) {
  const { data, layout } = JSON.parse(plot.dataset.figure);
  Plotly.newPlot(plot, data, layout, { responsive: true, displayModeBar: false });
}
"""


def to_html(
    run: Run,
    include_rows: bool = False,
    trust: bool = False,
    shows: tuple[cards.Extra, ...] = (),
    extra: Mapping[int, str] | None = None,
) -> str:
    """The report. It is made to be sent on, so it plots and quotes rows only if asked.

    `shows` and `extra` add to the tree's cards, as in `pictures.picture`.
    """
    names = (shortened(name, 80) for name in (run.model.target.name, run.dataset.table.name))
    title = escape("Predicting {} from {}".format(*names))
    style = segments_table.STYLE + Path(__file__).with_name("report.css").read_text("utf-8")
    segments = segments_of(run)
    found, look = finding(run, segments), replace(cards.HANDED_IN, shows=shows)
    heading = Heading(top=tuple(segments.leaves[: found.top].tolist()))
    draw = partial(tree_dot, run.model, style=look, heading=heading, extra=extra)
    tree = fitted(draw, run.tree, TREE_ROOM, heading.top)
    answer = [
        f"<h1>{title}</h1>",
        segments_table.finding_html(found.headline, found.detail),
        f'<div class="tree">{_inline(render(tree.dot))}</div>',
        _section("Top segments", segments_table.segments_html(segments, _room_for(segments))),
        _section("How well it tests", _how_well(run) + _warnings(run)),
    ]
    is_folded = len(tree.opened) + 1 < run.tree.n_leaves
    regions = regions_figure(run, legend=True) if include_rows else bare_regions_figure(run)
    parts = [
        f'<div class="answer">{"".join(answer)}</div>',
        _section("Methods", f"<p>{escape(' '.join([methods(run), *why_it_stopped(run)]))}</p>"),
        markup.note(HOLDS_ROWS if include_rows else HOLDS_NO_ROWS),
        _notices(run, include_rows),
        _whole_tree(to_svg(run.model, shows=shows, extra=extra)) if is_folded else "",
        _section("Decision regions", _plot(regions)),
        _scores(run, include_rows),
        _trust(run, resample=trust),
        _class_of_interest(run),
        _section("Rules", rule_html.rules_html(run, MOST_RULES), "long"),
        _settings(run),
    ]
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{markup.STYLE}{rule_html.STYLE}{style}</style></head>\n<body><main>\n"
        + "\n".join(parts)
        + f"\n</main><script>{get_plotlyjs()}</script>\n<script>{_DRAW}</script></body></html>\n"
    )


def _section(title: str, content: str, style: str = "") -> str:
    return f'<section class="{style}"><h2>{title}</h2>{content}</section>'


def _columns(parts: dict[str, str]) -> str:
    boxes = "".join(f"<section><h3>{title}</h3>{part}</section>" for title, part in parts.items())
    return f'<div class="columns">{boxes}</div>'


def _plot(figure: plots.Figure) -> str:
    meta = figure["layout"]["meta"]
    return (
        f'<div class="plot" role="img" aria-label="{escape(meta["alt"])}" '
        f'data-figure="{escape(plots.to_json(figure))}"></div>{markup.note(meta["caption"])}'
    )


def _notices(run: Run, include_rows: bool) -> str:
    shown = [notice for notice in run.notices if include_rows or notice.topic in SUMMARY_TOPICS]
    items = "".join(
        f"<li>{'<b>Warning:</b> ' if notice.warning else ''}{escape(_statement(notice))}</li>"
        for notice in shown
    )
    if withheld := len(run.notices) - len(shown):
        notes = counted(withheld, "note")
        items += f"<li>Left out, so as to quote no cell: {notes} on how the file was read.</li>"
    return items and _section("About the data", f"<ul>{items}</ul>")


def _statement(notice: Notice) -> str:
    """A notice less the questions that it asks in the app, which a reader cannot answer."""
    return _QUESTION.sub("", notice.text)


def _how_well(run: Run) -> str:
    """The headline scores, and a sentence if the main one does not clearly beat guessing."""
    classifies = run.model.task == "classification"
    (found,) = run.estimates("accuracy" if classifies else "r2")
    tiles = scores.headline(run, "auc" if classifies else None)
    if found.low > found.guess or scores.is_guesswork(run):  # The headline then says so.
        return tiles
    doubt = "Its predictions are not clearly better than always giving the same answer."
    if classifies and run.estimates("auc")[0].low > 0.5:
        doubt = (
            "It is not clearly right more often than always giving the same answer, though it "
            "ranks rows better than chance."
        )
    return f"{tiles}<p>{doubt}</p>"


def _warnings(run: Run) -> str:
    """A pointer to the warnings, which a score must not be read without. A leak is named."""
    warnings = [notice for notice in run.notices if notice.warning]
    leaks = [shortened(_statement(notice), 240) for notice in warnings if notice.topic == "leak"]
    if not warnings:
        return ""
    more = f"“About the data” has {counted(len(warnings), 'warning')}."
    return markup.note(" ".join([*leaks[:1], more]))


def _room_for(segments: Segments) -> int:
    """How many segments the first sheet has room for."""
    rules = plain_rules(segments.model, segments.leaves[:TOP_SEGMENTS], markup.PANEL_LEVELS)
    lines = accumulate(max(2, math.ceil(len(rule) / LINE_LETTERS)) for rule in rules)
    return max(1, sum(total <= SEGMENT_LINES for total in lines))


def _inline(svg: bytes) -> str:
    return svg[svg.index(b"<svg") :].decode()


def _whole_tree(svg: bytes) -> str:
    switch = '<input type="checkbox" id="fit"> <label for="fit">Fit to the page</label>'
    return _section("The whole tree", switch + markup.scrolling("The tree", _inline(svg)), "whole")


def _scores(run: Run, include_rows: bool) -> str:
    parts = {}
    if run.model.task == "classification":
        parts = {
            "Confusion matrix": scores.confusion_table(run),
            "By class": scores.class_table(run),
        }
    elif include_rows:
        parts = {"Predicted against actual": _plot(scores.predicted_against_actual(run))}
    return _section("Scores", _columns(parts | {"Features": scores.importance_bars(run)}))


def _trust(run: Run, resample: bool) -> str:
    parts = {
        "Scores with intervals": score_table(run),
        "Calibration": _plot(calibration_figure(run)),
    }
    stable = stability_table(run, stability(run)) if resample else ""
    return _section("How far to trust it", _columns(parts) + stable)


def _class_of_interest(run: Run) -> str:
    if run.model.positive is None:
        return ""
    content = f"<p>{escape(outcome_sentence(run))}</p>"
    if figures := curve_figures(run):
        content += _columns({title: _plot(figure) for title, figure in figures.items()})
        content += markup.note(CURVES_KEY)
    return _section("The class of interest", content)


def _settings(run: Run) -> str:
    rows = [(name, escape(value)) for name, value in applied_settings(run).items()]
    return _section("Settings", markup.table("Settings", ("Setting", "Value"), rows), "settings")

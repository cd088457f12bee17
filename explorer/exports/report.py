"""One HTML page with the tree, regions, scores, rules and settings. It loads nothing."""

from html import escape
from pathlib import Path

from plotly.offline import get_plotlyjs

from explorer.experiments.stability import stability
from explorer.exports import rule_html
from explorer.exports.pictures import to_svg
from explorer.exports.summary import applied_settings, description, why_it_stopped
from explorer.figures.common import markup, plots
from explorer.figures.explore import scores
from explorer.figures.explore.trust import calibration_figure, score_table, stability_table
from explorer.figures.regions.figure import bare_regions_figure, regions_figure
from explorer.figures.segments.curves import CURVES_KEY, curve_figures, outcome_sentence
from explorer.run import Run
from explorer.text import counted

MOST_RULES = 500
FITTING_LEAVES = 10
"""Up to this many leaves, the whole tree is legible at the width of the page."""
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
)
"""Notices that only sum rows up. Any other may quote a cell or a line."""

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_DRAW = """
for (const plot of document.querySelectorAll(".plot")) {
  const { data, layout } = JSON.parse(plot.dataset.figure);
  Plotly.newPlot(plot, data, layout, { responsive: true, displayModeBar: false });
}
"""


def to_html(run: Run, include_rows: bool = False, trust: bool = False) -> str:
    """The report. It is made to be sent on, so it plots and quotes rows only if asked."""
    title = escape(f"Predicting {run.model.target.name} from {run.dataset.table.name}")
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    regions = regions_figure(run, legend=True) if include_rows else bare_regions_figure(run)
    parts = [
        f"<h1>{title}</h1>",
        f"<p>{escape(' '.join(description(run) + why_it_stopped(run)))}</p>",
        scores.headline(run),
        markup.note(HOLDS_ROWS if include_rows else HOLDS_NO_ROWS),
        _notices(run, include_rows),
        _tree(run),
        _section("Decision regions", _plot(regions)),
        _scores(run, include_rows),
        _trust(run, resample=trust),
        _class_of_interest(run),
        _section("Rules", rule_html.rules_html(run, MOST_RULES)),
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
        f"<li>{'<b>Warning:</b> ' if notice.warning else ''}{escape(notice.text)}</li>"
        for notice in shown
    )
    if withheld := len(run.notices) - len(shown):
        notes = counted(withheld, "note")
        items += f"<li>Left out, so as to quote no cell: {notes} on how the file was read.</li>"
    return items and _section("About the data", f"<ul>{items}</ul>")


def _tree(run: Run) -> str:
    svg = to_svg(run.model).decode()
    checked = " checked" if run.tree.n_leaves <= FITTING_LEAVES else ""
    switch = f'<input type="checkbox" id="fit"{checked}> <label for="fit">Fit to the page</label>'
    return _section("Tree", switch + markup.scrolling("The tree", svg[svg.index("<svg") :]), "tree")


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

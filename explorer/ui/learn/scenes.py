"""The live figures of a step, by the name that its text gives them. All are other pages' own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape

import numpy as np
import streamlit as st

from explorer.experiments.compare import Comparison
from explorer.explain.arithmetic import arithmetic
from explorer.exports.row_table import as_read
from explorer.figures.common import markup
from explorer.figures.common.palette import class_glyph
from explorer.figures.compare import summary
from explorer.figures.compare.gain_curves import impurity_curves, rival_gains
from explorer.figures.forest.panels import forest_headline
from explorer.figures.learn.mix import mix_panel, mixed_node
from explorer.figures.regions.figure import regions_figure
from explorer.figures.splits import reasons
from explorer.schema import Criterion
from explorer.settings import SETTINGS, Settings, parse
from explorer.tables.shapes import CLASS_NAMES
from explorer.ui.compare.views import difference_view, side_tree, sizes_view, summary_view
from explorer.ui.components import follow, html_view, plane_view, plot_view
from explorer.ui.components.splits import growth_view
from explorer.ui.forest.growing import TREE_COUNTS, forest_of
from explorer.ui.forest.views import instability_view, tree_count_view
from explorer.ui.learn.catalogue import Step
from explorer.ui.learn.facts import Facts
from explorer.ui.predict.one_row import one_row
from explorer.ui.session import current, state
from explorer.ui.session.options import MOST_OF_A_CLASS, ForestView, Mix
from explorer.ui.splits import building
from explorer.ui.splits.multiway import multiway_view
from explorer.ui.splits.node import survey_selected_node
from explorer.ui.splits.views import arithmetic_view, trial_view
from explorer.ui.tune.views import depth_view, pruning_view
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.regions import TREE
from explorer.ui.widgets.settings import number_widget
from explorer.ui.widgets.views import headline, node_panel, selectable_tree

SHOWN_ROWS = 10


def show_scene(step: Step) -> Facts:
    """Draw the step's sliders and figures, and return what can be said about them."""
    if step.sliders:
        with st.container(horizontal=True, gap="large", key="lesson_sliders"):
            for name, written in step.sliders.items():
                _slider(name, [parse(Settings, name, stop) for stop in written])
    facts = Facts(step, current.run())
    return SCENES[step.scene](facts) or facts


def _slider(name: str, usual: list[int | None]) -> None:
    widget, arguments = number_widget(SETTINGS[name], getattr(state.settings(), name), usual)
    bind(widget, SETTINGS[name].title, name, key=f"lesson.{name}", width=320, **arguments)


def _tree(less: int, hidden: bool = False, whole: bool = True) -> None:
    """Draw the tree as tall as the window, `less` so many pixels."""
    follow(
        selectable_tree,
        TREE,
        hidden={"impurity"} if hidden else (),
        height=f"clamp(250px, 100vh - {less}px, 640px)",
        whole=whole,
    )


def _table(facts: Facts, rows: int = SHOWN_ROWS) -> None:
    table = facts.run.dataset.table
    spread = np.linspace(0, len(table.frame) - 1, rows).astype(np.int64)
    frame = as_read(table, spread, list(table.frame.columns))
    frame = frame.map(lambda cell: f"{cell:g}" if isinstance(cell, float) else str(cell))
    cells = ([escape(cell) for cell in row] for row in frame.itertuples(index=False))
    html = markup.table(f"{rows} rows of the table", list(map(escape, frame.columns)), cells)
    html_view(f'<div class="te-panel te-rows">{html}</div>', "rows")


def _tree_and_table(facts: Facts) -> None:
    _tree(335, hidden=True)
    _table(facts, 4)


def _tree_and_rule(facts: Facts, hidden: bool = True) -> None:
    _tree(270, hidden)
    if current.selected_node(facts.run):
        follow(node_panel)


def _scored_tree(facts: Facts) -> None:
    follow(headline, "headline")
    _tree(290, hidden=True, whole=False)


def _mix(classes: int, criteria: tuple[Criterion, ...], facts: Facts) -> Facts:
    with st.container(horizontal=True, gap="large", key="lesson_sliders"):
        counts = tuple(
            bind(
                st.slider,
                f"Rows of class {name} {class_glyph(code)}",
                f"class_{name.lower()}",
                Mix,
                min_value=int(code == 0),
                max_value=MOST_OF_A_CLASS,
                width=250,
            )
            for code, name in enumerate(CLASS_NAMES[:classes])
        )
    html_view(mix_panel(counts, criteria), "mix")
    for criterion in criteria if classes > 2 else criteria[-1:]:
        sums = arithmetic(mixed_node(counts, criterion))
        html_view(reasons.arithmetic_table(sums), f"mix_{criterion}")
    if classes == 2:
        curves = impurity_curves(counts[0] / sum(counts), CLASS_NAMES[0])
        curves["data"] = curves["data"][: len(criteria)]
        curves["layout"]["meta"]["caption"] = "The upright line marks this node's mix."
        plot_view(curves, "mix_curves", height="clamp(240px, 100vh - 420px, 480px)")
    return replace(facts, counts=counts)


def _threshold(facts: Facts) -> None:
    at = survey_selected_node(facts.run, hidden=True)
    trial_view(at)
    arithmetic_view(at)


def _trial(facts: Facts) -> None:
    table, handle = st.columns([3, 7])
    with table:
        _table(facts)
    with handle.container(gap="xsmall"):
        _threshold(facts)


def _build(facts: Facts) -> None:
    at = survey_selected_node(facts.run, hidden=True)
    left, right = st.columns([3, 4])
    with left.container(gap="xsmall"):
        _tree(380)
        building.scoreboard(facts.run, hidden=True)
    with right.container(gap="xsmall"):
        html_view(reasons.node_story(at.run, at.node, None), "story")
        building.split_editor(at)


def _multiway(facts: Facts) -> None:
    multiway_view(survey_selected_node(facts.run, hidden=False))
    _table(facts, len(facts.run.train))


def _growth(facts: Facts) -> None:
    growth_view(facts.run, current.plane(facts.run, (0, 1)), "growth")


def _both_criteria() -> Comparison:
    return Comparison(current.run(), current.run(replace(state.settings(), criterion="entropy")))


def _two_trees(height: int, whole: bool) -> Comparison:
    follow(summary_view, _both_criteria)
    for side, column in enumerate(st.columns(2)):
        with column.container(gap="xxsmall"):
            follow(side_tree, _both_criteria, side, selectable=False, height=height, whole=whole)
    return _both_criteria()


def _alike(facts: Facts) -> None:
    _two_trees(400, whole=True)


def _divergence(facts: Facts) -> None:
    pair = _two_trees(250, whole=False)
    gains = rival_gains(pair, 0, summary.names_of(pair))
    assert gains
    plot_view(gains, "rival_gains", height=240)


def _verdict(facts: Facts) -> None:
    follow(sizes_view, _both_criteria)
    st.space("small")
    difference_view(facts.pair())


def _plane() -> None:
    height = "clamp(280px, 100vh - 330px, 600px)"
    plane_view(regions_figure(current.run()), "regions", height=height)


def _regions(facts: Facts) -> None:
    follow(headline, "headline")
    left, right = st.columns(2)
    with left:
        follow(_plane)
    with right:
        _tree(330, hidden=True, whole=False)


def _instability(facts: Facts) -> Facts:
    grown = forest_of(facts.run)
    instability_view(grown)
    return replace(facts, forest=grown)


def _forest(facts: Facts) -> Facts:
    counts = stops(TREE_COUNTS, state.options(ForestView).n_estimators)
    with st.container(key="lesson_sliders"):
        bind(
            st.select_slider,
            "Trees",
            "n_estimators",
            ForestView,
            options=counts,
            width=320,
        )
    grown = forest_of(facts.run)
    html_view(forest_headline(grown), "forest_scores")
    tree_count_view(grown)
    return replace(facts, forest=grown)


SCENES: dict[str, Callable[[Facts], Facts | None]] = {
    "tree and table": _tree_and_table,
    "tree and rule": _tree_and_rule,
    "impure tree": partial(_tree_and_rule, hidden=False),
    "scored tree": _scored_tree,
    "gini mix": partial(_mix, 2, ("gini",)),
    "entropy mix": partial(_mix, 2, ("gini", "entropy")),
    "three classes": partial(_mix, 3, ("gini", "entropy")),
    "threshold": _threshold,
    "trial": _trial,
    "build": _build,
    "growth": _growth,
    "multiway": _multiway,
    "two trees": _alike,
    "divergence": _divergence,
    "verdict": _verdict,
    "depths": lambda facts: depth_view(facts.run, facts.validation),
    "pruning": lambda facts: pruning_view(facts.run, facts.validation),
    "one row": lambda facts: one_row(facts.run.model, facts.run),
    "regions": _regions,
    "instability": _instability,
    "forest": _forest,
}

"""The Compare page's parts: choosing the second tree, and what follows from the pair."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from explorer.cart.edits import place
from explorer.experiments import compare
from explorer.experiments.compare import Comparison
from explorer.experiments.wording import SETTING_NAMES
from explorer.figures.common.plots import to_json
from explorer.figures.compare import gain_curves, summary
from explorer.run import Run
from explorer.schema import ExplorerError, Notice
from explorer.settings import Settings, option
from explorer.tables.samples import SAMPLES
from explorer.text import counted
from explorer.ui.components import html_view, plot_view
from explorer.ui.session import current, exercise, state
from explorer.ui.session.cache import remember
from explorer.ui.shell.sidebar import DEPTHS, ROW_COUNTS
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import literal, show_notices
from explorer.ui.widgets.progress import worked_out

EITHER_OR = ("criterion", "class_weight", "merge_leaves", "edits")
"""B needs no control for these: it takes the choice that A does not, or no edits."""
LISTED_DIVERGENCES = 30
CHECKED_AT_ONCE = 3_000_000
"""With more training cells than this, cross-validation waits to be asked for."""


@dataclass(frozen=True)
class CompareView:
    versus: tuple[tuple[str, str], ...] = option(
        (), "the settings in which the second tree differs, as names and values"
    )


def chosen_pair(run: Run) -> Comparison:
    """Draw the controls for tree B. Tree A is the sidebar's."""
    usable = [name for name in compare.COMPARABLE if _applies(run, name)]
    linked = dict(state.options(CompareView).versus)
    problems = compare.changed(run.settings, linked.items())[1]
    changes = {name: value for name, value in linked.items() if name in usable}
    changes = changes or dict(compare.usual_changes(run))
    changes |= dict(compare.suggestion(run, name) for name in EITHER_OR if name in changes)
    other = compare.changed(state.settings(), changes.items())[0]

    def keep(names: tuple[str, ...]) -> None:
        kept = [(n, changes[n]) if n in changes else compare.suggestion(run, n) for n in names]
        state.change(CompareView, versus=tuple(kept))

    def put(name: str, value: object) -> None:
        changed = changes | dict([compare.change(name, value)])
        state.change(CompareView, versus=tuple(changed.items()))

    bind(
        st.multiselect,
        "Tree A has the sidebar's settings. Tree B differs in",
        "versus",
        CompareView,
        shown=tuple(changes),
        on_change=keep,
        options=usable,
        format_func=lambda name: SETTING_NAMES[name].capitalize(),
        select_all=False,
        width=350,
    )
    for name in changes:
        if name not in EITHER_OR:
            widget, look = _control(name, getattr(other, name))
            bind(
                widget,
                f"B: {SETTING_NAMES[name]}",
                "versus",
                CompareView,
                key=f"versus.{name}",
                shown=getattr(other, name),
                on_change=partial(put, name),
                width=160,
                **look,
            )
    show_notices(Notice(problem, warning=True) for problem in problems)
    return Comparison(run, current.run(other))


def offer_a_difference(pair: Comparison) -> None:
    """Buttons that lead from two identical trees to two that differ."""
    depth = remember(
        pair.a, ("differs at", pair.b.settings), lambda: compare.depth_that_differs(pair)
    )
    offer = compare.WHERE_CRITERIA_DIFFER
    if depth is not None and not exercise.hides("max_depth"):
        label = f"Set max depth to {depth}, where they differ"
        st.button(label, type="primary", on_click=state.change, kwargs={"max_depth": depth})
    if state.options(exercise.Exercise).hide_controls:
        return
    sample = f"{SAMPLES[offer.dataset].title} at depth {offer.max_depth}"
    st.button(
        literal(f"See Gini and entropy differ: {sample}"),
        type="primary" if depth is None else "secondary",
        on_click=_open,
        args=(offer,),
    )


def chosen_divergence(pair: Comparison) -> int:
    """The parting that the selected node is at or below, or else the one with most rows."""
    selected = state.options(state.Selection).node
    for step in pair.a.tree.lineage(_nearest(pair.a, selected)):
        if len(found := np.flatnonzero(pair.divergences.a == step)):
            return int(found[0])
    return 0


def node_in(run: Run) -> int:
    return _nearest(run, state.options(state.Selection).node)


def divergence_view(pair: Comparison, names: tuple[str, str]) -> None:
    which, tree = chosen_divergence(pair), pair.a.tree
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Why they part", anchor=False, width="stretch")
        if len(pair.divergences) > 1:
            nodes = [*pair.divergences.a[:LISTED_DIVERGENCES], pair.divergences.a[which]]
            rows = {tree.path(node): counted(tree.n_node_samples[node], "row") for node in nodes}
            bind(
                st.selectbox,
                "Node",
                "node",
                state.Selection,
                shown=tree.path(nodes[-1]),
                on_change=state.select,
                options=list(rows),
                format_func=lambda path: f"{place(path)} ({rows[path]})",
                label_visibility="collapsed",
                width=320,
            )
    key = "cause", pair.b.settings, which
    cause = remember(pair.a, key, lambda: compare.cause_of(pair, which))
    html_view(summary.divergence_story(pair, which, cause), "parting")
    gains = remember(
        pair.a,
        ("rival gains", pair.b.settings, which),
        lambda: (
            to_json(figure) if (figure := gain_curves.rival_gains(pair, which, names)) else None
        ),
    )
    by_criterion = "criterion" in cause.settings
    left, right = st.columns([3, 2]) if by_criterion else (st.container(), st.container())
    with left:
        if gains:
            plot_view(gains, "rival_gains", height=290)
    with right:
        if by_criterion:
            curves = gain_curves.node_impurity_curves(pair.a, int(pair.divergences.a[which]))
            plot_view(curves, "impurity_curves", height=290)


def difference_view(pair: Comparison) -> None:
    large = pair.a.study.training.X.size > CHECKED_AT_ONCE
    if large and not st.toggle("Cross-validate, to see if the gap is more than noise"):
        return
    try:
        difference = worked_out(
            pair.a,
            ("difference", pair.b.settings),
            "Cross-validating",
            lambda report: compare.cross_validated(pair, report),
        )
    except ExplorerError as error:
        st.caption(literal(str(error)))
    else:
        html_view(summary.difference_panel(pair, difference), "difference")


def _nearest(run: Run, path: str) -> int:
    """The node with this path, or the last one on the way to it."""
    node = 0
    for step in path:
        if run.tree.is_leaf[node]:
            break
        node = node + 1 if step == "L" else int(run.tree.children_right[node])
    return node


def _applies(run: Run, name: str) -> bool:
    classifying = run.model.task == "classification"
    needs = {
        "criterion": classifying,
        "class_weight": classifying,
        "cutoff": run.model.positive is not None,
        "edits": bool(run.settings.edits),
    }
    return needs.get(name, True)


def _control(name: str, value: Any) -> tuple[Any, dict[str, Any]]:
    """The widget for one of B's settings, and its arguments."""
    sliders = {
        "max_depth": DEPTHS,
        "min_samples_split": ROW_COUNTS[1:],
        "min_samples_leaf": ROW_COUNTS,
    }
    if name in sliders:
        spelt = {"format_func": lambda stop: "No limit" if stop is None else str(stop)}
        return st.select_slider, {"options": stops(sliders[name], value)} | spelt
    if name == "max_leaf_nodes":
        return st.number_input, {"min_value": 2, "value": None, "placeholder": "No limit"}
    small = {"min_value": 0.0, "step": 0.005, "format": "%g"}
    if name == "cutoff":
        return st.number_input, small | {"max_value": 1.0, "step": 0.05, "value": None}
    return st.number_input, small | {"required": True}


def _open(settings: Settings) -> None:
    state.change(**vars(settings))
    state.change(CompareView, versus=())
    state.select()

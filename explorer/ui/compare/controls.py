"""The controls that choose the second tree."""

from functools import partial

import streamlit as st

from explorer.experiments import compare
from explorer.experiments.compare import Comparison
from explorer.run import Run
from explorer.schema import Notice, criteria_for
from explorer.settings import SETTINGS, Settings, encode
from explorer.tables.samples import SAMPLES
from explorer.ui.session import current, exercise, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import CompareView, Exercise
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import escape_markdown, show_notices
from explorer.ui.widgets.settings import number_widget

EITHER_OR = [name for name in compare.COMPARABLE if SETTINGS[name].type not in (int, float)]
"""B needs no control for these: it takes the choice that A does not, or no edits."""


def chosen_pair(run: Run) -> Comparison:
    """Draw the controls for tree B, and return it paired with tree A, the sidebar's."""
    usable = [name for name in compare.COMPARABLE if _applies(run, name)]
    problems = compare.changed(run.settings, state.options(CompareView).versus or ())[1]
    changes = _changes(run)
    other = compare.changed(state.settings(), changes.items())[0]

    def keep(names: tuple[str, ...]) -> None:
        now = _changes(run)
        kept = [
            (name, now[name]) if name in now else compare.suggestion(run, name) for name in names
        ]
        state.change(CompareView, versus=tuple(kept))

    def put(name: str, value: object) -> None:
        changed = _changes(run) | {name: encode(value)}
        state.change(CompareView, versus=tuple(changed.items()))

    bind(
        st.multiselect,
        "Tree A has the sidebar's settings. Tree B differs in",
        "versus",
        CompareView,
        shown=tuple(changes),
        on_change=keep,
        options=usable,
        format_func=lambda name: SETTINGS[name].label.capitalize(),
        select_all=False,
        placeholder="Nothing yet: choose a setting",
        width=350,
    )
    for name in changes:
        if name not in EITHER_OR:
            widget, look = number_widget(SETTINGS[name], getattr(other, name))
            bind(
                widget,
                f"B: {SETTINGS[name].label}",
                "versus",
                CompareView,
                key=f"versus.{name}",
                on_change=partial(put, name),
                width=160,
                **look,
            )
    show_notices(Notice(problem, warning=True) for problem in problems)
    return current_pair()


def current_pair() -> Comparison:
    """Trees A and B, as the controls have them."""
    run = current.run()
    return Comparison(run, current.run(compare.changed(state.settings(), _changes(run).items())[0]))


def offer_a_difference(pair: Comparison) -> None:
    """Draw buttons that lead from two identical trees to two that differ."""
    depth = remember(
        pair.a, ("differs at", pair.b.settings), lambda: compare.depth_that_differs(pair)
    )
    offer = compare.WHERE_CRITERIA_DIFFER
    if depth is not None and not exercise.hides("max_depth"):
        label = f"Set max depth to {depth}, where they differ"
        st.button(label, type="primary", on_click=state.change, kwargs={"max_depth": depth})
    if state.options(Exercise).hide_controls:
        return
    sample = f"{SAMPLES[offer.dataset].title} at depth {offer.max_depth}"
    st.button(
        escape_markdown(f"See Gini and entropy differ: {sample}"),
        type="primary" if depth is None else "secondary",
        on_click=_open,
        args=(offer,),
    )


def _changes(run: Run) -> dict[str, str]:
    """The settings in which B differs: the usual ones, unless others or none have been chosen."""
    versus = state.options(CompareView).versus
    changes = {
        n: value for n, value in versus or () if n in compare.COMPARABLE and _applies(run, n)
    }
    if not changes and versus != ():
        changes = dict(compare.usual_changes(run))
    return changes | dict(compare.suggestion(run, name) for name in EITHER_OR if name in changes)


def _applies(run: Run, name: str) -> bool:
    needs = {
        "criterion": len(criteria_for(run.model.task)) > 1,
        "cutoff": run.model.positive is not None,
        "edits": bool(run.settings.edits),
    }
    return needs.get(name, SETTINGS[name].applies_to(run.model.task))


def _open(settings: Settings) -> None:
    state.change(**vars(settings))
    state.change(CompareView, versus=None)
    state.select()

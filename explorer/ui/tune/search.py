"""The choice of score and folds, and the search behind "Find a good tree"."""

from dataclasses import replace
from typing import Any

import streamlit as st

from explorer.evaluation.choices import METRIC_NAMES, METRICS, Validation
from explorer.evaluation.folds import USUAL_FOLDS
from explorer.experiments import tune
from explorer.experiments.tune import Search
from explorer.experiments.wording import choices_text, score_text
from explorer.run import Run
from explorer.schema import criteria_for
from explorer.settings import NO_LIMITS, Settings
from explorer.ui.session import state
from explorer.ui.session.options import TuneView
from explorer.ui.tune.choosing import applicable
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.progress import remember_with_progress

FOUND = "tune.found"
FOLD_COUNTS = (2, 3, 5, 10)


def validation_controls(run: Run) -> Validation:
    """Draw the choice of score and folds, and return the one that applies.

    A score that suits another task is set aside, not lost.
    """
    chosen, suitable = state.options(Validation), METRICS[run.model.task]
    validation = replace(chosen, score=chosen.score if chosen.score in suitable else suitable[0])
    look: dict[str, Any] = {"label_visibility": "collapsed"}
    named: dict[str, Any] = {
        "options": suitable,
        "format_func": lambda score: f"Score: {METRIC_NAMES[score]}",
    }
    bind(
        st.selectbox,
        "Score",
        "score",
        Validation,
        shown=validation.score,
        width=215,
        **look | named,
    )
    count = validation.folds or USUAL_FOLDS
    counts: dict[str, Any] = {
        "options": stops(FOLD_COUNTS, count),
        "format_func": lambda folds: f"{folds} folds",
    }
    bind(st.selectbox, "Folds", "folds", Validation, shown=count, width=105, **look | counts)
    return validation


def find_a_good_tree(run: Run, validation: Validation) -> None:
    """Search the heat map with no other limit in force, apply its choice and open it."""
    free = replace(run.settings, **NO_LIMITS)
    found = heat_map_search(run, free, validation, "Searching for a good tree")
    scores = found.scores
    choices = found.choices(scores.simplest)
    state.change(**NO_LIMITS | applicable(choices))
    chosen, best = (
        score_text(scores.scorer, scores.mean[c]) for c in (scores.simplest, scores.best)
    )
    why = "the best" if chosen == best else f"within one standard error of the best, {best}"
    text = (
        f"Chose {choices_text(choices)} from {len(scores.test)} settings. "
        f"It cross-validates at {chosen}: {why}."
    )
    state.visit().search_result = state.settings(), validation, text
    state.change(TuneView, tune="heat-map")
    st.rerun()


def finding(validation: Validation) -> None:
    """Say what the last search chose, while that is in use; or else what one would do."""
    settings, checked, text = state.visit().search_result or (None, None, "")
    if (settings, checked) == (state.settings(), validation):
        st.markdown(f":green[:material/check_circle:] {escape_markdown(text)}")
    else:
        st.caption(
            "Tries every cell of the heat map, and uses the simplest tree whose score "
            "is within one standard error (the usual noise) of the best.",
        )


def heat_map_search(run: Run, settings: Settings, validation: Validation, doing: str) -> Search:
    """Cross-validate max depth against the chosen size limit, under a progress bar."""
    size_limit = state.options(TuneView).size_limit
    varied: dict[str, Any] = {name: NO_LIMITS[name] for name in ("max_depth", size_limit)}
    fixed = replace(settings, criterion=criteria_for(run.model.task)[0], **varied)
    return remember_with_progress(
        run.study,
        ("map", size_limit, fixed, validation),
        doing,
        lambda report: tune.settings_map(run.study, fixed, size_limit, validation, report),
    )

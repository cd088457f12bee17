"""The choice of score and folds, and the search behind "Find a good tree"."""

from dataclasses import replace
from typing import Any

import streamlit as st

from explorer.evaluation.choices import METRIC_NAMES, METRICS, Validation
from explorer.evaluation.folds import USUAL_FOLDS
from explorer.experiments import tune
from explorer.experiments.recommend import cutoff_to_flag, search_sizes
from explorer.experiments.tune import Search
from explorer.experiments.validate import tuning_score
from explorer.run import Run
from explorer.schema import ExplorerError, criteria_for
from explorer.settings import NO_LIMITS, Settings
from explorer.text import shortened
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import TuneView
from explorer.ui.tune.choosing import applicable
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.progress import late_progress, remember_with_progress

FOUND = "tune.found"
FOLD_COUNTS = (2, 3, 5, 10)


def validation_of(run: Run) -> Validation:
    """The score and folds that apply. A score that suits another task is set aside, not lost."""
    chosen = state.options(Validation)
    suits = chosen.score in METRICS[run.model.task]
    return chosen if suits else replace(chosen, score=tuning_score(run.study))


def validation_controls(run: Run, validation: Validation) -> None:
    """Draw the choice of score and folds."""
    look: dict[str, Any] = {"label_visibility": "collapsed"}
    named: dict[str, Any] = {
        "options": METRICS[run.model.task],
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


def find_a_good_tree() -> None:
    """Search with no limit in force, and apply and open the choice if it beats guessing."""
    try:
        run = current.run()
        validation, size_limit = validation_of(run), state.options(TuneView).size_limit
        free = _map_settings(run, replace(run.settings, **NO_LIMITS))
        with late_progress("Searching for a good tree") as report:
            found = remember(
                run.study,
                ("good tree", size_limit, free, validation),
                lambda: search_sizes(
                    run.study, free, tune.usual_axes(run.study, size_limit), validation, report
                ),
            )
    except ExplorerError:
        return  # The page is about to meet the same error, and shows it beside its remedy.
    remember(run.study, ("map", size_limit, free, validation), lambda: found.grid)
    changes, tab = {}, "heat-map"
    if found.chosen is not None:
        changes = NO_LIMITS | applicable(found.choices(found.chosen))
        tab = tab if found.chosen < len(found.grid.scores.test) else "leaves"
    current.derived()[FOUND] = replace(state.settings(), **changes), validation, found
    state.change(**changes)
    state.change(TuneView, tune=tab)


def finding(run: Run, validation: Validation) -> None:
    """Say what the last search chose, while that is in use; or else what one would do."""
    settings, checked, found = current.derived().get(FOUND, (None, None, None))
    if found is None or (settings, checked) != (state.settings(), validation):
        st.caption(
            "Tries depths, node sizes and numbers of leaves, and uses the simplest tree that "
            "scores within one standard error (the usual noise) of the best.",
        )
        return
    if found.chosen is None:
        text = escape_markdown(f"Your tree is unchanged. {found.verdict()}")
        st.markdown(f":orange[:material/warning:] {text}")
        return
    text, cutoff = found.verdict(), cutoff_to_flag(run)
    if cutoff is not None:
        name = run.model.classes[run.model.interest or 0]
        text += f' It ranks rows, but never predicts "{shortened(name, 30)}" without a cut-off.'
    st.markdown(f":green[:material/check_circle:] {escape_markdown(text)}")
    if cutoff is not None:
        st.button(
            "Set a cut-off",
            on_click=state.change,
            kwargs={"positive_class": name, "cutoff": cutoff},
            help="Predict that class in every leaf where it is commoner than in the whole table.",
        )


def heat_map_search(run: Run, validation: Validation) -> Search:
    """Cross-validate max depth against the chosen size limit, under a progress bar."""
    size_limit, fixed = state.options(TuneView).size_limit, _map_settings(run, run.settings)
    return remember_with_progress(
        run.study,
        ("map", size_limit, fixed, validation),
        "Scoring the heat map",
        lambda report: tune.settings_map(run.study, fixed, size_limit, validation, report),
    )


def _map_settings(run: Run, settings: Settings) -> Settings:
    """The settings without those that the heat map varies, to serve as its cache key."""
    names = "max_depth", state.options(TuneView).size_limit
    varied: dict[str, Any] = {name: NO_LIMITS[name] for name in names}
    return replace(settings, criterion=criteria_for(run.model.task)[0], **varied)

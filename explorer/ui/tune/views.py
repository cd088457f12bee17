"""The Tune page's views. Each scores the visitor's settings with only its own axes varied."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import streamlit as st

from explorer.evaluation.choices import METRIC_NAMES, METRICS, SizeLimit, Validation
from explorer.evaluation.folds import USUAL_FOLDS
from explorer.experiments import tune as tuning
from explorer.experiments.tune import NO_LIMITS, Pruning, Search
from explorer.experiments.wording import SETTING_NAMES, choices_text, folds_text, score_text
from explorer.figures.tune.curves import BEST, SIMPLEST, depth_figure, path_csv, pruning_figure
from explorer.figures.tune.heat_map import heat_map
from explorer.number_format import rounded
from explorer.run import Run
from explorer.settings import Settings, option
from explorer.text import counted
from explorer.ui.components import html_view, plot_view, tree_view
from explorer.ui.explore import views as explore_views
from explorer.ui.session import current, state
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.messages import literal
from explorer.ui.widgets.progress import worked_out

TABS = {"depth": "Depth", "pruning": "Pruning", "heat-map": "Heat map"}
PICTURES = {"falling": "What falls", "tree": "Your tree", "regions": "Its regions"}
FOUND = "tune.found"
FOLD_COUNTS = (2, 3, 5, 10)
CURVE_HEIGHT = "clamp(280px, 100vh - 420px, 620px)"
TREE_HEIGHT = "clamp(320px, 100vh - 335px, 760px)"


@dataclass(frozen=True)
class TuneView:
    tune: Literal["depth", "pruning", "heat-map"] = option("depth", "the open tab")
    size_limit: SizeLimit = option("min_samples_split", "the limit down the heat map")
    show: Literal["falling", "tree", "regions"] = option("falling", "the picture beside the scores")


def validation_controls(run: Run) -> Validation:
    """A score that suits another task is set aside, not lost."""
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
    found = _map(run, free, validation, "Searching for a good tree")
    scores = found.scores
    choices = found.choices(scores.simplest)
    state.change(**NO_LIMITS | _applied(choices))
    chosen, best = (
        score_text(scores.scorer, scores.mean[c]) for c in (scores.simplest, scores.best)
    )
    why = "the best" if chosen == best else f"within one standard error of the best, {best}"
    text = (
        f"Chose {choices_text(choices)} from {len(scores.test)} settings. "
        f"It cross-validates at {chosen}: {why}."
    )
    st.session_state[FOUND] = state.settings(), validation, text
    state.change(TuneView, tune="heat-map")
    st.rerun()


def finding(validation: Validation) -> None:
    """What the last search chose, for as long as that is in use; or what one would do."""
    settings, checked, text = st.session_state.get(FOUND, (None, None, ""))
    if (settings, checked) == (state.settings(), validation):
        st.markdown(f":green[:material/check_circle:] {literal(text)}")
    else:
        st.caption(
            "Tries every cell of the heat map, and uses the simplest tree whose score "
            "is within one standard error (the usual noise) of the best.",
        )


def depth_view(run: Run, validation: Validation) -> None:
    settings = replace(run.settings, max_depth=None)
    found = worked_out(
        run.study,
        ("depths", settings, validation),
        "Trying each depth",
        lambda report: tuning.depth_curve(run.study, settings, validation, report),
    )
    scores = found.scores
    left, right = st.columns([4, 3])
    with left.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _choice_buttons(
                found, scores.best, scores.simplest, lambda cell: choices_text(found.choices(cell))
            )
        figure = depth_figure(found, found.cell_of(run.settings))
        plot_view(
            figure,
            "depths",
            height=CURVE_HEIGHT,
            on_click=lambda point: _apply(found, point["customdata"][0]),
        )
        st.caption(f"Click the plot to try a depth. {folds_text(found.folds)}")
        _other_limits(run.settings, found)
    with right.container(gap="xsmall"):
        _picture_control(("tree", "regions"))
        _your_tree(run)


def pruning_view(run: Run, validation: Validation) -> None:
    if run.settings.edits:
        st.info("Pruning is shown on CART's own tree, and yours has been edited by hand.")
        st.button("Drop my edits", on_click=state.change, kwargs={"edits": ()})
        return
    whole, alpha = current.run(tuning.unpruned(run.settings)), run.settings.ccp_alpha
    pruning = worked_out(
        run.study,
        ("pruning", whole.settings, validation),
        "Scoring each step of pruning",
        lambda report: tuning.pruning(whole, validation, report),
    )
    found, path, cell = pruning.search, pruning.path, pruning.cell_at(alpha)

    def leaves(alpha: float) -> str:
        return counted(int(path.n_leaves[path.step_of(alpha)]), "leaf", "leaves")

    left, right = st.columns(2)
    with left.container(gap="xsmall"):
        alphas = found.axes["ccp_alpha"]
        _other_limits(run.settings, found, "Pruning starts from", "Start from the full tree")
        with st.container():
            if len(alphas) > 1:
                bind(
                    st.select_slider,
                    "Pruning strength (alpha): the price of a leaf",
                    "ccp_alpha",
                    key="tune_alpha",
                    options=stops(alphas, alpha),
                    format_func=lambda value: f"{rounded(value, 6)} ({leaves(value)})",
                )
        with st.container(horizontal=True, gap="xsmall"):
            _choice_buttons(
                found, pruning.best, pruning.simplest, lambda cell: leaves(alphas[cell])
            )
        height = f"calc({CURVE_HEIGHT} - 80px)"
        plot_view(
            pruning_figure(pruning, cell),
            "pruning",
            height=height,
            on_click=lambda point: _apply(found, point["customdata"][0]),
        )
        _path_download(pruning)
    with right.container(gap="xsmall"):
        if _picture_control(PICTURES) != "falling":
            _your_tree(run)
            return
        cut_at, fallen = pruning.branches(whole.tree, alpha)
        height = f"calc({TREE_HEIGHT} - 65px)"
        tree_view(whole, "pruned", marked=cut_at, faded=fallen, height=height)
        st.caption(
            f"{leaves(alpha)} left of {whole.tree.n_leaves:,}. A branch falls (faded) when it "
            "gains less than alpha for each leaf that it adds, and its ringed top becomes a leaf."
        )


def _path_download(pruning: Pruning) -> None:
    steps, scored = len(pruning.path.n_leaves), len(pruning.steps)
    sampled = f" ({scored} are scored here)" if scored < steps else ""
    st.download_button(
        f"The path's {counted(steps, 'step')} as CSV{sampled}",
        lambda: path_csv(pruning),
        "pruning-path.csv",
        "text/csv",
        type="tertiary",
        icon=":material/download:",
        on_click="ignore",
    )


def map_view(run: Run, validation: Validation) -> None:
    left, right = st.columns([4, 3])
    with left.container(gap="xsmall"):
        bind(
            st.segmented_control,
            "Max depth against",
            "size_limit",
            TuneView,
            options=get_args(SizeLimit),
            format_func=lambda name: SETTING_NAMES[name].capitalize(),
            required=True,
            label_visibility="collapsed",
        )
        found = _map(run, run.settings, validation, "Scoring the heat map")
        _other_limits(run.settings, found)
        html = heat_map(found, found.cell_of(run.settings))
        html_view(html, "heat_map", lambda cell: _apply(found, int(cell)))
        st.caption(f"Click a cell to use it. {folds_text(found.folds)}")
    with right.container(gap="xsmall"):
        _picture_control(("tree", "regions"))
        _your_tree(run)


def _map(run: Run, settings: Settings, validation: Validation, doing: str) -> Search:
    size_limit = state.options(TuneView).size_limit
    varied: dict[str, Any] = {name: NO_LIMITS[name] for name in ("max_depth", size_limit)}
    fixed = replace(settings, criterion="gini", **varied)
    return worked_out(
        run.study,
        ("map", size_limit, fixed, validation),
        doing,
        lambda report: tuning.settings_map(run.study, fixed, size_limit, validation, report),
    )


def _applied(choices: dict[str, Any]) -> dict[str, Any]:
    """Regression has one criterion, so the visitor's choice for classes is left alone."""
    return {name: value for name, value in choices.items() if value != "squared_error"}


def _apply(found: Search, cell: int) -> None:
    if 0 <= cell < len(found.scores.test):
        state.change(**_applied(found.choices(cell)))


def _choice_buttons(found: Search, best: int, simplest: int, name: Callable[[int], str]) -> None:
    for mark, title, cell in ((BEST, "Best", best), (SIMPLEST, "Simplest", simplest)):
        score = score_text(found.scores.scorer, found.scores.mean[cell])
        label = f"{mark} {title}: {name(cell)} ({score})"
        st.button(label, key=f"tune_{title}", on_click=_apply, args=(found, cell))


def _other_limits(
    settings: Settings,
    found: Search,
    start: str = "Every tree here also has",
    action: str = "Lift these limits",
) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if limits := tuning.limits_in_force(settings, besides=list(found.axes)):
            st.markdown(literal(f"{start} {choices_text(limits)}."), width="content")
            lifted = {name: NO_LIMITS[name] for name in limits}
            st.button(action, on_click=state.change, kwargs=lifted)


def _picture_control(offered: Collection[str]) -> str:
    chosen = state.options(TuneView).show
    shown = chosen if chosen in offered else "tree"
    look: dict[str, Any] = {
        "format_func": PICTURES.get,
        "required": True,
        "label_visibility": "collapsed",
    }
    bind(st.segmented_control, "Show", "show", TuneView, shown=shown, options=[*offered], **look)
    return shown


def _your_tree(run: Run) -> None:
    focus = explore_views.focus_of(run)
    if state.options(TuneView).show == "regions":
        explore_views.regions_view(run, focus)
    else:
        tree_view(run, "tuned", selected=focus.node, on_select=state.select, height=TREE_HEIGHT)

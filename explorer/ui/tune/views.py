"""The Tune page's tabs. Each scores the visitor's settings with only its own axes varied."""

from dataclasses import replace
from typing import get_args

import streamlit as st

from explorer.evaluation.choices import SizeLimit, Validation
from explorer.experiments import tune
from explorer.experiments.tune import Pruning, Search
from explorer.experiments.wording import choices_text, folds_text
from explorer.exports.tune import path_csv
from explorer.figures.tune.curves import limit_figure, pruning_figure
from explorer.figures.tune.heat_map import heat_map
from explorer.number_format import rounded
from explorer.run import Run
from explorer.settings import SETTINGS, Settings
from explorer.text import counted
from explorer.ui.components import follow, html_view, plot_view, tree_view
from explorer.ui.session import current, state
from explorer.ui.session.options import TuneView
from explorer.ui.tune.choosing import apply_cell, choice_buttons, doubt, other_limits
from explorer.ui.tune.picture import PICTURES, TREE_HEIGHT, picture_control, your_tree
from explorer.ui.tune.search import heat_map_search
from explorer.ui.widgets.controls import bind, stops
from explorer.ui.widgets.progress import remember_with_progress

TABS = {"depth": "Depth", "leaves": "Leaves", "pruning": "Pruning", "heat-map": "Heat map"}
CURVE_HEIGHT = "clamp(280px, 100vh - 420px, 620px)"


def depth_view(run: Run, validation: Validation) -> None:
    """Plot the scores at each max depth."""
    settings, depth = replace(run.settings, max_depth=None), run.settings.max_depth
    may_stop = depth is not None and depth <= tune.FIRST_DEPTH
    found = remember_with_progress(
        run.study,
        ("depths", settings, validation, may_stop),
        "Trying each depth",
        lambda report: tune.depth_curve(run.study, settings, validation, report, may_stop),
    )
    hint = "Click the plot to try a depth."
    if None not in found.axes["max_depth"]:
        hint += " Deeper trees are left out, as the score is falling; lift Max depth to see them."
    _curve_view(run, found, "depths", hint)


def leaves_view(run: Run, validation: Validation) -> None:
    """Plot the scores at each number of leaves."""
    settings = replace(run.settings, max_depth=None, max_leaf_nodes=None)
    found = remember_with_progress(
        run.study,
        ("leaves", settings, validation),
        "Trying each number of leaves",
        lambda report: tune.leaves_curve(run.study, settings, validation, report),
    )
    hint = "Click the plot to try a size: the tree keeps the best questions, at any depth."
    _curve_view(run, found, "leaves", hint)


def _curve_view(run: Run, found: Search, key: str, hint: str) -> None:
    scores, limit = found.scores, list(found.axes)[-1]

    def name(cell: int) -> str:
        return choices_text({limit: found.choices(cell)[limit]})

    left, right = st.columns([4, 3])
    with left.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            choice_buttons(found, scores.best, scores.simplest, name)
            doubt(found)
        plot_view(
            limit_figure(found, found.cell_of(run.settings)),
            key,
            height=CURVE_HEIGHT,
            on_click=lambda point: apply_cell(found, point["customdata"][0]),
        )
        st.caption(f"{hint} {folds_text(found.folds)}")
        other_limits(run.settings, found)
    with right.container(gap="xsmall"):
        picture_control(("tree", "regions"))
        your_tree()


def pruning_view(run: Run, validation: Validation) -> None:
    """Plot the scores along the pruning path, beside the branches that fall."""
    if run.settings.edits:
        st.info("Pruning is shown on CART's own tree, and yours has been edited by hand.")
        st.button("Drop my edits", on_click=state.change, kwargs={"edits": ()})
        return
    whole, alpha = current.run(tune.unpruned(run.settings)), run.settings.ccp_alpha
    pruning = remember_with_progress(
        run.study,
        ("pruning", whole.settings, validation),
        "Scoring each step of pruning",
        lambda report: tune.pruning(whole, validation, report),
    )
    found, path, cell = pruning.search, pruning.path, pruning.cell_at(alpha)

    def leaves(alpha: float) -> str:
        return counted(int(path.n_leaves[path.step_of(alpha)]), "leaf", "leaves")

    left, right = st.columns(2)
    with left.container(gap="xsmall"):
        alphas = found.axes["ccp_alpha"]
        other_limits(run.settings, found, "Pruning starts from", "Start from the full tree")
        with st.container():
            if len(alphas) > 1:
                bind(
                    st.select_slider,
                    "Pruning strength (alpha): the price of a leaf",
                    "ccp_alpha",
                    key="tune_alpha",
                    followed=True,
                    options=stops(alphas, alpha),
                    format_func=lambda value: f"{rounded(value, 6)} ({leaves(value)})",
                )
        with st.container(horizontal=True, gap="xsmall"):
            choice_buttons(found, pruning.best, pruning.simplest, lambda cell: leaves(alphas[cell]))
            doubt(found)
        _pruning_plot(whole, pruning, cell)
    with right.container(gap="xsmall"):
        if picture_control(PICTURES) != "falling":
            your_tree()
            return
        follow(_falling, whole.settings, pruning)
        st.caption(
            f"{leaves(alpha)} left of {whole.tree.n_leaves:,}. A branch falls (faded) when it "
            "gains less than alpha for each leaf that it adds, and its ringed top becomes a leaf."
        )


def _falling(unpruned: Settings, pruning: Pruning) -> None:
    """Show the whole tree, with the branches that the visitor's alpha takes away."""
    whole = current.run(tune.unpruned(state.settings()))
    # Under other limits the tree has another pruning path, which is not to hand.
    if whole.settings == unpruned:
        cut_at, fallen = pruning.branches(whole.tree, state.settings().ccp_alpha)
        height = f"calc({TREE_HEIGHT} - 65px)"
        tree_view(whole, "pruned", marked=cut_at, faded=fallen, height=height)


def _pruning_plot(whole: Run, pruning: Pruning, cell: int) -> None:
    view, found, testable = state.options(TuneView), pruning.search, len(whole.test) > 1
    test = None
    # Its own slot, so that a progress bar never moves (and so remounts) the plot.
    with st.container():
        if view.test_curve and testable:
            test = remember_with_progress(
                whole.study,
                ("pruned test scores", whole.settings, found.scores.scorer),
                "Scoring each step on the test rows",
                lambda report: tune.pruned_test_scores(whole, pruning, report),
            )
    plot_view(
        pruning_figure(pruning, cell, view.by_leaves, test),
        "pruning",
        height=f"calc({CURVE_HEIGHT} - 80px)",
        on_click=lambda point: apply_cell(found, point["customdata"][0]),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        bind(st.toggle, "By leaves", "by_leaves", TuneView)
        bind(st.toggle, "Test rows too", "test_curve", TuneView, disabled=not testable)
        _path_download(pruning)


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
    """Show the heat map of scores for max depth against a size limit."""
    left, right = st.columns([4, 3])
    with left.container(gap="xsmall"):
        bind(
            st.segmented_control,
            "Max depth against",
            "size_limit",
            TuneView,
            options=get_args(SizeLimit),
            format_func=lambda name: SETTINGS[name].title,
            required=True,
            label_visibility="collapsed",
        )
        found = heat_map_search(run, validation)
        other_limits(run.settings, found)
        html = heat_map(found, found.cell_of(run.settings))
        html_view(html, "heat_map", lambda cell: apply_cell(found, int(cell)))
        doubt(found)
        st.caption(f"Click a cell to use it. {folds_text(found.folds)}")
    with right.container(gap="xsmall"):
        picture_control(("tree", "regions"))
        your_tree()

"""The Splits page's parts: one node's ranking, and the split on trial there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import streamlit as st

from explorer.cart.force import AT_MOST, MISSING, ONE_OF, OR_MISSING
from explorer.cart.node_rows import NodeRows
from explorer.explain.arithmetic import Unit, arithmetic, in_unit
from explorer.explain.candidate_table import candidate_table, download_limit
from explorer.explain.edits import edit_for
from explorer.explain.ranking import Ranking, rank
from explorer.explain.trial import Trial, plain_edit, trial_of
from explorer.explain.wording import cell
from explorer.exports.spreadsheet import to_csv
from explorer.figures.splits import reasons
from explorer.figures.splits.handle import bench
from explorer.run import Run
from explorer.schema import ExplorerError
from explorer.settings import Edit, option
from explorer.ui.components import html_view
from explorer.ui.components.splits import handle_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import LruCache, remember
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import literal

MODES = {"why": "Why this split", "grow": "Watch it grow", "build": "Build it yourself"}
MISSING_SIDES = {
    AT_MOST + OR_MISSING: "Missing: yes",
    AT_MOST: "Missing: no",
    MISSING: "Is it missing?",
}
KEPT_NODES = 16
SHOWN_CANDIDATES = 500
INLINE_LEVELS = 6
TRIAL = "trial"
"""In the session: an edit that is being tried. One with no action stands for its feature's best."""


@dataclass(frozen=True)
class SplitsView:
    mode: Literal["why", "grow", "build"] = option("why", "which part of the page is open")
    unit: Literal["bits", "nats"] = option("bits", "the unit of entropy")
    answer: Literal["shown", "hidden"] = option(
        "shown", "hidden starts from an empty root, and tells nothing of CART's choices"
    )


@dataclass(frozen=True, eq=False)
class Place:
    """The selected node, and all that the page says about it."""

    run: Run
    node: int
    path: str
    group: NodeRows
    ranking: Ranking | None
    """None while CART's answer is hidden."""
    curves: dict[int, str]
    feature: int
    trial: Trial | None
    """None if the feature cannot be split here."""
    problem: str
    """Why the split that was asked for is not the one on trial."""

    @property
    def name(self) -> str:
        return self.run.tree.columns[self.feature].name

    @property
    def unit(self) -> Unit:
        return state.options(SplitsView).unit


def place_of(run: Run, hidden: bool) -> Place:
    tree, node = run.tree, current.selected_node(run)
    path, group = tree.path(node), run.group(node)
    ranking, curves = (None, {}) if hidden else _ranked(run, node, group)
    names = [column.name for column in tree.columns]
    wanted: Edit | None = st.session_state.get(TRIAL)
    if wanted and wanted[0] == path and wanted[2] in names:
        feature = names.index(wanted[2])
    else:
        leader = ranking.entrants[0].feature if ranking else 0
        wanted, feature = None, leader if tree.is_leaf[node] else int(tree.feature[node])

    trial, problem = None, ""
    if wanted and wanted[1]:
        try:
            trial = trial_of(group, wanted, hidden)
        except ExplorerError as error:
            problem = str(error)
    if trial is None:
        own = not wanted and not tree.is_leaf[node]
        best = tree.condition(node) if own else ranking and ranking.of(feature).condition
        edit = edit_for(path, best) if best else plain_edit(group, path, feature)
        trial = trial_of(group, edit, hidden) if edit else None
    return Place(run, node, path, group, ranking, curves, feature, trial, problem)


def try_edit(edit: Edit | None) -> None:
    st.session_state[TRIAL] = edit


def ranking_view(at: Place) -> None:
    if at.ranking is None or at.group.impurity == 0:
        return
    factor, columns = in_unit(at.group.criterion, at.unit), at.run.tree.columns
    table = reasons.ranking_table(at.ranking, at.curves, at.feature, factor)
    html_view(table, "ranking", lambda pick: try_edit((at.path, "", columns[int(pick)].name, ())))


def trial_view(at: Place) -> None:
    if at.trial is None:
        st.info(literal(f"Every row here has the same {at.name}, so it cannot divide them."))
        return
    line, best = at.trial.line, at.ranking.best_gain if at.ranking else 0.0
    handle_view(
        bench(at.run.model, at.trial, best, at.unit, hidden=at.ranking is None),
        "bench",
        str(hash((at.path, at.name, len(line), line.missing_left, line.lanes.tobytes()))),
        lambda candidate: try_edit(edit_for(at.path, line.condition(candidate))),
    )


def question_controls(at: Place) -> None:
    """A feature, and for it a threshold or categories, and a side for missing values."""
    names = [column.name for column in at.run.tree.columns]
    _control(st.selectbox, "Feature", at.name, lambda name: (at.path, "", name, ()), options=names)
    if at.trial is None:
        return
    line, (_, action, _, values) = at.trial.line, at.trial.edit
    if line.column.kind == "category" and not line.column.ordered:
        _category_control(at, at.trial)
        return
    if not len(line):
        return
    if not action.startswith(AT_MOST):
        values = edit_for(at.path, line.condition(len(line) // 2))[3][-1:]
    asks = action if action.startswith(AT_MOST) else AT_MOST

    def at_most(text: str) -> Edit:
        return at.path, asks, at.name, (text,)

    if line.column.ordered:
        levels = line.column.levels[:-1]
        _control(st.selectbox, "At most", values[0], at_most, options=levels)
    else:
        width = 90 if line.column.kind == "number" else 110 + 60 * line.column.has_time
        _control(st.text_input, "Threshold", values[0], at_most, width=width)
    if line.missing:
        _control(
            st.selectbox,
            "Missing rows",
            action if action in MISSING_SIDES else AT_MOST,
            lambda new: (at.path, new, at.name, () if new == MISSING else values),
            options=list(MISSING_SIDES),
            format_func=MISSING_SIDES.get,
            width=140,
        )


def arithmetic_view(at: Place) -> None:
    sums = arithmetic(at.group, at.trial.left if at.trial else None, at.unit)
    html_view(reasons.arithmetic_table(sums), "arithmetic")


def unit_control(run: Run) -> None:
    if run.tree.criterion == "entropy":
        bind(
            st.segmented_control,
            "Unit of entropy",
            "unit",
            SplitsView,
            options=["bits", "nats"],
            format_func="In {}".format,
            required=True,
            label_visibility="collapsed",
        )


def candidates_view(at: Place) -> None:
    if at.ranking is None:
        return
    group, unit = at.group, at.unit
    most = download_limit(group)
    holds = f"Each feature's best {most:,} candidates" if most else "Every candidate at this node"
    with st.container(horizontal=True, vertical_alignment="center"):
        listed = st.toggle(literal(f"List the candidates for {at.name}"), key="list_candidates")
        st.download_button(
            f"{holds} (CSV)",
            lambda: to_csv(candidate_table(group, unit=unit, most=most), for_excel=True),
            f"{'best-' if most else ''}candidates-{at.path[:40] or 'root'}.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    if listed:
        table = candidate_table(group, [at.feature], unit)
        gain = table.columns[-2]
        if len(table) > SHOWN_CANDIDATES:
            rest = f"the best {most:,}" if most and most < len(table) else "them all"
            st.caption(f"The best {SHOWN_CANDIDATES} of {len(table):,}. The download has {rest}.")
            table = table.nlargest(SHOWN_CANDIDATES, gain).sort_index()
        digits = {gain: st.column_config.NumberColumn(format="%.6g")}
        st.dataframe(table, hide_index=True, column_config=digits, alt="Candidate splits")


def _ranked(run: Run, node: int, group: NodeRows) -> tuple[Ranking, dict[int, str]]:
    """Kept by the way to the node, which most moves of a slider leave as it is."""

    def make() -> tuple[Ranking, dict[int, str]]:
        ranking = rank(group)
        return ranking, reasons.small_curves(group, ranking)

    way = tuple(map(run.tree.condition, run.tree.lineage(node)[:-1])), run.tree.path(node)
    key = way, group.criterion, group.min_samples_leaf, run.settings.class_weight
    return remember(run.study, "rankings", lambda: LruCache(KEPT_NODES)).get(key, make)


def _category_control(at: Place, trial: Trial) -> None:
    line = trial.line
    lanes = np.sort(line.lanes)
    names = ["(missing)" if np.isnan(code) else cell(line.column, code) for code in lanes]
    on_yes = np.searchsorted(lanes, line.lanes[: (trial.candidate or 0) + 1])

    def one_of(chosen: list[int]) -> Edit:
        levels = tuple(names[lane] for lane in sorted(chosen) if not np.isnan(lanes[lane]))
        action = ONE_OF + OR_MISSING * (len(levels) < len(chosen))
        return at.path, MISSING if chosen and not levels else action, at.name, levels

    roomy = len(lanes) <= INLINE_LEVELS
    with st.container(width=230) if roomy else st.popover("Yes side"):
        _control(
            st.multiselect,
            "Categories on the yes side",
            sorted(on_yes.tolist()),
            one_of,
            options=range(len(lanes)),
            format_func=names.__getitem__,
        )


def _control(
    widget: Callable[..., Any], label: str, value: Any, edit_of: Callable[[Any], Edit], **look: Any
) -> None:
    """A widget that shows one part of the split on trial, and whose change tries another."""
    key = f"{TRIAL}.{label}"
    state.set_widget(key, value)

    def changed() -> None:
        if not state.is_echo(key):
            try_edit(edit_of(st.session_state[key]))

    widget(
        label,
        key=key,
        on_change=changed,
        label_visibility="collapsed",
        **look,
    )

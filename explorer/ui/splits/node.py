"""The selected node's ranking of features, and the split on trial there."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from explorer.cart.force import QUESTIONS
from explorer.cart.node_rows import NodeRows
from explorer.explain.arithmetic import Unit
from explorer.explain.edits import edit_for
from explorer.explain.ranking import Ranking, rank
from explorer.explain.trial import Trial, plain_edit, trial_of
from explorer.figures.splits import reasons
from explorer.run import Run
from explorer.schema import ExplorerError
from explorer.settings import Edit
from explorer.ui.session import current, state
from explorer.ui.session.cache import LruCache, remember
from explorer.ui.session.options import SplitsView, Tried

KEPT_NODES = 16


@dataclass(frozen=True, eq=False)
class NodeSurvey:
    """The selected node, and all that the page says about it."""

    run: Run
    node: int
    path: str
    node_rows: NodeRows
    ranking: Ranking | None
    """None while CART's answer is hidden."""
    curves: dict[int, str]
    feature: int
    trial: Trial | None
    """None if the feature cannot be split here."""
    refused: Edit | None
    """The split that was asked for, if it cannot be the one on trial."""
    problem: str
    """Why not."""

    @property
    def name(self) -> str:
        return self.run.tree.columns[self.feature].name

    @property
    def unit(self) -> Unit:
        return state.options(SplitsView).unit


def survey_selected_node(run: Run, hidden: bool) -> NodeSurvey:
    """Rank the selected node's features, unless `hidden`, and score the split on trial."""
    tree, node = run.tree, current.selected_node(run)
    path, node_rows = tree.path(node), run.group(node)
    ranking, curves = (None, {}) if hidden else _ranked(run, node, node_rows)
    names = [column.name for column in tree.columns]
    wanted = state.options(Tried).trial
    if wanted and wanted[0] == path and wanted[2] in names:
        feature = names.index(wanted[2])
    else:
        leader = ranking.splits[0].feature if ranking else 0
        wanted, feature = None, leader if tree.is_leaf[node] else int(tree.feature[node])

    trial, refused, problem = None, None, ""
    if wanted and wanted[1] in QUESTIONS:
        try:
            trial = trial_of(node_rows, wanted, hidden)
        except ExplorerError as error:
            refused, problem = wanted, str(error)
    if trial is None:
        own = not wanted and not tree.is_leaf[node]
        best = tree.condition(node) if own else ranking and ranking.of(feature).condition
        edit = edit_for(path, best) if best else plain_edit(node_rows, path, feature)
        trial = trial_of(node_rows, edit, hidden) if edit else None
    return NodeSurvey(run, node, path, node_rows, ranking, curves, feature, trial, refused, problem)


def try_edit(edit: Edit | None) -> None:
    """Put a split on trial, or with None go back to the node's own."""
    state.change(Tried, trial=edit)


def with_survey(at: NodeSurvey, act: Callable[..., None]) -> Callable[..., None]:
    """A callback that gives `act` the survey as it is when it fires, and then its own arguments.

    What was typed just before a click may have come too late for `at`.
    """

    def callback(*arguments: Any) -> None:
        with suppress(ExplorerError):  # The page reports it.
            act(survey_selected_node(current.run(), hidden=at.ranking is None), *arguments)

    return callback


def _ranked(run: Run, node: int, node_rows: NodeRows) -> tuple[Ranking, dict[int, str]]:
    """A node's ranking and small curves, cached by the splits that lead to it.

    Most moves of a slider leave those splits as they are.
    """

    def make() -> tuple[Ranking, dict[int, str]]:
        ranking = rank(node_rows)
        return ranking, reasons.small_curves(node_rows, ranking)

    way = tuple(map(run.tree.condition, run.tree.lineage(node)[:-1])), run.tree.path(node)
    key = way, replace(run.settings.up_to("grow"), edits=())
    return remember(run.study, "rankings", lambda: LruCache(KEPT_NODES)).get(key, make)

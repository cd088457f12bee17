"""From a table and settings to a fitted, scored tree. The page and the terminal both come here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import Limits, cut
from explorer.cart.edits import Edited, grow_edited, released
from explorer.cart.kernels.presort import Presorted, presort
from explorer.cart.model import Model
from explorer.cart.node_rows import NodeRows
from explorer.cart.tree import Tree
from explorer.cart.weights import balanced_weights
from explorer.columns import Observed
from explorer.evaluation.metrics import ClassScores, RegressionScores, score
from explorer.explain.edits import edit_notices
from explorer.problem.dataset import Dataset
from explorer.problem.prepare import Problem, prepare_problem
from explorer.schema import Column, Criterion, Notice
from explorer.settings import Settings
from explorer.tables.table import Table

SMALL_CELLS = 200_000
"""Up to this many training cells, a tree is grown to the last of `DEPTHS_AHEAD` at once."""
DEPTHS_AHEAD = (6, 12, 64)
"""A tree is grown to the next of these depths, so that most slider moves are cuts.

Not to the end: a chain as deep as its rows takes time by the square of their number.
"""
KEPT_TREES = 6


@dataclass(frozen=True, eq=False)
class Study:
    """A problem with its training rows sorted once, ready for any number of trees."""

    problem: Problem
    training: Presorted
    _grown: dict[tuple[object, ...], tuple[int | None, Edited]] = field(default_factory=dict)

    def weights(self, settings: Settings) -> Floats | None:
        """A weight for each training row, if they differ."""
        if settings.class_weight and self.problem.dataset.task == "classification":
            return balanced_weights(self.training.labels)
        return None

    def criterion(self, settings: Settings) -> Criterion:
        """The one in `settings` if it suits the task, and else the task's usual one."""
        if self.problem.dataset.task == "regression":
            return "squared_error"
        return "gini" if settings.criterion == "squared_error" else settings.criterion

    def root(self, settings: Settings) -> NodeRows:
        rows, weights = np.arange(len(self.problem.train)), self.weights(settings)
        return NodeRows(self.training, settings.criterion, rows, weights, settings.min_samples_leaf)

    def deep_tree(self, settings: Settings) -> Tree:
        """CART's own tree, without edits, from which the one that `settings` ask for can be cut."""
        return self.grown(replace(settings, edits=())).tree

    def grown(self, settings: Settings) -> Edited:
        """As `deep_tree`, with the edits."""
        key = (settings.criterion, settings.min_samples_leaf, settings.class_weight, settings.edits)
        wanted = settings.max_depth
        depth, grown = self._grown.get(key, (0, None))
        if grown is None or (depth is not None and (wanted is None or wanted > depth)):
            steps = DEPTHS_AHEAD if self.training.X.size > SMALL_CELLS else DEPTHS_AHEAD[-1:]
            depth = None if wanted is None else next((d for d in steps if d >= wanted), wanted)
            root, rows = self.root(settings), self.training
            grown = grow_edited(root, settings.edits, depth)
            counted = grown.tree.with_class_counts(rows.X, rows.labels, root.weights)
            grown = replace(grown, tree=counted)
            if depth is not None and grown.tree.max_depth < depth:
                depth = None  # It ended by itself.
        self._grown.pop(key, None)
        for oldest in list(self._grown)[: 1 - KEPT_TREES]:
            self._grown.pop(oldest, None)
        self._grown[key] = depth, grown
        return grown


@dataclass(frozen=True, eq=False)
class Run:
    study: Study
    settings: Settings
    """As applied: the criterion suits the task."""
    model: Model
    forced: tuple[str, ...] = ()
    """Paths of the splits that were chosen by hand."""
    edit_notices: tuple[Notice, ...] = ()
    """That the tree was edited by hand, and which edits do not apply. Their topic is "edits"."""

    @property
    def dataset(self) -> Dataset:
        return self.study.problem.dataset

    @property
    def train(self) -> Ints:
        return self.study.problem.train

    @property
    def test(self) -> Ints:
        return self.study.problem.test

    @property
    def tree(self) -> Tree:
        return self.model.tree

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.edit_notices + self.study.problem.notices

    @cached_property
    def leaves(self) -> Ints:
        """The leaf of every row of the dataset."""
        return self.tree.apply(self.dataset.X)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.model.answers[self.leaves]

    @cached_property
    def scores(self) -> ClassScores | RegressionScores:
        return score(self.dataset, self.predicted, self.train, self.test)

    @cached_property
    def train_counts(self) -> Ints:
        """Shape (nodes, classes): training rows, unweighted. Regression has one column."""
        return self._counts(self.train)

    @cached_property
    def test_counts(self) -> Ints:
        return self._counts(self.test)

    @property
    def scored_rows(self) -> Ints:
        """The rows behind `scores`: the test rows, or the training rows if there are none."""
        return self.test if self.scores.held_out else self.train

    def rows_through(self, node: int) -> Ints:
        """The training and test rows that pass through `node`."""
        return np.flatnonzero(self.tree.holds(node, self.leaves))

    def rows_in_cell(self, actual: int, predicted: int) -> Ints:
        """The rows that one cell of the confusion matrix counts."""
        rows = self.scored_rows
        return rows[(self.dataset.y[rows] == actual) & (self.predicted[rows] == predicted)]

    def group(self, node: int) -> NodeRows:
        """The training rows that pass through `node`."""
        return self.study.root(self.settings).part(self.tree.holds(node, self.leaves[self.train]))

    def _counts(self, rows: Ints) -> Ints:
        classifies = self.dataset.task == "classification"
        labels = self.dataset.y[rows] if classifies else np.zeros_like(rows)
        return self.tree.count_classes(self.leaves[rows], labels)


def prepare(table: Table, settings: Settings, test_table: Table | None = None) -> Study:
    """The slow half, which depends only on `settings.up_to("prepare")`."""
    return study_of(prepare_problem(table, settings, test_table))


def study_on(study: Study, features: Sequence[int]) -> Study:
    """The same rows and hold-out, with only these features: for a tree that a plane shows whole."""
    data = study.problem.dataset
    columns = tuple(data.features[f] for f in features)
    narrow = replace(data, features=columns, X=np.asfortranarray(data.X[:, list(features)]))
    return study_of(replace(study.problem, dataset=narrow))


def study_of(problem: Problem) -> Study:
    data, train = problem.dataset, problem.train
    X = data.X.T.take(train, axis=1).T
    features = tuple(
        replace(column, observed=Observed(data.table.values(column)))
        if column.kind in ("number", "date")
        else column
        for column in data.features
    )
    return Study(problem, presort(X, features, data.y[train], len(data.target.levels)))


def limits_of(settings: Settings) -> Limits:
    return Limits(
        max_depth=settings.max_depth,
        min_samples_split=settings.min_samples_split,
        min_samples_leaf=settings.min_samples_leaf,
        max_leaf_nodes=settings.max_leaf_nodes,
        min_impurity_decrease=settings.min_impurity_decrease,
        ccp_alpha=settings.ccp_alpha,
    )


def fit(study: Study, settings: Settings) -> Run:
    """The quick half: most changes of setting only cut a tree that is already grown."""
    settings = replace(settings, criterion=study.criterion(settings))
    grown = study.grown(settings)
    model = model_of(grown.tree, study.problem.dataset.target, settings)
    return Run(study, settings, model, grown.forced, edit_notices(grown))


def model_of(grown: Tree, target: Column, settings: Settings) -> Model:
    """Cut a grown tree as `settings` ask, and give it their class of interest."""
    model = Model(cut(grown, limits_of(settings)), target)
    if settings.positive_class in target.levels:
        positive = target.levels.index(settings.positive_class)
        model = replace(model, positive=positive, cutoff=settings.cutoff)
    if settings.merge_leaves:
        model = model.merged()
    return replace(model, tree=released(model.tree))

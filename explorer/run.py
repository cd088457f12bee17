"""From a table and settings to a fitted, scored tree. The page and the terminal both come here."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import Limits, cut
from explorer.cart.edits import Edited, grow_edited
from explorer.cart.model import Model, rarer_of_two
from explorer.cart.node_rows import NodeRows
from explorer.cart.presorted import Presorted, presort
from explorer.cart.r_squared import r_squared
from explorer.cart.tree import Tree
from explorer.cart.weights import balanced_weights
from explorer.columns import Observed
from explorer.evaluation.cut_scores import CUT_BY
from explorer.evaluation.estimate import Estimate, Score, Scored, estimate, tallied_estimate
from explorer.evaluation.folds import Folds, repeated_folds
from explorer.evaluation.metrics import ClassScores, RegressionScores, class_scores, score
from explorer.evaluation.tallies import Tallies, confusion_of, tallied
from explorer.explain.edits import edit_notices
from explorer.explain.segment_names import names_by_leaf
from explorer.problem.dataset import Dataset
from explorer.problem.prepare import Problem, prepare_problem
from explorer.schema import Column, Criterion, ExplorerError, Notice, suited_criterion
from explorer.settings import NO_LIMITS, SETTINGS, Settings, Stage, settings_at
from explorer.tables.table import Table
from explorer.text import counted, quoted

SMALL_CELLS = 200_000
"""Up to this many training cells, a tree is grown to the last of `DEPTHS_AHEAD` at once."""
DEPTHS_AHEAD = (6, 12, 64)
"""A tree is grown to the next of these depths, so that most slider moves are cuts.

Not to the end: a chain as deep as its rows takes time by the square of their number.
"""
KEPT_TREES = 6
KEPT_FOLD_SETS = 1
"""Each has a tree for every fold."""
KEPT_FOLD_BYTES = 64 * 2**20
"""A larger set, as of deep trees on many classes, is grown again whenever it is needed."""


_GROWN_LOCK = threading.Lock()
"""Guards every study's trees, but not their growing. A lock in a study could not be pickled."""

if _uncut := {setting.name for setting in settings_at("cut")} - set(CUT_BY):
    raise TypeError(f'No cut applies {sorted(_uncut)}. Declare such a setting at the stage "grow".')


class _Grown(NamedTuple):
    edited: Edited
    depth: float
    """The greatest max depth that can be cut from it; infinite if growth ended by itself."""
    tallies: Tallies | None = None

    @property
    def nbytes(self) -> int:
        return bytes_of(self.edited.tree) + sum(counts.nbytes for counts in self.tallies or ())


class _GrownFolds(NamedTuple):
    trees: list[tuple[Edited, Ints]]
    """Each fold's tree, with the training rows that it has not seen."""
    depth: float

    @property
    def nbytes(self) -> int:
        return sum(bytes_of(grown.tree) for grown, _ in self.trees)


Grown = TypeVar("Grown", _Grown, _GrownFolds)


@dataclass(frozen=True, eq=False)
class Study:
    """A problem with its training rows sorted once, ready for any number of trees.

    `prepare` makes one and `fit` takes it. It keeps the last `KEPT_TREES` trees that were grown,
    one for each choice of the "grow" settings, and threads may share it.

    Attributes:
        problem: The dataset, its training and test rows, and the notices about them.
        training: The training rows, with each feature's sorted order.
    """

    problem: Problem
    training: Presorted
    _grown: dict[Settings, _Grown] = field(default_factory=dict, init=False, repr=False)
    _folds: dict[Settings, _GrownFolds] = field(default_factory=dict, init=False, repr=False)
    _deals: dict[int, list[Folds]] = field(default_factory=dict, init=False, repr=False)

    def weights(self, settings: Settings, rows: Ints | None = None) -> Floats | None:
        """A weight for each training row, or for a tree on only `rows` of them, if they differ."""
        data, chosen = self.problem.dataset, slice(None) if rows is None else rows
        given = None if data.weights is None else data.weights[self.problem.train[chosen]]
        if settings.class_weight and data.task == "classification":
            factors = balanced_weights(self.training.labels[chosen], given)
            return factors if given is None else factors * given
        return given

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The lowest and highest training target of a regression."""
        if self.problem.dataset.task != "regression":
            return None
        y = self.problem.dataset.y[self.problem.train]
        return float(y.min()), float(y.max())

    def criterion(self, settings: Settings) -> Criterion:
        """The one in `settings` if it suits the task, and else the task's usual one."""
        return suited_criterion(settings.criterion, self.problem.dataset.task)

    def root(self, settings: Settings) -> NodeRows:
        """All the training rows, with what decides how any node of them is split."""
        rows, weights = np.arange(len(self.problem.train)), self.weights(settings)
        limits = limits_of(settings, "grow")
        return NodeRows(self.training, self.criterion(settings), rows, weights, limits)

    def deep_tree(self, settings: Settings) -> Tree:
        """CART's own tree, without edits, from which the one that `settings` ask for can be cut."""
        return self.grown(replace(settings, edits=())).tree

    def grown(self, settings: Settings) -> Edited:
        """As `deep_tree`, with the edits."""
        return _deep_enough(self._grown, KEPT_TREES, settings, self._grow_and_tally).edited

    def tallies(self, tree: Tree, settings: Settings) -> Tallies | None:
        """The tallies of a tree that was cut for these settings, if its deep tree's are kept."""
        with _GROWN_LOCK:
            deep = self._grown.get(settings.up_to("grow"))
        return deep.tallies.of_cut(tree, deep.edited.tree) if deep and deep.tallies else None

    def deals(self, seed: int) -> list[Folds]:
        """The `repeated_folds` of the training rows."""
        if seed not in self._deals:
            self._deals[seed] = repeated_folds(self.problem, seed)
        return self._deals[seed]

    def fold_trees(self, settings: Settings) -> list[tuple[Edited, Ints]]:
        """As `grown`, for each fold of the `deals`, with the training rows that it left out."""
        found = _deep_enough(self._folds, KEPT_FOLD_SETS, settings, self._grow_folds)
        if found.nbytes > KEPT_FOLD_BYTES:
            with _GROWN_LOCK:
                self._folds.clear()
        return found.trees

    @property
    def kept_bytes(self) -> int:
        """The size of the trees that it now keeps."""
        with _GROWN_LOCK:
            return sum(kept.nbytes for each in (self._grown, self._folds) for kept in each.values())

    def _grow_and_tally(self, settings: Settings, wanted: int | None) -> _Grown:
        """Tally a large table's classes, if that takes less room than a number for each row."""
        grown, data = self._grow(settings, wanted), self.problem.dataset
        tree, large = grown.edited.tree, self.training.X.size > SMALL_CELLS
        if large and data.task == "classification" and 2 * tree.value.size <= len(data.y):
            return grown._replace(tallies=tallied(tree, self.problem))
        return grown

    def _grow(self, settings: Settings, wanted: int | None, rows: Ints | None = None) -> _Grown:
        root, data = self.root(settings), self.training
        if rows is not None:
            root = replace(root, rows=rows, weights=None)
            if (of_rows := self.weights(settings, rows)) is not None:
                weights = np.zeros(len(data.X))
                weights[rows] = of_rows
                root = replace(root, weights=weights)
        steps = DEPTHS_AHEAD if data.X.size > SMALL_CELLS else DEPTHS_AHEAD[-1:]
        depth = None if wanted is None else next((d for d in steps if d >= wanted), wanted)
        edited = grow_edited(root, settings.edits, depth)
        tree = edited.tree.with_class_counts(data.X, data.labels, root.weights)
        reach = math.inf if depth is None or tree.max_depth < depth else depth
        return _Grown(replace(edited, tree=tree), reach)

    def _grow_folds(self, settings: Settings, wanted: int | None) -> _GrownFolds:
        folds = (fold for deal in self.deals(settings.seed) for fold in deal)
        grown = [(self._grow(settings, wanted, fold.train), fold.test) for fold in folds]
        depth = min((tree.depth for tree, _ in grown), default=math.inf)
        return _GrownFolds([(tree.edited, rows) for tree, rows in grown], depth)


def bytes_of(tree: Tree) -> int:
    """The size of a tree's arrays, with those that it has worked out and kept."""
    return sum(part.nbytes for part in list(vars(tree).values()) if isinstance(part, np.ndarray))


def _deep_enough(
    kept: dict[Settings, Grown],
    room: int,
    settings: Settings,
    grow: Callable[[Settings, int | None], Grown],
) -> Grown:
    """What is `kept` for these settings, grown again if it is too shallow to be cut to them."""
    key = settings.up_to("grow")
    with _GROWN_LOCK:
        found = kept.get(key)
    wanted = math.inf if settings.max_depth is None else settings.max_depth
    if found is None or found.depth < wanted:
        found = grow(key, settings.max_depth)
    with _GROWN_LOCK:
        # Another thread may have grown a deeper one meanwhile.
        kept[key] = max(kept.pop(key, found), found, key=lambda each: each.depth)
        if len(kept) > room:
            del kept[next(iter(kept))]
    return found


@dataclass(frozen=True, eq=False)
class Run:
    """One fitted tree, with the data and the settings that made it.

    `fit` makes one, and every figure, export and page is drawn from one. It never changes: its
    predictions, scores and counts are worked out when first asked for, and then kept.
    `train` and `test` are positions among the rows of `dataset`.
    """

    study: Study
    settings: Settings
    """As applied: the criterion suits the task."""
    model: Model
    forced: tuple[str, ...] = ()
    """Paths of the splits that were chosen by hand."""
    edit_notices: tuple[Notice, ...] = ()
    """That the tree was edited by hand, and which edits do not apply. Their topic is "edits"."""
    _estimates: dict[Score, Estimate] = field(default_factory=dict, init=False, repr=False)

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

    def leaves_of(self, rows: Ints) -> Ints:
        """The leaves of a few rows, which spares a large table the pass that `leaves` takes."""
        if "leaves" in vars(self) or 10 * len(rows) > len(self.dataset.y):
            return self.leaves[rows]
        return self.tree.apply(self.dataset.X[rows])

    @cached_property
    def _tallies(self) -> Tallies | None:
        return self.study.tallies(self.tree, self.settings)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.model.answers[self.leaves]

    @cached_property
    def scores(self) -> ClassScores | RegressionScores:
        if tallies := self._tallies:
            training, test = (confusion_of(self.model, counts) for counts in tallies)
            return class_scores(training, test if len(self.test) else training, len(self.test) > 0)
        return score(self.dataset, self.predicted, self.train, self.test)

    @cached_property
    def deals(self) -> list[Folds]:
        """The folds behind `estimates`. There are none if test rows serve, or rows are too few."""
        return [] if len(self.test) else self.study.deals(self.settings.seed)

    def unseen(self) -> list[Scored]:
        """The test rows or, with none, each fold with the tree that was grown without it.

        A table too small for folds has only its training rows to offer.
        """
        if not self.deals:
            return [Scored(self.model, self.scored_rows, self.leaves[self.scored_rows])]
        parts, X = [], self.study.training.X
        for grown, rows in self.study.fold_trees(self.settings):
            model = model_of(grown, self.dataset.target, self.settings)
            parts.append(Scored(model, self.train[rows], model.tree.apply(X[rows])))
        return parts

    def estimates(self, *scores: Score) -> list[Estimate]:
        """These scores on the `unseen` rows, each with its interval and its baseline."""
        if self._tallies and len(self.test):
            for name in set(scores) - self._estimates.keys():
                if found := tallied_estimate(name, self.model, self._tallies.test):
                    self._estimates[name] = found
        if missing := set(scores) - self._estimates.keys():
            parts = self.unseen()
            for name in missing:
                self._estimates[name] = estimate(name, parts, self.dataset.y, self.model)
        return [self._estimates[name] for name in scores]

    @cached_property
    def weighted_score(self) -> float | None:
        """Accuracy or R² with each `unseen` row counted by its weight, if those have weights."""
        data = self.dataset
        if data.weights_of(self.scored_rows) is None:
            return None
        parts = self.unseen()
        rows = np.concatenate([part.rows for part in parts])
        predicted = np.concatenate([part.model.answers[part.leaves] for part in parts])
        if data.task == "regression":
            return r_squared(data.y[rows], predicted, data.weights_of(rows))
        return float(np.average(data.y[rows] == predicted, weights=data.weights_of(rows)))

    @cached_property
    def train_counts(self) -> Ints:
        """Shape (nodes, classes): training rows, unweighted. Regression has one column."""
        return self._tallies.train if self._tallies else self._counts(self.train)

    @cached_property
    def test_counts(self) -> Ints:
        return self._tallies.test if self._tallies else self._counts(self.test)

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
    """Choose the target, features and test rows of a table, and sort the training rows.

    This is the slow half of fitting. It reads only `settings.up_to("prepare")`, so one study
    serves every `fit` that agrees on those.

    Args:
        table: As `read_table` or `load_sample` gives it.
        settings: Those left at None are worked out from the data.
        test_table: The test rows, if `settings.holdout` is "file".

    Raises:
        ExplorerError: If the table cannot be learnt from in this way. The message says why.
    """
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


def limits_of(settings: Settings, stage: Stage | None = None) -> Limits:
    """The settings' limits, or only those of one stage. One that the engine lacks is an error."""
    names = (name for name in NO_LIMITS if stage in (None, SETTINGS[name].stage))
    return Limits(**{name: getattr(settings, name) for name in names})


def fit(study: Study, settings: Settings) -> Run:
    """The tree that `settings` ask for, on the training rows of `study`.

    This is the quick half: a change to a "cut" or "answer" setting reuses a tree that the study
    has grown, and gives the same result as a refit. The settings that `prepare` reads have no
    effect here. A criterion of the other task gives way to this task's default.

    Raises:
        ExplorerError: If there is no such criterion.
    """
    settings = replace(settings, criterion=study.criterion(settings))
    grown = study.grown(settings)
    data = study.problem.dataset
    model = model_of(grown, data.target, settings)
    model = replace(model, span=study.span, filters=data.table.filters)
    model = replace(model, names=names_by_leaf(model, settings.segment_names))
    return Run(study, settings, model, grown.forced, edit_notices(grown))


def with_class_of_interest(study: Study, settings: Settings) -> Settings:
    """The settings with the default class of interest named, as a cut-off needs.

    Raises:
        ExplorerError: If none is named, and the target has no default: only two classes have one.
    """
    target = study.problem.dataset.target
    if settings.positive_class is not None:
        return settings
    if len(target.levels) != 2:
        has = counted(len(target.levels), "class", "classes") if target.levels else "no classes"
        raise ExplorerError(
            f"A cut-off needs a class of interest, and {quoted(target.name)} has {has}. Name one "
            "with --positive-class (in Python, positive_class), or leave the cut-off out."
        )
    rarer = rarer_of_two(np.bincount(study.training.labels, minlength=2))
    return replace(settings, positive_class=target.levels[rarer])


def model_of(grown: Edited, target: Column, settings: Settings) -> Model:
    """Cut a grown tree as `settings` ask, and give it their class of interest."""
    model = Model(cut(grown.tree, limits_of(settings), grown.keep), target)
    if settings.positive_class in target.levels:
        positive = target.levels.index(settings.positive_class)
        model = replace(model, positive=positive, cutoff=settings.cutoff)
    return model.merged(grown.keep) if settings.merge_leaves else model

"""Random forests with scikit-learn's interface."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.estimators import inputs
from explorer.cart.estimators.base import Classifier, Estimator, Regressor
from explorer.cart.estimators.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    MemberSeed,
    SingleTree,
)
from explorer.cart.forest import ForestParameters, grow_members, mean_importances, out_of_bag, vote
from explorer.cart.kernels.presort import Presorted
from explorer.cart.r_squared import r_squared
from explorer.cart.threads import thread_limit
from explorer.cart.tree import Tree
from explorer.schema import ExplorerError

SHARED_WITH_MEMBERS = (
    "columns_",
    "target_",
    "classes_",
    "n_classes_",
    "n_features_in_",
    "n_outputs_",
    "feature_names_in_",
)


@dataclass(frozen=True, eq=False)
class Bag:
    """What it takes to draw a member's resample again."""

    parameters: ForestParameters
    rows: int

    def draws_like(self, other: "Bag") -> bool:
        ours, theirs = (bag.parameters.drawn(bag.rows, 0) for bag in (self, other))
        return np.array_equal(ours, theirs)


@dataclass(eq=False, repr=False)
class BaseForest(Estimator):
    """What the two forests share: their parameters, fitting and out-of-bag scores."""

    n_estimators: int = 100
    _: KW_ONLY
    bootstrap: bool = True
    max_samples: int | float | None = None
    oob_score: bool | Callable[[np.ndarray, np.ndarray], float] = False
    n_jobs: int | None = None
    warm_start: bool = False

    _member_type: ClassVar[type[SingleTree]]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        from joblib import effective_n_jobs

        before = dict(vars(self)) if self.warm_start and self.__sklearn_is_fitted__() else {}
        self._forget()
        try:
            with thread_limit(effective_n_jobs(self.n_jobs)):
                data = self.learn(X, y)
            self._grow(data, sample_weight, before)
        except BaseException:
            vars(self).update(before)  # A warm start that fails keeps the trees it had.
            raise
        return self

    def _grow(self, data: Presorted, sample_weight: Any, before: dict[str, Any]) -> None:
        """Grow the trees that are lacking. `before` has the attributes of a fit to go on from."""
        criterion, count = self.checked_criterion(), self._whole("n_estimators", 1)
        members, bags = before.get("estimators_", []), before.get("_bags", [])
        if members:
            self._check_warm_start(before, count)
        if not (callable(self.oob_score) or self.oob_score in (True, False)):
            raise self._invalid("oob_score", "True, False or a function of (y_true, y_pred)")
        balance_each = getattr(self, "class_weight", None) == "balanced_subsample"
        if balance_each:
            weights = inputs.row_weights(sample_weight, len(data.X))
        else:
            weights = self.weights(data.labels, sample_weight)
        parameters = ForestParameters(
            criterion,
            self.limits(len(data.X)),
            self.features_a_node(self.n_features_in_),
            self.seed(),
            self._draws(len(data.X)),
            weights,
            balance_each,
        )
        if bags:
            parameters = replace(parameters, seed=bags[0].parameters.seed)
        bag, numbers = Bag(parameters, len(data.X)), range(len(members), count)
        if self.oob_score and not all(map(bag.draws_like, set(bags))):
            raise ExplorerError(
                "With warm_start, oob_score needs the rows, weights, bootstrap and max_samples "
                "of the earlier fits."
            )
        trees = grow_members(data, parameters, numbers, self.n_jobs)
        seeds = map(parameters.seed_of, numbers)
        members = [*members, *map(self._as_estimator, trees, seeds)]
        if self.oob_score:
            self._score_out_of_bag([member.tree_ for member in members], data, parameters)
        self._bags = [*bags, *[bag] * len(trees)]
        self.estimator_, self.estimators_ = self.estimator, members

    def _check_warm_start(self, before: dict[str, Any], count: int) -> None:
        grown = len(before["estimators_"])
        if count < grown:
            raise self._invalid("n_estimators", f"{grown} or more with warm_start")
        if (before["columns_"], before["target_"].levels) != (self.columns_, self.target_.levels):
            raise ExplorerError(
                "warm_start needs the columns, categories and classes of the earlier fit."
            )
        if count == grown:
            message = "Warm-start fitting without increasing n_estimators does not fit new trees."
            warnings.warn(message, stacklevel=4)

    def __len__(self) -> int:
        self._require_fit()
        return len(self.estimators_)

    def __bool__(self) -> bool:
        """True even before a fit, when there is no length."""
        return True

    def __getitem__(self, index: Any) -> Any:
        self._require_fit()
        return self.estimators_[index]

    def __iter__(self) -> Iterator[SingleTree]:
        return iter(self[:])

    @property
    def estimator(self) -> SingleTree:
        """An unfitted tree with the parameters that the members get."""
        return self._member_type(**{f.name: getattr(self, f.name) for f in fields(Estimator)})

    @property
    def estimators_samples_(self) -> list[np.ndarray]:
        """For each tree, the rows that it was grown on. They are drawn again at each call."""
        self._require_fit()
        drawn = (bag.parameters.drawn(bag.rows, member) for member, bag in enumerate(self._bags))
        return [rows.astype(np.int32) for rows in drawn]

    def decision_path(self, X: Any) -> tuple[Any, Ints]:
        """The trees' `decision_path`s side by side, and the column at which each starts or ends."""
        from scipy.sparse import hstack

        paths = [member.decision_path(X) for member in self]
        return hstack(paths, format="csr"), np.cumsum([0, *(path.shape[1] for path in paths)])

    def apply(self, X: Any) -> Ints:
        """Shape (rows, members): the leaf that each row reaches in each tree."""
        values = self.encoded(X)
        return np.column_stack([tree.apply(values) for tree in self._trees()])

    @property
    def feature_importances_(self) -> Floats:
        self._require_fit()
        return mean_importances(self._trees())

    def _trees(self) -> list[Tree]:
        return [member.tree_ for member in self.estimators_]

    def _values(self, X: Floats) -> Floats:
        return vote(self._trees(), X, self.n_jobs)

    def _draws(self, rows: int) -> int | None:
        """The size of a resample. Weights are only chances, so their scale has no say in it."""
        if not self.bootstrap:
            if self.oob_score:
                raise ExplorerError("Out of bag estimation only available if bootstrap=True.")
            if self.max_samples is not None:
                raise self._invalid("max_samples", "None, or else bootstrap=True")
            return None
        if self.max_samples is None:
            return rows
        if isinstance(self.max_samples, float | np.floating) and 0 < self.max_samples < math.inf:
            return max(1, int(self.max_samples * rows))
        return self._whole("max_samples", 1, ", a share of the rows above 0, or None")

    def _score_out_of_bag(
        self, trees: list[Tree], data: Presorted, parameters: ForestParameters
    ) -> None:
        """Set the `oob_` results. A row that every member saw gets NaN, and is not scored."""
        votes = out_of_bag(trees, data.X, parameters)
        voted = votes.voters > 0
        if not voted.any():
            raise ExplorerError("Every tree saw every row, so oob_score needs more of either.")
        if not voted.all():
            warnings.warn(
                f"Some inputs do not have OOB scores: every tree saw {(~voted).sum():,} of the "
                f"{len(voted):,} rows, which oob_score_ leaves out. Use more trees.",
                stacklevel=4,
            )
        mean = votes.total / np.where(voted, votes.voters, np.nan)[:, None]
        metric: Callable[[np.ndarray, np.ndarray], float]
        if isinstance(self, Classifier):
            self.oob_decision_function_ = mean
            actual, predicted = self.classes_[data.labels], self.classes_[mean.argmax(axis=1)]
            metric = _accuracy
        else:
            self.oob_prediction_ = mean[:, 0]
            actual, predicted = data.targets, mean[:, 0]
            metric = partial(r_squared, force_finite=True)
        if callable(self.oob_score):
            metric = self.oob_score
        self.oob_score_ = float(metric(actual[voted], predicted[voted]))

    def _as_estimator(self, tree: Tree, seed: int) -> SingleTree:
        member = self.estimator.set_params(random_state=MemberSeed(seed))
        vars(member).update({k: v for k, v in vars(self).items() if k in SHARED_WITH_MEMBERS})
        member.tree_ = tree
        return member


def _accuracy(actual: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(actual == predicted))


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForestClassifier(BaseForest, Classifier):
    """A random forest of exact CART trees that predicts a class by their mean class shares.

    It takes the data and the parameters of `DecisionTreeClassifier`, and these.

    Parameters:
        n_estimators: The number of trees.
        max_features: "sqrt" by default. None gives plain bagging.
        bootstrap: Whether each tree grows on rows drawn with replacement. A row's weight is
            then its chance of being drawn.
        max_samples: The rows drawn for each tree: a count, a share of X's rows (which may
            be above 1), or None for as many as X has.
        oob_score: True scores each row by the trees that never saw it, with accuracy. A function
            of `(y_true, y_pred)` is used in place of accuracy.
        class_weight: Also "balanced_subsample", which balances each tree's own rows.
        n_jobs: The number of threads; -1 for every core. It never changes the forest.
        warm_start: Whether `fit` keeps the fitted trees, and adds more up to `n_estimators`.

    Attributes:
        estimators_: The fitted trees, which indexing, `len` and iteration also reach.
        estimators_samples_: The rows that each tree was grown on.
        classes_: The classes, in the order of the columns of `predict_proba`.
        feature_importances_: The trees' mean importances, which sum to 1.
        oob_score_, oob_decision_function_: With `oob_score`, the score and each row's class
            shares. A row that every tree saw has NaN, and is not scored.
    """

    max_features: int | float | str | None = "sqrt"

    _member_type = DecisionTreeClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForestRegressor(Regressor, BaseForest):
    """A random forest of exact CART trees that predicts a number by their mean.

    It takes the data and the parameters of `DecisionTreeRegressor`, and `n_estimators`,
    `bootstrap`, `max_samples`, `oob_score`, `n_jobs` and `warm_start` as `RandomForestClassifier`
    does. By default every node may use every feature, and `oob_score=True` gives R².

    Attributes:
        estimators_: The fitted trees, which indexing, `len` and iteration also reach.
        estimators_samples_: The rows that each tree was grown on.
        feature_importances_: The trees' mean importances, which sum to 1.
        oob_score_, oob_prediction_: With `oob_score`, the score and each row's prediction. A row
            that every tree saw has NaN, and is not scored.
    """

    max_features: int | float | str | None = 1.0

    _member_type = DecisionTreeRegressor

"""Single trees with scikit-learn's interface."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import trim
from explorer.cart.estimators.base import Classifier, Estimator, Regressor
from explorer.cart.grow import Draw, grow
from explorer.cart.model import Model
from explorer.cart.prune import PruningPath, pruning_path

NOTEBOOK_LEAVES = 12
"""A notebook shrinks a wide picture, so the rest of a larger tree is folded."""


class MemberSeed(int):
    """The `random_state` of a forest's tree. A clone keeps it, and breaks ties as that tree did."""


@dataclass(eq=False, repr=False, kw_only=True)
class SingleTree(Estimator):
    """What the two tree estimators share."""

    splitter: str = "best"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._forget()
        criterion = self.checked_criterion()
        data = self.learn(X, y)
        limits, weights = self.limits(len(data.X)), self.weights(data.labels, sample_weight)
        self.max_features_ = self.features_a_node(self.n_features_in_)
        draw = self.draw(self.n_features_in_)
        tree = trim(grow(data, criterion, limits, weights, draw=draw, consume=True), limits)
        self.tree_ = tree.with_class_counts(data.X, data.labels, weights)
        return self

    def draw(self, features: int) -> Draw:
        """Which of this many features each node may use, checked."""
        if self.splitter != "best":
            raise self._invalid("splitter", '"best"')
        count, member = self.features_a_node(features), isinstance(self.random_state, MemberSeed)
        return Draw(count, self.seed() if member or count < features else 0, breaks_ties=member)

    def decision_path(self, X: Any) -> Any:
        """Shape (rows, nodes): a SciPy CSR matrix with 1 where the row passes through the node."""
        from scipy.sparse import csr_matrix

        nodes, tree = self.apply(X), self.tree_
        ends = np.cumsum(tree.depth[nodes] + 1)
        passed, places = np.empty(ends[-1], dtype=np.int64), ends - 1
        while len(nodes):
            passed[places] = nodes
            nodes, places = tree.parent[nodes[nodes > 0]], places[nodes > 0] - 1
        shape = len(ends), tree.node_count
        return csr_matrix((np.ones_like(passed), passed, np.r_[0, ends]), shape)

    def apply(self, X: Any) -> Ints:
        """The leaf that each row reaches."""
        values = self.encoded(X)
        return self.tree_.apply(values)

    def cost_complexity_pruning_path(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> PruningPath:
        """The `ccp_alphas` at which a fit on these rows loses branches. Fits only a copy."""
        return pruning_path(replace(self, ccp_alpha=0.0).fit(X, y, sample_weight).tree_)

    def get_depth(self) -> int:
        return self.model_.tree.max_depth

    def get_n_leaves(self) -> int:
        return self.model_.tree.n_leaves

    @property
    def feature_importances_(self) -> Floats:
        return self.model_.tree.importances

    @property
    def model_(self) -> Model:
        """The fitted tree as the drawings, rules and exports take it."""
        self._require_fit()
        return Model(self.tree_, self.target_)

    def _repr_svg_(self) -> str | None:
        """The fitted tree as SVG, which a notebook shows."""
        if not self.__sklearn_is_fitted__():
            return None
        from explorer.figures.tree.dot import render, tree_dot

        return render(tree_dot(self.model_, most_leaves=NOTEBOOK_LEAVES)).decode()

    def _values(self, X: Floats) -> Floats:
        return self.tree_.values_for(X)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeClassifier(SingleTree, Classifier):
    """An exact CART tree that predicts a class, with scikit-learn's interface.

    `X` is an array of numbers, or a DataFrame whose text, category and date columns need no
    encoding. Values may be missing. Bad input raises `ExplorerError`, which is a `ValueError`.

    Parameters:
        criterion: "gini", or "entropy" in bits (also called "log_loss").
        splitter: Only "best": every split is tried.
        max_depth: The most questions on any path; None for no limit.
        min_samples_split: The fewest rows that may be split: a count, or a share of all rows.
        min_samples_leaf: The fewest rows in a leaf: a count, or a share of all rows.
        min_weight_fraction_leaf: The least share of all the weight in a leaf.
        max_features: The features drawn at each node: a count, a share, "sqrt", "log2", or None
            for all.
        max_leaf_nodes: The most leaves. The splits that gain most are taken first.
        min_impurity_decrease: The least gain of a split, times its node's share of the weight.
        ccp_alpha: The price of a leaf in cost-complexity pruning.
        class_weight: "balanced", or a dict from class to weight. It multiplies `sample_weight`.
        random_state: Seeds the draws of `max_features`. Nothing else is random: a tie goes to
            the first column, then to the lowest threshold.

    Attributes:
        tree_: The fitted `Tree`, as parallel arrays.
        model_: The tree as the drawings, rules and exports take it.
        classes_: The classes, in the order of the columns of `predict_proba`.
        feature_importances_: Each feature's share of the tree's drop in impurity.

    Example:
        >>> DecisionTreeClassifier().fit([[1], [2], [8]], ["a", "a", "b"]).predict([[7]]).tolist()
        ['b']
    """

    def predict(self, X: Any) -> np.ndarray:
        leaves = self.apply(X)
        if len(leaves) < self.tree_.node_count:
            return self.classes_[self.tree_.value[leaves, 0].argmax(axis=1)]
        return self.classes_[self.model_.answers].take(leaves)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeRegressor(Regressor, SingleTree):
    """An exact CART tree that predicts a number: the weighted mean of a leaf's targets.

    It takes the data and the parameters of `DecisionTreeClassifier`, less `class_weight`, and has
    its attributes, less `classes_`. The criterion is "squared_error", and `score` gives R².
    Targets must be present, and at most 1e140 in size.

    Example:
        >>> DecisionTreeRegressor(max_depth=1).fit([[1], [2], [8]], [1, 2, 9]).predict([[0]])
        array([1.5])
    """

"""Single trees with scikit-learn's interface."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from explorer.cart.base import Classifier, Estimator, Regressor
from explorer.cart.cut import trim
from explorer.cart.grow import Draw, grow
from explorer.cart.model import Model
from explorer.cart.prune import PruningPath, pruning_path
from explorer.columns import Floats, Ints

NOTEBOOK_LEAVES = 12
"""A notebook shrinks a wide picture, so the rest of a larger tree is folded."""


class SingleTree(Estimator):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._forget()
        criterion = self.checked_criterion()
        data = self.learn(X, y)
        limits, weights = self.limits(len(data.X)), self.weights(data.labels, sample_weight)
        self.max_features_ = self.features_a_node(self.n_features_in_)
        draws = self.max_features_ < self.n_features_in_
        draw = Draw(self.max_features_, self.seed() if draws else 0)
        tree = trim(grow(data, criterion, limits, weights, draw=draw, consume=True), limits)
        self.tree_ = tree.with_class_counts(data.X, data.labels, weights)
        return self

    def apply(self, X: Any) -> Ints:
        """The leaf that each row reaches."""
        values = self._encoded(X)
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
        """In a notebook, a fitted tree draws itself."""
        if not self.__sklearn_is_fitted__():
            return None
        from explorer.figures.tree import render, tree_dot

        return render(tree_dot(self.model_, most_leaves=NOTEBOOK_LEAVES)).decode()

    def _values(self, X: Floats) -> Floats:
        return self.tree_.values_for(X)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeClassifier(SingleTree, Classifier):
    """An exact CART tree that predicts a class. Text and category columns need no encoding."""

    def predict(self, X: Any) -> np.ndarray:
        leaves = self.apply(X)
        return self.classes_[self.model_.answers].take(leaves)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeRegressor(Regressor, SingleTree):
    """An exact CART tree that predicts a number. Text and category columns need no encoding."""

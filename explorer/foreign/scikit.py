"""scikit-learn's trees and the ensembles made of them, whose `tree_` is already arrays."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.foreign.source import Nodes, Prediction, Source, estimator_prediction, float32_bound
from explorer.schema import Criterion, ExplorerError

CRITERIA: dict[str, Criterion] = {
    "gini": "gini",
    "entropy": "entropy",
    "log_loss": "entropy",
    "squared_error": "squared_error",
    "friedman_mse": "squared_error",
}


class ScikitTrees(Source):
    """A tree, a forest, bagging, AdaBoost or gradient boosting."""

    float32 = True

    def __init__(self, model: Any) -> None:
        self.model = model
        members: Any = getattr(model, "estimators_", [model])
        # Only gradient boosting has a table of trees: a row for each round.
        self.outputs = members.shape[1] if isinstance(members, np.ndarray) else 0
        self.members = list(members.ravel() if self.outputs else members)
        self.count, self.width = len(self.members), model.n_features_in_
        if self.members[0].tree_.n_outputs > 1:
            raise ExplorerError("This model predicts several targets. Fit one model for each.")
        self.names = feature_names(model)
        self.classes = list(getattr(model, "classes_", ()))

    def nodes(self, index: int) -> Nodes:
        member = self.members[index]
        tree, criterion = member.tree_, CRITERIA.get(member.criterion)
        nodes = Nodes(
            left=tree.children_left,
            right=tree.children_right,
            feature=tree.feature,
            threshold=float32_bound(tree.threshold),
            missing_left=tree.missing_go_to_left.astype(bool),
            value=tree.value[:, 0],
            weight=tree.weighted_n_node_samples,
            rows=tree.n_node_samples,
            number=np.arange(tree.node_count),
        )
        if self.outputs:
            return replace(nodes, value=nodes.value * self.model.learning_rate)
        if hasattr(self.model, "estimators_features_"):
            drawn = self.model.estimators_features_[index]
            nodes = replace(nodes, feature=drawn[np.maximum(tree.feature, 0)])
        if len(self.classes) > nodes.value.shape[1]:
            # A bag can lack classes. Its tree knows the rest by their positions.
            shares = np.zeros((tree.node_count, len(self.classes)))
            shares[:, member.classes_] = nodes.value
            nodes = replace(nodes, value=shares)
        return replace(nodes, criterion=criterion, impurity=tree.impurity if criterion else None)

    def predict(self, X: Any) -> Prediction:
        return estimator_prediction(self.model, X)


def feature_names(model: Any) -> list[str] | None:
    """The names that an estimator was fitted with, if any."""
    return list(getattr(model, "feature_names_in_", ())) or None

"""Compile every kernel into Numba's disk cache, so that no visitor waits for one."""

import numpy as np
import pandas as pd

from explorer.cart import DecisionTreeClassifier, RandomForestClassifier
from explorer.cart.voter import Voter
from explorer.evaluation import grid_search
from explorer.evaluation.importance import permutation_losses


def compile_kernels() -> None:
    """A kernel has one signature, so one call of each is enough."""
    random = np.random.default_rng(0)
    X, y = random.normal(size=(600, 2)), random.integers(2, size=600)
    X[:, 1] = X[:, 1].round()
    tree = DecisionTreeClassifier(ccp_alpha=0.001).fit(X, y)
    tree.cost_complexity_pruning_path(X, y)
    levels = pd.DataFrame({"level": pd.Categorical(X[:, 1].astype(str))})
    DecisionTreeClassifier().fit(levels, y).predict(levels)
    grid = {"max_depth": [1, 3], "max_leaf_nodes": [2, None], "ccp_alpha": [0.0, 0.01]}
    grid_search(tree, X, y, grid, cv=2, groups=np.arange(len(y)) % 7)
    forest = RandomForestClassifier(50, max_depth=2, oob_score=True, random_state=0)
    member = Voter.of(forest.fit(X, y)[0].tree_)
    permutation_losses([member], X, lambda votes: votes[:, 0], np.mean, seed=0)


if __name__ == "__main__":
    compile_kernels()

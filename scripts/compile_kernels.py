"""Compile every kernel into Numba's disk cache, so that no visitor waits for one."""

import numpy as np

from explorer.cart import DecisionTreeClassifier, RandomForestClassifier
from explorer.evaluation import grid_search


def compile_kernels() -> None:
    """A kernel has one signature, so one call of each is enough."""
    random = np.random.default_rng(0)
    X, y = random.normal(size=(600, 2)), random.integers(2, size=600)
    X[:, 1] = X[:, 1].round()
    tree = DecisionTreeClassifier(ccp_alpha=0.001).fit(X, y)
    tree.cost_complexity_pruning_path(X, y)
    grid = {"max_depth": [1, 3], "max_leaf_nodes": [2, None], "ccp_alpha": [0.0, 0.01]}
    grid_search(tree, X, y, grid, cv=2, groups=np.arange(len(y)) % 7)
    RandomForestClassifier(1).fit(X, y).predict(X)


if __name__ == "__main__":
    compile_kernels()

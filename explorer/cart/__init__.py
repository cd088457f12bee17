"""An exact CART engine, with scikit-learn's interface."""

from explorer.cart.estimators.forest import RandomForestClassifier, RandomForestRegressor
from explorer.cart.estimators.tree import DecisionTreeClassifier, DecisionTreeRegressor

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
]

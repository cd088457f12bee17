"""What trees and forests share as estimators: scikit-learn's conventions, without importing it."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import Limits
from explorer.cart.estimators import inputs
from explorer.cart.kernels.presort import Presorted, presort
from explorer.cart.r_squared import r_squared
from explorer.cart.weights import balanced_weights
from explorer.columns import level_name
from explorer.schema import Column, Criterion, ExplorerError, criteria_for


class NotFittedError(ExplorerError, AttributeError):
    """Stands in for scikit-learn's error where that is not loaded."""


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator:
    """The parameters of a tree. They are stored as given, and checked by `fit`."""

    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: int | float = 2
    min_samples_leaf: int | float = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: int | float | str | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0
    random_state: Any = None

    _criteria: ClassVar[dict[str, Criterion]]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self)}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        if unknown := sorted(params.keys() - known.keys()):
            raise ExplorerError(f"Invalid parameter {unknown[0]!r}. Use one of {sorted(known)}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        values = ((f, repr(getattr(self, f.name))) for f in fields(self))
        changed = (f"{f.name}={value}" for f, value in values if value != repr(f.default))
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_html_(self) -> str | None:
        """The view that a notebook shows of a fitted estimator."""
        if not self.__sklearn_is_fitted__():
            return None
        from explorer.notebook import explore

        return explore(self)._repr_html_()

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        classifies = isinstance(self, Classifier)
        return Tags(
            estimator_type="classifier" if classifies else "regressor",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags() if classifies else None,
            regressor_tags=None if classifies else RegressorTags(),
            input_tags=InputTags(allow_nan=True),
        )

    def checked_criterion(self) -> Criterion:
        if not isinstance(self.criterion, str) or self.criterion not in self._criteria:
            raise self._invalid("criterion", " or ".join(map(repr, self._criteria)))
        return self._criteria[self.criterion]

    def limits(self, rows: int) -> Limits:
        """The size limits, checked, for a fit on this many rows."""
        depth, leaves = self.max_depth, self.max_leaf_nodes
        return Limits(
            max_depth=None if depth is None else self._whole("max_depth", 1),
            min_samples_split=self._rows("min_samples_split", 2, rows),
            min_samples_leaf=self._rows("min_samples_leaf", 1, rows),
            min_weight_fraction_leaf=self._amount("min_weight_fraction_leaf", 0.5),
            max_leaf_nodes=None if leaves is None else self._whole("max_leaf_nodes", 2),
            min_impurity_decrease=self._amount("min_impurity_decrease"),
            ccp_alpha=self._amount("ccp_alpha"),
        )

    def features_a_node(self, features: int) -> int:
        """`max_features` as a count, checked."""
        if self.max_features is None:
            return features
        if self.max_features in ("sqrt", "log2"):
            return max(1, int(getattr(math, str(self.max_features))(features)))
        if self._is_share("max_features"):
            return max(1, int(float(self.max_features) * features))
        wanted = self._whole("max_features", 1, ', a share up to 1.0, "sqrt", "log2" or None')
        return min(wanted, features)

    def seed(self) -> int:
        state = self.random_state
        if isinstance(state, np.random.Generator | np.random.RandomState):
            return int.from_bytes(state.bytes(7))
        if state is None:
            return int.from_bytes(np.random.bytes(7))
        return self._whole("random_state", 0, ", a NumPy generator or None") % 2**63

    def learn(self, X: Any, y: Any) -> Presorted:
        """Note the schema of the training data, and sort it."""
        names = inputs.column_names(X)
        values, self.columns_ = inputs.learn_features(X, names)
        self.n_features_in_, self.n_outputs_ = len(self.columns_), 1
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        target, classes = self._learn_target(y, len(values))
        name = str(getattr(y, "name", None) or "y")
        self.target_ = Column(name, "category" if classes else "number", classes)
        return presort(values, self.columns_, target, len(classes))

    def weights(self, labels: Ints, sample_weight: Any) -> Floats | None:
        """Each row's weight, if they differ."""
        return inputs.row_weights(sample_weight, len(labels))

    def _learn_target(self, y: Any, rows: int) -> tuple[np.ndarray, tuple[str, ...]]:
        return inputs.numbers(y, rows), ()

    def _values(self, X: Floats) -> Floats:
        """Shape (rows, classes): class shares or, in one column, the predicted number."""
        raise NotImplementedError

    def encoded(self, X: Any) -> Floats:
        """Rows as the engine values that `tree_` takes."""
        self._require_fit()
        named = hasattr(self, "feature_names_in_")
        return inputs.match_features(X, self.columns_, named, type(self).__name__)

    def _forget(self) -> None:
        """Drop the last fit, so that a fit that fails leaves no old tree under a new schema."""
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            error = inputs.sklearn_class("NotFittedError", NotFittedError)
            raise error(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' with "
                "appropriate arguments before using this estimator."
            )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_") or hasattr(self, "estimators_")

    def _whole(self, name: str, least: int, or_else: str = "") -> int:
        value = getattr(self, name)
        if not isinstance(value, Integral) or isinstance(value, bool) or value < least:
            raise self._invalid(name, f"a whole number of {least} or more{or_else}")
        return int(value)

    def _is_share(self, name: str) -> bool:
        value = getattr(self, name)
        return isinstance(value, float | np.floating) and bool(0 < value <= 1)

    def _rows(self, name: str, least: int, rows: int) -> int:
        if self._is_share(name):
            return max(least, math.ceil(getattr(self, name) * rows))
        return self._whole(name, least, ", or a share of the rows up to 1.0")

    def _amount(self, name: str, most: float = math.inf) -> float:
        value = getattr(self, name)
        if not isinstance(value, Real) or not 0 <= float(value) <= most:
            upper = "or more" if most == math.inf else f"to {most}"
            raise self._invalid(name, f"a number, 0 {upper}")
        return float(value)

    def _invalid(self, name: str, wanted: str) -> ExplorerError:
        return ExplorerError(f"{name} cannot be {getattr(self, name)!r}. Use {wanted}.")


@dataclass(eq=False, repr=False, kw_only=True)
class Classifier(Estimator):
    """What classifying trees and forests share: classes, class weights and accuracy."""

    class_weight: dict[Any, float] | str | None = None

    _criteria: ClassVar[dict[str, Criterion]] = {
        name: name for name in criteria_for("classification")
    } | {"log_loss": "entropy"}

    def predict_proba(self, X: Any) -> Floats:
        return self._values(self.encoded(X))

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy."""
        predicted = self.predict(X)
        correct = predicted == inputs.vector(y, len(predicted))
        return float(np.average(correct, weights=inputs.row_weights(sample_weight, len(correct))))

    def weights(self, labels: Ints, sample_weight: Any) -> Floats | None:
        weights = super().weights(labels, sample_weight)
        if self.class_weight is None:
            return weights
        if self.class_weight == "balanced":
            factors = balanced_weights(labels, weights)
        elif isinstance(self.class_weight, dict):
            factors = self._class_factors(self.class_weight)[labels]
        else:
            raise self._invalid("class_weight", '"balanced", a dict from class to weight, or None')
        return inputs.row_weights(factors if weights is None else factors * weights, len(labels))

    def _class_factors(self, by_class: dict[Any, float]) -> Floats:
        classes = self.classes_.tolist()
        # A fold may lack a class; but a stray key beside a class with no weight is a slip.
        if by_class.keys() - classes and set(classes) - by_class.keys():
            raise self._invalid("class_weight", f"keys from the classes of y: {classes}")
        factors = np.array([by_class.get(name, 1.0) for name in classes], dtype=np.float64)
        if not (np.isfinite(factors).all() and factors.min() >= 0):
            raise self._invalid("class_weight", "weights of 0 or more")
        return factors

    def _learn_target(self, y: Any, rows: int) -> tuple[np.ndarray, tuple[str, ...]]:
        labels, self.classes_ = inputs.learn_classes(y, rows)
        self.n_classes_ = len(self.classes_)
        return labels, tuple(map(level_name, self.classes_.tolist()))


@dataclass(eq=False, repr=False, kw_only=True)
class Regressor(Estimator):
    """What regression trees and forests share."""

    criterion: str = "squared_error"

    _criteria: ClassVar[dict[str, Criterion]] = {
        name: name for name in criteria_for("regression")
    } | {"friedman_mse": "squared_error"}

    def predict(self, X: Any) -> Floats:
        return self._values(self.encoded(X))[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R². As in scikit-learn, a constant target scores 1 if it is met and 0 if not."""
        predicted = self.predict(X)
        actual = inputs.numbers(y, len(predicted))
        weights = inputs.row_weights(sample_weight, len(predicted))
        return r_squared(actual, predicted, weights, force_finite=True)

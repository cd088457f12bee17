"""A fitted model as a sequence of trees, each converted when it is first asked for."""

from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.cart.estimators import inputs
from explorer.cart.estimators.base import Estimator
from explorer.cart.model import Model
from explorer.columns import Observed, encode, level_name
from explorer.evaluation.metrics import r_squared
from explorer.foreign import boosters
from explorer.foreign.convert import convert, missing_seen
from explorer.foreign.decoding import Decoding
from explorer.foreign.member import Member
from explorer.foreign.pipeline import Origin, Origins, inputs_of, trace
from explorer.foreign.scikit import ScikitTrees
from explorer.foreign.source import Prediction, Source, estimator_prediction
from explorer.schema import Column, ExplorerError
from explorer.text import listed, quoted


def open_model(model: Any, X: Any = None, y: Any = None) -> "Ensemble":
    """The trees of a fitted model, or of a pipeline or search that ends in one.

    Args:
        X: Rows as the model's own `predict` takes them.
        y: Their outcomes, or the name of the column of `X` that holds them.

    Raises:
        ExplorerError: If it is no fitted tree model, or the rows do not suit it.
    """
    if X is None and y is not None:
        raise ExplorerError("y was given without X. Pass both, or X alone, or neither.")
    if isinstance(model, type):
        raise _unfitted(model)
    X, y = _rows_and_outcomes(X, y)
    steps = []
    while hasattr(model, "steps") or hasattr(model, "best_estimator_"):
        if hasattr(model, "steps") and len(model.steps) > 1:
            steps.append(model[:-1])
        model = model[-1] if hasattr(model, "steps") else model.best_estimator_
    kind = OwnEnsemble if isinstance(model, Estimator) else ForeignEnsemble
    return kind(model, steps, X, y)


def _rows_and_outcomes(X: Any, y: Any) -> tuple[Any, Any]:
    if type(X).__name__.endswith("DMatrix") or hasattr(X, "construct"):
        raise ExplorerError(f"Pass the DataFrame or array that the {type(X).__name__} was made of.")
    if isinstance(y, str):
        if y not in (inputs.column_names(X) or ()):
            raise ExplorerError(f"X has no column {quoted(y)}. Pass the outcomes themselves as y.")
        X = X.to_pandas() if hasattr(X, "to_pandas") else X
        return X.drop(columns=y), X[y]
    return X, y.iloc[:, 0] if inputs.is_frame(y) and y.shape[1] == 1 else y


class ModelScore(NamedTuple):
    """How well a whole model predicts the given rows."""

    value: float
    is_accuracy: bool
    """If not, it is R²."""


class Ensemble:
    """The trees of one model, numbered from 0 as its library numbers them."""

    def __init__(self, model: Any, steps: list[Any], X: Any, y: Any) -> None:
        self.name = type(model).__name__
        self._steps, self._y = steps, y
        self._X = None if X is None else self._transformed(X)
        self._members: dict[int, Member] = {}
        given = inputs.column_names(X)
        self._origins = trace(steps, inputs_of(steps[0], given)) if steps else None
        self._notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        raise NotImplementedError

    def __getitem__(self, index: int) -> Member:
        if not isinstance(index, Integral) or not -len(self) <= index < len(self):
            raise NoSuchTree(f"tree cannot be {index!r}. Use a number from 0 to {len(self) - 1}.")
        index = int(index) % len(self)
        if index not in self._members:
            self._members[index] = self._member(index)
        return self._members[index]

    def title(self, index: int) -> str:
        """What to call a tree in a list of them. It converts nothing."""
        return f"Tree {index}"

    def score(self) -> ModelScore | None:
        """By the library's own predictions. None without `y`, and for a ranker or the like."""
        if self._y is None or (predicted := self._predict()) is None:
            return None
        classes = tuple(map(level_name, predicted.classes))
        target = Column("y", "category" if classes else "number", classes)
        actual = _outcomes(self._y, target, len(predicted.values))
        if classes:
            return ModelScore(float(np.mean(actual == predicted.values)), is_accuracy=True)
        return ModelScore(r_squared(actual, predicted.values.astype(np.float64)), is_accuracy=False)

    def _member(self, index: int) -> Member:
        raise NotImplementedError

    def _predict(self) -> Prediction | None:
        raise NotImplementedError

    def _transformed(self, X: Any) -> Any:
        """Rows as they reach the last step of the pipeline."""
        for step in self._steps:
            try:
                X = step.transform(X)
            except (ValueError, KeyError) as error:
                raise ExplorerError(f"The pipeline cannot transform X: {error}") from None
        return X

    def _note_steps(self, origins: Origins | None) -> None:
        """Say what the pipeline does that the questions do not show."""
        if self._steps and (not origins or any(origin.opaque for origin in origins)):
            self._notes += ("Some questions are about columns as the pipeline transforms them.",)
        if any(origin.imputed for origin in origins or ()):
            self._notes += ("The pipeline fills in missing values before the tree sees them.",)

    def _on_rows(self, member: Member, X: Floats | None) -> Member:
        """`member` with the given rows, as its engine values `X`, and with what they tell."""
        model, tree, notes = member.model, member.model.tree, member.notes + self._notes
        if X is None:
            return replace(member, notes=notes)
        leaves = tree.apply(X)
        rows = tree.total_below(np.bincount(leaves, minlength=tree.node_count))
        same = np.array_equal(rows, tree.n_node_samples)
        y = None if self._y is None or model.boosted else _outcomes(self._y, model.target, len(X))
        columns = tuple(
            replace(column, observed=Observed(X[:, j])) for j, column in enumerate(tree.columns)
        )
        saw_missing = tree.saw_missing | missing_seen(tree, X, leaves)
        tree = replace(tree, columns=columns, saw_missing=saw_missing)
        if "rows" in member.hidden:
            tree = replace(tree, n_node_samples=rows)
            notes += (f"The tree counts the {len(X):,} rows that were given.",)
        elif not same:
            notes += (
                "The tree counts the rows that it was fitted on. The rest is about the "
                f"{len(X):,} rows that were given.",
            )
        elif y is not None and not model.rates_known and model.task == "classification":
            tree = replace(tree, class_counts=tree.count_classes(leaves, y))
        return replace(
            member,
            model=replace(model, tree=tree),
            hidden=member.hidden - {"rows"},
            notes=notes,
            X=X,
            y=y,
            fitted_on_rows=same,
        )


class NoSuchTree(ExplorerError, IndexError):
    """Also an `IndexError`, which ends a loop over an ensemble."""


class OwnEnsemble(Ensemble):
    """A tree or forest of `explorer.cart`."""

    def __init__(self, model: Any, steps: list[Any], X: Any, y: Any) -> None:
        if not model.__sklearn_is_fitted__():
            raise _unfitted(model)
        super().__init__(model, steps, X, y)
        self._model, self._trees = model, getattr(model, "estimators_", [model])
        self._values = None if X is None else np.asfortranarray(model.encoded(self._X))
        # Our trees take categories and any scale, so their pipelines are named but not undone.
        self._origins = self._origins and [origin.as_is() for origin in self._origins]
        self._note_steps(self._origins)

    def __len__(self) -> int:
        return len(self._trees)

    def _member(self, index: int) -> Member:
        model = self._trees[index].model_
        names = [origin.name for origin in self._origins or ()]
        if len(set(names)) == len(model.features) == len(names):
            named = (replace(c, name=name) for c, name in zip(model.features, names, strict=True))
            model = replace(model, tree=replace(model.tree, columns=tuple(named)))
        member = Member(
            model,
            np.arange(model.tree.node_count),
            lambda X: self._model.encoded(self._transformed(X)),
            frozenset(),
            (),
        )
        return self._on_rows(member, self._values)

    def _predict(self) -> Prediction:
        return estimator_prediction(self._model, self._X)


class ForeignEnsemble(Ensemble):
    """A model of another library."""

    def __init__(self, model: Any, steps: list[Any], X: Any, y: Any) -> None:
        self._source = source = _source_of(model)
        super().__init__(model, steps, X, y)
        rows = None if X is None else self._matched(self._X)
        self._categories = source.categories(rows)
        origins = self._origins if len(self._origins or ()) == source.width else None
        self._note_steps(origins)
        names = inputs.column_names(rows) or source.names or []
        if len(set(names)) != source.width:
            names = [f"x{j}" for j in range(source.width)]
        origins = [
            origin.as_is() if j in self._categories else origin
            for j, origin in enumerate(origins or map(Origin, names))
        ]
        self._decoding = Decoding(origins, self._categories)
        self._columns = self._decoding.columns
        self._values = None if X is None else self._merged(rows)

    def __len__(self) -> int:
        return self._source.count

    def title(self, index: int) -> str:
        scored = self._scored(index) if self._source.outputs > 1 else None
        return super().title(index) + (f", for {scored}" if scored else "")

    def _member(self, index: int) -> Member:
        source, decoding = self._source, self._decoding
        nodes = decoding.subsets(source.nodes(index))
        values = None if self._values is None else decoding.unscaled(nodes, self._values)
        converted = convert(source, decoding.restated(nodes), self._columns, values)
        model, notes = Model(converted.tree, self._target), []
        if source.outputs:
            scored = self._scored(index)
            model = Model(converted.tree, Column(self._unused("Contribution")), boosted=True)
            notes.append(
                "A leaf is a contribution, not a prediction: the model adds one from each tree to "
                f"its raw score{f' for {scored}' if scored else ''}."
            )
        known: dict[Literal["rows", "impurity"], Any] = {
            "rows": nodes.rows,
            "impurity": nodes.impurity,
        }

        def encoded(X: Any) -> Floats:
            rows = self._matched(self._transformed(X))
            return converted.encoded(decoding.unscaled(nodes, self._merged(rows)))

        hidden = frozenset(name for name, array in known.items() if array is None)
        member = Member(model, converted.number, encoded, hidden, tuple(notes))
        X = None if values is None else converted.encoded(values)
        return self._on_rows(member, X)

    def _predict(self) -> Prediction | None:
        return self._source.predict(self._matched(self._X))

    def _merged(self, rows: Any) -> Floats:
        return self._decoding.merged(self._source.matrix(rows, self._source.categories(rows)))

    @cached_property
    def _target(self) -> Column:
        classes = tuple(map(level_name, self._source.classes))
        name = self._unused(str(getattr(self._y, "name", None) or "y"))
        return Column(name, "category" if classes else "number", classes)

    def _unused(self, name: str) -> str:
        """A name for the target that no feature has."""
        return self._unused(f"{name}'") if name in [c.name for c in self._columns] else name

    def _scored(self, index: int) -> str | None:
        """The class or output whose score a boosted tree adds to, if there is a choice."""
        source, classes = self._source, self._target.levels
        if source.outputs == 1:
            return f"class {classes[1]}" if len(classes) == 2 else None
        output = source.output_of(index)
        return f"class {classes[output]}" if len(classes) == source.outputs else f"output {output}"

    def _matched(self, X: Any) -> Any:
        """Rows with the model's columns in its order: by name, if both have names."""
        source = self._source
        if not inputs.is_frame(X) and hasattr(X, "to_pandas"):
            X = X.to_pandas()
        if not inputs.is_frame(X) and not hasattr(X, "tocoo"):
            X = np.asarray(X)
        elif source.names and inputs.column_names(X):
            given = {source.name_key(name): name for name in X.columns}
            if absent := [name for name in source.names if name not in given]:
                raise ExplorerError(f"X lacks columns that the model has: {listed(absent)}.")
            X = X[[given[name] for name in source.names]]
        if X.ndim != 2 or X.shape[1] != source.width or not X.shape[0]:
            raise ExplorerError(
                f"X should be an array or DataFrame with rows of {source.width} features, but its "
                f"shape is {X.shape}."
            )
        return X


def _source_of(model: Any) -> Source:
    """Tells the libraries apart by their classes' names, so that it imports none of them."""
    bases = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(model).__mro__}
    libraries = {library for library, _ in bases}
    fitted = hasattr(model, "n_features_in_") or getattr(model, "__sklearn_is_fitted__", bool)()
    if hasattr(model, "fit") and not fitted:
        raise _unfitted(model)
    if bases & {("xgboost", "Booster"), ("xgboost", "XGBModel")}:
        return boosters.XGBoost(model)
    if bases & {("lightgbm", "Booster"), ("lightgbm", "LGBMModel")}:
        return boosters.LightGBM(model)
    if ("sklearn", "BaseHistGradientBoosting") in bases:
        return boosters.HistGradientBoosting(model)
    # An isolation forest's leaves mean nothing, and a vote or a stack is of whole models.
    ensemble = ("sklearn", "BaseEnsemble") in bases and hasattr(model, "score")
    first = model.estimators_[0] if ensemble else model
    if "sklearn" in libraries and hasattr(first[0] if hasattr(first, "ndim") else first, "tree_"):
        return ScikitTrees(model)
    raise ExplorerError(
        f"This {type(model).__name__} has no trees that can be shown. Pass a fitted tree, forest "
        "or boosted model of scikit-learn, XGBoost or LightGBM, or a Pipeline that ends in one. "
        "If it wraps such a model, pass the one inside."
    )


def _unfitted(model: Any) -> ExplorerError:
    kind = model if isinstance(model, type) else type(model)
    return ExplorerError(f"This {kind.__name__} is not fitted yet. Call fit(X, y) first.")


def _outcomes(y: Any, target: Column, rows: int) -> np.ndarray:
    """`y` as the numbers, or the codes of the classes, that the model predicts."""
    if target.kind == "number":
        return inputs.numbers(y, rows)
    labels = pd.Series(inputs.vector(y, rows))
    codes = encode(labels, target)
    if not (codes >= 0).all():
        row = int(np.argmin(codes >= 0))
        advice = "Pass y as it was passed to fit."
        if target.levels == tuple(map(str, range(len(target.levels)))):
            advice += " For a forest's tree, pass the forest: explore(forest, X, y, tree=0)."
        raise ExplorerError(
            f"y has {quoted(str(labels[row]))} at position {row}, but the model's classes are "
            f"{listed(target.levels)}. {advice}"
        )
    return codes.astype(np.int64)

"""XGBoost, LightGBM and scikit-learn's histogram boosting, whose trees Treelite reads."""

import copy
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.cart.estimators.inputs import is_frame
from explorer.columns import level_name
from explorer.foreign.scikit import feature_names
from explorer.foreign.source import (
    Nodes,
    Prediction,
    Source,
    as_floats,
    category_positions,
    estimator_prediction,
    float32_bound,
    text_positions,
    with_codes,
)
from explorer.schema import UNSEEN, Column, ExplorerError
from explorer.text import counted, listed

CATEGORICAL_TEST = 2
"""Treelite's `node_type` of a split on a category."""
LIGHTGBM_ZERO = float(np.float32(1e-35))
"""LightGBM reads a value that is no larger than this as 0."""


class XGBoost(Source):
    """A `Booster`, or an estimator that holds one."""

    float32 = strict = True

    def __init__(self, model: Any) -> None:
        self.booster = model.get_booster() if hasattr(model, "get_booster") else model
        self.is_bare = model is self.booster
        self.missing = getattr(model, "missing", np.nan)
        self.classes = list(getattr(model, "classes_", ()))
        self.names, self.width = self.booster.feature_names, self.booster.num_features()
        header = self._round(0).get_header_accessor()
        targets, classes = header.get_field("target_id"), header.get_field("class_id")
        if min(targets.min(), classes.min()) < 0:
            raise ExplorerError(
                "These trees have several values in a leaf. Fit with "
                'multi_strategy="one_output_per_tree".'
            )
        self.round_outputs: list[int] = np.maximum(targets, classes).tolist()
        self.outputs = max(self.round_outputs) + 1
        # An estimator that stopped early predicts with the rounds up to its best.
        best = None if self.is_bare else self.booster.attr("best_iteration")
        rounds = self.booster.num_boosted_rounds() if best is None else int(best) + 1
        self.count = rounds * len(self.round_outputs)

    def nodes(self, index: int) -> Nodes:
        turn, within = divmod(index, len(self.round_outputs))
        nodes = _nodes(self._round(turn), within)
        # XGBoost does not record which splits met missing values, but gives each a way for them.
        threshold = float32_bound(nodes.threshold, strict=True)
        return replace(nodes, threshold=threshold, takes_missing=nodes.left >= 0)

    def predict(self, X: Any) -> Prediction | None:
        objective = json.loads(self.booster.save_config())["learner"]["objective"]["name"]
        family = objective.partition(":")[0]
        classifies = bool(self.classes) or (self.is_bare and family in ("binary", "multi"))
        if family in ("rank", "survival") or (self.outputs > 1 and family != "multi"):
            return None
        scores = self.booster.inplace_predict(
            self.matrix(X, self.categories(X)),
            iteration_range=(0, self.count // len(self.round_outputs)),
            predict_type="margin" if classifies else "value",
            validate_features=False,
        )
        return _likeliest(scores, self.classes) if classifies else Prediction(scores)

    def output_of(self, index: int) -> int:
        return self.round_outputs[index % len(self.round_outputs)]

    def categories(self, X: Any) -> dict[int, Column]:
        found = {j: _category(X.iloc[:, j].cat.categories) for j in category_positions(X)}
        if "c" not in (self.booster.feature_types or ()):
            return found
        kept = self.booster.get_categories(export_to_arrow=True)
        for j, (_, levels) in enumerate([] if kept.empty() else kept.to_arrow()):
            # XGBoost cuts names that are not ASCII in the wrong places, so those of X must do.
            if levels and (levels.type != "string" or bytes(levels.buffers()[2]).isascii()):
                found[j] = _category(levels.to_pylist())
        return found

    def matrix(self, X: Any, categories: Mapping[int, Column]) -> Floats:
        values = as_floats(with_codes(X, categories, UNSEEN), absent=np.nan)
        if self.missing is not None and not np.isnan(self.missing):
            values[values.astype(np.float32) == np.float32(self.missing)] = np.nan
        for j in np.flatnonzero(np.array(self.booster.feature_types) == "c"):
            values[:, j] = np.floor(values[:, j].astype(np.float32))
        return values

    def _round(self, turn: int) -> Any:
        read = _treelite("XGBoost").frontend.from_xgboost
        try:
            return read(self.booster[turn : turn + 1])
        except (IndexError, ValueError):
            raise ExplorerError('This model has no trees. Fit it with booster="gbtree".') from None


class LightGBM(Source):
    """A `Booster`, or an estimator that holds one."""

    def __init__(self, model: Any) -> None:
        self.booster = booster = getattr(model, "booster_", model)
        self.classes = list(getattr(model, "classes_", ()))
        self.width, self.outputs = booster.num_feature(), booster.num_model_per_iteration()
        self.rounds = max(booster.best_iteration, 0) or booster.current_iteration()
        self.count = self.rounds * self.outputs
        unnamed = [f"Column_{j}" for j in range(self.width)]
        self.names = None if booster.feature_name() == unnamed else booster.feature_name()

    def nodes(self, index: int) -> Nodes:
        turn, within = divmod(index, self.outputs)
        dump = self.booster.dump_model(num_iteration=1, start_iteration=turn)
        text = self.booster.model_to_string(num_iteration=1, start_iteration=turn)
        if "\nis_linear=1\n" in text:
            raise ExplorerError("These leaves hold formulas. Fit with linear_tree=False.")
        alone = type(self.booster)(model_str=text)
        nodes = _nodes(_treelite("LightGBM").frontend.from_lightgbm(alone), within)
        # Treelite numbers the leaves afresh, and forgets where zero is missing.
        number, zero_is_missing = np.zeros_like(nodes.number), set()
        missing_left, takes_missing = nodes.missing_left.copy(), np.zeros(len(number), dtype=bool)
        pending = [(0, dump["tree_info"][within]["tree_structure"])]
        while pending:
            node, own = pending.pop()
            if "left_child" not in own:
                number[node] = own.get("leaf_index", 0)
                continue
            takes_missing[node] = own["missing_type"] == "NaN"
            if own["missing_type"] == "Zero" and node not in nodes.left_codes:
                zero_is_missing.add(own["split_feature"])
                missing_left[node] = own["default_left"]
            pending += [
                (nodes.left[node], own["left_child"]),
                (nodes.right[node], own["right_child"]),
            ]
        return replace(
            nodes,
            number=number,
            missing_left=missing_left,
            takes_missing=takes_missing,
            zero_is_missing=frozenset(zero_is_missing),
            threshold=np.select(
                [nodes.threshold == LIGHTGBM_ZERO, nodes.threshold == -LIGHTGBM_ZERO],
                [0.0, np.nextafter(-LIGHTGBM_ZERO, -1)],
                nodes.threshold,
            ),
            value=nodes.value / (self.rounds if dump["average_output"] else 1),
        )

    def predict(self, X: Any) -> Prediction | None:
        objective = self.booster.dump_model(num_iteration=1).get("objective", "custom").split()[0]
        classifies = bool(self.classes) or objective.startswith(("binary", "multiclass"))
        if not classifies and objective in ("custom", "lambdarank", "rank_xendcg"):
            return None
        scores = self.booster.predict(self.matrix(X, self.categories(X)), raw_score=classifies)
        return _likeliest(scores, self.classes) if classifies else Prediction(scores)

    def categories(self, X: Any) -> dict[int, Column]:
        """LightGBM keeps the levels of a frame's `category` columns, but not which they were."""
        levels, params = self.booster.pandas_categorical or [], self.booster.params
        split_as_sets = params.get("categorical_column") or params.get("categorical_feature") or []
        positions = _level_positions(X) if is_frame(X) else split_as_sets
        if len(positions) != len(levels):
            return {}
        return {
            j: _category(names, ordered=j not in split_as_sets)
            for j, names in zip(positions, levels, strict=True)
        }

    def matrix(self, X: Any, categories: Mapping[int, Column]) -> Floats:
        wanted, found = len(self.booster.pandas_categorical or ()), _level_positions(X)
        if is_frame(X) and len(found) != wanted:
            has = listed([str(X.columns[j]) for j in found]) if found else "none"
            raise ExplorerError(
                f"The model was fitted with {counted(wanted, 'column')} of type category, and X "
                f"has {has}. Give its columns the types that they had for fit."
            )
        values = as_floats(with_codes(X, categories, np.nan))
        if not is_frame(X) and X.dtype.kind in "iu":
            values = values.astype(np.float32).astype(np.float64)
        values[np.abs(values) <= LIGHTGBM_ZERO] = 0
        return values

    def name_key(self, name: Any) -> str:
        return str(name).replace(" ", "_")


class HistGradientBoosting(Source):
    """scikit-learn's. It has no public way to its trees, so this uses the names Treelite does."""

    def __init__(self, model: Any) -> None:
        self.model, self.names, self.width = model, feature_names(model), model.n_features_in_
        self.classes = list(getattr(model, "classes_", ()))
        self.outputs = model.n_trees_per_iteration_
        self.count = model.n_iter_ * self.outputs
        categorical = (
            np.zeros(self.width) if model.is_categorical_ is None else model.is_categorical_
        )
        self.order = np.argsort(categorical == 0, kind="stable")
        """The features in the order that the trees know them: categories first."""

    def nodes(self, index: int) -> Nodes:
        turn, within = divmod(index, self.outputs)
        alone = copy.copy(self.model)
        # Treelite refuses an encoder of text, so it gets the trees on codes.
        alone._predictors, alone._preprocessor = [self.model._predictors[turn]], None
        nodes = _nodes(_treelite("scikit-learn").sklearn.import_model(alone), within)
        return replace(nodes, feature=self.order[nodes.feature])

    def predict(self, X: Any) -> Prediction:
        return estimator_prediction(self.model, X)

    def categories(self, X: Any) -> dict[int, Column]:
        if self.model._preprocessor is None:
            return {}
        known = self.model._preprocessor.named_transformers_["encoder"].categories_
        return {
            j: _category(level for level in levels if level == level)
            for j, levels in zip(self.order.tolist(), known, strict=False)
        }

    def matrix(self, X: Any, categories: Mapping[int, Column]) -> Floats:
        if self.model._preprocessor is None:
            return as_floats(X)
        return as_floats(self.model._preprocessor.transform(X)[:, self.order.argsort()])


def _likeliest(scores: Floats, classes: Sequence[Any]) -> Prediction:
    """The classes that raw scores choose. A bare booster knows them only by their numbers."""
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros_like(scores), scores])
    return Prediction(scores.argmax(axis=1), classes or range(scores.shape[1]))


def _level_positions(X: Any) -> list[int]:
    return sorted(category_positions(X) + text_positions(X))


def _treelite(library: str) -> Any:
    try:
        import treelite
    except ImportError:
        raise ExplorerError(
            f"Reading this {library} model needs Treelite. Run: pip install treelite"
        ) from None
    return treelite


def _nodes(model: Any, index: int) -> Nodes:
    """A tree of a Treelite model, with each split's listed categories on the left."""
    accessor = model.get_tree_accessor(index)

    def read(name: str, kind: type = np.int64) -> np.ndarray:
        return accessor.get_field(name).astype(kind)

    left, right, flipped = read("cleft"), read("cright"), read("category_list_right_child", bool)
    codes, starts, ends = (read(f"category_list{part}") for part in ("", "_begin", "_end"))
    rows = read("data_count")
    return Nodes(
        left=np.where(flipped, right, left),
        right=np.where(flipped, left, right),
        feature=read("split_index"),
        threshold=read("threshold", np.float64),
        missing_left=read("default_left", bool) ^ flipped,
        value=read("leaf_value", np.float64)[:, None],
        weight=rows.astype(np.float64) if len(rows) else read("sum_hess", np.float64),
        rows=rows if len(rows) else None,
        number=np.arange(len(left)),
        left_codes={
            node: codes[starts[node] : ends[node]].tolist()
            for node in np.flatnonzero(read("node_type") == CATEGORICAL_TEST).tolist()
        },
    )


def _category(levels: Iterable[Any], ordered: bool = False) -> Column:
    return Column("", "category", tuple(map(level_name, levels)), ordered)

"""Checking what a library caller passes, and turning it into engine values.

Some messages repeat scikit-learn's phrases, because its own checks and users search for them.
"""

import sys
import warnings
from functools import lru_cache
from typing import Any

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.kernels.presort import MAX_CLASSES
from explorer.cart.weights import total_weight
from explorer.columns import describe, encode
from explorer.schema import Column, ExplorerError


def sklearn_class(name: str, otherwise: type) -> Any:
    """scikit-learn's exception if the caller has loaded it, so that they can catch it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and hasattr(X, "columns")


def column_names(X: Any) -> list[str] | None:
    """The names of the columns, if they all have one."""
    labels: Any = X.columns.values if is_frame(X) else getattr(X, "columns", ())
    # Arrow lists its strings several times as fast as pandas does.
    in_arrow = getattr(getattr(labels, "dtype", None), "storage", None) == "pyarrow"
    names = labels.__arrow_array__().to_pylist() if in_arrow else list(labels)
    return names if names and all(isinstance(name, str) for name in names) else None


def learn_features(X: Any, names: list[str] | None) -> tuple[Floats, tuple[Column, ...]]:
    """Training features as engine values, and their schema."""
    if names and len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise ExplorerError(f'X has two columns named "{repeated}". Rename one.')
    if is_frame(X) and not _all_numbers(X):
        names = names or [f"x{i}" for i in range(X.shape[1])]
        cells = [_typed(series) for _, series in X.items()]
        columns = tuple(map(describe, names, cells))
        return _matrix(np.array(list(map(encode, cells, columns))).T), columns
    values = _matrix(X)
    return values, _number_columns(tuple(names or (f"x{i}" for i in range(values.shape[1]))))


@lru_cache(maxsize=1)
def _number_columns(names: tuple[str, ...]) -> tuple[Column, ...]:
    """Kept for the next fit, since a search or a validation makes the same ones each time."""
    return tuple(map(Column, names))


def match_features(X: Any, columns: tuple[Column, ...], named: bool, owner: str) -> Floats:
    """New rows as engine values. Named columns match by name, in any order."""
    wanted, given = [column.name for column in columns], column_names(X)
    if named and given and given != wanted:
        if absent := sorted(set(wanted) - set(given)):
            raise ExplorerError(f"X lacks columns that {owner} was fitted on: {absent}.")
        X = X[wanted]
    plain = all(column.kind == "number" for column in columns)
    if not is_frame(X) and not plain:
        raise ExplorerError(f"{owner} was fitted on categories or dates, so X must be a DataFrame.")
    if plain and (not is_frame(X) or _all_numbers(X)):
        X = _matrix(X)
    if X.shape[1] != len(columns):
        raise ExplorerError(
            f"X has {X.shape[1]} features, but {owner} is expecting {len(columns)} features "
            "as input."
        )
    if is_frame(X):
        cells = (_typed(series) for _, series in X.items())
        return _matrix(np.array(list(map(encode, cells, columns))).T)
    return X


def learn_classes(y: Any, rows: int) -> tuple[Ints, np.ndarray]:
    """Class codes, and the sorted classes."""
    positions = None
    if getattr(y, "ndim", 0) == 1 and hasattr(y, "factorize") and y.dtype.kind == "O":
        # Hashing first spares sorting a string for every row.
        positions, distinct = y.factorize(use_na_sentinel=False)
        _check_length(positions, rows, "y")
        y, rows = np.asarray(distinct), len(distinct)
    labels = vector(y, rows)
    if labels.dtype.kind == "O" and not all(isinstance(label, str) for label in labels):
        if any(isinstance(label, str) for label in labels):
            raise ExplorerError("y mixes text with numbers or missing values. Drop or fix those.")
        labels = np.array(labels.tolist())
        if labels.dtype.kind == "O":
            raise ExplorerError("Unknown label type in y. Use text or whole numbers, none missing.")
    if labels.dtype.kind == "f" and (numbers(labels, rows) % 1).any():
        raise ExplorerError("Unknown label type: continuous. To predict a number, use a regressor.")
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() < MAX_CLASSES:
        seen = np.bincount(labels) > 0
        codes, classes = (seen.cumsum() - 1)[labels], seen.nonzero()[0].astype(labels.dtype)
    else:
        classes = np.unique(labels)
        codes = classes.searchsorted(labels)
    return codes if positions is None else codes[positions], classes


def numbers(y: Any, rows: int) -> Floats:
    values = vector(y, rows)
    try:
        targets = values.astype(np.float64)
    except (TypeError, ValueError):
        raise ExplorerError("y must hold numbers, with none missing.") from None
    if not np.isfinite(targets).all():
        raise ExplorerError("Input y contains NaN or infinity. Leave those rows out.")
    return targets


def vector(y: Any, rows: int) -> np.ndarray:
    if y is None:
        raise ExplorerError("This estimator requires y to be passed, but the target y is None.")
    values = _real_array(y)
    if values.ndim == 2 and values.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected. Use y.ravel().",
            sklearn_class("DataConversionWarning", UserWarning),
            stacklevel=4,
        )
        values = values[:, 0]
    _check_length(values, rows, "y")
    return values


def row_weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    _check_length(weights, rows, "sample_weight")
    if not (np.isfinite(weights).all() and weights.min() >= 0):
        raise ExplorerError("sample_weight must hold finite numbers, with no negative values.")
    if total_weight(weights) == 0:
        raise ExplorerError("Every sample weight is zero. At least one must be above zero.")
    return weights


def _check_length(values: np.ndarray, rows: int, name: str) -> None:
    if values.shape != (rows,):
        raise ExplorerError(
            f"{name} should be a 1d array with a value for each of the {rows} rows of X, "
            f"but its shape is {values.shape}."
        )


def _all_numbers(frame: Any) -> bool:
    return all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in frame.dtypes.values)


def _typed(cells: Any) -> Any:
    """A column as numbers or dates if that is what it holds, so that it splits in its order."""
    import pandas as pd

    if cells.dtype == object:
        cells = cells.convert_dtypes()
    if cells.dtype.name == "category" or cells.dtype.kind in "biufM":
        return cells
    match pd.api.types.infer_dtype(cells):
        case "date" | "datetime":
            return pd.to_datetime(cells, utc=True)
        case "period":
            return cells.dt.to_timestamp()
        case "timedelta" | "timedelta64":
            return cells.dt.total_seconds()
        case "decimal":
            return cells.astype("Float64")
    return cells


def _real_array(values: Any) -> np.ndarray:
    if hasattr(values, "iloc"):
        array = values.to_numpy()
    elif hasattr(values, "nnz"):
        raise TypeError("Sparse input is not supported. Use .toarray() to make it dense.")
    elif hasattr(values, "filled") and np.ma.is_masked(values):
        array = values.astype(np.float64).filled(np.nan)
    else:
        array = np.asarray(values)
    if array.dtype.kind == "c":
        raise ExplorerError("Complex data not supported.")
    return array


def _matrix(X: Any) -> Floats:
    array = X.to_numpy(np.float64) if is_frame(X) else _real_array(X)
    try:
        values = array.astype(np.float64, copy=False)
    except ValueError as error:
        raise ExplorerError(f"X: {error}. To use text as categories, pass a DataFrame.") from None
    if values.ndim != 2:
        raise ExplorerError(
            f"Expected a 2D array of rows and features, got {values.ndim}D. Reshape your data "
            "with reshape(-1, 1) for a single feature, or reshape(1, -1) for a single row."
        )
    for count, what in zip(values.shape, ("sample", "feature"), strict=True):
        if count == 0:
            raise ExplorerError(
                f"Found 0 {what}(s) (shape={values.shape}) while a minimum of 1 is required."
            )
    return values

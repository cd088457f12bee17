"""What we need from a library: its trees in one form, and rows as it reads them."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.estimators.inputs import is_frame
from explorer.columns import encode
from explorer.schema import Column, Criterion, ExplorerError
from explorer.text import listed

MOST_SPARSE_CELLS = 250_000_000
"""Sparse rows are made dense, at 8 bytes a cell."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """One tree as parallel arrays, in any order that has the root first."""

    left: Ints
    right: Ints
    """Negative at a leaf."""
    feature: Ints
    threshold: Floats
    """A float64 that is at most this goes left, whatever the library's own precision and sign."""
    missing_left: Bools
    value: Floats
    """Shape (nodes, classes or 1). A boosted tree needs it only at the leaves."""
    weight: Floats
    rows: Ints | None
    """The training rows, if the library counted them."""
    number: Ints
    """What the library calls each leaf."""
    left_codes: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """For each split on a category, the codes that go left. Any other goes right."""
    zero_is_missing: frozenset[int] = frozenset()
    """The features in which this tree takes 0 for a missing value."""
    takes_missing: Bools | None = None
    """The splits that the library says may meet missing values, for when no rows can tell."""
    magnitude: Floats | None = None
    """The size that each threshold's rounding error goes by, if not its own."""
    criterion: Criterion | None = None
    impurity: Floats | None = None
    """None unless it is one of our criteria."""


class Prediction(NamedTuple):
    """A model's answers for some rows."""

    values: np.ndarray
    classes: Sequence[Any] = ()
    """If there are any, `values` are positions among them."""


class Source(ABC):
    """A fitted model of one library."""

    count: int
    """The number of trees."""
    width: int
    """The number of features."""
    names: list[str] | None = None
    classes: Sequence[Any] = ()
    """Empty for regression, and for a booster that does not know its classes."""
    outputs: int = 0
    """The number of scores that boosted trees add to; 0 if the trees predict."""
    float32: bool = False
    """Whether the library rounds values to float32 before it compares them."""
    strict: bool = False
    """Whether it asks `value < threshold`."""

    @abstractmethod
    def nodes(self, index: int) -> Nodes:
        """The tree with this number."""

    @abstractmethod
    def predict(self, X: Any) -> Prediction | None:
        """The whole model's answers. None if they are neither classes nor one number a row."""

    def output_of(self, index: int) -> int:
        """The score that a boosted tree adds to."""
        return index % self.outputs

    def categories(self, X: Any) -> dict[int, Column]:
        """The features whose codes stand for named levels. `X` is None if no rows were given."""
        return {}

    def matrix(self, X: Any, categories: Mapping[int, Column]) -> Floats:
        """Rows as a new array of the values that the library compares. NaN is missing."""
        return as_floats(X)

    def name_key(self, name: Any) -> str:
        """A column's name as the library keeps it."""
        return str(name)


def estimator_prediction(model: Any, X: Any) -> Prediction:
    """What an estimator with scikit-learn's interface predicts."""
    with warnings.catch_warnings():
        # The columns have been matched already, by position if either side has no names.
        warnings.filterwarnings("ignore", "X (has|does not have valid) feature names")
        answers = np.ravel(model.predict(X))
    if classes := list(getattr(model, "classes_", ())):
        return Prediction(pd.Index(classes).get_indexer(pd.Index(answers)), classes)
    return Prediction(answers)


def as_floats(X: Any, absent: float = 0.0) -> Floats:
    """Numbers as a new column-major array. `absent` is what a sparse matrix means by no entry."""
    if hasattr(X, "tocoo"):
        if X.shape[0] * X.shape[1] > MOST_SPARSE_CELLS:
            raise ExplorerError(
                f"X has {X.shape[0]:,} rows of {X.shape[1]:,} sparse columns, and the limit is "
                f"{MOST_SPARSE_CELLS:,} cells. Pass a sample of the rows."
            )
        cells, values = X.tocoo(copy=True), np.full(X.shape, absent, order="F")
        cells.sum_duplicates()
        values[cells.row, cells.col] = cells.data
        return values
    try:
        cells = X.to_numpy(np.float64, na_value=np.nan) if is_frame(X) else X
        return np.array(cells, dtype=np.float64, order="F")
    except (TypeError, ValueError) as error:
        if words := text_positions(X):
            raise ExplorerError(
                f"X should hold numbers in {listed([str(X.columns[j]) for j in words])}. "
                "Encode the text as it was encoded for fit."
            ) from None
        raise ExplorerError(
            f"X should hold numbers here, as it did when the model was fitted: {error}."
        ) from None


def category_positions(X: Any) -> list[int]:
    """Where a DataFrame has columns of the type `category`."""
    return [j for j, kind in enumerate(X.dtypes) if kind == "category"] if is_frame(X) else []


def text_positions(X: Any) -> list[int]:
    """Where a DataFrame has text, which is how a file gives back a column of categories."""
    columns = enumerate(X.items() if is_frame(X) else ())
    return [j for j, (_, cells) in columns if infer_dtype(cells) == "string"]


def with_codes(X: Any, categories: Mapping[int, Column], unknown: float) -> Any:
    """`X` with each column of categories as positions among the model's levels."""
    positions = category_positions(X) + [j for j in text_positions(X) if j in categories]
    coded = X.copy(deep=False) if positions else X
    for j in positions:
        cells: pd.Series = X.iloc[:, j]
        if j in categories:
            codes = encode(cells, categories[j])
            coded.isetitem(j, np.where(codes < 0, unknown, codes))
        else:
            coded.isetitem(j, cells.cat.codes.where(cells.notna()))
    return coded


def float32_bound(threshold: Floats, strict: bool = False) -> Floats:
    """The greatest float64 that, rounded to float32, is at most (or below) `threshold`."""
    with np.errstate(over="ignore", invalid="ignore"):
        near = threshold.astype(np.float32)
        too_high = near >= threshold if strict else near > threshold
        last = np.where(too_high, np.nextafter(near, np.float32(-np.inf)), near)
        above = np.nextafter(last, np.float32(np.inf))
        halfway = last.astype(np.float64) / 2 + above.astype(np.float64) / 2
        bound = np.where(
            halfway.astype(np.float32) == last, halfway, np.nextafter(halfway, -np.inf)
        )
    return np.where(np.isfinite(last), bound, last)

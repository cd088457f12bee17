"""Seeded tables to time on."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.datasets import make_classification


def continuous(rows: int, features: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """Half the features (at most 20) carry signal, and 1% of the labels are random."""
    informative = min(features // 2, 20)
    return make_classification(
        rows, features, n_informative=informative, n_classes=classes, random_state=0
    )


def few_valued(X: np.ndarray, values: int | None = None) -> np.ndarray:
    """Each feature cut into this many equally common values, or else into 2 to 21."""
    counts = (values or 2 + i % 20 for i in range(X.shape[1]))
    cuts = map(np.quantile, X.T, (np.linspace(0, 1, count + 1)[1:-1] for count in counts))
    return np.column_stack(list(map(np.digitize, X.T, cuts))).astype(np.float64)


def with_holes(X: np.ndarray, share: float) -> np.ndarray:
    return np.where(np.random.default_rng(0).random(X.shape) < share, np.nan, X)


def numbers(X: np.ndarray) -> np.ndarray:
    """A noisy regression target that is not linear in `X`."""
    noise = np.random.default_rng(0).normal(size=len(X))
    return X[:, 0] * X[:, 1] + 3 * np.sin(X[:, 2]) + X[:, 3:8].sum(axis=1) + noise


def frame(X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


def write_csv(path: Path, X: np.ndarray, y: np.ndarray) -> Path:
    csv.write_csv(pa.table(frame(X.round(5), y)), path)
    return path

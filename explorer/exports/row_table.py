"""Rows of the user's table as they were read, to show on a page or to download."""

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints, in_sorted
from explorer.problem.roles import FREE_TEXT, IDENTIFIER, unusable
from explorer.quantities import value_text
from explorer.run import Run
from explorer.schema import Column
from explorer.tables.table import Table

LINE = "Line in file"
LISTED_IDS = 2
MOST_ROWS = 500
MOST_COLUMNS = 60


def rows_frame(run: Run, rows: Ints, whole: bool = False) -> pd.DataFrame:
    """These rows as they were read, with their IDs and the tree's predictions.

    For the screen there are only the first rows and the most used features, unless `whole`.
    """
    data, table = run.dataset, run.dataset.table
    by_use = np.argsort(-run.tree.importances, kind="stable").tolist()
    used = [data.target.name, *(data.features[f].name for f in by_use)]
    unused = unusable(table, (c for c in table.columns if c.name not in used))
    ids = [name for name, why in unused.items() if why in (IDENTIFIER, FREE_TEXT)][:LISTED_IDS]
    names = list(dict.fromkeys([*ids, *used, *table.frame.columns]))
    if not whole:
        rows, names = rows[:MOST_ROWS], names[:MOST_COLUMNS]
    frame = as_read(table, data.rows[rows], names)
    predicted = run.predicted[rows]
    if data.task == "classification":
        predicted = np.array(run.model.classes, dtype=object)[predicted]
    elif data.target.clock:
        predicted = _as_times(data.target, predicted.round(1))
    _insert(frame, len(ids), "Used for", np.where(in_sorted(rows, run.test), "test", "training"))
    _insert(frame, len(ids) + 2, "Predicted", predicted)
    if whole:  # A download has no index.
        _insert(frame, 0, LINE, frame.index.to_numpy())
    return frame


def training_rows(run: Run, most: int = MOST_ROWS) -> tuple[str, pd.DataFrame]:
    """A title and the rows that an exercise lists, with no prediction to give the answer away."""
    data, shown = run.dataset, run.train[:most]
    names = [*(column.name for column in data.features[:MOST_COLUMNS]), data.target.name]
    title = "The training rows" if len(shown) == len(run.train) else "The first training rows"
    return title, as_read(data.table, data.rows[shown], names)


def as_read(table: Table, rows: Ints, names: list[str]) -> pd.DataFrame:
    """Part of a table, indexed by its lines. It carries no category that it does not show."""
    frame = table.frame
    part = frame.iloc[rows, frame.columns.get_indexer(pd.Index(names))]
    plain = {n: t.categories.dtype for n, t in part.dtypes.items() if t == "category"}
    part = part.astype(plain).copy()  # The copy joins the columns that `astype` took apart.
    for column in table.columns:
        kind = part[column.name].dtype.kind if column.name in part else ""
        if column.clock and kind == "f":
            part[column.name] = _as_times(column, part[column.name].to_numpy())
        elif kind == "M" and not column.has_time:
            part[column.name] = part[column.name].dt.date
    return part.set_axis(pd.Index(table.lines_of(rows), name=LINE))


def _as_times(column: Column, seconds: Floats) -> np.ndarray:
    distinct, positions = np.unique(seconds, return_inverse=True)
    texts = [None if np.isnan(value) else value_text(column, value) for value in distinct.tolist()]
    return np.array(texts, dtype=object)[positions]


def _insert(frame: pd.DataFrame, at: int, name: str, values: np.ndarray) -> None:
    while name in frame.columns:
        name += " "
    frame.insert(at, name, values)

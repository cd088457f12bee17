"""A file of new rows, handed back with the model's answers beside them."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.cart.tree import Tree
from explorer.explain.rules import asked_features, row_rules
from explorer.schema import Notice
from explorer.settings import Settings
from explorer.tables.read import NewRows, read_by_schema

_ROUTED_CELLS = 2**20
"""At a time, which spares a second copy of all the numbers."""
LISTED_LEVELS = 20
"""A rule is repeated on every row, so past this many categories it counts the rest."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """New rows with the model's answers."""

    frame: pd.DataFrame
    """The file's own columns as they were written, then those in `added`."""
    added: tuple[str, ...]
    notices: tuple[Notice, ...]


def read_new_rows(model: Model, data: bytes, name: str, settings: Settings) -> NewRows:
    """Read a file of rows, converting the columns that the tree asks about as in training."""
    columns = tuple(model.features[feature] for feature in asked_features(model.tree))
    handed = [data]
    del data  # So that a file which the caller has let go is freed once it is split into cells.
    return read_by_schema(handed.pop(), name, columns, settings, model.filters)


def predictions(
    model: Model, rows: NewRows, details: bool, line_numbers: bool = False
) -> Predictions:
    """The rows with the model's answer for each, and its segment's name if any have names.

    `details` adds each class's probability, the training rows behind it, and the rule.
    """
    leaves = leaves_of(model.tree, rows)
    answers: Any = model.answers[leaves]
    if model.task == "classification":
        answers = pd.Categorical.from_codes(answers, pd.Index(model.classes))
    columns = {"prediction": answers}
    if model.names:
        names_by_node = [model.names.get(node) for node in range(model.tree.node_count)]
        columns["segment"] = pd.Categorical(names_by_node)[leaves]
    if details:
        columns |= _details(model, rows, leaves)
    if line_numbers:
        columns["line in file"] = rows.table.lines_of(np.arange(len(leaves)))

    taken = {name.casefold() for name in rows.text.columns}
    names = {name: free_name(name, taken) for name in columns}
    notices = [*rows.notices]
    if names["prediction"] != "prediction":
        text = f'The file has its own "prediction", so the new one is "{names["prediction"]}".'
        notices.append(Notice(text))
    added = pd.DataFrame(columns, index=rows.text.index, copy=False).rename(columns=names)
    return Predictions(pd.concat([rows.text, added], axis=1), tuple(names.values()), tuple(notices))


def leaves_of(tree: Tree, rows: NewRows) -> Ints:
    """Each row's leaf. `rows` needs only the features that the tree asks about."""
    if not (asked := asked_features(tree)):
        return np.zeros(len(rows.text), dtype=np.int64)
    feature = np.where(tree.is_leaf, tree.feature, np.searchsorted(asked, tree.feature))
    tree = replace(tree, columns=tuple(tree.columns[i] for i in asked), feature=feature)
    step = _ROUTED_CELLS // len(asked)
    parts = (rows.part(start, start + step) for start in range(0, len(rows.text), step))
    return np.concatenate([tree.apply(part.table.matrix(tree.columns)) for part in parts])


def _details(model: Model, rows: NewRows, leaves: Ints) -> dict[str, object]:
    columns: dict[str, object] = {}
    if model.task == "classification":
        measure = "probability" if model.rates_known else "weighted share"
        for code, name in enumerate(model.classes):
            # Stored once a leaf, as a hundred classes would otherwise take 800 bytes a row.
            columns[f"{measure} {name}"] = pd.Categorical(model.rates[:, code].round(6))[leaves]
    columns["training rows"] = model.tree.n_node_samples[leaves]
    values = dict(zip(asked_features(model.tree), rows.X.T, strict=True))
    texts, positions = row_rules(model.tree, values, leaves, LISTED_LEVELS)
    return columns | {"rule": pd.Categorical.from_codes(positions, pd.Index(texts))}


def free_name(name: str, taken: set[str]) -> str:
    """A name for an added column that is none of those `taken`."""
    if name.casefold() not in taken:
        return name
    return next(new for n in count(2) if (new := f"{name}_{n}").casefold() not in taken)

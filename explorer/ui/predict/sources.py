"""The one-row form's fields where features have formulas: it asks for raw values only."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints
from explorer.cart.model import Model
from explorer.columns import encode
from explorer.problem.dataset import Dataset
from explorer.schema import UNSEEN, Column
from explorer.tables.formulas.compiling import copied_column, raw_columns
from explorer.tables.formulas.evaluating import evaluate, read_columns
from explorer.ui.predict.typed import NEW_CATEGORY


@dataclass(frozen=True)
class Fields:
    """A model's features, and then the other columns that their formulas use."""

    columns: tuple[Column, ...]
    computed: tuple[int, ...]
    """The places of the features that are worked out, not typed."""
    place_of: dict[str, int]
    """By the name that a column has in the file, the field that holds it."""

    @classmethod
    def of(cls, model: Model) -> "Fields":
        columns, computed, place_of = list(model.features), [], dict[str, int]()
        for place, column in enumerate(columns):
            raw = copied_column(column) or column
            if raw.formula or place_of.setdefault(raw.name, place) != place:
                computed.append(place)
        for raw in read_columns([columns[place] for place in computed]):
            if place_of.setdefault(raw.name, len(columns)) == len(columns):
                text = raw.kind == "text"
                columns.append(Column(raw.name, "category", raw.levels) if text else raw)
        return cls(tuple(columns), tuple(computed), place_of)

    def typed_for(self, features: list[int]) -> list[int]:
        """The fields that decide these features."""
        sources = raw_columns(self.columns[feature] for feature in features)
        return list(dict.fromkeys(self.place_of[raw.name] for raw in sources))

    def values(self, data: Dataset, rows: Ints) -> Floats:
        """Shape (rows, fields): the engine values of some rows of the dataset."""
        held = {(copied_column(c) or c).name: c.name for c in data.table.columns}
        frame, extra = data.table.frame, self.columns[len(data.features) :]
        more = (encode(frame[held[c.name]].iloc[data.rows[rows]], c) for c in extra)
        return np.column_stack([data.X[rows], *more])

    def completed(self, row: Floats) -> Floats:
        """The row of fields with its computed features worked out."""

        def cells(raw: Column) -> pd.Series:
            column, value = self.columns[place := self.place_of[raw.name]], row[place]
            if column.kind == "number" or np.isnan(value):
                return pd.Series([value])
            if column.kind == "date":
                return pd.Series(np.array([round(value * 1e6)], dtype="datetime64[us]"))
            return pd.Series([NEW_CATEGORY if value == UNSEEN else column.levels[int(value)]])

        row, columns = row.copy(), [self.columns[place] for place in self.computed]
        for place, made in zip(self.computed, evaluate(columns, cells), strict=True):
            row[place] = encode(pd.Series(made), self.columns[place])[0]
        return row

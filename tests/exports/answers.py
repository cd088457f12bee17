"""A model's answers for some rows, from the model itself and from its exported code."""

from datetime import datetime, timedelta

import numpy as np

from explorer.exports.python import to_python
from explorer.exports.sql.query import to_sql
from explorer.schema import UNSEEN
from tests.databases import ask_duckdb, ask_sqlite


def cell(column, value):
    if np.isnan(value):
        return None
    if column.kind == "date":
        return datetime(1970, 1, 1) + timedelta(microseconds=round(value * 1e6))
    if column.kind == "category":
        return "brand new" if value == UNSEEN else column.levels[int(value)]
    return value


def cells_of(model, X):
    return {c.name: [cell(c, v) for v in X[:, i].tolist()] for i, c in enumerate(model.features)}


def expected(model, X):
    answers = model.predict(X).tolist()
    return answers if model.task == "regression" else [model.classes[code] for code in answers]


def in_sqlite(model, cells, declared=""):
    return ask_sqlite(to_sql(model), cells, declared)


def in_duckdb(model, cells):
    return ask_duckdb(to_sql(model), cells)


def in_python(model, cells):
    module = {}
    exec(to_python(model), module)
    rows = zip(*cells.values(), strict=True)
    return [module["predict"](dict(zip(cells, row, strict=True))) for row in rows]

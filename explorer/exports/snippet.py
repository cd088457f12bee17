"""The few lines of Python that rebuild a run's tree with `explorer.cart`."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor
from explorer.problem.prepare import prepare_problem
from explorer.run import Run
from explorer.schema import Column
from explorer.settings import SETTINGS, Settings
from explorer.tables.read import read_again
from explorer.tables.table import Table

LINE_WIDTH = 88


def training_rows(
    table: Table, settings: Settings, test_table: Table | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """The X and y that the app trains on."""
    problem = prepare_problem(table, settings, test_table)
    data, rows = problem.dataset, problem.train
    X = _frame(data.features, data.X[rows])
    y = data.y[rows]
    if data.task == "classification" and not _needs_codes(data.target):
        y = np.array(data.target.levels)[y]
    return X, pd.Series(y, name=data.target.name)


def training_weights(table: Table, settings: Settings) -> Floats | None:
    """The weight of each of the `training_rows`."""
    problem = prepare_problem(table, settings)
    return None if problem.dataset.weights is None else problem.dataset.weights[problem.train]


def with_formulas(rows: pd.DataFrame, table: Table, settings: Settings) -> pd.DataFrame:
    """Raw new rows with the columns of `training_rows`. No filter drops any."""
    features = prepare_problem(table, settings).dataset.features
    new = read_again(Table("The new table", rows, ()), features)
    return new.frame.set_axis(rows.index)


def _frame(columns: Sequence[Column], X: Floats) -> pd.DataFrame:
    return pd.DataFrame({c.name: _cells(c, X[:, i]) for i, c in enumerate(columns)})


def to_snippet(run: Run, from_sample: bool) -> str:
    """Python that rebuilds the run's tree.

    An estimator cannot be edited by hand, so an edited tree is rebuilt as the app builds it.
    """
    imports = ["explorer.settings import Settings"]
    lines = [_call("settings = Settings", _chosen(run, from_sample))]
    if from_sample:
        imports.append("explorer.tables.samples import load_sample")
        lines.append("table = load_sample(settings)")
    else:
        imports.append("explorer.tables.read import read_table")
        lines.append(f"file = Path({run.dataset.table.name!r})")
        lines.append("table = read_table(file.read_bytes(), file.name, settings)")
    if run.settings.edits:
        imports.append("explorer.run import fit, prepare")
        lines.append("# The estimators take no changes made by hand; this replays them.")
        lines.append("model = fit(prepare(table, settings), settings).model")
    else:
        _add_estimator(run, imports, lines)
        _add_answering(run, imports, lines)
    top = [] if from_sample else ["from pathlib import Path", ""]
    return "\n".join([*top, *(f"from {line}" for line in sorted(imports)), "", *lines, ""])


def _chosen(run: Run, from_sample: bool) -> dict[str, Any]:
    settings = run.settings if run.settings.edits else run.settings.up_to("prepare")
    settings = replace(settings, target=run.dataset.target.name)
    if settings.holdout == "file":
        # The test file takes no part in growing the tree.
        settings = replace(settings, holdout="random", test_size=0)
    chosen = {
        f.name: getattr(settings, f.name)
        for f in fields(settings)
        if getattr(settings, f.name) != f.default
        and (from_sample or SETTINGS[f.name].stage != "source")
    }
    return ({"dataset": settings.dataset} if from_sample else {}) | chosen


def _add_estimator(run: Run, imports: list[str], lines: list[str]) -> None:
    estimator = DecisionTreeRegressor if run.model.task == "regression" else DecisionTreeClassifier
    parameters = {
        name: getattr(run.settings, name)
        for name, default in estimator().get_params().items()
        if getattr(run.settings, name, default) != default
    }
    if run.settings.max_depth == 0:
        # As in scikit-learn, an estimator's least depth is 1.
        del parameters["max_depth"]
        parameters["min_samples_split"] = len(run.train) + 1
    imports.append(f"explorer.cart import {estimator.__name__}")
    helpers, fitted = ["training_rows"], "X, y"
    lines.append("X, y = training_rows(table, settings)")
    if run.settings.weight:
        helpers.append("training_weights")
        lines.append("weights = training_weights(table, settings)")
        fitted += ", sample_weight=weights"
    if _needs_codes(run.model.target):
        lines.append(f"classes = {list(run.model.classes)!r}  # y holds positions in this list")
    lines.append(_call(f"tree = {estimator.__name__}", parameters) + f".fit({fitted})")
    if any(column.formula for column in run.model.features):
        helpers.append("with_formulas")
        lines += ["", "", "def predict(raw_rows):"]
        lines += ["    return tree.predict(with_formulas(raw_rows, table, settings))", ""]
    imports.append(f"explorer.exports.snippet import {', '.join(helpers)}")


def _add_answering(run: Run, imports: list[str], lines: list[str]) -> None:
    """Add lines for the choices that an estimator has no parameter for."""
    model, expression = run.model, "tree.model_"
    if model.cutoff is not None:
        imports.append("explorer.cart.model import Model")
        choice = f"positive={model.positive}, cutoff={model.cutoff!r}"
        expression = f"Model(tree.tree_, tree.target_, {choice})"
    if model.cutoff is not None or run.settings.merge_leaves:
        lines.append("# tree.predict knows of no cut-off or merging; this model does.")
        merging = ".merged()" if run.settings.merge_leaves else ""
        lines.append(f"model = {expression}{merging}")


def _needs_codes(target: Column) -> bool:
    """Whether the classes must be given to the estimator as codes.

    An estimator sorts class names as text, and their order settles ties.
    """
    return list(target.levels) != sorted(target.levels)


def _cells(column: Column, values: Floats) -> Any:
    if column.kind == "number":
        return values
    if column.kind == "date":
        return np.round(values * 1e6).astype("datetime64[us]")
    codes = np.nan_to_num(values, nan=-1).astype(np.int64)
    return pd.Categorical.from_codes(codes, pd.Index(column.levels), column.ordered)


def _call(start: str, arguments: dict[str, Any]) -> str:
    parts = [f"{name}={value!r}" for name, value in arguments.items()]
    line = f"{start}({', '.join(parts)})"
    if len(line) <= LINE_WIDTH:
        return line
    return f"{start}(\n" + "".join(f"    {part},\n" for part in parts) + ")"

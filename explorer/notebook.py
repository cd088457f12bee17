"""`explore`: a table's tree or a fitted model, as a view that draws itself in a notebook."""

import os
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.explain.rules import asked_features
from explorer.exports.interactive.members import show_of_model
from explorer.exports.interactive.page import Show, page
from explorer.foreign import open_model
from explorer.schema import ExplorerError
from explorer.settings import FORMULAS, SETTINGS, Settings, encode, parse
from explorer.text import counted, listed

FIRST_HEIGHT = 760
"""Pixels, until the view has measured itself."""
OTHER_NAMES = {"y": "target", "random_state": "seed", "sample_weight": "weight"}
"""scikit-learn's names for our settings."""


class View:
    """A tree with its controls, which needs no server. It holds rows only if asked to.

    Attributes:
        model: The tree at which it opens, as the drawings, rules and exports take it.
    """

    def __init__(
        self, model: Model, show: Callable[[], Show], apply: Callable[[Any], Ints]
    ) -> None:
        self.model, self._show, self._apply = model, show, apply

    @cached_property
    def _page(self) -> str:
        return page(self._show())

    def apply(self, X: Any) -> Ints:
        """Each row's leaf in `model`. Another library's leaves have that library's numbers."""
        return self._apply(X)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the view as one HTML file, which opens with no network and no Python."""
        file = Path(path).expanduser()
        if file.suffix.lower() not in (".html", ".htm", ""):
            raise ExplorerError(f'A view is a web page. Save it as "{file.stem}.html".')
        if not file.parent.is_dir():
            raise ExplorerError(f'Cannot write "{file}": there is no folder "{file.parent}".')
        try:
            file.write_bytes(self._page.encode())
        except OSError as error:
            raise ExplorerError(f'Cannot write "{file}": {error.strerror}.') from None

    def _repr_html_(self) -> str:
        # An iframe keeps the notebook's styles and keys apart from ours. A notebook that is not
        # trusted drops it, and shows the words inside.
        content = self._page.replace("&", "&amp;").replace('"', "&quot;")
        content = content.replace("<", "&lt;").replace(">", "&gt;")
        return (
            f'<div><iframe title="Tree Explorer" srcdoc="{content}" '
            f'style="display:block;width:100%;height:{FIRST_HEIGHT}px;border:0">'
            f"{escape(repr(self))} Trust this notebook, or run the cell, to see it.</iframe></div>"
        )

    def __repr__(self) -> str:
        tree, name = self.model.tree, self.model.target.name
        size = f"{counted(tree.n_leaves, 'leaf', 'leaves')}, depth {tree.max_depth}"
        return f'<View of a tree for "{name}": {size}>'


def explore(source: Any, /, *args: Any, include_rows: bool = False, **choices: Any) -> View:
    """A view of a tree, for Jupyter, VS Code or marimo, or to `save` as one file.

    `explore(frame, target=None, **settings)` grows the app's tree on a DataFrame. The settings are
    those of a link, such as `max_depth=4`. With no target, it takes the likeliest. `target`,
    `weight` and `where` may also be a value for each row.

    `explore(model, X=None, y=None, tree=0)` shows a fitted tree, forest or boosted model: ours, or
    of scikit-learn, XGBoost or LightGBM, alone or at the end of a pipeline. `X` adds the regions,
    and `y`, which may name a column of `X`, the scores. `tree` is the member at which
    it opens.

    Args:
        include_rows: Whether to plot rows as points, which the notebook or file then holds.

    Raises:
        ExplorerError: If the table, the model or a setting will not do. The message says why.
    """
    if hasattr(source, "to_pandas"):
        source = source.to_pandas()
    if isinstance(source, str | os.PathLike | np.ndarray | list | dict | pd.Series):
        raise ExplorerError(
            f"explore takes a DataFrame or a fitted model, not a {type(source).__name__}. "
            "Make one with pandas.read_csv or pandas.DataFrame."
        )
    make: Callable[..., View] = _of_frame if isinstance(source, pd.DataFrame) else _of_model
    return make(source, *args, include_rows=include_rows, **choices)


def _of_model(
    model: Any, X: Any = None, y: Any = None, tree: int = 0, *, include_rows: bool, **others: Any
) -> View:
    y = others.pop("target", None) if y is None else y
    if others:
        raise ExplorerError(
            f"A fitted model takes X, y and tree, but not {listed(list(others))}. "
            "Names come from the model, or from X and y if they are a DataFrame and a Series."
        )
    ensemble = open_model(model, X, y)
    member = ensemble[tree]
    show = partial(show_of_model, ensemble, int(tree) % len(ensemble), include_rows)
    return View(member.model, show, member.apply)


def _of_frame(
    frame: pd.DataFrame, target: Any = None, *, include_rows: bool, **choices: Any
) -> View:
    # Imported here, since a fitted model needs none of the readers.
    from explorer.exports.interactive.runs import show_of_run
    from explorer.run import fit, prepare, with_class_of_interest
    from explorer.tables.formulas.steps import with_steps
    from explorer.tables.read import read_again, table_from_frame
    from explorer.tables.table import Table

    choices = {"target": target} | {OTHER_NAMES.get(k, k): value for k, value in choices.items()}
    frame, choices = _with_row_values(frame, choices)
    settings = _settings(choices)
    table = with_steps(table_from_frame(frame, "a data frame", settings), settings)
    study = prepare(table, settings)
    if settings.cutoff is not None:
        settings = with_class_of_interest(study, settings)
    run = fit(study, settings)
    _check_suits(run.model, settings, "criterion" in choices)

    def apply(X: Any) -> Ints:
        features, asked = run.model.features, asked_features(run.tree)
        rows = _as_frame(X, run.model)
        values, columns = np.zeros((len(rows), len(features))), [features[at] for at in asked]
        if columns and len(rows):
            values[:, asked] = read_again(Table("X", rows, ()), columns).matrix(columns)
        return run.tree.apply(values)

    return View(run.model, partial(show_of_run, run, include_rows), apply)


def _with_row_values(
    frame: pd.DataFrame, choices: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Outcomes and weights that were given row by row become columns, and a mask is applied."""
    frame, choices = frame.copy(deep=False), dict(choices)
    for setting in ("target", "weight"):
        if pd.api.types.is_list_like(choices.get(setting)):
            cells = _beside(frame, setting, choices[setting])
            name = setting if cells.name is None else str(cells.name)
            # Outcomes replace the column that they are named after, which would give them away.
            replaces = setting == "target" and cells.name is not None
            while not replaces and name in frame and not cells.equals(frame[name]):
                name += "'"
            frame[name], choices[setting] = cells.array, name
    where = choices.get("where", ())
    if pd.api.types.is_list_like(where) and not all(isinstance(item, str) for item in where):
        mask = _beside(frame, "where", choices.pop("where"))
        if mask.dtype.kind != "b":
            raise ExplorerError('where is a formula, such as "age > 30", or a mask of rows.')
        frame = frame[mask.to_numpy(bool, na_value=False)]
    return frame, choices


def _beside(frame: pd.DataFrame, setting: str, values: Any) -> pd.Series:
    """A value for each row of `frame`, in its order."""
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if np.shape(values) != (len(frame),):
        raise ExplorerError(
            f"{setting} is the name of a column, or a value for each of the {len(frame):,} rows."
        )
    if not isinstance(values, pd.Series):
        return pd.Series(values, frame.index)
    if not values.index.equals(frame.index):
        raise ExplorerError(
            f"{setting} has another index than the frame. Pass its .values to pair them in order."
        )
    return values


def _settings(choices: dict[str, Any]) -> Settings:
    """Python's values, checked as those of a link are."""
    values, known = {}, [name for name, setting in SETTINGS.items() if setting.stage != "source"]
    for name, value in choices.items():
        if name not in known:
            close = get_close_matches(name, known, 1, cutoff=0.7)
            hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(known)}."
            raise ExplorerError(f"There is no setting called {name}. {hint}")
        if name == "derive" and isinstance(value, dict):
            value = [f"`{column}` = {formula}" for column, formula in value.items()]
        if name == "criterion" and value == "log_loss":
            value = "entropy"
        if isinstance(value, str) and name in ("features", "all_but", *FORMULAS):
            value = [value]
        if value is not None or not SETTINGS[name].optional:
            value = parse(Settings, name, encode(_as_tuples(value)))
        values[name] = value
    return replace(Settings(), **values)


def _as_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        value = value.items()
    if pd.api.types.is_list_like(value):
        return tuple(map(_as_tuples, value))
    return value.item() if isinstance(value, np.generic) else value


def _check_suits(model: Model, settings: Settings, chose_criterion: bool) -> None:
    """Refuse a choice that the page would only set aside."""
    name = model.target.name
    if chose_criterion and model.tree.criterion != settings.criterion:
        raise ExplorerError(f'{settings.criterion} does not suit {model.task} of "{name}".')
    if settings.positive_class not in (None, *model.classes):
        has = f"the classes {listed(model.classes)}" if model.classes else "no classes"
        raise ExplorerError(f'positive_class cannot be "{settings.positive_class}": it has {has}.')


def _as_frame(X: Any, model: Model) -> pd.DataFrame:
    X = X.to_pandas() if hasattr(X, "to_pandas") else X
    if isinstance(X, pd.DataFrame):
        return X
    if np.ndim(X) != 2 or np.shape(X)[1] != len(model.features):
        raise ExplorerError(f"X should be a DataFrame, or rows of {listed(model.feature_names)}.")
    return pd.DataFrame(X, columns=list(model.feature_names))

"""Traces each feature that a scikit-learn pipeline makes back to a column of its input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.columns import level_name
from explorer.foreign.scikit import feature_names


@dataclass(frozen=True, eq=False)
class Encoding:
    """One encoder's work on one column. The indicators of a column share it."""

    levels: tuple[str, ...]
    codes: tuple[float, ...] = ()
    """The number that stands for each level; none if each has an indicator."""


@dataclass(frozen=True)
class Origin:
    """What a feature stands for. Before it was scaled, it was `feature * scale + shift`."""

    name: str
    scale: float = 1.0
    shift: float = 0.0
    encoding: Encoding | None = None
    level: int | None = None
    """The level of `encoding` that it is the indicator of."""
    imputed: bool = False
    opaque: bool = False
    """Whether a step that we cannot undo made it."""

    @property
    def scaled(self) -> bool:
        return (self.scale, self.shift) != (1, 0)

    def as_is(self) -> "Origin":
        """The feature with nothing to undo, under a name that says what was done to it."""
        if self.encoding and self.level is not None:
            name = f"{self.name}_{self.encoding.levels[self.level]}"
        else:
            name = f"{self.name} (encoded)" if self.encoding else self.name
        name = f"{name} (scaled)" if self.scaled else name
        return Origin(name, imputed=self.imputed, opaque=self.opaque)


Origins = list[Origin]


def trace(steps: Sequence[Any], origins: Origins | None) -> Origins | None:
    """The output of fitted steps, given their input. None stands for features that are unknown."""
    for step in steps:
        if step is None or isinstance(step, str):  # "passthrough"
            continue
        if hasattr(step, "steps"):
            origins = trace([part for _, part in step.steps], origins)
        elif hasattr(step, "transform"):
            origins = origins or inputs_of(step, opaque=True)
            library, kind = type(step).__module__.partition(".")[0], type(step).__name__
            rule = RULES.get(kind) if library == "sklearn" else None
            origins = origins and ((rule or _selected)(step, origins) or _opaque(step, origins))
    return origins


def inputs_of(step: Any, names: list[str] | None = None, opaque: bool = False) -> Origins | None:
    """The columns that a step was fitted on. `names` are for one that was fitted on an array."""
    numbered = [f"x{j}" for j in range(getattr(step, "n_features_in_", 0))]
    return [Origin(n, opaque=opaque) for n in feature_names(step) or names or numbered] or None


def _opaque(step: Any, origins: Origins) -> Origins | None:
    """Features that are named after their step, so that nobody takes them for the input's."""
    given = feature_names(step) or [origin.as_is().name for origin in origins]
    try:
        names = step.get_feature_names_out(given)
    except (AttributeError, TypeError, ValueError):
        return None
    return [Origin(f"{name} ({type(step).__name__})", opaque=True) for name in names]


def _selected(step: Any, origins: Origins) -> Origins | None:
    return [origins[j] for j in step.get_support(True)] if hasattr(step, "get_support") else None


def _by_column(step: Any, origins: Origins) -> Origins | None:
    if step.transformer_weights:
        return None
    place, made = pd.Series(range(len(origins)), feature_names(step)), []
    for name, part, columns in step.transformers_:
        span = step.output_indices_[name]
        if not (width := span.stop - span.start):
            continue
        keys = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns)
        chosen = (place.loc if any(isinstance(key, str) for key in keys) else place.iloc)[columns]
        given = [origins[j] for j in np.ravel(chosen)]
        found = trace([part], given)
        # XGBoost takes the code 0 of a sparse matrix for a missing value.
        coded = step.sparse_output_ and any(o.encoding and o.encoding.codes for o in found or ())
        if not found or len(found) != width or coded:
            names = [o.name for o in given] if len(given) == width else list(map(str, range(width)))
            found = [Origin(f"{each} ({name})", opaque=True) for each in names]
        made += found
    return made


def _rescaled(origins: Origins, scale: Any, shift: Any) -> Origins:
    scales, shifts = (np.broadcast_to(part, len(origins)).tolist() for part in (scale, shift))
    return [
        Origin(f"{o.name} (encoded and scaled)", opaque=True)
        if o.encoding and o.encoding.codes
        else replace(o, scale=o.scale * times, shift=o.shift + o.scale * plus)
        for o, times, plus in zip(origins, scales, shifts, strict=True)
    ]


def _imputed(step: Any, origins: Origins) -> Origins | None:
    if any(o.encoding and o.encoding.codes for o in origins):
        return None
    kept = pd.notna(step.statistics_) | step.keep_empty_features
    flagged = step.indicator_.features_ if step.add_indicator else ()
    return [
        *(replace(o, imputed=True) for o, keep in zip(origins, kept, strict=True) if keep),
        *(Origin(f"{origins[j].name} was missing") for j in flagged),
    ]


def _levels(step: Any, j: int) -> tuple[list[str], list[int]]:
    """An encoder's levels for a column, and the place among them of each of its categories."""
    categories = pd.Index(step.categories_[j], dtype=object)
    rare = getattr(step, "infrequent_categories_", [None] * (j + 1))[j]
    common = ~categories.isin([] if rare is None else list(rare))
    names = ["missing" if pd.isna(level) else level_name(level) for level in categories[common]]
    places = np.where(common, common.cumsum() - 1, len(names)).tolist()
    return names if common.all() else [*names, "infrequent"], places


def _one_hot(step: Any, origins: Origins) -> Origins | None:
    if any(o.scaled or o.encoding for o in origins):
        return None
    made = []
    for j, origin in enumerate(origins):
        levels, places = _levels(step, j)
        drop = None if step.drop_idx_ is None else step.drop_idx_[j]
        encoding, dropped = Encoding(tuple(levels)), None if drop is None else places[drop]
        kept = (level for level in range(len(levels)) if level != dropped)
        made += [replace(origin, encoding=encoding, level=level) for level in kept]
    return made


def _ordinal(step: Any, origins: Origins) -> Origins | None:
    if any(o.scaled or o.encoding for o in origins) or hasattr(step, "infrequent_categories_"):
        return None
    made = []
    for origin, categories in zip(origins, step.categories_, strict=True):
        named: dict[float, str] = {}
        if step.handle_unknown == "use_encoded_value":
            named[step.unknown_value] = "unknown"
        for code, level in enumerate(categories):
            if level != level:
                named[step.encoded_missing_value] = "missing"
            else:
                named[code] = "missing" if level is None else level_name(level)
        codes = sorted(code for code in named if code == code)
        made.append(
            replace(origin, encoding=Encoding(tuple(map(named.__getitem__, codes)), (*codes,)))
        )
    return made


RULES: dict[str, Callable[[Any, Origins], Origins | None]] = {
    "ColumnTransformer": _by_column,
    "FunctionTransformer": lambda s, origins: None if s.func else origins,
    "SimpleImputer": _imputed,
    "OneHotEncoder": _one_hot,
    "OrdinalEncoder": _ordinal,
    "StandardScaler": lambda s, origins: _rescaled(
        origins, s.scale_ if s.with_std else 1, s.mean_ if s.with_mean else 0
    ),
    "RobustScaler": lambda s, origins: _rescaled(
        origins, s.scale_ if s.with_scaling else 1, s.center_ if s.with_centering else 0
    ),
    "MinMaxScaler": lambda s, origins: _rescaled(origins, 1 / s.scale_, -s.min_ / s.scale_),
    "MaxAbsScaler": lambda s, origins: _rescaled(origins, s.scale_, 0),
}
"""The steps that can be undone. A rule gives None where it cannot follow its step's settings."""

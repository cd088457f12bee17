"""Every choice that changes a result, and its spelling in a URL or on the command line.

This module imports nothing heavy, so `tree-explorer --help` can be built from it at once.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from explorer.schema import Criterion, ExplorerError, Kind, Percent, Task
from explorer.text import shortened

Options = TypeVar("Options")

Stage = Literal["source", "read", "prepare", "fit"]
"""The first step that must run again when a setting changes."""

Edit = tuple[str, str, str, tuple[str, ...]]
"""A change made by hand: (node path such as "LR", action, column name, values)."""


def option(
    default: Any,
    about: str = "",
    stage: Stage = "fit",
    low: float = -math.inf,
    high: float = math.inf,
) -> Any:
    """A dataclass field with its help text and the range that it accepts."""
    metadata = {"about": about, "stage": stage, "low": low, "high": high}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """None means "work it out from the data" or, for a limit, "no limit"."""

    dataset: str = option("iris", "the sample to use", "source")
    size: int = option(300, "rows in a generated shape", "source", 20, 100_000)
    noise: float = option(0.2, "scatter in a generated shape", "source", 0, 1)
    drawing: str = option("", 'the points of the dataset "drawn", as a link spells them', "source")

    encoding: str | None = option(None, "the file's text encoding, such as cp1251", "read")
    sheet: str | None = option(None, "the workbook sheet to read", "read")
    header_row: int | None = option(None, "the line with the column names; 0 if none", "read", 0)
    keep_lines: str = option("", "skipped lines to put back, such as 7,20-25 or all", "read")
    decimal: Literal["point", "comma"] | None = option(None, "the decimal mark", "read")
    date_order: Literal["day-first", "month-first"] | None = option(
        None, "how to read a date such as 03/04/2024", "read"
    )
    percent: Percent = option("fraction", "read 25% as the fraction 0.25, or as 25 points", "read")
    kinds: tuple[tuple[str, Kind], ...] = option((), "the kind of a column", "read")
    orders: tuple[tuple[str, tuple[str, ...]], ...] = option(
        (), "the order of a category's levels", "read"
    )

    target: str | None = option(None, "the column to predict", "prepare")
    features: tuple[str, ...] | None = option(None, "the columns to predict from", "prepare")
    all_but: tuple[str, ...] | None = option(
        None, "predict from every column but these, where listing the rest is too long", "prepare"
    )
    task: Task | None = option(None, "predict a class or a number", "prepare")
    holdout: Literal["random", "latest", "groups", "file"] = option(
        "random", "how test rows are chosen", "prepare"
    )
    holdout_column: str | None = option(None, "the date or group that picks test rows", "prepare")
    test_size: float = option(0.3, "share of rows kept for testing", "prepare", 0, 0.9)
    seed: int = option(0, "seed for the choice of test rows", "prepare", 0, 2**32 - 1)

    criterion: Criterion = option("gini", "how impurity is measured")
    max_depth: int | None = option(3, "most questions on a path; none for no limit", low=0)
    min_samples_split: int = option(2, "fewest rows that a node needs to be split", low=2)
    min_samples_leaf: int = option(1, "fewest rows in a leaf", low=1)
    max_leaf_nodes: int | None = option(None, "most leaves", low=2)
    min_impurity_decrease: float = option(0.0, "least gain that a split must bring", low=0)
    ccp_alpha: float = option(0.0, "strength of cost-complexity pruning", low=0)
    class_weight: Literal["balanced"] | None = option(None, "make every class count equally")
    edits: tuple[Edit, ...] = option((), "splits forced by hand")

    positive_class: str | None = option(None, "the class of interest")
    cutoff: float | None = option(
        None,
        "predict the class of interest from this share (by weight, if balanced)",
        low=0,
        high=1,
    )
    merge_leaves: bool = option(False, "merge sibling leaves that predict alike")

    def up_to(self, stage: Stage) -> "Settings":
        """These settings with later stages at their defaults: the cache key for `stage`."""
        stages = get_args(Stage)
        later = stages[stages.index(stage) + 1 :]
        reset: dict[str, Any] = {
            f.name: f.default for f in fields(self) if f.metadata["stage"] in later
        }
        return replace(self, **reset)


def to_query(options: Any) -> dict[str, str]:
    """Spell out a dataclass of options, leaving out only those that are unset by default too."""
    return {
        f.name: _spell(value)
        for f in fields(options)
        if (value := getattr(options, f.name)) not in (None, (), "") or value != f.default
    }


def from_query(base: Options, query: Mapping[str, str]) -> tuple[Options, list[str]]:
    """`base` with the query's good values, and a sentence for each bad one."""
    values, problems = {}, []
    options: type = type(base)
    for name in _fields(options).keys() & query.keys():
        try:
            values[name] = parse(options, name, query[name])
        except ExplorerError as error:
            problems.append(str(error))
    return replace(base, **values), sorted(problems)  # type: ignore[type-var]


def parse(options: type, name: str, text: str) -> Any:
    """One option's value from its spelling."""
    declared, hint = _fields(options)[name]
    low, high = declared.metadata.get("low", -math.inf), declared.metadata.get("high", math.inf)
    optional = get_origin(hint) in (Union, UnionType)
    if optional:
        hint = next(part for part in get_args(hint) if part is not NoneType)
        # A column or a class may really be called "none".
        if text == "" or (hint is not str and text.lower() == "none"):
            return None
    try:
        value = _convert(json.loads(text) if get_origin(hint) is tuple else text, hint)
        if hint in (int, float) and not (low <= value <= high and abs(value) < 2**63):
            raise ValueError(text)
    except (ValueError, KeyError, RecursionError):
        wanted = _wanted(hint, low, high) + (", or none" if optional else "")
        shown = shortened(text, 40).encode(errors="replace").decode()
        raise ExplorerError(f'{name} cannot be "{shown}". Use {wanted}.') from None
    return value


@cache
def _fields(options: type) -> dict[str, tuple[Field[Any], Any]]:
    hints = get_type_hints(options)
    return {f.name: (f, hints[f.name]) for f in fields(options)}


def _spell(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, tuple | bool):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return str(value)


def _convert(value: Any, hint: Any) -> Any:
    if get_origin(hint) is tuple:
        if not isinstance(value, list):
            raise ValueError(value)
        parts = get_args(hint)
        hints = [parts[0]] * len(value) if parts[-1] is Ellipsis else parts
        return tuple(_convert(item, part) for item, part in zip(value, hints, strict=True))
    if not isinstance(value, str | int | float):
        raise ValueError(value)
    if get_origin(hint) is Literal:
        return {str(choice).lower(): choice for choice in get_args(hint)}[str(value).lower()]
    if hint is bool:
        return {"true": True, "1": True, "false": False, "0": False}[str(value).lower()]
    # JSON and a shell can spell half of a surrogate pair, which no page or file can hold.
    return hint(str(value).encode().decode())


def _wanted(hint: Any, low: float, high: float) -> str:
    if get_origin(hint) is Literal:
        return " or ".join(map(str, get_args(hint)))
    if hint is bool:
        return "true or false"
    if hint is str:
        return "text in UTF-8"
    if hint not in (int, float):
        return "a list as the app writes it"
    noun = "a whole number" if hint is int else "a number"
    if high < math.inf:
        return f"{noun} from {low} to {high}"
    return f"{noun} of {low} or more" if low > -math.inf else noun

"""Every choice that changes a result, declared once, and its encoding in a URL or a flag.

A field of `Settings` is the whole declaration. Its link parameter, flag, control, help, place in
Compare and Tune, and the caches that it invalidates all follow from its type and its `Option`.

This module imports nothing heavy, so `tree-explorer --help` can be built from it at once.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from explorer.schema import Criterion, ExplorerError, Kind, Percent, Task
from explorer.text import shortened

Options = TypeVar("Options")

Stage = Literal["source", "read", "derive", "prepare", "grow", "cut", "answer", "label"]
"""The first step that must run again when a setting changes.

"grow" changes which split wins, so it needs a refit. "cut" only removes nodes from a tree that is
already grown, and "answer" changes what its leaves predict. "label" changes only how they are
described.
"""
TREE_STAGES: tuple[Stage, ...] = ("grow", "cut", "answer")

FORMULAS = ("derive", "where")
"""The settings that list formulas."""

Edit = tuple[str, str, str, tuple[str, ...]]
"""A change made by hand: (node path such as "LR", action, column name, values)."""


ROW_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 75, 100, 200, 500, 1000, 5000)


@dataclass(frozen=True)
class Option:
    """All that is declared about one field of a dataclass of options."""

    name: str
    type: Any
    """The annotation, less any `| None`."""
    optional: bool
    default: Any
    about: str = ""
    """The flag's help."""
    stage: Stage = "grow"
    low: float = -math.inf
    high: float = math.inf
    label: str = ""
    """As it is written within a sentence. By default, the words of `name`."""
    title: str = ""
    """On its control. By default, the label."""
    badge: str = ""
    """On the button that shows it to be in force. By default, the label."""
    stated: str = "{label} of {:g}"
    """A limit with its value, as a report states it."""
    help: str = ""
    """The control's help, in Markdown."""
    terms: tuple[str, ...] = ()
    """Entries of the glossary, which follow `help`."""
    stops: tuple[int | None, ...] = ()
    """With these its control is a slider. Any other number is typed, or moved by `step`."""
    step: float = 0.005
    task: Task | None = None
    """The only task that it applies to, if not both."""
    is_gain: bool = False
    """Whether it is an amount of impurity, which for regression is in the target's units."""

    @property
    def is_limit(self) -> bool:
        """Whether it is passed to the engine, as the field of `Limits` that has its name."""
        return self.stage in ("grow", "cut") and self.type in (int, float)

    @property
    def off(self) -> Any:
        """The value at which it has no effect."""
        if self.optional:
            return None
        return self.type(self.low) if self.is_limit and self.low > -math.inf else self.default

    def applies_to(self, task: Task) -> bool:
        return self.task in (None, task)


def option(
    default: Any,
    about: str = "",
    stage: Stage = "grow",
    low: float = -math.inf,
    high: float = math.inf,
    **more: Any,
) -> Any:
    """A dataclass field that declares an `Option`. `more` sets any of its other attributes."""
    metadata = {"about": about, "stage": stage, "low": low, "high": high} | more
    return field(default=default, metadata=metadata)


def _is_union(hint: Any) -> bool:
    return get_origin(hint) in (Union, UnionType)


@cache
def declared(options: type) -> dict[str, Option]:
    """The options of a dataclass by name, in the order of its fields."""
    hints, found = get_type_hints(options), {}
    for f in fields(options):
        hint = hints[f.name]
        if optional := _is_union(hint) and NoneType in get_args(hint):
            hint = next(part for part in get_args(hint) if part is not NoneType)
        label = f.metadata.get("label", f.name.replace("_", " "))
        names = {"label": label, "title": label.capitalize(), "badge": label.capitalize()}
        found[f.name] = Option(f.name, hint, optional, f.default, **{**names, **f.metadata})
    return found


@dataclass(frozen=True)
class Settings:
    """Every choice that changes a result.

    None means "work it out from the data" or, for a limit, "no limit".
    """

    dataset: str = option("iris", "the sample to use", "source")
    size: int = option(
        300, "rows in a generated shape", "source", 20, 100_000, help="How many points to generate."
    )
    noise: float = option(
        0.2,
        "scatter in a generated shape",
        "source",
        0,
        1,
        help="How far the points scatter. More noise makes the classes overlap.",
    )
    drawing: str = option("", 'the points of the dataset "drawn", as a link encodes them', "source")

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

    derive: tuple[str, ...] = option((), "formulas for new columns", "derive")
    where: tuple[str, ...] = option((), "conditions that a row must meet to be kept", "derive")

    target: str | None = option(None, "the column to predict", "prepare", terms=("target",))
    features: tuple[str, ...] | None = option(
        None, "the columns to predict from", "prepare", terms=("feature",)
    )
    all_but: tuple[str, ...] | None = option(
        None, "predict from every column but these, where listing the rest is too long", "prepare"
    )
    weight: str | None = option(
        None,
        "a column that says how much each row counts",
        "prepare",
        help="Weights choose the splits and the answers. Counts, rates and scores stay of rows.",
    )
    task: Task | None = option(
        None,
        "predict a class or a number",
        "prepare",
        help="A tree predicts a class (**classification**) or a number (**regression**).",
    )
    holdout: Literal["random", "latest", "groups", "file"] = option(
        "random", "how test rows are chosen", "prepare"
    )
    holdout_column: str | None = option(None, "the date or group that picks test rows", "prepare")
    test_size: float = option(
        0.3, "share of rows kept for testing", "prepare", 0, 0.9, terms=("test rows",)
    )
    seed: int = option(
        0,
        "seed for the choice of test rows",
        "prepare",
        0,
        2**32 - 1,
        help="Decides which rows become test rows. The same seed always picks the same ones.",
    )

    criterion: Criterion = option(
        "gini",
        "how impurity is measured",
        "grow",
        terms=("criterion", "impurity", "Gini", "entropy"),
    )
    max_depth: int | None = option(
        3,
        "most questions on a path; none for no limit",
        "cut",
        low=0,
        stated="a depth of at most {:,}",
        stops=(*range(16), None),
        terms=("max depth", "underfitting", "overfitting"),
    )
    min_samples_split: int = option(
        2,
        "fewest rows that a node needs to be split",
        "cut",
        low=2,
        stated="at least {:,} rows in a node to split it",
        label="min samples to split",
        stops=ROW_COUNTS[1:],
        terms=("min samples to split",),
    )
    min_samples_leaf: int = option(
        1,
        "fewest rows in a leaf",
        "grow",
        low=1,
        stated="at least {:,} rows in a leaf",
        label="min samples per leaf",
        stops=ROW_COUNTS,
        terms=("min samples per leaf",),
    )
    max_leaf_nodes: int | None = option(
        None,
        "most leaves",
        "cut",
        low=2,
        stated="at most {:,} leaves, keeping the splits that gain most",
        label="max leaves",
        help="Keeps the questions that gain most, until the tree has this many leaves.",
    )
    min_impurity_decrease: float = option(
        0.0,
        "least gain that a split must bring",
        "cut",
        low=0,
        stated="a gain of at least {:g} from each split",
        label="min gain",
        help="A question must gain this much, weighted by its node's share of the rows.",
        terms=("information gain",),
        is_gain=True,
    )
    ccp_alpha: float = option(
        0.0,
        "strength of cost-complexity pruning",
        "cut",
        low=0,
        stated="cost-complexity pruning at alpha = {:g}",
        label="pruning strength",
        title="Pruning strength (alpha)",
        badge="Pruning",
        terms=("pruning",),
        is_gain=True,
    )
    class_weight: Literal["balanced"] | None = option(
        None,
        "make every class count equally",
        "grow",
        label="class weights",
        title="Balance the classes",
        badge="Balanced classes",
        help="Gives rows of a rare class more weight, so that every class counts equally.",
        task="classification",
    )
    edits: tuple[Edit, ...] = option((), "splits forced by hand", "grow", label="edits by hand")

    positive_class: str | None = option(
        None, "the class of interest", "answer", label="class of interest", task="classification"
    )
    cutoff: float | None = option(
        None,
        "predict the class of interest from this share (by weight, if balanced)",
        "answer",
        low=0,
        high=1,
        label="cut-off",
        step=0.05,
        task="classification",
    )
    merge_leaves: bool = option(
        False, "merge sibling leaves that predict alike", "answer", label="merged leaves"
    )

    segment_names: tuple[tuple[str, str], ...] = option((), "names of segments, by ID", "label")
    value_column: str | None = option(
        None,
        "a column to sum in each segment",
        "label",
        help="Such as revenue. It need not be a feature, and does not change the tree.",
    )
    rows_are: str = option("", "what the rows are, such as customers", "label")

    def up_to(self, stage: Stage) -> "Settings":
        """These settings with later stages at their defaults: the cache key for `stage`."""
        stages = get_args(Stage)
        later = settings_at(*stages[stages.index(stage) + 1 :])
        return replace(self, **{setting.name: setting.default for setting in later})


SETTINGS = declared(Settings)
NO_LIMITS: dict[str, Any] = {name: s.off for name, s in SETTINGS.items() if s.is_limit}
"""Each limit on a tree, with the value that lifts it."""
NEW_TARGET: dict[str, Any] = {
    "task": None,
    "positive_class": None,
    "cutoff": None,
    "edits": (),
    "segment_names": (),
}
"""What a change of target undoes."""


def settings_at(*stages: Stage) -> list[Option]:
    """The settings of these stages, in the order of their declaration."""
    return [setting for setting in SETTINGS.values() if setting.stage in stages]


def to_query(options: Any) -> dict[str, str]:
    """A dataclass of options as URL parameters, less those that are unset by default too."""
    return {
        f.name: encode(value)
        for f in fields(options)
        if (value := getattr(options, f.name)) not in (None, (), "") or value != f.default
    }


def from_query(base: Options, query: Mapping[str, str]) -> tuple[Options, list[str]]:
    """`base` with the query's good values, and a sentence for each bad one."""
    values, problems = {}, []
    options: type = type(base)
    for name in declared(options).keys() & query.keys():
        try:
            values[name] = parse(options, name, query[name])
        except ExplorerError as error:
            problems.append(str(error))
    return replace(base, **values), sorted(problems)  # type: ignore[type-var]


def parse(options: type, name: str, text: str) -> Any:
    """One option's value from its text in a link or a flag."""
    of = declared(options)[name]
    hint, optional, low, high = of.type, of.optional, of.low, of.high
    # A column or a class may really be called "none".
    if optional and (text == "" or (hint is not str and text.lower() == "none")):
        return None
    if name in FORMULAS and not text.startswith("["):  # One formula, typed by hand.
        text = json.dumps([text] if text else [])
    try:
        value = _convert(json.loads(text) if get_origin(hint) is tuple else text, hint)
        if type(value) in (int, float) and not (low <= value <= high and abs(value) < 2**63):
            raise ValueError(text)
    except (ValueError, KeyError, RecursionError):
        wanted = _wanted(hint, low, high) + (", or none" if optional else "")
        shown = shortened(text, 40).encode(errors="replace").decode()
        raise ExplorerError(f'{name} cannot be "{shown}". Use {wanted}.') from None
    return value


def encode(value: Any) -> str:
    """A value as a link or a flag takes it. `parse` is the reverse."""
    if value is None:
        return "none"
    if isinstance(value, tuple | bool):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return str(value)


def _convert(value: Any, hint: Any) -> Any:
    if _is_union(hint):
        words, number = get_args(hint)
        return _convert(value, words if str(value).isalpha() else number)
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
    # JSON and a shell can carry half of a surrogate pair, which no page or file can hold.
    return hint(str(value).encode().decode())


def _wanted(hint: Any, low: float, high: float) -> str:
    if _is_union(hint):
        return ", or ".join(_wanted(part, low, high) for part in get_args(hint))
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

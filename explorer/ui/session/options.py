"""The options that a link carries besides `Settings`.

A field's name is its link parameter, so it is unique across these classes and never changes.
"""

from dataclasses import dataclass
from typing import Literal

from explorer.evaluation.choices import SizeLimit
from explorer.experiments.forest import Features
from explorer.figures.tree.cards import Detail, Extra
from explorer.settings import Edit, option


@dataclass(frozen=True)
class Selection:
    """The selected node, row or matrix cell, which every page shares."""

    node: str = option("", "the path of the selected node, such as LR; empty for the root")
    row: int | None = option(None, "the position of the selected row", low=0)
    cell: tuple[int, ...] = option((), "the actual and predicted class of a confusion matrix cell")


@dataclass(frozen=True)
class Source:
    file: str = option("", "the name of the uploaded file that a link needs")


@dataclass(frozen=True)
class SecondSource:
    test_file: str = option("", "the name of the file of test rows that a link needs")
    test_sheet: str | None = option(None, "the sheet that holds the test rows")


Control = Literal[
    "data",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "criterion",
    "test_rows",
    "more_limits",
]


@dataclass(frozen=True)
class Exercise:
    """What a teacher's link asks, and what it hides."""

    prompt: str = option("", "what the students are asked to do")
    hide_controls: tuple[Control, ...] = option((), "the sidebar's controls that are left out")
    hide_details: tuple[Detail, ...] = option((), "the parts of every node that are left out")
    given_edits: int | None = option(None, "how many of the edits are the teacher's", low=0)
    building: bool = option(False, "whether it began on Build it yourself")


@dataclass(frozen=True)
class Presentation:
    present: bool = option(False, "large type and a full-width tree")


@dataclass(frozen=True)
class TreeLook:
    """How every tree on every page is drawn, as set from its toolbar."""

    direction: Literal["down", "right"] = option("down", "which way the tree grows")
    detailed: bool = option(False, "whether each split shows the rows that it divides")
    cards: tuple[Extra, ...] = option((), "what cards show besides their rate and rows")
    plain: bool = option(False, "whether questions are in plain wording")


@dataclass(frozen=True)
class ExploreTab:
    explore: Literal["scores", "importance", "trust"] = option("scores", "the open tab")


@dataclass(frozen=True)
class ExploreView:
    x: str | None = option(None, "the feature across the regions plot")
    y: str | None = option(None, "the feature up the regions plot")
    own_tree: bool = option(False, "plot a separate tree on only those features")
    shares: bool = option(False, "show the confusion matrix as shares of each actual class")


@dataclass(frozen=True)
class SplitsView:
    mode: Literal["why", "grow", "build"] = option("why", "which part of the page is open")
    unit: Literal["bits", "nats"] = option("bits", "the unit of entropy")
    answer: Literal["shown", "hidden"] = option(
        "shown", "hidden starts from an empty root, and tells nothing of CART's choices"
    )


@dataclass(frozen=True)
class Tried:
    """Where the handle and the player on Splits stand."""

    trial: Edit | None = option(None, "the split on trial; with no action, its feature's best")
    grown: int | None = option(0, "the splits that the player has made; None for all", low=0)


@dataclass(frozen=True)
class CompareView:
    versus: tuple[tuple[str, str], ...] | None = option(
        None, "the settings in which the second tree differs, as names and values"
    )


@dataclass(frozen=True)
class TuneView:
    tune: Literal["depth", "leaves", "pruning", "heat-map"] = option("depth", "the open tab")
    size_limit: SizeLimit = option("min_samples_split", "the limit down the heat map")
    show: Literal["falling", "tree", "regions"] = option("falling", "the picture beside the scores")
    by_leaves: bool = option(False, "whether the pruning plot runs by number of leaves")
    test_curve: bool = option(False, "whether it also has the score on the test rows")


MOST_TREES = 1000


@dataclass(frozen=True)
class ForestView:
    forest: Literal["regions", "growth", "bagging", "vote", "instability", "importance"] = option(
        "regions", "the open tab"
    )
    n_estimators: int = option(50, "trees in the forest", low=1, high=MOST_TREES)
    max_features: Features = option("sqrt", "the features that each split may choose from", low=1)
    forest_limits: Literal["own", "tree"] = option("own", "whose limits the trees obey")
    forest_depth: int | None = option(None, "the forest's own max depth", low=0)
    forest_leaf: int = option(1, "the forest's own min samples per leaf", low=1)
    member: int = option(1, "the tree on show", low=1)
    resample: int = option(0, "the first of the resamples on show", low=0)


@dataclass(frozen=True)
class PredictView:
    predict: Literal["one-row", "many-rows"] = option("one-row", "the open tab")


@dataclass(frozen=True)
class TypedRow:
    """What was typed over the starting row on Predict."""

    typed: tuple[tuple[str, str], ...] = option((), "features' names and values; empty is missing")
    typed_row: int | None = option(None, "the selected row that they were typed over", low=0)
    fixed: tuple[str, ...] = option((), "the features that a suggestion may not change")


@dataclass(frozen=True)
class SegmentsView:
    segments: Literal["ranked", "rules", "class-of-interest", "check"] = option(
        "ranked", "the open tab"
    )


@dataclass(frozen=True)
class RuleOrder:
    rules_by: str = option("coverage", "the column that the rules are sorted on")
    rules_rising: bool = option(False, "whether the lowest comes first")


@dataclass(frozen=True)
class NewFile:
    """How the file of new rows is read. Each field means what it does in `Settings`."""

    new_encoding: str | None = option(None)
    new_sheet: str | None = option(None)
    new_header_row: int | None = option(None, low=0)
    new_keep_lines: str = option("")
    new_decimal: Literal["point", "comma"] | None = option(None)
    new_date_order: Literal["day-first", "month-first"] | None = option(None)


@dataclass(frozen=True)
class LessonPosition:
    lesson: str = option("", "the open lesson; empty for the list of lessons")
    step: int = option(1, "its step", low=1)


MOST_OF_A_CLASS = 20


@dataclass(frozen=True)
class Mix:
    """The made-up node in the lesson on impurity."""

    class_a: int = option(1, "rows of class A in a made-up node", low=1, high=MOST_OF_A_CLASS)
    class_b: int = option(0, "rows of class B", low=0, high=MOST_OF_A_CLASS)
    class_c: int = option(0, "rows of class C", low=0, high=MOST_OF_A_CLASS)

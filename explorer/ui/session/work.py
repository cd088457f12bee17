"""All of a visitor's work, as one frozen value. A change is a function from `Work` to `Work`."""

# ruff: noqa: RUF009  (the defaults are frozen too)
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, TypeVar

from explorer.evaluation.choices import Validation
from explorer.settings import Settings
from explorer.ui.session.cache import LruCache
from explorer.ui.session.options import (
    CompareView,
    Exercise,
    ExploreTab,
    ExploreView,
    ForestView,
    LessonPosition,
    Mix,
    NewFile,
    PredictView,
    Presentation,
    RuleOrder,
    SecondSource,
    SegmentsView,
    Selection,
    Source,
    SplitsView,
    TreeLook,
    Tried,
    TuneView,
    TypedRow,
)

Options = TypeVar("Options")

UPLOAD = "upload"
PASTED = "pasted"
"""The `dataset` settings of a visitor's own tables, and their slots in `Work.files`."""
TEST_FILE = "test upload"
PASTED_NAME = "pasted.tsv"
OPENING_DEPTH = 2
"""A third question changes no answer on iris, which looks like a mistake on a first screen."""


@dataclass(frozen=True, eq=False)
class Upload:
    """A visitor's file, and all that was made from it. Only their session refers to it."""

    name: str
    data: bytes = field(repr=False)
    cache: LruCache

    @property
    def size(self) -> int:
        return len(self.data)


class Left(NamedTuple):
    """How a table, one of its sheets or one of its targets was left."""

    settings: Settings
    typed: TypedRow = TypedRow()


@dataclass(frozen=True)
class Work:
    """What a visitor has chosen, typed, drawn and uploaded.

    A field whose default is a dataclass of options is found by that class, and links can set it.
    """

    settings: Settings = Settings()
    source: Source = Source()
    second_source: SecondSource = SecondSource()
    exercise: Exercise = Exercise()
    presentation: Presentation = Presentation()
    selection: Selection = Selection()
    tree_look: TreeLook = TreeLook()
    explore_tab: ExploreTab = ExploreTab()
    explore: ExploreView = ExploreView()
    splits: SplitsView = SplitsView()
    tried: Tried = Tried()
    compare: CompareView = CompareView()
    tune: TuneView = TuneView()
    validation: Validation = Validation()
    forest: ForestView = ForestView()
    predict: PredictView = PredictView()
    typed: TypedRow = TypedRow()
    segments: SegmentsView = SegmentsView()
    rule_order: RuleOrder = RuleOrder()
    new_file: NewFile = NewFile()
    lesson: LessonPosition = LessonPosition()
    mix: Mix = Mix()

    files: Mapping[str, Upload] = field(default_factory=dict)
    """By slot: the tables, the test rows, the opened model and the new rows."""
    tables: Mapping[tuple[str, ...], Left] = field(default_factory=dict)
    """What waits for a return: by table, by that and a sheet, or by those, a target and a kind."""
    project: str = ""
    """The name of the opened project file, whose choices the next table takes as they are."""
    grouping_feature: str | None = None
    """The chosen feature that is left out while it names the groups of test rows."""
    opening: bool = False
    """Whether the visitor came by no link, and is still on the table that greeted them."""

    def options(self, kind: type[Options]) -> Options:
        chosen: Options = getattr(self, FIELD_OF[kind])
        return chosen

    def having(self, *options: Any) -> "Work":
        """This work with each of these dataclasses of options in the place of its own."""
        return replace(self, **{FIELD_OF[type(each)]: each for each in options})

    def changed(self, kind: type = Settings, /, **values: Any) -> "Work":
        """This work with some options of one dataclass set."""
        return self.having(replace(self.options(kind), **values))

    def table_key(self, dataset: str | None = None) -> str:
        """What a table's keys in `tables` begin with. The open table's, by default."""
        dataset = dataset or self.settings.dataset
        return f"{UPLOAD}/{self.source.file}" if dataset == UPLOAD else dataset

    def leaving(self, *within: str) -> "Work":
        """This work with its choices noted under the open table, or a part `within` it."""
        typed = self.typed if self.typed.typed_row == self.selection.row else TypedRow()
        left = {(self.table_key(), *within): Left(self.settings, typed)}
        work = replace(self, tables={**self.tables, **left})
        if within or not self.opening:
            return work
        if self.settings.max_depth == OPENING_DEPTH:
            work = work.changed(max_depth=Settings.max_depth)  # It was no choice of theirs.
        return replace(work, opening=False)

    def opened(self) -> "Work":
        """This work as it greets a visitor who came by no link."""
        return replace(self, opening=True).changed(max_depth=OPENING_DEPTH)

    def left(self, *within: str) -> Left | None:
        return self.tables.get((self.table_key(), *within))

    def with_file(self, slot: str, file: Upload | None) -> "Work":
        """This work with `file` in `slot`, or with the slot empty."""
        others = {name: held for name, held in self.files.items() if name != slot}
        return replace(self, files=others | {slot: file} if file else others)


FIELD_OF: dict[type, str] = {
    type(f.default): f.name for f in fields(Work) if hasattr(f.default, "__dataclass_fields__")
}
"""Every dataclass of options, with its field of `Work`."""

"""The table, study and run that a visitor's work leads to. Each is made only once."""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TypeVar

from explorer.problem.applying import for_test_file
from explorer.run import Run, Study, bytes_of, fit, prepare
from explorer.schema import ExplorerError
from explorer.settings import Settings, Stage
from explorer.tables.drawing import DRAWN
from explorer.tables.folder import SharedFile, shared_file
from explorer.tables.formulas.steps import with_steps
from explorer.tables.read import read_table
from explorer.tables.samples import load_sample, needs_no_file
from explorer.tables.table import Table
from explorer.text import shortened
from explorer.ui.server.memory import MEGABYTE
from explorer.ui.session.cache import LruCache, remember
from explorer.ui.session.figures import figure_bytes
from explorer.ui.session.work import PASTED, TEST_FILE, UPLOAD, Upload, Work

Value = TypeVar("Value")

ALWAYS_KEPT = 5
"""A table as read and as prepared, its study, and two runs to compare."""

_samples = LruCache(256 * MEGABYTE, ALWAYS_KEPT)
_shared = LruCache(1024 * MEGABYTE, ALWAYS_KEPT)


@dataclass(frozen=True)
class Results:
    """What is made from `work`. Each method takes other settings than the work's own too."""

    work: Work
    drawings: LruCache = field(default_factory=lambda: LruCache(8 * MEGABYTE, ALWAYS_KEPT))
    while_slow: Callable[[str], AbstractContextManager[object]] = nullcontext
    """Surrounds a step that may take a while, and is told what that step does."""
    _own: list[Run] = field(default_factory=list, init=False, repr=False)

    def own_run(self) -> Run:
        """The work's own `run`, which a page asks for many times."""
        # Before Python 3.12, a cached property would make every visitor wait for this one's tree.
        if not self._own:
            self._own.append(self.run())
        return self._own[0]

    def file_of(self, dataset: str) -> Upload | SharedFile | None:
        """The file behind a `dataset` setting, if it has one and that is here."""
        if dataset in (UPLOAD, PASTED):
            return self.work.files.get(dataset)
        return None if needs_no_file(dataset) else shared_file(dataset)

    def table(self, settings: Settings | None = None) -> Table:
        """The table as the reading settings and the formulas have it."""
        key = _up_to(settings or self.work.settings, "derive")
        raw = self._read(_up_to(key, "read"))
        if not (key.derive or key.where):
            return raw
        return self._cached(key, "Preparing", lambda: with_steps(raw, key), _table_size, raw)

    def _read(self, key: Settings) -> Table:
        file = self._needed_file(key.dataset)
        if file is None:
            return self._cached(key, "Making the table", lambda: load_sample(key), _table_size)
        version = file if isinstance(file, SharedFile) else None
        return self._cached(
            key, "Reading", lambda: read_table(file.data, file.name, key), _table_size, version
        )

    def second_table(self, settings: Settings) -> Table:
        """The file of test rows, read as the first is but for the lines above its names."""
        file, source = self.work.files.get(TEST_FILE), self.work.second_source
        if file is None:
            name = shortened(source.test_file, 120) or "a second file"
            raise ExplorerError(
                f'The test rows are in {name}. Upload it under "Test rows" in the sidebar, or '
                "choose them there in another way."
            )
        key = for_test_file(settings, source.test_sheet)
        return file.cache.get(key, lambda: read_table(file.data, file.name, key), _table_size)

    def study(self, settings: Settings | None = None) -> Study:
        """The table's target, features and test rows, sorted ready for growing trees."""
        key = _up_to(settings or self.work.settings, "prepare")
        tables = self.table(key), self.second_table(key) if key.holdout == "file" else None
        return self._cached(
            key, "Sorting the rows", lambda: prepare(tables[0], key, tables[1]), _study_size, tables
        )

    def run(self, settings: Settings | None = None, on: Study | None = None) -> Run:
        """The tree that the settings grow, on their own study or `on` another, with its scores."""
        key = settings or self.work.settings
        study = on or self.study(key)
        return self._cached(key, "Growing the tree", lambda: fit(study, key), _run_size, study)

    def _needed_file(self, dataset: str) -> Upload | SharedFile | None:
        file = self.file_of(dataset)
        if file or dataset not in (UPLOAD, PASTED):
            return file
        name = shortened(self.work.source.file, 120)
        needed, action = f"the file {name}" if name else "a file", "upload the file"
        if dataset == PASTED:
            needed, action = "a table that was pasted", "paste the table"
        if project := shortened(self.work.project, 120):
            raise ExplorerError(
                f"{project} needs {needed}, or a newer one like it. It was saved without the rows: "
                f"{action} in the sidebar and its choices will apply."
            )
        raise ExplorerError(
            f"This link needs {needed}. A link holds settings, never your data: {action} in the "
            "sidebar and they will apply to it."
        )

    def _cached(
        self,
        settings: Settings,
        doing: str,
        make: Callable[[], Value],
        size: Callable[[Value], int],
        made_from: Hashable = None,
    ) -> Value:
        file = self._needed_file(settings.dataset)
        slow = file is not None and file.size > MEGABYTE
        cache, key = self._cache_for(settings, file), (doing, settings, made_from)
        with self.while_slow(f"{doing}…") if slow and key not in cache else nullcontext():
            return cache.get(key, make, size)

    def _cache_for(self, settings: Settings, file: Upload | SharedFile | None) -> LruCache:
        """The cache for these settings. What holds a visitor's own rows stays in their session."""
        if settings.holdout == "file" and (second := self.work.files.get(TEST_FILE)):
            return second.cache
        if settings.dataset == DRAWN:
            return self.drawings
        if isinstance(file, Upload):
            return file.cache
        return _shared if file else _samples


def _up_to(settings: Settings, stage: Stage) -> Settings:
    """Remembered, as one run of a page asks dozens of times."""
    return remember(settings, stage, lambda: settings.up_to(stage))


def _table_size(made: Table) -> int:
    return made.frame.size * 8 + MEGABYTE // 4


def _study_size(made: Study) -> int:
    """Estimated bytes of the values, their training copy, its sorted order, trees and figures."""
    data = made.problem.dataset
    kept = made.kept_bytes + figure_bytes(made.problem)
    return 3 * data.X.nbytes + 32 * len(data.y) + kept + MEGABYTE


def _run_size(made: Run) -> int:
    """Estimated bytes of a leaf and an answer a row, the tree's arrays and its figures."""
    return 16 * len(made.dataset.y) + 2 * bytes_of(made.tree) + MEGABYTE // 2

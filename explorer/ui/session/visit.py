"""One visitor's session: their work and its history, and what lasts only for a moment."""

import secrets
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from explorer.schema import ExplorerError, Notice
from explorer.ui.server import memory
from explorer.ui.server.memory import MEGABYTE
from explorer.ui.session.cache import LruCache
from explorer.ui.session.history import History
from explorer.ui.session.lag import Lag
from explorer.ui.session.locks import refusal
from explorer.ui.session.options import LessonPosition
from explorer.ui.session.work import PASTED, TEST_FILE, UPLOAD, Work


@dataclass(eq=False)
class Visit:
    """The only object that the app keeps in Streamlit's session state."""

    own: History = field(default_factory=History)
    lessons: History = field(default_factory=History)
    """Lessons have work of their own, so that they leave the visitor's as it was."""
    page: str = "explore"
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    """The secret by which this visitor's tab claims the work after a reload."""
    awaits_tab: bool = False
    """Whether the tab has yet to say if it has work to claim."""

    before_action: History | None = None
    """The history before the action in progress, all of whose changes make one step."""
    link_problems: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    """What else is said above the page until the next change."""
    lag: Lag = field(default_factory=Lag)
    views: dict[str, Any] = field(default_factory=dict)
    """By component key, its room in this browser and what is unfolded in it."""

    refusal: str = ""
    """Why an exercise did not allow the last action."""
    next_page: Path | str | None = None
    """The script of a page that an action leads to, since a callback cannot open it."""
    paste_problem: str = ""
    files_taken: dict[str, int] = field(default_factory=dict)
    """By upload box. Each file taken makes way for a new, empty box."""
    upload_problems: dict[str, str] = field(default_factory=dict)
    """By upload box, why its last file was refused."""
    refused_step: tuple[str, str, ExplorerError] | None = None
    """A formula that was to be changed (none for a new one), what was typed, and the fault."""
    ordering: str | None = None
    """The column whose levels are being put in order."""
    dismissed: set[tuple[str, str]] = field(default_factory=set)
    """The warnings that were put away, each as a table's name and its words."""
    question: object = None
    """The lesson's question that the chosen answer belongs to."""
    solved: set[LessonPosition] = field(default_factory=set)

    derived: dict[str, Any] = field(default_factory=dict)
    """Results that refer to a table, and so must go when an upload does."""
    drawings: LruCache = field(default_factory=lambda: LruCache(8 * MEGABYTE, 4))

    def __post_init__(self) -> None:
        memory.enrol(self)

    @property
    def history(self) -> History:
        """The history that the open page shows and changes."""
        return self.lessons if self.page == "learn" else self.own

    @history.setter
    def history(self, history: History) -> None:
        if self.page == "learn":
            self.lessons = history
        else:
            self._free_results(history.present)
            self.own = history

    @property
    def work(self) -> Work:
        return self.history.present

    def record(self, work: Work) -> None:
        """Make `work` the present, as part of the action in progress.

        If an exercise refuses any part of an action, none of it is done.
        """
        before = self.before_action = self.before_action or self.history
        self.refusal = self.refusal or refusal(before.present, work)
        self.history = before if self.refusal else before.after(work, time.monotonic())
        self.link_problems, self.notices = [], []

    def travel(self, back: bool) -> None:
        """Undo a step, or redo one."""
        move = self.history.undone if back else self.history.redone
        self.history, self.before_action = move(time.monotonic()), None

    def amend(self, work: Work) -> None:
        """Make `work` the present, with no step to undo."""
        self.history = replace(self.history, present=work)

    def turn_to(self, page: str) -> None:
        """End the action in progress, and open `page`."""
        presentation = self.work.presentation
        self.page, self.before_action = page, None
        self.let_go()
        self.amend(self.work.having(presentation))

    def let_go(self) -> None:
        """Forget the steps that hold old files. The server's sweep asks too, for an idle tab."""
        trimmed = (own := self.own).trimmed(time.monotonic())
        if self.own is own:  # The visitor's thread may have moved on meanwhile.
            self.own = trimmed

    def _free_results(self, work: Work) -> None:
        """Drop what was made from files that `work` lacks. Undo needs only their bytes."""
        files = self.own.present.files
        for slot, file in files.items():
            if work.files.get(slot) is not file:
                file.cache.clear()
                if slot in (UPLOAD, PASTED, TEST_FILE):
                    self.derived.clear()
                    if TEST_FILE in files:
                        files[TEST_FILE].cache.clear()  # It holds what was made from both files.

"""The work as it is given to others, in a link or a project file."""

from contextlib import suppress

from explorer.problem.applying import pinned
from explorer.schema import ExplorerError
from explorer.ui.session import current, state
from explorer.ui.session.address import query_of
from explorer.ui.session.options import Presentation
from explorer.ui.session.work import Work

MOST_PINNED = 60
"""A link with more features than this names the other columns, if they are fewer."""


def shared_work(most_listed: int | None = None) -> Work:
    """The work with what was guessed spelt out, and without this screen's presentation mode."""
    work = state.work().having(Presentation())
    if state.visit().page != "learn":  # A lesson sets its own table.
        with suppress(ExplorerError):
            data = current.study().problem.dataset
            return work.having(pinned(work.settings, current.table(), data, most_listed))
    return work


def shared_query() -> dict[str, str]:
    """The query of a link to the open page."""
    return query_of(shared_work(MOST_PINNED), state.visit().page)

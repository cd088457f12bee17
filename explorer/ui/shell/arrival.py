"""The start of a run: the work that the page's address asks for, before anything is drawn."""

from explorer.schema import ExplorerError, Notice
from explorer.ui.learn import place
from explorer.ui.session import state
from explorer.ui.session.address import followed


def arrive(page: str) -> None:
    """Open `page`, and follow the address if a link or the browser's Back has changed it."""
    visit = state.visit()
    visit.turn_to(page)
    if query := state.read_url():
        try:
            work, problems = followed(visit.work, page, query)
        except ExplorerError as refusal:
            visit.notices = [Notice(str(refusal), warning=True)]
            return
        if page == "learn":
            work, unknown = place.followed(work, query)
            problems += unknown
        visit.amend(work)
        visit.link_problems, visit.notices = problems, []

"""Handing a tab's work to the new session that a reload starts.

Each session has a secret token, which only its own tab stores. The work lives as long as Streamlit
keeps the session that made it: `server.disconnectedSessionTTL`.
"""

from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from explorer.ui.components.mount import mount
from explorer.ui.session import state
from explorer.ui.session.lag import ADDRESS, Lag
from explorer.ui.session.visit import Visit

HINT = "tree-explorer-visited"
"""A cookie that tells nothing but that asking for a token is worth a round trip."""

_visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()


def waiting_for_tab() -> bool:
    """Give the tab this session's token. True until it has said which it had before."""
    visit = state.visit()
    if visit.token not in _visits:
        # With no other session there is nothing to claim.
        visit.awaits_tab = bool(_visits) and st.context.cookies.get(HINT) == "1"
        _visits[visit.token] = visit
    with st.container(key="tab_slot"):
        data = {"token": visit.token, "asked": visit.awaits_tab, "hint": HINT}
        mount("tab.js", data, "tab", earlier=_claim)
    return visit.awaits_tab


def _claim(answer: Any) -> None:
    """Continue from the session that showed this address or, on a reload, the tab's latest.

    Any other address is a new link, which must not meet an earlier upload or exercise.
    """
    visit, query = state.visit(), st.query_params.to_dict()
    if not visit.awaits_tab:
        return
    visit.awaits_tab = False
    earlier = [found for token in answer["tokens"] if (found := _visits.get(token))]
    candidates = [found for found in earlier if found.lag.written == query]
    if candidates := candidates or (earlier if answer["returned"] else []):
        before = candidates[0]
        # Histories are frozen, so a duplicated tab gets a copy that goes its own way.
        visit.own, visit.lessons, visit.page = before.own, before.lessons, before.page
        # The widgets are new, but the address may still be one that the last change replaced.
        replaced = list(before.lag.overruled.get(ADDRESS, ()))
        visit.lag = Lag(before.lag.written, overruled={ADDRESS: replaced})
        visit.solved, visit.dismissed = set(before.solved), set(before.dismissed)
        before.derived = {}  # Or each reload would leave a forest behind.

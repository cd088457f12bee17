"""What surrounds every page: navigation, the sidebar, messages and the URL."""

import re
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from explorer.figures.common.markup import STYLE
from explorer.ui.components.frames import offer_frames
from explorer.ui.data.views import repairable
from explorer.ui.server.idle import serving
from explorer.ui.session import redraw, state
from explorer.ui.session.exercise import building_blind
from explorer.ui.session.presenting import presenting
from explorer.ui.shell.arrival import arrive
from explorer.ui.shell.exercise_pages import exercise_banner, run_page
from explorer.ui.shell.header import header_tools
from explorer.ui.shell.reload import waiting_for_tab
from explorer.ui.shell.sidebar import sidebar
from explorer.ui.shell.warm_up import wait_for_engine
from explorer.ui.splits.edits import edited_banner
from explorer.ui.widgets.messages import show_notices

HERE = Path(__file__).parent
UI = HERE.parent
PAGES = {
    "explore": ("Explore", "account_tree"),
    "data": ("Data", "table"),
    "splits": ("Splits", "call_split"),
    "compare": ("Compare", "compare"),
    "tune": ("Tune", "tune"),
    "forest": ("Forest", "forest"),
    "segments": ("Segments", "leaderboard"),
    "predict": ("Predict", "output"),
    "learn": ("Learn", "school"),
}
"""By the name of its script in pages/, which is also its address: a title and a Material icon."""
SIDEBAR_WIDTH = 264

_ICON, _LOGO = ((HERE / name).read_text("utf-8") for name in ("icon.svg", "logo.svg"))


@serving()
def main() -> None:
    """Run the app once: read the URL, draw the frame and the open page, and write the URL."""
    # Before the navigation, which would otherwise fetch the page's icon from Google's font server.
    st.set_page_config("Tree Explorer", _ICON, "wide")
    # Streamlit marks the page that a run may draw, so each run has copies.
    pages = {name: copy(page) for name, page in _pages().items()}
    page = st.navigation(list(pages.values()), position="top")
    name = page.url_path or "explore"
    st.logo(_LOGO, icon_image=_ICON)
    if waiting_for_tab():
        return
    arrive(name)
    opening: Any = "collapsed" if presenting() else SIDEBAR_WIDTH
    st.set_page_config(initial_sidebar_state=opening)
    st.html(_style(presenting()))
    tools = st.container(key="tools", horizontal=True, vertical_alignment="center", wrap=False)
    # One slot above the page, so that what comes and goes here never moves (and so remounts) it.
    messages = st.container(key="messages")
    player = st.container(key="player_slot")
    with redraw.full_run():
        with messages:
            wait_for_engine()
            exercise_banner()
            if name != "learn":
                sidebar()
        with repairable():
            run_page(name, pages)
        with player:
            redraw.always(offer_frames)
        with messages:
            notices = [*state.visit().notices, *state.link_problems()]
            show_notices(notices)
            if name != "learn" and not building_blind():
                edited_banner(name)
            if notices or state.settings().edits:
                redraw.forbid()
        with tools:
            header_tools(name)
    state.write_url()


@cache
def _pages() -> dict[str, st.Page]:
    return {
        name: st.Page(
            UI / "pages" / f"{name}.py",
            title=title,
            icon=f":material/{icon}:",
            default=name == "explore",
        )
        for name, (title, icon) in PAGES.items()
    }


@cache
def _style(large: bool) -> str:
    sheets = [path for path in sorted(UI.rglob("*.css")) if large or path.stem != "presenting"]
    rules = STYLE + "".join(sheet.read_text("utf-8") for sheet in sheets)
    return "<style>" + re.sub(r"/\*.*?\*/|\n\s*", "", rules, flags=re.DOTALL) + "</style>"

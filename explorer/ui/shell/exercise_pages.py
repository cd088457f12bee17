"""An exercise on screen: its banner, and the pages that it keeps closed."""

import streamlit as st

from explorer.exports.row_table import training_rows
from explorer.run import Run
from explorer.ui.components import follow
from explorer.ui.components.tree import FULL_HEIGHT
from explorer.ui.session import current, state
from explorer.ui.session.exercise import LONGEST_PROMPT, building_blind, hidden_details, in_exercise
from explorer.ui.session.options import Exercise, SplitsView
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.regions import TREE
from explorer.ui.widgets.views import headline, node_panel, selectable_tree

BELOW_BANNER = f"calc({FULL_HEIGHT} - 50px)"


def why_closed(page: str, exercise: Exercise, blind: bool) -> str:
    """What `page` would give away; nothing if it may open."""
    if page == "data" and "data" in exercise.hide_controls:
        return "it holds the hidden controls"
    if page in ("data", "learn"):
        return ""
    if blind:
        return "" if page == "splits" else "it would show CART's answer"
    if exercise.hide_details and page != "explore":
        return "it would show the hidden details"
    if page == "tune" and set(exercise.hide_controls) - {"data", "test_rows"}:
        return "it would move the hidden controls"
    return ""


def run_page(page: str, pages: dict[str, st.Page]) -> None:
    """Run the page, or what the exercise leaves of it."""
    if reason := why_closed(page, state.options(Exercise), building_blind()):
        st.info(f"{pages[page].title} is closed during this exercise, because {reason}.")
        home = pages["splits" if building_blind() else "explore"]
        st.page_link(home, label="Back to the exercise", icon=":material/arrow_back:")
    elif page == "explore" and hidden_details():
        _explore_without_details(current.run())
    else:
        pages[page].run()


def exercise_banner() -> None:
    """Show the exercise's prompt, with a button that ends it."""
    exercise = state.options(Exercise)
    if not in_exercise():
        return
    usual = "Some controls are hidden." if exercise.hide_controls else ""
    if building_blind():
        usual = "Build the tree yourself: choose a question, and press Use this split."
    elif exercise.hide_details:
        usual = "Some details of the tree are hidden."
    with st.container(horizontal=True, vertical_alignment="center", key="exercise_banner"):
        prompt = escape_markdown(exercise.prompt[:LONGEST_PROMPT] or usual)
        st.markdown(f"**Exercise.** {prompt}", width="stretch")
        st.button("End the exercise", key="end_exercise", type="tertiary", on_click=_end)


def _explore_without_details(run: Run) -> None:
    """Show the Explore page with only the views that tell nothing of the hidden details."""
    hidden = hidden_details()
    # The scores count the training rows, and the baseline names the root's prediction.
    if not hidden & {"rows", "answer"}:
        follow(headline, "headline")
    follow(selectable_tree, TREE, height=BELOW_BANNER)
    if hidden == {"impurity"}:
        follow(node_panel)
    title, rows = training_rows(run)
    st.caption(title)
    st.dataframe(rows, alt=title, placeholder="missing")


def _end() -> None:
    state.change(Exercise, **vars(Exercise()))
    state.change(SplitsView, answer="shown")

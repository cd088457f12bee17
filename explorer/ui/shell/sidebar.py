"""The controls that every page shares."""

from contextlib import suppress

import streamlit as st

from explorer.schema import ExplorerError, Task
from explorer.settings import Option
from explorer.ui.data import sources
from explorer.ui.data.holdout import holdout_controls
from explorer.ui.session import current, redraw, state
from explorer.ui.session.exercise import hides
from explorer.ui.shell.in_force import in_force_buttons
from explorer.ui.widgets.settings import COMMON, FOLDED, setting_control


def sidebar() -> None:
    with st.sidebar:
        source = st.container(key="source")
    with_data = not hides("data")
    with source:
        if with_data:
            sources.source_controls()
        else:
            sources.needed_table_control()
    # The page reports these errors. The controls stay, since one of them is the remedy.
    table = data = None
    with suppress(ExplorerError):
        table = current.table()
        data = current.study().problem.dataset
    task = data.task if data else "classification"

    if table and with_data:
        with source:
            sources.target_control(table, data)
    with st.sidebar:
        for setting in COMMON:
            _control(setting, task)
        with st.container(key="in_force_slot"):
            if not hides("more_limits"):
                in_force_buttons(data, limits_shown=st.session_state.get("limits", False))
        # A closed section is not drawn, which spares every other move its widgets.
        if with_data:
            with st.expander("Features and task", key="columns", on_change="rerun") as section:
                if section.open and table:
                    sources.column_controls(table, data)
        if not hides("test_rows"):
            if table and data is None and state.settings().holdout != "random":
                st.session_state["holdout"] = True  # The remedy is likely to be in here.
            with st.expander("Test rows", key="holdout", on_change="rerun") as section:
                if section.open:
                    holdout_controls(table)
        if not hides("more_limits"):
            with st.expander("More limits", key="limits", on_change="rerun") as section:
                if section.open:
                    for setting in FOLDED:
                        _control(setting, task)


def _control(setting: Option, task: Task) -> None:
    redraw.when_changed(
        lambda: getattr(state.settings(), setting.name), lambda _: setting_control(setting, task)
    )

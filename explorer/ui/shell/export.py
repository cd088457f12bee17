"""The header's Export: every format. A file is made only when its button is pressed."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from explorer.cart.model import Model
from explorer.experiments.trust import stability_lines
from explorer.exports.branches import check_sql_names
from explorer.exports.formats import DIALECTS, FORMATS, PORTABLE
from explorer.exports.presets import PICTURES, PRESETS
from explorer.exports.snippet import to_snippet
from explorer.run import Run
from explorer.tables.samples import needs_no_file
from explorer.text import file_stem
from explorer.ui.components.keyboard import take_focus
from explorer.ui.components.snapshots import figure_downloads
from explorer.ui.session import current, state
from explorer.ui.session.exercise import building_blind, hidden_details
from explorer.ui.session.options import Exercise, TreeLook
from explorer.ui.widgets import files
from explorer.ui.widgets.messages import escape_markdown, plain_errors
from explorer.ui.widgets.stability import recurrences, stability_asked

KEY = "export"
NAMED = {"rules": "rules", "segments": "segments", "html": "report", "interactive": "interactive"}
"""The files that are not called "tree"."""
MORE = ("segments", "rules", "text", "dot", "json", "python", "sql")

Options = dict[str, Any]


def open_export() -> None:
    """Have the menu open when it is next drawn."""
    st.session_state[KEY] = True


def export_button(page: str) -> None:
    """Draw the button and, while it is open, what can be taken from `page`."""
    icon = ":material/download:"
    with st.popover("Export", type="tertiary", icon=icon, key=KEY, on_change="rerun") as box:
        if box.open:
            with st.container(width=440, gap="xsmall", key="export_form"), plain_errors():
                _menu(page)
                take_focus("export_form", ":is(input, button):enabled", opener=KEY)


def _menu(page: str) -> None:
    if page == "learn" or building_blind():
        figure_downloads("")
    elif hidden_details():  # Any other file would give them away.
        _pages(current.run(), None)
        figure_downloads("")
    elif page == "predict" and (loaded := files.loaded_model()):
        _formats(loaded, None)
    else:
        _formats(current.run().model, current.run())


def _formats(model: Model, run: Run | None) -> None:
    """Draw a button for each format. With no `run`, only for those that need no rows."""
    look = _card_options(run)
    _pictures(model, run, dict(look))
    figure_downloads(_stem(model))
    if run:
        _pages(run, look)
    with st.expander("Rules, code and the model"):
        for name in MORE:
            with plain_errors():
                options = _sql_options(model) if name == "sql" else {}
                _offer(model, run, name, look if name == "dot" else options)
        if run:
            st.markdown("**Rebuild this tree in Python**")
            _snippet(run)


def _card_options(run: Run | None) -> Options:
    """What the page's cards show, as a picture's options."""
    options: Options = {"shows": state.options(TreeLook).cards}
    if run and stability_asked():
        options["extra"] = stability_lines(run, recurrences(run, "Resampling each split"))
    return options


def _pictures(model: Model, run: Run | None, options: Options) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**The tree, with its title**", width="stretch")
        sizes = partial(st.segmented_control, "Size", list(PRESETS), format_func=PRESETS.get)
        _option(
            options, "preset", sizes, default="slide", required=True, label_visibility="collapsed"
        )
    with st.container(horizontal=True):
        for name in PICTURES:
            _button(model, run, name, options)


def _pages(run: Run, look: Options | None) -> None:
    """The interactive file and, given the `look` of its cards, the report."""
    st.markdown("**To send on**")
    rows: Options = {}
    if look is not None:
        _offer(run.model, run, "html", ChainMap(rows, look))
    task = state.options(Exercise)
    as_shown: Options = {
        "hidden": task.hide_details,
        "locked": task.hide_controls,
        "prompt": task.prompt,
        "plain": state.options(TreeLook).plain,
    }
    _offer(run.model, run, "interactive", ChainMap(rows, as_shown))
    _option(
        rows,
        "include_rows",
        partial(st.checkbox, "Include my rows, as points"),
        help="Plots a sample of your rows as points, with their row numbers and values, and "
        "adds the notes that quote cells. Without this, no download here lists a row.",
    )


def _option(
    options: Options,
    name: str,
    widget: Callable[..., Any],
    meaning: Callable[[Any], object] = lambda chosen: chosen,
    **more: Any,
) -> None:
    """Draw the widget for a writer's option, and keep `options` true to it."""
    key = f"export_{name}"

    # A press can come before the next run has drawn its button, so the callback updates this too.
    def keep() -> None:
        options[name] = meaning(st.session_state[key])

    widget(key=key, on_change=keep, **more)
    keep()


def _sql_options(model: Model) -> Options:
    check_sql_names(model)  # Once the button is pressed, a refusal has nowhere to show.
    options: Options = {}
    labels = {PORTABLE: None} | {label: dialect for dialect, label in DIALECTS.items()}
    _option(options, "dialect", partial(st.selectbox, "SQL dialect", list(labels)), labels.get)
    return options


def _offer(model: Model, run: Run | None, name: str, options: Mapping[str, Any]) -> None:
    if run or not FORMATS[name].needs_data:
        with st.container(horizontal=True, vertical_alignment="center"):
            _button(model, run, name, options)
            st.caption(FORMATS[name].about)


def _button(model: Model, run: Run | None, name: str, options: Mapping[str, Any]) -> None:
    kind = FORMATS[name]
    write = partial(kind.of_run, run) if run else partial(kind.of_model, model)
    st.download_button(
        kind.label,
        lambda: write(**options),
        f"{_stem(model)}{NAMED.get(name, 'tree')}{kind.suffix}",
        kind.mime,
        key=f"download_{name}",
        on_click="ignore",
        icon=":material/download:",
        width=136,
    )


def _stem(model: Model) -> str:
    """How each file's name begins."""
    target = file_stem(model.target.name)
    return target and f"{target}_"


def _snippet(run: Run) -> None:
    from_sample = needs_no_file(run.settings.dataset)
    st.code(to_snippet(run, from_sample), wrap_lines=True)
    if not from_sample:
        name = run.dataset.table.name
        st.caption(escape_markdown(f'This reads your table from a file named "{name}".'))

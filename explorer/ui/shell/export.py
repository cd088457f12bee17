"""The header's Export: every format. A file is made only when its button is pressed."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from explorer.cart.model import Model
from explorer.exports.branches import check_sql_names
from explorer.exports.formats import DIALECTS, FORMATS, PORTABLE
from explorer.exports.snippet import to_snippet
from explorer.run import Run
from explorer.tables.samples import needs_no_file
from explorer.ui.components.keyboard import take_focus
from explorer.ui.session import current
from explorer.ui.widgets import files
from explorer.ui.widgets.messages import escape_markdown, plain_errors

KEY = "export"
PICTURES = ("png", "svg")
PAGES = ("html",)
MORE = {
    "To read": ("segments", "rules", "text", "dot"),
    "To predict with": ("json", "python", "sql"),
}

Options = dict[str, Any]


def open_export() -> None:
    """Have the menu open when it is next drawn."""
    st.session_state[KEY] = True


def export_button(page: str) -> None:
    """Draw the button and, while it is open, the formats of the tree that `page` shows."""
    icon = ":material/download:"
    with st.popover("Export", type="tertiary", icon=icon, key=KEY, on_change="rerun") as box:
        if box.open:
            with st.container(width=440, gap="xsmall", key="export_form"), plain_errors():
                if page == "predict" and (loaded := files.loaded_model()):
                    _formats(loaded, None)
                else:
                    _formats(current.run().model, current.run())
                take_focus("export_form", ":is(input, button):enabled", opener=KEY)


def _formats(model: Model, run: Run | None) -> None:
    """Draw a button for each format. With no `run`, only for those that need no rows."""
    offer = partial(_offer, model, run)
    st.markdown("**The tree as a figure**")
    for name in PICTURES:
        offer(name, {})
    if run:
        st.markdown("**To send on**")
        options: Options = {}
        for name in PAGES:
            offer(name, options)
        _option(
            options,
            "include_rows",
            partial(st.checkbox, "Include my rows"),
            help="Plots a sample of your rows as points, with their row numbers and values, and "
            "adds the notes that quote cells. Without this, no download here lists a row.",
        )
    for title, names in MORE.items():
        with st.expander(title):
            for name in names:
                with plain_errors():
                    offer(name, _sql_options(model) if name == "sql" else {})
    if run:
        with st.expander("To rebuild in Python"):
            _snippet(run)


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


def _offer(model: Model, run: Run | None, name: str, options: Options) -> None:
    kind = FORMATS[name]
    if kind.needs_data and not run:
        return
    target = re.sub(r"\W+", "_", model.target.name)[:40].strip("_")
    stem = "_".join(filter(None, [target, name if name in ("rules", "segments") else "tree"]))
    write = partial(kind.of_run, run) if run else partial(kind.of_model, model)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.download_button(
            kind.label,
            lambda: write(**options),
            stem + kind.suffix,
            kind.mime,
            key=f"download_{name}",
            on_click="ignore",
            icon=":material/download:",
            width=124,
        )
        st.caption(kind.about)


def _snippet(run: Run) -> None:
    from_sample = needs_no_file(run.settings.dataset)
    st.code(to_snippet(run, from_sample), wrap_lines=True)
    if not from_sample:
        name = run.dataset.table.name
        st.caption(escape_markdown(f'This reads your table from a file named "{name}".'))

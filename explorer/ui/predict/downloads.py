"""Every export. A file is made only when its button is pressed."""

import re
from functools import partial

import streamlit as st

from explorer.cart.model import Model
from explorer.exports.branches import check_sql_names
from explorer.exports.formats import DIALECTS, FORMATS, PORTABLE, Format
from explorer.exports.snippet import to_snippet
from explorer.run import Run
from explorer.tables.samples import needs_no_file
from explorer.ui.widgets.messages import escape_markdown, plain_errors

GROUPS = {
    "To show": ("html", "png", "svg"),
    "To read": ("segments", "rules", "text", "dot"),
    "To predict with": ("json", "python", "sql"),
}


def downloads(model: Model, run: Run | None) -> None:
    """Draw a button for each export. With no `run`, only for those that need no rows."""
    for place, (title, names) in zip(st.columns(len(GROUPS)), GROUPS.items(), strict=True):
        with place.container(gap="xsmall", border=True, height="stretch"):
            st.markdown(f"**{title}**")
            for name in names:
                if run or not FORMATS[name].needs_data:
                    with plain_errors():
                        _button(name, FORMATS[name], model, run)
    if run:
        st.markdown("**Rebuild this tree in Python**")
        from_sample = needs_no_file(run.settings.dataset)
        st.code(to_snippet(run, from_sample), wrap_lines=True)
        if not from_sample:
            st.caption(
                escape_markdown(
                    f'This reads your table from a file named "{run.dataset.table.name}".'
                )
            )


def _button(name: str, kind: Format, model: Model, run: Run | None) -> None:
    if name == "sql":
        check_sql_names(model)  # Once the button is pressed, a refusal has nowhere to show.
    target = re.sub(r"\W+", "_", model.target.name)[:40].strip("_")
    stem = "_".join(filter(None, [target, name if name in ("rules", "segments") else "tree"]))
    button = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    # A press can come before the next run has drawn the button, so callbacks keep these current.
    options: dict[str, object] = {}
    if name == "sql":
        labels = {PORTABLE: None} | {label: dialect for dialect, label in DIALECTS.items()}
        chosen = st.selectbox(
            "SQL dialect",
            list(labels),
            key="sql_dialect",
            on_change=lambda: options.update(dialect=labels[st.session_state["sql_dialect"]]),
        )
        options["dialect"] = labels[chosen]
    if name == "html":
        options["include_rows"] = st.checkbox(
            "Include my rows in the report",
            key="report_rows",
            on_change=lambda: options.update(include_rows=st.session_state["report_rows"]),
            help="Plots a sample of your rows as points, with their row numbers and values, and "
            "adds the notes that quote cells. Without this, no download here lists a row.",
        )
    write = partial(kind.of_run, run) if run else partial(kind.of_model, model)
    with button:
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

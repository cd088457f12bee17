"""Buttons that save every row of a list, as an Excel file or as CSV."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import pandas as pd
import streamlit as st

from explorer.exports import excel
from explorer.exports.spreadsheet import csv_bytes, guard_notices, to_csv
from explorer.tables.raw import StoredCell
from explorer.ui.session.cache import remember
from explorer.ui.widgets.messages import escape_markdown

MAX_CSV_BYTES = 400 * 2**20
"""A download is held whole in the server's memory."""


def row_download(
    make: Callable[[], pd.DataFrame],
    label: str,
    stem: str,
    owner: object,
    key: Hashable,
    stored: Callable[[], Mapping[str, Sequence[StoredCell]]] = dict,
) -> None:
    """Draw buttons that save the table from `make` as Excel and as CSV.

    The files are made on a click. What is said beside them is remembered by `owner`.
    """
    no_excel, no_csv, guarded = remember(owner, ("download", key), lambda: _caveats(make()))
    files = (
        ("Excel", "xlsx", excel.MIME, no_excel, lambda: excel.to_excel(make(), True, stored())),
        ("CSV", "csv", "text/csv", no_csv, lambda: to_csv(make(), for_excel=True)),
    )
    offered = [(kind, suffix, mime, data) for kind, suffix, mime, no, data in files if not no]
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, (kind, suffix, mime, data) in enumerate(offered):
            st.download_button(
                f"As {kind}" if place else f"{label} ({kind})",
                data,
                f"{stem}.{suffix}",
                mime,
                type="secondary" if place else "primary",
                on_click="ignore",
                icon=":material/download:",
            )
    if remarks := " ".join(filter(None, [no_excel, no_csv or guarded])):
        st.caption(escape_markdown(remarks))


def _caveats(frame: pd.DataFrame) -> tuple[str, str, str]:
    """Why there is no Excel file, why there is no CSV, and what the CSV changes."""
    no_csv = ""
    if (size := csv_bytes(frame)) > MAX_CSV_BYTES:
        no_csv = (
            f"The CSV would be about {size / 2**20:,.0f} MB, and the page makes up to "
            f"{MAX_CSV_BYTES // 2**20} MB. Take fewer rows, or use the command line."
        )
    guarded = " ".join(notice.text for notice in guard_notices(frame))
    return excel.why_not_excel(frame, in_memory=True), no_csv, guarded

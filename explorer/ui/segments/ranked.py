"""The ranked segments. Picking one offers its name and its rows."""

from functools import partial

import streamlit as st

from explorer.experiments.finding import finding
from explorer.experiments.segments import Segments, can_be_summed, segments_of
from explorer.explain.segment_names import LONGEST_NAME, renamed, segment_id
from explorer.exports.row_table import rows_frame
from explorer.exports.segments import segments_frame
from explorer.figures.segments.table import STYLE, finding_html, segments_html
from explorer.run import Run
from explorer.settings import SETTINGS
from explorer.text import counted, file_stem
from explorer.ui.components import html_view, tree_view
from explorer.ui.segments.interest import class_picker
from explorer.ui.session import current, exercise, state
from explorer.ui.session.cache import remember
from explorer.ui.session.locks import control_of
from explorer.ui.widgets.controls import bind, control
from explorer.ui.widgets.row_download import row_download

MOST_SEGMENTS = 100


def ranked(run: Run) -> None:
    """Show the tab of segments, above the tree."""
    segments = remember(run, "segments", lambda: segments_of(run))
    found = remember(run, "finding", lambda: finding(run, segments))
    node = current.selected_node(run)
    leaf = node if run.tree.is_leaf[node] else int(segments.leaves[0])
    table = remember(run, "segments table", lambda: segments_html(segments, MOST_SEGMENTS, True))
    table = table.replace(f'data-pick="{leaf}"', f'data-pick="{leaf}" aria-current="true"')
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="top", wrap=False):
            with st.container():
                html_view(finding_html(found.headline, found.detail), "finding")
            with st.popover(
                "Options", icon=":material/tune:", key="segment_options", on_change="rerun"
            ) as box:
                _options(run, segments)
                if box.open:
                    with st.spinner("Listing…"):
                        row_download(
                            partial(segments_frame, segments),
                            "All segments",
                            "segments",
                            run,
                            "segments",
                        )
        html_view(
            f"<style>{STYLE}</style>{table}",
            "segments",
            lambda picked: state.select(run.tree.path(int(picked))),
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _picked(run, leaf, segments.leaves.tolist().index(leaf) + 1)
        if waiting := len(dict(run.settings.segment_names)) - len(run.model.names):
            st.caption(
                f"This tree lacks {counted(waiting, 'segment')} that you named. A name comes back "
                "when its segment does."
            )
    tree_view(run, "segments_tree", selected=node or leaf, on_select=state.select, height=400)


def _options(run: Run, segments: Segments) -> None:
    """Draw the controls of what the segments measure."""
    if run.model.classes:
        class_picker(run)
    bind(
        st.selectbox,
        "Column to sum",
        "value_column",
        shown=segments.value and segments.value.column.name,
        options=[column.name for column in run.dataset.table.columns if can_be_summed(column)],
        index=None,
        placeholder="None",
        disabled=_locked(),
    )
    bind(
        st.text_input,
        "The rows are",
        "rows_are",
        placeholder="customers",
        max_chars=LONGEST_NAME,
        disabled=_locked(),
    )


def _locked() -> bool:
    return exercise.hides(control_of(SETTINGS["segment_names"]))


def _picked(run: Run, leaf: int, rank: int) -> None:
    name, wanted = run.model.names.get(leaf, ""), segment_id(run.model, leaf)

    def rename(new: str) -> None:
        state.change(segment_names=renamed(state.settings().segment_names, wanted, new))

    control(
        st.text_input,
        f"Name of segment {rank:,}",
        # A box for each segment, so that what is typed as the tree changes stays with its own.
        f"segment_name_{wanted}",
        name,
        rename,
        max_chars=LONGEST_NAME,
        placeholder="Such as At risk",
        width=300,
        disabled=_locked(),
    )
    rows = run.rows_through(leaf)
    row_download(
        partial(rows_frame, run, rows, whole=True),
        f"Download its {counted(len(rows), 'row')}",
        file_stem(name) or f"segment_{rank}",
        run,
        ("segment", leaf),
    )

"""The Splits page's views of one node: its ranking, trial, arithmetic and candidates."""

from dataclasses import replace

import streamlit as st

from explorer.explain.arithmetic import arithmetic, in_unit
from explorer.explain.candidate_table import candidate_table, download_limit
from explorer.explain.edits import edit_for
from explorer.exports.spreadsheet import to_csv
from explorer.figures.splits import reasons
from explorer.figures.splits.handle import handle_of
from explorer.quantities import squared_note
from explorer.run import Run
from explorer.schema import CRITERIA
from explorer.ui.components import html_view
from explorer.ui.components.splits import handle_view
from explorer.ui.session.options import SplitsView
from explorer.ui.splits.node import NodeSurvey, try_edit
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import escape_markdown

MODES = {"why": "Why this split", "grow": "Watch it grow", "build": "Build it yourself"}
SHOWN_CANDIDATES = 500


def ranking_view(at: NodeSurvey) -> None:
    """List each feature's best split. Picking one puts it on trial."""
    if at.ranking is None or at.node_rows.impurity == 0:
        return
    factor, columns = in_unit(at.node_rows.criterion, at.unit), at.run.tree.columns
    table = reasons.ranking_table(at.ranking, at.curves, at.feature, factor)
    html_view(table, "ranking", lambda pick: try_edit((at.path, "", columns[int(pick)].name, ())))


def trial_view(at: NodeSurvey) -> None:
    """Plot the feature on trial, with the handle that moves its threshold."""
    if at.trial is None:
        st.info(
            escape_markdown(f"Every row here has the same {at.name}, so it cannot divide them.")
        )
        return
    line, best = at.trial.line, at.ranking.best_gain if at.ranking else 0.0
    handle_view(
        handle_of(at.run.model, at.trial, best, at.unit, hidden=at.ranking is None),
        "handle",
        str(hash((at.path, at.name, len(line), line.missing_left, line.lanes.tobytes()))),
        lambda candidate: try_edit(edit_for(at.path, line.condition(candidate))),
    )


def arithmetic_view(at: NodeSurvey) -> None:
    """Work out the impurities and the gain of the split on trial."""
    sums = arithmetic(at.node_rows, at.trial.left if at.trial else None, at.unit)
    if at.run.model.task == "regression":
        sums = replace(sums, notes=(*sums.notes, squared_note(at.run.model.target)))
    html_view(reasons.arithmetic_table(sums), "arithmetic")


def unit_control(run: Run) -> None:
    """Draw the choice of bits or nats, if the criterion is entropy."""
    if CRITERIA[run.tree.criterion].unit == "bits":
        bind(
            st.segmented_control,
            "Unit of entropy",
            "unit",
            SplitsView,
            options=["bits", "nats"],
            format_func="In {}".format,
            required=True,
            label_visibility="collapsed",
        )


def candidates_view(at: NodeSurvey) -> None:
    """Offer the node's candidate splits as a list and as a download."""
    if at.ranking is None:
        return
    node_rows, unit = at.node_rows, at.unit
    most = download_limit(node_rows)
    holds = f"Each feature's best {most:,} candidates" if most else "Every candidate at this node"
    with st.container(horizontal=True, vertical_alignment="center"):
        listed = st.toggle(
            escape_markdown(f"List the candidates for {at.name}"), key="list_candidates"
        )
        st.download_button(
            f"{holds} (CSV)",
            lambda: to_csv(candidate_table(node_rows, unit=unit, most=most), for_excel=True),
            f"{'best-' if most else ''}candidates-{at.path[:40] or 'root'}.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    if listed:
        table = candidate_table(node_rows, [at.feature], unit)
        gain = table.columns[-2]
        if len(table) > SHOWN_CANDIDATES:
            rest = f"the best {most:,}" if most and most < len(table) else "them all"
            st.caption(f"The best {SHOWN_CANDIDATES} of {len(table):,}. The download has {rest}.")
            table = table.nlargest(SHOWN_CANDIDATES, gain).sort_index()
        digits = {gain: st.column_config.NumberColumn(format="%.6g")}
        st.dataframe(table, hide_index=True, column_config=digits, alt="Candidate splits")

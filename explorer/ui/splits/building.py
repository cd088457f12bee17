"""Build it yourself: the buttons that edit the tree, and its scores beside CART's."""

from dataclasses import replace

import streamlit as st

from explorer.cart.edits import CART, EMPTY_ROOT, LEAF
from explorer.cart.tree import Stop
from explorer.figures.compare.summary import side_by_side
from explorer.run import Run
from explorer.settings import Edit
from explorer.ui.components import html_view
from explorer.ui.session import current, state
from explorer.ui.session.options import SplitsView
from explorer.ui.splits.edits import add_edit
from explorer.ui.splits.node import NodeSurvey, try_edit, with_survey
from explorer.ui.splits.question import question_controls
from explorer.ui.splits.views import trial_view
from explorer.ui.widgets.messages import escape_markdown


def restart_buttons(hidden: bool) -> None:
    """Draw the buttons that start again."""
    edits = state.settings().edits
    st.button(
        "Empty root",
        icon=":material/restart_alt:",
        help="Start again from one leaf, and ask every question yourself.",
        disabled=edits[-1:] == (EMPTY_ROOT,),
        on_click=_edit,
        args=(EMPTY_ROOT,),
    )
    if hidden:
        st.button("Show CART's answer", icon=":material/visibility:", on_click=_show_answer)
    else:
        st.button(
            "CART's tree",
            icon=":material/account_tree:",
            help="Drop every edit, and start again from the tree that CART grows.",
            disabled=not edits,
            on_click=_drop_edits,
        )


def split_editor(at: NodeSurvey) -> None:
    """Draw the split on trial, the controls that change and use it, and any problem with it."""
    with st.container():
        trial_view(at)
    with st.container(horizontal=True, gap="xsmall"):
        question_controls(at)
        force_button(at)
    if at.problem:
        st.warning(escape_markdown(at.problem))


def force_button(at: NodeSurvey) -> None:
    """Draw the button that makes the split on trial an edit.

    It stays enabled beside a refused split, as its remedy may be typed just before the click.
    """
    st.button(
        "Use this split", type="primary", disabled=at.trial is None, on_click=with_survey(at, _use)
    )


def node_buttons(at: NodeSurvey) -> None:
    """Draw the buttons that make the node a leaf, or hand the tree or a branch back to CART."""
    tree = at.run.tree
    st.button(
        "Make it a leaf",
        icon=":material/content_cut:",
        disabled=bool(tree.is_leaf[at.node]),
        on_click=with_survey(at, lambda now: _edit((now.path, LEAF, "", ()))),
    )
    if at.ranking is None:
        return
    st.button(
        "Let CART finish",
        icon=":material/auto_awesome:",
        help="CART grows on from every leaf that you left, within the limits in the sidebar. "
        "Your splits stay.",
        disabled=Stop.BY_HAND not in tree.stop,
        on_click=_edit,
        args=(("", CART, "", ()),),
    )
    if at.node and Stop.BY_HAND in tree.stop[at.node : tree.end[at.node]]:
        st.button(
            "Only this branch",
            help="CART grows on only at and below the selected node.",
            on_click=with_survey(at, lambda now: _edit((now.path, CART, "", ()))),
        )


def _use(at: NodeSurvey) -> None:
    if at.trial and not at.refused:
        _edit(at.trial.edit)


def scoreboard(run: Run, hidden: bool) -> None:
    """Show the edited tree's scores, beside those of CART's unless that is `hidden`."""
    runs = {"Your tree": run}
    if not hidden:
        runs["CART's tree"] = current.run(replace(state.settings(), edits=()))
    html_view(side_by_side(runs), "scoreboard")


def _edit(edit: Edit) -> None:
    add_edit(edit)
    try_edit(None)
    state.select(edit[0])
    state.change(SplitsView, mode="build")


def _drop_edits() -> None:
    state.change(edits=())
    try_edit(None)


def _show_answer() -> None:
    state.change(SplitsView, answer="shown", mode="build")

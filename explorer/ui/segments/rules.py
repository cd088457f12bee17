"""The rules as a sortable table. Picking one lights its path."""

import streamlit as st

from explorer.exports.rule_html import STYLE, headings, rules_html
from explorer.run import Run
from explorer.ui.components import html_view, tree_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import RuleOrder
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.views import headline

MOST_RULES = 100


def rules(run: Run) -> None:
    """Show the tab of rules, above the tree."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        with st.container():
            headline("headline")
        if run.model.classes:
            bind(
                st.toggle,
                "Merge leaves",
                "merge_leaves",
                help="Joins sibling leaves that predict alike: in the drawing, the segments and "
                "every export. Predictions stay the same, and probabilities are pooled.",
            )
    order, node = state.options(RuleOrder), current.selected_node(run)
    by = order.rules_by if order.rules_by in headings(run) else "coverage"

    def pick(choice: str) -> None:
        action, _, what = choice.partition(":")
        if action == "sort":
            now = state.options(RuleOrder)
            rising = not now.rules_rising if what == now.rules_by else what in ("leaf", "answer")
            state.change(RuleOrder, rules_by=what, rules_rising=rising)
        else:
            state.select(run.tree.path(int(what)))

    table = remember(run, order, lambda: rules_html(run, MOST_RULES, by, order.rules_rising, True))
    selected = f'data-pick="leaf:{node}"'
    table = table.replace(selected, f'{selected} aria-current="true"')
    html_view(f"<style>{STYLE}</style>{table}", "rules", pick)
    tree_view(run, "segments_tree", selected=node, on_select=state.select, height=400)

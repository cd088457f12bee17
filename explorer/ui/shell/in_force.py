"""Settings that shape the tree while their controls are folded away or on another page."""

from collections.abc import Iterator

import streamlit as st

from explorer.explain.weighting import cutoff_text
from explorer.number_format import rounded
from explorer.problem.dataset import Dataset
from explorer.settings import Settings
from explorer.ui.data.choices import DEFAULTS
from explorer.ui.session import current, state
from explorer.ui.widgets.messages import literal


def in_force_buttons(data: Dataset | None, limits_shown: bool) -> None:
    """A button for each, which names it and takes it off."""
    settings, classes = state.settings(), data.target.levels if data else ()
    labels = {} if limits_shown else dict(_limits(settings, bool(classes)))
    if classes:
        labels |= _answers(settings, classes)
    if not labels:
        return
    with st.container(horizontal=True, gap="xxsmall", key="in_force"):
        for name, label in labels.items():
            undone = (name, "cutoff") if name == "positive_class" else (name,)
            st.button(
                literal(label),
                key=f"in_force_{name}",
                icon=":material/close:",
                icon_position="right",
                help="This setting is in use on every page. Press to take it off.",
                on_click=state.change,
                kwargs={setting: getattr(DEFAULTS, setting) for setting in undone},
            )


def _limits(settings: Settings, classifying: bool) -> Iterator[tuple[str, str]]:
    if settings.max_leaf_nodes:
        yield "max_leaf_nodes", f"Max leaves {settings.max_leaf_nodes:,}"
    if settings.min_impurity_decrease:
        yield "min_impurity_decrease", f"Min gain {rounded(settings.min_impurity_decrease, 3)}"
    if settings.ccp_alpha:
        yield "ccp_alpha", f"Pruning {rounded(settings.ccp_alpha, 3)}"
    if classifying and settings.class_weight:
        yield "class_weight", "Balanced classes"


def _answers(settings: Settings, classes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if settings.positive_class in classes:
        yield "positive_class", f"Class of interest: {settings.positive_class}"
        if settings.cutoff is not None:
            yield "cutoff", f"Cut-off {cutoff_text(current.run().model, settings.cutoff)}"
    if settings.merge_leaves:
        yield "merge_leaves", "Merged leaves"

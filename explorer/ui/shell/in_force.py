"""Settings that shape the tree while their controls are folded away or on another page."""

import streamlit as st

from explorer.explain.weighting import cutoff_text
from explorer.number_format import rounded
from explorer.problem.dataset import Dataset
from explorer.settings import SETTINGS, Option, settings_at
from explorer.ui.session import current, redraw, state
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.settings import FOLDED


def in_force_buttons(data: Dataset | None, limits_shown: bool) -> None:
    """Draw a button for each such setting, which names it and takes it off."""
    shown = settings_at("answer") if limits_shown else [*FOLDED, *settings_at("answer")]
    labels = {setting.name: _label(setting) for setting in shown if _in_force(setting, data)}
    if not labels:
        return
    with st.container(horizontal=True, gap="xxsmall", key="in_force"):
        for name, label in labels.items():
            undone = (name, "cutoff") if name == "positive_class" else (name,)
            st.button(
                escape_markdown(label),
                key=f"in_force_{name}",
                icon=":material/close:",
                icon_position="right",
                help="This setting is in use on every page. Press to take it off.",
                on_click=state.change,
                kwargs={setting: SETTINGS[setting].off for setting in undone},
            )


def _in_force(setting: Option, data: Dataset | None) -> bool:
    settings = state.settings()
    if getattr(settings, setting.name) == setting.off:
        return False
    if data is None:
        return setting.is_limit
    if setting.name in ("positive_class", "cutoff"):
        return settings.positive_class in data.target.levels
    return setting.applies_to(data.task) and (setting.stage != "answer" or bool(data.target.levels))


def _label(setting: Option) -> str:
    value = getattr(state.settings(), setting.name)
    if setting.name == "cutoff":
        redraw.forbid()  # Its digits depend on the tree.
        return f"{setting.badge} {cutoff_text(current.run().model, value)}"
    if setting.type is int:
        return f"{setting.badge} {value:,}"
    if setting.type is float:
        return f"{setting.badge} {rounded(value, 3)}"
    return f"{setting.badge}: {value}" if setting.type is str else setting.badge

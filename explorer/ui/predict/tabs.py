"""The Predict page's tabs."""

from typing import Any

from explorer.ui.session.options import PredictView
from explorer.ui.widgets.tabs import linked_tab

TABS = {
    "one-row": "One row",
    "many-rows": "Many rows",
    "rules": "Rules",
    "class-of-interest": "Class of interest",
    "export": "Export",
}


def predict_tab(has_rows: bool, classifying: bool) -> tuple[str, Any]:
    """Draw the tabs that apply, and return the open one's name and container."""
    applies = {"rules": has_rows, "class-of-interest": classifying}
    titles = {name: title for name, title in TABS.items() if applies.get(name, True)}
    return linked_tab(titles, "predict", PredictView)

"""Each control's help, by the name of its option. The text is Markdown."""

from explorer.settings import SETTINGS
from explorer.ui.widgets.glossary import defined

HELP = {
    name: f"{setting.help}\n\n{defined(*setting.terms)}".strip()
    for name, setting in SETTINGS.items()
    if setting.help or setting.terms
}
HELP |= {
    "own_tree": (
        "The tree also asks about features that are not on the axes, so the plot is a slice of it. "
        "A separate tree on only the plotted features can be shown whole, but it is not the tree "
        "that is drawn and scored here."
    ),
    "folds": defined("cross-validation"),
    "n_estimators": defined("bagging", "resample"),
    "max_features": defined("bagging", "random forest"),
}

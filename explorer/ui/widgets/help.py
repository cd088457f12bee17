"""Each control's help, by the name of its option. The text is Markdown."""

from explorer.ui.widgets.glossary import defined

HELP = {
    "size": "How many points to generate.",
    "noise": "How far the points scatter. More noise makes the classes overlap.",
    "target": defined("target"),
    "features": defined("feature"),
    "task": "A tree predicts a class (**classification**) or a number (**regression**).",
    "criterion": defined("criterion", "impurity", "Gini", "entropy"),
    "max_depth": defined("max depth", "underfitting", "overfitting"),
    "min_samples_split": defined("min samples to split"),
    "min_samples_leaf": defined("min samples per leaf"),
    "test_size": defined("test rows"),
    "seed": "Decides which rows become test rows. The same seed always picks the same ones.",
    "max_leaf_nodes": "Keeps the questions that gain most, until the tree has this many leaves.",
    "min_impurity_decrease": (
        "A question must gain this much, weighted by its node's share of the rows.\n\n"
        + defined("information gain")
    ),
    "ccp_alpha": defined("pruning"),
    "class_weight": "Gives rows of a rare class more weight, so that every class counts equally.",
    "own_tree": (
        "The tree also asks about features that are not on the axes, so the plot is a slice of it. "
        "A separate tree on only the plotted features can be shown whole, but it is not the tree "
        "that is drawn and scored here."
    ),
    "folds": defined("cross-validation"),
    "n_estimators": defined("bagging", "resample"),
    "max_features": defined("bagging", "random forest"),
}

"""One definition for each term, for the lessons and for every control's help.

Each is Markdown, stands on its own, and has its term in bold.
"""

GLOSSARY = {
    "bagging": (
        "**Bagging** grows each tree on its own resample of the training rows, and lets the trees "
        "vote."
    ),
    "baseline": (
        "The **baseline** is the score for always guessing the commonest class. A useful tree "
        "beats it."
    ),
    "branch": "A **branch** leads from a question to the next node: one for yes, one for no.",
    "CART": (
        "**CART** (classification and regression trees) is the method used here. At each node it "
        "tries every question, and keeps the one that gains most."
    ),
    "category": "A **category** is a feature whose values are names, not amounts.",
    "class": "A **class** is one of the answers that a tree can give, such as a species.",
    "criterion": "The **criterion** is the measure of impurity that a tree uses.",
    "cross-validation": (
        "**Cross-validation** deals the training rows into folds. Each fold in turn scores a tree "
        "grown on the others, and the scores are averaged. The test rows play no part."
    ),
    "decision node": "A **decision node** asks one yes-or-no question about one feature.",
    "decision region": (
        "A **decision region** is the part of a plot where every point reaches the same leaf."
    ),
    "entropy": (
        "**Entropy** is the uncertainty about a row's class, in bits: 0 for one class, and 1 for "
        "an even mix of two."
    ),
    "error": (
        "An **error** is the distance from a predicted number to the true one, in the target's "
        "units. MAE is the average error, and RMSE is the square root of the average squared error."
    ),
    "feature": "A **feature** is a column that the tree may ask about.",
    "feature importance": (
        "**Feature importance** is a feature's share of all the impurity that the tree removes."
    ),
    "gain ratio": (
        "**Gain ratio** is a split's gain divided by its split information, the entropy of its "
        "branches' sizes. C4.5 uses it, because gain alone favours many branches."
    ),
    "Gini": (
        "**Gini** is the chance that two rows drawn at random from a node, with replacement, "
        "differ in class."
    ),
    "greedy": (
        "A **greedy** method takes the step that looks best now. It never looks ahead or goes back."
    ),
    "hyperparameter": (
        "A **hyperparameter** is a setting that you choose, such as max depth. The tree does not "
        "learn it from the rows."
    ),
    "impurity": "**Impurity** is how mixed a node's rows are. It is 0 when they all agree.",
    "information gain": (
        "**Information gain**, or just gain, is a node's impurity less that of its two sides, each "
        "weighted by its share of the rows. Some books keep the name for entropy."
    ),
    "leaf": (
        "A **leaf** asks nothing. It predicts the commonest class of its training rows or, for a "
        "number, their average."
    ),
    "max depth": "**Max depth** is the most questions on the way from the root to a leaf.",
    "min samples per leaf": (
        "**Min samples per leaf** is the fewest training rows that a question may leave on either "
        "side."
    ),
    "min samples to split": (
        "**Min samples to split** is the fewest training rows that a node needs to ask a question."
    ),
    "missing value": (
        "A **missing value** is a blank cell. Each question sends it to the side that worked best "
        "in training or, if it met none there, to the side with more rows."
    ),
    "node": "A **node** is a box in the tree: a question or a leaf.",
    "overfitting": (
        "**Overfitting** is learning the training rows by heart, accidents and all, and so doing "
        "worse on new rows."
    ),
    "pruning": (
        "**Pruning** (cost-complexity pruning) removes each part of a grown tree that lowers "
        "impurity by no more than a price, alpha, for every leaf that it adds."
    ),
    "random forest": (
        "A **random forest** is bagging in which each split may choose from only a few features, "
        "drawn at random (usually the square root of their number). Its trees differ more, so "
        "more of their mistakes cancel."
    ),
    "regression": "**Regression** is predicting a number rather than a class.",
    "resample": (
        "A **resample** is drawn at random from the training rows, with replacement: some come "
        "twice, and some not at all."
    ),
    "root": "The **root** is the first node. Every row starts there.",
    "split": "A **split** is the division of a node's rows by its question.",
    "squared error": (
        "**Squared error** (MSE) is a node's impurity in regression: the average of each row's "
        "distance from the mean, squared."
    ),
    "target": "The **target** is the column that the tree learns to predict.",
    "test rows": (
        "**Test rows** are kept unseen while the tree learns. Its score on them shows how it would "
        "do on new rows."
    ),
    "threshold": "A **threshold** is the number in a question, such as the 30 in “age at most 30”.",
    "training rows": "**Training rows** are the rows that the tree learns from.",
    "underfitting": "**Underfitting** is being too simple to catch the pattern in the rows.",
}


def defined(*terms: str) -> str:
    """The definitions, a paragraph each."""
    return "\n\n".join(GLOSSARY[term] for term in terms)

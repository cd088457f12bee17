"""Why a node is a leaf, in words that name the setting responsible."""

from explorer.cart.tree import Stop
from explorer.explain.wording import WHY_A_LEAF
from explorer.number_format import number
from explorer.run import Run


def why_a_leaf(run: Run, node: int) -> str:
    """The words after "This is a leaf because", naming the setting that stopped growth."""
    stop, settings = Stop(run.tree.stop[node]), run.settings
    if stop == Stop.BY_HAND:
        return "you have left it unsplit"
    setting = {
        Stop.MAX_DEPTH: f"max depth is {settings.max_depth}",
        Stop.TOO_FEW_ROWS: f"min samples per leaf is {settings.min_samples_leaf:,}",
        Stop.NO_ALLOWED_SPLIT: f"min samples per leaf is {settings.min_samples_leaf:,}",
        Stop.SMALL_GAIN: f"min gain is {number(settings.min_impurity_decrease)}, after weighting "
        "by the node's share of the rows",
        Stop.MAX_LEAVES: f"max leaves is {settings.max_leaf_nodes}",
        Stop.PRUNED: f"pruning strength is {number(settings.ccp_alpha)}",
    }.get(stop)
    if stop == Stop.TOO_FEW_ROWS and run.tree.n_node_samples[node] < settings.min_samples_split:
        setting = f"min samples to split is {settings.min_samples_split:,}"
    if stop == Stop.NO_ALLOWED_SPLIT and settings.min_samples_leaf == 1:
        return "its rows are alike in every feature"
    return WHY_A_LEAF[stop] + (f" ({setting})" if setting else "")

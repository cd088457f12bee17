"""Why a node is a leaf, in words that name the setting responsible."""

from explorer.cart.tree import Stop
from explorer.experiments.tune import limits_in_force
from explorer.explain.wording import WHY_A_LEAF
from explorer.number_format import number
from explorer.run import Run
from explorer.settings import SETTINGS

STOPPED_BY = {
    Stop.MAX_DEPTH: "max_depth",
    Stop.SMALL_GAIN: "min_impurity_decrease",
    Stop.MAX_LEAVES: "max_leaf_nodes",
    Stop.PRUNED: "ccp_alpha",
}


def why_a_leaf(run: Run, node: int) -> str:
    """The words after "This is a leaf because", naming the setting that stopped growth."""
    stop, settings = Stop(run.tree.stop[node]), run.settings
    if stop == Stop.BY_HAND:
        return "you have left it unsplit"
    names = [STOPPED_BY[stop]] if stop in STOPPED_BY else []
    if stop == Stop.TOO_FEW_ROWS and run.tree.n_node_samples[node] < settings.min_samples_split:
        names = ["min_samples_split"]
    elif stop in (Stop.TOO_FEW_ROWS, Stop.NO_ALLOWED_SPLIT):
        names = [name for name in limits_in_force(settings) if SETTINGS[name].stage == "grow"]
        if not names and stop == Stop.NO_ALLOWED_SPLIT:
            return "its rows are alike in every feature"
    said = " and ".join(_setting_is(name, getattr(settings, name)) for name in names)
    if stop == Stop.SMALL_GAIN:
        said += ", after weighting by the node's share of the rows"
    return WHY_A_LEAF[stop] + (f" ({said})" if said else "")


def _setting_is(name: str, value: float) -> str:
    shown = f"{value:,}" if isinstance(value, int) else number(value)
    return f"{SETTINGS[name].label} is {shown}"

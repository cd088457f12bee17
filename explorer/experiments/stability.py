"""How often each split recurs when its node's training rows are resampled.

The questions above a node are taken as given, so a steady split may sit below a shaky one.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.forest import ForestParameters, grow_member
from explorer.cart.presorted import Presorted, presort
from explorer.cart.tree import Tree
from explorer.evaluation.workers import Progress, quietly, run_all
from explorer.experiments.validate import WORKERS
from explorer.run import Run, limits_of

RESAMPLES = 100
MOST_SPLITS = 63
"""A larger tree has only those with most rows resampled."""


@dataclass(frozen=True)
class Recurrence:
    """What `RESAMPLES` resamples ask at one split. Counts are of resamples."""

    wins: int
    """Those that ask about the same feature."""
    thresholds: tuple[float, float] | None
    """The middle 90% of their thresholds, if they have any."""
    same_groups: int | None
    """For a split of categories, those of them that part the categories in the same way."""
    rival: tuple[int, int] | None
    """The other feature that wins most, and how often."""


def stability(
    run: Run, progress: Progress = quietly, known: dict[str, Recurrence] | None = None
) -> dict[int, Recurrence]:
    """By node. `known` keeps results by path, and serves every cut of the same grown tree."""
    tree, known = run.tree, {} if known is None else known
    largest = np.argsort(-tree.n_node_samples[tree.splits], kind="stable")[:MOST_SPLITS]
    paths = {node: tree.path(node) for node in np.sort(tree.splits[largest]).tolist()}
    wanted = [node for node, path in paths.items() if path not in known]
    ends = np.cumsum([0, *tree.n_node_samples[wanted]]) / max(tree.n_node_samples[wanted].sum(), 1)
    for node, start, stop in zip(wanted, ends, ends[1:], strict=False):
        stumps = _resampled_stumps(run, node, _part_of(progress, float(start), float(stop)))
        known[paths[node]] = _recurrence(tree, node, stumps)
    return {node: known[path] for node, path in paths.items()}


def _part_of(progress: Progress, start: float, stop: float) -> Progress:
    return lambda share: progress(min(start + share * (stop - start), 1.0))


def _resampled_stumps(run: Run, node: int, progress: Progress) -> list[Tree]:
    """The best split of each resample. Where whole groups are held out, whole groups are drawn."""
    at, groups = run.group(node), run.study.problem.groups
    data, units = at.data, np.arange(len(at.rows))
    if node:
        # Sorting these rows once is quicker than picking them out of all the rows each time.
        X = data.X.T.take(at.rows, axis=1).T
        data = presort(X, data.columns, at.y, data.n_classes)
    if groups is not None:
        units = np.unique(groups[run.train[at.rows]], return_inverse=True)[1]
    limits, settings = replace(limits_of(run.settings, "grow"), max_depth=1), run.settings
    parameters = ForestParameters(
        settings.criterion, limits, len(data.columns), settings.seed, int(units.max()) + 1
    )
    tasks = ((data, parameters, units, at.weights_or_ones, each) for each in range(RESAMPLES))
    return run_all(_stump, tasks, RESAMPLES, data.X.size, WORKERS, progress)


def _stump(
    data: Presorted, parameters: ForestParameters, units: Ints, weights: Floats, number: int
) -> Tree:
    drawn = parameters.times_drawn(int(units.max()) + 1, number)[units] * weights
    return grow_member(data, replace(parameters, draws=None, weights=drawn), number)


def _recurrence(tree: Tree, node: int, stumps: list[Tree]) -> Recurrence:
    feature = int(tree.feature[node])
    asked = [stump for stump in stumps if stump.node_count > 1]
    alike = [stump for stump in asked if stump.feature[0] == feature]
    others = Counter(int(stump.feature[0]) for stump in asked if stump.feature[0] != feature)
    cuts = [cut for stump in alike if np.isfinite(cut := stump.threshold[0])]
    thresholds = same_groups = None
    if cuts:
        low, high = np.quantile(cuts, [0.05, 0.95], method="nearest").tolist()
        thresholds = low, high
    if (ours := tree.subset(node))[0]:
        same_groups = sum(_agree(ours, stump.subset(0)) for stump in alike)
    return Recurrence(len(alike), thresholds, same_groups, next(iter(others.most_common(1)), None))


def _agree(ours: tuple[list[int], list[int]], theirs: tuple[list[int], list[int]]) -> bool:
    """Whether two subset splits are the same, either way round, on the levels that both saw."""
    (left, right), (one, other) = map(set, ours), map(set, theirs)
    return bool(one) and ((one <= left and other <= right) or (one <= right and other <= left))

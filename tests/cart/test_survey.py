import numpy as np
import pytest

from explorer.cart.cut import Limits
from explorer.cart.grow import grow
from explorer.cart.kernels.presort import presort
from explorer.cart.survey import Subsets, survey
from explorer.schema import Column
from tests.cart import oracle


def scored_masks(x, candidates):
    missing = np.isnan(x)
    if isinstance(candidates, Subsets):
        for chosen, gain in zip(candidates.chosen, candidates.gain, strict=True):
            yield np.isin(x, candidates.levels[chosen]), gain
        return
    for i, low in enumerate(candidates.low):
        yield x <= low, candidates.gain[i]
        if missing.any():
            yield (x <= low) | missing, candidates.gain_missing_left[i]
    if missing.any() and not missing.all():
        yield missing, candidates.gain_is_missing


@pytest.mark.parametrize("seed", range(60))
def test_every_candidate_has_its_brute_force_gain(seed):
    X, columns, y, classes, weights, criterion = oracle.random_problem(seed, 120)
    data, rows, min_leaf = presort(X, columns, y, classes), np.arange(0, 120, 2), 1 + seed % 4
    w = np.ones(60) if weights is None else weights[rows]
    grown = grow(data, criterion, Limits(1, min_samples_leaf=min_leaf), weights, rows)
    for feature in range(len(columns)):
        found = survey(data, criterion, rows, feature, Limits(min_samples_leaf=min_leaf), weights)
        best = oracle.best_split(
            X[rows, feature, None], columns[feature:][:1], y[rows], w, criterion, min_leaf
        )
        assert found.gain == pytest.approx(best[0] if best else 0, abs=1e-9)
        if feature == grown.feature[0]:
            assert found.stump.condition(0) == grown.condition(0)
        for left, gain in scored_masks(X[rows, feature], found.candidates):
            if min(left.sum(), (~left).sum()) < min_leaf:
                assert np.isnan(gain)
            else:
                assert gain == pytest.approx(oracle.gain(left, y[rows], w, criterion), abs=1e-9)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_a_split_between_like_mixes_gains_exactly_nothing(criterion):
    x, y = np.repeat(np.arange(9.0), 3), np.tile([0, 1, 2], 9)
    classes = 0 if criterion == "squared_error" else 3
    data = presort(x[:, None], (Column("x"),), y if classes else y**2 / 10, classes)
    found = survey(data, criterion, np.arange(27), 0, weights=np.tile([0.1, 0.7, 0.3], 9))
    assert found.candidates.gain.tolist() == [0] * 8

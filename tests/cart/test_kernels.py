"""Inner kernels, each alone."""

import numpy as np
import pytest

from explorer.cart.kernels import criteria, levels, split, thresholds
from explorer.cart.kernels.jit import exposed, shell_sort
from explorer.cart.kernels.presort import LABEL_BITS, RANK_SHIFT
from explorer.cart.kernels.workspace import ENTROPY, GINI, LIGHTEST
from tests.cart import oracle

side_loss, class_term = exposed(criteria.side_loss), exposed(criteria.class_term)
block_end = exposed(thresholds.block_end)


def test_shell_sort_sorts():
    sort = exposed(shell_sort)
    for size in 0, 1, 9, 10, 500:
        values = np.random.default_rng(size).integers(-50, 50, size)
        expected = sorted(values)
        sort(values)
        assert values.tolist() == expected


def test_partition_keeps_the_order_of_each_side():
    rows, goes_left = np.array([4, 0, 3, 1, 2]), np.array([0, 1, 0, 1, 0], dtype=np.uint8)
    entries = rows << LABEL_BITS
    assert exposed(split.partition)(entries, goes_left, np.empty(5, dtype=np.int64)) == 2
    assert (entries >> LABEL_BITS).tolist() == [3, 1, 4, 0, 2]


@pytest.mark.parametrize(("code", "name"), [(GINI, "gini"), (ENTROPY, "entropy")])
@pytest.mark.parametrize("weights", [(5.0, 3.0, 1.0), (0.0, 2.0, 2.0), (1.0, 1e-40, 3e-40)])
def test_a_sides_loss_is_its_impurity_times_its_weight(code, name, weights):
    lead, *others = weights
    terms = sum(class_term(weight, code, np.empty(0)) for weight in others)
    expected = oracle.impurity(np.arange(3), np.array(weights), name) * sum(weights)
    loss = side_loss(lead, sum(others), terms, code, np.empty(0))
    assert loss == pytest.approx(expected, rel=1e-12, abs=0)


def test_scalar_gain_is_the_drop_in_squared_error():
    gain = exposed(criteria.scalar_gain)
    # Targets 0, 0 | 3 have mean 1 and squared error 6, and the split leaves none.
    assert gain(-2.0, 2.0, 1.0) == 6
    assert gain(1e-200, 1.0, 1e-150) == pytest.approx(1e-250, abs=0)
    assert gain(0.0, 0.0, 3.0) == 0


def test_rescaled_weights_are_shares_of_the_heaviest_row_in_the_node():
    given, weights = np.array([1e-300, 1e300, 8e100, 2e100]), np.zeros(4)
    assert exposed(criteria.rescale)(given, np.array([0, 2, 3]) << LABEL_BITS, weights) == 2
    assert weights.tolist() == [LIGHTEST, 0, 1, 0.25]


def test_classes_follow_in_order_of_falling_weight():
    following, weights = exposed(levels.next_heaviest), np.array([2.0, 5.0, 0.0, 2.0])
    assert [following(weights, last) for last in (1, 0, 3, 2)] == [0, 3, 2, 2]


@pytest.mark.parametrize("rows", [1, 17, 120, 287, 799, 5000, 28_000, 100_000])
def test_blocks_keep_equal_values_together_and_fit_their_buffer(rows):
    size = exposed(thresholds.block_size)(rows, 4)
    # One lone value and then a run just too long to join it: the most blocks there can be.
    pairs = rows // size + 1
    ranks = np.repeat(np.arange(2 * pairs), [1, size] * pairs)[:rows]
    entries, ends = ranks << RANK_SHIFT, [0]
    while ends[-1] < rows:
        ends.append(block_end(entries, ends[-1], size))
    assert all(ranks[end - 1] != ranks[end] for end in ends[1:-1])
    assert 2 * (rows // (size + 1)) <= len(ends) <= thresholds.most_blocks(rows)

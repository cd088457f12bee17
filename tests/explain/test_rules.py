import numpy as np
import pandas as pd
import pytest

from explorer.explain.rules import leaf_rules, reason, rule_of, rule_text
from explorer.number_format import percent
from tests.random_runs import chain_run, probing_rows, random_run, run_on


def texts(run):
    return [rule_text(rule) for _, rule in leaf_rules(run.tree)]


@pytest.mark.parametrize("seed", range(12))
def test_a_rule_admits_exactly_the_rows_that_pass_through_its_node(seed):
    run = random_run(seed)
    X = probing_rows(run, seed)
    leaves = run.tree.apply(X)
    for node in range(run.tree.node_count):
        admitted = np.ones(len(X), dtype=bool)
        for feature, constraint in rule_of(run.tree, node).items():
            admitted &= constraint.admits(X[:, feature])
        assert np.array_equal(admitted, run.tree.holds(node, leaves))


@pytest.mark.parametrize("seed", range(4))
def test_the_one_pass_gives_every_leaf_its_own_rule(seed):
    tree = random_run(seed).tree
    leaves = np.flatnonzero(tree.is_leaf)
    assert list(leaf_rules(tree)) == [(leaf, rule_of(tree, leaf)) for leaf in leaves]
    assert [leaf for leaf, _ in leaf_rules(tree, leaves[::2])] == leaves[::2].tolist()


def test_a_path_thousands_deep_merges_into_one_interval():
    run = chain_run(3000)
    assert run.tree.max_depth == 3000
    assert texts(run)[:2] == ["x <= 0.5", "0.5 < x <= 1.5"]
    assert texts(run)[-1] == "x > 2999.5"


@pytest.mark.parametrize(
    ("cells", "classes", "expected"),
    [
        ([1, 2, 3, 4], "aaaa", ["every row"]),
        ([1, 2, None, None], "aabb", ["x is missing", "x is not missing"]),
        ([1, 2, 5, None], "aabb", ["x <= 3.5", "x > 3.5 (or missing)"]),
        (["p", "q", "r", "s"], "abbb", ["x is not p", "x is p"]),
        (["p", "q", "r", None], "abba", ["x is not p (nor missing)", "x is p (or missing)"]),
        (["p", "q", "r", None], "abbb", ["x is not p (or is missing)", "x is p"]),
        (pd.to_datetime(["2024-03-01", "2024-03-02"]), "ab", ["x <= 2024-03-01", "x > 2024-03-01"]),
        (
            pd.to_datetime(["2024-03-01 08:00:01", "2024-03-02 08:10:00"]),
            "ab",
            ["x <= 2024-03-01 20:00", "x > 2024-03-01 20:00"],
        ),
        (
            pd.Categorical(list("vwxyz"), ordered=True),
            "aaabb",
            ["x is from v to x", "x is y or z"],
        ),
    ],
)
def test_wording(cells, classes, expected):
    assert sorted(texts(run_on(pd.DataFrame({"x": cells, "y": list(classes)})))) == expected


def test_a_reason_reads_true_beside_a_value_close_to_the_threshold():
    tree = run_on(pd.DataFrame({"x": [0, 2.004], "y": ["a", "b"]})).tree
    rule = rule_of(tree, 1)
    assert rule_text(rule) == "x <= 1"
    assert reason(rule, np.array([1.001])) == "x is 1.001 (at most 1.002)"
    assert reason(rule, np.array([np.nan])) == "x is missing (which goes with x <= 1)"


def test_a_yes_or_no_is_set_equal_to_its_column():
    run = run_on(pd.DataFrame({"black": ["no", "yes"], "y": ["a", "b"]}))
    assert texts(run) == ["black = no", "black = yes"]
    assert reason(rule_of(run.tree, 1), np.array([0.0])) == "black = no"


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [(20.91042, 20.91266, "20.912"), (20.86, 20.963081, "20.912"), (117, 118, "117.5")],
)
def test_a_long_threshold_loses_the_digits_that_part_no_rows(low, high, shown):
    assert texts(run_on(pd.DataFrame({"x": [low, high], "y": ["a", "b"]})))[0] == f"x <= {shown}"


def test_a_share_is_not_rounded_to_none_or_all():
    shares = (0, 0.001, 0.5, 0.999, 1)
    assert [percent(share) for share in shares] == ["0%", "<1%", "50%", ">99%", "100%"]

import math

import numpy as np
import pandas as pd
import pytest

from explorer.explain.arithmetic import arithmetic, impurity_of
from tests.random_runs import run_on

SIGNS = {"−": "-", "×": "*", "÷": "/", "²": "**2", "log₂": "log2", "ln": "log"}


def worked_out(working):
    for sign, python in SIGNS.items():
        working = working.replace(sign, python)
    return eval(working.replace(",", ""), {"log2": math.log2, "log": math.log})


def at_root(run, unit="bits"):
    return arithmetic(run.group(0), run.tree.holds(1, run.leaves[run.train]), unit)


def test_the_purchases_root_is_written_with_its_own_counts(run_of):
    run = run_of("purchases", test_size=0, criterion="entropy")
    first, *_, gain = at_root(run, "nats").lines
    assert first.working == "− 4/10 × ln(4/10) − 6/10 × ln(6/10)"
    assert [round(first.result, 6), round(gain.result, 6)] == [0.673012, 0.42281]
    assert round(at_root(run).lines[0].result, 6) == 0.970951


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("weight", [None, "balanced"])
def test_each_line_works_out_to_its_result(run_of, criterion, weight):
    run = run_of("penguins", criterion=criterion, class_weight=weight)
    lines = at_root(run).lines
    for line in lines:
        assert worked_out(line.working) == pytest.approx(line.result, abs=2e-3)
    assert lines[-1].result == pytest.approx(run.tree.gain[0])
    assert impurity_of(run.model.shares, criterion) == pytest.approx(run.tree.impurity)


@pytest.mark.parametrize("shift", [0, -50, 1e9])
def test_squared_error_works_out_whatever_the_targets_size(shift):
    run = run_on(pd.DataFrame({"x": [1, 2, 3, 4], "y": np.array([1, 2, 7, 9.5]) + shift}))
    for line in at_root(run).lines:
        assert worked_out(line.working) == pytest.approx(line.result, rel=2e-3)


def test_many_classes_are_cut_short():
    run = run_on(pd.DataFrame({"x": np.arange(200), "y": (np.arange(200) // 4).astype(str)}))
    assert at_root(run).lines[0].working.endswith("(4/200)² − …")

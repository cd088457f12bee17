"""Which rows test the tree."""

import numpy as np
import pandas as pd
import pytest

from explorer.problem.prepare import prepare_problem
from explorer.schema import UNSEEN, ExplorerError
from explorer.settings import Settings
from explorer.tables.read import read_table, table_from_frame

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "day": pd.Timestamp("2024") + pd.to_timedelta(RANDOM.integers(40, size=200), "D"),
        "shop": [f"s{k}" for k in RANDOM.integers(10, size=200)],
        "size": RANDOM.random(200),
        "kind": ["a"] * 140 + ["b"] * 59 + ["rare"],
    }
)


def prepare(frame=FRAME, test_table=None, **choices):
    return prepare_problem(table_from_frame(frame, "t"), Settings(**choices), test_table)


@pytest.mark.parametrize("share", [0.01, 0.3, 0.9])
def test_a_random_share_is_stratified_and_keeps_a_lone_row_for_training(share):
    for seed in range(10):
        problem = prepare(test_size=share, seed=seed)
        assert sorted([*problem.train, *problem.test]) == list(range(200))
        counts = np.bincount(problem.dataset.y[problem.test], minlength=3)
        assert counts.sum() == round(200 * share) and counts[2] == 0
        assert np.abs(counts[:2] - share * np.array([140, 59])).max() <= 1


def test_the_seed_decides():
    assert list(prepare(seed=1).test) == list(prepare(seed=1).test) != list(prepare(seed=2).test)


def test_no_test_rows_when_none_are_asked_for_or_can_be_spared():
    assert not len(prepare(test_size=0).test)
    tiny = prepare(FRAME[130:149])
    assert not len(tiny.test) and "only 19 rows" in tiny.notices[-1].text
    assert len(prepare(FRAME[130:150]).test) == 6


def test_the_latest_rows_come_after_every_training_row():
    frame = FRAME.assign(day=FRAME["day"].mask(FRAME.index < 3))
    problem = prepare(frame, holdout="latest")
    assert frame["day"][problem.train].max() < frame["day"][problem.test].min()
    assert abs(len(problem.test) - 60) <= 5 and {0, 1, 2} <= set(problem.train)
    assert np.isnan(problem.times).sum() == 3


def test_groups_stay_together_and_are_not_a_feature():
    for seed in range(10):
        problem = prepare(holdout="groups", holdout_column="shop", seed=seed)
        assert not set(FRAME["shop"][problem.train]) & set(FRAME["shop"][problem.test])
        assert abs(len(problem.test) - 60) <= 15
        assert "shop" in dict(problem.dataset.left_out) and problem.groups.max() == 9


def test_a_second_file_is_read_as_the_first():
    first = read_table(b"zip,n,note,out\n01,1,x,no\n20,2,y,yes\n20,3,x,yes\n", "first.csv")
    second = read_table(b"out,n,zip\nYES.,5,20\nmaybe,6,33\n,7,20\n", "second.csv")
    problem = prepare_problem(first, Settings(holdout="file", features=("zip", "n")), second)
    data = problem.dataset
    assert (list(problem.train), list(problem.test)) == ([0, 1, 2], [3, 4])
    assert [data.target.levels[k] for k in data.y] == ["no", "yes", "yes", "yes", "maybe"]
    assert data.X[3:].tolist() == [[1, 5], [UNSEEN, 6]]
    assert list(data.table.frame["zip"][data.rows]) == ["01", "20", "20", "20", "33"]
    with pytest.raises(ExplorerError, match=r'second.csv lacks 1 column.*"note"'):
        prepare_problem(first, Settings(holdout="file"), second)


def test_a_second_table_may_be_in_memory():
    problem = prepare(FRAME[::2], table_from_frame(FRAME[1::2], "second"), holdout="file")
    assert list(problem.dataset.X[problem.test, 2]) == list(FRAME["size"][1::2])


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"holdout": "groups"}, "Choose the holdout column"),
        ({"holdout": "latest", "holdout_column": "shop"}, "neither dates nor numbers"),
        ({"holdout": "latest", "holdout_column": "one"}, "two different values"),
        ({"holdout": "groups", "holdout_column": "one"}, "only one group"),
        ({"holdout": "file"}, "file of test rows"),
    ],
)
def test_a_holdout_that_cannot_work_gets_a_message(choices, message):
    with pytest.raises(ExplorerError, match=message):
        prepare(FRAME.assign(one=1), **choices)

import io

import numpy as np
import pandas as pd
import pytest

from explorer.cart.force import force
from explorer.explain.candidate_table import candidate_table, download_limit
from explorer.explain.candidates import MOST_STOPS, sweep
from explorer.explain.edits import edit_for
from explorer.explain.ranking import contest, rank
from explorer.explain.wording import question
from explorer.exports.spreadsheet import to_csv
from tests.cart import oracle
from tests.random_runs import random_run, run_on

AGE = [0.100149, 0.223144, 0.38593, 0.177741, 0.086305, 0.291103, 0.194976, 0.118494, 0.054746]
INCOME = [0.100149, 0.223144, 0.38593, 0.177741, 0.42281, 0.291103, 0.194976, 0.118494, 0.054746]


def brute_gain(node_rows, left):
    weights = np.ones(len(left)) if node_rows.weights is None else node_rows.row_weights
    return oracle.gain(left, node_rows.y, weights, node_rows.criterion)


def test_the_purchases_table_is_the_worked_example(run_of):
    root = run_of("purchases", test_size=0, criterion="entropy").group(0)
    table = pd.read_csv(io.BytesIO(to_csv(candidate_table(root, unit="nats"))))
    assert table["gain in entropy (nats)"].round(6).tolist() == AGE + INCOME
    assert table["last yes"].tolist()[:9] == [22, 24, 28, 33, 35, 38, 42, 45, 55]
    assert table.loc[13, ["feature", "threshold", "rows yes"]].tolist() == ["income", 67500, 5]


@pytest.mark.parametrize("seed", range(16))
def test_the_ranking_starts_with_the_trees_own_split(seed):
    run = random_run(seed, rows=60, min_samples_leaf=1 + seed % 3 * 2)
    for node in run.tree.splits[:4]:
        ranking = rank(run.group(node))
        assert ranking.winner.condition == run.tree.condition(node)
        gains = [split.gain for split in ranking.splits]
        assert gains == pytest.approx(sorted(gains, reverse=True))


@pytest.mark.parametrize("seed", range(8))
def test_every_candidate_asked_as_an_edit_gains_what_its_curve_says(seed):
    run = random_run(seed, rows=40, min_samples_leaf=1 + seed % 3 * 2)
    node_rows = run.group(seed % 2)
    ranking = rank(node_rows)
    for feature in range(len(run.tree.columns)):
        first = sweep(node_rows, feature)
        best = ranking.of(feature)
        if best.condition and "missing" not in question(best.condition):
            assert first.gain[first.peaks[0]] == pytest.approx(best.gain, abs=1e-12)
        for line in [first, first.other_side()][: 1 + bool(first.missing)]:
            for i in range(len(line)):
                left = node_rows.goes_left(force(node_rows, edit_for("", line.condition(i))))
                assert line.gain[i] == pytest.approx(brute_gain(node_rows, left), abs=1e-12)
                assert line.rows_left[i] == left.sum()
                assert line.locate(left) == i


@pytest.mark.parametrize("seed", range(8))
def test_the_table_lists_every_split_that_brute_force_finds(seed):
    run = random_run(seed, rows=30)
    node_rows = run.group(0)
    table = candidate_table(node_rows)
    assert len(pd.read_csv(io.BytesIO(to_csv(table)))) == len(table)
    for feature, column in enumerate(run.tree.columns):
        masks = oracle.partitions(node_rows.values(feature), column)
        distinct = {(mask ^ mask[0]).tobytes(): mask for mask in masks}
        expected = sorted(brute_gain(node_rows, mask) for mask in distinct.values())
        listed = table[table["feature"] == column.name].iloc[:, -2]
        assert sorted(listed) == pytest.approx(expected, abs=1e-12)


def test_any_choice_of_categories_lies_on_a_sweep():
    frame = pd.DataFrame({"kind": list("aabbccddee"), "y": list("xxyyzzxyxz")})
    node_rows = run_on(frame).group(0)
    left = frame["kind"].isin(["b", "e"]).to_numpy()
    line = sweep(node_rows, 0, left)
    assert question(line.condition(line.locate(left))) == "kind is b or e"


def test_thinning_keeps_a_narrow_peak_and_the_download_keeps_everything():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=20_000, sigma=3)
    run = run_on(pd.DataFrame({"x": x, "y": rng.choice(["a", "b"], len(x))}), max_depth=1)
    line = sweep(run.group(0), 0)
    stops = line.stops(keep=777)
    assert len(stops) <= MOST_STOPS + 4
    assert 777 in stops
    assert line.condition(stops[line.gain[stops].argmax()]) == run.tree.condition(0)
    assert len(candidate_table(run.group(0))) == len(x) - 1


def test_many_levels_are_listed_as_cuts_that_hold_the_winner():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"town": rng.integers(0, 40, 500).astype(str), "y": rng.random(500)})
    run = run_on(frame, max_depth=1)
    table = candidate_table(run.group(0))
    assert len(table) == 39
    assert table.iloc[:, -2].max() == pytest.approx(run.tree.gain[0])


def test_ties_and_near_ties_are_called_out(run_of):
    assert "It is a tie: petal width" in contest(rank(run_of("iris", test_size=0).group(0)))
    y = np.arange(400) < 200
    flipped = y ^ (np.arange(400) == 0)
    frame = pd.DataFrame({"close": flipped * 1.0, "exact": y * 1.0, "y": y.astype(str)})
    ranking = rank(run_on(frame).group(0))
    assert [ranking.standing(0), ranking.standing(1)] == ["best", "near tie"]
    assert "near tie: close <= 0.5" in contest(ranking)


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_table_keeps_each_features_best_allowed_candidates(seed):
    node_rows = random_run(seed, min_samples_leaf=5).group(0)
    whole, cut = candidate_table(node_rows), candidate_table(node_rows, most=3)
    gain = whole.columns[-2]
    for feature, rows in whole.groupby("feature"):
        best = rows.sort_values(["allowed", gain], ascending=False)[gain][:3]
        assert sorted(cut[cut["feature"] == feature][gain]) == sorted(best)


@pytest.mark.parametrize("room", [40, 900, 20_000])
def test_the_download_is_whole_unless_it_has_a_limit(monkeypatch, room):
    monkeypatch.setattr("explorer.explain.candidate_table.MOST_DOWNLOADED", room)
    node_rows = random_run(0).group(0)
    most = download_limit(node_rows)
    assert (most is None) == (room == 20_000)
    assert len(candidate_table(node_rows, most=most)) <= room

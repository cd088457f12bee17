"""The target, the features and the guards around them."""

import numpy as np
import pandas as pd
import pytest

from explorer.problem import guards
from explorer.problem.prepare import prepare_problem
from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.read import table_from_frame

ROWS = 1000


def prepare(columns, **choices):
    return prepare_problem(table_from_frame(pd.DataFrame(columns), "t"), Settings(**choices))


def noise(rows=ROWS, seed=0):
    return dict(zip("abc", np.random.default_rng(seed).normal(size=(3, rows)), strict=True))


def coin(rows=ROWS, chance=0.5, seed=1):
    return np.where(np.random.default_rng(seed).random(rows) < chance, "yes", "no")


def features(problem):
    return [column.name for column in problem.dataset.features]


def topics(problem):
    return [notice.topic for notice in problem.notices]


@pytest.mark.parametrize(
    ("names", "target"),
    [
        (["a", "b", "c"], "c"),
        (["Survived", "class", "alone"], "Survived"),
        (["class", "a", "label"], "label"),
        (["class", "a", "price"], "price"),
        (["x", "y", "colour"], "colour"),
        (["y", "a", "b"], "y"),
    ],
)
def test_the_target_is_a_well_known_name_or_the_last_column(names, target):
    columns = {name: coin(40, seed=j) for j, name in enumerate(names)}
    assert prepare(columns).dataset.target.name == target


def test_the_guess_passes_over_ids_dates_and_empty_columns():
    last = {"id": range(ROWS), "day": pd.date_range("2020", periods=ROWS), "note": [None] * ROWS}
    assert prepare({**noise(), "left": coin(), **last}).dataset.target.name == "left"


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([0.0, 1.0, 1.0], ("0", "1")),
        ([1, 1, 2, 2, 3], ("1", "2", "3")),
        ([10, -1, 2] * 4, ("-1", "2", "10")),
        ([100, 200, 200, 350, 400], ()),
        ([0.5, 1.5, 2.5] * 9, ()),
        (list(range(20)) * 3, ()),
    ],
)
def test_a_few_whole_numbers_are_classes(y, classes):
    data = prepare({"x": range(len(y)), "out": y}).dataset
    assert data.target.levels == classes
    assert data.task == ("classification" if classes else "regression")
    assert [float(classes[k]) if classes else k for k in data.y] == y


def test_rows_without_a_finite_target_are_left_out_and_counted():
    problem = prepare({"x": [1, 2, 3, 4, 5], "out": [0.5, np.nan, np.inf, 1.5, 2.7]})
    assert list(problem.dataset.rows) == [0, 3, 4] and list(problem.dataset.X[:, 0]) == [1, 4, 5]
    assert topics(problem).count("no-target") == 2


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"target": "z"}, 'no column "z". It has "a", "b"'),
        ({"features": ("a", "z")}, 'no column "z"'),
        ({"features": ("left",)}, "at least one feature"),
        ({"target": "name"}, "1,000 different values"),
        ({"target": "a", "task": "classification"}, "Choose regression"),
        ({"target": "left", "task": "regression"}, "Regression needs numbers"),
        ({"target": "day"}, "holds dates"),
    ],
)
def test_an_impossible_choice_gets_a_message(choices, message):
    names, days = [f"p{i}" for i in range(ROWS)], pd.date_range("2020", periods=ROWS)
    with pytest.raises(ExplorerError, match=message):
        prepare({**noise(), "name": names, "day": days, "left": coin()}, **choices)


def test_no_usable_feature_gets_a_message():
    with pytest.raises(ExplorerError, match=r'No column is left.*"id" \(looks like an ID\)'):
        prepare({"id": range(ROWS), "left": coin()})
    with pytest.raises(ExplorerError, match="only one column"):
        prepare({"left": coin()})


def test_ids_and_free_text_are_left_out_unless_chosen():
    random = np.random.default_rng(0)
    columns = {
        "instant": range(1, ROWS + 1),
        "CustomerId": random.integers(300, size=ROWS),
        "ref": [f"R-{i}" for i in range(ROWS)],
        "paid": random.permutation(ROWS),
        "store_id": random.integers(5, size=ROWS),
        "left": coin(),
    }
    problem = prepare(columns)
    assert features(problem) == ["paid", "store_id"]
    assert [name for name, _ in problem.dataset.left_out] == ["instant", "CustomerId", "ref"]
    assert '"CustomerId"' in problem.notices[0].text
    chosen = prepare(columns, features=("paid", "ref"))
    assert features(chosen) == ["ref", "paid"] and topics(chosen) == ["many-levels"]


@pytest.mark.parametrize("regression", [False, True])
def test_a_many_level_category_must_predict_to_stay(regression):
    for seed in range(5):
        random = np.random.default_rng(seed)
        useful, useless = random.integers(50, size=(2, 2000))
        y = useful % 2 + random.normal(size=2000)
        columns = {"town": [f"t{k}" for k in useful], "state": [f"s{k}" for k in useless]}
        problem = prepare({**columns, "out": y if regression else y > 0.5}, seed=seed)
        assert features(problem) == ["town"]
        assert problem.dataset.left_out == (("state", guards.NOISY),)


def test_features_are_judged_without_the_test_rows():
    levels = np.random.default_rng(0).integers(40, size=ROWS)
    late = np.arange(ROWS) >= 300
    y = np.where(late, levels % 2 == 0, coin() == "yes")
    columns = {"t": range(ROWS), "town": [f"t{k}" for k in levels], "out": y}
    assert "town" in features(prepare(columns, test_size=0))
    early = prepare(columns, holdout="latest", holdout_column="t", test_size=0.7)
    assert "town" not in features(early)


@pytest.mark.parametrize("classes", [0, 3])
def test_the_leave_one_out_score_equals_brute_force(classes):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=60) if classes else random.normal(size=60)
    data, codes = prepare({"x": range(60), "out": y}).dataset, random.integers(25, size=60)
    spread = np.eye(classes)[y] if classes else y[:, None]
    spread = spread - spread.mean(axis=0)
    errors = 0
    for i, code in enumerate(codes):
        others = spread[(codes == code) & (np.arange(60) != i)]
        errors += ((spread[i] - others.sum(axis=0) / (len(others) + 1)) ** 2).sum()
    assert guards.variance_explained(codes, data.y, data)[1] == pytest.approx(
        1 - errors / (spread**2).sum()
    )


def test_a_copy_of_the_target_is_left_out_and_can_be_put_back():
    columns = {**noise(), "gone": coin() == "yes", "left": coin()}
    assert features(prepare(columns)) == ["a", "b", "c"]
    chosen = prepare(columns, features=("a", "gone"))
    assert features(chosen) == ["a", "gone"] and chosen.notices[0].topic == "leak"


def with_giveaway(how, rows=ROWS):
    y, size = coin(rows, chance=0.3), np.random.default_rng(2).random(rows)
    leak = {
        "threshold": size + (y == "yes"),
        "missing": np.where(y == "yes", size, np.nan),
        "reason": np.where(y == "yes", np.where(size < 0.5, "price", "moved"), "stayed"),
        "blank reason": np.where(y == "yes", np.where(size < 0.5, "price", "moved"), None),
        "stray blanks": np.where((y == "yes") ^ (np.arange(rows) % 400 == 7), size, np.nan),
        "last day": np.where(y == "yes", size, 0.5),
        "odour": np.array(["foul", "fishy", "anise", "none"])[2 * (y == "no") + (size < 0.5)],
        "scaled": 1.2 * size,
        "falling": -np.log(size),
        "nearly": size + ((y == "yes") ^ (np.arange(rows) % 400 == 7)),
    }[how]
    return {**noise(rows), "leak": leak, "out": size if how in ("scaled", "falling") else y}


@pytest.mark.parametrize(
    "how",
    [
        "threshold",
        "missing",
        "scaled",
        "falling",
        "reason",
        "blank reason",
        "stray blanks",
        "last day",
    ],
)
def test_a_column_that_gives_the_target_is_left_out_and_can_be_put_back(how):
    problem = prepare(with_giveaway(how))
    assert features(problem) == ["a", "b", "c"]
    assert problem.notices[0].topic == "leak" and problem.notices[0].columns == ("leak",)
    assert "leak" in features(prepare(with_giveaway(how), all_but=()))


@pytest.mark.parametrize(("how", "rows"), [("odour", ROWS), ("nearly", ROWS), ("threshold", 150)])
def test_other_giveaways_are_kept_and_pointed_out(how, rows):
    problem = prepare(with_giveaway(how, rows))
    assert "leak" in features(problem)
    assert problem.notices[0].topic == "leak" and '"leak"' in problem.notices[0].text


def test_a_near_copy_is_pointed_out_if_it_is_named_like_the_target():
    price, error = np.random.default_rng(3).normal(size=(2, ROWS))
    for name, expected in (("rprice", ["leak"]), ("carats", [])):
        assert topics(prepare({**noise(), name: price + error / 5, "price": price})) == expected


def test_a_strong_feature_or_a_tiny_table_is_no_giveaway():
    y = coin()
    strong = np.where(np.arange(ROWS) % 20, y, coin(seed=5))
    assert "leak" not in topics(prepare({**noise(), "strong": strong, "left": y}))
    tiny = prepare({**noise(12), "same": y[:12], "left": y[:12]})
    assert "same" in features(tiny) and "leak" not in topics(tiny)


def test_duplicates_shared_with_training_are_counted():
    frame = pd.DataFrame({**noise(200), "left": coin(200)})
    assert "duplicates" not in topics(prepare(frame))
    problem = prepare(pd.concat([frame, frame]))
    shared = np.isin(problem.test % 200, problem.train % 200).sum()
    assert problem.notices[0].warning and problem.notices[0].text.startswith(f"{shared} of the 120")


def test_different_cases_that_look_alike_get_no_warning():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": random.integers(18, 70, 400), "class": random.integers(3, size=400)}
    )
    (notice,) = prepare(frame.assign(left=coin(400))).notices
    assert notice.topic == "duplicates" and not notice.warning


def test_a_poll_in_which_many_answer_alike_gets_no_warning():
    answers = pd.DataFrame(np.random.default_rng(0).random((400, 8)) < 0.3).add_prefix("q")
    problem = prepare(answers.assign(left=answers.sum(axis=1) > 2), target="left")
    (notice,) = problem.notices
    assert notice.topic == "duplicates" and not notice.warning


def test_imbalance_is_pointed_out():
    assert topics(prepare({**noise(), "left": coin(chance=0.05)})) == ["imbalance"]
    assert topics(prepare({**noise(), "left": coin(chance=0.4)})) == []


def test_all_but_is_another_way_to_choose_the_features():
    columns = {"row id": np.arange(ROWS), **noise(), "y": coin()}
    assert features(prepare(columns, all_but=("B",))) == ["row id", "a", "c"]
    assert features(prepare(columns, all_but=("b",), features=("b",))) == ["b"]
    with pytest.raises(ExplorerError, match="no column"):
        prepare(columns, all_but=("d",))


def test_the_parts_of_a_date_are_not_guessed_to_be_the_target(run_of):
    days = pd.date_range("2023-11-01", periods=90)
    sales = {"cost": np.arange(90) % 7, "profit": np.arange(90) % 13 * 1.5}
    parts = {"Month Name": days.month_name(), "Year": days.year}
    assert run_of(pd.DataFrame(sales | {"Date": days} | parts)).model.target.name == "profit"
    assert run_of(pd.DataFrame(sales | parts)).model.target.name == "profit"

"""Public tables read as their notes say."""

import json

import pytest

from explorer.explain.wording import question
from explorer.problem.prepare import prepare_problem
from explorer.settings import Settings
from explorer.tables.read import read_table


def read(path):
    return read_table(path.read_bytes(), path.name)


@pytest.mark.slow
def test_every_file_reads_as_expected(shared_data):
    for facts in json.loads((shared_data / "expected.json").read_text(encoding="utf-8")):
        table, file = read(shared_data / facts["file"]), facts["file"]
        assert table.frame.shape == (facts["rows"], facts["columns"]), file
        assert (table.reading.header_row == 0) == (facts["target"] is None), file
        kinds = {column.name: column.kind for column in table.columns}
        assert all(kinds[name] == "number" for name in facts["numbers"]), file
        assert all(kinds[name] == "category" for name in facts["categories"]), file
        assert {name: table.missing[name] for name in facts["missing"]} == facts["missing"], file
        problem = prepare_problem(table, Settings(target=facts["target"]))
        assert bool(len(problem.test)) == (facts["rows"] >= 20), file


@pytest.mark.parametrize(
    ("file", "numbers", "missing"),
    [
        ("wifi_localization.txt", range(1, 9), {}),
        ("wild/adult.test", [1, 3, 5, 11, 12, 13], {2: 19, 7: 19, 14: 5}),
        ("wild/agaricus-lepiota.data", [], {12: 97}),
        ("wild/auto-mpg.data", range(1, 9), {4: 6}),
        ("wild/diagnosis.data", [1], {}),
    ],
)
def test_files_without_names(shared_data, file, numbers, missing):
    table = read(shared_data / file)
    assert [j for j, c in enumerate(table.columns, 1) if c.kind == "number"] == list(numbers)
    assert {j: n for j, n in enumerate(table.missing.values(), 1) if n} == missing


def test_awkward_cells(shared_data):
    money = read(shared_data / "wild/Financials.csv").frame
    assert 453_375 in money["Gross Sales"].to_numpy() and money["Profit"].min() < 0
    assert (money["Gross Sales"] - money["Discounts"] - money["Sales"]).abs().max() < 0.02
    air = read(shared_data / "wild/AirQualityUCI.csv").frame
    assert air["CO(GT)"][0] == 2.6 and str(air["Date"][0].date()) == "2004-03-10"
    votes = read(shared_data / "wild/special-elections.csv").frame
    assert str(votes["Date"][0].date()) == "2018-03-27"
    assert list(votes.iloc[1, 3:]) == [62_283, 0.351, -0.03, 0.22]
    assert read(shared_data / "wild/UNSD-en.csv").frame["M49 Code"][0] == "012"


def test_small_cases_keep_every_feature_and_predict_the_last_column(shared_data):
    paths = [path for path in (shared_data / "cases").iterdir() if path.suffix != ".md"]
    assert paths
    for path in paths:
        table = read(path)
        data = prepare_problem(table, Settings(test_size=0)).dataset
        assert [c.name for c in (*data.features, data.target)] == list(table.frame), path.name
        assert data.task == "classification", path.name


def test_titanic_predicts_survival_without_the_giveaway(shared_data):
    problem = prepare_problem(read(shared_data / "wild/titanic.csv"), Settings())
    assert problem.dataset.target.name == "survived"
    assert [name for name, _ in problem.dataset.left_out] == ["alive"]
    assert problem.notices[0].topic == "leak" and '"alive"' in problem.notices[0].text


def test_play_tennis_is_learnt_from_all_its_rows(shared_data, run_of):
    run = run_of(shared_data / "wild/play_tennis.csv")
    assert run.train_counts[:2].tolist() == [[5, 9], [0, 4]]
    assert question(run.tree.condition(0)) == "outlook is overcast"

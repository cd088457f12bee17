"""Ranking the columns that may be the target."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine

from explorer.problem.targets import WEIGHTS, gather_evidence, is_guessed, likely_targets
from explorer.settings import Settings
from explorer.tables.read import read_table, table_from_frame
from explorer.tables.samples import SAMPLES, load_sample

ROWS = 300


def table_of(columns, name="t"):
    return table_from_frame(pd.DataFrame(columns), name)


def column(kind, seed):
    random = np.random.default_rng(seed)
    if kind == "number":
        return random.normal(size=ROWS)
    return random.choice(["a", "b", "c"] if kind == "category" else [0, 1], ROWS)


@pytest.mark.parametrize(
    "kinds",
    [
        {"left": "flag", "salary": "category", "hours": "number"},
        {"is_fraud": "flag", "churn score": "number", "job": "category"},
        {"SalePrice": "number", "garage": "flag", "area": "number"},
        {"DEATH_EVENT": "flag", "age": "number", "platelets": "number"},
        {"Churn": "flag", "Predicted churn": "flag", "tenure": "number"},
    ],
)
def test_a_telling_name_wins_in_any_column_order(kinds):
    columns = {name: column(kind, seed) for seed, (name, kind) in enumerate(kinds.items())}
    for order in permutations(columns):
        assert likely_targets(table_of({n: columns[n] for n in order}))[0] == next(iter(kinds))


@pytest.mark.parametrize("name", ["species", "Diagnosis"])
def test_a_name_for_classes_counts_however_many_there_are(name):
    classes = np.random.default_rng(0).choice([f"kind {k}" for k in range(25)], ROWS)
    measures = {f"m{k}": column("number", k) for k in range(6)}
    assert likely_targets(table_of({name: classes} | measures))[0] == name


def test_the_column_that_the_others_explain_wins_when_names_say_nothing():
    columns = {name: column("number", seed) for seed, name in enumerate("abcde")}
    columns["c"] = columns["c"] / 2 + sum(columns[name] for name in "abde")
    ranked = likely_targets(table_of({"age": column("number", 8), **columns, "sex": [0, 1] * 150}))
    assert ranked[0] == "c"


def test_a_name_outside_a_numbered_series_is_the_target():
    series = {f"F{k}": column("number", k) for k in range(1, 8)}
    assert likely_targets(table_of({"RMSD": column("number", 0)} | series))[0] == "RMSD"


def test_dependents_are_no_dependent_variable():
    columns = {"Dependents": column("flag", 0), "tenure": column("number", 1)}
    assert likely_targets(table_of(columns | {"Response": column("flag", 2)}))[0] == "Response"


def test_the_file_name_points_to_its_column():
    columns = {name: column("number", seed) for seed, name in enumerate(["ab", "algae", "cd"])}
    assert likely_targets(table_of(columns))[0] != "algae"
    assert likely_targets(table_of(columns, "algae_2020.csv"))[0] == "algae"


def test_the_factors_of_a_balanced_design_are_passed_over():
    factors = {"p": np.repeat(list("abc"), 100), "q": np.tile(list("uv"), 150)}
    columns = {**factors, "girth": column("number", 0), "block": np.tile(range(5), 60)}
    assert likely_targets(table_of(columns))[0] == "girth"


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_digits])
def test_a_file_with_no_header_has_its_classes_last(load):
    text = load(as_frame=True).frame.to_csv(index=False, header=False)
    table = read_table(text.encode(), "uci.data")
    assert likely_targets(table)[0] == table.columns[-1].name


def test_every_piece_of_evidence_has_a_weight():
    found = gather_evidence(table_of({"a": column("number", 0), "b": column("flag", 1)}))
    assert found["a"].keys() == WEIGHTS.keys()


def test_a_mostly_blank_last_column_is_passed_over():
    remarks = np.where(np.arange(ROWS) % 8, None, column("category", 0))
    columns = {"a": column("number", 1), "b": column("flag", 2), "extra": remarks}
    assert likely_targets(table_of(columns)) == ("b", "a", "extra")


def test_a_declared_target_beats_any_name():
    table = table_of({"a": column("flag", 0), "b": column("number", 1), "target": [0, 1] * 150})
    declared = replace(table, reading=replace(table.reading, target="b"))
    assert is_guessed(table) and not is_guessed(declared)
    assert likely_targets(declared) == ("b", "target", "a")


@pytest.mark.parametrize("key", SAMPLES)
def test_a_sample_keeps_its_target(key):
    table = load_sample(Settings(dataset=key))
    assert likely_targets(table)[0] == table.columns[-1].name and not is_guessed(table)


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("first-tree/target-default.csv", "default"),
        ("first-tree/target-left.csv", "left"),
        ("first-tree/target-price.csv", "Price"),
        ("first-tree/notes-last.csv", "Returned"),
        ("first-tree/product-codes.csv", "sales"),
        ("../wild/student-mat.csv", "G3"),
        ("../wild/bank-additional.csv", "y"),
        ("../wild/adult.test", "column 15"),
        ("../wild/agaricus-lepiota.data", "column 1"),
        ("../wild/islr-heart.csv", "AHD"),
        ("../wild/Sleep_health_and_lifestyle_dataset.csv", "Sleep Disorder"),
        ("reading/key-beside-table.xlsx", "Won"),
    ],
)
def test_known_files(shared_data, file, target):
    path = shared_data / "faults" / file
    assert likely_targets(read_table(path.read_bytes(), path.name))[0] == target

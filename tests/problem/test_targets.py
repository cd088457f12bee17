"""Ranking the columns that may be the target."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from explorer.problem.targets import is_guessed, likely_targets
from explorer.settings import Settings
from explorer.tables.read import read_table, table_from_frame
from explorer.tables.samples import SAMPLES, load_sample

ROWS = 300


def table_of(columns):
    return table_from_frame(pd.DataFrame(columns), "t")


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


def test_the_column_that_the_others_explain_wins_when_names_say_nothing():
    columns = {name: column("number", seed) for seed, name in enumerate("abcde")}
    columns["c"] = columns["c"] / 2 + sum(columns[name] for name in "abde")
    ranked = likely_targets(table_of({"age": column("number", 8), **columns, "sex": [0, 1] * 150}))
    assert ranked[0] == "c"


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
        ("reading/key-beside-table.xlsx", "Won"),
    ],
)
def test_known_files(shared_data, file, target):
    path = shared_data / "faults" / file
    assert likely_targets(read_table(path.read_bytes(), path.name))[0] == target

"""Telling IDs from measurements."""

import numpy as np
import pandas as pd
import pytest

from explorer.problem.identifiers import is_identifier
from explorer.tables.read import table_from_frame


def drawn(rows, low, high, repeats=False):
    return low + np.random.default_rng(0).choice(high - low, rows, replace=repeats)


def judged(name, values):
    others = np.random.default_rng(1).normal(size=(2, len(values)))
    table = table_from_frame(pd.DataFrame({name: values, "a": others[0], "b": others[1]}), "t")
    return is_identifier(table, table.columns[0])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("EmployeeNumber", drawn(12, 1, 90)),
        ("CLIENTNUM", drawn(500, 7 * 10**8, 8 * 10**8)),
        ("Order #", drawn(300, 1000, 1100, repeats=True)),
        ("Policy Number", drawn(60, 100, 10**6)),
        ("Voucher no", np.sort(drawn(40, 1, 900))),
        ("pid", drawn(50, 1, 2000)),
        ("nummer", drawn(600, 1, 1800)),
        ("lfd", np.arange(1, 18)),
        ("bib_num", np.r_[drawn(600, 1, 900), drawn(8, 1, 900)]),
        ("schid", drawn(300, 1, 90, repeats=True)),
        ("district", np.sort(drawn(300, 100, 160, repeats=True))),
        ("ferkel", np.repeat(np.arange(1, 41), 5)),
        ("fi", np.tile(np.arange(1, 41), 5)),
        ("hh", np.sort(drawn(900, 1, 150, repeats=True))),
        ("village", drawn(400, 1, 60, repeats=True)),
        ("clinic", drawn(40, 1000, 90000)),
        ("Obs.", np.arange(1, 7)),
        ("Primary key", drawn(80, 100, 10**7)),
        ("shopper_id_x", drawn(300, 100, 10**7)),
    ],
)
def test_an_id_is_known_by_its_name_or_its_values(name, values):
    assert judged(name, values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("inhabitants", np.sort(drawn(200, 1000, 10**7))),
        ("mileage", drawn(5000, 0, 10**6, repeats=True)),
        ("Reynolds number", drawn(100, 500, 10**6)),
        ("Number of orders", drawn(40, 1, 5000)),
        ("clicks_num", drawn(500, 0, 5000, repeats=True)),
        ("lipid", drawn(30, 100, 400)),
        ("Year", np.arange(1950, 2020)),
        ("dose", np.arange(1, 61)),
        ("dose", np.repeat(np.arange(1, 41), 5)),
        ("Laufzeit", np.sort(drawn(300, 1, 60, repeats=True))),
        ("hr", np.tile(np.arange(1, 25), 9)),
        ("city", drawn(300, 10, 50, repeats=True)),
        ("LOAN", 100 * np.sort(drawn(300, 10, 500, repeats=True))),
        ("Store number", drawn(300, 1, 9, repeats=True)),
    ],
)
def test_a_measurement_or_a_small_group_is_no_id(name, values):
    assert not judged(name, values)


def test_a_sorted_number_is_an_id_if_another_column_describes_its_groups():
    keys = np.sort(drawn(300, 100, 160, repeats=True))

    def beside(other):
        table = table_from_frame(pd.DataFrame({"hof": keys, "other": other}), "t")
        return is_identifier(table, table.columns[0])

    assert beside(np.random.default_rng(0).normal(size=160)[keys])
    assert not beside(keys // 5)


def test_a_number_by_which_other_columns_were_looked_up_is_an_id():
    model = drawn(2000, 1, 150, repeats=True)
    for seats, is_id in ((model % 7, True), (model // 20, False)):
        frame = pd.DataFrame({"variant": model, "doors": model % 3, "seats": seats})
        table = table_from_frame(frame, "t")
        assert is_identifier(table, table.columns[0]) == is_id

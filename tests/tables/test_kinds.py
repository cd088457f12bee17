"""A column's cells mean what their owner meant."""

import csv
import io
import math

import pandas as pd
import pytest

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.profile import profile
from explorer.tables.read import read_table


def read(cells, separator=",", name="v", beside=None, **choices):
    """One column, between two others."""
    text = io.StringIO()
    rows = [(i + 1, cell, beside or "a") for i, cell in enumerate(cells)]
    csv.writer(text, delimiter=separator).writerows([("n", name, "other"), *rows])
    return read_table(text.getvalue().encode(), "t.csv", Settings(**choices))


def values(table):
    return [None if pd.isna(cell) else cell for cell in table.frame.iloc[:, 1]]


def topics(table):
    return [notice.topic for notice in table.notices]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12,000", "7"], [1234.5, 12000, 7]),
        (["1.234,5", "12.000", "0,5"], [1234.5, 12000, 0.5]),
        (["1 234,5", "12\u202f000", "1'000"], [1234.5, 12000, 1000]),
        (
            ["$4,53,375.00", " $-  ", "$(12.50)", "($3)", "-$4", "$-5"],
            [453375, 0, -12.5, -3, -4, -5],
        ),
        (["12,50 €", "3 €", "-0,5 €"], [12.5, 3, -0.5]),
        (["USD 5", "USD 7.25", "9"], [5, 7.25, 9]),
        (["Rs. 500", "Rs. 1,200.50"], [500, 1200.5]),
        (["5 EUR", "7.5 EUR"], [5, 7.5]),
        (["42.1%", "-3%", "7 %", ".5%"], [0.421, -0.03, 0.07, 0.005]),
        (["3 kg", "4.5kg", "6 KG"], [3, 4.5, 6]),
        (["30 m2", "45 m2"], [30, 45]),
        (["30m2", "45m2"], [30, 45]),
        (["1 year", "2 years"], [1, 2]),
        (["−5", "5-", "(5)", "+5", "１２"], [-5, -5, -5, 5, 12]),
        (["1e3", "2.5E-2", "3504.", ".5"], [1000, 0.025, 3504, 0.5]),
        (["1,5E+03", "2,5"], [1500, 2.5]),
        (["inf", "-Infinity", "1"], [math.inf, -math.inf, 1]),
        (["inf", "-inf", "1,5"], [math.inf, -math.inf, 1.5]),
        (["1,5", "2.5", "3,25"], [1.5, 2.5, 3.25]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1", "?", "NA", "N/A", "#N/A", "", "None", "-", "#DIV/0!", "2"], [1, *[None] * 8, 2]),
    ],
)
def test_numbers(cells, expected):
    table = read(cells)
    assert values(table) == expected
    assert not table.notices


def test_a_doubtful_mark_follows_the_rest_of_the_file():
    assert values(read(["1.234", "2.500"], ";", beside="0,5")) == [1234, 2500]
    assert values(read(["1,234", "2,500"], "\t", beside="0,5")) == [1.234, 2.5]
    assert values(read(["1,234", "2,500"], ";", beside="0.5")) == [1234, 2500]


@pytest.mark.parametrize(
    ("cell", "separator", "guess"),
    [("1,234", ",", 1234), ("1,234", ";", 1.234), ("1.234", ";", 1.234)],
)
def test_a_doubtful_mark_with_no_hint_is_named(cell, separator, guess):
    table = read([cell, "7"], separator)
    assert values(table) == [guess, 7]
    assert topics(table) == ["decimal"] and cell in table.notices[0].text
    told = read([cell, "7"], separator, decimal="comma")
    assert values(told)[0] == (1.234 if "," in cell else 1234) and not told.notices


@pytest.mark.parametrize("stray", ["unknown", "about 5", "3 million", "<5", "1.2.3"])
def test_a_stray_among_numbers_is_missing_and_quoted(stray):
    table = read(["1", "2", stray, "4.5"])
    assert values(table) == [1, 2, None, 4.5]
    assert f'"{stray}" on line 4' in table.notices[0].text


def test_another_unit_is_not_taken_for_the_usual_one():
    table = read(["3 kg", "4 kg", "9 lb", "5 kg"])
    assert values(table) == [3, 4, None, 5] and topics(table) == ["stray"]


@pytest.mark.parametrize(
    "cells",
    [
        ["01234", "90210", "00501"],
        ["0", "1", "2", "3+"] * 3 + ["0", "1"] * 40,
        ["2", "3", "4", "5more"],
        ["126/83", "120/80"],
        ["10th", "11th", "9th"],
        ["1A", "2A", "3A"],
        ["10-19", "20-29", "30-39"],
        ["1.2.10", "1.3.11", "2.1.12"],
        ["None", "Insomnia", "None"],
        ["NA", "DE", "FR"],
        ["NA", "EMEA", "APAC"],
        ["Na", "K", "Cl"],
        ["+", "-", "+"],
        ["AA", "Aa", "aa"],
        ["a", "A", "b", "B"],
        ["May", "June", "July"],
        ["12345678901234567890", "12345678901234567891"],
    ],
)
def test_these_stay_categories_as_written(cells):
    table = read(cells * 2)
    assert table.columns[1].kind == "category"
    assert values(table) == cells * 2


@pytest.mark.parametrize("others", [["fixed", "normal"], ["YES", "NO"], ["M", "F"], ["WM", "WW"]])
def test_na_is_missing_among_words(others):
    assert values(read([*others, "NA", "?"])) == [*others, None, None]


def test_variants_of_one_level_are_merged_and_reported():
    table = read(["Yes", "yes ", "YES", "Yes", "no", "No.", "no", "cafe\u0301", "café"])
    assert table.columns[1].levels == ("café", "no", "Yes")
    assert topics(table) == ["spelling"]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31.01.24"),
        *("31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan 2024", "Jan. 31, 2024"),
        *("31. Januar 2024", "2024年1月31日", "2024-01-31 00:00:00", "31Jan2024"),
    ],
)
def test_dates(text):
    table = read([text, "", text])
    assert values(table) == [pd.Timestamp("2024-01-31"), None, pd.Timestamp("2024-01-31")]
    assert not table.columns[1].has_time and not table.notices


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-31T13:05", "1/31/2024 1:05 PM", "31.01.2024 13:05:00", "2024-01-31T13:05:00Z"),
        *("2024-01-31T18:35:00+05:30", "2024-01-31 08:05:00 -0500", "2024-01-31 13:05:00.000 UTC"),
    ],
)
def test_times(text):
    table = read([text, text])
    assert values(table) == [pd.Timestamp("2024-01-31 13:05")] * 2
    assert table.columns[1].has_time


def test_ambiguous_dates_are_named_until_something_settles_them():
    cells = ["03/04/2024", "05/06/2024"]
    assert topics(read(cells)) == ["date-order"] and "03/04/2024" in read(cells).notices[0].text
    for table in (
        read(cells, date_order="day-first"),
        read(cells, beside="25/12/2024"),
        read([*cells, "13/06/2024"]),
    ):
        assert values(table)[0] == pd.Timestamp("2024-04-03") and not table.notices
    assert topics(read(["13/01/2024", "01/14/2024"])) == ["date-order"]
    assert topics(read(["25/12/44", "13/01/71"])) == ["date-year"]
    assert "date-year" in topics(read(["24-01-15", "24-02-03", "24-03-28"]))


def test_an_impossible_date_is_a_stray():
    table = read(["2024-02-28", "2024-02-30", "2024-03-01", "2024-03-02"])
    assert values(table)[1] is None and topics(table) == ["stray"]


@pytest.mark.parametrize("number", ["45322", "20240131"])
def test_numbers_in_a_column_called_date(number):
    assert values(read([number], name="Order Date")) == [pd.Timestamp("2024-01-31")]
    assert values(read([number], name="salary")) == [int(number)]
    assert values(read([number], kinds=(("v", "date"),))) == [pd.Timestamp("2024-01-31")]


def test_the_user_chooses_a_kind_and_an_order():
    assert read(["1", "2.0", "2", "10"], kinds=(("v", "category"),)).columns[1].levels == (
        "1",
        "2",
        "10",
    )
    assert values(read(["007", "010"], kinds=(("v", "number"),))) == [7, 10]
    table = read(["high", "low", "Medium"], orders=(("v", ("low", "medium", "high")),))
    assert table.columns[1].ordered and list(table.values(table.columns[1])) == [2, 0, 1]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"kinds": (("v", "number"),)}, 'cannot be read as numbers.*"high"'),
        ({"kinds": (("v", "date"),)}, "cannot be read as dates"),
        ({"kinds": (("w", "date"),)}, 'no column "w". It has "n", "v" and "other"'),
        ({"orders": (("v", ("low",)),)}, 'leaves out "high"'),
    ],
)
def test_a_choice_that_cannot_work_gets_a_message(choices, message):
    with pytest.raises(ExplorerError, match=message):
        read(["high", "low"], **choices)


def test_a_profile_accounts_for_every_cell():
    numbers = read(["0", "1", "1", "3", "inf", ""])
    found = profile(numbers, numbers.columns[1])
    assert (found.missing, found.distinct, found.other) == (1, 4, 1)
    assert found.counts == (1, 2, 0, 1) and (found.edges[0], found.edges[-1]) == (0, 3)
    words = read(["b", "a", "b", "?", *(f"k{i}" for i in range(20))])
    found = profile(words, words.columns[1])
    assert (found.labels[0], found.counts[0], found.distinct) == ("b", 2, 22)
    assert sum(found.counts) + found.other + found.missing == 24


def test_a_megawatt_among_milliwatts_is_not_read_as_one():
    table = read_table(b"power,n\n5 mW,1\n6 mW,2\n7 mW,3\n8 MW,4\n", "t.csv")
    assert table.missing["power"] == 1 and '"8 MW"' in table.notices[0].text


@pytest.mark.parametrize(
    "bands",
    [
        ["20-", "30-", "40-", "50-"],
        ["0", "1-", "5-", "10-"],
        ["-29", "30-", "50+"],
        ["1", "2", "3-"],
    ],
)
def test_bands_are_not_negative_numbers(bands):
    table = read(bands * 5)
    assert values(table) == bands * 5
    assert topics(table) == ["kind"]


def test_a_ledger_keeps_its_trailing_minus():
    assert values(read(["50-", "20-", "70"] * 5)) == [-50, -20, 70] * 5
    assert values(read(["12.50-", "3.00-"] * 5)) == [-12.5, -3] * 5
    assert values(read(["50-", "20-"] * 5, kinds=(("v", "number"),))) == [-50, -20] * 5

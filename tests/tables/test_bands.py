"""Bands of a number are read in their order, and other levels with digits are not."""

import pandas as pd
import pytest

from explorer.settings import Settings
from explorer.tables.read import read_table


def column(levels, **choices):
    text = pd.DataFrame({"band": sorted(levels) * 4, "n": 1}).to_csv(index=False)
    return read_table(text.encode(), "t.csv", Settings(**choices)).columns[0]


@pytest.mark.parametrize(
    "levels",
    [
        ("Under 18", "18-24", "25-34", "65-99", "100+"),
        ("Less than $5,000", "$5,000 to $9,999", "$10,000 to $49,999", "$50,000 or more"),
        ("0%", "1 - 10%", "11 - 23%"),
        ("(0.5, 2]", "(2, 10]", "(10, 200]"),
        ("<50K", "50K-100K", "100K-500K"),
    ],
)
def test_bands_are_ordered(levels):
    assert (column(levels).levels, column(levels).ordered) == (levels, True)
    assert not column(levels, kinds=(("band", "category"),)).ordered


@pytest.mark.parametrize(
    "levels",
    [
        ("18-24", "25-34", "Rather not say"),
        ("1-5", "3-8", "9-12"),
        ("1-0", "2-1", "4-3"),
        ("1-2 years", "3-5 years", "6-11 months"),
        ("1M+", "100K-200K", "200K-500K"),
        ("-9 to 10", "10 to 20", "20 to 30"),
        ("A1", "B2", "C3"),
    ],
)
def test_other_levels_are_not(levels):
    assert not column(levels).ordered

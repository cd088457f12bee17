"""Subtotals among the rows are skipped, and rows that only sound like one are kept."""

import numpy as np
import pandas as pd
import pytest

from explorer.tables.read import read_by_schema, read_table

HEADER = "region,rep,units,sales\n"
GROUPS = {
    "East": "East,Ann,3,10.5\nEast,Bo,4,20\n",
    "North": "North,Cy,9,7.25\n",
    "West": "West,Di,1,1200\nWest,Ed,5,30\nWest,Flo,2,4\n",
}
SUMS = {"East": "7,30.5", "North": "9,7.25", "West": "8,1234"}
CLEAN = read_table((HEADER + "".join(GROUPS.values())).encode(), "t.csv")


@pytest.mark.parametrize("last", ["", "Grand Total,,24,1271.75\n"])
@pytest.mark.parametrize(
    "pattern",
    [
        "{rows}{name} Total,,{sums}\n",
        "{rows}Subtotal,,{sums}\n\n",
        "{rows}Total,,{sums}\n",
        "{rows}{name},Sub-total:,{sums}\n",
        "{rows}Total for {name},all,{sums}\n",
        "{rows}Zwischensumme,,{sums}\n",
        "{rows}{name} Average,,3,15\n",
        "{name},Total,{sums}\n{rows}",
    ],
)
def test_a_report_with_subtotals_reads_as_its_rows(pattern, last):
    parts = [pattern.format(name=name, rows=rows, sums=SUMS[name]) for name, rows in GROUPS.items()]
    data = (HEADER + "".join(parts) + last).encode()
    table = read_table(data, "t.csv")
    pd.testing.assert_frame_equal(table.frame, CLEAN.frame)
    assert any("of subtotals" in notice.text for notice in table.notices)
    assert len(read_by_schema(data, "t.csv", CLEAN.columns).text) == 6


def test_subtotals_far_apart_in_a_large_file_are_skipped():
    amounts = np.random.default_rng(0).integers(1, 10**6, (3, 20_000)) / 100
    lines = ["shop,amount"]
    for shop, group in zip("ABC", amounts, strict=True):
        lines += [*(f"{shop},{amount}" for amount in group), f"Total,{group.sum():.2f}"]
    frame = read_table("\n".join(lines).encode(), "t.csv").frame
    assert frame["amount"].tolist() == amounts.ravel().tolist()


@pytest.mark.parametrize("label", ["Total", "Total knee replacement", "Below average"])
@pytest.mark.parametrize("share", [0.02, 0.2, 0.45])
@pytest.mark.slow
def test_a_level_that_sounds_like_a_total_keeps_its_rows(label, share):
    for seed in range(10):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.integers(0, 4, (100, 6)), columns=list("abcdef"))
        frame.insert(0, "kind", np.where(random.random(100) < share, label, "Other"))
        frame.loc[99, "kind"] = "Other"
        assert len(read_table(frame.to_csv(index=False).encode(), "t.csv").frame) == 100

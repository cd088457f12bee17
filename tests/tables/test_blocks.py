"""The shortcuts for long files give what the plain way gives."""

import numpy as np
import pandas as pd
import pytest

from explorer.settings import Settings
from explorer.tables.cells import kinds
from explorer.tables.formats import arrow_csv, delimited
from explorer.tables.read import read_by_schema, read_table

ROWS = [f"{n * 7 % 31}.25,{'abc'[n % 3]},{n * 5 % 13}.5,{'xy'[n % 2]}" for n in range(400)]
LATE_LINES = {
    "nothing odd": "1.5,a,2.5,x",
    "a gap": ",a,2.5,x",
    "a marker": "1.5,a,?,x",
    "a stray word": "1.5,a,oops,x",
    "a padded number": " 1.5 ,a,2.5,x",
    "a blank line": "",
    "a short line": "1.5,a",
    "a long line": "1.5,a,2.5,x,extra",
    "repeated names": "p,q,r,s",
    "a quoted comma": '1.5,"a, b",2.5,x',
    "a break in quotes": '1.5,"a\nb",2.5,x',
    "a break in quotes before the likeness of a row": '1.5,a,2.5,"x\n3.5,b,4.5,y"',
}


def file_with(line, ending="\n"):
    return ending.join(["p,q,r,s", *ROWS[:350], line, *ROWS[350:], ""]).encode()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
@pytest.mark.parametrize("line", LATE_LINES.values(), ids=LATE_LINES)
def test_the_cuts_between_blocks_change_nothing(monkeypatch, line, ending):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    data = file_with(line, ending)
    whole = read_table(data, "t.csv")
    # The second size cuts at the odd line's first break.
    for size in (500, len(ending.join([*ROWS[:350], ""]))):
        monkeypatch.setattr(arrow_csv, "_BLOCK_BYTES", size)
        cut = read_table(data, "t.csv")
        pd.testing.assert_frame_equal(cut.frame, whole.frame)
        assert (cut.columns, cut.notices) == (whole.columns, whole.notices)
        assert cut.lines.tolist() == whole.lines.tolist()


def test_repeated_text_keeps_no_trace_of_skipped_totals(monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    monkeypatch.setattr(arrow_csv, "_BLOCK_BYTES", 200)
    lines = ["region,plan,amount"]
    for region in ("East", "West", "North"):
        lines += [f"{region},{'ab'[n % 2]},{n}.5" for n in range(40)] + [f"{region} Total,,800"]
    table = read_table("\n".join([*lines, "Source: the ledger,,"]).encode(), "t.csv")
    assert [c.levels for c in table.columns[:2]] == [("East", "North", "West"), ("a", "b")]
    assert table.frame["region"].tolist() == ["East"] * 40 + ["West"] * 40 + ["North"] * 40


def test_a_wide_table_loses_its_row_of_sums(monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    frame = pd.DataFrame(np.random.default_rng(0).random((30, 50))).add_prefix("x")
    data = pd.concat([frame, frame.sum().to_frame().T]).to_csv(index=False).encode()
    pd.testing.assert_frame_equal(read_table(data, "t.csv").frame, frame)


@pytest.mark.parametrize("decimal", [None, "comma"])
@pytest.mark.parametrize("cell", ["2.5", "1.234", "", "NA", "-nan", "inf", "oops", "5%", '"2,5"'])
def test_long_columns_of_new_rows_are_read_as_short_ones_are(monkeypatch, cell, decimal):
    columns = read_table(file_with(ROWS[0]), "t.csv").columns
    data, settings = file_with(f"1.5,a,{cell},x"), Settings(decimal=decimal)
    short = read_by_schema(data, "t.csv", columns, settings)
    monkeypatch.setattr(kinds, "_SAMPLED_ROWS", 10)
    long = read_by_schema(data, "t.csv", columns, settings)
    np.testing.assert_array_equal(long.X, short.X)
    assert (long.table.columns, long.notices) == (short.table.columns, short.notices)


def test_a_part_of_new_rows_keeps_its_values_text_and_lines():
    data = file_with(ROWS[0])
    part = read_by_schema(data, "t.csv", read_table(data, "t.csv").columns).part(1, 3)
    assert part.X.tolist() == [[7.25, 1, 5.5, 1], [14.25, 2, 10.5, 0]]
    assert (part.text["p"].tolist(), part.table.lines.tolist()) == (["7.25", "14.25"], [3, 4])

import csv
import io

import pandas as pd
import pytest

from explorer.exports.spreadsheet import csv_pieces, guard_notices, to_csv


def read_back(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode(), newline="")))


@pytest.mark.parametrize("dtype", ["str", "category"])
@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\tx", "-5 < x <= 3"])
def test_a_formula_stays_text_in_a_cell_and_in_a_name(cell, dtype):
    frame = pd.DataFrame({cell: pd.Series([cell, "ok"], dtype=dtype)})
    assert read_back(frame) == [["'" + cell], ["'" + cell], ["ok"]]


@pytest.mark.parametrize(
    "cell",
    ["-5", "+1.5e-3", "-1,5", "-$1,200.50", "-12%", "-", "007", 'a"b\\', "x\ny", "", "<=50K"],
)
def test_other_cells_come_back_as_written(cell):
    frame = pd.DataFrame({"a": [cell], "b": [-0.5]})
    assert read_back(frame) == [["a", "b"], [cell, "-0.5"]]


def test_a_semicolon_cannot_start_a_new_cell():
    assert to_csv(pd.DataFrame({"a": ["x;=1"]})) == b'a\n"x;=1"\n'


def test_the_changed_cells_are_counted():
    cells = ["+44 20 7946", "+44 20 7946", "-5", "ok"]
    frame = pd.DataFrame({"=a": cells, "b": pd.Categorical(cells, [*cells[1:], "=unused"])})
    assert to_csv(frame).count(b"'") == 5
    assert "5 cells gain" in guard_notices(frame)[0].text
    assert not guard_notices(frame.iloc[2:, 1:])


def test_a_long_repeated_rule_is_written_a_piece_at_a_time():
    rule = "x" * 10_000
    frame = pd.DataFrame({"n": range(3000), "rule": pd.Categorical([rule] * 3000)})
    pieces = list(csv_pieces(frame))
    assert max(map(len, pieces)) < 10**7
    assert b"".join(pieces).decode() == "n,rule\n" + "".join(f"{n},{rule}\n" for n in range(3000))

"""Rows are named by their lines in the file, and totals that are put back say so."""

import numpy as np
import pytest

from explorer.problem.holdout import with_test_file
from explorer.settings import Settings
from explorer.tables.layout.skipping import KeptNotice
from explorer.tables.read import read_table

SALES = b"Sales\n\nshop,units\na,12\nb,30\nc,lots\nd,7\ne,51\nTotal,100\n"


def test_a_stray_cell_is_placed_by_its_line():
    assert any('"lots" on line 6' in n.text for n in read_table(SALES, "sales.csv").notices)


def test_lines_start_again_in_a_test_file():
    table = read_table(SALES, "sales.csv")
    test = read_table(b"shop,units\na,1\nb,2\n", "test.csv")
    both = with_test_file(table, test, [], table.column("units"))
    assert both.line_names(np.array([4, 5])) == ["8", "2 of the test file"]


@pytest.mark.parametrize(("keep_lines", "left"), [("9", 5), ("1,9", 6), ("all", 6)])
def test_a_total_that_is_put_back_warns_and_can_be_left_out_alone(keep_lines, left):
    table = read_table(SALES, "sales.csv", Settings(keep_lines=keep_lines))
    (notice,) = (n for n in table.notices if isinstance(n, KeptNotice))
    assert notice.warning and "counts as a row: line 9" in notice.text
    again = read_table(SALES, "sales.csv", Settings(keep_lines=notice.keep_lines))
    assert 9 not in again.lines and len(again.frame) == left

"""New rows are read by the schema of the table that the tree learnt from."""

import numpy as np
import pytest

from explorer.schema import UNSEEN, ExplorerError
from explorer.tables.read import read_by_schema, read_table

FIRST = """zip;day;cost;land;plan
01234;25/01/2024;1.234,5 kg;NA;Basic
90210;03/04/2024;2,5 kg;DE;None
90210;05/04/2024;7 kg;FR;Basic
"""
TABLE = read_table(FIRST.encode(), "first.csv")


def read(text, columns=TABLE.columns):
    return read_by_schema(text.encode(), "new.csv", columns)


def test_one_row_in_another_order_is_read_as_the_first_file_was():
    new = read("PLAN;note;land;cost;day;zip\n basic ;1.0;NA;1.500;03/04/2024;01234\n")
    first = TABLE.matrix(TABLE.columns)
    assert list(new.X[0]) == [first[0, 0], first[1, 1], 1500, first[0, 3], first[0, 4]]
    assert list(new.text.iloc[0]) == [" basic ", "1.0", "NA", "1.500", "03/04/2024", "01234"]
    assert not new.notices


def test_a_file_that_shows_its_own_locale_is_read_by_it():
    new = read("cost,day\n1.500,03/04/2024\n2.5,12/25/2024\n", TABLE.columns[1:3])
    assert list(new.X[:, 1]) == [1.5, 2.5]
    assert str(new.table.frame["day"][0].date()) == "2024-03-04"


def test_unseen_categories_and_unreadable_cells_are_counted():
    columns = (TABLE.column("plan"), TABLE.column("cost"))
    new = read("plan,cost\ngold,heavy\nGold,3 lb\n?,4\nNone,5 kg\n", columns)
    np.testing.assert_equal(new.X, [[UNSEEN, np.nan], [UNSEEN, np.nan], [np.nan, 4], [1, 5]])
    unseen, strays = (notice.text for notice in new.notices)
    assert "2 cells" in unseen and '"gold"' in unseen
    assert "2 cells" in strays and '"heavy" on line 2' in strays


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("plan,cost\nBasic,unknown\nBasic,1\nBasic,2\nBasic,3\n", 4),
        ("cost,plan\nunknown,\n1,Basic\n2,Basic\n3,Basic\n", 4),
        ("plan,cost,a,b\nBasic,1,2,3\nBasic,1,2,3\nNone,,,\n", 3),
    ],
)
def test_a_row_with_little_in_it_still_gets_its_answer(text, rows):
    assert len(read(text, (TABLE.column("plan"), TABLE.column("cost"))).X) == rows


def test_percent_signs_in_only_one_file_are_pointed_out():
    shares = read_table(b"share,n\n25%,1\n50%,2\n", "first.csv").columns[:1]
    assert not read("share\n30%\n", shares).notices
    assert "percent signs" in read("share\n0.3\n", shares).notices[0].text


def test_a_file_of_one_column():
    assert list(read("cost\n2,5\n", (TABLE.column("cost"),)).X[:, 0]) == [2.5]


def test_files_without_names_match_by_position():
    columns = read_table(b"1,a,x\n2,b,y\n3,a,y\n", "first.csv").columns[:2]
    assert read("7,b\n", columns).X.tolist() == [[7, 1]]
    assert read("?,b,\n", columns).X[0, 1] == 1


def test_no_columns_are_needed_by_a_tree_of_one_leaf():
    assert read("a,b\n1,2\n3,4\n", ()).X.shape == (2, 0)


def test_missing_columns_are_named():
    with pytest.raises(ExplorerError, match=r'new.csv lacks 2 columns.*"zip" and "land"'):
        read("day,cost,plan\n2024-01-01,1,Basic\n")

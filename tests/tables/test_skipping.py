"""Records are never taken for notes, sums are found by arithmetic, and any skip can be undone."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.read import read_by_schema, read_table

HEADER = "client,tier,age,spend,won\n"
SPEND = [100 + 37.25 * i for i in range(12)]
ROWS = [
    f"Shop {chr(65 + i)},{'AB'[i % 2]},{20 + 3 * i},{spend},{'yes' if i % 3 else 'no'}\n"
    for i, spend in enumerate(SPEND)
]
CLEAN = HEADER + "".join(ROWS)


def read(text, keep_lines=""):
    return read_table(text.encode(), "t.csv", Settings(keep_lines=keep_lines))


def scored(text, names=("age", "spend")):
    return read_by_schema(text.encode(), "new.csv", tuple(map(read(CLEAN).column, names)))


@pytest.mark.parametrize("gap", ["", ",,,,\n"])
@pytest.mark.parametrize(
    "record",
    [
        "Mia Wu,,,,",
        "Hill & Dale Traders of Kent (new),,,,yes",
        "Re: the renewal,,,,no",
        "Hill & Dale Traders of Kent,,,512,",
        ",C,,,",
        ",,,512,",
        ",,unknown,,",
    ],
)
def test_a_sparse_last_record_is_a_row(record, gap):
    text = f"{CLEAN}{gap}{record}\n"
    assert len(read(text).frame) == 13
    assert ",".join(scored(text).text.iloc[-1]) == record


@pytest.mark.parametrize(
    "note",
    [
        "Source: the ledger,,,,",
        "Rows:,,12,,",
        "* provisional,,,,",
        ",,,,\nConfidential,,,,",
        "These figures were taken from the ledger at the end of March,,,,",
        ",,all figures rounded,,",
    ],
)
def test_a_note_is_no_row(note):
    assert len(read(f"{CLEAN}{note}\n").frame) == len(scored(f"{CLEAN}{note}\n").X) == 12


@pytest.mark.parametrize("place", [0, 5, 12])
def test_a_row_of_empty_cells_is_scored_in_its_place(place):
    new = scored(HEADER + "".join([*ROWS[:place], ",,,,\n", *ROWS[place:]]) + "\n\n")
    np.testing.assert_equal(new.X[:, 1], [*SPEND[:place], np.nan, *SPEND[place:]])


def test_an_empty_line_is_a_row_only_where_there_is_one_column():
    assert len(scored(CLEAN.replace("\n", "\n\n")).X) == 12
    np.testing.assert_equal(scored("age\n30\n\n40\n\n", ["age"]).X[:, 0], [30, np.nan, 40])


@pytest.mark.parametrize(
    "lines",
    [
        [f",,,{sum(SPEND)},"],
        [f',,,"${sum(SPEND):,.0f}",'],
        [",,,,", f",,438,{sum(SPEND)},"],
        [f"Yhteensä,,,{sum(SPEND)},"],
        [f",,,{sum(SPEND)},", f",,,{np.mean(SPEND)},"],
        [f",,,{sum(SPEND)},", "Source: the ledger,,,,"],
    ],
)
def test_a_sum_needs_no_label(lines):
    text = CLEAN + "\n".join(lines)
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, read(CLEAN).frame)
    assert any("sum or average of the rows above" in notice.text for notice in table.notices)
    assert len(scored(text).X) == 12


def test_a_sum_below_nothing_but_numbers():
    assert len(read("a,b\n1,5\n2,7\n4,1\n3,3\n10,16\n").frame) == 4


@pytest.mark.slow
def test_small_numbers_are_not_taken_for_sums():
    random = np.random.default_rng(0)
    for _ in range(150):
        rows, low = random.integers(8, 30), random.integers(-2, 1)
        frame = pd.DataFrame(random.integers(low, 4, (rows, 3)), columns=list("abc")).astype(object)
        frame.iloc[-1, : random.integers(3)] = ""
        assert len(read(frame.to_csv(index=False)).frame) == rows


UNTIDY = "".join(
    [
        "Spring report\n",
        HEADER,
        ",,years,euros,\n",
        *ROWS * 5,
        "# second batch\n",
        ",,,,\n",
        HEADER,
        "Lee, Ed,A,30,5,no\n",
        *ROWS * 5,
        f",,,{10 * sum(SPEND)},\n",
        "Source: the ledger\n",
    ]
)
SKIPPED = [1, 3, 64, 65, 66, 67, 128, 129]


def test_each_skipped_line_is_named_and_can_be_put_back_alone():
    table = read(UNTIDY)
    assert sorted(int(n.lines) for n in table.notices if n.topic == "skipped") == SKIPPED
    for line in SKIPPED:
        again = read(UNTIDY, str(line))
        assert again.lines.tolist() == sorted([*table.lines, line])
        assert str(line) not in [
            notice.lines for notice in again.notices if notice.topic == "skipped"
        ]
    whole = read(UNTIDY, "all")
    assert whole.lines.tolist() == [1, *range(3, 130)]
    assert whole.frame["client"].iloc[[0, -1]].tolist() == ["Spring report", "Source: the ledger"]


@pytest.mark.parametrize("text", ["x", "9-3", "1.5", "-2"])
def test_lines_that_are_not_numbers_get_a_message(text):
    with pytest.raises(ExplorerError, match="such as 7,20-25"):
        read(CLEAN, text)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
def test_rows_know_their_lines(ending):
    text = 'Title\n\nname,n,m\nAnn,1,2\n"Bo\nChan",2,9\n\nCy,7\nDi,4,1\n'
    assert read(text.replace("\n", ending)).lines.tolist() == [4, 5, 8, 9]


def test_rows_of_a_sheet_know_their_lines():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ([], ["Title"], ["name", "n"], ["Ann", 10], [], ["Bo", 25], ["Cy", 40], [None, 75]):
        book.active.append(row)
    book.save(file)
    assert read_table(file.getvalue(), "t.xlsx").lines.tolist() == [4, 6, 7]
    kept = read_table(file.getvalue(), "t.xlsx", Settings(keep_lines="8"))
    assert kept.frame["n"].tolist() == [10, 25, 40, 75]


def test_averages_and_labelled_results_below_columns_of_unequal_length_are_no_rows():
    before, after = [n * n for n in range(11, 21)], [n**3 for n in range(1, 16)]
    pairs = zip([*before, *[""] * 5], after, strict=True)
    rows = [f"{n},{a},{b},{n % 4}" for n, (a, b) in enumerate(pairs, 1)]
    summary = [",,,", f",{sum(before) / 10},{sum(after) / 15},", ",,,", ",Gap,711.5,"]
    table = read_table("\n".join(["unit,before,after,site", *rows, *summary]).encode(), "t")
    assert table.frame["after"].tolist() == after

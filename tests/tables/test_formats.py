"""Workbooks, Parquet, data frames, files that are not tables, and the limits."""

import datetime
import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables import limits
from explorer.tables.formats.frames import raw_from_typed
from explorer.tables.formats.registry import FORMATS, Format
from explorer.tables.read import read_table, table_from_frame


def workbook(**sheets):
    """Each sheet is a list of rows, or a dict of cells such as {"B2": 1}."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, content in sheets.items():
        sheet = book.create_sheet(title)
        for item in content:
            if isinstance(content, dict):
                sheet[item] = content[item]
            else:
                sheet.append(item)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


ROWS = [
    ["day", "dose", "code", "typed", "ok"],
    [datetime.date(2024, 3, 4), 1.234, "007", "2,5", True],
    [datetime.datetime(2024, 3, 5, 12), 2.125, "010", "3,5", False],
    [None, "#N/A", "011", 4, True],
]


def test_a_workbook_keeps_its_values():
    table = read_table(workbook(data=[[], *([None, *row] for row in ROWS)]), "t.xlsx")
    assert [c.kind for c in table.columns] == ["date", "number", "category", "number", "category"]
    assert list(table.frame.iloc[1]) == [
        pd.Timestamp("2024-03-05 12:00"),
        2.125,
        "010",
        3.5,
        "False",
    ]
    assert table.missing == {"day": 1, "dose": 1, "code": 0, "typed": 0, "ok": 0}
    assert table.reading.header_row == 2


@pytest.mark.parametrize("units", [False, True])
def test_a_cell_merged_down_a_column_fills_its_rows(units):
    rows = [["region", "age", "pay"], *[[None, "years", "EUR"]] * units]
    rows += [["East", 31, 5], [None, 45, 6], [None, 28, 7], ["West", 52, 8], [None, 19, 9]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=[[], *([None, *r] for r in rows)])))
    book.active.merge_cells(f"B2:B{2 + units}")
    book.active.merge_cells(f"B{3 + units}:B{5 + units}")
    book.save(data := io.BytesIO())
    frame = read_table(data.getvalue(), "t.xlsx").frame
    assert list(frame["age"]) == [31, 45, 28, 52, 19]
    assert list(frame["region"][:4]) == ["East", "East", "East", "West"]
    assert pd.isna(frame["region"][4])


def as_xls(frame):
    book, data = xlwt.Workbook(), io.BytesIO()
    sheet, dated = book.add_sheet("data"), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for i, row in enumerate([frame.columns, *frame.itertuples(index=False)]):
        for j, cell in enumerate(row):
            if not pd.isna(cell):
                sheet.write(i + 2, j + 1, cell, *[dated] * isinstance(cell, pd.Timestamp))
    book.save(data)
    return data.getvalue()


def as_ods(frame):
    data = io.BytesIO()
    frame.to_excel(data, engine="odf", index=False, startrow=2, startcol=1)
    return data.getvalue()


@pytest.mark.parametrize("save", [as_xls, as_ods])
def test_other_workbooks_read_as_the_csv_does(save):
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2024-03-04 00:00", "2024-03-05 12:30", None]),
            "dose": [1.234, None, -2.0],
            "code": ["007", "010", "011"],
            "town": ["Zürich", "東京", "R&D"],
            "ok": [True, False, True],
        }
    )
    data = save(frame)
    table, clean = read_table(data, "t"), read_table(frame.to_csv(index=False).encode(), "t")
    pd.testing.assert_frame_equal(table.frame, clean.frame)
    assert table.reading.header_row == 3
    with pytest.raises(ExplorerError, match="cannot be opened as a workbook"):
        read_table(data[: len(data) // 2], "t")


def test_the_sheet_with_the_table_is_read_unless_another_is_chosen():
    data = workbook(blank=[], Notes=[["about", "this"], ["by", "us"]], data=ROWS, old=ROWS[:2])
    table = read_table(data, "t.xlsx")
    assert (table.reading.sheet, table.reading.sheets) == (
        "data",
        ("blank", "Notes", "data", "old"),
    )
    assert len(read_table(data, "t.xlsx", Settings(sheet="old")).frame) == 1
    for sheet, message in (("new", r'no sheet "new".*"old"'), ("blank", "is empty")):
        with pytest.raises(ExplorerError, match=message):
            read_table(data, "t.xlsx", Settings(sheet=sheet))


FRAME = pd.DataFrame(
    {
        "count": pd.array([1, None, 3], dtype="Int64"),
        "small": np.array([0.1, 0.2, np.nan], dtype="float32"),
        "flag": [True, False, True],
        "size": pd.Categorical(["low", "high", None], ["low", "high"], ordered=True),
        "grade": pd.Categorical([1, 2, 1]),
        "when": pd.to_datetime(["2024-01-31 12:00", None, "2024-02-01 00:00"], utc=True),
        "key": [2**62, 2**62 + 1, 2**62 + 2],
        "tags": [[1], [2], None],
        "nothing": [None, None, None],
    }
)


@pytest.mark.parametrize("parquet", [False, True])
def test_typed_columns_keep_their_meaning(parquet):
    table = read_table(FRAME.to_parquet(), "t") if parquet else table_from_frame(FRAME, "t")
    first = table.frame.iloc[0]
    assert list(first[:4]) == [1, 0.1, "True", "low"]
    assert first["when"] == pd.Timestamp("2024-01-31 12:00")
    assert table.column("size").levels == ("low", "high") and table.column("size").ordered
    assert len(table.column("key").levels) == 3
    assert [table.missing[name] for name in ("count", "size", "when", "nothing")] == [1, 1, 1, 3]


def zipped(name, content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (gzip.compress(gzip.compress(b"a,b\n1,2\n")), "holds a compressed"),
        (b'{"a": 1, "b": 2}', "JSON, but not a table"),
        (b"<!DOCTYPE html><html>", "web page"),
        (random.Random(0).randbytes(5000), "binary"),
        (zipped("t.pdf", "%PDF-1.7"), "holds a PDF"),
        (workbook(data=ROWS)[:900], "cannot be opened"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be opened"),
        (FRAME.to_parquet()[:300], "Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_table_gets_a_plain_message(data, message):
    with pytest.raises(ExplorerError, match=message):
        read_table(data, "t.csv")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bytes(limits.MAX_BYTES + 1), "limit is 200 MB"),
        (lambda: b"a,b\n" + b"1,2\n" * (limits.MAX_ROWS + 1), "5,000,001 rows"),
        (lambda: (b"1," * limits.MAX_COLUMNS + b"1\n") * 3, "2,001 columns"),
        (lambda: b"1," * 2**21, "2,000 columns"),
        (lambda: workbook(data={"A1": "a", "A2": 1, "ALL900000": 1}), "cells"),
        (lambda: pd.DataFrame({"a": np.zeros(limits.MAX_ROWS + 1, bool)}).to_parquet(), "rows"),
    ],
)
def test_input_past_a_limit_is_refused(make, message):
    with pytest.raises(ExplorerError, match=message):
        read_table(make(), "t.csv")


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr("explorer.tables.formats.sheet_sizes.MAX_WORKBOOK_BYTES", 2**20)
    with pytest.raises(ExplorerError, match="unpacks to 4 MB"):
        read_table(zipped("xl/sharedStrings.xml", bytes(2**22)), "t.xlsx")


def test_a_new_format_is_one_entry(monkeypatch):
    def read_words(source):
        _, name, *cells = source.data.decode().split()
        return raw_from_typed(source.name, [(name, pa.chunked_array([cells]))], "words", False)

    entry = Format(read_words, (".words",), lambda data: data.startswith(b"WORDS"))
    monkeypatch.setitem(FORMATS, "words", entry)
    table = read_table(b"WORDS cost $1 $2.50", "t")
    assert table.frame.to_dict("list") == {"cost": [1, 2.5]}
    assert str(table.reading) == "Words."

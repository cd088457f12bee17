import io
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from explorer.exports.excel import MAX_CHARACTERS, MAX_ROWS, to_excel, why_not_excel
from explorer.schema import Column, ExplorerError
from explorer.tables.read import read_by_schema

TEXTS = ["=1+1", "+44 20 7946 0000", "@A1", "007", " x ", "{=A1}", "<r><t>x</t></r>", "a\nb"]
TEXTS += ["http://example.com", "_x0041_", "1e5", "東京", "'q", "TRUE", "<r>&</r>"]


def read_back(frame, in_memory=False):
    book = CalamineWorkbook.from_filelike(io.BytesIO(to_excel(frame, in_memory)))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.mark.parametrize("in_memory", [False, True])
def test_text_is_untouched(in_memory):
    frame = pd.DataFrame({"=a": TEXTS, "<r>b</r>": pd.Categorical(TEXTS)})
    assert read_back(frame, in_memory) == [list(frame), *([text, text] for text in TEXTS)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12", "", "-0.50"], [12, "", -0.5]),
        ([1.5, np.nan, np.inf], [1.5, "", "inf"]),
        (["12", "012"], None),
        (["447911123456", "5"], None),
        (["1.234", "980"], None),
    ],
)
def test_a_column_is_numbers_only_if_that_changes_nothing(cells, expected):
    rows = read_back(pd.DataFrame({"a": cells, "b": "x"}))
    assert [row[0] for row in rows[1:]] == (expected or cells)


def test_what_excel_cannot_hold_is_refused_and_never_cut():
    with pytest.raises(ExplorerError, match=r"1,048,575 rows.*CSV"):
        to_excel(pd.DataFrame({"a": np.zeros(MAX_ROWS + 1)}))
    with pytest.raises(ExplorerError, match='column "note"'):
        to_excel(pd.DataFrame({"note": ["x" * (MAX_CHARACTERS + 1)]}))
    large = pd.DataFrame(np.zeros((MAX_ROWS, 2), dtype=np.int8))
    assert not why_not_excel(large) and "cells" in why_not_excel(large, in_memory=True)


def test_a_workbooks_cells_keep_their_types_and_formats():
    book = openpyxl.Workbook()
    cells = [datetime(2024, 3, 1), 0.125, None, "123", "2024-03-01", True, time(9, 30)]
    book.active.append([None, "Orders"])
    book.active.append([])
    book.active.append([None, "day", "rate", None, "code", "note", "paid", "at"])
    for line in range(4, 8):
        book.active.append([None, *cells])
        book.active.cell(line, 2).number_format = "dd/mm/yyyy"
        book.active.cell(line, 3).number_format = "0.0%"
    book.save(file := io.BytesIO())
    rows = read_by_schema(file.getvalue(), "orders.xlsx", (Column("rate", "number"),))
    saved = openpyxl.load_workbook(io.BytesIO(to_excel(rows.text, stored=rows.stored()))).active
    assert [cell.value for cell in saved[5]] == [cell for cell in cells if cell is not None]
    assert [cell.number_format for cell in saved[5][:2]] == ["dd/mm/yyyy", "0.0%"]


def test_a_parquet_files_dates_stay_dates():
    frame = pd.DataFrame({"day": pd.to_datetime(["2024-03-01", None]), "x": [1.5, 2.5]})
    rows = read_by_schema(frame.to_parquet(), "days.parquet", (Column("x", "number"),))
    saved = openpyxl.load_workbook(io.BytesIO(to_excel(rows.text, stored=rows.stored()))).active
    assert [cell.value for cell in saved["A"]] == ["day", datetime(2024, 3, 1), None]

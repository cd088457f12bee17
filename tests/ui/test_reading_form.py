"""The reading form, on the file of new rows. test_data.py tries it on the main table."""

import io

import pandas as pd

from tests.ui.visitor import PETS, again, control, said, unfolded, url, visit


def open_form(name, data):
    files = {"table": ("pets.csv", PETS), "new_rows": (name, data)}
    app = visit("predict", files, dataset="upload", predict="many-rows")
    return again(unfolded(app, "new_reading"))


def pick(app, option, label):
    control(app, option).set_value(label)
    return again(unfolded(app, "new_reading"))


def predicted(app):
    return list(app.dataframe[0].value["prediction"])


def test_a_sheet_is_picked_from_a_list_when_the_first_lacks_the_columns():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"a": range(9), "b": range(9)}).to_excel(writer, sheet_name="Old", index=False)
        pd.DataFrame({"weight": [3, 39]}).to_excel(writer, sheet_name="New", index=False)
    app = open_form("new.xlsx", book.getvalue())
    assert 'lacks 1 column that the tree needs: "weight"' in said(app)
    assert control(app, "new_sheet").options == ["Old", "New"]
    assert predicted(pick(app, "new_sheet", "New")) == ["cat", "dog"]


def test_a_decimal_mark_applies_to_the_new_rows_alone():
    app = open_form("new.csv", b"weight;legs\n1,500;1\n2,500;2\n")
    assert predicted(pick(app, "new_decimal", "Point: 1,234.5")) == ["dog", "dog"]
    assert predicted(pick(app, "new_decimal", "Comma: 1.234,5")) == ["cat", "cat"]
    assert url(app)["new_decimal"] == "comma"
    assert "decimal" not in url(app)

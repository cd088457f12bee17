"""A percent is one number, whichever kind of file holds it."""

import io
import json

import numpy as np
import openpyxl
import pytest

from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.run import fit, prepare
from explorer.settings import Settings
from explorer.tables.read import read_table

PER_MILLE = range(3, 1000, 8)
POINTS = Settings(percent="points")


def answer(per_mille):
    return "high" if per_mille > 500 else "low"


def as_csv(per_milles):
    return ("share,y\n" + "".join(f"{n / 10}%,{answer(n)}\n" for n in per_milles)).encode()


def as_workbook(per_milles):
    book = openpyxl.Workbook()
    book.active.append(["share", "y"])
    for row, n in enumerate(per_milles, 2):
        book.active.append([n / 1000, answer(n)])
        book.active.cell(row, 1).number_format = "0.0%"
    book.save(data := io.BytesIO())
    return data.getvalue()


def saved(data, settings=Settings()):
    return to_json(fit(prepare(read_table(data, "t", settings), settings), settings).model)


def predicted(text, data, settings=Settings()):
    model = from_json(text)
    rows = read_new_rows(model, data, "new", settings)
    return predictions(model, rows, details=False).frame["prediction"].tolist()


def as_version_1(text):
    document = json.loads(text)
    for column in document["features"]:
        del column["percent"]
    return json.dumps(document | {"version": 1})


def test_a_workbook_and_its_csv_hold_the_very_same_numbers():
    for save in (as_csv, as_workbook):
        shares = read_table(save(PER_MILLE), "t").frame["share"]
        assert shares.tolist() == [n / 1000 for n in PER_MILLE]


@pytest.mark.parametrize("train", [as_csv, as_workbook])
@pytest.mark.parametrize("new", [as_csv, as_workbook])
def test_a_tree_from_either_file_predicts_on_either(train, new):
    assert predicted(saved(train(PER_MILLE)), new([50, 200, 800])) == ["low", "low", "high"]


@pytest.mark.parametrize(
    ("train", "new", "settings", "warns"),
    [
        (as_workbook(PER_MILLE), as_csv([50, 800]), Settings(), False),
        (as_csv(PER_MILLE), as_workbook([50, 800]), Settings(), False),
        (as_workbook(PER_MILLE), as_csv([50, 800]), POINTS, True),
        (as_workbook([n * 100 for n in range(1, 99)] + [1] * 30), as_csv([50]), Settings(), True),
        (as_csv(PER_MILLE), as_workbook([5000, 80_000]), Settings(), True),
        (as_csv(PER_MILLE).replace(b"%", b""), as_csv([50, 800]), Settings(), True),
    ],
    ids=["sheet first", "CSV first", "as points", "points first", "points later", "no signs"],
)
def test_signs_in_one_file_are_a_warning_unless_the_other_is_a_sheet_of_fractions(
    train, new, settings, warns
):
    notices = read_new_rows(from_json(saved(train)), new, "new", settings).notices
    assert any("percent signs" in notice.text for notice in notices) == warns


def test_every_format_of_a_percent_is_a_fraction():
    table = read_table("a;b\n12,3 %;1\n(5%);2\n1,5E+2%;3\n７％;4\n;5\n0,4;6\n".encode(), "t")
    np.testing.assert_equal(table.frame["a"].tolist(), [0.123, -0.05, 1.5, 0.07, np.nan, 0.4])
    assert "It is read as 40%." in table.notices[0].text


def test_a_version_1_model_predicts_as_it_did_even_once_saved_again():
    plain = as_csv(PER_MILLE).replace(b"%", b"")
    for text in (saved(as_csv(PER_MILLE), POINTS), saved(plain)):
        old = as_version_1(text)
        for model in (old, to_json(from_json(old))):
            assert predicted(model, as_csv([50, 800])) == ["low", "high"]
            assert predicted(model, b"share\n5\n80\n") == ["low", "high"]
    old = as_version_1(saved(as_workbook(PER_MILLE)))
    assert predicted(old, as_workbook([50, 800])) == ["low", "high"]


def test_points_can_be_chosen_for_new_rows():
    model = saved(as_csv(PER_MILLE).replace(b"%", b""))
    assert predicted(model, as_csv([50, 800]), POINTS) == ["low", "high"]

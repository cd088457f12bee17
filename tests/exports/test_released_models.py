"""Model files that a release has written. Never edit them: every later release must open them."""

import sqlite3
from pathlib import Path

import pytest

from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.settings import Settings
from tests.exports.answers import in_python, in_sqlite

MODELS = Path(__file__).parent / "models"

NEW_ROWS = """\
bill,plan,size,joined,score,answer
10 €,basic,low,01/02/2024,,paused
10 €,basic,low,01/02/2024,3,stayed
10 €,basic,medium,01/03/2024,3,left
1.000 €,basic,low,01/02/2024,3,left
,basic,,,3,stayed
90 €,FAMÍLIA,low,01/02/2024,3,stayed
53 €,basic,high,01/02/2024,3,stayed
54 €,basic,high,01/02/2024,3,left
10 €,brand new,high,01/02/2024,3,left
"""
VERSION_2_ROWS = """\
bill,share,plan,joined,seen,answer
n/a,5%,basic,1/15/2024,2024-03-01T10:00:00Z,paused
$40,60%,family,1/15/2024,2024-03-01T10:00:00Z,stayed
"$2,000",55%,Basic,1/15/2024,2024-03-01T10:00:00Z,left
"$2,000",9%,family,12/1/2024,2024-03-01T11:00:00Z,left
"$2,000",9%,family,12/1/2024,2024-03-01T11:00:00+01:00,stayed
"$2,000",9%,family,1/12/2024,2024-03-01T11:00:00Z,stayed
"$2,000",9%,Basic,12/1/2024,2024-03-01T11:00:00Z,stayed
"""
VERSION_3_ROWS = """\
bill,months,plan,joined,answer
$900,3,pro,1/15/2024,yes
$900,30,pro,1/15/2024,no
$900,3,lite,1/15/2024,no
$900,3,pro,1/15/2022,no
$90,0,basic,1/15/2024,no
"$9,000",12,brand new,12/15/2024,yes
"""


def test_a_version_1_file_opens_and_gives_the_same_answers():
    model = from_json((MODELS / "version-1.json").read_bytes())
    assert (model.classes[model.positive], model.cutoff) == ("left", 0.25)
    rows = read_new_rows(model, NEW_ROWS.encode(), "new.csv", Settings())
    frame = predictions(model, rows, details=True).frame
    assert frame["prediction"].tolist() == frame["answer"].tolist()
    assert (frame["training rows"][2], frame["probability left"][2]) == (13, round(7 / 13, 6))


def test_a_version_2_file_gives_the_same_answers_here_and_in_its_exports():
    model = from_json((MODELS / "version-2.json").read_bytes())
    rows = read_new_rows(model, VERSION_2_ROWS.encode(), "new.csv", Settings())
    cells = rows.text.to_dict("list")
    assert predictions(model, rows, details=False).frame["prediction"].tolist() == cells["answer"]
    assert in_sqlite(model, cells) == in_python(model, cells) == cells["answer"]
    assert model.rates[0].tolist() == [18 / 192, 48 / 192, 126 / 192]


def test_a_version_3_file_works_out_its_formulas_from_raw_rows():
    model = from_json((MODELS / "version-3.json").read_bytes())
    rows = read_new_rows(model, VERSION_3_ROWS.encode(), "new.csv", Settings())
    cells = rows.text.to_dict("list")
    assert predictions(model, rows, details=False).frame["prediction"].tolist() == cells["answer"]
    assert in_sqlite(model, cells) == in_python(model, cells) == cells["answer"]
    assert rows.kept.tolist() == [True, True, True, True, False, True]
    assert list(model.names.values()) == ["Dear and new"]


def test_the_exports_of_a_version_1_file_read_its_decimal_commas_and_refuse_its_money():
    model = from_json((MODELS / "version-1.json").read_bytes())
    row = {"plan": ["basic"] * 2, "size": ["high"] * 2, "joined": ["2024-02-01"] * 2}
    row |= {"score": [3, 3], "bill": ["53,0", "54,0"]}
    assert in_sqlite(model, row) == in_python(model, row) == ["stayed", "left"]
    with pytest.raises(sqlite3.OperationalError):
        in_sqlite(model, row | {"bill": ["53 €", "54 €"]})

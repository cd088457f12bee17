"""Times, periods, zones and shorthand are quantities, and print as they were written."""

import io
import json
from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from explorer.explain.candidates import sweep
from explorer.explain.edits import edit_for
from explorer.explain.whatif import alternatives
from explorer.explain.wording import question
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.exports.row_table import as_read
from explorer.exports.spreadsheet import to_csv
from explorer.exports.text import to_text
from explorer.figures.common.axes import axis_of
from explorer.quantities import error_text, statistic, typed_value, value_text
from explorer.run import fit, prepare
from explorer.schema import Column, ExplorerError
from explorer.settings import Settings
from explorer.tables.read import read_by_schema, read_table
from tests.tables.test_kinds import read, topics, values

ALL_ROWS = Settings(target="y", test_size=0)


def run_for(cells, answers, settings=ALL_ROWS):
    data = pd.DataFrame({"x": cells, "y": answers}).to_csv(index=False).encode()
    return fit(prepare(read_table(data, "t.csv", settings), settings), settings)


def predicted(model, data):
    rows = read_new_rows(model, data, "new", Settings())
    return predictions(model, rows, details=False).frame["prediction"].tolist()


@pytest.mark.parametrize(
    ("name", "cells", "clock", "seconds"),
    [
        ("v", ["20:19", "05:51", "24:00"], "hh:mm", [73_140, 21_060, 86_400]),
        ("v", ["12:05 AM", "1:00 pm", "9 PM"], "hh:mm", [300, 46_800, 75_600]),
        ("v", ["09:30", "09:30:15"], "hh:mm", [34_200, 34_215]),
        ("v", ["0:28:58", "26:00:00", "-0:01:00", "0"], "h:mm:ss", [1738, 93_600, -60, 0]),
        ("v", ["0 days 00:25:00", "-1 days +23:00:00"], "h:mm:ss", [1500, -3600]),
        ("v", ["1h 30m", "2 hr 5 min", "45m", "PT90S"], "h:mm:ss", [5400, 7500, 2700, 90]),
        ("v", ["53:13", "9:31"], "m:ss", [3193, 571]),
        ("v", ["1:23.5", "1:24"], "m:ss", [83.5, 84]),
        ("v", ["12:05", "1:02:10"], "[h:]m:ss", [725, 3730]),
        ("pace", ["5:30", "6:10"], "m:ss", [330, 370]),
        ("hours worked", ["37:30", "8:00"], "h:mm", [135_000, 28_800]),
    ],
)
def test_times_are_seconds(name, cells, clock, seconds):
    table = read(cells, name=name)
    assert (table.columns[1].clock, values(table)) == (clock, seconds)
    assert not table.notices


@pytest.mark.parametrize(
    ("cells", "unit", "expected"),
    [
        (["$3.2K", "$572", "$1.1M", "-$2bn"], "$", [3200, 572, 1_100_000, -2e9]),
        (["£1.5m", "£2 million", "£300k"], "£", [1.5e6, 2e6, 3e5]),
        (["3,2 M€", "572 €"], "€", [3.2e6, 572]),
        (["8.7M", "201k", "19M"], "", [8.7e6, 201_000, 19e6]),
        (["$5.50", "$7.25 USD", "USD 9"], "$", [5.5, 7.25, 9]),
        (["R 3,193.95", "R 57"], "R", [3193.95, 57]),
        (["RM571.80", "RM2,231.67"], "RM", [571.8, 2231.67]),
        (["AED 1,200.00", "AED 35.50"], "AED", [1200, 35.5]),
        (["1.5m", "2m"], "m", [1.5, 2]),
        (["300 K", "280 K"], "K", [300, 280]),
        (["4.8", ":", "...", "5"], "", [4.8, None, None, 5]),
    ],
)
def test_amounts(cells, unit, expected):
    table = read(cells)
    assert (table.columns[1].unit, values(table)) == (unit, expected)
    assert not table.notices


@pytest.mark.parametrize(
    "text",
    ["Oct-23", "Oct '23", "2023-Oct", "2023M10", "Q4 2023", "2023Q4", "2023-Q4", "4Q23", "Q4'23"],
)
def test_a_month_or_quarter_is_its_first_day(text):
    table = read([text, text])
    assert values(table) == [pd.Timestamp("2023-10-01")] * 2
    assert table.columns[1].period == ("quarter" if "Q" in text else "month")


@pytest.mark.parametrize(
    "ending",
    [
        *("3:05:00 PM GMT+2", "6:35:00 PM GMT+5:30", "8:05:00 AM EST", "10:05 GMT-3"),
        *("15:05:00 GMT+0200 (Eastern European Standard Time)", "5:05 AM Pacific Standard Time"),
    ],
)
def test_a_zone_may_be_spelt_out(ending):
    assert values(read([f"2024/01/31 {ending}"] * 2)) == [pd.Timestamp("2024-01-31 13:05")] * 2


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["R1", "R2", "R3"]),
        ("v", ["RM101", "RM102", "COP26"]),
        ("v", ["1B", "2B", "3B"]),
        ("v", ["5K", "10K"]),
        ("v", ["2D", "3D"]),
        ("v", ["Q1", "Q2", "Q3"]),
        ("v", ["Jan-01", "Jan-15", "Jan-31"]),
        ("v", ["1:1", "2:1", "16:9"]),
        ("scale", ["1:18", "1:24", "1:43"]),
        ("v", ["1", "1,2", "2,3", "3"]),
        ("v", ["1", "2", "3", "4", "1,2,4"]),
        ("v", ["NA", "KA", "KB", "MC"]),
        ("store", [f"{n:03}" for n in range(80, 120)]),
        ("v", [f"{n:05}" for n in range(9980, 10_020)]),
    ],
)
def test_lookalikes_stay_categories(name, cells):
    assert values(read(cells * 2, name=name)) == cells * 2


def test_decimal_commas_are_not_lists_of_answers():
    assert values(read(["1", "1,3", "1,7", "2,3", "2"])) == [1, 1.3, 1.7, 2.3, 2]
    assert values(read(["1,5", "4,5", "5"])) == [1.5, 4.5, 5]


def test_padded_measurements_are_numbers_with_a_way_back():
    cells = [f"{n:03}" for n in range(80, 120)] * 2
    table = read(cells)
    assert values(table) == list(map(int, cells)) and topics(table) == ["kind"]
    assert values(read(cells, kinds=(("v", "category"),))) == cells
    assert values(read(["062", "007"], name="humidity")) == [62, 7]


def test_a_chosen_kind_works_or_names_the_cell():
    number, date = {"kinds": (("v", "number"),)}, {"kinds": (("v", "date"),)}
    assert values(read(["5K", "10K"], **number)) == [5000, 10_000]
    assert values(read(["1:18"], name="score", kinds=(("score", "number"),))) == [4680]
    assert values(read(["Jan-01", "Jan-31"], **date))[0] == pd.Timestamp("2001-01-01")
    with pytest.raises(ExplorerError, match='"soon" on line 3'):
        read(["", "soon"], **date)
    assert '"DNF" on line 3' in read(["1:00:00", "DNF"], **number).notices[0].text


def test_text_workbooks_and_parquet_hold_the_same_times():
    frame = pd.DataFrame(
        {"took": [timedelta(minutes=25), timedelta(hours=26)], "at": [time(9, 30), time(16, 40, 5)]}
    )
    book = openpyxl.Workbook()
    for row in (list(frame), *frame.astype(object).itertuples(index=False)):
        book.active.append(list(row))
    book.save(sheet := io.BytesIO())
    for data in (frame.to_csv(index=False).encode(), frame.to_parquet(), sheet.getvalue()):
        table = read_table(data, "t")
        assert table.frame.to_dict("list") == {"took": [1500, 93_600], "at": [34_200, 60_005]}
        assert [column.clock for column in table.columns] == ["h:mm:ss", "hh:mm"]


@pytest.mark.parametrize(
    ("cells", "asked"),
    [
        (["09:00", "16:39", "16:40", "20:00"], "x <= 16:39"),
        (["0:10:00", "0:24:00", "0:26:00", "0:40:00"], "x <= 0:25:00"),
        (["9:31", "37:11", "37:12", "79:45"], "x <= 37:11"),
        (["£900", "£60,000", "£75,000", "£80,000"], "x <= £67,500"),
        (["1%", "12%", "13%", "50%"], "x <= 12.5%"),
        (["Q1 2023", "Q3 2023", "Q4 2023", "Q1 2024"], "x <= Q3 2023"),
        (["Jan-23", "Dec-23", "Jan-24", "Feb-24"], "x <= Dec 2023"),
    ],
)
def test_a_question_is_in_the_columns_terms_and_survives_saving(cells, asked):
    run = run_for(cells, list("aabb"))
    saved = from_json(to_json(run.model))
    assert question(run.tree.condition(0)) == question(saved.tree.condition(0)) == asked
    for cell, answer in zip(cells, "aabb", strict=True):
        assert predicted(saved, f'x,other\n"{cell}",1\n'.encode()) == [answer]


@pytest.mark.parametrize(
    "write",
    [
        lambda n: f"{n // 60 % 24:02}:{n % 60:02}",
        lambda n: f"{n // 600}:{n // 10 % 60:02}.{n % 10}",
        lambda n: f"{'-' if n % 2 else ''}{n // 3600}:{n // 60 % 60:02}:{n % 60:02}",
        lambda n: f"${n * 7.31 - 9000:,.2f}",
        lambda n: f"{n * 7.31:,.2f} €".translate(str.maketrans(",.", ".,")),
        lambda n: f"{n / 70:.3f}%",
        lambda n: f"Q{n % 4 + 1} {1990 + n // 200}",
    ],
)
def test_a_shown_threshold_typed_back_parts_the_rows_as_the_true_one_does(write):
    rng = np.random.default_rng(0)
    cells = [write(n) for n in rng.integers(0, 5000, 300).tolist()]
    run = run_for(cells, rng.choice(["a", "b"], 300), Settings(target="y", test_size=0.5))
    line, x = sweep(run.group(0), 0), run.dataset.X[:, 0]
    assert len(line) > 20
    for split in map(line.condition, range(len(line))):
        typed = typed_value(split.column, edit_for("", split)[3][0])
        assert np.array_equal(x <= typed, x <= split.threshold)


def test_a_model_that_took_times_for_categories_still_does():
    settings = Settings(target="y", test_size=0, kinds=(("x", "category"),))
    run = run_for(["08:00", "12:00", "18:00"] * 3, list("aba") * 3, settings)
    model = from_json(json.dumps(json.loads(to_json(run.model)) | {"version": 1}))
    assert predicted(model, b"x,z\n08:00,1\n12:00,1\n18:00,1\n") == list("aba")


@pytest.mark.parametrize(("trained", "new"), [("0:28:58", "28:58"), ("28:58", "28:58:00")])
def test_times_with_other_parts_than_in_training_get_a_warning(trained, new):
    columns = read([trained, trained]).columns[1:2]
    assert not read_by_schema(f"v,z\n{trained},1\n".encode(), "new", columns).notices
    assert "as hours" in read_by_schema(f"v,z\n{new},1\n".encode(), "new", columns).notices[0].text


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        ('"£"#,##0', "£"),
        ("#,##0.00 [$€-407]", "€"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$"),
        ("[$AED]\\ 0.00;[Red]0", "AED"),
        ("0%", "%"),
        ('0"%"', ""),
        ("[$-409]0.00", ""),
    ],
)
def test_a_sheets_number_format_gives_the_unit(code, unit):
    book = openpyxl.Workbook()
    for row, cells in enumerate([("n", "v"), (1, 0.5), (2, 0.25)], 2):
        for place, cell in enumerate(cells, 2):
            book.active.cell(row, place, cell).number_format = code if place == 3 else "General"
    book.save(sheet := io.BytesIO())
    table = read_table(sheet.getvalue(), "t.xlsx")
    assert [column.unit for column in table.columns] == ["", unit]
    again = read_by_schema(sheet.getvalue(), "new", table.columns)
    assert again.X[:, 1].tolist() == [0.5, 0.25] and not again.notices


def test_classes_that_are_times_are_named_as_times():
    assert run_for([1, 2, 3, 4], ["08:00", "08:00", "17:30", "17:30"]).model.classes == (
        "08:00",
        "17:30",
    )


def test_bare_shorthand_counts_only_in_a_column_that_has_it():
    assert values(read(["12", "14", "221B", "15", "16"])) == [12, 14, None, 15, 16]
    assert values(read(["1.7m", "1.8M", "1.6m", "2m"])) == [1.7, None, 1.6, 2]
    for cells, expected in ((["1.5K", "2M"], 5000), (["1500", "20"], np.nan)):
        model = from_json(to_json(run_for(cells, ["a", "b"]).model))
        rows = read_new_rows(model, b"x,z\n5K,1\n", "new", Settings())
        np.testing.assert_equal(rows.X[0, 0], expected)


def test_a_what_if_moves_to_a_whole_quarter():
    run = run_for(["Q1 2023", "Q3 2023", "Q4 2023", "Q1 2024"], list("aabb"))
    for row, wanted in ((0, "to Q4 2023"), (3, "to Q3 2023")):
        (found,) = alternatives(run.model, run.dataset.X[row], np.ones(1))
        assert wanted in found.changes[0].text(3)


def test_a_models_unit_may_be_millions_itself():
    document = json.loads(to_json(run_for(["$1", "$2", "$8", "$9"], list("aabb")).model))
    document["features"][0]["unit"] = "$ million"
    model = from_json(json.dumps(document | {"version": 1}))
    assert predicted(model, b"x,z\n$2 million,1\n$8 million,1\n") == list("ab")


def test_values_and_statistics_keep_their_notation():
    pounds, at = Column("x", unit="£"), Column("x", clock="hh:mm")
    assert [value_text(pounds, v) for v in (950.5, -1200, 0.125)] == [
        "£950.50",
        "-£1,200",
        "£0.125",
    ]
    assert [statistic(pounds, v) for v in (1_030_880.4, 571.83)] == ["£1,030,880", "£571.83"]
    assert [statistic(Column("x"), v) for v in (2024.2, 1_030_880.4)] == ["2024", "1,030,880"]
    assert statistic(Column("x", unit="%"), 0.123456) == "12.35%"
    assert (statistic(at, 60_010), error_text(at, 754.2)) == ("16:40", "0:12:34")
    prices = [f"£{price:,}" for price in range(1_030_870, 1_030_891)]
    assert "£1,030,880" in to_text(run_for(list("ab") * 10 + ["a"], prices))


def test_an_axis_of_times_has_ticks_on_the_hour():
    layout = axis_of(Column("x", clock="hh:mm"), np.array([600.0, 86_000])).layout()
    assert layout["ticktext"] == ["00:00", "06:00", "12:00", "18:00", "24:00"]


def test_listed_rows_show_times_as_times_and_days_with_none():
    table = read_table(b"day,took,n\n2024-03-01,0:25:00,1\n,,2\n", "t.csv")
    frame = as_read(table, np.arange(2), ["day", "took", "n"])
    assert str(frame["day"].iloc[0]) == "2024-03-01"
    assert to_csv(frame).splitlines()[1:] == [b"2024-03-01,0:25:00,1", b",,2"]

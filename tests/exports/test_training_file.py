"""On the file that a tree learnt from, however it is written and loaded, exports match the app."""

import csv
import sqlite3

import duckdb
import pandas as pd
import psycopg
import pytest
import sqlglot

from explorer.exports.formats import DIALECTS
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.sql.query import to_sql
from tests.databases import ask_duckdb, ask_postgres, ask_sqlite
from tests.exports.answers import expected, in_python

COLUMNS = {
    "money": ("number", ["$950.50", "$1,200", "($30.25)", "$1,234,567.10", "$-", "-$4", "n/a"]),
    "percents": ("number", ["12.3%", "5%", "-0.5%", "100%", ""]),
    "decimal commas": ("number", ["1,5", "2,25", "10", "-3,125", "?"]),
    "euros": ("number", ["1.234,50 €", "999,99 €", "12.000 €", "1.000.000,00 €", "−5 €"]),
    "units": ("number", ["3 kg", "12.5 kg", "1 200 kg", "7kg", "40-"]),
    "missing marks": ("number", ["1.5", "2", "3", "4e2", "NA", "-", "", "unknown"]),
    "infinities": ("number", ["-inf", "1", "2", "inf", "NaN"]),
    "ISO dates": ("date", ["2024-02-28", "2024-02-29", "2024-03-01", ""]),
    "ISO times": ("date", ["2024-03-01T09:00:00", "2024-03-01 09:00:01", "2024-03-01 10:00:00"]),
    "UTC": ("date", [f"2024-{day}T{h}:30:00Z" for day in ("02-29", "07-01") for h in (22, 23)]),
    "zones": (
        "date",
        [
            "2000-03-01T00:30:00+02:00",
            "2000-02-29T23:00:00+00:00",
            "2000-02-29T18:15:00-05:30",
            "1899-12-31T23:59:59+01:00",
            "2000-03-01T05:30:00+05:30",
        ],
    ),
    "US dates": ("date", ["1/5/2024", "12/25/2023", "2/13/2024", "10/1/2024", "never", "3/4/2024"]),
    "German dates": ("date", ["05.01.24", "25.12.99", "01.02.24", "13.01.24"]),
    "US times": (
        "date",
        ["1/15/2024 9:05 AM", "1/15/2024 12:05 AM", "1/15/2024 12:05 PM", "1/15/2024 1:00 PM"],
    ),
    "short months": ("date", ["05-Jan-2024", "17-Feb-2024", "01-Dec-2023", "09-Aug-2024"]),
    "long months": ("date", ["March 3, 2024", "May 21, 2024", "September 9, 2023", "July 4, 2024"]),
    "packed dates": ("date", ["20240131", "20240201", "20231225", "20240704"]),
    "serial dates": ("date", ["45322", "45323", "45400", "44000"]),
    "times of day": ("number", ["08:00", "9:30", "17:00", "21:15", "21:15:30"]),
    "am and pm": ("number", ["12:05 AM", "9:30 am", "12:05 PM", "1:00:30 PM", "11 pm", "NA"]),
    "durations": ("number", ["0:04:05", "0:04:05.5", "27:00:00", "-0:10:00", "1:00:00", "", "DNF"]),
    "days": (
        "number",
        ["0 days 00:25:00", "1 day, 0:00:01", "2 days 03:00:00", "-1 day, 23:00:00"],
    ),
    "minutes": ("number", ["53:13", "9:31", "9:31.25", "79:45", "1:02:10", "-0:30"]),
    "spoken durations": ("number", ["1h 30m", "2 hr 5 min", "45m", "PT1H31M", "1h 5m 3s"]),
    "shorthand": ("number", ["$3.2K", "$572", "$4.8M", "$1,200", "-$1.5bn", "$2 million"]),
    "shorthand after": ("number", ["3,2 M€", "572 €", "4,5 k€", "12 k€"]),
    "bare shorthand": ("number", ["8.7M", "201k", "19M", "950"]),
    "currency codes": ("number", ["USD 3,193.95", "$2,231.67", "$45.10 USD", "12.50 USD"]),
    "rand": ("number", ["R 3,193.95", "R 571.80", "R12.00", "-R 4.50"]),
    "padded amounts": ("number", [f"{n:03}" for n in range(90, 105)]),
    "colons": ("number", ["4.8", "4.9", "5.1", ":"]),
    "months": ("date", ["Dec-23", "Apr-24", "Apr-23", "Oct-99"]),
    "coded months": ("date", ["2023M12", "2024M04", "2023M04", "1999M10"]),
    "quarters": ("date", ["Q4 2023", "Q2 2024", "Q1 2023", "Q3 2023"]),
    "quarters after": ("date", ["2023Q4", "2024-Q2", "1Q23", "Q3'23"]),
    "form zones": (
        "date",
        [f"2024/03/01 {t}" for t in ("9:00:00 AM GMT+1", "9:00:00 AM GMT+10", "11:00:00 PM EST")]
        + ["2024/03/01 9:00:00 AM GMT+5:30", "2024/03/01 9:00:00 AM GMT-3"],
    ),
    "named zones": ("date", [f"2024-03-01 09:00:00 {z}" for z in ("EST", "CEST", "IST", "UTC")]),
    "multi-select": ("category", ["1", "1,2", "2,3", "3", "1,3"]),
    "padded codes": ("category", ["01", "02", "10", "07", ""]),
    "truths": ("category", ["TRUE", "FALSE", ""]),
    "answers": ("category", ["yes", "no"]),
    "spellings": (
        "category",
        ["Red", "red", "RED.", " Red", "New  York", "New York", "Öl", "ÖL", "?"],
    ),
}


@pytest.fixture
def trained(run_of, tmp_path):
    """Each spelling is its own class, so that the tree must tell every value from every other."""

    def train(cells, name="x"):
        path = tmp_path / "train.csv"
        rows = [(cell, f"class {i}") for i, cell in enumerate(cells)] * 2
        rows += [row for row in rows if any(map(str.isdigit, row[0]))] * 10
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([(name, "y"), *rows])
        run = run_of(path, target="y", features=(name,), max_depth=None, test_size=0)
        saved = from_json(to_json(run.model))
        return saved, path, {name: [cell for cell, _ in rows]}, expected(run.model, run.dataset.X)

    return train


@pytest.mark.parametrize("case", COLUMNS)
def test_exports_give_the_answers_of_the_app(case, trained, postgres):
    kind, spellings = COLUMNS[case]
    model, path, text, answers = trained(spellings, "date" if kind == "date" else "x")
    assert model.features[0].kind == kind
    assert len(set(answers)) >= min(len(spellings), 4) - 1
    guessed = pd.read_csv(path).astype(object)
    guessed = guessed.where(guessed.notna(), None).drop(columns="y").to_dict("list")

    assert in_python(model, text) == in_python(model, guessed) == answers
    for dialect in (None, "sqlite"):
        query = to_sql(model, dialect)
        assert ask_sqlite(query, text, "TEXT") == ask_sqlite(query, guessed) == answers
    for dialect in (None, "duckdb"):
        query = to_sql(model, dialect)
        assert ask_duckdb(query, path) == ask_duckdb(query, text) == answers
    for dialect in (None, "postgres"):
        query = to_sql(model, dialect)
        assert ask_postgres(postgres, query, text) == answers
        assert ask_postgres(postgres, query, guessed) == answers
        if case in ("UTC", "zones"):
            assert ask_postgres(postgres, query, text, "TIMESTAMPTZ") == answers
    for dialect in DIALECTS:
        assert sqlglot.parse_one(to_sql(model, dialect), dialect).named_selects[-1] == "prediction"


@pytest.mark.parametrize(
    ("case", "cell"),
    [
        ("money", "€5"),
        ("money", "3,5"),
        ("money", "1.234,5"),
        ("money", "1-2"),
        ("euros", "1.5"),
        ("decimal commas", "1.234"),
        ("missing marks", "$1,200"),
        ("durations", "90"),
        ("durations", "1:75:00"),
        ("am and pm", "13:00 PM"),
        ("minutes", "3:5"),
        ("shorthand", "$5 lakh"),
        ("quarters", "H1 2023"),
        ("quarters", "Q5 2023"),
        ("form zones", "2024/03/01 9:00:00 AM GMT+11"),
        ("ISO dates", "03/04/2024"),
        ("ISO times", "2024-03-01 09:00 PM"),
        ("US dates", "25/12/2024"),
        ("US dates", "5 Jan 2024"),
        ("short months", "05-Foo-2024"),
        ("UTC", "2024-03-01 09:00:00 EST"),
    ],
)
def test_what_cannot_be_converted_is_an_error(case, cell, trained, postgres):
    model, *_ = trained(COLUMNS[case][1])
    cells = {"x": [cell]}
    for own in (False, True):
        with pytest.raises(sqlite3.OperationalError):
            ask_sqlite(to_sql(model, "sqlite" if own else None), cells)
        with pytest.raises(duckdb.DataError if own else duckdb.Error):
            ask_duckdb(to_sql(model, "duckdb" if own else None), cells)
        with pytest.raises(psycopg.DataError):
            ask_postgres(postgres, to_sql(model, "postgres" if own else None), cells)
    with pytest.raises(ValueError, match=r"Cannot read|ambiguous"):
        in_python(model, cells)


@pytest.mark.parametrize(
    ("spellings", "cell"),
    [
        (["Red", "Green", "Blue"], "BLUE "),
        (["01", "001", "02"], "1"),
        (COLUMNS["ISO times"][1], "2024-03-01 09:00:00+02:00"),
    ],
)
def test_sql_stops_at_a_spelling_that_it_would_send_the_wrong_way(spellings, cell, trained):
    model, *_ = trained(spellings)
    with pytest.raises(sqlite3.OperationalError, match="Cannot read x: "):
        ask_sqlite(to_sql(model, "sqlite"), {"x": [cell]})
    with pytest.raises(duckdb.Error, match="Cannot read x: "):
        ask_duckdb(to_sql(model), {"x": [cell]})


def test_a_long_conversion_is_worked_out_once_and_a_short_one_suits_older_databases(trained):
    long, short = (to_sql(trained(COLUMNS[case][1])[0]) for case in ("form zones", "money"))
    assert long.count(" AS MATERIALIZED (") == long.count("SELECT") - 1
    assert "MATERIALIZED" not in short


def test_a_file_that_needed_no_conversion_gets_a_plain_case(run_of):
    query = to_sql(run_of("iris", max_depth=2, test_size=0).model, "postgres")
    width = 'data."petal width (cm)"'
    assert query.splitlines()[3:9] == [
        "SELECT data.*, CASE",
        """  WHEN data."petal length (cm)" <= 2.45 THEN 'setosa'""",
        f"  WHEN {width} <= 1.75 OR {width} IS NULL THEN 'versicolor'",
        "  ELSE 'virginica'",
        "END AS prediction",
        "FROM data",
    ]


def test_the_answer_never_shadows_a_column_called_prediction(trained):
    model, *_ = trained(["a", "b"], "prediction")
    assert sqlglot.parse_one(to_sql(model)).named_selects[-1] == "prediction_2"


def test_marks_in_a_file_so_large_that_it_is_parsed_as_numbers(run_of, tmp_path):
    path = tmp_path / "large.csv"
    path.write_text("x,y\n" + "1.5,low\n2.5,high\n?,none\n" * 30_000)
    query = to_sql(run_of(path, target="y").model)
    assert ask_sqlite(query, {"x": ["1.5", "2.5", "?"]}, "TEXT") == ["low", "high", "none"]

"""The SQL, run in three databases, and the Python function must agree with `predict`."""

import csv
import io
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

from explorer.explain.rules import asked_features
from explorer.exports.branches import nesting
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.exports.sql.dialects import Dialect
from explorer.exports.sql.query import DEEPEST_CASE, to_sql
from explorer.schema import ExplorerError
from explorer.settings import Settings
from tests.databases import ask_duckdb, ask_postgres, ask_sqlite
from tests.exports.answers import cells_of, expected, in_duckdb, in_python, in_sqlite
from tests.random_runs import chain_run, probing_rows, random_run, run_on


def in_the_app(model, cells):
    file = io.StringIO()
    csv.writer(file).writerows([[*cells, "n"], *zip(*cells.values(), range(10**6), strict=False)])
    rows = read_new_rows(model, file.getvalue().encode(), "new.csv", Settings())
    return predictions(model, rows, details=False).frame["prediction"].tolist()


def fitted(**columns):
    return run_on(pd.DataFrame(columns)).model


ENGINES = pytest.mark.parametrize("engine", [in_sqlite, in_duckdb, in_python])


@pytest.mark.parametrize("seed", range(30))
def test_every_export_agrees_on_thresholds_gaps_dates_and_awkward_names(seed, postgres):
    run = random_run(seed)
    X = probing_rows(run, seed)
    cells, answers = cells_of(run.model, X), expected(run.model, X)
    for engine in (in_sqlite, in_duckdb, in_python):
        assert engine(run.model, cells) == answers, engine.__name__
    assert ask_postgres(postgres, to_sql(run.model), cells) == answers
    assert ask_postgres(postgres, to_sql(run.model, "postgres"), cells) == answers
    assert ask_duckdb(to_sql(run.model, "duckdb"), cells) == answers
    assert ask_sqlite(to_sql(run.model, "sqlite"), cells) == answers
    for dialect in ("mysql", "tsql", "bigquery", "snowflake"):
        query = sqlglot.parse_one(to_sql(run.model, dialect), dialect)
        asked = {run.model.features[feature].name for feature in asked_features(run.tree)}
        assert asked <= {column.name for column in query.find_all(sqlglot.exp.Column)}


@pytest.mark.parametrize("seed", range(8))
def test_text_messier_than_in_training_is_read_by_python_and_refused_by_sql(seed):
    run, rng = random_run(seed), np.random.default_rng(seed)
    X = probing_rows(run, seed)
    X = X[~np.isinf(X).any(axis=1)][:150]
    manners = [str, str.upper, str.lower, " {} ".format]

    def typed(value):
        if value is None:
            return str(rng.choice(["", "NA", "?", "n/a", "#DIV/0!"]))
        if isinstance(value, float):
            return f"{value:.3g}"
        return manners[rng.integers(4)](value) if isinstance(value, str) else str(value)

    cells = {name: list(map(typed, values)) for name, values in cells_of(run.model, X).items()}
    answers = in_the_app(run.model, cells)
    assert in_python(run.model, cells) == answers
    with pytest.raises(sqlite3.OperationalError, match="Cannot read"):
        ask_sqlite(to_sql(run.model, "sqlite"), cells, "TEXT")


@ENGINES
@pytest.mark.slow
def test_a_tree_thousands_deep(engine):
    run = chain_run(3000)
    X = np.arange(0, 3001, 7.5)[:, None]
    assert engine(run.model, cells_of(run.model, X)) == expected(run.model, X)


@ENGINES
@pytest.mark.slow
def test_a_tree_too_bushy_for_nested_cases(engine):
    x = np.arange(2048.0)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(x % 32, unit="D")
    run = run_on(
        pd.DataFrame({"a": x // 64, "b": day, "c": np.where(x // 32 % 2, "p q", "r"), "y": x})
    )
    assert nesting(run.tree)[0] > DEEPEST_CASE + 2
    X = probing_rows(run, 0)
    assert engine(run.model, cells_of(run.model, X)) == expected(run.model, X)


@ENGINES
def test_a_tree_edited_by_hand_and_saved(engine):
    rng, sizes = np.random.default_rng(0), ["low", "medium", "high"]
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(rng.choice([*sizes, None], 80), sizes, ordered=True),
            "x": rng.choice([1, 2, 5, np.nan], 80),
            "y": rng.choice(list("abc"), 80),
        }
    )
    edits = (
        ("", "one-of-or-missing", "size", ("low", "high")),
        ("L", "at-most", "x", ("3",)),
        ("R", "missing", "x", ()),
        ("LL", "leaf", "", ()),
    )
    run = run_on(frame, edits=edits)
    assert len(run.forced) == 3
    X, saved = probing_rows(run, 0), from_json(to_json(run.model))
    assert engine(saved, cells_of(saved, X)) == expected(run.model, X)


@ENGINES
def test_a_tree_with_no_question(engine):
    assert engine(fitted(x=[1, 2], y=["a", "a"]), {"x": [1.0, None]}) == ["a", "a"]


@ENGINES
@pytest.mark.parametrize("missing_class", "ab")
def test_nan_is_missing_where_training_had_gaps(engine, missing_class, run_of):
    frame = pd.DataFrame({"x": [1, 2, 3, 4, None, np.inf], "y": [*"aabb", missing_class, "b"]})
    model = run_of(frame, target="y", test_size=0).model
    assert engine(model, {"x": [np.nan, None, np.inf]}) == [missing_class, missing_class, "b"]


def test_nan_is_otherwise_refused_rather_than_taken_for_a_large_number():
    with pytest.raises(duckdb.Error, match="Cannot read x: nan"):
        in_duckdb(fitted(x=[1, 2], y=["a", "b"]), {"x": [np.nan]})


@ENGINES
@pytest.mark.parametrize(
    ("levels", "new"),
    [
        (["a", "A"], ["a", "A"]),
        (["NA", "FR"], ["NA", "fr"]),
        (["Na", "K"], ["Na", "k"]),
        (["1", "2"], [1.0, 2.0]),
        (["True", "False"], [True, False]),
        ([">50K.", "New York"], [">50k", "new  york."]),
        (["İzmir", "ΟΔΟΣ"], ["İzmir", "ΟΔΟΣ"]),
        (["a", "a "], ["a", "a "]),
    ],
)
def test_levels_that_are_easy_to_confuse(engine, levels, new):
    model = fitted(x=[*levels, None, None, None], y=list("pqrrr"))
    assert engine(model, {"x": [*levels, None]}) == list("pqr")
    with suppress(sqlite3.OperationalError, duckdb.ConversionException):  # SQL may refuse.
        assert engine(model, {"x": [*new, None]}) == list("pqr")


def test_duckdb_loading_yes_and_no_as_booleans(tmp_path):
    (tmp_path / "new.csv").write_text("x\nyes\nno\n")
    with duckdb.connect() as database:
        database.read_csv(tmp_path / "new.csv", header=True).create("data")
        rows = database.execute(to_sql(fitted(x=["yes", "no"], y=["p", "q"]))).fetchall()
    assert [row[-1] for row in rows] == ["p", "q"]


@ENGINES
def test_plain_dates_on_a_threshold_go_left(engine):
    model = fitted(x=pd.to_datetime(["2024-03-01", "2024-03-03"]), y=["early", "late"])
    assert engine(model, {"x": [date(2024, 3, 2), date(2024, 3, 3)]}) == ["early", "late"]


def test_python_takes_pandas_cells_and_time_zones():
    model = fitted(x=pd.to_datetime(["2024-03-01", "2024-03-03", None]), y=["a", "b", "none"])
    east = datetime(2024, 3, 2, 1, tzinfo=timezone(timedelta(hours=2)))
    cells = [pd.Timestamp("2024-03-02"), np.datetime64("2024-03-03", "ns"), pd.NaT, pd.NA]
    cells += [east, east.replace(tzinfo=UTC)]
    assert in_python(model, {"x": cells}) == ["a", "b", "none", "none", "a", "b"]


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([1, 2000], "$1,200"),
        ([1, 2000], "3,5"),
        (pd.to_datetime(["2024-03-01", "2024-05-01"]), "03/04/2024"),
        (pd.to_datetime(["2024-03-01", "2024-05-01"]), "2024-03-01 09:00 PM"),
    ],
)
def test_text_that_needs_converting_is_never_taken_for_missing(values, text):
    model = fitted(x=values, y=["a", "b"])
    with pytest.raises(sqlite3.OperationalError, match="overflow"):
        in_sqlite(model, {"x": [text]})
    with pytest.raises(ValueError, match="Cannot read"):
        in_python(model, {"x": [text]})


def test_a_point_in_a_decimal_comma_column_is_not_guessed():
    model = fitted(x=[1, 2000], y=["a", "b"])
    columns = (replace(model.features[0], decimal="comma"),)
    model = replace(model, tree=replace(model.tree, columns=columns))
    model = from_json(to_json(model))
    with pytest.raises(sqlite3.OperationalError, match="overflow"):
        in_sqlite(model, {"x": ["1.234"]})
    with pytest.raises(ValueError, match="ambiguous"):
        in_python(model, {"x": ["1.234"]})


def test_a_column_that_is_not_there_is_an_error():
    model = fitted(age=[1, 2], y=["a", "b"])
    with pytest.raises(sqlite3.OperationalError, match="age"):
        in_sqlite(model, {"agee": [1]})
    with pytest.raises(KeyError, match="age"):
        in_python(model, {"agee": [1]})


def test_names_that_sql_cannot_tell_apart_are_refused():
    with pytest.raises(ExplorerError, match="Rename one"):
        to_sql(fitted(a=[0, 0, 1], A=[0, 1, 0], y=list("pqr")))


def test_both_databases_read_every_number_exactly():
    rng = np.random.default_rng(0)
    values = [*(rng.normal(size=1500) * 10.0 ** rng.integers(-320, 300, 1500)).tolist(), 5e-324]
    dialect = Dialect(None)
    numbers = (dialect.transpile(f"CAST({dialect.number(value)} AS DOUBLE)") for value in values)
    query = "SELECT " + ", ".join(numbers)
    with closing(sqlite3.connect(":memory:")) as sqlite, duckdb.connect() as duck:
        assert list(sqlite.execute(query).fetchone()) == values
        assert list(duck.execute(query).fetchone()) == values


def test_sql_asks_nothing_that_cannot_change_the_answer():
    model = fitted(x=[1, 1, 1, 2, 2, 3, 3, 3], y=list("aaabbbba"))
    assert model.tree.n_leaves == 3
    assert to_sql(model).count("<=") == 1
    assert in_sqlite(model, {"x": [1, 2, 3]}) == ["a", "b", "b"]


def test_sql_says_which_columns_need_a_number_type():
    plain = fitted(x=[1, 2, 3, 4], y=list("aabb"))
    assert '-- It needs a number type for "x".' in to_sql(plain)
    money = fitted(x=["$1", "$2", "$3", "$4"], y=list("aabb"))
    assert "number type" not in to_sql(money)
    assert in_duckdb(money, {"x": ["$1", "$4"]}) == ["a", "b"]

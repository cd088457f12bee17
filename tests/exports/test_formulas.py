"""Raw new rows get the same values from formulas in the app, a model file, SQL and Python."""

import random
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
import sqlglot

from explorer.exports import python_formulas
from explorer.exports.formats import DIALECTS
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.exports.python import to_python
from explorer.exports.snippet import to_snippet
from explorer.exports.sql.formulas import TEMPLATES
from explorer.exports.sql.query import to_sql
from explorer.run import fit, prepare
from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.formulas.operations import OPERATIONS, in_order
from explorer.tables.read import read_table
from explorer.ui.predict.sources import Fields
from tests.databases import ask_duckdb, ask_postgres, ask_sqlite
from tests.exports.answers import in_python

ROWS = 40
DAYS = [(1900, 2, 28), (1900, 3, 1), (1969, 12, 31), (2000, 2, 29), (2024, 1, 1), (2024, 12, 31)]
FORMS = {
    "N": "a|b|x|2|0.5|(N + N)|(N - N)|(N * N)|(N / N)|(a / b)|-N|(N) ^ b|log(N)|log10(N)|sqrt(N)|"
    "exp(N)|abs(N)|floor(x / b)|ceil(x * a)|round(x / 3, 1)|mod(a, b)|min(N, N)|max(N, N, N)|"
    "if(T, N, N)|(if(T, 1, 3) / 2)|coalesce(N, N)|((T) / ((T) + 1))|year(D)|quarter(D)|month(D)|"
    "day(D)|weekday(D)|hour(D)|days_between(D, D)|(D - D)",
    "T": "x > b|a <= b|a = b|a / b >= 0.5|(T and T)|(T or T)|(not T)|missing(N)|S = 'pro'|"
    "plan in ('basic', 'gold')|plan != S|a in (0, 3)|D < D|end > 2000-02-29|S is missing|paid",
    "S": "plan|group(S, 'low' = ('basic', 'o''clock'))|group(plan, top = 'gold', 'rest')|"
    "if(T, S, 'else')|coalesce(S, 'none given')|bands(x, -1, 0, 2.5)|bands(end, 1970-01-01)",
    "D": "start|end|max(D, D)|coalesce(D, 2020-05-05)|if(T, D, D)",
}


def formula(draw, kind, depth=3):
    options = FORMS[kind].split("|")
    simple = [form for form in options if not FORMS.keys() & set(form)]
    return filled(draw, draw.choice(options if depth else simple), depth - 1)


def filled(draw, form, depth):
    return "".join(formula(draw, c, depth) if c in FORMS else c for c in form)


def raw_cells(seed, plans=("basic", "pro", "o'clock")):
    draw = random.Random(seed)

    def moment():
        return datetime(*draw.choice(DAYS)) + timedelta(minutes=draw.choice([0, 61, 1439]))

    makers = {
        "a": lambda: draw.randint(-3, 7),
        "b": lambda: draw.randint(-2, 3),
        "x": lambda: draw.choice([0.0, 2.5, -1.0, round(draw.uniform(-9, 9), 2)]),
        "plan": lambda: draw.choice(plans),
        "paid": lambda: draw.choice(["Yes", "No"]),
        "start": moment,
        "end": lambda: moment().date() + timedelta(days=draw.randint(0, 70) * draw.randint(0, 1)),
    }
    return {
        name: [make() if draw.random() > 0.12 else None for _ in range(ROWS)]
        for name, make in makers.items()
    }


def as_file(cells):
    return pd.DataFrame(cells, dtype=object).to_csv(index=False).encode()


def grown(cells, **choices):
    """A tree with a leaf for each value of its features, so that any wrong value shows."""
    data = as_file(cells | {"y": np.random.default_rng(0).normal(size=ROWS)})
    settings = Settings(target="y", max_depth=None, test_size=0, **choices)
    return fit(prepare(read_table(data, "old.csv", settings), settings), settings)


def in_app(model, cells):
    rows = read_new_rows(model, as_file(cells), "new.csv", Settings())
    return predictions(model, rows, details=False).frame["prediction"].tolist()


@pytest.fixture(scope="module")
def runs():
    """A tree on one formula for each of the forms, whose parts are drawn at random."""
    draw, cells, found = random.Random(7), raw_cells(1), []
    forms = [form for kind in FORMS.values() for form in kind.split("|") if len(form) > 3]
    for form in forms:
        try:
            found.append(grown(cells, derive=(f"v = {filled(draw, form, 1)}",), features=("v",)))
        except ExplorerError as error:
            assert "same for every row" in str(error)
    return [run for run in found if run.tree.n_leaves > 1]


def test_every_export_has_every_operation():
    python = python_formulas.STRICT.keys() | python_formulas.OTHERS.keys()
    assert OPERATIONS.keys() == TEMPLATES.keys() == python


def test_raw_rows_get_the_same_answers_everywhere(runs, postgres):
    cells = raw_cells(2, plans=("basic", "pro", "o'clock", "gold", "brand new"))
    cells = {name: values + raw_cells(1)[name] for name, values in cells.items()}
    parts = in_order(run.model.features[0].formula.expression for run in runs)
    assert {part.op for part in parts} >= {*OPERATIONS, "in", "bands", "recode"}
    for run in runs:
        loaded = from_json(to_json(run.model))
        expected, query = in_app(loaded, cells), to_sql(loaded)
        assert expected[ROWS:] == run.predicted.tolist()
        answers = {
            "python": in_python(loaded, cells),
            "sqlite": ask_sqlite(query, cells),
            "duckdb": ask_duckdb(query, cells),
            "postgres": ask_postgres(postgres, query, cells),
        }
        wrong = [name for name, found in answers.items() if found != expected]
        assert not wrong, loaded.features[0].formula.steps


def test_the_one_row_form_works_out_what_the_table_did(runs):
    for run in runs:
        fields, rows = Fields.of(run.model), np.arange(0, ROWS, 5)
        typed = fields.values(run.dataset, rows)
        typed[:, list(fields.computed)] = -1
        worked_out = [fields.completed(row)[0] for row in typed]
        np.testing.assert_allclose(worked_out, run.dataset.X[rows, 0], rtol=1e-14)


CHAIN = {
    "derive": (
        "Level = rename(plan)",
        "ratio = a / b",
        '"log ratio" = ln(RATIO) + month(start)',
        "kind = group(level, 'it''s\n-- low' = basic)",
    ),
    "where": ("a > -3", "y > -2"),
    "features": ("log ratio", "kind", "Level", "a", "start"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_chained_steps_are_sql_in_every_dialect(dialect, postgres):
    model, cells = grown(raw_cells(1), **CHAIN).model, raw_cells(3)
    query = to_sql(model, dialect)
    assert len(sqlglot.parse(query, read=dialect)) == 1
    ask = {"sqlite": ask_sqlite, "duckdb": ask_duckdb}.get(dialect)
    if dialect == "postgres":
        assert ask_postgres(postgres, query, cells) == in_app(model, cells)
    elif ask:
        assert ask(query, cells) == in_app(model, cells)


@pytest.mark.slow
def test_a_long_chain_of_steps_does_not_swell_in_a_database(postgres):
    steps = ("v0 = x", *(f"v{n + 1} = sqrt(abs(v{n} * v{n} - a))" for n in range(12)))
    model, cells = grown(raw_cells(1), derive=steps, features=("v12",)).model, raw_cells(3)
    query, expected = to_sql(model), in_app(model, cells)
    assert ask_sqlite(query, cells) == ask_postgres(postgres, query, cells) == expected
    assert ask_duckdb(query, cells) == expected


def test_formulas_read_cells_as_the_training_file_wrote_them():
    draw = random.Random(0)
    cells = {
        "price": [f"${draw.randint(0, 3000):,}" for _ in range(ROWS - 1)] + ["n/a"],
        "day": [f"{draw.randint(13, 28)}/{draw.randint(1, 12):02}/2024" for _ in range(ROWS)],
        "note": [f"row number {row} has its own words" for row in range(ROWS)],
        "size": ["inf", "-inf", *map(str, range(ROWS - 2))],
    }
    derive = (
        "u = price / day(max(day, 2024-06-01))",
        "v = note = 'row number 3 has its own words'",
        "w = size*0",
    )
    for feature in "uvw":
        model = from_json(to_json(grown(cells, derive=derive, features=(feature,)).model))
        expected, query = in_app(model, cells), to_sql(model)
        assert len(set(expected)) > 1
        assert ask_sqlite(query, cells) == ask_duckdb(query, cells) == expected
        assert in_python(model, cells) == expected


def test_a_filter_drops_no_row_that_is_scored_and_says_so():
    run, cells = grown(raw_cells(1), **CHAIN), raw_cells(3)
    model = from_json(to_json(run.model))
    assert "learnt only from rows with (a > -3) and (y > -2)" in to_sql(model)
    assert "learnt only from rows" in to_python(model)
    assert len(in_app(model, cells)) == len(in_python(model, cells)) == ROWS
    rows = read_new_rows(model, as_file(cells), "new.csv", Settings())
    assert "Every row of new.csv is scored" in rows.notices[-1].text
    rows = read_new_rows(replace(model, filters=model.filters[:1]), as_file(cells), "n", Settings())
    assert f"also scores {sum(a in (None, -3) for a in cells['a'])} rows" in rows.notices[-1].text


def test_the_snippet_refits_with_weights_and_scores_raw_rows(tmp_path, monkeypatch):
    run = grown(raw_cells(1), **CHAIN | {"weight": "x2", "derive": (*CHAIN["derive"], "x2 = x^2")})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_bytes(run.dataset.table.source[0])
    exec(to_snippet(run, from_sample=False), names := {})
    cells = raw_cells(3)
    assert names["predict"](pd.DataFrame(cells)).tolist() == in_app(run.model, cells)


def test_a_model_file_with_a_faulty_formula_is_refused():
    text = to_json(grown(raw_cells(1), **CHAIN).model)
    for wrong in ("open(a)", "a / c", "a > b"):
        with pytest.raises(ExplorerError, match="is damaged"):
            from_json(text.replace('ln(ratio) + month(start)"', f'{wrong}"'))

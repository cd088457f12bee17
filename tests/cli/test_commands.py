import csv
import io
import json
from dataclasses import fields
from pathlib import Path

import openpyxl
import pytest

from explorer.exports.formats import FORMATS
from explorer.settings import Settings

ALL_ROWS = ("--test-size", 0)


def model_of(cli, *words):
    result = cli("fit", *words, *ALL_ROWS, "--format", "json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def test_the_text_tree_has_impurities_counts_and_scores(cli, shop):
    result = cli("fit", shop, *ALL_ROWS, "--criterion", "entropy")
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    assert lines[3:8] == [
        "income <= 67500? entropy 0.9710 10 rows [4, 6]",
        "yes: age <= 41.5? entropy 0.7219 5 rows [4, 1]",
        "yes: predict no entropy 0.0000 4 rows [4, 0]",
        "no: predict yes entropy 0.0000 1 row [0, 1]",
        "no: predict yes entropy 0.0000 5 rows [0, 5]",
    ]
    assert "\n    yes: predict no" in result.out
    assert "Training accuracy: 100.0% (10 of 10 rows)" in result.out
    assert "depth limit" not in result.out


def test_the_wifi_worked_example(cli, shared_data):
    out = cli("fit", shared_data / "wifi_localization.txt", *ALL_ROWS, "--max-depth", 2).out
    for piece in ("<= -54.5", "gini 0.5145", "[500, 0, 15, 497]", "[0, 442, 8, 0]", "95.6%"):
        assert piece in out
    assert "The depth limit of 2 stopped growth at 4 leaves" in out


def test_it_says_why_nothing_was_split(cli):
    Path("one.csv").write_text("x,y\n1,a\n2,a\n2,a\n")
    assert "Nothing was split" in cli("fit", "one.csv", "--target", "y").out


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_written_and_implied_by_the_name(cli, shop, name):
    suffix = FORMATS[name].suffix
    assert cli("fit", shop, "--format", name, "-o", "named").code == 0
    assert cli("fit", shop, "-o", f"implied{suffix}").out == ""
    same = Path("named").read_bytes() == Path(f"implied{suffix}").read_bytes()
    assert same == (name not in ("rules", "segments", "interactive"))


def test_every_setting_has_a_flag(cli):
    flags = cli("fit", "--help").out
    for setting in fields(Settings):
        name = "exclude" if setting.name == "all_but" else setting.name
        assert f"--{name.replace('_', '-').removesuffix('s')}" in flags


def test_columns_are_chosen_and_corrected_by_flag(cli):
    rows = [f"{i % 3},{['low', 'high', 'medium'][i % 3]},{i % 2},{'ab'[i % 2]}" for i in range(12)]
    Path("t.csv").write_text("\n".join(['n,size,"a, b",y', *rows]))

    def names(*flags):
        return [column["name"] for column in model_of(cli, "t.csv", *flags)["features"]]

    assert names("--features", "n, size") == names("--exclude", "a, b") == ["n", "size"]
    assert names("--features", 'n,"a, b"') == names("--exclude", "SIZE") == ["n", "a, b"]
    model = model_of(cli, "t.csv", "--kind", "n=category", "--order", "size=low,medium,high")
    assert model["features"][0]["kind"] == "category"
    assert model["features"][1]["levels"] == ["low", "medium", "high"]


def test_a_second_file_gives_the_test_rows(cli, shop):
    Path("new.csv").write_text("bought,income,age\nyes,99000,30\nyes,10000,20\n")
    assert "1 of 2 unseen rows" in cli("fit", shop, "--test-file", "new.csv").out


def test_the_cost_of_a_miss_sets_the_cutoff(cli, shop):
    model = model_of(cli, shop, "--positive-class", "yes", "--miss-cost", 4, "--max-depth", "none")
    assert (model["positive_class"], model["cutoff"]) == ("yes", 0.2)


def test_inspect(cli):
    Path("t.csv").write_text("n;day;colour\n1,5;2024-03-01;red\n;2024-03-05;Red\n2;;blue\n")
    result = cli("inspect", "t.csv", "--json")
    assert json.loads(result.out) == {
        "rows": 3,
        "targets": ["colour", "n"],
        "columns": [
            {"name": "n", "kind": "number", "missing": 1, "used": True},
            {"name": "day", "kind": "date", "missing": 1, "used": True},
            {"name": "colour", "kind": "category", "missing": 0, "used": False},
        ],
    }
    assert result.err.startswith("Note: ")
    table = cli("inspect", "t.csv").out
    assert "semicolons" in table
    assert "2024-03-01 to 2024-03-05" in table


def test_predict_keeps_the_rows_as_written_and_adds_the_answer(cli, shop):
    cli("fit", shop, *ALL_ROWS, "-o", "model.json")
    Path("new.csv").write_text('id,income,note,age\n007,67500,=1+1,41.50\n8,"$70,000",,\n')
    result = cli("predict", "model.json", "new.csv")
    assert list(csv.reader(io.StringIO(result.out))) == [
        ["id", "income", "note", "age", "prediction"],
        ["007", "67500", "'=1+1", "41.50", "no"],
        ["8", "$70,000", "", "", "yes"],
    ]
    detailed = next(
        csv.DictReader(io.StringIO(cli("predict", "model.json", "new.csv", "--details").out))
    )
    assert detailed["rule"] == "income <= 67500 and age <= 41.5"
    assert (detailed["probability no"], detailed["training rows"]) == ("1", "4")


def test_predict_counts_unseen_categories_and_keeps_an_old_prediction(cli):
    Path("t.csv").write_text("colour,unused,y\n" + "red,1,a\nblue,1,b\n" * 3)
    cli("fit", "t.csv", *ALL_ROWS, "-o", "model.json")
    Path("new.csv").write_text("colour,prediction\npink,old\nRED ,old\npink,old\n")
    result = cli("predict", "model.json", "new.csv")
    assert result.out.splitlines()[0] == "colour,prediction,prediction_2"
    assert result.out.splitlines()[2].endswith("old,a")
    assert "2 cells" in result.err


def test_predict_remembers_how_the_training_file_wrote_dates(cli):
    Path("t.csv").write_text("day,y\n13/03/2024,early\n14/03/2024,early\n15/03/2024,late\n")
    cli("fit", "t.csv", *ALL_ROWS, "--features", "day", "-o", "model.json")
    Path("new.csv").write_text("day,n\n01/04/2024,1\n")
    assert cli("predict", "model.json", "new.csv").out.endswith("late\n")


def test_a_tree_with_no_question_predicts_for_any_file(cli, shop):
    cli("fit", shop, *ALL_ROWS, "--max-depth", 0, "-o", "model.json")
    assert cli("predict", "model.json", shop).out.count(",yes\n") == 10


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit nowhere.csv", "Cannot read"),
        ("fit .", "Cannot read"),
        ("fit", "Give either a FILE"),
        ("frobnicate", "invalid choice"),
        ("fit shop.csv --target nope", '"nope"'),
        ("fit shop.csv --exclude nope", '"nope"'),
        ("fit shop.csv --exclude age,income", "no column to predict from"),
        ("fit shop.csv --max-depth -1", "--max-depth"),
        ("fit shop.csv --test-size nan", "from 0 to 0.9"),
        ("fit shop.csv --kind age", "COL=KIND"),
        ("fit shop.csv --order age=1", "low,medium,high"),
        ("fit shop.csv --target age --task regression --cutoff 0.2", "--positive-class"),
        ("fit shop.csv --positive-class maybe", '"no" and "yes"'),
        ("fit shop.csv --positive-class yes --miss-cost 0", "above 0"),
        ("fit shop.csv --criterion squared_error", "does not suit"),
        ("fit shop.csv --holdout file", "--test-file"),
        ("fit shop.csv -o no/such/tree.txt", "no folder"),
        ("fit shop.csv -o tree.docx", "--format"),
        ("predict shop.csv shop.csv", "not a model file"),
        ("serve --port 70000", "65535"),
    ],
)
def test_a_mistake_gets_one_plain_message(cli, shop, words, message):
    result = cli(*words.split())
    errors = [line for line in result.err.splitlines() if not line.startswith(("Note", "Warning"))]
    assert result.code in (1, 2)
    assert result.out == ""
    assert len(errors) == 1
    assert message in errors[0]


def test_no_command_starts_the_app(cli, monkeypatch):
    calls = []
    monkeypatch.setattr("explorer.ui.server.serve.serve", lambda *address: calls.append(address))
    cli()
    cli("--port", 9000)
    cli("serve", "--host", "127.0.0.1")
    assert calls == [(None, None), (None, 9000), ("127.0.0.1", None)]


def test_a_rule_beside_each_row_counts_a_long_list_of_categories(cli):
    Path("t.csv").write_text(
        "town,y\n" + "".join(f"t{n % 200},{'ab'[n % 2]}\n" for n in range(800))
    )
    cli("fit", "t.csv", *ALL_ROWS, "-o", "model.json")
    rows = list(csv.DictReader(io.StringIO(cli("predict", "model.json", "t.csv", "--details").out)))
    assert [row["prediction"] for row in rows] == ["a", "b"] * 400
    assert rows[0]["rule"].endswith("t36, t38 or 80 more")


def test_the_report_plots_rows_only_with_the_flag(cli, shop):
    assert "Line %{customdata" not in cli("fit", shop, "--format", "html").out
    assert "Line %{customdata" in cli("fit", shop, "--format", "html", "--include-rows").out
    assert "is for the report" in cli("fit", shop, "--include-rows").err


def test_sql_comes_in_the_dialect_asked_for(cli, shop):
    assert "data.`income`" in cli("fit", shop, "--format", "sql", "--dialect", "MySQL").out
    assert "is for SQL" in cli("fit", shop, "--dialect", "mysql").err


def test_predict_writes_excel_with_text_untouched_and_counts_what_csv_changes(cli, shop):
    cli("fit", shop, *ALL_ROWS, "-o", "model.json")
    Path("new.csv").write_text("Leads\n\nphone,income,age\n+44 20 7946,50000,30\n,,\n007,80000,\n")
    assert "1 cell gains a leading apostrophe" in cli("predict", "model.json", "new.csv").err
    result = cli("predict", "model.json", "new.csv", "--line-numbers", "-o", "out.xlsx")
    assert "apostrophe" not in result.err
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1::2] == [
        ("+44 20 7946", 50000, 30, "no", 4),
        ("007", 80000, None, "yes", 6),
    ]
    assert cli("predict", "model.json", "new.csv", "--keep-lines", "1").out.count("\n") == 5

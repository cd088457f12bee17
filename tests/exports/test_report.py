import re

import numpy as np
import pandas as pd
import pytest

from explorer.exports.methods import methods
from explorer.exports.report import HOLDS_NO_ROWS, HOLDS_ROWS, to_html
from explorer.figures.segments.curves import curve_figures
from explorer.run import fit, prepare
from explorer.settings import NO_LIMITS, Settings
from explorer.tables.read import read_table


def content(report):
    """The report without Plotly's own code."""
    return report[: report.index("</main>")].replace("&#x27;", "'")


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_report_holds_rows_only_if_asked_and_says_which(task):
    rng = np.random.default_rng(0)
    pay = rng.integers(100_000, 999_999, 200)
    y = pay + 7 if task == "regression" else np.where(pay > 400_000, "high", "low")
    frame = pd.DataFrame({"pay": pay, "age": rng.integers(20, 60, 200).astype(object), "y": y})
    frame.loc[5, "age"] = "Secret"
    settings = Settings(features=("pay", "age"), max_depth=2)
    table = read_table(frame.to_csv(index=False).encode(), "staff.csv", settings)
    run = fit(prepare(table, settings), settings)

    def cells_in(report):
        return {str(cell) for cell in (*pay, *pay + 7, "Secret")} & set(re.findall(r"\w+", report))

    plain, full = content(to_html(run)), content(to_html(run, include_rows=True))
    assert cells_in(plain) == set()
    assert cells_in(full) >= {*map(str, pay), "Secret"}
    assert HOLDS_NO_ROWS in plain
    assert HOLDS_ROWS in full


def test_merging_leaves_changes_no_curve(run_of):
    choices = {"max_depth": 5, "positive_class": "left"}
    plain, merged = (run_of("churn", merge_leaves=merge, **choices) for merge in (False, True))
    caption = curve_figures(plain)["ROC"]["layout"]["meta"]["caption"]
    assert "is 0.85" in caption
    assert caption in to_html(merged)


def run_of_file(data, **choices):
    settings = Settings(**choices)
    return fit(prepare(read_table(data, "pay.csv", settings), settings), settings)


def test_the_report_asks_its_reader_nothing():
    run = run_of_file(b"town,y\n" + "Köln,a\nBonn,b\n".encode("cp1252") * 20)
    assert any(notice.text.endswith("?") for notice in run.notices)
    about = re.search("About the data</h2>(.*?)</ul>", to_html(run, include_rows=True))[1]
    assert "ambiguous" in about
    assert "?" not in about


def test_the_methods_follow_the_steps_the_weights_and_the_limits():
    rows = "".join(f"{n},{n % 3 + 1},{n % 10},{n * 7 % 50}\n" for n in range(100))
    choices = {
        "derive": ("high = pay > 30",),
        "where": ("age >= 20",),
        "target": "high",
        "features": ("age",),
    }
    data = f"age,w,team,pay\n{rows}".encode()
    more = {"weight": "w", "class_weight": "balanced", "min_samples_leaf": 5, "seed": 7}
    text = methods(run_of_file(data, holdout="groups", holdout_column="team", **choices, **more))
    for fact in (
        '80 rows of "pay.csv"',
        "age >= 20 were kept",
        "high = pay > 30",
        "56 training rows",
        "a depth of at most 3 and at least 5 rows in a leaf.",
        'weighted by "w"',
        "same total weight",
        'tested on 24 rows that it was not grown on, drawn at random as whole groups of "team"',
        "seed 7",
    ):
        assert fact in text
    text = methods(run_of_file(data, test_size=0, max_depth=None, **choices))
    assert "no limit on size" in text
    assert "cross-validated on 80 rows in 5 folds" in text
    assert "weight" not in text


@pytest.mark.parametrize("name", NO_LIMITS)
def test_the_methods_state_every_limit(run_of, name):
    assert "no limit on size" in methods(run_of("iris", **NO_LIMITS))
    stated = methods(run_of("iris", **NO_LIMITS | {name: 17}))
    assert "no limit on size" not in stated
    assert " 17" in stated

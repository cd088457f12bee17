import re

import numpy as np
import pandas as pd
import pytest

from explorer.exports.report import HOLDS_NO_ROWS, HOLDS_ROWS, to_html
from explorer.figures.segments.curves import curve_figures
from explorer.run import fit, prepare
from explorer.settings import Settings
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

"""A saved tree on later rows: real shifts are marked, and chance and overfitting are not."""

import json

import numpy as np
import pytest
from scipy import stats

from benchmarks.false_alarms import OUTCOMES, Trial, share_marked
from explorer.evaluation import shifts
from explorer.exports.check import check_rows, read_labelled_rows, to_json, to_text
from explorer.exports.model_file import to_json as model_json
from explorer.exports.model_reader import from_json
from explorer.run import fit, prepare
from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.read import read_table
from tests.exports.test_released_models import MODELS, NEW_ROWS, VERSION_2_ROWS


def saved(text, **choices):
    settings = Settings(target="y", test_size=0, max_depth=1, **choices)
    run = fit(prepare(read_table(text.encode(), "then.csv", settings), settings), settings)
    return from_json(model_json(run.model))


def checked(model, text):
    result, notices = check_rows(
        model, read_labelled_rows(model, text.encode(), "now.csv", Settings())
    )
    assert "nan" not in to_text(result)
    return json.loads(to_json(result)), " ".join(notice.text for notice in notices)


def table(**groups):
    """CSV text from each group's count of each outcome."""
    lines = (f"{x},{y}\n" * n for x, counts in groups.items() for y, n in counts.items())
    return "x,y\n" + "".join(lines)


THEN = table(a={1: 300, 0: 200}, b={1: 50, 0: 450})


def found(report):
    return [segment["shifts"] for segment in report["segments"]]


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (THEN, [[], []]),
        (table(a={1: 290, 0: 210}, b={1: 150, 0: 350}), [[], ["rate"]]),
        (table(a={1: 60, 0: 40}, b={1: 50, 0: 450}), [["size"], ["size"]]),
        (table(b={1: 50, 0: 450}), [["size"], ["size"]]),
    ],
    ids=["same", "rate", "size", "empty segment"],
)
def test_only_what_shifted_is_marked(now, expected, class_weight):
    report, _ = checked(saved(THEN, class_weight=class_weight), now)
    assert found(report) == expected
    assert [segment["then"]["rate"] for segment in report["segments"]] == [0.6, 0.1]


def test_a_shift_between_two_other_classes_is_named():
    model = saved(table(a={"p": 300, "q": 100, "r": 100}, b={"q": 250, "r": 250}))
    report, _ = checked(model, table(a={"p": 300, "q": 190, "r": 10}, b={"q": 250, "r": 250}))
    first = report["segments"][0]
    assert (first["class"], first["now"]["rate"], first["shifts"]) == ("r", 0.02, ["rate"])


def test_a_mean_that_moved_is_marked():
    model = saved(table(a={10: 50, 14: 50}, b={1: 50, 3: 50}), task="regression")
    report, _ = checked(model, table(a={10: 50, 14: 50}, b={7: 50, 9: 50}))
    assert found(report) == [[], ["mean"]]
    assert report["segments"][1]["now"]["mean"] == pytest.approx(8)
    assert report["r2"] == pytest.approx(1 - (4 + 37) / 2 / 6.5)


def test_blank_outcomes_are_left_out_and_new_classes_are_wrong():
    report, said = checked(saved(THEN), "x,y\na,1\nb,0\nb,\na,2\n")
    assert (report["rows"], report["accuracy"]) == (3, 2 / 3)
    assert "Left out 1 row" in said
    assert "wrong answer" in said


def test_classes_that_are_numbers_match_however_they_are_written():
    assert checked(saved(THEN), "x,y\na,1.0\nb,0.0\nb,\n")[0]["accuracy"] == 1


@pytest.mark.parametrize(
    ("now", "reason"),
    [
        ("x,z\na,1\nb,0\n", "known outcomes"),
        ("z,y\na,1\nb,0\n", 'tree needs: "x"'),
        ("x,y\na,yes\nb,no\n", "one of its classes"),
    ],
)
def test_a_file_that_cannot_check_the_tree_says_why(now, reason):
    with pytest.raises(ExplorerError, match=reason):
        checked(saved(THEN), now)


@pytest.mark.parametrize(("version", "rows"), [(1, NEW_ROWS), (2, VERSION_2_ROWS)], ids=["1", "2"])
def test_released_model_files_can_be_checked(version, rows):
    model = from_json((MODELS / f"version-{version}.json").read_bytes())
    report, _ = checked(model, rows.replace("answer", model.target.name))
    assert (report["rows"], report["accuracy"]) == (rows.count("\n") - 1, 1)


def test_the_test_of_two_shares_is_scipys():
    for hits, n, others, m in [
        (30, 100, 50, 120),
        (0, 12, 9, 20),
        (5, 10, 50, 100),
        (1, 900, 3, 8),
    ]:
        counts = [[hits, n - hits], [others, m - others]]
        expected = stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue
        given = map(np.atleast_1d, (hits / n, n, others / m, m))
        assert shifts._two_shares(*given)[0] == pytest.approx(expected)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_an_overfitted_tree_seldom_has_an_unshifted_file_marked(outcome):
    assert share_marked(Trial(outcome, rows=300, depth=4, new_rows=3000), files=40) <= 0.05


def test_that_takes_the_allowance_for_luck(monkeypatch):
    monkeypatch.setattr(shifts, "_range_but_for_luck", lambda _, values, __: (values, values))
    assert share_marked(Trial("noise", rows=300, depth=4, new_rows=3000), files=20) > 0.5


@pytest.mark.parametrize("outcome", OUTCOMES[1:])
def test_a_real_shift_is_found(outcome):
    assert share_marked(Trial(outcome, 3000, depth=2, new_rows=3000, shift=1), files=10) >= 0.9

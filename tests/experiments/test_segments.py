"""Ranked segments, their finding and their names."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explorer.experiments.finding import finding
from explorer.experiments.segments import segments_of
from explorer.explain.segment_names import segment_id
from explorer.exports.formats import FORMATS
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.exports.sql.query import to_sql
from explorer.run import fit, prepare
from explorer.settings import Settings
from explorer.tables.read import table_from_frame
from tests.databases import ask_duckdb, ask_sqlite
from tests.exports.answers import cells_of


def grown(frame, **choices):
    settings = Settings(target=frame.columns[-1], **{"test_size": 0} | choices)
    return fit(prepare(table_from_frame(frame, "t", settings), settings), settings)


def headline(run):
    return finding(run, segments_of(run)).headline


def with_every_name(run):
    leaves = np.flatnonzero(run.tree.is_leaf).tolist()
    names = tuple((segment_id(run.model, leaf), f"group {leaf}") for leaf in leaves)
    return fit(run.study, replace(run.settings, segment_names=names))


SHOP = pd.DataFrame(
    {
        "plan": ["monthly"] * 20 + ["yearly"] * 80,
        "fee": [10.0] * 19 + [np.nan] + [5.0] * 80,
        "churn": ["Yes"] * 15 + ["No"] * 5 + ["Yes"] * 10 + ["No"] * 70,
    }
)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_worked_example(class_weight):
    choices = {"value_column": "fee", "rows_are": "customers", "class_weight": class_weight}
    run = grown(SHOP, features=("plan",), **choices)
    segments = segments_of(run)
    assert headline(run) == "20% of customers account for 60% of churn, on training rows."
    assert segments.train.rate.tolist() == [0.75, 0.125]
    assert (segments.value.sums.tolist(), segments.value.blanks) == ([190, 400], 1)


@pytest.mark.parametrize("sample", ["churn", "penguins", "concrete"])
def test_every_figure_is_that_of_the_segments_own_rows(run_of, sample):
    run = run_of(sample)
    segments, y = segments_of(run), run.dataset.y
    for place, leaf in enumerate(segments.leaves):
        outcome = y
        if run.model.classes:
            commonest = np.bincount(y[run.train][run.leaves[run.train] == leaf]).argmax()
            outcome = y == (commonest if sample == "penguins" else run.model.classes.index("left"))
        for part, rows in ((segments.train, run.train), (segments.test, run.test)):
            inside = outcome[rows[run.leaves[rows] == leaf]]
            assert part.rows[place] == len(inside)
            assert part.case_share[place] == pytest.approx(inside.sum() / outcome[rows].sum())
            if len(inside) >= 5:
                ends = (
                    stats.binomtest(inside.sum(), len(inside)).proportion_ci(method="wilson")
                    if run.model.classes
                    else stats.ttest_1samp(inside, 0).confidence_interval()
                )
                assert (part.low[place], part.high[place]) == pytest.approx(ends, rel=1e-3)
    train, margin = segments.train, stats.norm.ppf(0.975) * run.dataset.y[run.train].std()
    lows = train.low if run.model.classes else train.rate - margin / np.sqrt(train.rows)
    assert sample == "penguins" or (np.diff(lows) <= 0).all()


def test_noise_is_seldom_given_as_a_finding():
    def claimed(seed):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(300, 4)), columns=list("abcd"))
        text = headline(grown(frame.assign(y=random.choice(["p", "q"], 300)), test_size=0.3))
        return "account for" in text and "chance" not in text

    assert sum(map(claimed, range(20))) <= 1


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"max_depth": 2}, {"criterion": "entropy"}, {"merge_leaves": True}]
)
def test_a_name_only_ever_holds_the_same_rows(run_of, change):
    before = with_every_name(run_of("heart"))
    settings = replace(before.settings, **change)
    after = fit(prepare(before.dataset.table, settings), settings)
    complete = ~np.isnan(before.dataset.X).any(axis=1)
    assert len(after.model.names) < len(before.model.names) or "criterion" in change
    for leaf, name in after.model.names.items():
        was = before.leaves == int(name.removeprefix("group "))
        assert np.array_equal((after.leaves == leaf)[complete], was[complete])


def test_an_id_that_people_have_in_links_stays_the_same():
    assert segment_id(grown(SHOP, features=("plan",)).model, 1) == "2be69cddL"
    assert segment_id(grown(SHOP.dropna(), features=("fee",)).model, 1) == "7983b280L"


def test_names_reach_the_model_file_predictions_and_rules():
    run = with_every_name(grown(SHOP, features=("plan",)))
    model = from_json(to_json(run.model))
    rows = read_new_rows(model, b"plan,x\nyearly,1\nmonthly,2\n", "new.csv", Settings())
    expected = [f"group {run.leaves[row]}" for row in (99, 0)]
    assert predictions(model, rows, details=False).frame["segment"].tolist() == expected
    for name in ("text", "rules", "segments", "html", "python"):
        assert b"group 1" in FORMATS[name].of_run(run), name


@pytest.mark.parametrize("ask", [ask_sqlite, ask_duckdb])
def test_a_database_gives_each_row_its_segments_name(run_of, ask):
    run = run_of("heart")
    names = {int(leaf): f"it's {leaf}" for leaf in np.flatnonzero(run.tree.is_leaf)[1:]}
    query = f"SELECT segment AS prediction FROM ({to_sql(replace(run.model, names=names))})"
    assert ask(query, cells_of(run.model, run.dataset.X)) == list(map(names.get, run.leaves))


def test_a_name_does_not_follow_a_column_whose_formula_changes():
    def with_formula(formula, **more):
        settings = Settings(
            target="churn", derive=(formula,), features=("odd",), test_size=0, **more
        )
        return fit(prepare(table_from_frame(SHOP.dropna(), "t", settings), settings), settings)

    names = with_every_name(with_formula("odd = fee > 7")).settings.segment_names
    assert with_formula("odd = fee > 7", segment_names=names).model.names
    assert not with_formula("odd = fee < 7", segment_names=names).model.names


def test_merging_keeps_a_name_on_its_rows_or_drops_it(run_of):
    run = with_every_name(run_of("heart"))
    merged = run.model.merged()
    assert 0 < len(merged.names) < len(run.model.names)
    for leaf, name in merged.names.items():
        rows = merged.tree.apply(run.dataset.X) == leaf
        assert np.array_equal(rows, run.leaves == int(name.removeprefix("group ")))


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_tiny_perfect_leaf_does_not_lead(task):
    outcomes = [1] * 2 + [1] * 40 + [0] * 10 + [0] * 100
    frame = pd.DataFrame({"plan": ["a"] * 2 + ["b"] * 50 + ["c"] * 100, "left": outcomes})
    assert segments_of(grown(frame, task=task)).train.rows.tolist() == [50, 2, 100]


def test_a_name_with_control_characters_still_exports():
    run = grown(SHOP, features=("plan",))
    names = ((segment_id(run.model, 1), "\tat\0\x1brisk\n"),)
    assert "'at risk'" in to_sql(fit(run.study, replace(run.settings, segment_names=names)).model)

"""What follows from declaring a setting or a criterion once."""

import io
import pkgutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass, replace
from importlib import import_module
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import streamlit as st

import explorer
from explorer import run as runs
from explorer.cart import DecisionTreeClassifier
from explorer.cart.cut import Limits
from explorer.cart.edits import EMPTY_ROOT, grow_edited
from explorer.cart.grow import grow
from explorer.cart.survey import survey
from explorer.evaluation.cut_scores import CUT_BY
from explorer.experiments.forest import forest_parameters
from explorer.experiments.validate import folds_of, validate
from explorer.explain.candidate_table import candidate_table
from explorer.explain.candidates import sweep
from explorer.exports.model_file import to_json
from explorer.exports.segments import to_segments
from explorer.schema import CRITERIA, Criterion, CriterionInfo, ExplorerError
from explorer.settings import NO_LIMITS, SETTINGS, Settings, settings_at
from explorer.tables.read import read_table
from explorer.tables.samples import load_sample
from explorer.ui.session import current

HEART = Settings(dataset="heart", max_depth=4)
SHAPE = Settings(dataset="moons")
FILE = Settings(dataset=current.UPLOAD, target="y")
CHANGES = {
    "dataset": (HEART, "wine"),
    "size": (SHAPE, 100),
    "noise": (SHAPE, 0.5),
    "drawing": (Settings(dataset="drawn", drawing="100200C00D00" * 3), "300400E00F00" * 3),
    "encoding": (FILE, "cp1251"),
    "sheet": (FILE, "second"),
    "header_row": (replace(FILE, target=None), 0),
    "keep_lines": (FILE, "all"),
    "decimal": (replace(FILE, decimal="point"), "comma"),
    "date_order": (replace(FILE, date_order="day-first"), "month-first"),
    "percent": (FILE, "points"),
    "kinds": (HEART, (("major vessels", "category"),)),
    "orders": (FILE, (("café", ("b", "c", "a")),)),
    "derive": (HEART, ("load = age * cholesterol",)),
    "where": (HEART, ("age > 50",)),
    "weight": (HEART, "age"),
    "target": (HEART, "sex"),
    "features": (HEART, ("age", "sex")),
    "all_but": (HEART, ("chest pain",)),
    "task": (replace(HEART, target="age"), "classification"),
    "holdout": (FILE, "latest"),
    "holdout_column": (replace(HEART, holdout="groups", holdout_column="age"), "cholesterol"),
    "test_size": (HEART, 0.5),
    "seed": (HEART, 1),
    "criterion": (HEART, "entropy"),
    "max_depth": (HEART, 2),
    "min_samples_split": (HEART, 40),
    "min_samples_leaf": (HEART, 15),
    "max_leaf_nodes": (HEART, 5),
    "min_impurity_decrease": (HEART, 0.02),
    "ccp_alpha": (HEART, 0.02),
    "class_weight": (HEART, "balanced"),
    "edits": (HEART, (EMPTY_ROOT,)),
    "positive_class": (replace(HEART, cutoff=0.1), "disease"),
    "cutoff": (replace(HEART, positive_class="disease"), 0.1),
    "merge_leaves": (HEART, True),
    "segment_names": (replace(HEART, max_depth=0), (("80f41427", "Everyone"),)),
    "value_column": (HEART, "age"),
    "rows_are": (HEART, "patients"),
}
"""For each setting, where to start and a value that changes the result from there."""


def a_file(workbook):
    """A name and bytes that leave every reading setting something to decide."""
    n = np.arange(60)
    frame = pd.DataFrame(
        {
            "café": np.array(list("abc"))[n % 3],
            "amount": [f"{1 + i % 7},{100 + i % 5}" for i in n],
            "day": [f"{1 + i % 11:02}/{1 + i % 5:02}/2024" for i in n],
            "share": [f"{i % 13}%" for i in n],
            "y": np.where(n % 7 < 3, "yes", "no"),
        }
    )
    if not workbook:
        text = frame.to_csv(sep=";", index=False) + ";".join(frame.columns) + "\n"
        return "table.csv", text.encode()
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        frame.to_excel(writer, sheet_name="first", index=False)
        frame[:40].to_excel(writer, sheet_name="second", index=False)
    return "table.xlsx", buffer.getvalue()


def outcome(run):
    rows = run.dataset.X.tobytes(), run.train.tolist(), run.predicted.tolist()
    return to_json(run.model), to_segments(run), rows


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.slow
def test_a_changed_setting_changes_the_run_and_the_caches_give_the_fresh_one(name, monkeypatch):
    before, value = CHANGES[name]
    after = replace(before, **{name: value})
    file, data = a_file(workbook=name == "sheet")
    monkeypatch.setattr(st, "session_state", {})
    current.hold_upload(file, data)

    def fresh(settings):
        uploaded = settings.dataset == current.UPLOAD
        table = read_table(data, file, settings) if uploaded else load_sample(settings)
        return outcome(runs.fit(runs.prepare(table, settings), settings))

    cached = [outcome(current.run(settings)) for settings in (before, after)]
    assert cached[0] != cached[1]
    assert cached == [fresh(before), fresh(after)]


@pytest.mark.parametrize("name", NO_LIMITS)
def test_the_tree_the_forest_and_tuning_obey_each_limit(run_of, name):
    value = CHANGES[name][1]
    free = run_of("heart", features=("age", "cholesterol", "max heart rate"), **NO_LIMITS)
    run = runs.fit(free.study, replace(free.settings, **{name: value}))
    X, y = run.dataset.X[run.train], run.dataset.y[run.train]

    def refit(rows):
        return DecisionTreeClassifier(**{name: value}).fit(X[rows], y[rows])

    assert run.tree.threshold.tolist() == refit(slice(None)).tree_.threshold.tolist()
    assert run.tree.n_leaves < free.tree.n_leaves
    assert forest_parameters(run, "all").limits == Limits(**{name: value})
    folds = folds_of(run.study, run.settings)
    scores = [refit(fold.train).score(X[fold.test], y[fold.test]) for fold in folds]
    assert validate(run.study, [free.settings, run.settings]).test[1] == pytest.approx(scores)


@pytest.mark.parametrize("limit", [{"min_samples_leaf": 20}, {"min_weight_fraction_leaf": 0.1}])
def test_a_nodes_candidates_obey_the_limits_of_the_whole_tree(run_of, limit):
    run = run_of("heart", class_weight="balanced")
    root = replace(run.study.root(run.settings), limits=Limits(**limit))
    whole = root.grown(None)
    handed_back = grow_edited(root, [("L", "leaf", "", ())], None).tree
    right = [tree.n_node_samples[tree.find("R") :].tolist() for tree in (whole, handed_back)]
    assert len(right[0]) > 1
    assert right[0] == right[1]

    node = root.part(root.goes_left(root.grown(1)))
    for feature, column in enumerate(node.data.columns):
        found = survey(node.data, "gini", node.rows, feature, node.limits, node.weights).candidates
        allowed = np.isfinite(found.gain).tolist()
        if column.kind == "category":
            assert candidate_table(node, [feature])["allowed"].tolist() == allowed
        else:
            line = replace(sweep(node, feature), missing_left=False)
            assert line.allowed.tolist() == allowed
            if line.missing:
                on_the_left = np.isfinite(found.gain_missing_left)
                assert line.other_side().allowed.tolist() == on_the_left.tolist()


def test_the_settings_declared_as_cuts_are_those_that_the_engine_cuts_by():
    assert {setting.name for setting in settings_at("cut")} == set(CUT_BY)


def test_threads_can_share_a_study(run_of):
    first = run_of("heart")
    choices = [
        replace(first.settings, min_samples_leaf=leaf, max_depth=depth)
        for depth in (2, None, 70)
        for leaf in range(1, 2 * runs.KEPT_TREES)
    ]
    alone = [to_json(runs.fit(runs.study_of(first.study.problem), s).model) for s in choices]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            shared = list(pool.map(lambda s: to_json(runs.fit(first.study, s).model), choices * 3))
    finally:
        sys.setswitchinterval(interval)
    assert shared == alone * 3
    assert len(first.study._grown) == runs.KEPT_TREES


def test_link_parameters_are_unique():
    owners = set()
    for found in pkgutil.walk_packages(explorer.__path__, "explorer."):
        # Importing a page or a __main__ would run it.
        if ".pages." not in found.name and not found.name.endswith("__main__"):
            classes = (
                item for item in vars(import_module(found.name)).values() if type(item) is type
            )
            owners |= set(filter(is_dataclass, classes))
    names = Counter(f.name for owner in owners for f in fields(owner) if "about" in f.metadata)
    assert {"max_depth", "folds", "versus", "lesson"} <= names.keys()
    assert [name for name, count in names.items() if count > 1] == []


def test_every_criterion_has_a_row_with_its_own_code():
    assert tuple(CRITERIA) == get_args(Criterion)
    assert len({info.code for info in CRITERIA.values()}) == len(CRITERIA)


@pytest.mark.parametrize("dataset", ["iris", "concrete"])
def test_an_unknown_criterion_is_refused(run_of, dataset):
    with pytest.raises(ExplorerError, match="no criterion 'absolute_error'"):
        run_of(dataset, criterion="absolute_error")


def test_a_criterion_that_the_kernels_lack_is_refused(run_of, monkeypatch):
    data = run_of().study.training
    monkeypatch.setitem(CRITERIA, "gain_ratio", CriterionInfo("classification", 99, "ratio", "r"))
    with pytest.raises(NotImplementedError, match="gain_ratio"):
        grow(data, "gain_ratio", Limits())

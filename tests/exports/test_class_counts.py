import json

import numpy as np
import pandas as pd
import pytest

from explorer.explain.weighting import answer_rule
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.schema import ExplorerError
from explorer.settings import Settings
from tests.random_runs import run_on

THREE_CLASSES = pd.DataFrame({"x": [0] * 22 + [1] * 8, "y": list("aa" + "b" * 20 + "aaaacccc")})


def without_counts(model):
    """As the first release saved it."""
    document = json.loads(to_json(model)) | {"version": 1}
    for node in document["nodes"]:
        del node["counts"]
    return from_json(json.dumps(document))


def test_a_weighted_model_keeps_its_rates():
    model = from_json(to_json(run_on(THREE_CLASSES, class_weight="balanced").model))
    assert model.rates[2].tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize("dataset", ["churn", "heart", "penguins", "wine"])
def test_rates_are_worked_out_for_a_file_without_counts(run_of, dataset):
    run = run_of(dataset, class_weight="balanced")
    loaded = without_counts(run.model)
    assert np.array_equal(loaded.tree.class_counts, run.train_counts)
    assert np.array_equal(loaded.answers, run.model.answers)


def test_shares_of_weight_are_named_so_when_rates_cannot_be_worked_out():
    model = without_counts(run_on(THREE_CLASSES, class_weight="balanced").model)
    rows = read_new_rows(model, b"x\n1\n", "new.csv", Settings())
    scored = predictions(model, rows, details=True)
    assert "weighted share a" in scored.added
    assert "probability a" not in scored.added
    assert "shares are of weight, not of rows" in answer_rule(model)[0]


@pytest.mark.parametrize("counts", [None, [4, 4], [4, 0, 5], [9, 0, -1], [0, 0, 0], [3, 0, 5]])
def test_counts_that_do_not_add_up_are_refused(counts):
    document = json.loads(to_json(run_on(THREE_CLASSES, class_weight="balanced").model))
    document["nodes"][2]["counts"] = counts
    with pytest.raises(ExplorerError, match=r"damaged.*counts"):
        from_json(json.dumps(document))

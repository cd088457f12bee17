import copy
import json
import tracemalloc
from contextlib import suppress
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from explorer.cart.tree import Stop
from explorer.explain.rules import leaf_rules, rule_text
from explorer.exports.model_file import STOP_NAMES, to_json
from explorer.exports.model_reader import MAX_COLUMN_VALUES, from_json
from explorer.exports.pictures import to_dot
from explorer.exports.python import to_python
from explorer.exports.sql.query import to_sql
from explorer.schema import Column, ExplorerError
from tests.random_runs import chain_run, probing_rows, random_run, run_on
from tests.support import CHECKOUT


@pytest.fixture
def document():
    return json.loads(to_json(random_run(1, max_depth=3).model))


@pytest.mark.parametrize("seed", range(20))
def test_a_model_loads_back_exactly(seed):
    run = random_run(seed)
    text = to_json(run.model)
    json.loads(text, parse_constant=pytest.fail)
    model, loaded = run.model, from_json(text.encode())
    assert (loaded.features, loaded.target) == (model.features, model.target)
    assert (loaded.positive, loaded.cutoff) == (model.positive, model.cutoff)
    for name in ("value", "impurity", "n_node_samples", "weighted_n_node_samples", "stop"):
        assert np.array_equal(getattr(loaded.tree, name), getattr(model.tree, name))
    assert all(loaded.tree.condition(n) == model.tree.condition(n) for n in model.tree.splits)
    X = probing_rows(run, seed)
    assert np.array_equal(loaded.predict(X), model.predict(X))
    assert to_json(loaded) == text


def test_a_very_deep_tree_loads():
    assert from_json(to_json(chain_run(3000).model)).tree.max_depth == 3000


def test_every_reason_to_stop_has_a_stored_name():
    assert set(STOP_NAMES) == set(Stop) - {Stop.SPLIT}


def test_every_part_of_a_column_is_stored(document):
    stored = {key for column in document["features"] for key in column}
    # A formula is stored as a step under "derive", and test_formulas.py loads those.
    assert stored == {field.name for field in fields(Column)} - {"formula"}


def test_the_documented_example_loads():
    manual = (CHECKOUT / "docs/reference/model-file.md").read_text(encoding="utf-8")
    model = from_json(manual.split("```json")[1].split("```")[0])
    assert model.predict(np.array([[67500.0], [67501.0], [np.nan]])).tolist() == [0, 1, 0]


def test_the_file_does_not_grow_with_the_training_rows():
    def size(rows):
        x = np.random.default_rng(0).random(rows)
        return len(to_json(run_on(pd.DataFrame({"x": x, "y": np.where(x < 0.5, "a", "b")})).model))

    assert size(20_000) < size(20) + 50


def test_a_file_resaved_by_an_editor_still_loads(document):
    for encoding in ("utf-8-sig", "utf-16"):
        assert from_json(json.dumps(document, indent=4).encode(encoding)).cutoff == 0.25


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not complete JSON"),
        (b"\x80\x04pickle", "not complete JSON"),
        (b'{"format": "tree-explorer-model", "ver', "not complete JSON"),
        (b"[" * 100_000, "not complete JSON"),
        (b'{"a": 1}', "not a Tree Explorer model"),
        (b'{"format": "tree-explorer-model", "version": 4}', "version 4 .* newer"),
    ],
    ids=range(6),
)
def test_what_is_not_a_model_gets_a_plain_message(data, message):
    with pytest.raises(ExplorerError, match=message):
        from_json(data, "m.json")


@pytest.mark.parametrize(
    ("node", "side", "child"), [(0, "left", 0), (1, "right", 0), (0, "right", 1), (0, "right", 99)]
)
def test_cycles_shared_nodes_and_dangling_links_are_refused(document, node, side, child):
    document["nodes"][node][side] = child
    with pytest.raises(ExplorerError, match="not a tree"):
        from_json(json.dumps(document))


def test_lost_and_spare_nodes_are_refused(document):
    nodes = document["nodes"]
    for changed, message in ((nodes[:-1], "not a tree"), (nodes + nodes[-1:], "be reached")):
        with pytest.raises(ExplorerError, match=message):
            from_json(json.dumps(document | {"nodes": changed}))


def places(value):
    keys = range(len(value)) if isinstance(value, list) else value
    for key in keys:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places(value[key])


JUNK = [None, True, -1, 0, 1, 2.5, 2**53, 10**400, "", "\ud800", [], {}, [[]]]
JUNK += [1e-320, 1e150, -1e150, 1e300, 1.7e308, -1.7e308, np.nan, np.inf, "inf", "-inf", "nan"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_any_damage_is_refused_or_leaves_a_model_that_works(seed):
    run = random_run(seed, max_depth=2)
    document, X = json.loads(to_json(run.model)), probing_rows(run, seed, 20)
    refused = opened = 0
    for holder, key in list(places(document)):
        whole = copy.copy(holder)
        for junk in [*JUNK, "absent"]:
            holder[key] = junk
            if junk == "absent":
                del holder[key]
            text = json.dumps(document)
            holder.clear()
            holder.extend(whole) if isinstance(holder, list) else holder.update(whole)
            try:
                model = from_json(text)
            except ExplorerError:
                refused += 1
                continue
            opened += 1
            assert len(model.predict(X[:, : len(model.features)])) == len(X)
            assert all(rule_text(rule) for _, rule in leaf_rules(model.tree))
            assert np.isfinite(model.tree.importances).all()
            # SQL is slow to write, so a sample of the models stands for them all.
            for write in (to_dot, to_python, to_json, *([] if opened % 12 else [to_sql])):
                with suppress(ExplorerError):
                    assert write(model)
    assert refused > 2 * opened > 0


@pytest.mark.parametrize(
    ("node", "key", "value"),
    [(0, "impurity", "inf"), (1, "impurity", 7), (0, "weight", 0), (0, "rows", 10**9)],
)
def test_an_absurd_number_is_named(document, node, key, value):
    document["nodes"][node][key] = value
    with pytest.raises(ExplorerError, match=rf"damaged: .*(node {node} .*|\[{node}\]\.){key}"):
        from_json(json.dumps(document))


def test_the_last_day_of_9999_in_a_western_time_zone_loads():
    days = np.array(["2024-01-01", "10000-01-01T06", "10000-01-01T11"], dtype="datetime64[us]")
    model = run_on(pd.DataFrame({"when": days, "y": ["a", "a", "b"]})).model
    assert from_json(to_json(model)).tree.threshold[0] == model.tree.threshold[0]


def test_json_that_is_no_part_of_the_model_is_never_built(document):
    data = json.dumps(document | {"notes": [[]] * 500_000}).encode()
    tracemalloc.start()
    from_json(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data)


def test_too_many_values_are_refused_before_they_are_built(document):
    document["target"]["levels"] = ["a"] * (MAX_COLUMN_VALUES + 1)
    with pytest.raises(ExplorerError, match="which is the limit"):
        from_json(json.dumps(document))

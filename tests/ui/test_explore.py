"""The shell and the Explore page, without a browser."""

import gc
import json

import numpy as np
import pandas as pd
import pytest

from explorer.tables.samples import SAMPLES
from tests.ui.visitor import (
    PETS,
    again,
    cards,
    choose,
    components,
    control,
    follow,
    made_from,
    said,
    sent,
    unfolded,
    upload,
    url,
    visit,
)


def check_outcome(app, expected):
    """`expected` is the number of nodes in the tree, or words from the error shown in its place."""
    if isinstance(expected, str):
        assert [expected in error.value for error in app.error] == [True], said(app)
        assert "tree" not in components(app)
    else:
        assert not app.error, said(app)
        assert len(cards(app)) == expected


@pytest.mark.parametrize("dataset", SAMPLES)
def test_every_sample_opens_on_a_whole_tree(dataset):
    app = visit(dataset=dataset)
    assert not app.error
    assert not any(card["folded"] for card in cards(app).values())
    assert json.loads(sent(app, "regions")["figure"])["layout"]["meta"]["alt"]


def test_the_depth_slider_cuts_the_tree_and_writes_the_url():
    app = visit(dataset="purchases", test_size="0")
    assert cards(app)["L"]["title"] == ["age <= 41.5"]
    app = choose(app, "max_depth", 1)
    assert list(cards(app)) == ["", "L", "R"]
    assert url(app)["max_depth"] == "1"
    assert cards(visit(**url(app))) == cards(app)


def test_a_url_that_lags_behind_a_move_does_not_undo_it():
    app = visit(dataset="wine")
    before = url(app)
    app = choose(app, "max_depth", 1)
    assert url(follow(app, **before))["max_depth"] == "1"


def test_a_bad_value_in_a_link_is_named_and_the_rest_apply():
    app = visit(dataset="wine", max_depth="deep", criterion="entropy", target="colour!")
    assert "max_depth" in said(app)
    assert "colour!" in said(app)
    assert "entropy" in cards(app)[""]["about"]
    assert url(app)["dataset"] == "wine"
    app = choose(app, "max_depth", 2)
    assert not app.warning


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"dataset": "../../README"}, 9),
        ({"max_depth": "0"}, 1),
        ({"max_depth": "4000", "min_samples_leaf": "77777", "test_size": "0.123"}, 1),
        ({"max_leaf_nodes": str(2**62), "ccp_alpha": "1e18"}, 1),
        ({"node": "LLLLLLRX", "row": "999999", "cell": "[7,-1]"}, 9),
        ({"row": "3", "cell": "[1]", "x": "nothing", "y": "species", "direction": "up"}, 9),
        ({"features": "[]"}, "Choose at least one feature"),
        ({"features": '["species"]'}, "Choose at least one feature"),
        ({"features": '["PETAL WIDTH (CM)","petal width (cm)"]'}, 9),
        ({"task": "regression"}, "Regression needs numbers"),
        ({"criterion": "squared_error", "positive_class": "virginica", "cutoff": "0"}, 9),
        ({"holdout": "file"}, "in a second file"),
        ({"kinds": '[["nothing","date"]]'}, 9),
        ({"dataset": "concrete", "cell": "[0,0]", "node": "L", "own_tree": "true"}, 15),
    ],
)
def test_an_odd_link_gets_a_tree_or_a_message_and_keeps_its_controls(query, expected):
    app = again(unfolded(visit(**query), "columns", "holdout", "limits"))
    check_outcome(app, expected)
    assert control(app, "features").options
    assert control(app, "max_depth").label == "Max depth"


def test_a_change_of_data_keeps_what_still_applies():
    app = visit(dataset="iris", target="species", max_depth="2", features='["petal width (cm)"]')
    app = choose(app, "dataset", "penguins")
    assert (url(app)["target"], url(app)["max_depth"]) == ("species", "2")
    assert "features" not in url(app)
    app = choose(app, "dataset", "concrete")
    assert "target" not in url(app)
    assert url(app)["max_depth"] == "2"
    assert not said(app)


def test_the_selection_lasts_while_its_node_exists():
    app = visit(dataset="wine", node="RL")
    for depth, selected in ((2, "RL"), (1, ""), (3, "RL")):
        app = choose(app, "max_depth", depth)
        assert sent(app, "tree")["selected"] == selected


def test_a_confusion_cell_lists_its_rows_and_marks_their_leaves(run_of):
    app = visit(dataset="heart", cell="[1,0]")
    run = run_of("heart")
    rows = app.dataframe[0].value
    assert len(rows) == run.scores.confusion[1, 0] > 0
    assert set(rows["diagnosis"]) == {"no disease"}
    assert set(rows["Predicted"]) == {"disease"}
    leaves = run.leaves[rows.index - 2]  # The first row is on line 2.
    assert set(sent(app, "tree")["marked"]) == set(map(run.tree.path, leaves))


def test_a_link_to_an_upload_names_the_file_and_keeps_the_settings():
    owner = upload(visit(max_depth="1"), "pets.csv", PETS)
    owner = choose(owner, "target", "legs")
    assert "dog" not in str(url(owner))
    guest = visit(**url(owner))
    assert "pets.csv" in said(guest)
    assert "tree" not in components(guest)
    assert url(guest) == url(owner)
    assert cards(upload(guest, "pets.csv", PETS)) == cards(owner)


def test_two_uploads_of_one_name_do_not_mix():
    first = upload(visit(), "pets.csv", PETS)
    second = upload(visit(), "pets.csv", PETS.replace(b"dog", b"fox"))
    assert cards(again(first))["R"]["title"] == ["dog"]
    assert cards(second)["R"]["title"] == ["fox"]


def test_what_was_made_from_an_upload_goes_with_it():
    app = upload(visit(detailed="true", own_tree="true"), "pets.csv", PETS)
    made = made_from(app, "table")
    assert len(made) >= 3
    app = upload(app, "other.csv", PETS.replace(b"dog", b"fox"))
    again(app)
    gc.collect()
    assert [ref() for ref in made] == [None] * len(made)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", "is empty"),
        (b"a,b\n", "no rows of data"),
        (b"a,b\n1,x\n", 1),
        (b"a,b\n1,x\n2,x\n3,x\n", 1),
        (b"a,b\n1,x\n1,y\n1,x\n1,y\n", 1),
        (b"a,b\n1,inf\n2,3.5\n-inf,4.5\n1e308,1e-300\n-1e308,7.25\n", 7),
        (
            b"a,id\n" + b"".join(b"%d,user%d\n" % (i % 5, i) for i in range(300)),
            "No column is left",
        ),
        (b"day,b\n2024-01-01,x\n,x\n2024-03-01,y\n2024-04-01,y\n", 3),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "is a picture"),
    ],
)
def test_a_hopeless_file_gets_a_tree_or_a_message_and_the_settings_stay(data, expected):
    app = upload(visit(max_depth="5", detailed="true"), "odd.csv", data)
    check_outcome(app, expected)
    assert url(app)["max_depth"] == "5"


def test_every_awkward_case_draws(shared_data):
    files = [*(shared_data / "cases").glob("*.[cC][sS][vV]"), shared_data / "wild/titanic.csv"]
    app = visit(max_depth="none", detailed="true", node="L")
    for file in files:
        app = upload(app, file.name, file.read_bytes())
        assert not app.error, file.name
        assert cards(app)


def test_what_is_sent_does_not_grow_with_the_rows():
    def bytes_sent(rows):
        X = np.random.default_rng(0).normal(size=(rows, 3)).round(4)
        frame = pd.DataFrame(X, columns=list("abc")).assign(y=np.where(X.prod(1) > 0, "p", "q"))
        app = upload(visit(max_depth="5"), "many.csv", frame.to_csv(index=False).encode())
        assert "sample" in json.loads(sent(app, "regions")["figure"])["layout"]["meta"]["caption"]
        return sum(map(len, components(app).values()))

    assert bytes_sent(60_000) < 1.2 * bytes_sent(3_000)

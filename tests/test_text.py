"""Names that are cut short, and means that are rounded, still differ."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

from explorer.explain.wording import answer, question
from explorer.exports.pictures import to_png, to_svg
from explorer.exports.rule_table import to_rules
from explorer.figures.common import markup
from explorer.figures.common.axes import axis_of
from explorer.figures.common.sweeps import line_layout
from explorer.figures.tree import cards
from explorer.number_format import format_gap
from explorer.problem.guards import leak_notice
from explorer.text import short_labels, shortened
from tests.random_runs import run_on

FILLER = "how satisfied were you with the time that it took our team to answer " * 2
TWINS = {
    "start": [f"{word} {FILLER}" for word in ("phone", "email")],
    "middle": [f"{FILLER}{word} {FILLER}".strip() for word in ("phone", "email")],
    "end": [f"{FILLER}{word}" for word in ("phone", "email")],
}


@pytest.mark.parametrize("seed", range(40))
def test_shortened_names_fit_and_differ_whatever_room_each_is_given(seed):
    rng = np.random.default_rng(seed)
    stem = rng.choice(list("ab cdefgh"[: rng.integers(1, 10)]), rng.integers(10, 200))
    names = set()
    for _ in range(12):
        name = stem[: len(stem) - rng.integers(0, 3)].copy()
        name[rng.integers(0, len(name), rng.integers(0, 3))] = rng.choice(list("ab12"))
        names.add("".join(name))
    names, owners = sorted(names), {}
    for name, most in itertools.product(names, (7, 12, 20, 48, 300)):
        short = shortened(name, most, names)
        assert len(short) <= most
        assert short == name or len(name) > most
        assert owners.setdefault(short, name) == name


@pytest.mark.parametrize("names", TWINS.values(), ids=TWINS)
def test_the_word_that_differs_is_kept(names):
    phone, email = (shortened(name, 30, names) for name in names)
    assert "phone" in phone
    assert "email" in email


def test_a_shared_start_gives_way_to_whole_words_in_a_tight_place():
    names = [f"Employed {how}" for how in ("full time in town", "part time in town", "by family")]
    assert [shortened(name, 13, names) for name in names] == [
        "…full time…",
        "…part time…",
        "…by family",
    ]


@pytest.mark.parametrize("names", TWINS.values(), ids=TWINS)
def test_columns_differ_on_cards_and_in_notices(names):
    frame = pd.DataFrame({names[0]: [0, 0, 1, 1], names[1]: [0, 1, 0, 1], "y": list("abcc")})
    run = run_on(frame)
    titles = {tuple(cards.card(run.model, n, cards.Style(), None).title) for n in run.tree.splits}
    assert len(titles) == 2
    assert len({leak_notice([name], run.dataset).text for name in names}) == 2


@pytest.mark.parametrize("names", TWINS.values(), ids=TWINS)
def test_classes_differ_on_cards_and_in_legends(names):
    model = run_on(pd.DataFrame({"x": [0, 1], "y": names})).model
    one, two = (cards.card(model, leaf, cards.Style(), None).title for leaf in (1, 2))
    assert one != two
    assert len(one) <= 3
    shown = {re.sub("<i.*</i>|<[^>]*>", "", markup.class_name(model, c, 15)) for c in (0, 1)}
    assert len(shown) == 2


@pytest.mark.parametrize("names", TWINS.values(), ids=TWINS)
def test_categories_differ_on_axes_and_in_questions(names):
    runs = [
        run_on(pd.DataFrame({"x": [*names, "other"], "y": list(classes)}))
        for classes in ("abb", "bab")
    ]
    assert len({question(run.tree.condition(0), 3) for run in runs}) == 2
    assert len({tuple(cards.card(run.model, 0, cards.Style(), None).title) for run in runs}) == 2
    axis = axis_of(runs[0].dataset.features[0], runs[0].dataset.X[:, 0])
    assert len(set(axis.layout()["ticktext"])) == len(set(line_layout(axis)["ticktext"])) == 3


@pytest.mark.parametrize("letter", ["x", '"', "年"])
def test_a_picture_survives_names_of_8000_characters(letter):
    names = [letter * 8000 + end for end in "ab"]
    frame = pd.DataFrame({letter * 8000: names, letter * 8001: names})
    model = run_on(frame, positive_class=names[0]).model
    assert to_png(model).startswith(b"\x89PNG")
    assert int(re.search(rb'width="(\d+)pt"', to_svg(model))[1]) < 2000


def test_leaf_means_that_differ_print_differently():
    means = [0.0, 51.498, 51.502, 51.5020001, 900.0]
    run = run_on(pd.DataFrame({"x": range(5), "y": means}), max_depth=None)
    texts = [answer(run.model, leaf) for leaf in np.flatnonzero(run.tree.is_leaf)]
    assert len(set(texts)) == 5
    assert (texts[0], texts[-1]) == ("0", "900")
    assert sorted(re.findall(r"mean ([\d.]+),", to_rules(run))) == sorted(texts)


def test_a_gap_that_rounds_to_nothing_has_no_sign():
    assert [format_gap(gap, True, "+") for gap in (-1e-4, 1e-4, -0.02)] == ["0.0", "0.0", "−2.0"]


@pytest.mark.parametrize("count", [2, 30, 2000])
def test_names_that_differ_at_the_end_differ_in_a_narrow_box(count):
    names = (*(f"Minutes spent waiting for an answer in week {n}" for n in range(count)), "age")
    labels = short_labels(names)
    assert len({label[:18] for label in labels.values()}) == len(names)
    assert labels["age"] == "age"

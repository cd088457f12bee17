"""Printed questions and rules, read as a person would, against where the tree sends each row."""

import re

import numpy as np
import pandas as pd
import pytest

from explorer.experiments.forest import GrowingForest, resampled
from explorer.explain.candidates import sweep
from explorer.explain.ranking import rank
from explorer.explain.rules import leaf_rules, rule_text
from explorer.explain.wording import question
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.predictions import predictions, read_new_rows
from explorer.exports.text import to_text
from explorer.figures.tree import cards
from explorer.settings import Settings
from tests.random_runs import run_on

START = pd.Timestamp("2024-03-01")
SIZES = ["xs", "s", "m", "l", "xl"]


def table(rng, rows):
    seconds = pd.to_timedelta(rng.integers(0, 4 * 86_400, rows), unit="s")
    return pd.DataFrame(
        {
            "x": rng.normal(size=rows).round(6) * 1000,
            "z": rng.random(rows),
            "at": START + seconds,
            "tick": START + pd.to_timedelta(rng.integers(1, 40, rows), unit="us"),
            "day": START + pd.to_timedelta(rng.integers(0, 90, rows), unit="D"),
            "hue": rng.choice(list("pqrstuv"), rows),
            "size": pd.Categorical(rng.choice(SIZES, rows), SIZES, ordered=True),
            "y": rng.choice(["a", "b"], rows),
        }
    )


def crowded_run(seed):
    """Few training rows leave wide gaps, and many test rows fall in them."""
    frame = table(np.random.default_rng(seed), 3000)
    return frame, run_on(frame, test_rows=2950)


def holds(text, frame):
    """Which rows a printed question or constraint is true of."""
    text, _, others = text.removesuffix(")").partition(" (")
    low, name, test = re.fullmatch(r"(?:(.+) < )?(\w+) (.+)", text).groups()
    cells = frame[name]
    parse = {"M": pd.Timestamp, "f": float}.get(cells.dtype.kind, str)
    if test.startswith("<= "):
        true = cells <= parse(test[3:])
    elif test.startswith("> "):
        true = cells > parse(test[2:])
    elif ends := re.fullmatch(r"is from (\w+) to (\w+)", test):
        true = cells.isin(SIZES[SIZES.index(ends[1]) : SIZES.index(ends[2]) + 1])
    else:
        named = cells.isin(re.split(", | or ", re.sub("is (not )?", "", test)))
        true = ~named & cells.notna() if test.startswith("is not ") else named
    if low:
        true &= cells > parse(low)
    if others.startswith("or") and "missing" in others:
        true |= cells.isna()
    if "a new category" in others:
        true |= cells == "new"
    return true.to_numpy()


def assert_questions_route(tree, questions, frame, X):
    leaves = tree.apply(X)
    assert len(questions) == len(tree.splits) > 0
    for node, text in zip(tree.splits, questions, strict=True):
        here = tree.holds(node, leaves)
        assert np.array_equal(holds(text, frame)[here], tree.holds(node + 1, leaves)[here]), text


@pytest.mark.parametrize("seed", range(6))
def test_rows_counted_from_a_printed_tree_go_where_the_tree_sends_them(seed):
    frame, run = crowded_run(seed)
    printed = re.findall(r"^ *(?:yes: |no: )?(.+)\?  ", to_text(run), re.MULTILINE)
    assert_questions_route(run.tree, printed, frame, run.dataset.X)
    saved = from_json(to_json(run.model))
    assert to_json(saved) == to_json(run.model)
    members = GrowingForest(run, "sqrt").forest(2)
    for model in (run.model, saved, members.member(1), resampled(run, 0)):
        drawn = [cards.card(model, node, cards.Style(), None).title for node in model.tree.splits]
        assert_questions_route(model.tree, list(map(" ".join, drawn)), frame, run.dataset.X)


@pytest.mark.parametrize("seed", range(6))
def test_a_printed_rule_covers_exactly_the_rows_of_its_leaf(seed):
    frame, run = crowded_run(seed)
    for tree in (run.tree, from_json(to_json(run.model)).tree):
        for leaf, rule in leaf_rules(tree):
            parts = [holds(part, frame) for part in rule_text(rule).split(" and ")]
            assert np.array_equal(np.all(parts, axis=0), run.leaves == leaf)


def test_every_candidate_threshold_parts_the_whole_table_as_the_true_one_does():
    frame, run = crowded_run(0)
    node_rows = run.group(0)
    for feature in range(5):
        line = sweep(node_rows, feature)
        for split in [
            *map(line.condition, range(len(line))),
            rank(node_rows).of(feature).condition,
        ]:
            true = run.dataset.X[:, feature] <= split.threshold
            assert np.array_equal(holds(question(split), frame), true)


@pytest.mark.parametrize("seed", range(6))
def test_a_scored_row_gets_a_rule_that_is_true_of_it(seed):
    rng = np.random.default_rng(seed)
    model, new = run_on(table(rng, 50)).model, table(rng, 600)
    new = new.astype({"size": object})
    for name in ("hue", "size"):
        new[name] = new[name].mask(rng.random(len(new)) < 0.2, "new")
    new = new.mask(rng.random(new.shape) < 0.15).assign(y="a")
    rows = read_new_rows(model, new.to_csv(index=False).encode(), "new.csv", Settings())
    rules = predictions(model, rows, details=True).frame["rule"].astype(str).to_numpy()
    for rule in set(rules):
        for part in rule.split(" and "):
            assert holds(part, new)[rules == rule].all(), part


@pytest.mark.parametrize(
    "cells",
    [
        [1, 2, 3, 4, None, None],
        ["p", "q", "r", "s", None, None],
        pd.Categorical(["p", "q", "r", "s", None, None], ordered=True),
    ],
)
@pytest.mark.parametrize("classes", ["aabbab", "abbbaa", "aaabbb", "abaabb"])
def test_splits_that_part_the_rows_differently_have_different_words(cells, classes):
    node_rows = run_on(pd.DataFrame({"x": cells, "y": list(classes)})).group(0)
    line = sweep(node_rows, 0)
    lines = [line, line.other_side()] if line.missing else [line]
    words = [question(side.condition(at)) for side in lines for at in range(len(side))]
    assert len(set(words)) == len(words) >= 4


def test_a_narrow_card_names_fewer_levels_and_takes_a_line_to_keep_names_readable():
    towns = ["East Kilbride", "Milton Keynes", "Royal Wootton", "Great Yarmouth"]
    towns += ["Kings Langley", "Bishop Auckland", "Market Drayton", "Leighton Buzzard"]
    weather = ["tropical storm"] * 4 + ["clear morning", "heavy drizzle"] * 2
    model = run_on(pd.DataFrame({"town": towns * 9, "y": weather * 9}), test_rows=0).model
    card = cards.card(model, 0, cards.Style(wrap_at=96), None)
    assert re.fullmatch(r"town is \w+ \w+(, \w+ \w+)? or [23] more", " ".join(card.title))
    assert " ".join(card.notes).startswith("50% tropical storm")

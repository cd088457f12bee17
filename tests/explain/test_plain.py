"""Plain words, read as a person would, against where the tree sends each row."""

import re

import numpy as np
import pandas as pd
import pytest

from explorer.explain.plain import class_phrase, plain_constraint, plain_rule
from explorer.explain.rules import leaf_rules, rule_of
from explorer.explain.wording import level_list
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.figures.tree import cards
from explorer.schema import Column
from tests.random_runs import run_on

WIDE = {"wrap_at": 900, "plain": True}


def table(seed, rows=400):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": rng.integers(-3, 70, rows) * 1.0,
            "calls": rng.integers(0, 4, rows) * 1.0,
            "smoke": rng.integers(0, 2, rows) * 1.0,
            "bill": rng.random(rows).round(2) * 9,
            "partner": rng.choice(["No", "Yes"], rows),
            "has_phone": rng.choice(["No", "Yes"], rows),
            "backup": rng.choice(["No", "No line", "Yes"], rows),
            "hue": rng.choice(list("pqrsuvw"), rows),
        }
    )
    for name in ("calls", "hue"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.1 * (seed % 2))
    return frame.assign(churn=rng.choice(["No", "Yes"], rows))


def test_a_level_that_reads_as_two_is_quoted():
    column = Column("job", "category", ("Army or navy", "Cook", "Student, part time"))
    assert level_list(column, range(3)) == "“Army or navy”, Cook or “Student, part time”"


def holds(text, frame):
    """Which rows a part of a plain rule is true of."""
    text, _, others = text.removesuffix(")").partition(" (")
    text = {"has phone": "has_phone = Yes", "has no phone": "has_phone = No"}.get(text, text)
    low, name, verb, rest = re.fullmatch(r"(?:(.+) < )?(\w+) ([≤>=]|is) (.+)", text).groups()
    cells = frame[name]
    if rest in ("missing", "not missing", "anything"):
        true = {"missing": cells.isna(), "not missing": cells.notna()}.get(rest, True)
    elif cells.dtype.kind != "f":
        named = cells.isin(re.split(", | or ", rest.removeprefix("other than ")))
        true = ~named & cells.notna() if rest.startswith("other than ") else named
    elif verb == "is":
        true = cells.between(*map(float, rest.split(" to ")))
    else:
        true = {"≤": cells.le, ">": cells.gt, "=": cells.eq}[verb](float(rest))
    if low:
        true &= cells > float(low)
    return np.array(true | (cells.isna() & others.startswith("or")))


@pytest.mark.parametrize("seed", range(4))
def test_a_plain_rule_covers_exactly_the_training_rows_of_its_leaf_and_is_true_of_all(seed):
    frame = table(seed)
    run = run_on(frame, test_rows=0 if seed % 2 else 250)
    for tree in (run.tree, from_json(to_json(run.model)).tree):
        for leaf, rule in leaf_rules(tree):
            parts = [holds(plain_constraint(part), frame) for part in rule.values()]
            assert np.array_equal(np.all(parts, axis=0), run.leaves == leaf), plain_rule(rule)
    words = " ".join(plain_rule(rule) for _, rule in leaf_rules(run.tree))
    assert not re.search(r"is not (?!missing)|<=|(tenure|calls|smoke) [≤>] \S*\.", words)


@pytest.mark.parametrize("seed", range(4))
def test_answering_a_plain_card_leads_where_the_tree_does(seed):
    frame = table(seed)
    run, style = run_on(frame, test_rows=250), cards.Style(**WIDE)
    for node in run.tree.splits.tolist():
        (text,) = cards.card(run.model, node, style, None).title
        assert not re.search(r"is not|partner = No|smoke = 0|has no", text)
        known = frame.iloc[:, run.tree.feature[node]].notna() | text.endswith("is missing")
        here = run.tree.holds(node, run.leaves) & known.to_numpy()
        yes_left = cards.branch_text(run.model, node + 1, style).startswith("yes")
        left = run.tree.holds(node + 1, run.leaves)
        assert np.array_equal(holds(text, frame)[here], (left == yes_left)[here]), text


@pytest.mark.parametrize(
    ("values", "usual", "new", "beside"),
    [
        ([14, 15, 16, 17], ["x ≤ 15", "x > 15"], 15.3, "x ≤ 15.5"),
        ([0, 0, 1, 1], ["x = 0", "x = 1"], 2.0, "x > 0"),
        ([0, 0, 1, 5], ["x = 0", "x > 0"], -1.0, "x ≤ 0"),
        ([1, 2, 3, 3.25], ["x ≤ 2.5", "x > 2.5"], 2.4, "x ≤ 2.5"),
    ],
)
def test_whole_numbers_lose_their_half_unless_a_new_row_needs_it(values, usual, new, beside):
    model = run_on(pd.DataFrame({"x": values, "y": list("aabb")})).model
    assert [plain_rule(rule) for _, rule in leaf_rules(model.tree)] == usual
    leaf = int(model.tree.apply(np.array([[new]]))[0])
    assert plain_constraint(rule_of(model.tree, leaf)[0], None, new) == beside
    style = cards.Style(**WIDE, row=(new,))
    (asked,) = cards.card(model, 0, style, None).title
    assert holds(asked, pd.DataFrame({"x": [new]}))[0] == (
        cards.branch_text(model, leaf, style) == "yes"
    )


@pytest.mark.parametrize(
    ("classes", "interest", "phrase"),
    [
        (["No", "No", "Yes"], "Yes", "churn"),
        (["0", "1", "1"], "0", "churn = 0"),
        (["bad", "good", "good"], "bad", "bad"),
        (["F", "M", "M"], "F", "F"),
        (["False", "True"], "True", "churn"),
    ],
)
def test_the_rarer_class_is_of_interest_and_says_what_it_means(classes, interest, phrase):
    model = run_on(pd.DataFrame({"x": range(len(classes)), "churn": classes})).model
    assert (model.classes[model.interest], class_phrase(model, model.interest)) == (
        interest,
        phrase,
    )

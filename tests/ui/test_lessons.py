"""What the lessons say is true of what they show, wherever their sliders stand."""

from itertools import pairwise, product

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explorer.experiments.forest import GrowingForest, resampled
from explorer.experiments.tune import depth_curve
from explorer.explain.edits import edit_for
from explorer.explain.rules import rule_of
from explorer.explain.trial import trial_of
from explorer.explain.wording import branch_label
from explorer.settings import Settings, from_query
from explorer.ui.learn.catalogue import LESSONS, fill_template
from explorer.ui.learn.facts import Facts
from explorer.ui.learn.quiz import quiz_of
from explorer.ui.learn.scenes import SCENES
from explorer.ui.widgets.glossary import GLOSSARY
from explorer.ui.widgets.help import HELP

STEPS = [(name, at + 1) for name, lesson in LESSONS.items() for at in range(len(lesson.steps))]


@pytest.fixture(scope="module")
def on(run_of):
    """The facts of a step, with some of its controls moved."""

    def facts(lesson, number, counts=(), trees=0, **moved):
        step = LESSONS[lesson].steps[number - 1]
        settings, problems = from_query(Settings(), step.start | moved)
        assert not problems
        run = run_of(**vars(settings))
        return Facts(step, run, counts, GrowingForest(run, "sqrt").forest(trees) if trees else None)

    return facts


def positions(lesson, number):
    sliders = LESSONS[lesson].steps[number - 1].sliders
    return [dict(zip(sliders, stops, strict=True)) for stops in product(*sliders.values())]


def along(on, lesson, number):
    return [on(lesson, number, **moved) for moved in positions(lesson, number)]


def right(facts):
    return quiz_of(facts).right


def gini(*counts):
    """By the lesson's own definition: the chance that two draws differ."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return (rows[:, None] != rows).mean()


@pytest.mark.parametrize(("lesson", "number"), STEPS)
def test_a_step_has_its_facts_and_a_real_question_wherever_its_sliders_stand(on, lesson, number):
    step = LESSONS[lesson].steps[number - 1]
    assert step.scene in SCENES
    assert set(step.terms) <= set(GLOSSARY)
    for moved in positions(lesson, number):
        facts = on(lesson, number, (4, 2, 1), 3 * (step.scene == "forest"), **moved)
        for text in (step.text, step.attempt, step.ask, step.hint, step.why):
            assert not set("{}[]") & set(
                fill_template(text, lambda name, f=facts: f.all_of(name)[0])
            )
        quiz = quiz_of(facts)
        assert quiz.right
        assert set(quiz.right) < set(quiz.choices)


def test_every_term_is_taught_or_explains_a_control():
    taught = {term for lesson in LESSONS.values() for step in lesson.steps for term in step.terms}
    helping = {term for term, text in GLOSSARY.items() if text in "".join(HELP.values())}
    assert taught | helping == set(GLOSSARY)
    assert GLOSSARY["max depth"] in HELP["max_depth"]


@pytest.mark.parametrize(("lesson", "number"), [("trees", 2), ("new-rows", 1)])
def test_a_case_gives_every_value_that_its_path_asks_for(on, lesson, number):
    facts = on(lesson, number)
    rule = rule_of(facts.run.tree, facts.run.tree.apply(facts.case_row()[None])[0])
    assert {part.column.name for part in rule.values()} == set(facts.step.case)


def test_what_a_tree_is(on):
    assert [right(facts) for facts in along(on, "trees", 1)] == [("1",), ("3",), ("6",)]
    assert all(int(f.leaves()) == int(f.questions()) + 1 for f in along(on, "trees", 1))
    phone = on("trees", 2)
    data, train = phone.run.dataset, phone.run.train
    assert len(data.features) == 7
    other = DecisionTreeClassifier(max_depth=3, random_state=0).fit(data.X[train], data.y[train])
    assert right(phone) == (data.target.levels[other.predict(phone.case_row()[None])[0]],)
    score = other.score(data.X[phone.run.test], data.y[phone.run.test])
    assert right(on("trees", 3)) == (f"{score:.0%}",)


def test_impurity(on):
    steps, run = LESSONS["impurity"].steps, on("impurity", 1).run
    for a, b in product((1, 2, 7, 20), (0, 1, 6, 7, 20)):
        facts = Facts(steps[0], run, (a, b))
        assert float(facts.gini()) == pytest.approx(gini(a, b), abs=5e-4)
        assert right(facts) == ("It rises" if gini(a, b + 1) > gini(a, b) else "It falls",)
        assert right(Facts(steps[1], run, (a, b))) == (str(a),)
        assert Facts(steps[1], run, (2 * a, 2 * b)).entropy() == facts.entropy()
        rarest = tuple(name for name, n in zip("ABC", (a, b, 6), strict=True) if n == min(a, b, 6))
        assert right(Facts(steps[2], run, (a, b, 6))) == rarest
    even, three = Facts(steps[0], run, (5, 5)), Facts(steps[2], run, (5, 5, 5))
    assert (even.gini(), even.entropy()) == ("0.5", "1")
    assert f"reach {three.gini()} and [[entropy]] {three.entropy()} bits" in steps[2].text

    tree = on("impurity", 4)
    assert tree.run.train_counts[0].tolist() == [350] * 4
    worst = max(tree.run.train_counts[tree.run.tree.is_leaf], key=lambda counts: gini(*counts))
    assert f"({worst.sum()} rows)" in right(tree)[0]
    assert np.sort(worst)[-2] / worst.sum() > 0.45


def test_finding_the_best_split(on):
    age, income = on("splits", 1), on("splits", 2)
    data = age.run.dataset
    assert (len(age.run.train), data.y.sum(), data.target.levels[1]) == (10, 6, "yes")

    def gain(question):
        name, threshold = question.split(" <= ")
        yes = data.X[:, ("age", "income").index(name)] <= float(threshold)
        sides = (side.mean() * gini(*np.bincount(data.y[side])) for side in (yes, ~yes))
        return gini(4, 6) - sum(sides)

    for facts in (age, income):
        best, second = sorted(quiz_of(facts).choices, key=gain, reverse=True)[:2]
        assert right(facts) == (best,)
        assert gain(best) > gain(second) > gain(f"{facts.step.feature} <= {facts.step.threshold}")
    assert right(income) == ("income <= 67500",)
    assert float(income.runner_up_gain()) == pytest.approx(gain(right(age)[0]), abs=1e-4)

    assert right(on("splits", 3)) == ("4",)
    two = '[["","leaf","",[]],["","at-most","income",["67500"]],["L","at-most","age",["41.5"]]]'
    assert right(on("splits", 3, edits=two)) == ("0",)
    cart = on("splits", 4)
    assert right(cart) == ("age <= 41.5",) != right(age)
    assert (cart.questions(), cart.run.tree.n_node_samples[1]) == ("2", 5)


def test_play_tennis(on):
    book, ratio = on("splits", 5), on("splits", 6)
    assert (book.multiway_gain(), book.binary_gain()) == ("0.247", "0.226")
    assert right(book) == ("outlook",) == (book.root_feature(),)
    assert (ratio.identifier_gain(), ratio.identifier_lead()) == ("0.940", f"{0.94 / 0.247:.1f}")
    assert right(ratio) == (f"{0.94 / np.log2(14) / 0.156:.1f} times",)


def test_gini_against_entropy(on):
    assert {right(facts) for facts in along(on, "criteria", 1)} == {("0",)}
    wine = on("criteria", 2)
    pair = wine.pair()
    assert pair.divergences.a.tolist() == [0]
    assert right(wine) == ("flavanoids",) != (wine.root_feature(),)
    for own, other in ((pair.a, pair.b), (pair.b, pair.a)):
        theirs = trial_of(own.group(0), edit_for("", other.tree.condition(0)))
        assert 0.9 < theirs.gain / own.tree.gain[0] < 1
    pairs = [facts.pair() for facts in along(on, "criteria", 3)]
    assert {1, -1} <= {np.sign(p.a.scores.accuracy - p.b.scores.accuracy) for p in pairs}


def test_overfitting(on):
    scores = [facts.run.scores for facts in along(on, "overfitting", 1)]
    assert all(a.train_accuracy <= b.train_accuracy for a, b in pairwise(scores))
    best = max(score.accuracy for score in scores)
    assert scores[-1].accuracy < scores[0].accuracy < best
    assert right(on("overfitting", 1)) == (f"{scores[-1].accuracy:.0%}",)
    assert on("overfitting", 1).best_test_score() == f"{best:.0%}"

    depths = on("overfitting", 2)
    found = depth_curve(depths.run.study, depths.run.settings)
    assert len(found.folds) == 5
    assert right(depths) == (str(found.scores.mean.argmax() + 1),) == ("3",)

    assert int(on("overfitting", 3).full_lone_leaves()) > 1
    assert right(on("overfitting", 3)) == ("The same",)
    cured = on("overfitting", 3, min_samples_leaf="50")
    assert right(cured) == ("Better",)
    assert abs(cured.run.scores.accuracy - cured.run.scores.train_accuracy) < 0.05

    pruned = on("overfitting", 4)
    assert 1 < int(right(pruned)[0]) < int(pruned.full_leaves())
    assert int(pruned.simplest_test_score()[:-1]) > int(pruned.full_test_score()[:-1])


def test_categories_and_blanks(on):
    churn = on("new-rows", 1)
    tree, data = churn.run.tree, churn.run.dataset
    asked = [tree.condition(node) for node in tree.splits]
    first, second = (split for split in asked if split.column.name == "contract")
    assert first.column.levels == ("monthly", "one year", "two years")
    assert {first.left, first.right} != {second.left, second.right}
    assert right(churn) == ("left",) == data.target.levels[:1]

    X, y = data.X[churn.run.train], data.y[churn.run.train]
    names = [column.name for column in data.features]
    calls, bill, contract = (names.index(n) for n in ("support calls", "monthly bill", "contract"))
    alike = (X[:, calls] <= 3) & (X[:, bill] > tree.threshold[1]) & (X[:, contract] == 0)
    assert right(on("new-rows", 2)) == (f"{(y[alike] == 0).mean():.0%}",)

    blank = on("new-rows", 3)
    row = data.X[int(blank.step.start["row"])].copy()
    assert (row[calls], tree.feature[0], np.isnan(X[:, calls]).any()) == (5, calls, False)
    assert tree.path(tree.apply(row[None])[0])[0] == "R"
    row[calls] = np.nan
    assert (tree.path(tree.apply(row[None])[0])[0], right(blank)) == ("L", ("Yes",))
    assert blank.root_larger_side() == f"{(X[:, calls] <= 3).sum():,}"

    penguins = on("new-rows", 4)
    assert (branch_label(penguins.run.tree, 1), right(penguins)) == ("yes or missing", ("Yes",))


def test_where_trees_struggle(on):
    perfect = [facts.run.scores.accuracy == 1 for facts in along(on, "forests", 1)]
    assert right(on("forests", 1)) == (str(perfect.index(True) + 1),) != ("2",)
    by_eye = on("forests", 1, max_depth="2", edits='[["","at-most","x",["0"]]]').run
    assert (by_eye.scores.accuracy, by_eye.tree.gain[0]) == (1, pytest.approx(0))

    slant = on("forests", 2, max_depth="none")
    data = slant.run.dataset
    assert ((data.X[:, 0] > data.X[:, 1]) == data.y).all()
    assert right(on("forests", 2)) == (slant.leaves(),)
    assert slant.run.scores.accuracy < 1

    wine = on("forests", 3)
    roots = [resampled(wine.run, number).tree.feature[0] for number in range(100)]
    assert len(set(roots[:3])) > 1
    assert right(wine) == (str(np.bincount(roots).max()),)
    assert np.bincount(roots).max() < 50

    voted = on("forests", 4, trees=100)
    assert right(voted) == ("Better",)
    assert voted.step.start["n_estimators"] == "100"
    scores = voted.forest.on_test
    assert scores[20:].min() > max(scores[:3].max(), voted.forest.alone.mean(), voted.forest.single)
    assert right(on("forests", 4, trees=1)) == ("The same",)


def test_regression(on):
    assert [right(facts) for facts in along(on, "regression", 1)] == [("2",), ("4",), ("8",)]
    root = on("regression", 2)
    y = root.run.dataset.y[root.run.train]
    assert (root.root_mean(), root.root_impurity()) == (f"{y.mean():.1f}", f"{y.var():.0f}")
    assert right(root) == (f"{y.std():.1f}",)

    errors = []
    for facts in along(on, "regression", 3):
        run, (X, y) = facts.run, (facts.run.dataset.X, facts.run.dataset.y)
        other = DecisionTreeRegressor(max_depth=run.settings.max_depth).fit(
            X[run.train], y[run.train]
        )
        errors.append(np.abs(other.predict(X[run.test]) - y[run.test]).mean())
        assert float(right(facts)[0]) == pytest.approx(errors[-1], abs=0.05)
    assert errors == sorted(errors, reverse=True)

    pruned = on("regression", 4)
    assert 1 < int(right(pruned)[0]) < int(pruned.full_leaves()) / 10
    assert float(pruned.simplest_rmse()) < float(pruned.full_rmse())

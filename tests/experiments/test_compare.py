from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer.cart.edits import EMPTY_ROOT
from explorer.experiments import compare
from explorer.experiments.compare import changed, cross_validated
from explorer.explain.edits import edit_for
from explorer.explain.wording import question
from explorer.run import fit
from tests.random_runs import random_run, run_on


def compared(run, settings):
    return compare.Comparison(run, fit(run.study, settings))


def beside(run, **choices):
    return compared(run, replace(run.settings, **choices))


def walked_divergences(a, b, path=""):
    ours, theirs = a.tree.find(path), b.tree.find(path)
    if a.tree.is_leaf[ours] and b.tree.is_leaf[theirs]:
        return [] if a.answers[ours] == pytest.approx(b.answers[theirs]) else [path]
    if a.tree.is_leaf[ours] or b.tree.is_leaf[theirs]:
        return [path]
    if edit_for("", a.tree.condition(ours)) != edit_for("", b.tree.condition(theirs)):
        return [path]
    return walked_divergences(a, b, path + "L") + walked_divergences(a, b, path + "R")


@pytest.mark.parametrize("seed", range(20))
def test_divergences_are_those_of_a_plain_walk(seed):
    run = random_run(seed)
    for name in ("criterion", "max_depth", "min_samples_leaf", "class_weight", "cutoff"):
        pair = compared(run, changed(run.settings, [compare.suggestion(run, name)])[0])
        paths = [pair.a.tree.path(node) for node in pair.divergences.a]
        assert paths == [pair.b.tree.path(node) for node in pair.divergences.b]
        assert sorted(paths) == walked_divergences(pair.a.model, pair.b.model)
        assert len(paths) or pair.agrees[run.train].all()


def test_forcing_carts_own_question_is_no_divergence(run_of):
    run = run_of("moons")
    pair = beside(run, edits=(edit_for("", run.tree.condition(0)),))
    assert pair.b.forced == ("",)
    assert len(pair.divergences) == 0


def test_every_suggestion_is_a_value_that_differs(run_of):
    run = run_of("heart", edits=(EMPTY_ROOT,))
    for name in compare.COMPARABLE:
        other, problems = changed(run.settings, [compare.suggestion(run, name)])
        assert not problems
        assert compared(run, other).differing == [name]


def test_bad_changes_are_named_and_left_out(run_of):
    settings = run_of().settings
    other, problems = changed(settings, [("seed", "4"), ("max_depth", "deep")])
    assert other == settings
    assert len(problems) == 2


def test_the_sample_on_offer_differs_at_its_root(run_of):
    offer = compare.WHERE_CRITERIA_DIFFER
    pair = beside(run_of(offer.dataset, max_depth=offer.max_depth), criterion="entropy")
    assert question(pair.a.tree.condition(0)) != question(pair.b.tree.condition(0))
    assert not pair.agrees.all()


def test_the_depth_on_offer_is_the_first_that_differs(run_of):
    run = run_of("heart", max_depth=1)
    pairs = (beside(fit(run.study, replace(run.settings, max_depth=d))) for d in range(13))
    first = next(
        p.a.settings.max_depth for p in pairs if beside(p.a, criterion="entropy").divergences
    )
    assert first > 1
    assert compare.depth_that_differs(beside(run, criterion="entropy")) == first
    assert compare.depth_that_differs(beside(run)) is None


def test_regression_opens_on_two_different_trees(run_of):
    run = run_of("concrete")
    assert len(compared(run, changed(run.settings, compare.usual_changes(run))[0]).divergences)


def test_noise_is_seldom_called_a_win():
    wins = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd"))
        run = run_on(frame.assign(y=rng.choice(["x", "y"], 200)), max_depth=4)
        wins += cross_validated(beside(run, criterion="entropy")).is_clear
    assert wins <= 3


def test_a_real_gap_is_called_a_win(run_of):
    difference = cross_validated(beside(run_of("circles", max_depth=1, size=1000), max_depth=5))
    assert difference.is_clear
    assert difference.mean > 0


def test_the_spread_allows_for_shared_training_rows():
    differences = np.array([0.0, 0.01, 0.02, 0.03, 0.04])
    assert compare.corrected_reach(differences, 1 / 4) == pytest.approx(0.02944, abs=1e-5)


def does_at(run, path):
    """The questions on the way to a node and at it, then its answer if it is a leaf."""
    tree, node = run.tree, run.tree.find(path)
    if node is None:
        return None
    asked = [edit_for("", tree.condition(n)) for n in tree.lineage(node) if not tree.is_leaf[n]]
    return asked, round(float(run.model.answers[node]), 9) if tree.is_leaf[node] else None


@pytest.mark.parametrize("seed", range(16))
def test_the_cause_of_a_divergence_is_enough_and_has_nothing_to_spare(seed):
    run, rng = random_run(seed), np.random.default_rng(seed)
    names = rng.choice(compare.COMPARABLE, 4, replace=False).tolist()
    pair = compared(run, changed(run.settings, [compare.suggestion(run, n) for n in names])[0])

    def turns(names, path):
        mixed = beside(run, **{name: getattr(pair.b.settings, name) for name in names}).b
        return does_at(mixed, path) == does_at(pair.b, path)

    for which, node in enumerate(pair.divergences.a[:4]):
        cause, path = compare.cause_of(pair, which), run.tree.path(node)
        alone = tuple(name for name in pair.differing if turns([name], path))
        assert alone == (() if cause.together else cause.settings)
        if cause.together:
            assert turns(cause.settings, path)
            assert not any(turns(set(cause.settings) - {n}, path) for n in cause.settings)


def test_two_limits_that_both_stop_a_node_are_its_cause_together(run_of):
    run = run_of("iris", max_depth=1, max_leaf_nodes=2)
    pair = beside(run, max_depth=2, max_leaf_nodes=None, min_samples_split=3)
    both = ("max_depth", "max_leaf_nodes")
    assert compare.cause_of(pair, 0) == compare.Cause(both, together=True)
    assert compare.cause_of(compare.Comparison(pair.b, pair.a), 0) == compare.Cause(both)

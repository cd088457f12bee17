"""What a lesson may say about the data on screen. `{name}` in its text is the method `name`.

A fact is plain text. Several of them make a list of choices, or several right answers.
"""

import math
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from explorer.arrays import Floats
from explorer.cart.ties import ties
from explorer.evaluation.choices import Validation
from explorer.evaluation.metrics import ClassScores, RegressionScores
from explorer.experiments import compare, tune
from explorer.experiments.forest import RESAMPLES, Forest, resampled_roots
from explorer.explain.arithmetic import impurity_of
from explorer.explain.candidates import sweep
from explorer.explain.multiway import MultiwayScore, binary_gain, identifier_score, multiway_scores
from explorer.explain.ranking import Ranking, rank
from explorer.explain.regions import typical
from explorer.explain.rules import asked_features, reason, rule_of
from explorer.explain.wording import answer, question, shown_threshold
from explorer.figures.learn.mix import mixed_node
from explorer.number_format import fixed, percent, rounded
from explorer.run import Run, fit
from explorer.schema import Threshold
from explorer.settings import NO_LIMITS, from_query
from explorer.tables.shapes import CLASS_NAMES
from explorer.text import counted, joined
from explorer.ui.learn.catalogue import Step
from explorer.ui.session.cache import remember

Several = tuple[str, ...]
OFFERED_THRESHOLDS = 3


@dataclass(frozen=True, eq=False)
class Screen:
    """What a step shows, from which its facts are worked out."""

    step: Step
    run: Run
    counts: tuple[int, ...] = ()
    """The rows of each class in a made-up node."""
    forest: Forest | None = None

    @property
    def validation(self) -> Validation:
        return from_query(Validation(), self.step.start)[0]

    def refit(self, **changes: object) -> Run:
        settings = replace(self.run.settings, **changes)  # type: ignore[arg-type]
        # A run refers to its study, so only its model can be kept there.
        study = self.run.study
        return Run(study, settings, remember(study, settings, lambda: fit(study, settings).model))


class TreeFacts(Screen):
    def leaves(self) -> str:
        return str(self.run.tree.n_leaves)

    def questions(self) -> str:
        return str(len(self.run.tree.splits))

    def nodes(self) -> str:
        return str(self.run.tree.node_count)

    def classes(self) -> Several:
        return self.run.model.classes

    def feature_names(self) -> Several:
        return tuple(column.name for column in self.run.model.features)

    def root_feature(self) -> str:
        return self.run.tree.condition(0).column.name

    def root_threshold(self) -> str:
        condition = self.run.tree.condition(0)
        assert isinstance(condition, Threshold)
        return shown_threshold(condition)

    def root_impurity(self) -> str:
        return rounded(float(self.run.tree.impurity[0]), 3)

    def root_blank_branch(self) -> str:
        return "Yes" if self.run.tree.missing_go_to_left[0] else "No"

    def root_larger_side(self) -> str:
        tree = self.run.tree
        return f"{tree.n_node_samples[tree.parent == 0].max():,}"

    def second_question(self) -> str:
        return question(self.run.tree.condition(int(self.run.tree.splits[1])))

    def leaf_names(self) -> Several:
        return tuple(map(self._leaf_name, np.flatnonzero(self.run.tree.is_leaf).tolist()))

    def most_mixed_leaf(self) -> str:
        return self._leaf_name(int((self.run.tree.impurity * self.run.tree.is_leaf).argmax()))

    def _leaf_name(self, leaf: int) -> str:
        rows = counted(int(self.run.tree.n_node_samples[leaf]), "row")
        return f"{answer(self.run.model, leaf)} ({rows})"


class ScoreFacts(Screen):
    def training_rows(self) -> str:
        return f"{len(self.run.train):,}"

    def test_rows(self) -> str:
        return f"{len(self.run.test):,}"

    def training_mistakes(self) -> str:
        run = self.run
        return str(int((run.predicted != run.dataset.y)[run.train].sum()))

    def test_score(self) -> str:
        return percent(_scores(self.run).accuracy)

    def baseline(self) -> str:
        return percent(_scores(self.run).baseline)

    def full_leaves(self) -> str:
        return str(self._full().tree.n_leaves)

    def full_lone_leaves(self) -> str:
        return str(int((self._full().tree.n_node_samples == 1).sum()))

    def full_training_score(self) -> str:
        return percent(_scores(self._full()).train_accuracy)

    def full_test_score(self) -> str:
        return percent(_scores(self._full()).accuracy)

    def best_test_score(self) -> str:
        depths = range(1, self._full().tree.max_depth + 1)
        return percent(max(_scores(self.refit(max_depth=depth)).accuracy for depth in depths))

    def against_full(self) -> str:
        return _against(_scores(self.run).accuracy, _scores(self._full()).accuracy)

    def perfect_depth(self) -> str:
        best = _scores(self._full()).train_accuracy
        return str(
            next(d for d in count(1) if _scores(self.refit(max_depth=d)).train_accuracy == best)
        )

    def best_depth(self) -> str:
        study, settings = self.run.study, replace(self.run.settings, max_depth=None)
        found = remember(study, ("lesson", settings), lambda: tune.depth_curve(study, settings))
        return str(found.choices(found.scores.best)["max_depth"] or "No limit")

    def simplest_leaves(self) -> str:
        return str(self._simplest().tree.n_leaves)

    def simplest_test_score(self) -> str:
        return percent(_scores(self._simplest()).accuracy)

    def _full(self) -> Run:
        return self.refit(**NO_LIMITS)

    def _simplest(self) -> Run:
        whole = self.refit(ccp_alpha=0.0)
        key = "pruning", whole.settings, self.validation
        path = remember(whole.study, key, lambda: tune.pruning(whole, self.validation))
        return self.refit(**path.search.choices(path.simplest))


class RegressionFacts(ScoreFacts):
    """Facts about a tree that predicts a number. Errors are in the target's units."""

    def predictions(self) -> str:
        return str(len(np.unique(self.run.model.answers[self.run.tree.is_leaf])))

    def root_mean(self) -> str:
        return rounded(float(self.run.model.answers[0]), 3)

    def root_error(self) -> str:
        return rounded(math.sqrt(self.run.tree.impurity[0]), 3)

    def test_r2(self) -> str:
        return fixed(_errors(self.run).r2, 2)

    def test_mae(self) -> str:
        return rounded(_errors(self.run).mae, 3)

    def baseline_rmse(self) -> str:
        return rounded(_errors(self.run).baseline_rmse, 3)

    def full_rmse(self) -> str:
        return rounded(_errors(self._full()).rmse, 3)

    def simplest_rmse(self) -> str:
        return rounded(_errors(self._simplest()).rmse, 3)


class CaseFacts(Screen):
    """Facts about the step's new row."""

    def case(self) -> str:
        return joined([f"{name} = {value}" for name, value in self.step.case.items()])

    def case_answer(self) -> str:
        return answer(self.run.model, self._leaf(self.case_row()))

    def case_reason(self) -> str:
        row = self.case_row()
        return reason(rule_of(self.run.tree, self._leaf(row)), row)

    def case_first_share(self) -> str:
        return percent(float(self.run.model.rates[self._leaf(self.case_row()), 0]))

    def typical_first_share(self) -> str:
        return percent(float(self.run.model.rates[self._leaf(self._typical()), 0]))

    def case_row(self) -> Floats:
        row = self._typical()
        for feature, column in enumerate(self.run.model.features):
            if (text := self.step.case.get(column.name)) is not None:
                row[feature] = column.levels.index(text) if column.levels else float(text)
        return row

    def _typical(self) -> Floats:
        run = self.run
        return np.array(list(map(typical, run.model.features, run.dataset.X[run.train].T)))

    def _leaf(self, row: Floats) -> int:
        return int(self.run.tree.apply(row[None, :])[0])


class MixFacts(Screen):
    def class_a(self) -> str:
        return str(self.counts[0])

    def class_b(self) -> str:
        return str(self.counts[1])

    def class_c(self) -> str:
        return str(self.counts[2])

    def twice_class_a(self) -> str:
        return str(2 * self.counts[0])

    def gini(self) -> str:
        return rounded(mixed_node(self.counts, "gini").impurity, 3)

    def entropy(self) -> str:
        return rounded(mixed_node(self.counts, "entropy").impurity, 3)

    def gini_with_another_b(self) -> str:
        before = float(impurity_of(np.array(self.counts), "gini"))
        change = self._with_one_more()[1] - before
        if ties(0, abs(change), before):
            return "It stays the same"
        return "It rises" if change > 0 else "It falls"

    def most_mixing_b(self) -> str:
        mixes = [(self.counts[0], b) for b in range(2 * self.counts[0] + 1)]
        return str(impurity_of(np.array(mixes), "entropy").argmax())

    def most_mixing_classes(self) -> Several:
        after = self._with_one_more()
        most = np.flatnonzero(ties(after, after.max(), after.max()))
        return tuple(CLASS_NAMES[code] for code in most)

    def _with_one_more(self) -> Floats:
        return impurity_of(np.array(self.counts) + np.eye(len(self.counts)), "gini")


class SplitFacts(Screen):
    """Facts about the root's candidates. "Threshold" means one of the step's own feature."""

    def best_question(self) -> str:
        return self._ranked_question(0)

    def runner_up(self) -> str:
        return self._ranked_question(1)

    def best_gain(self) -> str:
        return rounded(self._ranking().best_gain)

    def runner_up_gain(self) -> str:
        return rounded(self._ranking().splits[1].gain)

    def leading_thresholds(self) -> Several:
        return tuple(text for text, _ in self._thresholds()[:OFFERED_THRESHOLDS])

    def best_threshold(self) -> str:
        return self._thresholds()[0][0]

    def best_threshold_gain(self) -> str:
        return rounded(self._thresholds()[0][1])

    def _ranking(self) -> Ranking:
        return remember(self.run, "root ranking", lambda: rank(self.run.group(0)))

    def _ranked_question(self, place: int) -> str:
        return question(self._ranking().splits[place].stump.condition(0))

    def _thresholds(self) -> list[tuple[str, float]]:
        names = [column.name for column in self.run.model.features]
        line = sweep(self.run.group(0), names.index(self.step.feature))
        best_first = np.argsort(-line.gain, kind="stable").tolist()
        return [(question(line.condition(at)), float(line.gain[at])) for at in best_first]


class MultiwayFacts(Screen):
    """Facts about the root's categories, with one branch for each value."""

    def multiway_root(self) -> str:
        return self.run.model.features[self._leader()[0]].name

    def multiway_gain(self) -> str:
        return fixed(self._leader()[1].gain, 3)

    def binary_gain(self) -> str:
        return fixed(binary_gain(self.run.group(0), self._leader()[0]), 3)

    def identifier_gain(self) -> str:
        return fixed(identifier_score(self.run.group(0)).gain, 3)

    def identifier_lead(self) -> str:
        return fixed(identifier_score(self.run.group(0)).gain / self._leader()[1].gain, 1)

    def identifier_ratio_lead(self) -> str:
        lead = identifier_score(self.run.group(0)).gain_ratio / self._leader()[1].gain_ratio
        return f"{lead:.1f} times"

    def _leader(self) -> tuple[int, MultiwayScore]:
        return max(multiway_scores(self.run.group(0)).items(), key=lambda item: item[1].gain)


class RivalFacts(Screen):
    """Facts about the entropy tree beside the Gini one, and about resamples and forests."""

    def pair(self) -> compare.Comparison:
        return compare.Comparison(self.run, self.refit(criterion="entropy"))

    def divergences(self) -> str:
        return str(len(self.pair().divergences))

    def rival_root_feature(self) -> str:
        return self.pair().b.tree.condition(0).column.name

    def rival_test_score(self) -> str:
        return percent(_scores(self.pair().b).accuracy)

    def features_of_both(self) -> Several:
        asked = {*asked_features(self.run.tree), *asked_features(self.pair().b.tree)}
        return tuple(self.run.model.features[feature].name for feature in asked)

    def verdict(self) -> str:
        gap = remember(self.run, "verdict", lambda: compare.cross_validated(self.pair()))
        if not gap.is_clear:
            return "There is no clear winner"
        return f"{'Entropy' if gap.mean > 0 else 'Gini'} is clearly better"

    def commonest_root(self) -> str:
        return self.run.model.features[int(self._roots().argmax())].name

    def commonest_root_count(self) -> str:
        return str(round(self._roots().max() * RESAMPLES))

    def forest_score(self) -> str:
        return percent(self._forest_score())

    def member_score(self) -> str:
        return percent(self._member_score())

    def vote_against_members(self) -> str:
        return _against(self._forest_score(), self._member_score())

    def _roots(self) -> Floats:
        return remember(self.run, "roots", lambda: resampled_roots(self.run))

    def _member_score(self) -> float:
        assert self.forest
        return float(self.forest.alone.mean())

    def _forest_score(self) -> float:
        assert self.forest
        return float(self.forest.on_test[-1])


class Facts(TreeFacts, RegressionFacts, CaseFacts, MixFacts, SplitFacts, MultiwayFacts, RivalFacts):
    def all_of(self, name: str) -> Several:
        """The values of the fact called `name`."""
        found: str | Several = getattr(self, name)()
        return (found,) if isinstance(found, str) else found


def _scores(run: Run) -> ClassScores:
    assert isinstance(run.scores, ClassScores)
    return run.scores


def _errors(run: Run) -> RegressionScores:
    assert isinstance(run.scores, RegressionScores)
    return run.scores


def _against(score: float, other: float) -> str:
    return "The same" if math.isclose(score, other) else "Better" if score > other else "Worse"

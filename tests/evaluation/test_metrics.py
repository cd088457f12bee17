import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from explorer.evaluation.intervals import r_squared_interval, wilson_interval


def test_class_scores_agree_with_scikit_learn(run_of):
    run = run_of("wine", max_depth=1)
    actual, predicted = run.dataset.y[run.test], run.predicted[run.test]
    scores = run.scores
    expected = metrics.precision_recall_fscore_support(actual, predicted, zero_division=np.nan)
    np.testing.assert_allclose(
        [scores.precision, scores.recall, scores.f1, scores.support], expected
    )
    assert scores.confusion.tolist() == metrics.confusion_matrix(actual, predicted).tolist()
    assert scores.accuracy == metrics.accuracy_score(actual, predicted)
    assert scores.baseline == np.mean(actual == np.bincount(run.dataset.y[run.train]).argmax())


def test_regression_scores_agree_with_scikit_learn(run_of):
    run = run_of("concrete")
    pair = run.dataset.y[run.test], run.predicted[run.test]
    assert run.scores.r2 == pytest.approx(metrics.r2_score(*pair))
    assert run.scores.rmse == pytest.approx(metrics.root_mean_squared_error(*pair))
    assert run.scores.mae == pytest.approx(metrics.mean_absolute_error(*pair))


@pytest.mark.parametrize(("hits", "rows"), [(0, 4), (4, 4), (41, 45)])
def test_the_accuracy_interval_is_wilsons(hits, rows):
    expected = binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson_interval(hits, rows) == pytest.approx(tuple(expected))


def test_the_r_squared_interval_covers_the_truth_about_95_times_in_100():
    predicted, noise = np.random.default_rng(0).normal(size=(2, 1000, 200))
    intervals = map(r_squared_interval, predicted + noise, noise**2)
    assert 930 <= sum(low <= 0.5 <= high for low, high in intervals) <= 970

import os
import threading

import joblib
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import make_classification

from explorer.cart import DecisionTreeClassifier, RandomForestClassifier
from explorer.evaluation import grid_search
from explorer.evaluation.workers import WORTH_THREADS, run_all


def library_calls(n_jobs=None):
    X, y = make_classification(2500, 20, random_state=0)
    grid = {"max_depth": [2, 5], "criterion": ["gini", "entropy"], "class_weight": ["balanced"]}
    search = grid_search(DecisionTreeClassifier(), X, y, grid, cv=3, n_jobs=n_jobs)
    forest = RandomForestClassifier(6, random_state=0, n_jobs=n_jobs).fit(X, y)
    return search.cv_results_["mean_test_score"].tolist(), forest.predict_proba(X).tolist()


def test_threads_change_no_result():
    assert library_calls(n_jobs=2) == library_calls(n_jobs=1)


@pytest.mark.slow
def test_a_dask_cluster_does_the_work_and_changes_no_result():
    expected = library_calls()
    local = {"host": "127.0.0.1", "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **local
        ) as ours,
        Client(ours) as client,
    ):
        with joblib.parallel_config(backend="dask"):
            assert library_calls() == expected
        assert os.getpid() not in client.run(os.getpid).values()
        tasks = " ".join(
            client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.task_prefixes])
        )
    assert "score_group" in tasks
    assert "grow_member" in tasks


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_that_raises_abandons_the_rest(n_jobs):
    started, moved = [], threading.Event()

    def task(number):
        started.append(number)
        if number:
            moved.wait(10)

    def progress(share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all(task, ((n,) for n in range(100)), 100, WORTH_THREADS, n_jobs, progress)
    moved.set()
    assert 1 <= len(started) <= 3

"""The first view of Tune on a table where deep trees are costly."""

from collections.abc import Iterator

from benchmarks import data
from benchmarks.harness import Result, agree, race
from explorer.experiments import tune
from explorer.run import prepare
from explorer.settings import Settings
from explorer.tables.read import table_from_frame


def depth_curve() -> Iterator[Result]:
    settings = Settings(target="label", task="classification")
    table = table_from_frame(data.frame(*data.continuous(200_000, 20, 100)), "table", settings)
    study = prepare(table, settings)

    def best_score(may_stop: bool) -> float:
        return float(tune.depth_curve(study, settings, may_stop=may_stop).scores.mean.max())

    best_score(True)
    times, scores = race(lambda: best_score(True), lambda: best_score(False))
    agree("The best score", *scores, 0)
    yield Result("Tune's depth curve, 200,000 × 20, 100 classes", "every depth", *times, 3)

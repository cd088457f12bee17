"""The first view of Tune on a table where deep trees are costly."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks import data
from benchmarks.harness import agree, duration
from explorer.experiments import tune
from explorer.run import prepare
from explorer.settings import Settings
from explorer.tables.read import table_from_frame


def depth_curve() -> Iterator[str]:
    settings = Settings(target="label", task="classification")
    table = table_from_frame(data.frame(*data.continuous(200_000, 20, 100)), "table", settings)
    study = prepare(table, settings)

    def best_score(may_stop: bool) -> float:
        return float(tune.depth_curve(study, settings, may_stop=may_stop).scores.mean.max())

    agree("The best score", best_score(True), best_score(False), 0)
    costs = []
    for _ in range(3):
        start = time.process_time()
        best_score(True)
        costs.append(time.process_time() - start)
    yield (
        f"Tune's first view, 200,000 × 20, 100 classes: {duration(median(costs))} of CPU "
        "(target 2.33 s)."
    )

"""The first view of Forest, and of its importances, on a table where votes are costly."""

import time
import tracemalloc
from collections.abc import Iterator

from benchmarks import data
from benchmarks.harness import duration
from explorer.cart.cut import Limits
from explorer.experiments.forest import GrowingForest
from explorer.figures.forest.panels import forest_headline
from explorer.figures.forest.regions import regions_pair
from explorer.figures.regions.plane import plane_of
from explorer.run import Run, fit, prepare
from explorer.settings import Settings
from explorer.tables.read import table_from_frame

TREES = 50
TARGETS = "2 s, 4 s and 243 MB"


def _run(rows: int) -> Run:
    settings = Settings(target="label", task="classification")
    table = table_from_frame(data.frame(*data.continuous(rows, 20, 100)), "table", settings)
    return fit(prepare(table, settings), settings)


def _view(run: Run, limits: Limits) -> tuple[int, float, float]:
    """The trees that fitted, and the CPU time of the first view and then of the importances."""
    start = time.process_time()
    forest = GrowingForest(run, "sqrt", limits, hurried=True).forest(TREES)
    forest_headline(forest)
    regions_pair(forest, plane_of(run.dataset, (0, 1)))
    grown = time.process_time()
    forest.permutation_losses()
    return len(forest.trees), grown - start, time.process_time() - grown


def forest_page() -> Iterator[str]:
    _view(_run(2000), Limits(2))
    run = _run(200_000)
    for size, limits in ("of depth 4", Limits(4)), ("fully grown", Limits()):
        trees, first, importances = _view(run, limits)
        # A second time, since tracing slows it.
        tracemalloc.start()
        _view(run, limits)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield (
            f"Forest page, 200,000 × 20, 100 classes, {trees} trees {size}: {duration(first)} of "
            f"CPU for the headline and regions, {duration(importances)} for the importances, and "
            f"{peak / 1e6:.0f} MB at the peak (targets {TARGETS})."
        )

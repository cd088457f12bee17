"""From a fitted scikit-learn model to its picture in a browser, beside dtreeviz and supertree."""

import io
import logging
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dtreeviz
from sklearn.tree import DecisionTreeClassifier
from supertree import SuperTree

import explorer
from benchmarks import data
from benchmarks.harness import Result, agree, race
from tests.support import SCREEN, chromium

DEPTH = 5
"""As deep as supertree opens by default."""
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def model_to_picture() -> Iterator[Result]:
    """Each plots rows, writes a file, and is timed until Chromium has painted that."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    table = data.frame(*data.continuous(100_000, 20))
    X, y = table.iloc[:, :-1], table["label"]
    model = DecisionTreeClassifier(max_depth=DEPTH, random_state=0).fit(X, y)
    names, classes = list(X.columns), ["0", "1"]

    def painted(page: Any, path: Path, mark: str) -> None:
        page.goto(path.as_uri(), wait_until="commit")
        page.wait_for_function("(mark) => document.querySelector(mark)", arg=mark)
        page.evaluate(PAINTED)

    def ours(page: Any, folder: Path) -> None:
        explorer.explore(model, X, y, include_rows=True).save(folder / "ours.html")
        painted(page, folder / "ours.html", ".te-node")

    def by_supertree(page: Any, folder: Path) -> None:
        with redirect_stdout(io.StringIO()):
            drawing = SuperTree(model, X.values, y.values, names, classes)
            drawing.save_html(str(folder / "supertree.html"))
        painted(page, folder / "supertree.html", ".treeNode")

    def by_dtreeviz(page: Any, folder: Path) -> None:
        drawing = dtreeviz.model(model, X.values, y.values, None, names, "label", classes).view()
        drawing.save(str(folder / "dtreeviz.svg"))
        painted(page, folder / "dtreeviz.svg", ".node")

    with TemporaryDirectory() as name, chromium() as browser:
        work = f"Fitted tree to picture, 100,000 × 20, depth {DEPTH}"
        for peer, theirs in {"supertree": by_supertree, "dtreeviz": by_dtreeviz}.items():
            pages = [browser.new_page(viewport=SCREEN) for _ in range(2)]
            ours(pages[0], Path(name))
            runners = map(partial, (ours, theirs), pages, [Path(name)] * 2)
            times, _ = race(*runners)
            leaves = int(pages[0].inner_text(".te-summary").split()[0])
            agree("Leaves", leaves, model.get_n_leaves(), 0)
            yield Result(work, peer, *times, 10)

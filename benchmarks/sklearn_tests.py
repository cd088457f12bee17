"""Run scikit-learn's own tree and forest tests with our four classes in place of its own.

    python -m benchmarks.sklearn_tests

A test applies if it uses one of our classes, unless it stops at something in `NOT_OFFERED`.
"""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import wraps
from typing import Any

import pytest
import sklearn.ensemble
import sklearn.tree

from explorer import cart

MODULES = ("sklearn.tree.tests.test_tree", "sklearn.ensemble.tests.test_forest")
NOT_OFFERED = {
    "another criterion": r"criterion cannot be ('poisson'|'absolute_error'|<sklearn)",
    "random splits": r"splitter cannot be 'random'",
    "sparse input": r"Sparse input is not supported|sparse array length",
    "several targets": r"y should be a 1d array .* its shape is \(\d+, \d+\)",
    "scikit-learn's private names": r"attribute '_[a-z]|expected sklearn\.tree\._tree\.Tree",
}
"""Each with the error that a test meets when it asks for it."""


class Tally:
    """A pytest plugin that sorts the tests by what became of them."""

    def __init__(self) -> None:
        self.used = False
        self.counts: Counter[str] = Counter()
        self.failures: list[str] = []

    def watching(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def watched(*args: Any, **kwargs: Any) -> Any:
            self.used = True
            return method(*args, **kwargs)

        return watched

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        self.used = False
        try:
            yield
        except pytest.skip.Exception:
            raise
        except (Exception, pytest.fail.Exception) as error:
            text = " ".join(str(error).split())
            lacking = (name for name, words in NOT_OFFERED.items() if re.search(words, text))
            outcome = next(lacking, "failed")
            if outcome == "failed" and self.used:
                self.failures.append(f"{item.name}: {text[:110]}")
        else:
            outcome = "passed"
        self.counts[outcome if self.used else "none of our classes"] += 1


def main() -> None:
    tally = Tally()
    for name in cart.__all__:
        ours = getattr(cart, name)
        ours.__init__, ours.fit = tally.watching(ours.__init__), tally.watching(ours.fit)
        setattr(sklearn.ensemble if "Forest" in name else sklearn.tree, name, ours)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        pytest.main(["-p", "no:terminal", "--pyargs", *MODULES], plugins=[tally])
    passed, failed = tally.counts.pop("passed", 0), tally.counts.pop("failed", 0)
    print(*tally.failures, "", sep="\n")
    for reason, count in tally.counts.most_common():
        print(f"Left out, {reason}: {count}")
    print(
        f"scikit-learn {sklearn.__version__}: {passed} of the {passed + failed} tests that apply "
        f"pass ({passed / (passed + failed):.1%})."
    )


if __name__ == "__main__":
    main()

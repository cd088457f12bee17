"""How often `check` marks a file that has not shifted, and how often it finds a real shift.

python -m benchmarks.false_alarms [FILES]
"""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor
from explorer.cart.model import Model
from explorer.experiments.check import check
from explorer.schema import Column

OUTCOMES = ("noise", "two classes", "rare class", "four classes", "normal", "skewed")
FEATURES = 10


@dataclass(frozen=True)
class Trial:
    """A tree grown on simulated rows, and checked on more from the same source."""

    outcome: str
    rows: int
    depth: int | None
    new_rows: int
    shift: float = 0.0
    """Added to the new rows' log odds or mean, where the first feature is over 0.5."""

    def is_marked(self, seed: int) -> bool:
        random = np.random.default_rng(seed)
        X, y = self._draw(random, self.rows, 0)
        numbers = self.outcome in ("normal", "skewed")
        grower = DecisionTreeRegressor if numbers else DecisionTreeClassifier
        tree = grower(max_depth=self.depth).fit(X, y).tree_
        classes = () if numbers else tuple(map(str, range(y.max() + 1)))
        model = Model(tree, Column("y", "number" if numbers else "category", classes))
        X, y = self._draw(random, self.new_rows, self.shift)
        result = check(model, tree.apply(X), y)
        return bool(result.shifted[[0, *result.leaves]].any())

    def _draw(
        self, random: np.random.Generator, rows: int, shift: float
    ) -> tuple[np.ndarray, np.ndarray]:
        X = random.normal(size=(rows, FEATURES))
        signal = (X[:, 0] > 0.5) * (1.5 + shift) + 0.5 * X[:, 1] - 0.5
        if self.outcome in ("normal", "skewed"):
            y = signal + random.normal(size=rows)
            return X, np.exp(y) if self.outcome == "skewed" else y
        odds = random.logistic(size=rows)
        if self.outcome == "four classes":
            return X, np.digitize(signal + odds, [-1, 0, 1])
        lean = {"noise": signal * 0, "two classes": signal, "rare class": signal - 3}[self.outcome]
        return X, (lean + odds > 0).astype(np.int64)


def share_marked(trial: Trial, files: int) -> float:
    return sum(map(trial.is_marked, range(files))) / files


if __name__ == "__main__":
    files = int(sys.argv[1]) if sys.argv[1:] else 100
    print("outcome, training rows, depth, new rows: marked with no shift; with a shift of 1")
    for outcome, (rows, new), depth in product(
        OUTCOMES, ((200, 200), (200, 5000), (3000, 3000)), (1, 3, None)
    ):
        shares = (share_marked(Trial(outcome, rows, depth, new, s), files) for s in (0, 1))
        print(f"{outcome}, {rows}, {depth}, {new}:", "; ".join(f"{s:.0%}" for s in shares))

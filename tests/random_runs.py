"""Seeded tables with every kind of column, the runs fitted on them, and rows that probe them."""

import numpy as np
import pandas as pd

from explorer.columns import describe, encode
from explorer.problem.dataset import Dataset
from explorer.problem.prepare import Problem
from explorer.run import fit, study_of
from explorer.schema import UNSEEN
from explorer.settings import Settings
from explorer.tables.table import Table

NAMES = [
    "select",
    'a"b\\',
    "it's",
    "two\nlines",
    "R&D <x>",
    "年齢",
    "row",
    "2nd",
    "a-b",
    "a b",
    "--",
]
LEVELS = ["red", "O'Neil", 'say "hi"', "Émile", "<=50K", "None", "back\\", "007", "7", "Да", "%_"]
CLASSES = ["it's", '"""', "<=50K", "a\\", "k\n10"]


def run_on(frame, test_rows=0, **choices):
    """The last column is the target, and the last `test_rows` rows are held out."""
    columns = tuple(describe(name, cells) for name, cells in frame.items())
    values = np.asfortranarray(np.column_stack([encode(frame[c.name], c) for c in columns]))
    task = "classification" if columns[-1].levels else "regression"
    y = values[:, -1].astype(np.int64 if columns[-1].levels else np.float64)
    rows = np.arange(len(frame))
    table = Table("made.csv", frame, columns)
    dataset = Dataset(table, rows, columns[:-1], values[:, :-1], columns[-1], y, task)
    train, test = np.split(rows, [len(rows) - test_rows])
    return fit(study_of(Problem(dataset, train, test)), Settings(**{"max_depth": None} | choices))


def random_frame(rng, rows, regression=False):
    day = pd.Timestamp("2024-02-20")
    sizes = ["low", "medium", "high", "very high"]
    columns = [
        rng.integers(0, 6, rows).astype(float),
        rng.normal(size=rows) * 10.0 ** rng.integers(-20, 20),
        rng.choice([-np.inf, -1.5, 0.1, 0.1 + 2**-56, 1e-7, 1700000001, 1700000002, np.inf], rows),
        rng.choice(LEVELS, rows),
        rng.choice(["yes", "no"], rows),
        pd.Categorical(rng.choice(sizes, rows), sizes, ordered=True),
        day + pd.to_timedelta(rng.integers(0, 20, rows), unit="D"),
        day + pd.to_timedelta(rng.integers(0, 9, rows) * 250_001, unit="us"),
    ]
    frame = pd.DataFrame(dict(zip(rng.permutation(NAMES).tolist(), columns, strict=False)))
    for name in frame:
        frame[name] = frame[name].mask(rng.random(rows) < rng.choice([0, 0.25]))
    classes = CLASSES[: rng.integers(2, 6)]
    frame["the 'answer'"] = rng.normal(size=rows) if regression else rng.choice(classes, rows)
    return frame


def random_run(seed, rows=90, **choices):
    """Every fourth is a regression; others vary the weights, the cut-off and merging."""
    rng = np.random.default_rng(seed)
    varied = {"max_depth": [None, 2, 5][seed % 3], "merge_leaves": seed % 5 == 0}
    if seed % 4 == 1:
        varied |= {"positive_class": CLASSES[0], "cutoff": 0.25}
    if seed % 4 == 2:
        varied |= {"class_weight": "balanced", "criterion": "entropy"}
    return run_on(random_frame(rng, rows, seed % 4 == 3), rows // 4, **varied | choices)


def chain_run(depth):
    """Classes that alternate along one feature make a tree as deep as it has rows."""
    x = np.arange(depth + 1.0)
    return run_on(pd.DataFrame({"x": x, "y": np.where(x % 2, "odd", "even")}))


def telling_values(tree, feature):
    """Values on and beside every threshold, every level, an unseen level and a missing value."""
    column = tree.columns[feature]
    if column.kind == "category":
        return np.array([*range(len(column.levels)), UNSEEN, np.nan])
    cuts = tree.threshold[(tree.feature == feature) & ~np.isnan(tree.threshold)]
    if column.kind == "date":
        micros = np.round(np.r_[cuts, 0] * 1e6)
        days = np.floor(cuts / 86_400) * 86_400
        return np.r_[(micros[:, None] + [-1, 0, 1]).ravel() / 1e6, days, days + 86_400, np.nan]
    beside = np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)
    return np.r_[cuts, *beside, 0, np.inf, -np.inf, np.nan]


def probing_rows(run, seed, rows=400):
    """The run's own rows, then copies with some of their values swapped for telling ones."""
    rng, X = np.random.default_rng(seed), run.dataset.X
    probes = X[rng.integers(0, len(X), rows)]
    for feature in range(X.shape[1]):
        swapped = rng.random(rows) < 0.5
        probes[swapped, feature] = rng.choice(telling_values(run.tree, feature), swapped.sum())
    return np.vstack([X, probes])


def with_far_values():
    """400 rows between 0 and 10, but for the first twelve, among which the class changes again."""
    a, b = np.random.default_rng(0).uniform(0, 10, (2, 400))
    a[:6], b[6:12] = np.arange(1, 7) * 900, np.arange(1, 7) * -70
    label = (a + b > 10) ^ (a > 3000) ^ (b < -200)
    return pd.DataFrame({"a": a, "b": b, "label": np.where(label, "in", "out")})

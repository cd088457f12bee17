"""The command line, from the start of the process to its end."""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Result, agree, duration, race
from benchmarks.reading import numbers
from tests import support

SCRIPT = """
import sys
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, export_text

train, test = train_test_split(pd.read_csv(sys.argv[1]), test_size=0.3, random_state=0)
model = DecisionTreeClassifier(max_depth=3).fit(train.iloc[:, :-1], train.iloc[:, -1])
print(export_text(model), model.score(test.iloc[:, :-1], test.iloc[:, -1]))
"""
PREDICT_SCRIPT = """
import pickle, sys
import pandas as pd

model, rows = pickle.load(open(sys.argv[1], "rb")), pd.read_csv(sys.argv[2])
rows["prediction"] = model.predict(rows)
rows.to_csv(sys.argv[3], index=False)
"""
PEAK_SCRIPT = """
import resource, subprocess, sys

subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""Runs a command from a small process: on Linux, a child's peak starts from its parent's."""
ROWS, COLUMNS, TRAINING_ROWS, DEPTH = 1_000_000, 20, 20_000, 6


def commands() -> Iterator[Result | str]:
    run = partial(subprocess.run, check=True, capture_output=True)
    program, file = support.script("tree-explorer"), support.CHECKOUT / "sample_data" / "wine.csv"
    run([program, "fit", file])
    times, _ = race(
        partial(run, [program, "fit", file]), partial(run, [sys.executable, "-c", SCRIPT, file])
    )
    yield Result("`tree-explorer fit` on wine", "a pandas and scikit-learn script", *times, 1)
    (helping, bare), _ = race(
        partial(run, [program, "--help"]), partial(run, [sys.executable, "-c", ""])
    )
    yield f"`tree-explorer --help`: {duration(helping)}; Python alone starts in {duration(bare)}."


def predict_a_file() -> Iterator[Result | str]:
    """The label depends on every column, so that the tree asks about most of them."""
    rows = numbers(np.random.default_rng(0), ROWS, COLUMNS).drop(columns="label")
    labels = np.where(rows @ np.linspace(1, 0.1, COLUMNS) > 550, "yes", "no")
    first, known = rows[:TRAINING_ROWS], labels[:TRAINING_ROWS]
    program = support.script("tree-explorer")

    def peak(*command: object) -> int:
        return int(subprocess.check_output([sys.executable, "-c", PEAK_SCRIPT, *map(str, command)]))

    with tempfile.TemporaryDirectory() as folder:
        train, new, model, pickled, ours, theirs = (
            Path(folder, name) for name in ("t.csv", "n.csv", "m.json", "m.pkl", "a.csv", "b.csv")
        )
        first.assign(label=known).to_csv(train, index=False)
        csv.write_csv(pa.table(rows), new)
        options = f"--target label --max-depth {DEPTH} --format json -o".split()
        subprocess.run([program, "fit", train, *options, model], check=True, capture_output=True)
        pickled.write_bytes(pickle.dumps(DecisionTreeClassifier(max_depth=DEPTH).fit(first, known)))
        (our_time, their_time), peaks = race(
            partial(peak, program, "predict", model, new, "-o", ours),
            partial(peak, sys.executable, "-c", PREDICT_SCRIPT, pickled, new, theirs),
        )
        answers = (pd.read_csv(p, usecols=["prediction"])["prediction"] for p in (ours, theirs))
        our_score, their_score = ((found == labels).mean() for found in answers)
        agree("Accuracy", our_score, their_score, 0.02)
    work = f"`tree-explorer predict`, {ROWS:,} × {COLUMNS}"
    yield Result(work, "a pandas and scikit-learn script", our_time, their_time, 2)
    yield f"Peak memory of {work}: {peaks[0] / peaks[1]:.2f}× the script's (target under 1×)."

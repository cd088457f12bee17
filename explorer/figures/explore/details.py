"""What lies behind a selection: a node's rule and mix, a cell's leaves, and the rows themselves."""

from html import escape

import numpy as np
import pandas as pd

from explorer.arrays import Ints
from explorer.cart.tree import Stop
from explorer.explain.rules import asked_at, constraint_text, rule_of, rule_text
from explorer.explain.weighting import answer_rule, outweighs
from explorer.explain.wording import WHY_A_LEAF, answer, like_answer, question
from explorer.figures.common import markup, points
from explorer.figures.common.palette import class_colour
from explorer.figures.explore.scores import scored_rows
from explorer.number_format import percent
from explorer.problem.roles import FREE_TEXT, IDENTIFIER, unusable
from explorer.run import Run
from explorer.tables.table import Table
from explorer.text import counted

LISTED_LEVELS = 8
LISTED_CLASSES = 4
LISTED_LEAVES = 8
LISTED_IDS = 2
MOST_ROWS = 500
MOST_COLUMNS = 60


def node_panel(run: Run, node: int, row: int | None = None) -> str:
    """A node's rule in words, what it does, and its rows in training and in testing."""
    tree, model = run.tree, run.model
    beside = run.dataset.X[[] if row is None else [row]].T.tolist()
    rule = [
        f"<b>{escape(constraint_text(part, LISTED_LEVELS, *beside[feature]))}</b>"
        for feature, part in rule_of(tree, node).items()
    ]
    who = f"If {' and '.join(rule)}," if rule else "For every row,"
    if tree.is_leaf[node]:
        predicted = f"<b>{answer(model, node)}</b>"
        if model.task == "classification":
            predicted = f"<b>{markup.class_name(model, int(model.answers[node]))}</b>"
        does = f"predicts {predicted}."
        aside = f"This is a leaf because {WHY_A_LEAF[Stop(tree.stop[node])]}."
        if outweighs(model, node):
            aside = " ".join([*answer_rule(model), aside])
    else:
        asks = escape(question(asked_at(tree, node), LISTED_LEVELS))
        does = f"{'next' if node else 'first'} asks: <b>{asks}</b>?"
        aside = "" if node else "Click a node or a point to follow its path."
    lead = ""
    if row is not None:
        lead = f"<p>Row {run.dataset.rows[row] + 1:,} ends here.</p>"
    mix = _class_mix(run, node) if model.task == "classification" else _spread(run, node)
    return (
        f'<div class="te-panel">{lead}<p>{who} the tree {does}</p>{mix}'
        f"{markup.note(aside) if aside else ''}</div>"
    )


def node_rows(run: Run, node: int) -> Ints:
    """The training and test rows that pass through a node."""
    return np.flatnonzero(run.tree.holds(node, run.leaves))


def cell_rows(run: Run, actual: int, predicted: int) -> Ints:
    """The rows that one cell of the confusion matrix counts."""
    rows = scored_rows(run)
    return rows[(run.dataset.y[rows] == actual) & (run.predicted[rows] == predicted)]


def cell_panel(run: Run, actual: int, predicted: int, rows: Ints) -> str:
    """The leaves that a cell's rows came from. Each has `data-pick` with its path."""
    leaves, counts = np.unique(run.leaves[rows], return_counts=True)
    largest = np.argsort(-counts, kind="stable")[:LISTED_LEAVES].tolist()
    items = "".join(
        f'<li><button data-pick="{run.tree.path(leaves[at])}">{counted(counts[at], "row")}</button>'
        f" {escape(rule_text(rule_of(run.tree, leaves[at]), LISTED_LEVELS))}</li>"
        for at in largest
    )
    more = len(leaves) - len(largest)
    return (
        f'<div class="te-panel"><p><b>{counted(len(rows), "row")}</b> of '
        f"{markup.class_name(run.model, actual)} predicted as "
        f"{markup.class_name(run.model, predicted)}, from "
        f"{counted(len(leaves), 'leaf', 'leaves')}, marked in the tree:</p><ul>{items}</ul>"
        f"{markup.note(f'And {more:,} more.') if more else ''}</div>"
    )


def rows_frame(run: Run, rows: Ints, whole: bool = False) -> pd.DataFrame:
    """These rows as they were read, with their IDs and the tree's predictions.

    For the screen there are only the first rows and the most used features, unless `whole`.
    """
    data, table = run.dataset, run.dataset.table
    by_use = np.argsort(-run.tree.importances, kind="stable").tolist()
    used = [data.target.name, *(data.features[f].name for f in by_use)]
    unused = unusable(table, (c for c in table.columns if c.name not in used))
    ids = [name for name, why in unused.items() if why in (IDENTIFIER, FREE_TEXT)][:LISTED_IDS]
    names = list(dict.fromkeys([*ids, *used, *table.frame.columns]))
    if not whole:
        rows, names = rows[:MOST_ROWS], names[:MOST_COLUMNS]
    frame = as_read(table.frame, data.rows[rows], names)
    predicted = run.predicted[rows]
    if data.task == "classification":
        predicted = np.array(run.model.classes, dtype=object)[predicted]
    _insert(frame, len(ids), "Used for", np.where(points.among(rows, run.test), "test", "training"))
    _insert(frame, len(ids) + 2, "Predicted", predicted)
    return with_file_lines(frame, table, data.rows[rows])


def as_read(frame: pd.DataFrame, rows: Ints, names: list[str]) -> pd.DataFrame:
    """Part of a table, numbered from 1. It carries no category that it does not show."""
    part = frame.iloc[rows, frame.columns.get_indexer(pd.Index(names))]
    plain = {n: t.categories.dtype for n, t in part.dtypes.items() if t == "category"}
    return part.astype(plain).set_axis(pd.Index(rows + 1, name="Row"))


def with_file_lines(frame: pd.DataFrame, table: Table, rows: Ints) -> pd.DataFrame:
    """`frame`, which lists these rows of the table, led by where each is in the file."""
    if len(table.lines):
        _insert(frame, 0, "Line in file", table.lines[rows])
    return frame


def _insert(frame: pd.DataFrame, at: int, name: str, values: np.ndarray) -> None:
    while name in frame.columns:
        name += " "
    frame.insert(at, name, values)


def _class_mix(run: Run, node: int) -> str:
    sets = {"Training": run.train_counts[node]}
    if len(run.test):
        sets["Test"] = run.test_counts[node]
    totals = np.sum(list(sets.values()), axis=0)
    listed = sorted(np.argsort(-totals, kind="stable")[:LISTED_CLASSES].tolist())
    listed = [code for code in listed if totals[code]]
    rest = int(np.count_nonzero(totals)) > len(listed)
    head = [
        "Rows",
        "Mix",
        *(markup.class_name(run.model, code, markup.CELL_LETTERS) for code in listed),
    ]
    lines = []
    for name, counts in sets.items():
        total = int(counts.sum())
        parts = [(count / total, class_colour(k)) for k, count in enumerate(counts) if count]
        cells = [f"{counts[code]:,}" for code in listed]
        others = [f"{total - counts[listed].sum():,}"] * rest
        lines.append([f"{total:,} {name.lower()}", markup.bar(parts), *cells, *others])
    return markup.table("Class mix", head + ["others"] * rest, lines)


def _spread(run: Run, node: int) -> str:
    lines = []
    for name, rows in (("training", run.train), ("test", run.test)):
        y = run.dataset.y[rows[run.tree.holds(node, run.leaves[rows])]]
        facts = [
            like_answer(run.model, node, float(summary(y))) if len(y) else "n/a"
            for summary in (np.mean, np.min, np.max)
        ]
        if len(rows):
            lines.append([f"{len(y):,} {name}", escape(percent(len(y) / len(rows))), *facts])
    return markup.table("Target values", ("Rows", "Of all", "Mean", "Lowest", "Highest"), lines)

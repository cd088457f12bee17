"""Which rows are kept aside to test the tree."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explorer.arrays import Bools, Floats, Ints
from explorer.columns import natural_key
from explorer.problem.dataset import Dataset
from explorer.schema import Column, ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.formulas.compiling import raw_columns
from explorer.tables.formulas.steps import passing, rows_of
from explorer.tables.read import read_again
from explorer.tables.table import Table, match_names
from explorer.text import counted, quoted

FEWEST_ROWS = 20
"""A smaller table cannot spare a random share: the tree and its score would both be chance."""


@dataclass(frozen=True, eq=False)
class Holdout:
    """Which rows are for testing, and the groups or times that folds must respect too."""

    is_test: Bools
    notices: tuple[Notice, ...] = ()
    groups: Ints | None = None
    times: Floats | None = None


def hold_out(dataset: Dataset, settings: Settings) -> Holdout:
    """Choose test rows from the dataset itself. It needs a target, but no features."""
    count = len(dataset.rows)
    if settings.holdout == "file" or (settings.holdout == "random" and settings.test_size == 0):
        return Holdout(np.zeros(count, dtype=bool))
    if settings.test_size == 0:
        # Folds still have to respect the dates or the groups.
        basis = hold_out(dataset, replace(settings, test_size=0.5))
        return Holdout(np.zeros(count, dtype=bool), (), basis.groups, basis.times)
    wanted = min(max(1, round(settings.test_size * count)), count - 1)
    if settings.holdout == "latest":
        return _latest(dataset, holdout_column(dataset.table, settings), wanted)
    random = np.random.default_rng(settings.seed)
    if settings.holdout == "groups":
        return _groups(dataset, holdout_column(dataset.table, settings), wanted, random)
    if count < FEWEST_ROWS:
        text = f"With only {counted(count, 'row')}, none is kept for testing."
        return Holdout(np.zeros(count, dtype=bool), (Notice(text, topic="holdout"),))
    strata = dataset.y if dataset.task == "classification" else np.zeros(count, dtype=np.int64)
    return Holdout(_stratified(strata, wanted, random))


def holdout_column(table: Table, settings: Settings) -> Column:
    """The column that the user named or, for the latest rows, the table's first date."""
    if settings.holdout_column is not None:
        return table.column(settings.holdout_column)
    dates = [column for column in table.columns if column.kind == "date"]
    if settings.holdout == "latest" and dates:
        return dates[0]
    need = "the date or number that puts rows in order"
    if settings.holdout == "groups":
        need = "the group of each row, such as its customer"
    raise ExplorerError(f"Choose the holdout column: the one that holds {need}.")


def with_test_file(table: Table, test: Table, needed: list[Column], target: Column) -> Table:
    """One table: the rows of `table`, then those of `test`, read in the same way."""
    names = [column.name for column in table.raw.columns]
    held = dict(zip(names, match_names(names, test.frame.columns), strict=True))
    read = {c.name for c in table.columns if all(held[raw.name] for raw in raw_columns([c]))}
    read.update(column.name for column in (*needed, target))
    columns = [column for column in table.columns if column.name in read]
    second = read_again(test, columns)
    if filters := table.filters:
        answers = read_again(test, filters).frame
        kept, notice = passing(filters, [answers[column.name].array for column in filters])
        second = replace(rows_of(second, kept), notices=(*second.notices, notice))
    first, extra = table.frame.copy(deep=False), second.frame.reindex(columns=table.frame.columns)
    for column in table.columns:
        name = column.name
        if name not in read:
            extra[name] = first[name].iloc[:0].reindex(extra.index)
        elif column.kind == "category":
            levels = extra[name].cat.categories
            if column == target and not column.ordered:
                levels = pd.Index(sorted(levels, key=natural_key))
            first[name] = first[name].cat.set_categories(levels, ordered=column.ordered)
            extra[name] = extra[name].cat.set_categories(levels, ordered=column.ordered)
    frame = pd.concat([first, extra], ignore_index=True)
    if target.kind == "category":  # A class that only the test rows have is still a class.
        target = replace(target, levels=tuple(frame[target.name].cat.categories))
    return replace(
        table,
        frame=frame,
        columns=tuple(target if c.name == target.name else c for c in table.columns),
        notices=table.notices
        + tuple(replace(n, text=f"In {test.name}: {n.text}") for n in second.notices),
        source=None,
        lines=np.concatenate([t.lines_of(np.arange(len(t.frame))) for t in (table, second)]),
        test_start=len(first),
    )


def _stratified(strata: Ints, wanted: int, random: np.random.Generator) -> Bools:
    """Draw test rows from each class in proportion, keeping one of each for training."""
    sizes = np.bincount(strata)
    spare = np.maximum(sizes - 1, 0)
    exact = sizes * wanted / len(strata)
    takes = np.minimum(exact.astype(np.int64), spare)
    tie_breaks = random.random(len(sizes))
    for _ in range(min(wanted, spare.sum()) - takes.sum()):
        owed = np.where(takes < spare, exact - takes, -np.inf)
        takes[np.lexsort((tie_breaks, owed))[-1]] += 1
    shuffled = random.permutation(len(strata))
    by_class = shuffled[np.argsort(strata.astype(np.uint8)[shuffled], kind="stable")]
    is_test = np.zeros(len(strata), dtype=bool)
    for start, take in zip(np.cumsum(sizes) - sizes, takes, strict=True):
        is_test[by_class[start : start + take]] = True
    return is_test


def _latest(dataset: Dataset, column: Column, wanted: int) -> Holdout:
    name = quoted(column.name)
    if column.kind not in ("date", "number") and not column.ordered:
        raise ExplorerError(
            f"Column {name} cannot say which rows are latest, because it holds neither dates "
            "nor numbers. Choose another holdout column, or change this one's kind."
        )
    moments = dataset.table.values(column)[dataset.rows]
    distinct, counts = np.unique(moments[~np.isnan(moments)], return_counts=True)
    if len(distinct) < 2:
        raise ExplorerError(f"Column {name} needs two different values to tell early from late.")
    # Rows of one moment stay together, so the share is met as nearly as that allows.
    later = counts.sum() - np.cumsum(counts)[:-1]
    start = distinct[1 + np.abs(later - wanted).argmin()]
    is_test = moments >= start
    cell = dataset.table.frame[column.name].iloc[dataset.rows[(moments == start).argmax()]]
    shown = str(cell).removesuffix(" 00:00:00").removesuffix(".0")
    text = f"The test rows are the {int(is_test.sum()):,} with {name} from {shown} on."
    if undated := len(moments) - int(counts.sum()):
        text += f" Training keeps the {counted(undated, 'row')} where it is missing."
    return Holdout(is_test, (Notice(text, topic="holdout"),), times=moments)


def _groups(dataset: Dataset, column: Column, wanted: int, random: np.random.Generator) -> Holdout:
    name = quoted(column.name)
    cells = dataset.table.frame[column.name].iloc[dataset.rows]
    groups, distinct = cells.factorize(sort=True, use_na_sentinel=False)
    if len(distinct) < 2:
        raise ExplorerError(f"Column {name} has only one group, so none can be kept for testing.")
    order = random.permutation(len(distinct))
    taken = 1 + int(np.abs(np.cumsum(np.bincount(groups)[order])[:-1] - wanted).argmin())
    is_test = np.isin(groups, order[:taken])
    text = (
        f"The test rows are the {int(is_test.sum()):,} in {taken:,} of the {len(distinct):,} "
        f"groups in {name}. No group has rows on both sides."
    )
    return Holdout(is_test, (Notice(text, topic="holdout"),), groups=groups.astype(np.int64))

"""Applies the settings' formulas to a table: adds and renames its columns, and keeps its rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.arrays import Bools
from explorer.schema import Column, ExplorerError, Notice
from explorer.settings import FORMULAS, Settings
from explorer.tables.formulas.compiling import Compiled, compiled, steps_of
from explorer.tables.formulas.evaluating import evaluate
from explorer.tables.table import Preparation, Table
from explorer.text import counted, joined, quoted


def with_steps(table: Table, settings: Settings) -> Table:
    """The table after `settings.derive` and `settings.where`, in the place of any earlier steps."""
    steps, done = (settings.derive, settings.where), table.preparation
    if steps == (done.steps if done else ((), ())):
        return table
    table = raw = table.raw
    if not any(steps):
        return raw
    plan = compiled(raw.columns, *steps).checked()
    notices, filters = plan.notices, tuple(plan.filters)
    if filters:
        kept, notice = passing(filters, evaluate(filters, lambda c: raw.frame[c.name]))
        if not kept.any():
            doubts = (doubt.text for doubt in notices)
            raise ExplorerError(" ".join([f"No row has {conditions(filters)}.", *doubts]))
        notices.append(notice)
        table = _without_empty_levels(rows_of(raw, kept))
        plan = compiled(table.columns, steps_of(plan.columns.values()), ()).checked()
    table = _with_columns(table, plan)
    notices += _gap_notices(table, plan)
    return replace(
        table, notices=(*raw.notices, *notices), preparation=Preparation(raw, steps, filters)
    )


def working_steps(table: Table, settings: Settings) -> dict[str, Any]:
    """The settings `derive` and `where`, less the formulas that are faulty for this table."""
    problems = compiled(table.raw.columns, settings.derive, settings.where).problems
    faulty = {problem.formula for problem in problems}
    return {
        name: tuple(text for text in getattr(settings, name) if text not in faulty)
        for name in FORMULAS
    }


def passing(filters: Sequence[Column], answers: Sequence[pd.Categorical]) -> tuple[Bools, Notice]:
    """Which rows answer yes to every filter, and a notice that counts them."""
    codes = np.array([answer.codes for answer in answers])
    kept = np.asarray((codes == 1).all(axis=0))
    text = f"Kept {kept.sum():,} of {counted(len(kept), 'row')}: those with {conditions(filters)}."
    if unknown := int((~kept & (codes != 0).all(axis=0)).sum()):
        text += f" Of the rest, {unknown:,} went because a value is missing."
    return kept, Notice(text, topic="filter")


def conditions(filters: Sequence[Column]) -> str:
    texts = [" ".join(column.name.split()) for column in filters]
    return joined([f"({text})" for text in texts] if texts[1:] else texts)


def rows_of(table: Table, kept: Bools) -> Table:
    """Some of a table's rows, which keep the numbers of their lines."""
    rows = np.flatnonzero(kept)
    frame = table.frame.take(rows).reset_index(drop=True)
    return replace(table, frame=frame, lines=table.lines_of(rows))


def _without_empty_levels(table: Table) -> Table:
    """The table less levels that no row has. Ordered ones stay, since formulas compare by them."""
    frame, columns = table.frame.copy(deep=False), []
    for column in table.columns:
        if column.kind == "category" and not column.ordered:
            cells = frame[column.name]
            used = np.bincount(cells.cat.codes.astype(np.intp) + 1)[1:].nonzero()[0]
            levels = tuple(column.levels[code] for code in used)
            frame[column.name] = cells.cat.set_categories(cells.cat.categories[used])
            meant = {*levels, None}
            spellings = tuple(pair for pair in column.writing.cells if pair[1] in meant)
            column = replace(
                column, levels=levels, writing=replace(column.writing, cells=spellings)
            )
        columns.append(column)
    return replace(table, frame=frame, columns=tuple(columns))


def _with_columns(table: Table, plan: Compiled) -> Table:
    """The table with the new columns last, and each renamed one in its old place."""
    present = plan.present_name
    columns = tuple(plan.columns[name] for name in dict.fromkeys(map(present, plan.columns)))
    new = [column for column in columns if column.formula]
    cells = dict(zip(new, evaluate(new, lambda c: table.frame[c.name]), strict=True))
    frame = pd.DataFrame(
        {c.name: cells[c] if c.formula else table.frame[c.name] for c in columns}, copy=False
    )
    target, ignored = table.reading.target, tuple(map(present, table.reading.ignored))
    reading = replace(table.reading, target=target and present(target), ignored=ignored)
    return replace(table, frame=frame, columns=columns, reading=reading)


def _gap_notices(table: Table, plan: Compiled) -> list[Notice]:
    """A notice for each new column of numbers that is missing where its sources are not."""
    notices, frame = [], table.frame
    for column in table.columns:
        if column.formula and column.kind == "number":
            names = [plan.present_name(source.name) for source in column.formula.inputs]
            gaps = (frame[column.name].isna() & frame[names].notna().all(axis=1)).to_numpy()
            if gaps.any():
                text = (
                    f"{quoted(column.name)} is missing in {counted(int(gaps.sum()), 'row')} where "
                    "its formula has no answer, as for a division by 0 or the log of 0. The first "
                    f"is line {table.line_names(np.flatnonzero(gaps)[:1])[0]}."
                )
                notices.append(Notice(text, topic="formula", columns=(column.name,)))
    return notices

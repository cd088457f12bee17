"""Ranks a table's columns by how likely each is to be the one to predict.

A column's score is the weighted sum of its evidence. `benchmarks/fit_target_weights.py` fits the
weights.

Names are judged by word lists. The ranker of commit 2d2e6f2, which scored 22,000 words by their
MiniLM embeddings, cross-validated better (69% first) and did a little better on R's unseen tables,
but led with the right target on 31 of 43 real files, where the word lists had 35.
"""

import json
from importlib.resources import files

import numpy as np

from explorer.problem import names, roles
from explorer.problem.names import words_of
from explorer.problem.target_evidence import Evidence, of_columns, of_places, of_relations
from explorer.schema import Column
from explorer.tables.limits import MAX_CLASSES
from explorer.tables.table import Table

MOST_TARGETS = 5
SAMPLED_ROWS = 2000
SHORTLIST = 60
"""Only this many columns, the likeliest so far, are judged by their relations."""
TINY_ROWS = 20
"""In a table with fewer rows, a column that never varies or never repeats may be the target."""
WEIGHTS: dict[str, float] = json.loads(
    files("explorer.problem").joinpath("target_weights.json").read_text("utf-8")
)


def likely_targets(table: Table) -> tuple[str, ...]:
    """The names of the likeliest targets, best first. One that the file declares always leads."""
    return tuple(dict.fromkeys([*_declared(table), *_ranked(table)]))[:MOST_TARGETS]


def is_guessed(table: Table) -> bool:
    """Whether the default target is a guess, and not the one that the file declares."""
    return not _declared(table)


def guess_target(table: Table) -> Column:
    """The first of `likely_targets`, without ranking the rest if the file declares it."""
    return table.column((_declared(table) or _ranked(table))[0])


def _declared(table: Table) -> list[str]:
    """The target that the file names, if a tree can predict it. Weka's is the last by custom."""
    name = table.reading.target
    if name is None and table.reading.format == "ARFF":
        name = table.columns[-1].name
    return [c.name for c in table.columns if c.name == name and _is_kind(c)]


def _ranked(table: Table) -> list[str]:
    found = gather_evidence(table)
    return sorted(found, key=lambda name: -_score(found[name])) or [table.columns[-1].name]


def gather_evidence(table: Table) -> dict[str, Evidence]:
    """The evidence on each column that can be the target, in the table's order."""
    flaws = roles.unusable(table)
    candidates = [c for c in table.columns if _can_be_target(table, c, flaws.get(c.name))]
    if not candidates:
        return {}
    sample = table if len(table.frame) <= SAMPLED_ROWS else _sample(table)
    own = of_columns(sample, candidates)
    found = {c.name: a | b for c, a, b in zip(candidates, own, of_places(own), strict=True)}
    shortlist = sorted(candidates, key=lambda c: -_score(found[c.name]))[:SHORTLIST]
    for column, relations in zip(shortlist, of_relations(sample, shortlist), strict=True):
        found[column.name] |= relations
    return found


def _score(evidence: Evidence) -> float:
    return sum(WEIGHTS.get(name, 0) * value for name, value in evidence.items() if value)


def _sample(table: Table) -> Table:
    rows = np.random.default_rng(0).choice(len(table.frame), SAMPLED_ROWS, replace=False)
    return Table(table.name, table.frame.take(np.sort(rows)), table.columns)


def _is_kind(column: Column) -> bool:
    """Whether a tree can predict this kind of column."""
    return column.kind in ("number", "category") and len(column.levels) <= MAX_CLASSES


def _can_be_target(table: Table, column: Column, flaw: str | None) -> bool:
    if not _is_kind(column):
        return False
    small = len(table.frame) < TINY_ROWS or len(table.columns) <= 2
    if flaw == roles.CONSTANT:
        return small or " ".join(words_of(column.name)) in names.ROLES | names.EVENTS | {"class"}
    if flaw == roles.IDENTIFIER:
        return small and column is table.columns[-1] and column.kind == "category"
    return flaw is None

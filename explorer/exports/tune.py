"""Tuning results: a grid search as text or JSON, and a pruning path as CSV."""

import json
import shlex
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.experiments.recommend import Recommendation, cutoff_to_flag
from explorer.experiments.tune import Pruning, Search
from explorer.experiments.wording import choices_text, folds_text, score_text, value_text
from explorer.exports.summary import score_sentences
from explorer.exports.terminal import aligned, one_line
from explorer.run import Run, fit
from explorer.text import counted

MOST_TABLES = 12


def search_text(run: Run, found: Recommendation) -> str:
    """The grids, the best cell and the simplest good one, whose test score comes last."""
    scores, grid = found.scores, found.grid
    lines = [
        f'{grid.score_name} in predicting "{run.dataset.target.name}", cross-validated for '
        f"{counted(len(scores.test), 'setting')}.",
        folds_text(grid.folds),
        *_tables(grid, _marks(found)),
        *_leaves_table(found),
        "",
        *_verdict("Best (*)", found, scores.best),
    ]
    if found.chosen is None:
        lines.append(found.verdict(minus="-"))
    else:
        chosen = fit(run.study, replace(run.settings, **found.choices(found.chosen)))
        lines += [
            *_verdict("Simplest within one standard error of the best (+)", found, found.chosen),
            f"Guessing: {score_text(scores.scorer, grid.guess.mean(), minus='-')}",
            "",
            f"Grown on all the training rows, the simplest has "
            f"{counted(chosen.tree.n_leaves, 'leaf', 'leaves')}.",
            *_cutoff_advice(chosen),
            *score_sentences(chosen),
        ]
    return "".join(one_line(line) + "\n" for line in lines)


def search_json(run: Run, found: Recommendation) -> str:
    """A grid search as JSON."""
    scores = found.scores
    means, errors, sizes = scores.mean.tolist(), scores.error.tolist(), scores.size.tolist()
    cells: list[dict[str, Any]] = [
        {
            "params": found.choices(cell),
            "mean": means[cell],
            "standard_error": errors[cell],
            "mean_leaves": sizes[cell],
            "fold_scores": by_fold,
        }
        for cell, by_fold in enumerate(scores.test.tolist())
    ]
    content = {
        "target": run.dataset.target.name,
        "score": scores.scorer.metric,
        "folds": len(found.grid.folds),
        "guessing": float(found.grid.guess.mean()),
        "recommended": None if found.chosen is None else cells[found.chosen],
        "best": cells[scores.best],
        "simplest": cells[scores.simplest],
        "cells": cells,
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def _marks(found: Recommendation) -> dict[int, str]:
    best, chosen = found.scores.best, found.chosen
    return {best: "*"} if chosen is None else {chosen: "+", best: "*+" if best == chosen else "*"}


def _tables(found: Search, marks: dict[int, str]) -> list[str]:
    """Depth down and the longest other axis across, with a table for each setting of the rest."""
    scores, names = found.scores, list(found.axes)
    across = max(range(len(names) - 1), key=lambda at: (names[at] != "criterion", found.shape[at]))
    cells = np.moveaxis(np.arange(len(scores.test)).reshape(found.shape), across, -1)
    tables = cells.reshape(-1, *cells.shape[-2:])
    texts = [score_text(scores.scorer, mean, minus="-") for mean in scores.mean]
    lines = []
    if len(tables) > MOST_TABLES:
        lines += ["", f"Of {len(tables):,} tables, these hold the choices. --json prints them all."]
        tables = tables[np.isin(tables, list(marks)).any(axis=(1, 2))]
    for table in tables:
        choices = found.choices(table[0, 0])
        title = choices_text({n: choices[n] for n in names[:-1] if n != names[across]})
        rows = [["max_depth", *(value_text(value) + "  " for value in found.axes[names[across]])]]
        for depth, row in zip(found.axes["max_depth"], table.tolist(), strict=True):
            rows.append([value_text(depth), *(f"{texts[c]}{marks.get(c, ''):2}" for c in row)])
        heading = f"{title}, by {names[across]}:" if title else f"By {names[across]}:"
        lines += ["", heading, *aligned(rows, right=range(len(rows[0])))]
    return lines


def _leaves_table(found: Recommendation) -> list[str]:
    if (by_leaves := found.by_leaves) is None:
        return []
    scores, criteria, marks = found.scores, by_leaves.axes["criterion"], _marks(found)
    cells = np.arange(len(found.grid.scores.test), len(scores.test)).reshape(len(criteria), -1)
    texts = [score_text(scores.scorer, mean, minus="-") for mean in scores.mean]
    rows = [["max_leaf_nodes", *(f"{criterion}  " for criterion in criteria)]]
    for count, row in zip(by_leaves.axes["max_leaf_nodes"], cells.T.tolist(), strict=True):
        rows.append([value_text(count), *(f"{texts[c]}{marks.get(c, ''):2}" for c in row)])
    return ["", "Best first, at any depth:", *aligned(rows, right=range(len(rows[0])))]


def _cutoff_advice(run: Run) -> list[str]:
    if (cutoff := cutoff_to_flag(run)) is None:
        return []
    name = run.model.classes[run.model.interest or 0]
    return [
        f'It ranks rows, but never predicts "{name}". To do so where that is commoner than usual, '
        "add:",
        f"  --positive-class {shlex.quote(name)} --cutoff {value_text(cutoff)}",
    ]


def _verdict(title: str, found: Recommendation, cell: int) -> list[str]:
    scores = found.scores
    mean, error = (
        score_text(scores.scorer, each[cell], minus="-") for each in (scores.mean, scores.error)
    )
    flags = (
        f"--{name.replace('_', '-')} {value_text(value)}"
        for name, value in found.choices(cell).items()
    )
    size = counted(round(scores.size[cell]), "leaf", "leaves")
    return [f"{title}: {mean} ± {error}, with about {size}", "  " + " ".join(flags)]


def path_csv(pruning: Pruning) -> str:
    """Every step of the path, with the least alpha that reaches it."""
    path = pruning.path
    steps = zip(path.ccp_alphas.tolist(), path.n_leaves, path.impurities.tolist(), strict=True)
    return "ccp_alpha,leaves,impurity\n" + "".join(f"{a},{n},{i}\n" for a, n, i in steps)

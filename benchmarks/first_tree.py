"""Score the first tree of real tables: its target, what it leaves out, and many-level codes.

Tune on `training`, `development` and `files-training` only. `--misses` lists what fails.
"""

import argparse
from collections import Counter
from dataclasses import replace

from benchmarks.labelled_tables import FITTED, UNSEEN, Labelled, is_file, labelled, without_header
from explorer.problem.guards import GIVEAWAYS
from explorer.problem.roles import FREE_TEXT, IDENTIFIER
from explorer.problem.targets import likely_targets
from explorer.run import Run, fit, prepare
from explorer.settings import Settings
from explorer.tables.table import Table

ROW_NAMES = "rownames"
"""The collection adds this ID to every table. It stays in the file, and earns no credit."""
MANY_LEVELS = 12
CLEARLY_WORSE = 0.02
"""In accuracy or R² on the test rows."""

Check = tuple[str, bool, str]
"""A check's name, whether it passed, and what was seen."""


def first_tree(table: Table, settings: Settings) -> Run:
    return fit(prepare(table, settings), settings)


def test_score(run: Run) -> float:
    """Accuracy or R² on the test rows."""
    truth, guess = run.dataset.y[run.test], run.predicted[run.test]
    if run.dataset.task == "classification":
        return float((truth == guess).mean())
    return float(1 - ((truth - guess) ** 2).mean() / truth.var())


def guess_checks(example: Labelled) -> list[Check]:
    found = []
    views = {
        "": example,
        ", file name hidden": example._replace(table=replace(example.table, name="table.csv")),
        ", no header": without_header(example),
    }
    for suffix, (_, table, targets, *_) in views.items():
        ranked = likely_targets(table)[:3]
        in_three = bool(set(ranked) & set(targets))
        found.append((f"Right target first{suffix}", ranked[0] in targets, ranked[0]))
        found.append((f"Right target in the first three{suffix}", in_three, ", ".join(ranked)))
    return found


def tree_checks(example: Labelled) -> list[Check]:
    """The checks on the tree of the right target. It is sensible if it passes them all."""
    _, table, targets, ids, leaks = example
    unread = sorted({*targets, *ids, *leaks} - {column.name for column in table.columns})
    found = [("Tables with every labelled column read", not unread, ", ".join(unread))]
    if unread:
        return found
    run = first_tree(table, Settings(target=targets[0]))
    used = [column.name for column in run.dataset.features]
    found += [("ID columns left out", name not in used, name) for name in ids]
    found += [("Leaks left out", name not in used, name) for name in leaks]
    as_ids = {name for name, why in run.dataset.left_out if why in (IDENTIFIER, FREE_TEXT)}
    lost = [c.name for c in table.columns if c.kind == "number" and c.name in as_ids]
    lost = [name for name in lost if name not in (*ids, ROW_NAMES)]
    found.append(("Tables with no other number taken for an ID", not lost, ", ".join(lost)))
    lost = [name for name, why in run.dataset.left_out if why in GIVEAWAYS]
    lost = [name for name in lost if name not in (*ids, *leaks, *targets)]
    if is_file(example.name):
        found.append(("Tables with no honest column taken for a leak", not lost, ", ".join(lost)))
    codes = {c.name for c in table.columns if len(c.levels) > MANY_LEVELS}
    if codes - {ROW_NAMES, *ids, *targets}:
        others = tuple(name for name in used if name not in codes)
        without = first_tree(table, Settings(target=targets[0], features=others))
        loss = test_score(without) - test_score(run)
        found.append(("Tables unharmed by many-level codes", loss < CLEARLY_WORSE, f"{loss:.3f}"))
    return found


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.first_tree", description=__doc__)
    parser.add_argument("set", choices=FITTED + UNSEEN)
    parser.add_argument("--misses", action="store_true", help="list each check that fails")
    arguments = parser.parse_args()
    passed: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    for example in labelled(arguments.set):
        found = tree_checks(example)
        found.append(("Sensible first tree", all(right for _, right, _ in found), ""))
        for check, right, seen in guess_checks(example) + found:
            tried[check] += 1
            passed[check] += right
            if arguments.misses and not right:
                print(f"{example.name} ({', '.join(example.targets)}): {check}: {seen}")
    for check, count in tried.items():
        print(f"| {check} | {passed[check]} of {count} ({passed[check] / count:.0%}) |")


if __name__ == "__main__":
    main()

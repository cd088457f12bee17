"""From a command's arguments to tables and a study. Importing this loads the engine."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from explorer.cli.flags import comma_list, settings_of
from explorer.cli.streams import print_notices, read_file
from explorer.evaluation.curves import cutoff_for_cost
from explorer.problem.prepare import prepare_problem
from explorer.problem.targets import is_guessed, likely_targets
from explorer.run import Run, Study, fit, prepare
from explorer.schema import ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.read import read_table
from explorer.tables.samples import load_sample
from explorer.tables.table import Table
from explorer.text import listed, quoted


def table_at(path: Path, settings: Settings) -> Table:
    # A file's name may be any bytes, and a report prints it.
    name = path.name.encode(errors="replace").decode()
    return read_table(read_file(path), name, settings)


def _study_of(arguments: Namespace) -> tuple[Study, Settings]:
    """Read FILE or the sample, apply the flags of `add_settings`, and print the notices."""
    settings = settings_of(arguments)
    if (arguments.file is None) != ("dataset" in arguments):
        raise ExplorerError("Give either a FILE or, for a built-in sample, --dataset NAME.")
    table = table_at(arguments.file, settings) if arguments.file else load_sample(settings)
    test_table = table_at(arguments.test_file, settings) if "test_file" in arguments else None
    if settings.target is None and is_guessed(table):
        print_notices([_guess_notice(table)])
    if "features" in arguments:
        settings = replace(settings, features=_columns(table, arguments.features))
    if "exclude" in arguments:
        excluded = _columns(table, arguments.exclude)
        usual = prepare_problem(table, settings, test_table)
        print_notices(notice for notice in usual.notices if notice.topic == "left-out")
        features = usual.dataset.features
        settings = replace(
            settings, features=tuple(c.name for c in features if c.name not in excluded)
        )
        if not settings.features:
            raise ExplorerError("--exclude leaves no column to predict from.")
    study = prepare(table, settings, test_table)
    print_notices(study.problem.notices)
    return study, settings


def _guess_notice(table: Table) -> Notice:
    first, *others = likely_targets(table)
    text = f"Predicting {quoted(first)}, the likeliest target. Choose another with --target"
    return Notice(f"{text}; next likeliest: {listed(others[:3])}." if others else f"{text}.")


def run_of(arguments: Namespace) -> Run:
    """Grow the tree that the arguments describe.

    Refuses a choice that does not suit the target, where the page would only set it aside.
    """
    study, settings = _study_of(arguments)
    target, cost = study.problem.dataset.target, arguments.miss_cost
    if settings.positive_class is None and (settings.cutoff is not None or cost is not None):
        raise ExplorerError("A cut-off needs a class of interest. Add --positive-class NAME.")
    if settings.positive_class not in (None, *target.levels):
        has = f"the classes {listed(target.levels)}" if target.levels else "no classes"
        raise ExplorerError(
            f'--positive-class cannot be "{settings.positive_class}": "{target.name}" has {has}.'
        )
    run = fit(study, settings)
    if "criterion" in arguments and run.settings.criterion != settings.criterion:
        raise ExplorerError(
            f'--criterion {settings.criterion} does not suit {run.model.task} of "{target.name}". '
            "Leave it out, or change --task."
        )
    if settings.class_weight and run.model.task == "regression":
        raise ExplorerError(f'--class-weight needs classes, but "{target.name}" is a number.')
    print_notices(notice for notice in run.edit_notices if notice.warning)
    if cost is None:
        return run
    return fit(study, replace(settings, cutoff=cutoff_for_cost(run.model, cost)))


def _columns(table: Table, lists: list[str]) -> tuple[str, ...]:
    known = {column.name for column in table.columns}
    names = [name for text in lists for name in ((text,) if text in known else comma_list(text))]
    return tuple(dict.fromkeys(table.column(name).name for name in names))

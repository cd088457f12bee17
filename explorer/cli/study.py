"""From a command's arguments to a study and its tree. Importing this loads the engine."""

from argparse import Namespace
from dataclasses import replace

from explorer.cli.flags import comma_list
from explorer.cli.inputs import Inputs
from explorer.cli.streams import print_notices
from explorer.evaluation.curves import cutoff_for_cost
from explorer.experiments.segments import value_column
from explorer.explain.segment_names import leaf_with_id
from explorer.problem.dataset import guessed_targets
from explorer.problem.prepare import prepare_problem
from explorer.problem.relatives import without_relatives
from explorer.problem.targets import is_guessed
from explorer.run import Run, Study, fit, prepare, with_class_of_interest
from explorer.schema import ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.table import Table
from explorer.text import listed, quoted


def _study_of(arguments: Namespace, inputs: Inputs) -> tuple[Study, Settings]:
    """Apply the flags that name columns, and print the notices."""
    try:
        study, settings = _prepared(arguments, inputs)
    except ExplorerError:
        # A misread encoding is the likely reason why a name is not found.
        print_notices(notice for notice in inputs.table.notices if notice.topic == "encoding")
        raise
    print_notices(study.problem.notices)
    return study, settings


def _prepared(arguments: Namespace, inputs: Inputs) -> tuple[Study, Settings]:
    table, test_table, settings = inputs.table, inputs.test_table, inputs.settings
    if settings.target is None and is_guessed(table):
        print_notices([_guess_notice(table, settings.weight)])
    if "features" in arguments:
        settings = replace(settings, features=_columns(table, arguments.features))
    elif settings.target and ("target" in arguments or "derive" in arguments):
        settings = without_relatives(settings, table)  # A project's features may hold them.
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
    return prepare(table, settings, test_table), settings


def _guess_notice(table: Table, weight: str | None) -> Notice:
    first, *others = guessed_targets(table, weight)
    text = f"Predicting {quoted(first)}, the likeliest target. Choose another with --target"
    return Notice(f"{text}; next likeliest: {listed(others[:3])}." if others else f"{text}.")


def run_of(arguments: Namespace, inputs: Inputs) -> Run:
    """Grow the tree that the arguments describe.

    Refuses a choice that does not suit the target, where the page would only set it aside.
    """
    study, settings = _study_of(arguments, inputs)
    target, cost = study.problem.dataset.target, arguments.miss_cost
    if "cutoff" in arguments or cost is not None:
        settings = with_class_of_interest(study, settings)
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
    if getattr(arguments, "class_weight", None) and run.model.task == "regression":
        raise ExplorerError(f'--class-weight needs classes, but "{target.name}" is a number.')
    _check_labels(arguments, run)
    print_notices(notice for notice in run.edit_notices if notice.warning)
    if cost is None:
        return run
    return fit(study, replace(settings, cutoff=cutoff_for_cost(run.model, cost)))


def _check_labels(arguments: Namespace, run: Run) -> None:
    """Refuse a value column or a segment's name that has no place; of a saved name, only warn."""
    if run.settings.value_column:
        value_column(run.dataset.table, run.settings.value_column)
    names = run.settings.segment_names
    if lost := [name for wanted, name in names if leaf_with_id(run.model, wanted) is None]:
        text = f"This tree has no segment with the ID given for {listed(lost)}."
        if "segment_names" in arguments:
            raise ExplorerError(f"{text} An ID changes with its rule: see --format segments.")
        print_notices([Notice(text, warning=True)])


def _columns(table: Table, lists: list[str]) -> tuple[str, ...]:
    known = {column.name for column in table.columns}
    names = [name for text in lists for name in ((text,) if text in known else comma_list(text))]
    return tuple(dict.fromkeys(table.column(name).name for name in names))

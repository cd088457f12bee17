"""A command's tables and settings, from its files, its flags and any saved project."""

from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from explorer.cli.flags import settings_of
from explorer.cli.streams import print_notices, read_file
from explorer.problem.applying import applied, for_test_file
from explorer.project_file import Project, is_project, read_project
from explorer.schema import ExplorerError
from explorer.settings import Settings, from_query
from explorer.tables.formulas.steps import with_steps
from explorer.tables.read import read_table
from explorer.tables.samples import load_sample, needs_no_file
from explorer.tables.table import Table


class File(NamedTuple):
    data: bytes
    name: str


@dataclass(frozen=True)
class Inputs:
    table: Table
    test_table: Table | None
    settings: Settings
    saved: Mapping[str, str] = field(default_factory=dict)
    """A project's parameters, for the options that are not settings."""


def inputs_of(arguments: Namespace, to_learn: bool = True) -> Inputs:
    """Read FILE or the sample. Flags override a project, which is FILE or `--project`."""
    file, saved, test = (
        _file_at(getattr(arguments, name, None)) for name in ("file", "project", "test_file")
    )
    if file and is_project(file.data):
        if saved:
            raise ExplorerError(f"{file.name} is a project too. With --project, FILE is a table.")
        file, saved = None, file
    if (file and "dataset" in arguments) or not (file or saved or "dataset" in arguments):
        raise ExplorerError("Give either a FILE or, for a built-in sample, --dataset NAME.")
    if saved:
        return _with_project(arguments, saved, file, test, to_learn)
    settings = settings_of(arguments)
    table = with_steps(read_table(*file, settings) if file else load_sample(settings), settings)
    return Inputs(table, read_table(*test, settings) if test else None, settings)


def _file_at(path: Path | None) -> File | None:
    # A file's name may be any bytes, and a report prints it.
    return File(read_file(path), path.name.encode(errors="replace").decode()) if path else None


def _with_project(
    arguments: Namespace, saved: File, file: File | None, test: File | None, to_learn: bool
) -> Inputs:
    project = read_project(*saved)
    base, problems = from_query(Settings(), project.parameters)
    if problems:
        raise ExplorerError(f"{saved.name} cannot be used: {' '.join(problems)}")
    settings = settings_of(arguments, base)
    if not (file or "dataset" in arguments or needs_no_file(base.dataset)):
        file = _saved_table(project, saved.name)

    def read(chosen: Settings) -> Table:
        return with_steps(read_table(*file, chosen) if file else load_sample(chosen), chosen)

    # What flags name must be there, and so must the target: a script must not predict another.
    table = None
    with suppress(ExplorerError):
        table = read(settings)
    plain = table or read(replace(settings, kinds=(), orders=()))
    if settings.target and to_learn:
        plain.column(settings.target)
    base, notices = applied(base, plain)
    print_notices(notices)
    settings = settings_of(arguments, base)

    test_table = None
    if to_learn and settings.holdout == "file":
        if not test and project.test_table is None:
            raise ExplorerError(f"{saved.name} does not hold its test rows. Add --test-file FILE.")
        test = test or File(project.test_table or b"", project.parameters.get("test_file", "test"))
        test_table = read_table(
            *test, for_test_file(settings, project.parameters.get("test_sheet"))
        )
    return Inputs(table or read(settings), test_table, settings, project.parameters)


def _saved_table(project: Project, name: str) -> File:
    if project.table is None:
        raise ExplorerError(
            f"{name} holds choices but no table. Give the table as FILE, and add --project {name}."
        )
    return File(project.table, project.parameters.get("file", name))

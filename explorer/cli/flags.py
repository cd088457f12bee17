"""Command-line flags, derived from `Settings`."""

import argparse
import csv
from collections.abc import Collection
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, get_args, get_origin

from explorer.cli.streams import print_message
from explorer.schema import ExplorerError, Kind
from explorer.settings import (
    FORMULAS,
    NEW_TARGET,
    TREE_STAGES,
    Option,
    Settings,
    Stage,
    parse,
    settings_at,
)

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction["CommandParser"]
else:
    Commands = Any

TITLES: dict[Stage, str] = {
    "source": "a built-in sample in place of FILE",
    "read": "reading the file",
    "derive": "new columns and rows to keep",
    "prepare": "columns and test rows",
    **dict.fromkeys(TREE_STAGES, "the tree"),
    "label": "its segments",
}
COLUMN_SETTINGS = ("target", "weight", "holdout_column", "value_column")
_ONLY_IN_LINKS = ("all_but",)
"""`--exclude` serves instead, and keeps out the IDs and copies of the target too."""


class CommandParser(argparse.ArgumentParser):
    """An argument parser that takes only whole flags, and reports an error in one line."""

    def __init__(self, **options: Any) -> None:
        # A shortened flag in someone's script would break as soon as a similar flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        print_message(f'Error: {message.rstrip(".")}. See "{self.prog} --help".')
        raise SystemExit(2)


def add_training_command(commands: Commands, name: str, about: str) -> CommandParser:
    """Add a command that learns from FILE, which `--dataset` may stand in for."""
    parser = commands.add_parser(name, help=about, usage="%(prog)s FILE [options]")
    about = "the table to learn, or a project saved with its table"
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help=about)
    add_project(parser)
    return parser


def add_project(parser: CommandParser) -> None:
    parser.add_argument(
        "--project", type=Path, metavar="SAVED", help="apply a saved project's choices to FILE"
    )


def input_files(arguments: argparse.Namespace) -> tuple[Path | None, ...]:
    """A training command's FILE, `--project` and `--test-file`."""
    return arguments.file, arguments.project, getattr(arguments, "test_file", None)


def add_output(parser: CommandParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="write to this file")


def add_settings(
    parser: CommandParser, stages: Collection[Stage], without: Collection[str] = ()
) -> None:
    """Add a flag for each setting of these stages. Only given flags reach the arguments."""
    for title in dict.fromkeys(TITLES[stage] for stage in stages):
        group = parser.add_argument_group(title, argument_default=argparse.SUPPRESS)
        for setting in settings_at(*stages):
            name = setting.name
            if TITLES[setting.stage] != title or name in (*without, *_ONLY_IN_LINKS):
                continue
            if name in _REPEATED:
                flag, metavar, about = _REPEATED[name]
                group.add_argument(
                    flag, dest=name, action="append", type=utf8, metavar=metavar, help=about
                )
                continue
            about = setting.about.replace("%", "%%")
            if setting.type is bool:
                group.add_argument(flag_of(name), action="store_true", help=about)
                continue
            if setting.default not in (None, (), "") and name != "dataset":
                about += f" (default: {setting.default})"
            metavar, read = _metavar(setting), partial(parsed, Settings, name)
            group.add_argument(flag_of(name), type=read, metavar=metavar, help=about)
        if title == TITLES["prepare"]:
            group.add_argument(
                "--exclude", action="append", metavar="COL,...", help="columns to leave out"
            )
            group.add_argument(
                "--test-file", type=Path, metavar="FILE", help="test on this file's rows"
            )


def settings_of(arguments: argparse.Namespace, saved: Settings | None = None) -> Settings:
    """The settings that the flags give, over those of a `saved` project.

    `--features` and `--exclude` are left out: they can be split only once the names are known.
    """
    given = {f.name: getattr(arguments, f.name) for f in fields(Settings) if f.name in arguments}
    given.pop("features", None)
    base = saved or Settings()
    for name in given.keys() & FORMULAS:
        given[name] = tuple(dict.fromkeys([*getattr(base, name), *given[name]]))
    if given.get("target", base.target) != base.target:
        base = replace(base, **NEW_TARGET)
    for name, read in (("kinds", _kind), ("orders", _order), ("segment_names", _segment_name)):
        if name in given:
            given[name] = tuple(dict([*getattr(base, name), *map(read, given[name])]).items())
    if given.get("holdout", base.holdout) != base.holdout:
        base = replace(base, holdout_column=None)
    if "test_file" in arguments and given.setdefault("holdout", "file") != "file":
        raise ExplorerError(f"--test-file and --holdout {given['holdout']} conflict. Give one.")
    if given.get("holdout") == "file" and "test_file" not in arguments:
        raise ExplorerError("--holdout file needs --test-file FILE.")
    settings = replace(base, **given)
    if "holdout_column" in given and settings.holdout not in ("latest", "groups"):
        raise ExplorerError("--holdout-column needs --holdout latest or --holdout groups.")
    return settings


def parsed(options: type, name: str, text: str) -> Any:
    """An option's value, or an error that argparse puts after the flag's name."""
    try:
        return parse(options, name, text)
    except ExplorerError as error:
        raise argparse.ArgumentTypeError(str(error).removeprefix(f"{name} ")) from None


def utf8(text: str) -> str:
    """Return the text, or make argparse refuse bytes that the shell passed undecoded."""
    return text.encode().decode()


def comma_list(text: str) -> tuple[str, ...]:
    """Split names at commas. One that has a comma of its own goes in double quotes."""
    try:
        names = next(csv.reader([text], skipinitialspace=True))
    except csv.Error:
        names = [text]
    return tuple(filter(None, map(str.strip, names)))


_REPEATED = {
    "kinds": ("--kind", "COL=KIND", f"read a column as {', '.join(get_args(Kind))}; repeatable"),
    "orders": ("--order", "COL=A,B,C", "a category's levels from low to high; repeatable"),
    "segment_names": ("--segment-name", "ID=NAME", "name a segment by its ID; repeatable"),
    "derive": ("--derive", "FORMULA", "add a column, such as 'High = Sales > 8'; repeatable"),
    "where": ("--where", "FORMULA", "keep only rows such as 'Salary > 0'; repeatable"),
    "features": ("--features", "COL,...", "the columns to predict from"),
}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _metavar(setting: Option) -> str:
    if get_origin(setting.type) is Literal:
        return "|".join(get_args(setting.type))
    if get_origin(setting.type) is tuple:
        return "JSON"
    if setting.type in (int, float):
        return "N" if setting.type is int else "F"
    return "COL" if setting.name in COLUMN_SETTINGS else "NAME"


def _kind(text: str) -> tuple[str, str]:
    column, _, kind = text.rpartition("=")
    kind = kind.strip().lower()
    if not column or kind not in get_args(Kind):
        kinds = ", ".join(get_args(Kind))
        raise ExplorerError(f'--kind cannot be "{text}". Use COL=KIND, with one of: {kinds}.')
    return column.strip(), kind


def _segment_name(text: str) -> tuple[str, str]:
    segment, equals, name = text.partition("=")
    if not equals:
        raise ExplorerError(f'--segment-name cannot be "{text}". Use the form ID=NAME.')
    return segment.strip(), name


def _order(text: str) -> tuple[str, tuple[str, ...]]:
    # Levels such as <=50K have an equals sign more often than names do.
    column, _, levels = text.partition("=")
    if len(comma_list(levels)) < 2:
        raise ExplorerError(f'--order cannot be "{text}". Use the form COL=low,medium,high.')
    return column.strip(), comma_list(levels)

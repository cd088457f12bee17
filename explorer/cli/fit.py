"""`tree-explorer fit`: grow a tree and print or save it."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from explorer.cli.flags import Commands, add_output, add_settings, add_training_command, input_files
from explorer.cli.streams import check_output, write_result
from explorer.exports.formats import DIALECTS, FORMATS, PORTABLE
from explorer.exports.presets import PICTURES, PRESETS
from explorer.schema import ExplorerError
from explorer.settings import TREE_STAGES, from_query
from explorer.text import joined, quoted

WITH_CARDS = (*PICTURES, "dot", "html")


def register(commands: Commands) -> None:
    parser = add_training_command(commands, "fit", "grow a tree and print or save it")
    parser.add_argument(
        "--format",
        choices=FORMATS,
        type=str.lower,
        metavar="F",
        help=f"{', '.join(FORMATS)} (default: as the name of OUT implies, or text)",
    )
    add_output(parser)
    parser.add_argument(
        "--dialect",
        choices=DIALECTS,
        type=str.lower,
        metavar="D",
        help=f"for sql: {', '.join(DIALECTS)} (default: one query for {PORTABLE})",
    )
    parser.add_argument(
        "--preset",
        choices=PRESETS,
        type=str.lower,
        metavar="P",
        help="fit png, svg or pdf to a slide or to A4: slide, print or whole "
        "(default: slide for png, whole for svg, print for pdf)",
    )
    parser.add_argument(
        "--cards",
        metavar="A,B",
        help="what a drawn tree's cards add: interval, counts, share, impurity, stability",
    )
    parser.add_argument(
        "--include-rows",
        action="store_true",
        help="for html and interactive: plot and quote your rows",
    )
    parser.add_argument(
        "--trust",
        action="store_true",
        help="for text and html: add calibration, and how often each split recurs in resamples",
    )
    parser.add_argument(
        "--miss-cost",
        type=float,
        metavar="F",
        help="sets --cutoff: missing the class of interest costs as much as F false alarms",
    )
    add_settings(parser, [*TREE_STAGES, "label", "prepare", "derive", "read", "source"])
    parser.set_defaults(handler=_fit)


def _fit(arguments: Namespace) -> None:
    output = arguments.output
    check_output(output, *input_files(arguments))
    name = arguments.format or _implied_format(output)
    if name in ("png", "pdf") and output is None and sys.stdout.isatty():
        raise ExplorerError(f"A {name.upper()} cannot be shown in a terminal. Add -o tree.{name}.")
    if "cutoff" in arguments and arguments.miss_cost is not None:
        raise ExplorerError("--cutoff and --miss-cost both set the cut-off. Give one.")
    if arguments.include_rows and name not in ("html", "interactive"):
        raise ExplorerError(
            "--include-rows is for the report and the interactive file. "
            "Add --format html or --format interactive, or leave it out."
        )
    if arguments.trust and name not in ("text", "html"):
        raise ExplorerError("--trust is for the text and the report. Choose one, or leave it out.")
    if arguments.dialect and name != "sql":
        raise ExplorerError("--dialect is for SQL. Add --format sql, or leave it out.")
    if arguments.preset and name not in PICTURES:
        raise ExplorerError("--preset is for png, svg and pdf. Choose one, or leave it out.")
    if arguments.cards and name not in WITH_CARDS:
        raise ExplorerError(f"--cards is for {joined(WITH_CARDS)}. Choose one, or leave it out.")
    given = {key: getattr(arguments, key) for key in ("include_rows", "dialect", "trust", "preset")}
    options = {key: value for key, value in given.items() if value}

    from explorer.cli.inputs import inputs_of
    from explorer.cli.study import run_of

    inputs = inputs_of(arguments)
    if name == "interactive":
        options |= _interactive_options(inputs.saved)
    shows = _shown_on_cards(arguments.cards, inputs.saved) if name in WITH_CARDS else ()
    run = run_of(arguments, inputs)
    if shows:
        options["shows"] = shows
    if "stability" in shows:
        from explorer.experiments.stability import stability
        from explorer.experiments.trust import stability_lines

        options["extra"] = stability_lines(run, stability(run))
    write_result(FORMATS[name].of_run(run, **options), output)


def _shown_on_cards(flag: str | None, saved: Mapping[str, str]) -> tuple[str, ...]:
    """What the flag asks for, or else a saved project."""
    from explorer.figures.tree.cards import Extra
    from explorer.ui.session.options import TreeLook

    if flag is None:
        return from_query(TreeLook(), saved)[0].cards
    names = tuple(filter(None, flag.lower().replace(" ", "").split(",")))
    if unknown := [name for name in names if name not in get_args(Extra)]:
        raise ExplorerError(
            f"Cards cannot show {quoted(unknown[0])}. Choose from {joined(get_args(Extra))}."
        )
    return names


def _interactive_options(saved: Mapping[str, str]) -> dict[str, object]:
    """What a saved project's exercise asks and hides, and how its questions are worded."""
    from explorer.ui.session.options import Exercise, TreeLook

    exercise, problems = from_query(Exercise(), saved)
    if problems:
        raise ExplorerError(f"The project's exercise cannot be read: {' '.join(problems)}")
    hidden, locked = exercise.hide_details, exercise.hide_controls
    plain = from_query(TreeLook(), saved)[0].plain
    return {"hidden": hidden, "locked": locked, "prompt": exercise.prompt, "plain": plain}


def _implied_format(output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    for name, kind in FORMATS.items():
        if suffix in ("", kind.suffix):
            return name
    raise ExplorerError(
        f"No format ends in {suffix}. Add --format with one of: {', '.join(FORMATS)}."
    )

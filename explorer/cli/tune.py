"""`tree-explorer tune`: cross-validate a grid of settings, and name the best."""

import re
from argparse import ArgumentTypeError, Namespace
from functools import partial
from typing import Any, get_args

from explorer.cli.flags import (
    Commands,
    add_output,
    add_settings,
    add_training_command,
    comma_list,
    flag_of,
    input_files,
    parsed,
)
from explorer.cli.streams import check_output, write_result
from explorer.evaluation.choices import MOST_CELLS, USUAL_SCORE, Metric, Validation
from explorer.settings import NO_LIMITS, SETTINGS, TREE_STAGES, Settings, encode, from_query

GRID = {name: f"{SETTINGS[name].about} (default: {encode(off)})" for name, off in NO_LIMITS.items()}
GRID |= {
    "max_depth": "depths, such as 3-9 or 2,4,none (default: 1 to none)",
    "min_samples_split": "rows needed to split (default: sizes that suit the table)",
}


def register(commands: Commands) -> None:
    parser = add_training_command(commands, "tune", "find good settings by cross-validation")
    parser.add_argument(
        "--folds",
        type=partial(parsed, Validation, "folds"),
        metavar="N",
        help="folds of the training rows (default: 5)",
    )
    parser.add_argument(
        "--score",
        choices=get_args(Metric),
        type=lambda name: name.lower().replace("-", "_"),
        metavar="S",
        help=f"{', '.join(get_args(Metric))} (default: {USUAL_SCORE})",
    )
    parser.add_argument("--json", action="store_true", help="print every cell and fold as JSON")
    add_output(parser)
    group = parser.add_argument_group("values to try (with both criteria, unless one is given)")
    for name, about in GRID.items():
        flag, read = flag_of(name), partial(_values, name)
        group.add_argument(flag, dest=f"tried_{name}", type=read, metavar="LIST", help=about)
    add_settings(
        parser, [*TREE_STAGES, "prepare", "derive", "read", "source"], without=[*GRID, "edits"]
    )
    parser.set_defaults(handler=_tune, miss_cost=None)


def _tune(arguments: Namespace) -> None:
    check_output(arguments.output, *input_files(arguments))

    from explorer.cli.inputs import inputs_of
    from explorer.cli.study import run_of
    from explorer.experiments.recommend import Recommendation, search_sizes
    from explorer.experiments.tune import search, usual_axes, without_idle_limits
    from explorer.experiments.validate import tuning_score
    from explorer.exports.tune import search_json, search_text

    inputs = inputs_of(arguments)
    run, (saved, _) = run_of(arguments, inputs), from_query(Validation(), inputs.saved)
    score = arguments.score or saved.score or tuning_score(run.study)
    validation = Validation(arguments.folds or saved.folds, score)
    given = {name: values for name in GRID if (values := getattr(arguments, f"tried_{name}"))}
    by_leaf = "min_samples_leaf" in given and "min_samples_split" not in given
    axes = usual_axes(run.study, "min_samples_leaf" if by_leaf else "min_samples_split") | given
    if "criterion" in arguments:
        axes["criterion"] = [arguments.criterion]
    axes["max_depth"] = axes.pop("max_depth")
    if given:
        grid = search(run.study, run.settings, axes, validation)
        found = Recommendation(grid if "max_depth" in given else without_idle_limits(grid))
    else:
        found = search_sizes(run.study, run.settings, axes, validation)
    report = search_json if arguments.json else search_text
    write_result(report(run, found).encode(), arguments.output)


def _values(name: str, text: str) -> list[Any]:
    """Values parted by commas, where 3-9 stands for each whole number from 3 to 9."""
    values = []
    for word in comma_list(text):
        if ends := re.fullmatch(r"([0-9]{1,18}) *(?:-|–|\.\.) *([0-9]{1,18})", word):
            run = range(int(ends[1]), int(ends[2]) + 1)
            if not 0 < len(run) <= MOST_CELLS:
                raise ArgumentTypeError(f'"{word}" must rise, by fewer than {MOST_CELLS:,} steps')
            values += [parsed(Settings, name, str(value)) for value in run]
        else:
            values.append(parsed(Settings, name, word))
    if not values:
        raise ArgumentTypeError("the grid is empty. Give at least one value, such as 2,5")
    return sorted(set(values), key=lambda value: (value is None, value))

"""`tree-explorer inspect`: how a file was read."""

import json
from argparse import SUPPRESS, Namespace
from dataclasses import replace
from pathlib import Path

from explorer.cli.flags import Commands, add_project, add_settings
from explorer.cli.streams import print_notices, write_result
from explorer.exports.terminal import aligned, one_line
from explorer.schema import ExplorerError
from explorer.settings import SETTINGS

MOST_LEVELS = 5


def register(commands: Commands) -> None:
    parser = commands.add_parser("inspect", help="show how a file is read")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    add_project(parser)
    add_settings(parser, ["derive", "read"])
    parser.add_argument("--weight", default=SUPPRESS, metavar="COL", help=SETTINGS["weight"].about)
    parser.set_defaults(handler=_inspect)


def _inspect(arguments: Namespace) -> None:
    import numpy as np

    from explorer.cli.inputs import inputs_of
    from explorer.explain.wording import cell, level_list
    from explorer.problem.dataset import guessed_targets
    from explorer.problem.prepare import prepare_problem
    from explorer.text import counted

    inputs = inputs_of(arguments, to_learn=False)
    table, weight = inputs.table, inputs.settings.weight
    weight = weight and table.column(weight).name
    print_notices(table.notices)
    missing = table.missing
    if arguments.json:
        targets = guessed_targets(table, weight)
        usual = replace(inputs.settings.up_to("derive"), target=targets[0], weight=weight)
        try:
            features = prepare_problem(table, usual).dataset.features
        except ExplorerError:  # A table that no tree can be grown from can still be inspected.
            features = ()
        used = {column.name for column in features}
        facts = [
            {"name": c.name, "kind": c.kind, "missing": missing[c.name], "used": c.name in used}
            for c in table.columns
        ]
        found = {"rows": len(table.frame), "targets": targets, "columns": facts}
        write_result(f"{json.dumps(found)}\n".encode())
        return
    rows = [["column", "kind", "missing", "values"]]
    for column in table.columns:
        values = ""
        if column.ordered:
            values = " < ".join(column.levels)
        elif column.kind == "category":
            values = level_list(column, range(len(column.levels)), MOST_LEVELS)
        elif column.kind != "text" and missing[column.name] < len(table.frame):
            cells = table.values(column)
            values = f"{cell(column, np.nanmin(cells))} to {cell(column, np.nanmax(cells))}"
        rows.append([column.name, column.kind, f"{missing[column.name]:,}", values])
    size = f"{counted(len(table.frame), 'row')}, {counted(len(table.columns), 'column')}."
    heading = one_line(f"{size} {table.reading}")
    write_result("\n".join([heading, "", *aligned(rows, right=[2]), ""]).encode())

"""`tree-explorer check`: a saved model, unchanged, on rows with known outcomes."""

from argparse import Namespace
from pathlib import Path

from explorer.cli.flags import Commands, add_output, add_settings, settings_of
from explorer.cli.streams import check_output, print_notices, read_file, write_result


def register(commands: Commands) -> None:
    parser = commands.add_parser("check", help="score a saved model on new rows, and find shifts")
    parser.add_argument("model", type=Path, metavar="MODEL", help='from "fit --format json"')
    parser.add_argument("file", type=Path, metavar="FILE", help="rows with known outcomes")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_output(parser)
    add_settings(parser, ["read"], without=["kinds", "orders"])
    parser.set_defaults(handler=_check)


def _check(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.file)

    from explorer.exports.check import check_rows, read_labelled_rows, to_json, to_text
    from explorer.exports.model_reader import from_json

    model = from_json(read_file(arguments.model), arguments.model.name)
    data = read_file(arguments.file)
    rows = read_labelled_rows(model, data, arguments.file.name, settings_of(arguments))
    result, notices = check_rows(model, rows)
    print_notices(notices)
    write_result((to_json if arguments.json else to_text)(result).encode(), arguments.output)

"""`tree-explorer predict`: a saved model's answers for the rows of a file."""

from argparse import Namespace
from pathlib import Path

from explorer.cli.flags import Commands, add_output, add_settings, settings_of
from explorer.cli.streams import check_output, print_notices, read_file, write_result
from explorer.schema import ExplorerError

NOT_WRITTEN = (".xls", ".xlsm", ".xlsb", ".ods", ".parquet")


def register(commands: Commands) -> None:
    parser = commands.add_parser("predict", help="add a saved model's predictions to a file's rows")
    parser.add_argument("model", type=Path, metavar="MODEL", help='from "fit --format json"')
    parser.add_argument("file", type=Path, metavar="FILE", help="the rows to predict")
    parser.add_argument(
        "--details", action="store_true", help="add probabilities, training rows and the rule"
    )
    parser.add_argument("--line-numbers", action="store_true", help="add each row's line in FILE")
    add_output(parser)
    add_settings(parser, ["read"], without=["kinds", "orders"])
    parser.set_defaults(handler=_predict)


def _predict(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.model, arguments.file)
    suffix = arguments.output.suffix.lower() if arguments.output else ""
    if suffix in NOT_WRITTEN:
        raise ExplorerError(
            f'Predictions are written as CSV or Excel. End "{arguments.output}" in .csv or .xlsx.'
        )

    from explorer.exports.excel import to_excel
    from explorer.exports.model_reader import from_json
    from explorer.exports.predictions import predictions, read_new_rows
    from explorer.exports.spreadsheet import csv_pieces, guard_notices

    model = from_json(read_file(arguments.model), arguments.model.name)
    file = arguments.file
    rows = read_new_rows(model, read_file(file), file.name, settings_of(arguments))
    answered = predictions(model, rows, arguments.details, arguments.line_numbers)
    print_notices(answered.notices)
    if suffix == ".xlsx":
        write_result(to_excel(answered.frame, stored=rows.stored()), arguments.output)
    else:
        print_notices(guard_notices(answered.frame))
        write_result(csv_pieces(answered.frame), arguments.output)

"""The `tree-explorer` command. Heavy modules load only once a command runs."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from explorer.cli import check, fit, inspect, predict, serve, tune
from explorer.cli.flags import CommandParser
from explorer.cli.streams import print_message
from explorer.schema import ExplorerError

COMMANDS = (serve, inspect, fit, predict, check, tune)
"""Each module's `register(commands)` adds its parser, with a `handler` that takes the arguments."""
LOADED_OBJECTS = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    # Python would search pandas and Numba for garbage, often as they load and once on leaving.
    gc.set_threshold(LOADED_OBJECTS)
    atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0].startswith(("--port", "--host", "--data")):
        words.insert(0, "serve")
    try:
        arguments = _parser().parse_args(words)
        arguments.handler(arguments)
    except ExplorerError as error:
        print_message(f"Error: {error}")
        return 1
    except MemoryError:
        print_message("Error: there is not enough memory for this. Use fewer rows or columns.")
        return 1
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes once more on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> CommandParser:
    parser = CommandParser(
        prog="tree-explorer",
        description="See, fit and use CART decision trees. With no command, starts the app.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.register(commands)
    return parser

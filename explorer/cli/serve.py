"""`tree-explorer serve`: start the app."""

import os
from argparse import Namespace
from pathlib import Path

from explorer.cli.flags import Commands
from explorer.schema import ExplorerError


def register(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="start the app (the default)")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument(
        "--host",
        metavar="H",
        help="the address to listen on; 0.0.0.0 lets other computers in (default: localhost)",
    )
    parser.add_argument(
        "--data", type=Path, metavar="FOLDER", help="offer this folder's tables to every visitor"
    )
    parser.add_argument(
        "--memory",
        metavar="MB",
        help="refuse uploads that would take the server past this (default: 3/4 of the computer's)",
    )
    parser.set_defaults(handler=_serve)


def _serve(arguments: Namespace) -> None:
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise ExplorerError(f"--port cannot be {arguments.port}. Use a number from 1 to 65535.")
    from explorer.tables.folder import share
    from explorer.text import counted, listed
    from explorer.ui.server import memory
    from explorer.ui.server.serve import serve

    if arguments.memory is not None:
        os.environ[memory.VARIABLE] = arguments.memory
    if arguments.data is not None:
        names = share(arguments.data)
        print(f"Every visitor can open {counted(len(names), 'table')}: {listed(names)}.")
    serve(arguments.host, arguments.port)

"""Calls pyreadstat in a process of its own, through pipes.

Its C parser can crash on a damaged SPSS file, which would end the server for every visitor.
"""

import io
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE
from threading import Timer
from types import SimpleNamespace
from typing import Any

_SECONDS = 300


class ReadStatError(Exception):
    """The file could not be read. The text says why."""


@contextmanager
def reader(function: str, data: bytes) -> Iterator[Callable[..., tuple[Any, Any]]]:
    """pyreadstat's `function` on a file's bytes, to be called with its options, once or more.

    It gives lists by column, and the metadata: a frame would have the process import pandas.
    """
    command = [sys.executable, "-P", __file__]
    child: Any = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)

    def call(**options: Any) -> tuple[Any, Any]:
        try:
            pickle.dump((function, data, options), child.stdin)
            child.stdin.flush()
            result = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ReadStatError("it seems to be damaged") from None
        if isinstance(result, str):
            raise ReadStatError(result)
        return result

    limit = Timer(_SECONDS, child.kill)
    limit.start()
    try:
        yield call
    finally:
        limit.cancel()
        child.kill()
        child.communicate()


def _answer() -> None:
    with suppress(ImportError):  # A crash must not leave the file's content on the disk.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        function, data, options = pickle.load(sys.stdin.buffer)
        try:
            import pyreadstat

            read = getattr(pyreadstat, function)
            columns, about = read(io.BytesIO(data), output_format="dict", **options)
            result: Any = columns, SimpleNamespace(**vars(about))
        except Exception as error:  # Damage surfaces as errors of many types.
            result = str(error)
        pickler = pickle.Pickler(sys.stdout.buffer)
        pickler.fast = True  # Remembering every cell, in case it recurs, takes most of the time.
        pickler.dump(result)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _answer()

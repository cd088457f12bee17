"""Calls pyreadstat in a process of its own, through pipes.

Its C parser can crash on a damaged SPSS file, which would end the server for every visitor.
"""

import io
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

_SECONDS = 300


class ReadStatError(Exception):
    """The file could not be read. The text says why."""


def call(function: str, data: bytes, **options: Any) -> tuple[Any, Any]:
    """The result of pyreadstat's `function` on a file's bytes."""
    command, request = [sys.executable, "-P", __file__], pickle.dumps((function, data, options))
    try:
        done = subprocess.run(
            command, input=request, capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise ReadStatError("it seems to be damaged") from None
    if isinstance(result := pickle.loads(done.stdout), str):
        raise ReadStatError(result)
    return result


def _answer() -> None:
    with suppress(ImportError):  # A crash must not leave the file's content on the disk.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    function, data, options = pickle.load(sys.stdin.buffer)
    try:
        import pyreadstat

        result = getattr(pyreadstat, function)(io.BytesIO(data), **options)
    except Exception as error:  # Damage surfaces as errors of many types.
        result = str(error)
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _answer()

"""The `streamlit` command, reporting each file that it writes and each address that it uses.

Temporary files, which have no name on Linux, are given one and kept, so that a test can read them.
The look-ups of this computer's addresses are replaced, so that no test makes a real one.
"""

import os
import sys
import tempfile
from functools import partial

from streamlit import net_util
from streamlit.web.cli import main

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def report(*words):
    os.write(1, f"\nWATCH {' '.join(map(str, words))}\n".encode())


def watch(event, details):
    if event == "open":
        path, _, flags = details
        is_code = "__pycache__" in str(path) or "numba" in str(path)
        if flags & (os.O_WRONLY | os.O_RDWR) and not isinstance(path, int) and not is_code:
            report("writes", path)
    elif event == "socket.bind":
        report("listens", details[1][0])
    elif event in ("socket.connect", "socket.getaddrinfo"):
        host = details[1][0] if event == "socket.connect" else details[0]
        if host not in LOOPBACK:
            report("contacts", host)
            raise OSError("Tests stay on this computer.")


if __name__ == "__main__":
    net_util.get_external_ip = partial(report, "asks", "for its public address")
    net_util.get_internal_ip = lambda: "127.0.0.1"
    tempfile.tempdir = "."
    tempfile.TemporaryFile = partial(tempfile.NamedTemporaryFile, delete=False)
    sys.addaudithook(watch)
    main(prog_name="streamlit")

"""Starting the server from the command line, and saying where it is."""

import errno
import os
import runpy
import socket
import sys

from explorer.locate import project_file
from explorer.schema import ExplorerError
from explorer.ui.compat import network_address

USUAL_PORTS = range(8501, 8601)
LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(host: str | None = None, port: int | None = None) -> None:
    """Run the app until it is interrupted. With no port, take the first free one from 8501."""
    host = (host or "").strip("[]") or "localhost"
    flags = server_flags(host, free_port(host, port))
    # `st.App.run` would look for .streamlit/ beside this command, not beside app.py.
    sys.argv = ["streamlit", "run", str(project_file("app.py")), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def server_flags(host: str, port: int) -> list[str]:
    flags = [f"--server.address={host}", f"--server.port={port}"]
    if host not in LOOPBACK and "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
        # On every address, visitors come by names that cannot be known here, such as a proxy's.
        names = ["*"] if host in EVERY_ADDRESS else [host, *LOOPBACK]
        flags += [f"--server.allowedHosts={name}" for name in names]
    return flags


def own_url(host: str, port: int, scheme: str = "http", path: str = "") -> str:
    """The address at which this computer opens a server that listens on `host`."""
    name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"{scheme}://{name}:{port}{path}"


def greeting(host: str, port: int, scheme: str = "http", path: str = "") -> str:
    lines = [f"Tree Explorer is starting at {own_url(host, port, scheme, path)}"]
    if host in EVERY_ADDRESS and (address := network_address()):
        lines.append(f"Others on your network can open {own_url(address, port, scheme, path)}")
    return "\n".join([*lines, "Press Ctrl+C to stop it."])


def free_port(host: str, wanted: int | None) -> int:
    """`wanted`, or else the first of the usual ports, if `host` can listen on it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((host, port), family=family).close()
        except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded.
            code = getattr(error, "errno", None)
            if code not in (errno.EADDRINUSE, errno.EACCES):
                raise ExplorerError(
                    f'Cannot listen on "{host}": it is not an address of this computer. '
                    "Use --host localhost, or --host 0.0.0.0 to let other computers in."
                ) from None
        else:
            return port
    why = "in use" if code == errno.EADDRINUSE else "reserved by the system"
    if wanted is None:
        raise ExplorerError(
            f"Ports {USUAL_PORTS[0]} to {USUAL_PORTS[-1]} are {why}. Choose another with --port."
        )
    raise ExplorerError(
        f"Port {wanted} is {why}. Choose another with --port, or leave that out to get a free one."
    )

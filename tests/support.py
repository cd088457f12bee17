"""Helpers for tests and benchmarks that need a real server or browser."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SCREEN = {"width": 1366, "height": 768}
PATIENCE_MS = 90_000
BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def script(name):
    """The path of a command installed beside this Python, whether or not that is on PATH."""
    found = shutil.which(name, path=sysconfig.get_path("scripts"))
    assert found, f"{name} is not installed for {sys.executable}. Run `make test`."
    return found


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, folder, env=None):
    """Start a server in `folder`, yield its URL once it answers, and stop it afterwards."""
    log = Path(folder) / "server.log"
    env = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | (env or {})
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not _is_healthy(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield f"http://localhost:{port}"
    finally:
        server.kill()
        server.wait()


def running_app(folder, env=None):
    """`tree-explorer serve` on a free loopback port. Its output is in `folder`/server.log."""
    port = unused_port()
    return running([script("tree-explorer"), "serve", "--port", str(port)], port, folder, env)


def _is_healthy(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def browser_on_path():
    return next(filter(None, map(shutil.which, BROWSER_NAMES)), None)


@contextmanager
def chromium(flags=(), program=None):
    """Headless Chromium: `program`, the one on PATH, or else Playwright's own."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = program or browser_on_path()
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()


def check_browser():
    """Raises unless a browser starts; `make test` then installs one."""
    with chromium():
        pass

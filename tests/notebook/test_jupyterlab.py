"""The view in a real JupyterLab."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from tests import support

CELL = """import pandas as pd, explorer
explorer.explore(pd.DataFrame({"R&D": range(40), "y": list("aaaaabbbbb") * 4}), "y", max_depth=1)"""
NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    "cells": [
        {
            "cell_type": "code",
            "source": CELL,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        },
    ],
}
START = """import runpy, sys
sys.modules["rfc3987_syntax"] = None
runpy.run_module("jupyterlab", run_name="__main__")"""
"""Without an optional checker of URLs, whose grammars take three seconds to import."""


@contextmanager
def jupyterlab(folder):
    """Yield the address of the notebook in `folder`, on a server that knows only that folder."""
    port, token, log = support.unused_port(), secrets.token_hex(), folder / "server.log"
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | dict.fromkeys(homes, str(folder / "home"))
    env |= {"JUPYTER_TOKEN": token, "PYTHONPATH": str(support.CHECKOUT)}
    flags = [
        *(
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={port}",
            "--expose-app-in-browser",
        ),
        # These would ask the internet for news and extensions.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with log.open("wb") as output:
        command = [sys.executable, "-c", START, *flags]
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while "is running at" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/lab/tree/view.ipynb?token={token}"
    finally:
        server.terminate()  # It stops its kernels.
        server.wait()


def test_a_cell_shows_a_working_view_that_fits_and_takes_the_theme(browser, tmp_path):
    (tmp_path / "view.ipynb").write_text(json.dumps(NOTEBOOK))
    with jupyterlab(tmp_path) as url, browser.new_context(viewport=support.SCREEN) as context:
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.goto(url)
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").click()
        page.keyboard.press("Control+Enter")
        view = page.frame_locator(".jp-OutputArea iframe")
        view.get_by_role("treeitem").first.wait_for()
        expect(view.get_by_role("treeitem")).to_have_count(3)
        expect(view.get_by_role("treeitem").first).to_contain_text("R&D")
        view.get_by_role("slider").press("ArrowLeft")
        expect(view.get_by_role("treeitem")).to_have_count(1)

        page.evaluate(
            "jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
        )
        root = view.locator("html")
        expect(root).to_have_css("color-scheme", "dark")
        assert root.evaluate("(root) => root.scrollHeight <= innerHeight")

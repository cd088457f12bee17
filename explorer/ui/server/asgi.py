"""The running server: what it does once at the start, and the upkeep between visitors."""

import asyncio
import gc
import logging
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from threading import Thread
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from explorer.schema import ExplorerError
from explorer.ui import compat
from explorer.ui.server import assets, films, hosts, idle, memory
from explorer.ui.server.serve import greeting, own_url

SWEEP_SECONDS = 15
GC_THRESHOLDS = 5000, 1, 1000
"""Above a figure's small lists, which are freed without a collection, yet low enough that one is
brief. The oldest objects are mostly left to `memory.tidy`."""

_imported = asyncio.Event()


def app_arguments() -> dict[str, Any]:
    """The keyword arguments of `st.App`."""
    try:
        memory.budget()
    except ExplorerError as error:
        sys.exit(f"Error: {error}")
    return {
        "lifespan": _lifespan,
        "routes": [*assets.routes(_base_path()), films.route(_base_path())],
        "middleware": [Middleware(hosts.explain_refusals), Middleware(_sessions_after_imports)],
    }


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    compat.keep_private()
    compat.finish_callbacks()
    compat.keep_replies()
    compat.on_each_request(idle.asked)
    compat.send_in_bursts()
    compat.distrust_old_cache_entries()
    compat.after_each_answer(idle.answered)
    compat.skip_repeated_work()
    memory.share_one_allocator()
    _announce()
    tasks = [asyncio.create_task(_load()), asyncio.create_task(_sweep())]
    yield
    for task in tasks:
        task.cancel()


def _announce() -> None:
    host, port = st.get_option("server.address") or "0.0.0.0", st.get_option("server.port")
    scheme, path = "https" if st.get_option("server.sslCertFile") else "http", _base_path()
    print(greeting(host, port, scheme, path), flush=True)
    if not st.get_option("server.headless"):
        url = own_url(host, port, scheme, path)
        Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


async def _load() -> None:
    """Import the app while the browser is still loading Streamlit."""
    try:
        await asyncio.to_thread(import_module, "explorer.ui.shell.main")
        # A collection stops every thread. With the modules left out of it, it is brief.
        gc.freeze()
        gc.set_threshold(*GC_THRESHOLDS)
    finally:
        _imported.set()
    import_module("explorer.ui.shell.warm_up").start_engine()


def _sessions_after_imports(app: ASGIApp) -> ASGIApp:
    """Middleware that holds sessions back until `gc.freeze`, which would make theirs immortal."""

    async def gated(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await _imported.wait()
        await app(scope, receive, send)

    return gated


async def _sweep() -> None:
    """Free what visitors have left behind, for as long as the server runs."""
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        try:
            compat.close_expired_sessions()
            await asyncio.to_thread(memory.tidy)
        except Exception:  # Nobody awaits this task, so it would end unseen.
            logging.getLogger(__name__).exception("Could not free memory.")

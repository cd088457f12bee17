"""Getting the engine ready on a thread of its own, while visitors see progress."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache

import streamlit as st

from explorer.cart.grow import warm_up

QUIET_SECONDS = 1.5
"""Loading compiled kernels from the disk takes less, and needs no explanation."""
USUAL_SECONDS = 15
WAITING = "Compiling the tree engine for this computer, the first time only: {:.0f} s"


@cache
def start_engine() -> tuple[Future[None], float]:
    """Start compiling the kernels, once a process. Returns the work and when it began."""
    return ThreadPoolExecutor(1, "warm-up").submit(warm_up), time.monotonic()


def wait_for_engine() -> None:
    """Block until the kernels are ready, with a progress bar if that takes a while."""
    ready, since = start_engine()
    if not ready.done():
        progress = st.empty()
        while wait([ready], 0.25).not_done:
            if (waited := time.monotonic() - since) > QUIET_SECONDS:
                # The compiler reports no progress, so the bar only creeps towards its end.
                progress.progress(1 - 0.2 ** (waited / USUAL_SECONDS), WAITING.format(waited))
        progress.empty()
    ready.result()

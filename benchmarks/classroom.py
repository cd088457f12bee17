"""Many visitors at once, on a server started here. The load shares its cores."""

import asyncio
import random
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks import data
from benchmarks.harness import duration
from benchmarks.visitor import visit
from tests import support

VISITORS, MOVES, PAUSE_SECONDS = 30, 20, 2.0
KEPT_SECONDS = 120
"""How long the servers whose memory is watched keep a visitor who left: less than by default."""
FORGETFUL = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(KEPT_SECONDS)}
PROMISED_SECONDS = KEPT_SECONDS + 60
"""docs/guide/serving.md promises that their memory is freed within a minute more."""
SAMPLES = (
    "iris",
    "wine",
    "breast_cancer",
    "penguins",
    "heart",
    "churn",
    "concrete",
    "wifi",
    "moons",
)
SLIDERS = {
    "max_depth": ("Max depth", range(1, 11)),
    "min_samples_split": ("Min samples to split", (2, 5, 10, 20, 50)),
    "min_samples_leaf": ("Min samples per leaf", (1, 2, 5, 10, 20)),
}


async def _student(url: str, number: int, seated: asyncio.Barrier) -> list[float]:
    """Each has a seed of their own, so no visitor is served from another's results.

    Between moves they fetch the frames that a browser would.
    """
    chance, waits = random.Random(number), []
    async with visit(url, f"dataset={SAMPLES[number % len(SAMPLES)]}&seed={number}") as visitor:
        await seated.wait()
        start = time.monotonic() + chance.uniform(0, PAUSE_SECONDS)
        for move in range(MOVES):
            name = chance.choices(list(SLIDERS), (3, 1, 1))[0]
            switches = ["criterion"] if "Settings.criterion" in visitor.controls else []
            ahead = asyncio.create_task(visitor.look_ahead(name, "max_depth", *switches))
            await asyncio.sleep(start + move * PAUSE_SECONDS - time.monotonic())
            label, stops = SLIDERS[name]
            others = [stop for stop in stops if f"{name}={stop}" not in visitor.query.split("&")]
            waits.append(await visitor.slide(label, name, chance.choice(others)))
            if not ahead.cancel():
                ahead.result()
    assert not visitor.errors, visitor.errors
    return waits


async def _analyst(url: str, table: bytes, seated: asyncio.Barrier) -> list[float]:
    """Uploads a large table, then keeps asking for trees that need a refit."""
    async with visit(url) as visitor:
        await seated.wait()
        await visitor.upload("large.csv", table)
        await visitor.slide("Max depth", "max_depth", 12)
        for leaf in (2, 3, 4, 5, 6, 8, 10, 15, 20, 30):
            await visitor.slide("Min samples per leaf", "min_samples_leaf", leaf)
            await asyncio.sleep(PAUSE_SECONDS)
    assert not visitor.errors, visitor.errors
    return []


async def _lesson(url: str, large: bytes | None, students: int = VISITORS) -> str:
    seated = asyncio.Barrier(students + bool(large))
    visitors = [_student(url, number, seated) for number in range(students)]
    if large:
        visitors.append(_analyst(url, large, seated))
    waits = np.concatenate(await asyncio.gather(*visitors))
    median, slow, slowest = map(duration, np.percentile(waits, [50, 95, 100]))
    return f"median {median}, 95th percentile {slow}, slowest {slowest}, over {len(waits)} moves"


def _table(folder: str, rows: int) -> bytes:
    return data.write_csv(Path(folder, "table.csv"), *data.continuous(rows, 10)).read_bytes()


def thirty_at_once() -> Iterator[str]:
    for rows in 0, 500_000:
        with TemporaryDirectory() as folder, support.running_app(folder) as url:
            waits = asyncio.run(_lesson(url, _table(folder, rows) if rows else None))
        if rows:
            yield f"The same while another visitor uploads and refits {rows:,} × 10: {waits}."
        else:
            yield (
                f"{VISITORS} visitors, each moving a slider every {PAUSE_SECONDS:g} s, with no "
                f"errors: {waits} (target: 95th percentile under 250 ms)."
            )


def sixty_at_once() -> Iterator[str]:
    with TemporaryDirectory() as folder, support.running_app(folder) as url:
        waits = asyncio.run(_lesson(url, None, 2 * VISITORS))
    yield f"{2 * VISITORS} such visitors: {waits} (target: 95th percentile under 250 ms)."


async def _come_and_go(url: str, table: bytes) -> None:
    async with visit(url) as visitor:
        await visitor.upload("own.csv", table)
        await visitor.slide("Max depth", "max_depth", 5)
    assert not visitor.errors, visitor.errors


def memory_over_time() -> Iterator[str]:
    """Long enough for Streamlit to forget the first visitors, whom it keeps for a reconnection."""
    with TemporaryDirectory() as folder, support.running_app(folder, FORGETFUL) as url:
        server, table, sizes = psutil.Process().children()[-1], _table(folder, 50_000), []
        for number in range(1, 121):
            started = time.monotonic()
            asyncio.run(_come_and_go(url, table))
            time.sleep(max(0, started + PAUSE_SECONDS - time.monotonic()))
            if number == 1 or number % 20 == 0:
                sizes.append(f"{server.memory_info().rss / 1e6:.0f}")
    yield (
        f"Server memory as a visitor comes every {PAUSE_SECONDS:g} s, uploads "
        f"{len(table) / 1e6:.0f} MB and is kept for {KEPT_SECONDS} s, after visitors 1, 20, 40…: "
        f"{', '.join(sizes)} MB."
    )


async def _grow_a_forest(url: str, table: bytes) -> None:
    async with visit(url) as visitor:
        await visitor.upload("own.csv", table)
        await visitor.open("forest")
    assert not visitor.errors, visitor.errors


async def _watch_four_leave(url: str, table: bytes, server: psutil.Process) -> str:
    """A fifth visitor stays, and would notice if giving the memory back held the server up."""
    async with visit(url) as bystander:
        sizes, waits = [server.memory_info().rss], []
        for _ in range(4):
            await _grow_a_forest(url, table)
        sizes.append(server.memory_info().rss)
        promised = time.monotonic() + PROMISED_SECONDS
        while time.monotonic() < promised:
            waits.append(await bystander.rerun())
            await asyncio.sleep(0.25)
        sizes.append(server.memory_info().rss)
    before, left, after = (f"{size / 1e6:.0f} MB" for size in sizes)
    median, slowest = map(duration, np.percentile(waits, [50, 100]))
    return (
        f"{before} before, {left} as the last leaves, {after} {PROMISED_SECONDS} s later. "
        f"Meanwhile another visitor's reruns take {median} (median), {slowest} at most"
    )


def memory_after_leaving() -> Iterator[str]:
    with TemporaryDirectory() as folder, support.running_app(folder, FORGETFUL) as url:
        server, table = psutil.Process().children()[-1], _table(folder, 300_000)
        found = asyncio.run(_watch_four_leave(url, table, server))
    yield (
        f"Server memory when four visitors each upload {len(table) / 1e6:.0f} MB, open Forest and "
        f"leave, and are kept for {KEPT_SECONDS} s: {found}."
    )

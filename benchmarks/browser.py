"""The app in Chromium, beside a plain Streamlit version of its first page."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from benchmarks import data
from benchmarks.harness import Result, duration
from tests import support

PLAIN = "a plain Streamlit app"
PATIENCE_MS = 300_000
STOPS = 16
"""Both depth sliders run from 0 in this many steps."""
FOLLOWS_WITHIN = 0.035
"""Seconds from crossing a stop to the painted picture."""

# Times from the pointer's last move or release to the frame after the last change to a figure.
WATCH = """(figures) => {
    const clock = (window.clock = { released: performance.now(), painted: 0, changed: 0 });
    addEventListener("pointerup", (event) => (clock.released = event.timeStamp), true);
    addEventListener("pointermove", (event) => (clock.released = event.timeStamp), true);
    const inFigure = (node) => (node.closest ? node : node.parentElement)?.closest(figures);
    new MutationObserver((changes) => {
        if (!changes.some((c) => [c.target, ...c.addedNodes].some(inFigure))) return;
        clock.changed = performance.now();
        requestAnimationFrame(() => setTimeout(() => (clock.painted = performance.now())));
    }).observe(document.body, { subtree: true, childList: true, characterData: true,
                                attributeFilter: ["d", "href", "style"] });
}"""
SETTLED = """([tree, before]) => document.querySelector("[data-test-script-state=notRunning]")
    && (document.querySelector(tree)?.textContent ?? before) !== before
    && clock.painted > clock.changed && clock.changed > clock.released
    && performance.now() - clock.changed > 700"""


@dataclass(frozen=True)
class App:
    start: Callable[[str, dict[str, str]], AbstractContextManager[str]]
    tree: str
    """A selector for the drawn tree."""
    figures: str


def _start_plain(folder: str, env: dict[str, str]) -> AbstractContextManager[str]:
    port = support.unused_port()
    # A copy, away from the project's settings. These flags only keep it off the network.
    script = shutil.copy(Path(__file__).with_name("plain_app.py"), folder)
    quiet = ["--server.address=localhost", "--browser.gatherUsageStats=false"]
    command = [support.script("streamlit"), "run", script, f"--server.port={port}", *quiet]
    return support.running(command, port, folder, env)


OURS = App(
    support.running_app, ".te-window:has(.te-node)", ".te-window, .te-plot, .te-headline, table"
)
THEIRS = App(
    _start_plain,
    ".stGraphVizChart svg:has(.node)",
    ".stGraphVizChart, .js-plotly-plot, .stMetric, table",
)


@contextmanager
def _visit(browser: Browser, app: App, **env: str) -> Iterator[Page]:
    with TemporaryDirectory() as folder, app.start(folder, env) as url:
        context = browser.new_context(viewport=support.SCREEN, base_url=url)
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()
        context.close()


def _open(page: Page, app: App, query: str) -> None:
    page.goto(f"/?{query}")
    page.locator(":is(.js-plotly-plot, .te-plane) .point").first.wait_for(state="attached")
    page.locator(app.tree).wait_for()
    page.wait_for_timeout(1500)
    page.evaluate(WATCH, app.figures)


def _seconds_to_paint(
    page: Page, app: App, act: Callable[[], object], before: str | None = None
) -> float:
    before = before or page.locator(app.tree).text_content()
    page.evaluate("clock.released = performance.now()")
    act()
    page.wait_for_function(SETTLED, arg=[app.tree, before], polling=250)
    return float(page.evaluate("clock.painted - clock.released")) / 1000


def _point_at(page: Page, depth: int) -> Callable[[], None]:
    """The action that moves the pointer to a stop of the depth slider."""
    thumb = page.get_by_role("slider", name="Max depth")
    track = thumb.locator("xpath=ancestor::*[@data-orientation][1]").bounding_box()
    assert track
    x, y = track["x"] + track["width"] * depth / STOPS, track["y"] + track["height"] / 2
    return lambda: page.mouse.move(x, y)


def _slide(page: Page, app: App, depth: int) -> float:
    """Seconds from letting go at a depth to the server's own picture of it."""
    before = page.locator(app.tree).text_content()
    _point_at(page, depth)()
    page.mouse.down()
    page.wait_for_timeout(200)
    seconds = _seconds_to_paint(page, app, page.mouse.up, before)
    assert page.get_by_role("slider", name="Max depth").input_value() == str(depth)
    return seconds


def _drag(page: Page, depths: Sequence[int]) -> list[float]:
    """Seconds from crossing each stop to its picture, in one drag from depth 1."""
    page.locator("[data-ready*=max_depth]").wait_for(state="attached")
    _point_at(page, 1)()
    page.mouse.down()
    times = [_seconds_to_paint(page, OURS, _point_at(page, depth)) for depth in depths]
    assert "max_depth=1&" in page.url and not page.locator(".te-behind .te-tree").count()
    page.mouse.up()
    return times


def following_the_hand() -> Iterator[Result | str]:
    """Ours is timed from crossing a stop; theirs from release, before which it shows nothing."""
    with support.chromium() as browser, TemporaryDirectory() as folder:
        path = data.write_csv(Path(folder, "own.csv"), *data.continuous(20_000, 10))
        tables = {"iris": (None, (2, 3, 4)), "a 20,000 × 10 upload": (path, range(2, 9))}
        times: dict[tuple[App, str], list[float]] = defaultdict(list)
        for app in OURS, THEIRS:
            with _visit(browser, app) as page:
                for (name, (file, depths)), seed in product(tables.items(), range(2)):
                    _open(page, app, f"dataset=iris&max_depth=1&seed={seed}")
                    if file:
                        picker = page.locator("input[type=file]").first
                        _seconds_to_paint(page, app, partial(picker.set_input_files, file))
                    if app is OURS:
                        times[app, name] += _drag(page, depths)
                    else:
                        times[app, name] += [_slide(page, app, depth) for depth in depths]
                for name in ("churn", "concrete") if app is OURS else ():
                    _open(page, app, f"dataset={name}&max_depth=1")
                    times[app, name] = _drag(page, range(2, 9))
    medians = {key: statistics.median(taken) for key, taken in times.items()}
    for name in tables:
        work = f"Depth slider's stop crossed to painted picture, {name}"
        yield Result(work, f"{PLAIN}, from release", medians[OURS, name], medians[THEIRS, name], 5)
    ours = ", ".join(
        f"{name} {duration(medians[app, name])} ({duration(max(taken))})"
        for (app, name), taken in times.items()
        if app is OURS
    )
    yield (
        f"Stop crossed to painted picture, median (and slowest): {ours} "
        f"(target {duration(FOLLOWS_WITHIN)})."
    )


def slider_on_a_sample() -> Iterator[Result]:
    """Each move is to a seed and depth not seen before, so no cache holds the answer.

    No frames are fetched, as one would leave the server's picture nothing to paint.
    """
    medians = []
    with support.chromium() as browser:
        for app in OURS, THEIRS:
            times = []
            with _visit(browser, app) as page:
                page.add_init_script("window.EventSource = class { close() {} }")
                for seed in range(7):
                    _open(page, app, f"dataset=iris&max_depth=1&seed={seed}")
                    times += [_slide(page, app, depth) for depth in (2, 3)]
            medians.append(statistics.median(times))
    yield Result("Depth slider's release to the server's picture, iris", PLAIN, *medians, 2.5)


def slider_on_a_million_rows() -> Iterator[Result]:
    uploads, moves = [], []
    with support.chromium() as browser, TemporaryDirectory() as folder:
        path = data.write_csv(Path(folder, "large.csv"), *data.continuous(1_000_000, 10))
        for app in OURS, THEIRS:
            with _visit(browser, app) as page:
                _open(page, app, "max_depth=3")
                picker = page.locator("input[type=file]").first
                uploads.append(
                    _seconds_to_paint(page, app, lambda p=picker: p.set_input_files(path))
                )
                moves.append(statistics.median(_slide(page, app, d) for d in (4, 5, 6, 7, 8)))
    yield Result("The same on 1,000,000 × 10, depths 4 to 8", PLAIN, *moves, 30)
    yield Result("Upload of that table to painted page", PLAIN, *uploads, 1)


def _seconds_to_first_tree(browser: Browser, app: App, **env: str) -> float:
    start = time.perf_counter()
    with _visit(browser, app, **env) as page:
        page.goto("/", wait_until="commit")
        page.wait_for_function("tree => document.querySelector(tree)", arg=app.tree)
        return time.perf_counter() - start


def _seconds_to_compile(cache: str) -> float:
    """The last step of the install that `make run` does."""
    start, script = time.perf_counter(), support.CHECKOUT / "scripts/compile_kernels.py"
    subprocess.run(
        [sys.executable, script], env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True
    )
    return time.perf_counter() - start


def starting() -> Iterator[Result | str]:
    with support.chromium() as browser, TemporaryDirectory() as folder:
        rounds = [[_seconds_to_first_tree(browser, a) for a in (OURS, THEIRS)] for _ in range(5)]
        medians = map(statistics.median, zip(*rounds, strict=True))
        yield Result("Start to first painted tree, kernels cached", PLAIN, *medians, 1)
        installed, empty = (str(Path(folder, name)) for name in ("installed", "empty"))
        compiling = _seconds_to_compile(installed)
        first, cold = (
            _seconds_to_first_tree(browser, OURS, NUMBA_CACHE_DIR=c) for c in (installed, empty)
        )
        yield (
            f"First start ever, from launching the server to a painted tree: {duration(first)} "
            f"(target 8 s). That leaves out `make run`'s install, which ends by compiling every "
            f"kernel in {duration(compiling)}. After a plain `pip install` the first start "
            f"compiles behind a progress bar, and takes {duration(cold)}."
        )

"""Fixtures that every test folder shares."""

import gc
import os
import shutil
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import pytest

from tests import support
from tests.network import SlowNetwork
from tests.profiles import CHROMIUM_FLAGS, Profiles

SLOW_FIXTURES = {"browser", "postgres"}
FIRST = "test_no_kernel_indexes_out_of_bounds"
"""It compiles an engine of its own, while another worker compiles the one that the rest share."""

# At the default of 700, importing and parsing spend much of their time collecting garbage.
gc.set_threshold(50_000)
# Idle threads of these libraries spin, on cores that other workers need.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive"}


def pytest_collection_modifyitems(items):
    """Mark tests by what they start, and order them."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if item.path.parent.name == "ui" or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker("slow")
    # Browser tests run last, since Playwright keeps an event loop.
    items.sort(key=lambda item: ("browser" in item.fixturenames, item.name != FIRST))


def pytest_collection_finish():
    """Spare every later garbage collection a walk through all the imported libraries."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def shared_data():
    """Real tables with known answers, kept beside the checkout."""
    folder = support.CHECKOUT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is not there")
    return folder


@pytest.fixture(scope="session")
def run_of():
    """`run_of("heart", max_depth=2)` fits a sample; a DataFrame or a Path works too."""
    from explorer.run import fit, prepare
    from explorer.settings import Settings
    from explorer.tables.read import read_table, table_from_frame
    from explorer.tables.samples import load_sample

    sample = cache(load_sample)

    def make(dataset="iris", **choices):
        if isinstance(dataset, str):
            settings = Settings(dataset=dataset, **choices)
            table = sample(settings.up_to("read"))
        elif isinstance(dataset, Path):
            settings = Settings(**choices)
            table = read_table(dataset.read_bytes(), dataset.name, settings)
        else:
            settings = Settings(**choices)
            table = table_from_frame(dataset, "table", settings)
        return fit(prepare(table, settings), settings)

    return make


@pytest.fixture(scope="session")
def app_url(tmp_path_factory):
    """The address of the one app server, started outside the checkout."""
    with support.running_app(tmp_path_factory.mktemp("server")) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect

    expect.set_options(timeout=support.PATIENCE_MS)
    # Unlike the whole browser, the shell builds and paints no window round each tab.
    with support.chromium(CHROMIUM_FLAGS, shutil.which("chromium-headless-shell")) as launched:
        yield launched


@pytest.fixture(scope="session")
def profiles(browser):
    return Profiles(browser)


@pytest.fixture
def new_page(profiles, app_url):
    """`new_page(color_scheme="dark")` is another visitor, with no cookies or session."""
    with ExitStack() as tabs:
        yield lambda **options: tabs.enter_context(profiles.tab(**{"base_url": app_url} | options))


@pytest.fixture
def page(new_page):
    """A blank tab at 1366×768. `page.goto("/?dataset=wine")` opens the app."""
    return new_page()


@pytest.fixture(scope="session")
def network(app_url):
    """The way to the app with 150 ms of delay. `with network.down():` cuts it."""
    with closing(SlowNetwork(app_url)) as slow:
        yield slow


@pytest.fixture
def hurried(new_page, network):
    """A tab with a touch screen, over `network`. Act without waiting, and then `expect`."""
    return new_page(base_url=network.url, has_touch=True)

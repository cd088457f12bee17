"""The server's memory budget, and what becomes of an upload once nobody wants it."""

import asyncio
import gc
import time
import weakref

import psutil
import pytest
import requests

from benchmarks.visitor import visit as connect
from explorer.schema import ExplorerError
from explorer.ui.server import memory
from explorer.ui.server.memory import MEGABYTE
from tests import support
from tests.ui.visitor import (
    PETS,
    again,
    cards,
    go,
    held,
    made_from,
    paste,
    said,
    unfolded,
    upload,
    url,
    visit,
)

FOXES = PETS.replace(b"dog", b"fox")


class File:
    pass


@pytest.fixture
def full(monkeypatch):
    """Call it to leave the server no room."""
    return lambda: monkeypatch.setenv(memory.VARIABLE, "1")


@pytest.fixture
def room_for_one(monkeypatch):
    """The size of a file of which one fits in the budget, and two do not."""
    memory.release()
    held = psutil.Process().memory_info().rss // MEGABYTE
    monkeypatch.setenv(memory.VARIABLE, str(held + 1500))
    return 1000 * MEGABYTE // memory.EXPANSION


def test_files_that_arrive_together_cannot_each_take_the_same_room(room_for_one):
    first = File()
    memory.admit(first, "first.csv", room_for_one)
    with pytest.raises(ExplorerError, match=r"no room for second\.csv .* about 1,000 MB"):
        memory.admit(File(), "second.csv", room_for_one)


def test_garbage_does_not_count_against_the_budget(room_for_one):
    first = File()
    first.cycle = first
    memory.admit(first, "first.csv", room_for_one)
    gone = weakref.ref(first)
    del first
    memory.admit(File(), "second.csv", room_for_one)
    assert gone() is None


def test_the_sweep_collects_only_while_uploads_come_and_go(monkeypatch):
    releases = []
    monkeypatch.setattr(memory, "release", lambda: releases.append(len(memory._admitted)))
    monkeypatch.setattr(memory, "_admitted", weakref.WeakKeyDictionary())
    memory.tidy()
    releases.clear()
    memory.tidy()
    file = File()
    memory.admit(file, "own.csv", 1)
    memory.tidy()
    del file
    memory.tidy()
    memory.tidy()
    assert releases == [1, 0]


def test_the_default_budget_follows_a_containers_limit(monkeypatch, tmp_path):
    limit = tmp_path / "memory.max"
    monkeypatch.delenv(memory.VARIABLE, raising=False)
    monkeypatch.setattr(memory, "CONTAINER_LIMITS", [limit, tmp_path / "absent"])
    limit.write_text("max\n")
    assert memory.budget() == psutil.virtual_memory().total * 3 // 4
    limit.write_text(f"{400 * MEGABYTE}\n")
    assert memory.budget() == 300 * MEGABYTE


@pytest.mark.parametrize("text", ["0", "-5", "4 GB", "1.5"])
def test_a_budget_that_is_no_number_of_megabytes_is_explained(monkeypatch, text):
    monkeypatch.setenv(memory.VARIABLE, text)
    with pytest.raises(ExplorerError, match="whole number of megabytes"):
        memory.budget()


def test_a_refused_upload_leaves_the_table_and_the_settings(full):
    app = upload(visit(max_depth="1"), "pets.csv", PETS)
    before = url(app), cards(app)
    full()
    app = upload(app, "foxes.csv", FOXES)
    assert "no room for foxes.csv" in said(app)
    assert (url(app), cards(app)) == before


def test_a_refused_paste_stays_in_its_box(full):
    app = visit()
    full()
    app = paste(app, PETS.decode())
    assert "no room" in said(app)
    assert app.text_area(key="paste_text").value == PETS.decode()
    assert url(app)["dataset"] == "iris"


def test_a_refused_test_file_leaves_the_one_before(full):
    app = upload(visit(dataset="upload", holdout="file"), "pets.csv", PETS)
    app = upload(again(unfolded(app, "holdout")), "first.csv", PETS, "second_file")
    full()
    app = upload(unfolded(app, "holdout"), "second.csv", FOXES, "second_file")
    assert "no room for second.csv" in said(app)
    assert held(app, "test_rows") == url(app)["test_file"] == "first.csv"


def test_new_rows_are_refused_too(full):
    app = visit("predict", predict="many-rows")
    full()
    app = upload(app, "new.csv", PETS, "new_rows_box")
    assert "no room for new.csv" in said(app)
    assert held(app, "new_rows") is None


def test_removing_an_upload_frees_its_forest_too():
    app = go(upload(visit(), "pets.csv", PETS), "forest")
    made = made_from(app, "table")
    app = again(go(app, "explore").button(key="remove").click())
    gc.collect()
    assert len(made) >= 3
    assert [ref() for ref in made] == [None] * len(made)
    assert url(app)["dataset"] == "iris"


WATCHED_APP = """
import weakref
from explorer.ui.server import asgi, memory
from tests.ui.visitor import watch_reads

def watched(made):
    weakref.finalize(made, print, "Freed", type(made).__name__, flush=True)
    return made

watch_reads(watched)
admit = memory.admit
memory.admit = lambda upload, *more: admit(watched(upload), *more)
asgi.SWEEP_SECONDS = 0.5
from explorer.cli import main
main()
"""


def test_a_departed_visitors_upload_goes_though_nobody_else_comes(tmp_path):
    async def come_and_go(address):
        async with connect(address) as visitor:
            await visitor.upload("pets.csv", PETS)
            await visitor.open("forest")
            stores = requests.get(f"{address}/_stcore/metrics", proxies={"http": ""}).text
            assert "active_sessions 1" in stores
            assert "UploadedFileManager" not in stores
            assert "Freed" not in log.read_text()
        assert not visitor.errors

    port, log = support.unused_port(), tmp_path / "server.log"
    command = [support.script("python"), "-c", WATCHED_APP, "serve", "--port", str(port)]
    brief = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1", "PYTHONPATH": str(support.CHECKOUT)}
    with support.running(command, port, tmp_path, brief) as address:
        asyncio.run(come_and_go(address))
        deadline = time.monotonic() + 60
        while not {"Freed Upload", "Freed Table"} <= set(log.read_text().splitlines()):
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)

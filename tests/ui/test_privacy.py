"""What plain `streamlit run app.py` does with a visitor's upload, seen from outside."""

import re
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import support

SECRET = "confidential margin"
# Starlette moves an upload of over 1 MB to disk.
TABLE = f"{SECRET},kind\n" + "".join(f"{i % 97}.25,k{i % 97 // 50}\n" for i in range(200_000))


@contextmanager
def watched(app, folder, *flags):
    """Yields the server's URL, and a function that lists what it "writes", for example."""
    port = support.unused_port()
    watcher = Path(__file__).with_name("watched_streamlit.py")
    command = [sys.executable, watcher, "run", app, f"--server.port={port}", *flags]
    with support.running(command, port, folder) as url:
        log = folder / "server.log"
        yield url, lambda verb: re.findall(f"^WATCH {verb} (.*)$", log.read_text(), re.MULTILINE)


def on_disk(server, folder):
    """Everything that the server has written."""
    paths = {folder / path for path in server("writes")}
    return b"".join(path.read_bytes() for path in paths if not path.is_dir())


def upload(page, url):
    page.goto(url)
    file = {"name": "accounts.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text(SECRET).first).to_be_attached()


def test_an_upload_stays_in_memory_on_this_computer_and_with_its_visitor(new_page, tmp_path):
    with watched(support.CHECKOUT / "app.py", tmp_path) as (url, server):
        owner, requested = new_page(), []
        owner.on("request", lambda request: requested.append(urlsplit(request.url)))
        upload(owner, url)

        stranger = owner.context.new_page()  # Not even the same cookies let another tab in.
        stranger.goto(owner.url)
        expect(stranger.get_by_role("alert")).to_contain_text("needs the file")
        assert SECRET not in stranger.content()
        stranger.goto(url)
        expect(stranger.get_by_text("petal").first).to_be_attached()
        assert "accounts.csv" not in stranger.content()

        # pygraphviz hands Graphviz the tree's boxes through a temporary file, without their text.
        written = on_disk(server, tmp_path)
        assert SECRET.encode() not in written
        assert len(written) < 20_000
        assert server("contacts") == []
        assert set(server("listens")) - {"127.0.0.1", "::1"} == {"localhost"}
        assert {u.hostname for u in requested if u.scheme.startswith("http")} == {"localhost"}


def test_the_watcher_does_see_streamlit_spool_an_upload_when_left_to_itself(new_page, tmp_path):
    plain = tmp_path / "plain.py"
    plain.write_text(
        "import streamlit as st\n"
        "if file := st.file_uploader('Table'):\n"
        "    st.text(file.readline().decode())\n"
    )
    flags = ["--server.address=localhost", "--browser.gatherUsageStats=false"]
    with watched(plain, tmp_path, *flags) as (url, server):
        upload(new_page(), url)
        assert TABLE.encode() in on_disk(server, tmp_path)


@pytest.mark.parametrize("ours", [True, False], ids=["this app", "Streamlit left to itself"])
def test_a_shared_headless_server_never_asks_for_its_public_address(ours, tmp_path):
    """Streamlit asks as it starts, and again when a page of another origin knocks."""
    plain = tmp_path / "plain.py"
    plain.write_text("")
    knock = {
        "Origin": "http://other.example",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    app = support.CHECKOUT / "app.py" if ours else plain
    flags = ["--server.address=0.0.0.0", "--browser.gatherUsageStats=false"]
    with watched(app, tmp_path, *flags) as (url, server):
        with closing(HTTPConnection("127.0.0.1", urlsplit(url).port, timeout=60)) as connection:
            connection.request("GET", "/_stcore/stream", headers=knock)
            assert connection.getresponse().status == 403
        assert len(server("asks")) == (0 if ours else 2)
        assert server("contacts") == []
        assert url in (tmp_path / "server.log").read_text()

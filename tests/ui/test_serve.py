import errno
import socket
import tomllib
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from streamlit import config, net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from explorer.cli import main
from explorer.locate import project_file
from explorer.schema import ExplorerError
from explorer.ui import compat
from explorer.ui.server import serve

CONFIG = tomllib.loads(project_file(".streamlit", "config.toml").read_text(encoding="utf-8"))


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


def test_a_busy_port_gets_one_plain_sentence(busy_port, capsys):
    assert main(["serve", "--port", str(busy_port)]) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert f"Port {busy_port} is in use" in message


def test_with_no_port_given_a_busy_one_is_passed_over(busy_port, monkeypatch):
    monkeypatch.setattr(serve, "USUAL_PORTS", range(busy_port, busy_port + 50))
    assert serve.free_port("localhost", None) > busy_port


def test_an_address_of_another_computer_is_refused(monkeypatch):
    def refuse(*args, **kwargs):
        raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")

    monkeypatch.setattr(socket, "create_server", refuse)
    with pytest.raises(ExplorerError, match="not an address of this computer"):
        serve.serve("elsewhere", 8501)


@pytest.mark.parametrize(
    ("name", "status"), [("localhost", 101), ("127.0.0.1", 101), ("other.example", 403)]
)
def test_a_session_opens_only_under_this_computers_own_name(app_url, name, status):
    port = urlsplit(app_url).port
    headers = {
        "Host": f"{name}:{port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        assert connection.getresponse().status == status


def allowed_names(host):
    flags = serve.server_flags(host, 8501)
    return [flag.split("=")[1] for flag in flags if flag.startswith("--server.allowedHosts")]


def test_sharing_lets_visitors_names_in_unless_the_owner_lists_them(monkeypatch):
    monkeypatch.delenv("STREAMLIT_SERVER_ALLOWED_HOSTS", raising=False)
    assert allowed_names("localhost") == []
    assert allowed_names("classroom") == ["classroom", *serve.LOOPBACK]
    assert CONFIG["server"]["allowedHosts"] == [*serve.LOOPBACK, "*.streamlit.app"]
    assert allowed_names("0.0.0.0") == ["*"]
    monkeypatch.setenv("STREAMLIT_SERVER_ALLOWED_HOSTS", "trees.example")
    assert allowed_names("0.0.0.0") == []


def test_sharing_prints_the_address_to_give_out(monkeypatch):
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "192.0.2.7")
    assert "http://192.0.2.7:8600" in serve.greeting("0.0.0.0", 8600)
    assert "192.0.2.7" not in serve.greeting("localhost", 8600)
    assert "http://[::1]:8600" in serve.greeting("::1", 8600)


def test_the_public_address_is_never_looked_up(monkeypatch):
    lookups = []
    monkeypatch.setattr(net_util, "get_external_ip", lambda: lookups.append("asked"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "127.0.0.1")
    compat.keep_private()

    assert not is_url_from_allowed_origins("http://other.example")
    assert lookups == []


def test_streamlit_knows_every_option_in_the_config_file():
    """It only logs an option that it has renamed, and then runs with its unsafe default."""

    def names(section, prefix):
        for key, value in section.items():
            yield from names(value, f"{prefix}{key}.") if type(value) is dict else [prefix + key]

    assert set(names(CONFIG, "")) - set(config.get_config_options()) == set()

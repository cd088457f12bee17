"""Quick hands on a slow network: the app acts on what the visitor sees."""

import time

from playwright.sync_api import expect

from tests.network import ROUND_TRIP_SECONDS
from tests.ui.browsing import settle


def test_the_slow_network_delays_the_websocket_and_can_be_cut(hurried, network):
    sockets = []
    hurried.on("websocket", lambda socket: sockets.append(socket))
    hurried.goto("/predict?predict=many-rows")
    settle(hurried)
    with sockets[0].expect_event("framereceived"):
        started = time.monotonic()
        hurried.get_by_role("tab", name="Export").tap()
    assert time.monotonic() - started >= ROUND_TRIP_SECONDS
    with network.down():
        expect(hurried.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)
    expect(hurried.locator("[data-test-connection-state=CONNECTED]")).to_have_count(1)

"""Quick hands on a slow network: the app acts on what the visitor sees."""

import json
import re
import time

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.network import ROUND_TRIP_SECONDS
from tests.ui.browsing import settle
from tests.ui.visitor import page_and_query


def test_the_slow_network_delays_the_websocket_and_can_be_cut(hurried, network):
    sockets = []
    hurried.on("websocket", lambda socket: sockets.append(socket))
    hurried.goto("/predict?predict=many-rows")
    settle(hurried)
    with sockets[0].expect_event("framereceived"):
        started = time.monotonic()
        hurried.get_by_role("button", name="Export").tap()
    assert time.monotonic() - started >= ROUND_TRIP_SECONDS
    expect(hurried.locator(".st-key-export_form")).to_be_visible()
    settle(hurried)
    with network.down():
        expect(hurried.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)
    expect(hurried.locator("[data-test-connection-state=CONNECTED]")).to_have_count(1)


def query(page):
    return page_and_query(page.url)[1]


def arrive(page, link):
    page.goto(link)
    settle(page)


HOLD_ANSWERS = """{
    const listen = WebSocket.prototype.addEventListener;
    WebSocket.prototype.addEventListener = function (type, hear, ...rest) {
        const later = (event) => (window.held ? held.push(() => hear(event)) : hear(event));
        listen.call(this, type, type === "message" ? later : hear, ...rest);
    };
}"""
RELEASE_ANSWERS = "() => { setInterval(() => held.shift()?.()) }"


def test_undos_made_before_any_is_answered_leave_the_page_alive(page):
    def is_last(frame):
        message = ForwardMsg.FromString(frame)
        return message.HasField("script_finished") and not message.script_finished

    page.add_init_script(HOLD_ANSWERS)
    with page.expect_websocket() as socket:
        arrive(page, "/?dataset=penguins&max_depth=1")
    for depth in 2, 3, 4:
        page.get_by_role("slider", name="Max depth").press("ArrowRight")
        page.wait_for_url(f"**max_depth={depth}**")
        settle(page)
    page.evaluate("window.held = []")
    for _ in range(3):
        with socket.value.expect_event("framereceived", is_last):
            page.keyboard.press("Control+z")
    page.evaluate(RELEASE_ANSWERS)
    expect(page.locator(".te-node")).to_have_count(3)
    expect(page).to_have_url(re.compile("max_depth=1&"))


def test_splits_acts_on_the_threshold_in_sight(hurried):
    arrive(hurried, "/splits?dataset=purchases&test_size=0")
    hurried.locator(".te-handle").tap(force=True)
    hurried.wait_for_url("**trial=**")
    settle(hurried)
    expect(hurried.locator(".te-sums.te-outdated")).to_have_count(0)

    hurried.get_by_role("textbox", name="Threshold").fill("60,000")
    hurried.get_by_role("button", name="Use this split").tap()
    expect(hurried.locator(".te-node[data-path='']")).to_contain_text("income <= 60000")


def test_values_typed_on_predict_all_stay(hurried):
    arrive(hurried, "/predict?dataset=wine&max_depth=none")
    fields = hurried.locator("[class*=st-key-feature-number] input")
    typed = [str(1111 * (place + 1)) for place in range(fields.count())]
    assert len(typed) > 3
    fields.first.focus()
    for value in typed:
        hurried.keyboard.press("Control+a")
        hurried.keyboard.type(value, delay=40)
        hurried.keyboard.press("Tab")
        while not hurried.evaluate("document.activeElement.matches('input, summary')"):
            hurried.keyboard.press("Tab")
    hurried.wait_for_url(f"**{typed[-1]}**")
    settle(hurried)
    assert [field.input_value() for field in fields.all()] == typed
    assert [text for _, text in json.loads(query(hurried)["typed"])] == typed

    offer = hurried.locator(".te-alternatives li").first
    wanted = offer.locator("b").inner_text()
    offer.get_by_role("button").click()
    expect(hurried.locator(".te-answer")).to_contain_text(wanted)
    tried = hurried.url
    offer.get_by_role("button").dispatch_event("click", {"detail": 2})  # A slow double click.
    hurried.get_by_role("tab", name="Many rows").tap()
    hurried.wait_for_url("**predict=many-rows**")
    assert query(hurried)["typed"] == page_and_query(tried)[1]["typed"]

    hurried.get_by_role("combobox", name="Data").fill("Concrete")
    hurried.keyboard.press("Enter")
    expect(hurried.get_by_text(re.compile("The file needs .*cement"))).to_be_visible()


def test_a_finger_scrolls_or_draws_and_points_outlast_a_dropped_connection(hurried, network):
    hurried.set_viewport_size({"width": 390, "height": 500})
    arrive(hurried, "/data?dataset=drawn")
    canvas, status = (
        hurried.locator(".te-canvas canvas"),
        hurried.locator(".te-canvas [role=status]"),
    )
    top = canvas.bounding_box()["y"]
    screen = hurried.context.new_cdp_session(hurried)
    for kind, y in (("touchStart", 400), ("touchMove", 360), ("touchMove", 300), ("touchEnd", 0)):
        points = [{"x": 200, "y": y}] if y else []
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    hurried.wait_for_function(f"document.querySelector('canvas').getBoundingClientRect().y < {top}")
    expect(status).to_have_text("No points yet.")

    with network.down():
        expect(hurried.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)
        canvas.tap()
        expect(hurried.locator(".te-unsent")).to_be_visible()
    hurried.wait_for_url("**drawing=**")
    expect(hurried.locator(".te-unsent")).to_be_hidden()
    expect(status).to_contain_text("5 of A")

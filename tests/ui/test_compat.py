"""The private names of Streamlit, Starlette and Plotly: kept in one place, and still there.

test_memory.py and test_privacy.py exercise the rest of compat.py on a real server.
"""

import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.state import SafeSessionState
from streamlit.testing.v1 import AppTest

from explorer.ui.compat import finish_callbacks, keep_replies
from explorer.ui.server.assets import scripts_url
from tests.support import CHECKOUT
from tests.ui.browsing import drag_depth_to, go

UI = CHECKOUT / "explorer" / "ui"
IN_THE_BROWSER = r"\.st[A-Z]|data-testid|data-baseweb|st-emotion|div:has\(>|\.modebar:|\.js-plotly"
PRIVATE = {
    "py": r"(from|import) streamlit\.(?!typing|delta_generator)|from streamlit import|formparsers",
    "css": IN_THE_BROWSER,
    "js": IN_THE_BROWSER + r"|\._[a-z]|\.c2p|scatterlayer|history\.\w+ =",
}
TOUR = (
    "/?dataset=churn&holdout=file",
    "/?dataset=heart&class_weight=balanced",
    "/data?dataset=churn",
    "/compare?dataset=heart&present=true",
    "/learn?dataset=iris",
    "/learn?lesson=trees&step=2",
    "/predict?dataset=iris&predict=export",
)
"""Between them, these pages show everything that compat.css styles."""
LONG_WORK = "/tune?dataset=moons&size=100000&noise=1&tune=heat-map&folds=100"
"""Shows the progress bar until the visitor leaves. Shorter work may end before it is drawn."""
WATCH = """(selectors) => {
  window.unseen = new Set(selectors);
  new MutationObserver(() => {
    for (const selector of unseen) if (document.querySelector(selector)) unseen.delete(selector);
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["class"] });
}"""


@pytest.mark.parametrize("suffix", PRIVATE)
def test_private_names_stay_in_the_compat_files(suffix):
    using = [f for f in UI.rglob(f"*.{suffix}") if re.search(PRIVATE[suffix], f.read_text("utf-8"))]
    assert [file.name for file in using] == [f"compat.{suffix}"]


def test_streamlit_still_tells_back_and_forward_from_other_runs():
    def script():
        import streamlit as st

        from explorer.ui.compat import is_history_navigation

        st.text(is_history_navigation())

    assert AppTest.from_function(script, default_timeout=60).run().text[0].value == "False"


@pytest.mark.parametrize("shielded", [False, True])
def test_the_next_message_cuts_a_callback_short_unless_it_is_shielded(shielded, monkeypatch):
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        def take():
            get_script_run_ctx().script_requests.request_stop()
            st.session_state["taken"] = True

        st.button("Go", on_click=take)

    method = "on_script_will_rerun"
    monkeypatch.setattr(SafeSessionState, method, getattr(SafeSessionState, method))  # To undo.
    if shielded:
        finish_callbacks()
    app = AppTest.from_function(script, default_timeout=60).run()
    assert ("taken" in app.button[0].click().run().session_state) == shielded


@pytest.mark.parametrize("reply", ["file_urls_response", "backend_operation_response"])
def test_the_start_of_a_run_keeps_a_reply_that_the_browser_waits_for(reply):
    keep_replies()
    queue = forward_msg_queue.ForwardMsgQueue()
    for kind in (reply, "logo"):
        queue.enqueue(ForwardMsg(**{kind: {}}))
    queue.clear(retain_lifecycle_msgs=True)
    assert [message.WhichOneof("type") for message in queue.flush()] == [reply]


def selectors():
    sheet = re.sub(
        r"/\*.*?\*/|@(media|container)[^{]*\{", "", (UI / "compat.css").read_text("utf-8")
    )
    found = []
    for part in ",".join(re.findall(r"([^{}]+)\{", sheet)).split(","):
        # A comma inside `:is(…)` and the like does not end a selector.
        if found and found[-1].count("(") > found[-1].count(")"):
            found[-1] += f",{part}"
        else:
            found.append(part.strip())
    return found


def test_every_rule_of_the_compat_sheet_still_finds_its_element(page):
    page.add_init_script(f"({WATCH})({selectors()})")
    page.goto(LONG_WORK)
    expect(page.get_by_text("Scoring the heat map…")).to_be_attached()
    for address in TOUR:
        go(page, address)
    go(page, "/?dataset=iris&max_depth=1")
    drag_depth_to(page, 3)  # A control that lags is dimmed only in mid-drag.
    assert page.evaluate("[...unseen]") == []


def test_the_compat_script_still_finds_the_page(new_page):
    page = new_page(viewport={"width": 1366, "height": 400})
    page.goto("/")
    expect(page.locator(".st-key-regions .te-axes")).to_be_attached()
    found = page.evaluate(
        """async (url) => {
          const compat = await import(url);
          const plot = document.querySelector(".st-key-regions .te-plane");
          plot.scrollIntoView();
          return {
            content: compat.pageContent(plot) !== document.body,
            scrolled: compat.pageScroll(plot) > 0,
          };
        }""",
        f"/{scripts_url()}/compat.js",
    )
    assert found == {"content": True, "scrolled": True}

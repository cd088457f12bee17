"""Browser contexts that outlive a test, so that the app's scripts are fetched and compiled once.

That is over half the cost of opening a page. All that a page could read is wiped between tests.
"""

from collections import defaultdict
from contextlib import contextmanager

from tests.support import PATIENCE_MS, SCREEN

V8_FLAGS = (
    # Pages close before optimised code has paid for its compiling.
    "--no-maglev",
    "--no-turbofan",
    # Keep compiled scripts for the next page, and collect garbage seldom.
    "--no-flush-bytecode",
    "--no-memory-reducer",
    "--min-semi-space-size=64",
    "--initial-old-space-size=512",
)
CHROMIUM_FLAGS = (
    # A context's tabs share one process, and with it the compiled scripts.
    "--process-per-site",
    # With no graphics card, drawing directly is cheaper than emulating one.
    "--disable-gpu",
    f"--js-flags={' '.join(V8_FLAGS)}",
)
STILL_PLACEHOLDERS = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("[data-testid=stSkeleton] { animation: none !important; }");
    document.adoptedStyleSheets.push(sheet);
}"""
"""Streamlit's placeholders pulse, and painting that with no graphics card slows each load."""
NOTE_UNANSWERED = """{
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (message) {
        window.unanswered = true;
        this.addEventListener("message", () => (window.unanswered = false), { once: true });
        send.call(this, message);
    };
}"""
"""For `settle`: between a request and the server's first word, the page shows no sign of a run."""


class Profiles:
    """Lends contexts, each to one visitor at a time."""

    def __init__(self, browser):
        self._browser, self._idle = browser, defaultdict(list)

    @contextmanager
    def tab(self, viewport=SCREEN, color_scheme="light", reduced_motion="no-preference", **options):
        """A new tab with no cookies, storage or history. `options` go to `new_context`.

        Put scripts and listeners on the tab: on its context they would reach later tests.
        """
        permissions = options.pop("permissions", None)
        idle = self._idle[repr(sorted(options.items()))]
        context = idle.pop() if idle else self._open(options)
        if permissions:
            context.grant_permissions(permissions)
        page = context.new_page()
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme, reduced_motion=reduced_motion)
        yield page
        keeper, *tabs = context.pages
        for tab in tabs:
            tab.close()
        keeper.evaluate("localStorage.clear()")
        context.clear_cookies()
        context.unroute_all()
        context.clear_permissions()
        context.set_offline(False)
        idle.append(context)

    def _open(self, options):
        context = self._browser.new_context(viewport=SCREEN, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(STILL_PLACEHOLDERS + NOTE_UNANSWERED)
        # This tab keeps the process alive.
        context.new_page().goto("/_stcore/health")
        return context

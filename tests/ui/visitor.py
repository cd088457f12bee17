"""The one AppTest driver: what a visitor does to the app and sees of it, without a browser.

Only this module knows how the app keeps its state: its session keys, the keys of the controls that
are bound to options, and where its pages are. Each action reruns the app, fails on an exception
and returns the app.
"""

import json
import re
import weakref
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest, app_test, local_script_runner
from streamlit.testing.v1.element_tree import Widget

from explorer.ui.session import results
from explorer.ui.session.cache import LruCache
from explorer.ui.session.history import History
from explorer.ui.session.visit import Visit
from explorer.ui.session.work import TEST_FILE, UPLOAD, Upload, Work
from tests.support import CHECKOUT

PETS = b"weight,legs,pet\n" + b"".join(
    b"%d,%d,%s\n" % (w, w % 3, b"dog" if w > 20 else b"cat") for w in range(1, 41)
)
SLOTS = {
    "table": UPLOAD,
    "test_rows": TEST_FILE,
    "new_rows": "new_rows",
    "model": "model_file",
}
"""Where the session holds each of a visitor's files."""

_poll_until_stopped = local_script_runner.require_widgets_deltas


def _sleep_until_stopped(runner, timeout):
    """AppTest itself wakes every millisecond to look, which adds a quarter to each run."""
    runner._script_thread.join(timeout)
    if not runner.script_stopped():
        _poll_until_stopped(runner, 0)  # Stops the script, and raises.


class _Runner(local_script_runner.LocalScriptRunner):
    """Keeps the rest of the page, as a browser does, when a callback asks for a fragment's run."""

    def __init__(self, *given, **named):
        super().__init__(*given, **named)
        self.before = list(self.forward_msg_queue._queue)

    def forward_msgs(self):
        kept = self.before if self.ran_only_fragments() and not self.fragment_id else []
        return kept + super().forward_msgs()


app_test.LocalScriptRunner = _Runner
# As on a server, each page's script is compiled once.
app_test.ScriptCache = local_script_runner.ScriptCache = cache(local_script_runner.ScriptCache)
local_script_runner.require_widgets_deltas = _sleep_until_stopped


def visit(page="explore", /, files=None, **query):
    """A new visitor arrives by a link. `files` is {slot: (name, bytes)}, as if already uploaded."""
    app = AppTest.from_file(CHECKOUT / "app.py", default_timeout=120)
    # Left to make its own, AppTest searches every installed package, which takes five runs' time.
    app._bidi_component_manager = BidiComponentManager()
    uploads = {SLOTS[s]: Upload(*file, LruCache(2**30)) for s, file in (files or {}).items()}
    app.session_state["visit"] = Visit(History(Work(files=uploads)))
    return go(app, page, **query)


def page_and_query(link):
    parts = urlsplit(link)
    return parts.path[1:] or "explore", dict(parse_qsl(parts.query))


def open_link(link):
    page, query = page_and_query(link)
    return visit(page, **query)


def go(app, page, /, **query):
    """Change page. With no `query` it is as the menu does it, which drops the URL's parameters."""
    app.query_params.clear()
    return follow(app.switch_page(f"explorer/ui/pages/{page}.py"), **query)


def follow(app, /, **query):
    """Change these parameters of the URL, and keep the rest."""
    app.query_params.update(query)
    return again(app)


def again(target):
    """Rerun an app, or the app of a widget that was just given a value."""
    app = target.run()
    assert not app.exception, "\n".join([app.exception[0].message, *app.exception[0].stack_trace])
    return app


def control(app, option):
    """The widget that is bound to an option, such as "max_depth"."""
    key = re.compile(rf"[A-Z]\w*\.{option}")
    (found,) = [part for part in app if isinstance(part, Widget) and key.fullmatch(part.key or "")]
    return found


def choose(app, option, value):
    return again(control(app, option).set_value(value))


def buttons(app, label):
    return [button for button in app.button if label in button.label]


def press(app, label):
    (button,) = buttons(app, label)
    return again(button.click())


def unfolded(app, *sections):
    """Have these expanders or popovers open for the next run. AppTest closes them after each."""
    for section in sections:
        app.session_state[section] = True
    return app


def upload(app, name, data, box="file"):
    (uploader,) = [found for found in app.file_uploader if found.key.startswith(f"{box}.")]
    return again(uploader.set_value((name, data, "text/csv")))


def paste(app, cells):
    again(unfolded(app, "paste")).text_area(key="paste_text").set_value(cells)
    return press(unfolded(app, "paste"), "Use this table")


def url(app):
    return {name: "".join(value) for name, value in app.query_params.items()}


def said(app):
    """The errors and warnings on the page."""
    return " ".join(message.value for message in [*app.error, *app.warning])


def text(app):
    return " ".join(part.value for part in app.markdown)


def _given(app):
    return {part.proto.id.split("-", 2)[2]: part.proto.json for part in app.get("bidi_component")}


def components(app):
    """The JSON that each of the page's components was given, by its key."""
    drawing_nothing = "tab", "player"
    return {key: data for key, data in _given(app).items() if key not in drawing_nothing}


def sent(app, key):
    """The data that a component was given."""
    return json.loads(_given(app)[key])


def cards(app, key="tree"):
    """The nodes of a tree view, by their paths."""
    return {card["path"]: card for card in json.loads(sent(app, key)["scene"])["nodes"]}


def work(app):
    """The visitor's own work, whichever page is open."""
    return app.session_state["visit"].own.present


def held(app, slot):
    """The name of the file that the session holds in `slot`, or None."""
    file = work(app).files.get(SLOTS[slot])
    return file and file.name


def made_from(app, slot):
    """Weak references to all that is cached for the file in `slot`."""
    entries = work(app).files[SLOTS[slot]].cache._entries
    return [weakref.ref(entry.value) for entry in entries.values()]


def watch_reads(seen, patch=setattr):
    """Give `seen` each table that the app reads from a file."""
    read = results.read_table

    def watched(*given):
        seen(table := read(*given))
        return table

    patch(results, "read_table", watched)

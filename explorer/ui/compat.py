"""Every private name of Streamlit and Starlette that the app uses.

compat.css and components/static/compat.js hold those in the browser. tests/ui/test_compat.py
notices when an upgrade takes one away.
"""

import asyncio
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from threading import Lock
from types import SimpleNamespace
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import config, net_util, runtime
from streamlit.components.v2.bidi_component import main as mounting
from streamlit.components.v2.bidi_component import serialization
from streamlit.components.v2.bidi_component.main import BidiComponentMixin
from streamlit.delta_generator import DeltaGenerator
from streamlit.elements import html
from streamlit.elements.widgets import selectbox
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import ScriptRunnerEvent, get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState
from streamlit.runtime.state import SafeSessionState, SessionState, get_session_state
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

BURST_SECONDS = 0.1
"""The longest that an element waits for the rest of its page."""

_interrupted: WeakValueDictionary[str, AppSession] = WeakValueDictionary()


def keep_private() -> None:
    """Keep uploads off the disk, and this computer's address from the internet."""
    # Starlette moves a larger upload to a temporary file. Streamlit enforces the size limit.
    MultiPartParser.spool_max_size = sys.maxsize
    # Streamlit asks a web service for it when a page of another origin tries to connect.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def finish_callbacks() -> None:
    """Have the callbacks of one message all run before the next one's, however soon it comes.

    Streamlit stops the old run at its next use of the session state, even within a callback. The
    value that was typed is then no news to the new run, and is lost.
    """
    call_back = SafeSessionState.on_script_will_rerun

    turns: WeakValueDictionary[int, Any] = WeakValueDictionary()
    finding_turn = Lock()

    def uninterrupted(self: Any, *arguments: Any, **named: Any) -> None:
        # Each run has a thread and a lock of its own, so a session's runs must take turns here.
        with finding_turn:
            turn = turns.setdefault(id(self._state), Lock())
        with turn:
            self._yield_callback()
            runner = self._yield_callback.__self__
            runner._execing = False
            try:
                call_back(self, *arguments, **named)
            finally:
                runner._execing = True

    SafeSessionState.on_script_will_rerun = uninterrupted  # type: ignore[method-assign]


def keep_replies() -> None:
    """Let the reply that starts an upload or a download outlast the start of a run.

    Streamlit drops it with the last run's unsent elements, and the browser waits for it in silence.
    """
    replies = {"file_urls_response", "backend_operation_response"}
    vars(forward_msg_queue)["_LIFECYCLE_MSG_TYPES"] |= replies


def send_in_bursts() -> None:
    """Hand a run's elements to the event loop together, when it ends or has taken a while.

    Streamlit wakes the loop for each one. That costs the server two thread switches an element, and
    the browser renders the whole page again for every few that it gets. It does so too for the
    start and end of a run that a callback replaces at once, so those are left out.
    """
    replaced = [ScriptRunnerEvent.SCRIPT_STARTED, ScriptRunnerEvent.SCRIPT_STOPPED_FOR_RERUN]

    def on_event(self: Any, sender: Any, event: ScriptRunnerEvent, **details: Any) -> None:
        held = vars(self).setdefault("held_events", deque())
        held.append((sender, event, details))
        if event not in (ScriptRunnerEvent.ENQUEUE_FORWARD_MSG, *replaced):
            self._call_soon_on_event_loop(partial(release, self))
        elif len(held) == 1:
            self._call_soon_on_event_loop(
                partial(self._event_loop.call_later, BURST_SECONDS, release, self)
            )

    def release(session: Any) -> None:
        wake, session._message_enqueued_callback = session._message_enqueued_callback, None
        held = session.held_events
        try:
            while held:
                sender, event, details = held.popleft()
                if held and held[0][0] is sender and [event, held[0][1]] == replaced:
                    held.popleft()
                else:
                    session._handle_scriptrunner_event_on_event_loop(sender, event, **details)
        finally:
            session._message_enqueued_callback = wake
        if wake:
            wake()

    AppSession._on_scriptrunner_event = on_event  # type: ignore[method-assign, assignment]


def after_each_answer(call: Callable[[], None]) -> None:
    """Have the event loop `call` once it has sent the last message of a run."""
    send = runtime.Runtime._send_message

    def send_and_tell(self: Any, session: Any, message: Any) -> None:
        send(self, session, message)
        if _ends_answer(message):
            asyncio.get_running_loop().call_soon(call)

    runtime.Runtime._send_message = send_and_tell  # type: ignore[method-assign, assignment]


def _ends_answer(message: Any) -> bool:
    ends = message.HasField("script_finished")
    return bool(ends and message.script_finished != message.FINISHED_EARLY_FOR_RERUN)


def distrust_old_cache_entries() -> None:
    """Send an element as a reference to the browser's copy only if the last answer used it too.

    A request lists what the browser has cached, but the end of an answer that is still on its way
    evicts the older entries. A reference to one of those kills the page with a connection error.
    """
    send, request = runtime.Runtime._send_message, AppSession.request_rerun

    def used(session: AppSession) -> deque[set[str]]:
        """The hashes in the last answer, and in the one being sent."""
        answers: deque[set[str]] = vars(session).setdefault("used_hashes", deque([set()], 2))
        return answers

    def send_and_note(self: Any, client: Any, message: Any) -> None:
        send(self, client, message)
        used(client.session)[-1].add(message.ref_hash or message.hash)
        if _ends_answer(message):
            used(client.session).append(set())

    def request_with_recent(self: Any, client_state: Any) -> None:
        if client_state:
            cached = client_state.cached_message_hashes
            cached[:] = set().union(*used(self)).intersection(cached)
        request(self, client_state)

    runtime.Runtime._send_message = send_and_note  # type: ignore[method-assign, assignment]
    AppSession.request_rerun = request_with_recent  # type: ignore[method-assign]


def skip_repeated_work() -> None:
    """Spare each run what Streamlit would work out to no purpose."""
    # It searches all options for each of the theme's sections, and takes a lock for each element.
    # A change to config.toml therefore needs a restart.
    config.get_option = cache(config.get_option)
    section = cache(config.get_options_for_section)
    config.get_options_for_section = lambda name: dict(section(name))  # type: ignore[assignment]
    # It encodes and hashes a component's data for an identity, which `mount`'s key then replaces.
    BidiComponentMixin._build_bidi_identity_kwargs = lambda *_, **__: {}  # type: ignore[method-assign]
    # It asks of each value whether it is one of a dozen kinds of table. `mount` sends only JSON.
    vars(serialization)["is_dataframe_like"] = lambda _: False
    # It defines a class each time it reads a component's state, and only a collection frees those.
    presenter = vars(mounting)["make_bidi_component_presenter"]
    vars(mounting)["make_bidi_component_presenter"] = partial(_present_if_triggered, presenter)
    # It scans the style sheet, which is the app's only `st.html`.
    for name in "clean_text", "_html_only_style_tags":
        vars(html)[name] = lru_cache(2)(vars(html)[name])
    # A dropdown copies the whole session state, to look up its own key.
    vars(selectbox)["get_session_state"] = lambda: SimpleNamespace(
        filtered_state=get_session_state()
    )


def _present_if_triggered(presenter: Any, triggers: str, *arguments: Any, **named: Any) -> Any:
    present = presenter(triggers, *arguments, **named)
    return lambda value, session: (
        present(value, session) if session._new_widget_state.get(triggers) else value
    )


def on_each_request(call: Callable[[], None]) -> None:
    """Have the event loop `call` when a run is asked for, and note if that may cut an answer."""
    request = AppSession.request_rerun

    def noted(self: Any, client_state: Any) -> None:
        _interrupted.pop(self.id, None)
        if self._scriptrunner or not self._browser_queue.is_empty():
            _interrupted[self.id] = self
        call()
        request(self, client_state)

    AppSession.request_rerun = noted  # type: ignore[method-assign]


def page_hash() -> str:
    """Streamlit's name for the page that this run is for."""
    context: Any = get_script_run_ctx()
    return str(context.page_script_hash)


def is_single_change() -> bool:
    """Whether the message that caused this run changes one widget, and cuts no answer short."""
    context: Any = get_script_run_ctx()
    session = context.session_state._state
    changes = sum(map(session._widget_changed, list(session._new_widget_state)))
    return changes == 1 and context.session_id not in _interrupted


@dataclass
class Place:
    """Where some elements stand in their container."""

    container: Any
    start: Any
    script: str
    """The hash of the script that drew them, which is part of each widget's identity."""
    shape: object = None
    """Where they end, and the ids of the widgets among them."""

    @contextmanager
    def again(self) -> Iterator[None]:
        """In a fragment's run, draw over them. If the new ones have another shape, run in full.

        They stay outside the fragment, whose widgets would neither rerun the page nor stop a run.
        So the browser removes none of them, not even a widget that has been drawn over.
        """
        root, parent = self.container._root_container, self.container._parent
        with (
            ThreadState.scoped(fragment_id=None, active_script_hash=self.script),
            DeltaGenerator(root, copy(self.start), parent),
            noting_place() as new,
        ):
            yield
        if new.shape != self.shape:
            st.rerun()


@contextmanager
def noting_place() -> Iterator[Place]:
    """The place of what the block draws."""
    context: Any = get_script_run_ctx()
    container: Any = st._main._active_dg
    widgets = context.shared.widget_ids_this_run
    before = widgets.snapshot()
    place = Place(container, copy(container._cursor), ThreadState.get().active_script_hash)
    yield place
    place.shape = container._cursor.index, widgets.snapshot() - before


def is_in_browser(key: str) -> bool:
    """Whether the message that caused this run had a value for the widget. Ask before drawing."""
    context: Any = get_script_run_ctx()
    session = context.session_state._state
    return session._get_widget_id(key) in session._new_widget_state.states


def network_address() -> str | None:
    """This computer's address on its own network, from the routing table."""
    return net_util.get_internal_ip()


def answers_to(host: str) -> bool:
    """Whether Streamlit would open a session for a request with this Host header."""
    return is_host_allowed(host)


def is_history_navigation() -> bool:
    """Whether the browser's Back or Forward caused this run."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def discard_upload(file_id: str) -> None:
    """Remove a file from Streamlit's store, which would keep it until the session ends."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def close_expired_sessions() -> None:
    """End the sessions past `server.disconnectedSessionTTL`. Call it on the server's event loop.

    Streamlit itself drops them only when another visitor leaves.
    """
    server: Any = runtime.get_instance()
    for _, expired in server._session_mgr._session_storage._cache.expire():
        expired.session.shutdown()
        # A variable of Streamlit's sending loop still names the last session that it served.
        expired.session._session_state = SessionState()
        expired.session._fragment_storage.clear()
    # A download that no page offers any more is marked by one call and deleted by the next.
    server.media_file_mgr.remove_orphaned_files()

"""Running a script from static/ as a Streamlit component."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st

from explorer.ui.server import assets
from explorer.ui.session import ahead

# Streamlit sends a component's own code with every run, so that only fetches the real script.
# Importing it again would wait a turn, and let Streamlit's next render in ahead of the drawing.
# Only the latest call may draw. Streamlit also cleans up after a call that new data overtakes, even
# before it makes the next, so a view is closed only once its place has left the page.
LOADER = """const loaded = {};
export default async (component) => {
  const { parentElement: parent, data: { script } } = component;
  parent.latest = component;
  loaded[script] ??= await import(new URL(script, document.baseURI));
  if (parent.latest !== component) return;
  const close = await loaded[script].default(component);
  return () => parent.latest === component && !parent.isConnected && close?.();
};"""

LIVE = "live.js"
"""The script that stands in for that of a view which follows the controls."""

Handler = Callable[[Any], None]


def mount(script: str, data: dict[str, Any], key: str, **handlers: Handler | None) -> None:
    """Call the default export of static/`script` with `data`, now and whenever that changes.

    When the script calls `setTriggerValue("name", value)`, the handler of that name gets the value
    before the page runs again.
    """
    if take := ahead.take.get():
        take.record(key, data)
        return
    if (stage := ahead.stage.get()) and stage.following:
        data = data | {"kind": script.removesuffix(".js"), "name": key, "drawnFor": stage.labels}
        script = LIVE
    callbacks: dict[str, Any] = {
        f"on_{name}_change": partial(_deliver, key, name, handler)
        for name, handler in handlers.items()
        if handler
    }
    _component()(key=key, data=data | {"script": f"{assets.scripts_url()}/{script}"}, **callbacks)


def plotly_url() -> str:
    """Where the browser finds the plotly.js that the plotly package carries."""
    return f"{assets.plotly_url()}/plotly.min.js"


def _deliver(key: str, name: str, handler: Handler) -> None:
    # A late message may come from a component that has left the page.
    if (value := st.session_state.get(key, {}).get(name)) is not None:
        handler(value)


@cache
def _component() -> Any:
    # Plotly puts its styles in the document's head, which a shadow root would shut out.
    return st.components.v2.component("tree_explorer", js=LOADER, isolate_styles=False)

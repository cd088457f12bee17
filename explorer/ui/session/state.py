"""The everyday calls that read and change the visitor's work, and keep the address in step."""

from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar
from typing import Any, TypeVar

import streamlit as st

from explorer.schema import Notice
from explorer.settings import FORMULAS, Settings, encode
from explorer.ui.compat import is_history_navigation
from explorer.ui.server.memory import MEGABYTE
from explorer.ui.session.address import query_of
from explorer.ui.session.lag import ADDRESS
from explorer.ui.session.options import Selection
from explorer.ui.session.visit import Visit
from explorer.ui.session.work import Upload, Work

Options = TypeVar("Options")

at_hand: ContextVar[Visit | None] = ContextVar("at_hand", default=None)
"""The visit while a page is drawn, as session state is slow to ask; or a frame's stand-in."""


def visit() -> Visit:
    if held := at_hand.get():
        return held
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    found: Visit = st.session_state["visit"]
    return found


def work() -> Work:
    return visit().work


def options(kind: type[Options]) -> Options:
    """The visitor's values of a frozen dataclass of `option`s."""
    return work().options(kind)


def settings() -> Settings:
    return work().settings


def apply(change: Callable[..., Work], /, *arguments: Any, **named: Any) -> None:
    """Replace the work with `change(work, ...)`. Call it from a callback, never while drawing.

    All the changes before the next run make one step to undo.
    """
    given = (*work().files.values(), *arguments)
    slow = any(isinstance(file, Upload) and file.size > MEGABYTE for file in given)
    with st.spinner("Reading…") if slow and change is not Work.changed else nullcontext():
        visit().record(change(work(), *arguments, **named))


def change(kind: type = Settings, /, **values: Any) -> None:
    """Set options of one dataclass."""
    apply(Work.changed, kind, **values)


def select(node: str = "", row: int | None = None) -> None:
    """Select a node by its path, or with no path clear the selection."""
    change(Selection, node=node, row=row, cell=())


def link_problems() -> list[Notice]:
    problems = visit().link_problems
    text = " ".join(["Part of this link was not used.", *problems])
    return [Notice(text, warning=True)] if problems else []


def read_url() -> dict[str, str]:
    """The address's query if it is news: on arrival, and after the browser's Back and Forward."""
    lag, query = visit().lag, st.query_params.to_dict()
    is_old = lag.is_echo(ADDRESS, query, query) and not is_history_navigation()
    lag.start_run(query)
    if not query or query == lag.written or is_old:
        return {}
    lag.written = query
    # A link typed by hand may repeat these, as their flags are repeated.
    repeated = {name: tuple(st.query_params.get_all(name)) for name in FORMULAS}
    return query | {name: encode(texts) for name, texts in repeated.items() if texts[1:]}


def query() -> dict[str, str]:
    """The query of the open page's address."""
    return query_of(work(), visit().page)


def write_url() -> None:
    lag, shown, wanted = visit().lag, st.query_params.to_dict(), query()
    # What was last written may still be on its way, and would replace what is shown.
    if wanted != shown or wanted != lag.written:
        st.query_params.from_dict(wanted)
    lag.finish_run(shown, wanted)

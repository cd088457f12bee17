"""Users' text as text, and problems as plain messages."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from explorer.schema import ExplorerError, Notice

# Words and punctuation that Markdown, and Streamlit's additions to it, leave alone.
_INERT = re.compile(
    r"""(?!\d+[.)](\s|$))[^\W_]([^\W_]|[ ,;()?%'"]|[.:](?= |$)|\b[-_]\b|\.(?=\d))*"""
)


def escape_markdown(text: str) -> str:
    """Markdown that shows `text` as typed: for labels, options, captions, help and messages.

    Backslashes do not stop emoji, links or arrows, but a code span does. widgets.css makes one
    that is marked in this way (emphasis around code) look like the text around it.
    """
    text = " ".join(text.split())
    if not text or _INERT.fullmatch(text):
        return text
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"*{fence} {text} {fence}*"


def show_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        (st.warning if notice.warning else st.info)(escape_markdown(notice.text))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show an ExplorerError as a message, and go on after the block. Every page runs inside one."""
    try:
        yield
    except ExplorerError as error:
        st.error(escape_markdown(str(error)), icon=":material/error:")

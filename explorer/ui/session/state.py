"""A visitor's choices: frozen dataclasses of options, kept in the session and in the URL."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from explorer.schema import Notice
from explorer.settings import Settings, from_query, to_query
from explorer.tables.samples import needs_no_file
from explorer.ui.compat import is_history_navigation
from explorer.ui.session.options import Selection

Options = TypeVar("Options")


@dataclass
class _Visit:
    chosen: dict[str, Any] = field(default_factory=dict)
    """By the name of the dataclass: a page's script defines its own anew on every run."""
    link: dict[str, str] = field(default_factory=dict)
    """The URL that the visitor came by."""
    read: set[str] = field(default_factory=set)
    """The dataclasses that have taken their values from `link`."""
    written: dict[str, str] | None = None
    replaced: list[dict[str, str]] = field(default_factory=list)
    """Earlier URLs that the browser may still send, not having heard of `written` yet."""
    finished: bool = True
    """Whether the last run got as far as writing its URL."""
    overruled: dict[str, list[Any]] = field(default_factory=dict)
    """By widget key, earlier values that the browser may still send."""
    in_use: dict[str, type] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def options(kind: type[Options]) -> Options:
    """The visitor's values of a frozen dataclass of `option`s. Asking puts them in the URL."""
    visit, name = _visit(), kind.__name__
    visit.in_use[name] = kind
    if name not in visit.read:
        visit.read.add(name)
        visit.chosen[name], problems = from_query(visit.chosen.get(name, kind()), visit.link)
        visit.problems += problems
    chosen: Options = visit.chosen[name]
    return chosen


def settings() -> Settings:
    return options(Settings)


def change(kind: type = Settings, /, **values: Any) -> None:
    """Set options. Call it from a widget's callback, so that the whole page sees the change."""
    current: Any = options(kind)
    visit = _visit()
    visit.chosen[kind.__name__] = replace(current, **values)
    visit.problems = []


def select(node: str = "", row: int | None = None) -> None:
    """Select a node by its path, or with no path clear the selection."""
    change(Selection, node=node, row=row, cell=())


def correct(problem: str, **values: Any) -> None:
    """Replace settings from a link that cannot be used. `problem` shows until the next change."""
    visit = _visit()
    visit.chosen[Settings.__name__] = replace(settings(), **values)
    visit.problems.append(problem)


def link_problems() -> list[Notice]:
    problems = _visit().problems
    text = " ".join(["Part of this link was not used.", *problems])
    return [Notice(text, warning=True)] if problems else []


def read_url() -> None:
    """Follow the URL on arrival, and after the browser's Back and Forward."""
    visit, query = _visit(), st.query_params.to_dict()
    if not _browser_is_behind():
        visit.overruled.clear()
    visit.finished = False
    if query == visit.written:
        visit.replaced.clear()
    elif query and (query not in visit.replaced or is_history_navigation()):
        if visit.written is not None and "dataset" in query:
            # One of our own URLs, which leave out only what is at its default.
            for name in visit.in_use:
                visit.chosen.pop(name, None)
        visit.link, visit.read, visit.problems, visit.written = _upgraded(query), set(), [], query
    visit.in_use = {}
    settings()


def _upgraded(link: dict[str, str]) -> dict[str, str]:
    """A link with the parameters that keep an older version's meaning.

    A version 1 link has no `percent`, and its thresholds take a file's 25% as 25.
    """
    if "dataset" in link and not needs_no_file(link["dataset"]):
        return {"percent": "points"} | link
    return link


def query() -> dict[str, str]:
    """Every setting, and whatever else this page has used that is not at its default."""
    parameters = to_query(settings())
    for kind in list(_visit().in_use.values()):
        defaults = to_query(kind()).items()
        parameters |= dict(item for item in to_query(options(kind)).items() if item not in defaults)
    return parameters


def write_url() -> None:
    visit, wanted = _visit(), query()
    if wanted != (shown := st.query_params.to_dict()):
        visit.replaced += [url for url in (shown, visit.written) if url]
        st.query_params.from_dict(wanted)
    visit.written, visit.finished = wanted, True


def set_widget(key: str, value: Any) -> None:
    """Give a widget a value before drawing it."""
    if (before := st.session_state.get(key, value)) != value:
        _visit().overruled.setdefault(key, []).append(before)
    st.session_state[key] = value


def is_echo(key: str) -> bool:
    """Whether the browser only repeats a value from before `set_widget`. Ask in a callback.

    Every click sends all widgets' values, and Streamlit takes an outdated one for a change.
    """
    return _browser_is_behind() and st.session_state[key] in _visit().overruled.get(key, ())


def _browser_is_behind() -> bool:
    visit = _visit()
    return not visit.finished or st.query_params.to_dict() != visit.written


def _visit() -> _Visit:
    visit: _Visit | None = st.session_state.get("visit")
    if visit is None:
        visit = st.session_state["visit"] = _Visit()
    return visit

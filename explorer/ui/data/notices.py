"""Notices about the data, each with its remedy beside it."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from explorer.problem import guards, many_levels, roles
from explorer.schema import Notice
from explorer.tables.formats.encoding import EncodingNotice
from explorer.tables.layout.skipping import KeptNotice, SkipNotice, with_lines
from explorer.text import counted, quoted
from explorer.ui.data import DATA_PAGE, choices
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.exercise import hides
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.reading_form import LEAVE_OUT, PUT_BACK

Remedy = tuple[str, Callable[[], None]]

ON_THE_DATA_PAGE = {
    "encoding": "Other encodings",
    "header": "Change the header row",
    "sheet": "Choose the sheet",
    "short": "See the file",
    "stray": "See the column",
    "spelling": "See the column",
    "left-out": "Choose the columns",
}
WORTH_A_TRY = (roles.IDENTIFIER, roles.IGNORED, guards.NOISY, many_levels.UNHELPFUL)
"""The reasons for leaving out a column that the user may well know better than."""
EXERCISE_CONTROLS = {"imbalance": "more_limits", "duplicates": "test_rows"}
"""An exercise that hides a control hides the remedies that would move it too."""
MOST_NAMED = 3
"""A notice about more columns gets one button for them all."""


def first_warning(notices: Sequence[Notice]) -> None:
    """Show the first open warning, with its remedies.

    Only one is shown, so that the tree stays in sight. `notes_button` counts the rest.
    """
    with st.container(key="first_warning"):
        for notice in _open_warnings(notices)[:1]:
            _notice(notice, "first", dismissible=True)


def notes_button(notices: Sequence[Notice], besides_first: bool = True) -> None:
    """Draw a button that counts the notices and opens a list of them."""
    unanswered = _open_warnings(notices)
    shown_already = unanswered[:1] if besides_first else []
    rest = [notice for notice in notices if notice not in shown_already]
    if not rest:
        return
    warnings = len(unanswered) - len(shown_already)
    label = f"{counted(len(rest), 'note')} on the data"
    if warnings:
        noun = "more warning" if besides_first else "warning"
        label = f":orange[**{counted(warnings, noun)}**]"
        if len(rest) > warnings:
            label += f", {counted(len(rest) - warnings, 'note')}"
    icon = ":material/warning:" if warnings else ":material/info:"
    with st.popover(label, type="tertiary", icon=icon, key="notes", on_change="rerun") as box:
        if box.open:
            with st.container(width=620, gap="xsmall"):
                notice_list(rest, "note")


def notice_list(notices: Sequence[Notice], key: str, links: bool = True) -> None:
    """Show each notice with its remedies or, with `links`, a link to the Data page."""
    for place, notice in enumerate(notices):
        _notice(notice, f"{key}_{place}", links=links)


def remedies(notice: Notice) -> list[Remedy]:
    """The label and action of each button that answers a notice."""
    settings, topic = state.settings(), notice.topic
    if hides(EXERCISE_CONTROLS.get(topic, "data")):
        return []
    if isinstance(notice, SkipNotice):
        keep_lines = with_lines(settings.keep_lines, notice.lines)
        return [(PUT_BACK, partial(state.apply, choices.reread, keep_lines=keep_lines))]
    if isinstance(notice, KeptNotice):
        return [(LEAVE_OUT, partial(state.apply, choices.reread, keep_lines=notice.keep_lines))]
    if isinstance(notice, EncodingNotice):
        return [
            (words, partial(state.apply, choices.reread, encoding=name))
            for name, words in notice.choices
        ]
    if topic == "imbalance":
        label = "Stop balancing" if settings.class_weight else "Balance the classes"
        weight = None if settings.class_weight else "balanced"
        return [(label, partial(state.change, class_weight=weight))]
    if topic in ("leak", "many-levels"):
        return _toggles(notice.columns)
    if topic == "left-out":
        left_out = current.study().problem.dataset.left_out
        names = [name for name, why in left_out if why in WORTH_A_TRY]
        return _toggles(names) if len(names) <= MOST_NAMED else []
    if topic == "date-order":
        orders = {"Day first": "day-first", "Month first": "month-first"}
        return [
            (label, partial(state.apply, choices.reread, date_order=o))
            for label, o in orders.items()
        ]
    if topic == "decimal":
        marks = ("point", "comma")
        return [
            (f"Decimal {mark}", partial(state.apply, choices.reread, decimal=mark))
            for mark in marks
        ]
    if topic == "kind" and notice.columns:
        as_numbers = partial(
            state.apply, choices.set_kinds, dict.fromkeys(notice.columns, "number")
        )
        return [("Read as numbers", as_numbers)]
    if topic == "duplicates" and settings.holdout == "random":
        return [
            (
                f"Keep each {quoted(n, 20)} together",
                partial(state.apply, choices.choose_holdout, "groups", n),
            )
            for n in _repeating_ids()[:1]
        ]
    return []


def _repeating_ids() -> list[str]:
    table = current.table()
    ids = (name for name, why in choices.unusable_columns(table).items() if why == roles.IDENTIFIER)
    return remember(table, "ids", lambda: [name for name in ids if not table.frame[name].is_unique])


def _toggles(names: Sequence[str]) -> list[Remedy]:
    _, used = choices.roles(state.work())
    columns = [column.name for column in current.table().columns]
    found: list[Remedy] = []
    for verb, using in (("Leave out", False), ("Use", True)):
        group = [name for name in names if (name in used) != using]
        if len(group) > MOST_NAMED:
            every = partial(state.apply, choices.use, dict.fromkeys(group, using))
            found.append((f"{verb} all {len(group):,}", every))
        else:
            found += [
                (
                    f"{verb} {quoted(name, 20, columns)}",
                    partial(state.apply, choices.use, {name: using}),
                )
                for name in group
            ]
    return found


def _open_warnings(notices: Sequence[Notice]) -> list[Notice]:
    """The warnings that the user has neither answered nor put away."""
    dismissed, balanced = state.visit().dismissed, state.settings().class_weight
    return [
        notice
        for notice in notices
        if notice.warning
        and _identity(notice) not in dismissed
        and not (balanced and notice.topic == "imbalance")
    ]


def _identity(notice: Notice) -> tuple[str, str]:
    return current.table().name, notice.text


def _dismiss(identity: tuple[str, str]) -> None:
    state.visit().dismissed.add(identity)


def _notice(notice: Notice, key: str, dismissible: bool = False, links: bool = True) -> None:
    tone = "warning" if notice.warning else "remark"
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key=f"{tone}_{key}"
    ):
        icon = ":material/warning:" if notice.warning else ":material/info:"
        st.markdown(f"{icon} {escape_markdown(notice.text)}", width="stretch")
        offered = remedies(notice)
        for place, (label, apply) in enumerate(offered):
            st.button(
                escape_markdown(label), key=f"remedy_{key}_{place}", on_click=apply, size="small"
            )
        settled = offered and not isinstance(notice, EncodingNotice)  # There are more encodings.
        if links and not settled and notice.topic in ON_THE_DATA_PAGE:
            st.page_link(DATA_PAGE, label=ON_THE_DATA_PAGE[notice.topic])
        if dismissible:
            away = partial(_dismiss, _identity(notice))
            st.button("Hide", key="dismiss", type="tertiary", on_click=away, size="small")

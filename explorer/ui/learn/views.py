"""The Learn page's parts: the list of lessons, the glossary, and a step's words and question."""

from functools import partial

import streamlit as st

from explorer.text import counted
from explorer.ui.components.keyboard import take_focus
from explorer.ui.learn.catalogue import LESSONS, fill_template
from explorer.ui.learn.facts import Facts
from explorer.ui.learn.place import go_to, neighbour
from explorer.ui.learn.quiz import quiz_of
from explorer.ui.session import state
from explorer.ui.session.options import LessonPosition
from explorer.ui.widgets.glossary import GLOSSARY, defined
from explorer.ui.widgets.messages import escape_markdown

BUTTON_WIDTH = 80
"""The same for Back, Next and Finish, so that each keeps its place from step to step."""


def lesson_list() -> None:
    """Show a card for each lesson, with the student's progress."""
    st.title("Learn decision trees", anchor=False)
    st.markdown(
        "Short lessons on live figures. Start with the first if you have never met a tree. "
        "Your own data and settings stay as you left them."
    )
    solved = state.visit().solved
    with st.container(key="lesson_cards"):
        for number, (name, lesson) in enumerate(LESSONS.items(), 1):
            done = sum(place.lesson == name for place in solved)
            with st.container(border=True, gap="xsmall", height="stretch"):
                st.markdown(f"**{number}. {lesson.title}**")
                st.markdown(lesson.about)
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.button(
                        f"Start lesson {number}",
                        key=f"start_{name}",
                        type="primary" if number == 1 else "secondary",
                        on_click=go_to,
                        args=(LessonPosition(name),),
                    )
                    steps = counted(len(lesson.steps), "step")
                    st.caption(f"✓ {done} of {steps}" if done else steps, width="content")
    take_focus("lesson_cards", "button", opener="lesson_")


def glossary() -> None:
    st.header("Glossary", anchor=False)
    with st.container(key="glossary"):
        st.markdown(defined(*GLOSSARY))


def step_buttons(place: LessonPosition) -> None:
    """Draw the buttons that move between steps."""
    lesson, onward = LESSONS[place.lesson], neighbour(place, 1)
    label = "Next" if onward.lesson else "Finish"
    go = partial(st.button, on_click=go_to)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        go(
            "Lessons",
            key="lesson_list",
            args=(LessonPosition(),),
            type="tertiary",
            icon=":material/menu:",
        )
        st.space("stretch")
        go("Back", key="lesson_back", args=(neighbour(place, -1),), width=BUTTON_WIDTH)
        go(label, key="lesson_next", args=(onward,), type="primary", width=BUTTON_WIDTH)
    number = list(LESSONS).index(place.lesson) + 1
    st.caption(f"Lesson {number}, step {place.step} of {len(lesson.steps)}: {lesson.title}")


def step_words(facts: Facts) -> None:
    """Show a step's title, its text and the thing to try."""
    step = facts.step
    st.subheader(step.title, anchor=False, help=defined(*step.terms) or None)
    take_focus("lesson_words", "h3", opener="start_")
    st.markdown(_markdown(step.text, facts))
    with st.container(key="lesson_try"):
        st.markdown(f"**Try it.** {_markdown(step.attempt, facts)}")


def step_question(facts: Facts, place: LessonPosition) -> None:
    """Ask a step's question, and mark the answer."""
    step, quiz = facts.step, quiz_of(facts)
    ask = _markdown(step.ask, facts)
    # A move that changes the question or its answer also clears the choice.
    if state.visit().question != (asked := (place, ask, quiz)):
        state.visit().question, st.session_state["lesson_answer"] = asked, None

    def mark() -> None:
        if st.session_state.get("lesson_answer") in quiz.right:
            state.visit().solved.add(place)

    chosen = st.radio(
        f"**Question.** {ask}",
        quiz.choices,
        index=None,
        key="lesson_answer",
        on_change=mark,
        format_func=escape_markdown,
        horizontal=True,
    )
    if chosen in quiz.right:
        st.success(f"**Right.** {_markdown(step.why, facts)}")
    elif chosen is not None:
        st.info(f"**Not quite.** {_markdown(step.hint, facts)}")


def _markdown(text: str, facts: Facts) -> str:
    return fill_template(text, lambda name: escape_markdown(facts.all_of(name)[0]))

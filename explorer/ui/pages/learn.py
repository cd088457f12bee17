"""Learn: guided lessons over the other pages' live figures, and the glossary."""

import streamlit as st

from explorer.ui.learn import views
from explorer.ui.learn.place import step_at
from explorer.ui.learn.scenes import show_scene
from explorer.ui.session import state

place = state.work().lesson
if not place.lesson:
    views.lesson_list()
    views.glossary()
else:
    words, figures = st.columns([35, 65], gap="small")
    with figures.container(gap="xsmall", key=f"scene_{place.lesson}_{place.step}"):
        facts = show_scene(step_at(place))
    with words.container(gap="xsmall", key="lesson_words"):
        views.step_buttons(place)
        views.step_words(facts)
        views.step_question(facts, place)

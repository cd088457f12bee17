"""Predict: use the tree on new rows, read its rules, choose its cut-off and take it away."""

import streamlit as st

from explorer.figures.explore import scores
from explorer.ui.components import html_view
from explorer.ui.predict import files
from explorer.ui.predict.downloads import downloads
from explorer.ui.predict.interest import class_of_interest
from explorer.ui.predict.many_rows import many_rows
from explorer.ui.predict.one_row import one_row
from explorer.ui.predict.rules import rules
from explorer.ui.predict.tabs import predict_tab
from explorer.ui.session import current
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import escape_markdown

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        summary = st.container()
        switch = st.container(width="content")
        with st.popover("Open a model", icon=":material/upload_file:"):
            files.file_picker("Predict with a saved model file", files.MODEL, "Put it away")
    loaded = files.loaded_model()

run = None if loaded else current.run()
model = loaded or current.run().model
if run:
    with summary:
        html_view(scores.headline(run), "headline")
else:
    about = f'Predicting "{model.target.name}" with your model file.'
    summary.info(escape_markdown(f"{about} The sidebar does not change it."))
classifying = run is not None and model.task == "classification"
if classifying:
    with switch:
        bind(
            st.toggle,
            "Merge leaves",
            "merge_leaves",
            help="Joins sibling leaves that predict alike: in the drawing, the rules and every "
            "export. Predictions stay the same, and probabilities are pooled.",
        )

name, tab = predict_tab(run is not None, classifying)
with tab:
    if name == "one-row":
        one_row(model, run)
    elif name == "many-rows":
        many_rows(model)
    elif name == "export":
        downloads(model, run)
    elif run and name == "rules":
        rules(run)
    elif run:
        class_of_interest(run)

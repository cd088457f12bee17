"""Predict: use the tree on new rows."""

import streamlit as st

from explorer.ui.predict.many_rows import many_rows
from explorer.ui.predict.one_row import one_row
from explorer.ui.session import current
from explorer.ui.session.options import PredictView
from explorer.ui.widgets import files
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.tabs import linked_tab
from explorer.ui.widgets.views import headline

TABS = {"one-row": "One row", "many-rows": "Many rows"}

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        summary = st.container()
        with st.popover("Open a model", icon=":material/upload_file:"):
            files.file_picker("Predict with a saved model file", files.MODEL, "Put it away")
    loaded = files.loaded_model()

run = None if loaded else current.run()
model = loaded or current.run().model
if run:
    with summary:
        headline("headline")
else:
    about = f'Predicting "{model.target.name}" with your model file.'
    summary.info(escape_markdown(f"{about} The sidebar does not change it."))

name, tab = linked_tab(TABS, "predict", PredictView)
with tab:
    if name == "one-row":
        one_row(model, run)
    else:
        many_rows(model)

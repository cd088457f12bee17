"""Segments: the tree's leaves as groups to act on, and whether they still hold."""

from explorer.ui.segments.check import check_file
from explorer.ui.segments.interest import class_of_interest
from explorer.ui.segments.ranked import ranked
from explorer.ui.segments.rules import rules
from explorer.ui.session import current, state
from explorer.ui.session.options import SegmentsView
from explorer.ui.widgets import files
from explorer.ui.widgets.tabs import linked_tab

titles = {
    "ranked": "Segments",
    "rules": "Rules",
    "class-of-interest": "Class of interest",
    "check": "Check a later file",
}
# Checking a model file needs no table, and the one that grew it may be long gone.
needs_no_table = state.options(SegmentsView).segments == "check" and current.upload(files.MODEL)
if not needs_no_table and not current.run().model.classes:
    del titles["class-of-interest"]

name, tab = linked_tab(titles, "segments", SegmentsView)
with tab:
    if name == "ranked":
        ranked(current.run())
    elif name == "rules":
        rules(current.run())
    elif name == "class-of-interest":
        class_of_interest(current.run())
    else:
        check_file()

"""Data: how the table was read and how to correct that, or the canvas for drawing one."""

from explorer.tables.drawing import DRAWN
from explorer.ui.data.drawing import drawing_view
from explorer.ui.data.views import data_view
from explorer.ui.session import state

if state.settings().dataset == DRAWN:
    drawing_view()
else:
    data_view()

"""Figures in the browser, which update in place and report clicks."""

from explorer.ui.components.figures import html_view, plane_view, plot_view
from explorer.ui.components.frames import follow
from explorer.ui.components.tree import tree_view

__all__ = ["follow", "html_view", "plane_view", "plot_view", "tree_view"]

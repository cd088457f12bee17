"""Downloads of the page's figures, as they stand in the browser."""

from explorer.ui.components.mount import mount


def figure_downloads(stem: str) -> None:
    """List each figure on the page with a PNG and an SVG button. File names begin with `stem`."""
    mount("downloads.js", {"stem": stem}, "figure_downloads")

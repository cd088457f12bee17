"""Keeping the keyboard's focus with what the visitor opens."""

from explorer.ui.components.mount import mount


def take_focus(container: str, part: str, opener: str) -> None:
    """Focus the first `part` (a CSS selector) of the container with that key, when it appears.

    Focus is taken only from nowhere, or from an element whose key starts with `opener`.
    """
    data = {"target": f".st-key-{container} {part}", "opener": f'[class*="st-key-{opener}"]'}
    mount("focus.js", data, f"focus_{container}")

"""The sizes that a picture of the tree comes in. This imports nothing, for the flags' sake."""

from typing import Literal

Preset = Literal["slide", "print", "whole"]
PRESETS: dict[Preset, str] = {"slide": "Slide", "print": "A4", "whole": "Whole tree"}
PICTURES = ("png", "svg", "pdf")
"""The formats that take a preset."""

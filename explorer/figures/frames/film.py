"""Packing frames so that what repeats is stored once. static/film.js unpacks them.

A frame is JSON-like data by view: a tree's scene, a regions figure, HTML. Packed, a large value
gives way to {"$part": its place in the parts}, and a table to {"$columns": [...]}, since one column
of it often changes while the others stay.
"""

from collections.abc import Mapping
from typing import Any

import orjson

from explorer.figures.common.plots import to_json

Frame = Mapping[str, Any]

SMALLEST_PART = 120
"""Letters of JSON. A shorter value is not worth a reference."""
SMALLEST_TABLE = 32


class Packer:
    """Packs one frame after another, each of which may refer to the parts of those before it."""

    def __init__(self) -> None:
        self._places: dict[str, int] = {}
        self._fresh: list[orjson.Fragment] = []

    def pack(self, frames: Mapping[str, Frame]) -> str:
        """JSON of these named frames, and of the parts that no earlier call has given."""
        packed = {name: self._packed(dict(frame)) for name, frame in frames.items()}
        parts, self._fresh = self._fresh, []
        return to_json({"parts": parts, "frames": packed})

    def _packed(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = {name: self._packed(item) for name, item in value.items()}
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            value = [self._packed(item) for item in value]
        elif _is_table(value):
            value = {"$columns": [self._packed(column) for column in zip(*value, strict=True)]}
        elif isinstance(value, int | float | None):
            return value
        text = to_json(value)
        if len(text) < SMALLEST_PART:
            return value
        if text not in self._places:
            self._places[text] = len(self._places)
            self._fresh.append(orjson.Fragment(text))
        return {"$part": self._places[text]}


def film(frames: Mapping[str, Frame]) -> str:
    """JSON of all these named frames."""
    return Packer().pack(frames)


def _is_table(value: Any) -> bool:
    if not isinstance(value, list) or len(value) < SMALLEST_TABLE:
        return False
    widths = {len(row) if isinstance(row, list | tuple) else 0 for row in value}
    return len(widths) == 1 and widths != {0}

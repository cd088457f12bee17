"""Users' text made harmless for a terminal, and laid out in columns."""

import re
import unicodedata
from collections.abc import Sequence

# Controls, line separators and the marks that reverse the direction of the text after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
WIDEST_COLUMN = 60


def one_line(text: str) -> str:
    """The text with every control character escaped, such as \\n or \\x1b."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable(text: str) -> str:
    """As `one_line`, but the text keeps its lines."""
    return "\n".join(map(one_line, text.replace("\r\n", "\n").split("\n")))


def aligned(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """Lines with cells in columns. A very long cell pushes only its own line out."""
    cells = [[one_line(text) for text in row] for row in rows]
    widths = [min(max(map(_width, column)), WIDEST_COLUMN) for column in zip(*cells, strict=True)]

    def padded(position: int, text: str) -> str:
        fill = " " * (widths[position] - _width(text))
        return fill + text if position in right else text + fill

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = [sign for sign in text if unicodedata.category(sign) not in ("Mn", "Me", "Cf")]
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in shown)

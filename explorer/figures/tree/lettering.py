"""Measuring and wrapping a node's text before any browser has seen it."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

FONT_SIZE = 13
LINE_HEIGHT = 15
REGULAR = 0.93
"""The width of regular text, as a share of bold."""
STRETCH = 1.3
"""How much wider than asked a text may grow to keep a word whole."""
NARROW_LETTER = 5
"""In pixels: ordinary text averages more."""
FEWEST_LETTERS = 8
MOST_LINES = 3

_BREAK = re.compile(r"(?= )|(?<=[_/-])|(?<=[a-z][a-z.])(?=[A-Z])")


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """A text's width in pixels, for the page's font in bold; a little generous."""
    return FONT_SIZE * sum(map(_ems, text))


def wrap(text: str, width: float) -> list[str]:
    """Lines no wider than `width`."""
    lines: list[str] = []
    rest = " ".join(text.split())
    while text_width(rest) > width:
        fits = _fitting(rest, width)
        stop = max((m.start() for m in _BREAK.finditer(rest, 0, fits + 1)), default=0) or fits
        lines.append(rest[:stop].rstrip())
        rest = rest[stop:].lstrip()
    return [*lines, rest]


def wrap_words(text: str, width: float) -> list[str]:
    """As `wrap`, but a little wider where that saves breaking a word."""
    words = [text_width(word.strip()) for word in _BREAK.split(text)]
    return wrap(text, max([width, *(word + 0.01 for word in words if word <= width * STRETCH)]))


def fitted(say: Callable[[int], str], width: float, most_lines: int = MOST_LINES) -> list[str]:
    """Wrap the longest `say(letters)` that fits, where `letters` is the room for each name."""
    letters = max(int(most_lines * width / NARROW_LETTER), FEWEST_LETTERS)
    while len(lines := wrap_words(say(letters), width)) > most_lines and letters > FEWEST_LETTERS:
        letters -= letters // 10 + 1
    return lines


def _fitting(text: str, width: float) -> int:
    """How many characters fit, and at least one."""
    for count, character in enumerate(text):
        width -= FONT_SIZE * _ems(character)
        if width < 0:
            return max(count, 1)
    return len(text)


def _ems(character: str) -> float:
    if character in " ijl.,:;'|!·I":
        return 0.27
    if character in "ftr()[]-/":
        return 0.36
    if character in "mwMW%@…":
        return 0.86
    if character.isascii():
        return 0.64 if character.isupper() or character == "&" else 0.535
    return 1.0 if unicodedata.east_asian_width(character) in "WF" else 0.68

"""Pieces of sentences: counts, lists and quotes, and the one way to cut users' text short."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

ELLIPSIS = "…"
MOST_COMPARED = 50
"""Past this many names that start alike, comparing each pair would be slow."""
LEAST_PIECE = 3
"""Fewer letters than this between two ellipses tell a reader nothing."""
TIGHT = 20
"""In no more room than this, a start that names share is not worth its place."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun, such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: str, most: int = 60, among: Sequence[str] = ()) -> str:
    """A user's text on one line, in quotes, shortened if long but still told from `among`."""
    return f'"{" ".join(shortened(text, most, among).split())}"'


def joined(parts: Sequence[str], word: str = "and") -> str:
    """A list in words: commas between the parts, and `word` before the last."""
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def listed(names: Sequence[str], most: int = 6, among: Sequence[str] = ()) -> str:
    """The first few names in quotes, and a count of the rest."""
    rest = [f"{len(names) - most:,} more"] if len(names) > most else []
    return joined([*(quoted(name, among=among or names) for name in names[:most]), *rest])


def shortened(text: str, most: int, among: Sequence[str] = ()) -> str:
    """At most `most` characters of `text`: what sets it apart, and its start and end.

    The result could be no other name in `among`, so names that differ still do when cut. Where
    there is no room to show how, the name's place in `among` is given, as in "Sco…ion #2".
    """
    return text if len(text) <= most else _told_apart(text, most, tuple(among))


@lru_cache(maxsize=64)
def file_stem(name: str) -> str:
    """A user's name as part of a file's name. It is empty if the name has no letter or digit."""
    return re.sub(r"\W+", "_", name)[:40].strip("_")


def short_labels(names: tuple[str, ...], most: int = 18) -> dict[str, str]:
    """A label for each name in a box that clips its text after about `most` characters.

    Names that start alike are shortened to what sets them apart. The rest stay whole.
    """
    alike = defaultdict(list)
    for name in names:
        alike[name[:most]].append(name)
    labels = {}
    for group in alike.values():
        start = commonprefix(group)  # noqa: RUF071 (these are not paths)
        for name in group:
            if len(group) == 1:
                labels[name] = name
            elif len(group) <= MOST_COMPARED:
                labels[name] = shortened(name, most, group)
            else:
                labels[name] = name[:LEAST_PIECE] + ELLIPSIS + name[len(start) - LEAST_PIECE :]
    # Two groups may shorten alike, and a box needs every label to differ.
    uses = Counter(labels.values())
    return {name: labels[name] if uses[labels[name]] == 1 else name for name in names}


@lru_cache(maxsize=256)
def _told_apart(text: str, most: int, among: tuple[str, ...]) -> str:
    others = [name for name in among if name != text]
    if most <= TIGHT and (words := _telling_words(text, most, others)):
        return words
    places: list[int] = []
    pieces = _pieces(text, most, places)
    while alike := [name for name in others if _could_be(pieces, name)]:
        # Of several rivals, the one that differs soonest: showing that rules out the most.
        firsts = {_first_difference(text, name) for name in alike}.difference(places)
        if not firsts or most < (len(places) + 3) * (LEAST_PIECE + 1):
            mark = f" #{(*among, text).index(text) + 1}"
            return ELLIPSIS.join(_pieces(text, most - len(mark), [])) + mark
        places.append(min(firsts))
        pieces = _pieces(text, most, places)
    return ELLIPSIS.join(pieces)


def _telling_words(text: str, most: int, others: list[str]) -> str:
    """The words after a start that other names share, as in "…part time…", if only it has them."""
    shared = max((_first_difference(text, name) for name in others), default=0)
    start = text.rfind(" ", 0, shared) + 1
    if not start:
        return ""
    words, end = text[start:], []
    if len(words) >= most:
        words, end = words[: most - 1].rpartition(" ")[0], [""]
    pieces = ["", words, *end]
    if len(words) <= LEAST_PIECE or any(_could_be(pieces, name) for name in others):
        return ""
    return ELLIPSIS.join(pieces)


def _first_difference(text: str, name: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(text, name, strict=False)) if a != b)
    return next(differences, min(len(text), len(name)))


def _pieces(text: str, most: int, places: list[int]) -> list[str]:
    """The start, a stretch around each of `places`, and the end; those that touch are joined."""
    room = max(most - len(places) - 1, 1)
    size = room // (len(places) + 2)
    spans = [[0, room - size * (len(places) + 1)]]
    starts = sorted(min(max(place - size // 3, 0), len(text) - size) for place in places)
    for start in [*starts, len(text) - size]:
        if start > spans[-1][1]:
            spans.append([start, start + size])
        spans[-1][1] = max(spans[-1][1], start + size)
    return [_whole_words(text, start, stop, places) for start, stop in spans]


def _whole_words(text: str, start: int, stop: int, places: list[int]) -> str:
    """`text[start:stop]` less a broken word at either end, if that is short and tells nothing."""
    spare = (stop - start) // 2
    kept = [place for place in places if start <= place < stop]
    first = text.find(" ", start - 1, min([start + spare, *kept])) if start else -1
    last = text.rfind(" ", max([stop - spare, *kept]) + 1, stop + 1) if stop < len(text) else -1
    return text[start if first < 0 else first + 1 : stop if last < 0 else last]


def _could_be(pieces: list[str], name: str) -> bool:
    first, *middle, last = pieces
    if not (name.startswith(first) and name.endswith(last)):
        return False
    at = len(first)
    for piece in middle:
        if (at := name.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True

"""Reports the lines that are skipped as not data, in terms of the setting that keeps them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from explorer.arrays import Bools, Ints
from explorer.schema import ExplorerError, Notice
from explorer.text import counted, joined, quoted

ALL = "all"
BLANK = "blank"
"""In `keep_lines`, the rows whose cells are all empty."""

_LAST_LINE = 999_999_999
_RANGE = re.compile(r"([0-9]{1,9})(?: ?[-–] ?([0-9]{1,9}))?")
_MAX_NOTICE_RANGES = 3
_MAX_LINK_RANGES = 40


@dataclass(frozen=True)
class KeptLines:
    """The setting `keep_lines`, parsed."""

    ranges: tuple[tuple[int, int], ...] = ()
    blank: bool = False

    @classmethod
    def of(cls, text: str) -> "KeptLines":
        parts = [part for cell in text.lower().split(",") if (part := cell.strip())]
        ranges = [(1, 2**31)] if ALL in parts else []
        for part in parts:
            found = _RANGE.fullmatch(part)
            if found and int(found[1]) <= int(found[2] or found[1]):
                ranges.append((int(found[1]), int(found[2] or found[1])))
            elif part not in (ALL, BLANK):
                raise ExplorerError(
                    f"The lines to keep cannot be {quoted(part, 40)}. Use line numbers such as "
                    f'7,20-25, or "{BLANK}" or "{ALL}".'
                )
        return cls(tuple(ranges), BLANK in parts)

    def includes(self, lines: Ints) -> Bools:
        """Which of these rising line numbers are asked for."""
        asked = np.zeros(len(lines), dtype=bool)
        for first, last in self.ranges:
            asked[slice(*np.searchsorted(lines, [first, last + 1]))] = True
        return asked

    def without(self, lines: Ints) -> str:
        """The setting that keeps all of this but these rising lines."""
        parts = [BLANK] if self.blank else []
        for first, last in self.ranges:
            gone = lines[(first <= lines) & (lines <= last)].tolist()
            for before, after in pairwise([first - 1, *gone, min(last, _LAST_LINE) + 1]):
                if after - before > 1:
                    parts.append(f"{before + 1}-{after - 1}")
        return ",".join(parts)


@dataclass(frozen=True)
class SkipNotice(Notice):
    """A notice of skipped lines, from which the user can ask for them back."""

    lines: str = ""
    """The lines that were skipped, as the setting `keep_lines` takes them."""


@dataclass(frozen=True)
class KeptNotice(Notice):
    """A warning that totals were put back, and so count as rows."""

    keep_lines: str = ""
    """The setting that leaves them out again."""


@dataclass(frozen=True, eq=False)
class Skip:
    """Lines that are left out for one reason."""

    noun: str
    place: str
    """What follows the noun, such as " above the table"."""
    lines: Ints
    text_at: Callable[[int], str] | None = None
    """The text of a line, given its number."""
    warning: str = ""
    totals: bool = False
    """Whether the lines may sum up others, so that they would distort a tree."""

    def kept_notice(self, keep: KeptLines) -> Notice:
        """The warning for these lines when `keep` has put them back."""
        count = "counts as a row" if len(self.lines) == 1 else "count as rows"
        text = f"{counted(len(self.lines), self.noun)}{self.place} now {count}: {self._where()}."
        return KeptNotice(text, True, "kept", keep_lines=keep.without(self.lines))

    def _where(self) -> str:
        ranges = _ranges(self.lines)
        rest = ["more"] if len(ranges) > _MAX_NOTICE_RANGES else []
        noun = "lines" if len(self.lines) > 1 else "line"
        where = f"{noun} {joined(ranges[:_MAX_NOTICE_RANGES] + rest)}"
        quote = f" ({quoted(self.text_at(int(self.lines[0])), 40)})" if self.text_at else ""
        return where + quote

    def notice(self) -> Notice:
        ranges = _ranges(self.lines)
        text = f"Skipped {counted(len(self.lines), self.noun)}{self.place}: {self._where()}."
        if len(ranges) > _MAX_LINK_RANGES:  # A link has no room for them all.
            ranges = [f"{self.lines[0]}-{self.lines[-1]}"]
        return SkipNotice(
            f"{text} {self.warning}".strip(), bool(self.warning), "skipped", lines=",".join(ranges)
        )


def with_lines(keep_lines: str, more: str) -> str:
    """The setting `keep_lines` with more lines in it."""
    return f"{keep_lines},{more}" if keep_lines else more


def _ranges(lines: Ints) -> list[str]:
    """Runs of line numbers, such as "7" and "20-25": all, or one more than a link can hold."""
    breaks = np.flatnonzero(np.diff(lines) > 1)
    runs = zip(
        lines[np.r_[0, breaks + 1][: _MAX_LINK_RANGES + 1]], lines[np.r_[breaks, -1]], strict=False
    )
    return [str(first) if first == last else f"{first}-{last}" for first, last in runs]

"""Reads a column of durations or times of day as seconds."""

import re

import numpy as np

from explorer.clock import clock_seconds, in_minutes
from explorer.schema import Clock
from explorer.tables.cells.distinct import DistinctCells, matching
from explorer.tables.cells.numbers import Numbers, is_number

_NOT_TIMES = re.compile(r"(?i)(?<![a-z])(ratio|odds|scale|verse|score|result|aspect)s?(?![a-z])")
_HOURS = re.compile(r"(?i)hour|(?<![a-z])(hrs?|hh?:?mm)(?![a-z])")
_MINUTES = re.compile(r"(?i)(?<![a-z])(mm?:?ss|min(ute)?s?|lap|pace|song|track)(?![a-z])")
_LENGTHS = re.compile(r"(?i)duration|length|elapsed|delay|wait|spent|taken|runtime|pace")


def is_clock(text: str) -> bool:
    """Whether a cell can only be a time. "90 min" is a number with a unit, and 3D a label."""
    if re.fullmatch(r"[0-9]+[A-Z]", text) or (is_number(text) and not re.search("(?i)[ap]m", text)):
        return False
    return clock_seconds(text, False) is not None


def names_a_ratio(name: str) -> bool:
    """Whether 1:10 under this name is no time, as under "scale" or "score"."""
    return bool(_NOT_TIMES.search(name))


def clock_of(name: str, cells: DistinctCells) -> Clock:
    """How the column writes its times. Only the meaning of two parts, as in 12:30, is in doubt.

    That is hours and minutes, except beside 53:13 (a clock stops at 24), 1:23.4 or 1:02:10, or
    under a name such as "pace". Then it is minutes and seconds.
    """

    def some(pattern: str) -> bool:
        return bool(matching(cells.distinct, pattern).any())

    if some(r"(?i)[0-9]\s?[ap]\.?m\.?$"):
        return "hh:mm"
    pairs, triples = some(r"^[-+−]?\d+:\d\d(\.\d+)?$"), some(r"\d:\d\d:\d\d")
    past_a_day = some(r"^[-+−]?(2[5-9]|[3-9]\d|[1-9]\d\d+):\d\d$|^24:(0[1-9]|[1-5]\d)$")
    # Results give 59:30 beside 1:02:10, while a clock never has a fraction after two parts.
    short = pairs and triples and not some(r"^(0\d|[6-9]|\d\d+):\d\d:\d\d")
    if pairs and (
        some(r"^[-+−]?\d+:\d\d\.\d")
        or (not _HOURS.search(name) and (past_a_day or short or _MINUTES.search(name)))
    ):
        return "[h:]m:ss" if triples else "m:ss"
    on_the_clock = matching(cells.distinct, r"^([01]?\d|2[0-4]):\d\d")
    in_a_day = not (matching(cells.distinct, r"\d.*[:a-zA-Z]") & ~on_the_clock).any()
    if in_a_day and some(r"^(0?[6-9]|[12]\d):") and not _LENGTHS.search(name):
        return "hh:mm"
    return "h:mm" if pairs and not triples else "h:mm:ss"


def read_clock(cells: DistinctCells, clock: Clock) -> Numbers:
    """Each distinct cell's seconds. A bare number could count anything, so it is no time."""
    minutes = in_minutes(clock)
    seconds = np.array([clock_seconds(text, minutes) for text in cells.distinct.to_pylist()], float)
    return Numbers(seconds, seconds)

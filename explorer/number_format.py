"""Numbers as text: percents, scores, exact values and rounded statistics."""

import math
from decimal import Decimal

import numpy as np

MINUS = "−"
"""The true minus sign, for the screen. Text that a program may read keeps the hyphen."""
WRITTEN_OUT_BELOW = 1e16
"""Larger numbers get an exponent."""


def percent(share: float, decimals: int = 0) -> str:
    """A share as a percent, never rounded to 0% or 100% if it is neither."""
    if math.isnan(share):
        return "n/a"
    step = 10.0 ** -(decimals + 2)
    if 0 < share <= step / 2:
        return f"<{step:.{decimals}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{decimals}%}"
    return f"{share:.{decimals}%}"


def percent_range(low: float, high: float) -> str:
    """An interval of shares, with the decimals that it takes to tell its ends apart."""
    for decimals in range(4):
        ends = percent(low, decimals), percent(high, decimals)
        if ends[0].lstrip("<>") != ends[1].lstrip("<>") and ends[0][0] != ">" and ends[1][0] != "<":
            break
    return " to ".join(ends)


def score_range(low: float, high: float, is_share: bool) -> str:
    """An interval of a model's score, with one more digit if its ends would look alike."""
    if is_share:
        return percent_range(low, high)
    precise = format_score(low, False) == format_score(high, False)
    return " to ".join(format_score(end, False, precise) for end in (low, high))


def fixed(score: float, decimals: int) -> str:
    """A number to fixed decimals: "n/a" if undefined, and with an exponent if huge."""
    if math.isnan(score):
        return "n/a"
    return f"{score:z.{decimals}{'f' if abs(score) < 1e6 else 'e'}}"


def format_score(score: float, is_share: bool, precise: bool = False, minus: str = MINUS) -> str:
    """A model's score: a share as "91%", any other as "0.91". `precise` adds a digit."""
    if is_share:
        return percent(score, 1 if precise else 0)
    return fixed(score, 3 if precise else 2).replace("-", minus)


def format_gap(gap: float, is_share: bool, sign: str = "") -> str:
    """A difference of scores, in points for shares. One that rounds to nothing has no sign."""
    size, decimals = (gap * 100, 1) if is_share else (gap, 3)
    return f"{size:{sign if round(size, decimals) else ''}z.{decimals}f}".replace("-", MINUS)


def number(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    if value == 0 or 1e-5 <= abs(value) < WRITTEN_OUT_BELOW:
        return np.format_float_positional(value + 0.0, trim="-")
    return repr(float(value)).replace("inf", "∞")


def rounded(value: float, digits: int = 4) -> str:
    """A statistic to a few significant digits, keeping all of its whole part.

    Thousands are separated from 10,000, so that a year stays 2024.
    """
    whole = 10 ** (digits - 1) <= abs(value) < WRITTEN_OUT_BELOW
    short = float(round(value)) if whole else float(f"{value:.{digits}g}")
    return (
        f"{Decimal(number(short)):,f}" if 1e4 <= abs(short) < WRITTEN_OUT_BELOW else number(short)
    )


def digits_for(mean: float, spread: float) -> int:
    """Enough significant digits to tell values apart when they vary little for their size."""
    extra = math.floor(math.log10(abs(mean) / spread)) if abs(mean) > spread > 0 else 0
    return min(4 + extra, 15)

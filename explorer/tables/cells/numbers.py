"""Parses numbers as people write them: 1,234.5, 1.234,5, ($12), 45%, $3.2K and 3 kg.

A column has one unit. $5, USD 5 and $5 USD mix, but €5 among them is no number, as no rate of
exchange is assumed.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Floats, Ints
from explorer.currencies import CURRENCY, LOOKALIKE_CODES, currency_key, is_currency
from explorer.schema import Percent
from explorer.tables.cells.distinct import DistinctCells, as_floats, matching

# Every pattern here is valid both for Python's `re` and for Arrow's RE2.
_POWERS = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "million": 6}
_POWERS |= {"b": 9, "bn": 9, "billion": 9, "t": 12, "tn": 12, "trillion": 12}
"""Shorthand for large amounts, as in $3.2K and £1.5m."""
_SHORTHAND = f"(?i:{'|'.join(sorted(_POWERS, key=len, reverse=True))})"
_BARE_SHORTHAND = ("K", "k", "M", "B", "bn")
"""What counts with no currency beside it, where 5m is metres and 300 K a temperature."""
_JOINED_UNIT = r"%|‰|°[CF]?|[kmµμ]?g|[kcmµμn]?m[²³23]?|[md]?[lL]|m?s|h|min|lbs?|oz|ft|in|cc|[kMGT]B"
_SPACED_UNIT = r" [A-Za-zµμ°][A-Za-zµμ°/²³.]{0,11}"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_PARTS = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<before>{CURRENCY}?) ?(?P<inner>[-(]?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?{_EXPONENT}|-|(?i:inf|infinity)|∞)"
    rf"(?P<after> ?(?:{CURRENCY}|{_JOINED_UNIT})|{_SPACED_UNIT}|"
    rf"| ?{_SHORTHAND}(?: ?{CURRENCY})?)(?P<close>[-)]?)$"
)
_LOOKALIKES = str.maketrans(
    "−–‒－＋，．％＄’\xa0\u2009\u202f０１２３４５６７８９", "----+,.%$'   0123456789"
)


def _digits_pattern(mark: str, group: str) -> str:
    indian = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{3}})+|{indian}"
    return rf"^(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}$"


_WITH_POINT = _digits_pattern(".", ",")
_WITH_COMMA = _digits_pattern(",", ".")
_EITHER_MARK = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_LOOKALIKE_CODE = re.compile(f" ?(?:{LOOKALIKE_CODES})").fullmatch
_AMOUNT = re.compile(r"[0-9][.,][0-9]{2}|[A-Za-z] [0-9]{3}|[0-9]{3} [A-Z]|[0-9] [0-9]{3}").search

_is_short = re.compile(rf"-?[0-9.,]+(?:{'|'.join(_BARE_SHORTHAND)})").fullmatch
_is_plain = re.compile(r"-?[0-9]+(?:\.[0-9]+)?").fullmatch
_parts = re.compile(_PARTS).match
_readable = re.compile(f"{_WITH_POINT}|{_WITH_COMMA}|^[-iI∞]").match


def is_number(text: str) -> bool:
    """Whether a cell is a number on its own evidence, which the labels R1 and 3B are not."""
    if _is_plain(text):
        return True
    parts = _parts(text if text.isascii() else text.translate(_LOOKALIKES))
    if not (parts and text != "-" and _readable(parts["digits"])):
        return False
    before, after = parts["before"], parts["after"]
    if _LOOKALIKE_CODE(before or after) and not after.startswith(" "):
        return bool(_AMOUNT(text))
    return not _is_label(parts, shorthand=bool(re.search("[.,]", parts["digits"])))


def are_shorthand(cells: DistinctCells, certain: bool = False) -> bool:
    """Whether cells such as 12K and 3M are amounts, and not labels or metres.

    Unless they are `certain` to be numbers, one must have a fraction, or many a K.
    """
    short = list(filter(_is_short, cells.sample))
    if not short or any(re.search("[0-9] ?m$", text) for text in cells.sample):
        return False
    return certain or any(map(is_number, short)) or sum(text[-1] in "Kk" for text in short) > 10


@dataclass(frozen=True, eq=False)
class Numbers:
    """Each distinct cell read with either decimal mark; NaN where that gives no number."""

    with_point: Floats
    with_comma: Floats
    unit: str = ""
    bare: Bools | None = None
    """Where there is a unit, the cells that lack it."""

    @property
    def readable(self) -> Bools:
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @property
    def doubtful(self) -> Bools:
        """The cells, such as 1,234, that are a different number under each mark."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    @property
    def mark(self) -> str:
        """The decimal mark that the column itself shows, if any."""
        points = np.isnan(self.with_comma).sum()
        commas = np.isnan(self.with_point).sum()
        return "" if points == commas else "point" if points > commas else "comma"

    def values(self, mark: str) -> Floats:
        """The numbers, with ambiguous cells read by `mark` and others the only way they can be."""
        first, second = self.with_point, self.with_comma
        if mark == "comma":
            first, second = second, first
        return np.where(np.isnan(first), second, first)


def read_numbers(
    cells: DistinctCells, unit: str = "", percent: Percent = "fraction", shorthand: bool = False
) -> Numbers:
    """Parse the cells. One in a unit other than `unit`, by default the usual one, is no number.

    `shorthand` is as in `Column`.
    """
    try:
        plain = as_floats(pc.if_else(pa.array(cells.filled), cells.distinct, None))
    except pa.ArrowInvalid:
        return _read_formatted(cells, unit, percent, shorthand)
    pointed = pc.match_substring(cells.distinct, ".").to_numpy(zero_copy_only=False)
    with_comma = np.where(pointed, np.nan, plain)
    if pointed.any():
        either = matching(cells.distinct, _EITHER_MARK)
        with_comma[either] = np.round(plain[either] * 1000)
    return Numbers(plain, with_comma)


def _read_formatted(cells: DistinctCells, unit: str, percent: Percent, shorthand: bool) -> Numbers:
    strings = cells.distinct
    foreign = pc.invert(pc.string_is_ascii(strings))
    if foreign.true_count:
        mended = [text.translate(_LOOKALIKES) for text in strings.filter(foreign).to_pylist()]
        strings = pc.replace_with_mask(strings, foreign, pa.array(mended, strings.type))

    # Splitting a cell into parts is slow, so it is done once for each shape, such as "($0)".
    middle = r"[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?" + _EXPONENT
    shaped = pc.replace_substring_regex(strings, middle, "0", max_replacements=1)
    shapes = shaped.dictionary_encode()
    shape_of = shapes.indices.to_numpy()
    parts = [_parts(shape) for shape in shapes.dictionary.to_pylist()]
    parts = [None if p and _is_label(p, shorthand) else p for p in parts]
    units, powers = zip(*(_unit_and_power(p, unit) if p else ("", 0) for p in parts), strict=True)
    uses: dict[str, float] = {}
    spelling: dict[str, str] = {}
    for name, count in zip(units, np.bincount(shape_of, cells.counts), strict=True):
        name = spelling.setdefault(currency_key(name), name)
        uses[name] = uses.get(name, 0) + count
    usual = max(filter(None, uses), key=uses.__getitem__, default="")
    rare = uses.get(usual, 0) < cells.counts[cells.filled].sum() / 2
    # Among plain numbers, "3 million" is a stray cell, while "$3" is 3.
    if not unit and not (rare and re.fullmatch(_SPACED_UNIT, " " + usual)):
        unit = usual
    signs = np.array(
        [
            _sign(p) if p and _unit_key(u) in ("", _unit_key(unit)) else np.nan
            for p, u in zip(parts, units, strict=True)
        ]
    )[shape_of]
    signs[~cells.filled] = np.nan
    # An accountant writes zero as "$-".
    wordy = [{"0": np.nan, "-": 0.0}.get(p["digits"], np.inf) if p else np.nan for p in parts]
    special = np.array(wordy)[shape_of]

    digits = strings
    if any(p and p[0] not in ("0", "-") for p in parts):
        around = r"^(?:[^0-9]*[a-z]\.)?[^0-9.,]*|(?: *[^0-9.,' eE+-].*|[^0-9]*)$"
        digits = pc.replace_substring_regex(strings, around, "")

    bare = (np.array(units) == "")[shape_of]
    hundredths = ~bare & (unit == "%" and percent == "fraction")
    shifts = np.array(powers)[shape_of] - 2 * hundredths

    def read(pattern: str, clean: Callable[[pa.Array], pa.Array]) -> Floats:
        valid = pc.if_else(pc.match_substring_regex(digits, pattern), digits, None)
        return signs * np.where(np.isnan(special), _parsed(clean(valid), shifts), special)

    return Numbers(
        read(_WITH_POINT, lambda text: _without(text, ",' ")),
        read(_WITH_COMMA, lambda text: pc.replace_substring(_without(text, ".' "), ",", ".")),
        unit,
        bare & ~np.isnan(signs) if unit else None,
    )


def _is_label(parts: re.Match[str], shorthand: bool) -> bool:
    """Whether the letter in a cell such as 221B is neither a unit nor shorthand."""
    after = parts["after"]
    if parts["before"] or re.fullmatch(_JOINED_UNIT, after) or not re.fullmatch(_SHORTHAND, after):
        return False
    return not (shorthand and after in _BARE_SHORTHAND)


def _unit_and_power(parts: re.Match[str], known: str) -> tuple[str, int]:
    """A cell's unit, and the power of ten that its shorthand stands for."""
    before, after = parts["before"], parts["after"]
    whole = (before + after).strip()
    if known and _unit_key(whole) == _unit_key(known):
        return whole, 0  # An earlier file's unit may be "$ million" itself.
    if after in _BARE_SHORTHAND and not before:
        return "", _POWERS[after.lower()]
    money = re.fullmatch(f" ?({_SHORTHAND})?? ?({CURRENCY})?", after)
    if not money or not (before or money[2]):
        return whole, 0
    # In "$5 CAD" the code says which dollar it is.
    same = not money[2] or currency_key(money[2]) == currency_key(before)
    return before if same else money[2], _POWERS.get((money[1] or "").lower(), 0)


def _parsed(digits: pa.Array, shifts: Ints) -> Floats:
    """Digits as numbers, with the point moved `shifts` places to the right."""
    if not shifts.any():
        return as_floats(digits)
    # The point is moved in the text, since 12.3 / 100 is not the 0.123 that a workbook holds.
    in_text = ~matching(digits.fill_null(""), "[eE]")
    powers = pa.array(shifts).cast(digits.type)
    moved = pc.if_else(in_text, pc.binary_join_element_wise(digits, powers, "e"), digits)
    return as_floats(moved) / 10.0 ** np.where(in_text, 0, -shifts)


def shorthand_exponents(shapes: list[str], unit: str) -> dict[str, str]:
    """The shorthand in shapes such as "$0K", each with the exponent that says the same."""
    found = {}
    for parts in filter(None, map(_parts, shapes)):
        if power := _unit_and_power(parts, unit)[1]:
            found[re.findall(_SHORTHAND, parts["after"])[0]] = f"e{power}"
    return found


def _unit_key(unit: str) -> str:
    """The key that "year" and "Years" share. A milliwatt stays apart from a megawatt."""
    if is_currency(unit):
        unit = currency_key(unit)
    if re.fullmatch("M(W|Wh|V|J|Pa|Hz)", unit):
        return unit
    return unit.casefold().removesuffix("s") if len(unit) > 2 else unit.casefold()


def _sign(parts: re.Match[str]) -> float:
    marks = parts["open"] + parts["sign"].strip("+") + parts["inner"] + parts["close"]
    return {"": 1.0, "-": -1.0, "()": -1.0}.get(marks, np.nan)


def _without(strings: pa.Array, characters: str) -> pa.Array:
    for character in characters:
        strings = pc.replace_substring(strings, character, "")
    return strings

"""Parses numbers as people write them: 1,234.5, 1.234,5, ($12), 45% and 3 kg."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Floats
from explorer.schema import Percent
from explorer.tables.cells.distinct import DistinctCells, as_floats, matching

# Every pattern here is valid both for Python's `re` and for Arrow's RE2.
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[£€¥₹₩₽₺₪₫฿₱₦₴¢]|Rs\.?|Rp|kr\.?|zł|Kč"
    r"|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|BRL|MXN|SEK|NOK|DKK|PLN|ZAR)"
)
_JOINED_UNIT = r"%|‰|°[CF]?|[kmµμ]?g|[kcmµμn]?m[²³23]?|[md]?[lL]|m?s|h|min|lbs?|oz|ft|in|cc|[kMGT]B"
_SPACED_UNIT = r" [A-Za-zµμ°][A-Za-zµμ°/²³.]{0,11}"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_PARTS = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>[-(]?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?{_EXPONENT}|-|(?i:inf|infinity)|∞)"
    rf"(?P<after> ?(?:{_CURRENCY}|{_JOINED_UNIT})|{_SPACED_UNIT}|)(?P<close>[-)]?)$"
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
_CODE = r"^(?:0[0-9]+|[0-9]{17,})$"
"""Leading zeros, or more digits than a float64 keeps."""

_parts = re.compile(_PARTS).match
_readable = re.compile(f"{_WITH_POINT}|{_WITH_COMMA}|^[-iI∞]").match


def is_number(text: str) -> bool:
    parts = _parts(text if text.isascii() else text.translate(_LOOKALIKES))
    return bool(parts and text != "-" and _readable(parts["digits"]))


def are_codes(cells: DistinctCells) -> bool:
    """Whether the column holds strings of digits that name things, such as 01234."""
    if not all(map(str.isalnum, cells.sample)):
        return False
    codes = matching(cells.distinct, _CODE)
    if not codes.any():
        return False
    # One "07" typed among 5, 12 and 130 is a slip: codes are padded to one width.
    lengths = pc.utf8_length(cells.distinct).to_numpy()[cells.filled]
    same_width = cells.counts[cells.filled][lengths == lengths[codes[cells.filled]].max()].sum()
    total = cells.counts[cells.filled].sum()
    slip = cells.counts[codes].sum() <= 0.02 * total and same_width < 0.9 * total
    return bool(lengths.max() > 16 or not slip)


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


def read_numbers(cells: DistinctCells, unit: str = "", percent: Percent = "fraction") -> Numbers:
    """Parse the cells. One in a unit other than `unit`, by default the usual one, is no number."""
    try:
        plain = as_floats(pc.if_else(pa.array(cells.filled), cells.distinct, None))
    except pa.ArrowInvalid:
        return _read_formatted(cells, unit, percent)
    pointed = pc.match_substring(cells.distinct, ".").to_numpy(zero_copy_only=False)
    with_comma = np.where(pointed, np.nan, plain)
    if pointed.any():
        either = matching(cells.distinct, _EITHER_MARK)
        with_comma[either] = np.round(plain[either] * 1000)
    return Numbers(plain, with_comma)


def _read_formatted(cells: DistinctCells, unit: str, percent: Percent) -> Numbers:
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
    units = [(p["before"] + p["after"]).strip() if p else "" for p in parts]
    uses: dict[str, float] = {}
    for name, count in zip(units, np.bincount(shape_of, cells.counts), strict=True):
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

    def read(pattern: str, clean: Callable[[pa.Array], pa.Array]) -> Floats:
        valid = pc.if_else(pc.match_substring_regex(digits, pattern), digits, None)
        return signs * np.where(np.isnan(special), _parsed(clean(valid), hundredths), special)

    return Numbers(
        read(_WITH_POINT, lambda text: _without(text, ",' ")),
        read(_WITH_COMMA, lambda text: pc.replace_substring(_without(text, ".' "), ",", ".")),
        unit,
        bare & ~np.isnan(signs) if unit else None,
    )


def _parsed(digits: pa.Array, hundredths: Bools) -> Floats:
    """Digits as numbers, with the point moved two places left in the `hundredths`."""
    if not hundredths.any():
        return as_floats(digits)
    # The point is moved in the text, since 12.3 / 100 is not the 0.123 that a workbook holds.
    in_text = hundredths & ~matching(digits.fill_null(""), "[eE]")
    moved = pc.if_else(in_text, pc.binary_join_element_wise(digits, "e-2", ""), digits)
    return as_floats(moved) / np.where(hundredths & ~in_text, 100, 1)


def _unit_key(unit: str) -> str:
    """The key that "year" and "Years" share. A milliwatt stays apart from a megawatt."""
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

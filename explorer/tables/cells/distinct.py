"""Cells as text: a column's distinct cells, their tidying, and the markers of a missing value."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Floats, Ints

MISSING = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "\\N"}
    | {"NaN", "nan", "NAN", "NaT", "NULL", "null", "Null", "(null)", "(blank)"}
    | {"#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
"""Missing in any column, unless it is one of the column's levels (the country code NA)."""
NO_VALUE = MISSING | {"None", "none", "NONE", "nil", "-", "--", "---", "–", "—", ".", "..", "…"}
NO_VALUE |= {":", "..."}  # As Eurostat and the United Nations write it.
"""Missing among numbers or dates. Among categories, the additions are real levels."""

PADDING = " \t\r\n\0\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
SAMPLE_SIZE = 200
SHARED_TEXT = pa.dictionary(pa.int32(), pa.large_string())
"""Plain text whose repeats are stored once. Any other dictionary is a declared category."""
_EARLY_ROWS = 50_000


def tidy(text: str) -> str:
    """A name or a level as it is shown: on one line, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).strip(PADDING).split())


def level_key(text: str, keep_case: bool = False) -> str:
    """The key that variants of a level share: "Yes", "YES " and "yes.", or 1 and 1.0."""
    key = unicodedata.normalize("NFKC", tidy(text))
    if "." in key:
        if whole := re.fullmatch(r"(-?[0-9]+)\.0+", key):
            key = whole[1]
        elif re.fullmatch(r"\w\.", key[-2:]):
            key = key[:-1]
    return key if keep_case else key.casefold()


def matching(strings: pa.Array, pattern: str) -> Bools:
    return pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)


def is_in(strings: pa.Array, words: frozenset[str]) -> Bools:
    return pc.is_in(strings, pa.array(list(words), strings.type)).to_numpy(zero_copy_only=False)


def as_floats(values: pa.Array | pa.ChunkedArray) -> Floats:
    """Nulls become NaN. Raises `pa.ArrowInvalid` for text that is not a plain number."""
    return values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def plain_floats(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The cells as float64, if each is a plain number or one of `NO_VALUE`."""
    absent = pc.is_in(text, pa.array(list(NO_VALUE)))
    try:
        return (pc.if_else(absent, None, text) if pc.any(absent).as_py() else text).cast("float64")
    except pa.ArrowInvalid:
        return None


def as_seconds(durations: pa.ChunkedArray) -> Floats:
    ticks_a_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[durations.type.unit]
    return as_floats(durations.cast(pa.int64())) / ticks_a_second


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells of any type as text, with "" for a null."""
    if pa.types.is_timestamp(cells.type):
        stamps = cells.cast(pa.string())
        cells = pc.replace_substring_regex(stamps, r"( 00:00:00)?(\.0+)?$", "")
    elif pa.types.is_duration(cells.type):
        cells = pa.chunked_array([pa.array(as_seconds(cells), from_pandas=True)])
    text = cells if pa.types.is_string(cells.type) else cells.cast(pa.string())
    return text.fill_null("") if text.null_count else text


def is_text(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_string(cells.type) or cells.type == SHARED_TEXT


def _encoded(cells: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct cells as they first appear, and each row's place among them."""
    pieces = cells.dictionary_encode().chunks
    distinct = pieces[-1].dictionary  # The pieces share it.
    return distinct, _narrowed([piece.indices for piece in pieces], len(distinct))


def _narrowed(indices: list[pa.Array], count: int) -> np.ndarray:
    """Places among `count` things as one array, in as few bytes as hold them."""
    pieces = [piece.to_numpy() for piece in indices]
    return np.concatenate(pieces, dtype=np.min_scalar_type(count), casting="unsafe")


@dataclass(frozen=True, eq=False)
class DistinctCells:
    """A column of text as its distinct cells, so that each is looked at only once."""

    whole: pa.ChunkedArray
    written: pa.Array
    """The distinct cells, with any padding."""
    positions: np.ndarray
    """For each row, its place in `written` and `distinct`."""

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> "DistinctCells":
        if pa.types.is_dictionary(cells.type):
            return cls._of_dictionary(cells)
        return cls(cells, *_encoded(as_text(cells)))

    @classmethod
    def _of_dictionary(cls, cells: pa.ChunkedArray) -> "DistinctCells":
        """Build from a dictionary column, without a copy of the text for each row."""
        pieces = cells.unify_dictionaries().chunks
        texts = pieces[0].dictionary.cast(pa.string())
        indices = pa.chunked_array([piece.indices for piece in pieces])
        if indices.null_count:
            indices = indices.cast(pa.int32()).fill_null(len(texts))
            texts = pa.concat_arrays([texts, pa.array([""])])
        # The first rows often show that every entry is used, and listed as it first appears.
        if np.array_equal(indices[:_EARLY_ROWS].unique(), np.arange(len(texts))):
            return cls(cells, texts, _narrowed(indices.chunks, len(texts)))
        used, positions = _encoded(indices)
        return cls(cells, texts.take(used), positions)

    @cached_property
    def distinct(self) -> pa.Array:
        """The distinct cells without their padding, so two entries can be equal."""
        return pc.utf8_trim(self.written, PADDING)

    @cached_property
    def counts(self) -> Ints:
        counts = np.zeros(len(self.written), dtype=np.int64)
        np.add.at(counts, self.positions, 1)  # `bincount` would first widen all the positions.
        return counts

    @cached_property
    def filled(self) -> Bools:
        """Which distinct cells would be a value, or a stray word, in a column of numbers."""
        return ~is_in(self.distinct, NO_VALUE)

    @cached_property
    def sample(self) -> list[str]:
        """Filled distinct cells from all over the column."""
        places = np.flatnonzero(self.filled)
        return self.distinct.take(places[:: len(places) // SAMPLE_SIZE + 1]).to_pylist()

    def example(self, chosen: Bools) -> tuple[str, int]:
        """The first of the chosen distinct cells, and its row, counting from 1."""
        row = int(chosen[self.positions].argmax())
        return self.distinct[int(self.positions[row])].as_py(), row + 1

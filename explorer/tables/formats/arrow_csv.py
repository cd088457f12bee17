"""Splitting delimited text into columns, quickly when every line has the same cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from explorer.arrays import Ints, common_values
from explorer.schema import ExplorerError, Notice
from explorer.tables.cells.distinct import NO_VALUE, SHARED_TEXT, as_text, plain_floats
from explorer.tables.layout.footer import TAIL_ROWS
from explorer.tables.layout.rows import COMMENT, Row, fit_to_width, without_doubled_tabs
from explorer.tables.layout.skipping import Skip
from explorer.tables.table import no_lines
from explorer.text import counted, quoted, shortened

_BLOCK_BYTES = 2**21
_COUNTED_BYTES = 2**18
_LINE_END = re.compile(rb"(?:\n|\r(?!\n))(?!\xef\xbb\xbf)")
"""Not before a byte-order mark, which Arrow would drop from the start of a block."""


class _LinesAreNotRowsError(Exception):
    """A block has a line break inside a cell, or line ends of two kinds."""


class Blocks(NamedTuple):
    """Text cut into runs of whole lines, which can be parsed side by side."""

    whole: memoryview
    parts: list[memoryview]
    starts: list[int]
    """How many lines come before each part, and last how many there are in all."""

    @classmethod
    def of(cls, text: memoryview, width: int) -> "Blocks":
        parts = list(_cut(text, _block_bytes(width)))
        ending = ord("\n" if b"\n" in bytes(text[:_COUNTED_BYTES]) else "\r")
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            counts = list((threads.map if parts[1:] else map)(partial(_count, ending), parts))
        if parts and text[-1] != ending:
            counts[-1] += 1
        return cls(text, parts, [0, *accumulate(counts)])

    @property
    def lines(self) -> int:
        return self.starts[-1]


def _block_bytes(width: int) -> int:
    """More for a wide table, since each column of each block has a fixed cost."""
    return _BLOCK_BYTES * (1 + width // 500)


def _count(byte: int, text: memoryview) -> int:
    view = np.frombuffer(text, dtype=np.uint8)
    starts = range(0, len(view), _COUNTED_BYTES)
    return int(sum(np.count_nonzero(view[i : i + _COUNTED_BYTES] == byte) for i in starts))


def _cut(text: memoryview, size: int) -> Iterator[memoryview]:
    """Runs of whole lines, each a little over `size` bytes."""
    while len(text):
        end = found.end() if (found := _LINE_END.search(text, size)) else len(text)
        yield text[:end]
        text = text[end:]


@dataclass
class ArrowCsvParser:
    """Arrow's parser, and the mending of lines that have too few or too many cells."""

    name: str
    separator: str
    width: int
    first_line: int
    quotes: bool
    decimal_sign: str = "."
    repetitive: set[int] = field(default_factory=set)
    """The columns of text to store as `SHARED_TEXT`, if the body is parsed by blocks."""
    short: list[int] = field(default_factory=list)
    long: list[tuple[int, Row]] = field(default_factory=list)
    doubled: list[int] = field(default_factory=list)
    comments: list[int] = field(default_factory=list)
    starts: Ints = field(default_factory=no_lines)
    """The line on which each row starts."""

    def parse(self, body: Blocks, numbers: set[int]) -> list[pa.ChunkedArray]:
        """Split the body into columns, with a row for every line, whether or not it fits."""
        if not body.lines:
            return []
        cells = self._split(body, numbers)
        for j in numbers:
            cells[j] = self._converted(cells[j])
        self.starts = np.arange(self.first_line, self.first_line + len(cells[0]))
        if self.quotes and len(cells[0]) < body.lines:
            self._check_quotes(cells, body.whole)
            for column in cells:
                if pa.types.is_string(column.type):
                    breaks = pc.count_substring_regex(column, r"\r\n?|\n").to_numpy()
                    self.starts[1:] += np.cumsum(breaks[:-1])
        return cells

    def check_long_lines(self, rows: int) -> None:
        """Raise if over 1% of the table's `rows` have too many cells."""
        if sum(place < rows for place, _ in self.long) > rows / 100:
            raise ExplorerError(f"In {self.name}, {self._too_many()} Then try again.")

    def _converted(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        """A column as numbers if it can be: a stray word elsewhere has all parsed as text."""
        if not pa.types.is_string(cells.type):
            return cells
        text = cells
        if self.decimal_sign == ",":
            text = pc.if_else(pc.is_in(cells, pa.array(list(NO_VALUE))), None, cells)
            if pc.any(pc.match_substring(text, ".")).as_py():
                return cells
            text = pc.replace_substring(text, ",", ".")
        return cells if (floats := plain_floats(text)) is None else floats

    def _check_quotes(self, cells: list[pa.ChunkedArray], body: memoryview) -> None:
        """Raise if a quote is left open, and so has swallowed the rows below it."""
        last = cells[-1][-1].as_py() if len(cells[-1]) else None
        if isinstance(last, str) and re.search(r"[\r\n]", last) and bytes(body).count(b'"') % 2:
            raise self._unclosed(len(cells[-1]) - 1)
        if not (2 if self.separator == "\t" else 4) <= self.width <= 200:
            return  # A line of an address could pass for a narrow row, and RE2 refuses a wide one.
        mark = re.escape(self.separator)
        cell = rf"[^{mark}\r\n]*"
        # Two lines in a row with just the table's number of cells are no coincidence.
        two_rows = rf"[\r\n](?:{cell}(?:{mark}{cell}){{{self.width - 1}}}[\r\n]+){{2}}"
        for column in cells:
            if pa.types.is_string(column.type):
                place = pc.index(pc.match_substring_regex(column, two_rows), True).as_py()
                if place >= 0:
                    raise self._unclosed(place)

    def _split(self, body: Blocks, numbers: set[int]) -> list[pa.ChunkedArray]:
        for columns in (numbers, set()) if numbers else (numbers,):
            try:
                return self._by_blocks(body, columns) or self._arrow(body.whole, columns).columns
            except pa.ArrowInvalid as error:
                if "conversion error" not in str(error):
                    break
        misfits: list[tuple[int, str]] = []

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            misfits.append((row.number - 1, row.text))
            return "skip"

        try:
            table = self._arrow(body.whole, set(), set_aside)
        except pa.ArrowInvalid as error:
            raise ExplorerError(
                f"{self.name} cannot be split into rows. Look for a quote mark that is never "
                f"closed, or save it again as CSV. ({shortened(str(error), 100)})"
            ) from None
        return self._put_back(table, misfits).columns if misfits else table.columns

    def _by_blocks(self, body: Blocks, numbers: set[int]) -> list[pa.ChunkedArray] | None:
        """The columns of a long body, unless a line break in quotes makes lines and rows differ.

        Each block's numbers go straight to their final place, and its memory serves the next.
        """
        if len(body.parts) < 2:
            return None
        floats, texts = sorted(numbers), [j for j in range(self.width) if j not in numbers]
        markers = {""}  # Arrow indexes them for each column of each block, so the rest wait.

        values = np.empty((body.lines, len(floats)), order="F")

        def parse(block: memoryview, start: int, stop: int) -> pa.Table:
            try:
                table = self._arrow(block, numbers, alone=True, markers=markers.copy())
            except pa.ArrowInvalid:
                markers.update(NO_VALUE)
                table = self._arrow(block, numbers, alone=True)
            part = table.select(texts)
            ends_in_quotes = texts and part[-1][-1].as_py().endswith(("\r", "\n"))
            if ends_in_quotes or len(table) != stop - start:
                raise _LinesAreNotRowsError
            if floats:
                (batch,) = table.select(floats).to_batches()
                values[start:stop] = batch.to_tensor(True, row_major=False).to_numpy()
            return part

        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            try:
                parts = list(threads.map(parse, body.parts, body.starts, body.starts[1:]))
            except _LinesAreNotRowsError:
                return None
            except pa.ArrowInvalid:
                if self.quotes:  # The cut may have fallen inside a cell.
                    return None
                raise
        cells = dict(zip(texts, pa.concat_tables(parts).columns, strict=True))
        for j in self.repetitive:
            if sum(len(chunk.dictionary) for chunk in cells[j].chunks) > body.lines / 2:
                cells[j] = as_text(cells[j])  # Only its first rows repeat.
        for j, column in zip(floats, values.T, strict=True):
            gaps = bool(np.isnan(column.min()))
            cells[j] = pa.chunked_array([pa.array(column, from_pandas=gaps)])
        return [cells[j] for j in range(self.width)]

    def _arrow(
        self,
        body: memoryview,
        numbers: set[int],
        on_misfit: object = None,
        alone: bool = False,
        markers: Iterable[str] = NO_VALUE,
    ) -> pa.Table:
        """Parse the body. One that is `alone` is a single block, and gets no threads."""
        names = [str(j) for j in range(self.width)]
        # Arrow numbers the rows only when it works on one thread.
        reading = arrow_csv.ReadOptions(
            column_names=names,
            use_threads=not alone and on_misfit is None and len(body) > _BLOCK_BYTES,
            block_size=len(body) + 1 if alone else 2 * _block_bytes(self.width),
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.separator,
            quote_char='"' if self.quotes else False,
            newlines_in_values=self.quotes and not alone,
            ignore_empty_lines=False,
            invalid_row_handler=on_misfit,
        )
        types = {n: pa.float64() if j in numbers else pa.string() for j, n in enumerate(names)}
        if alone:
            types |= {names[j]: SHARED_TEXT for j in self.repetitive}
        converting = arrow_csv.ConvertOptions(
            column_types=types,
            null_values=list(markers),
            decimal_point=self.decimal_sign,
            check_utf8=False,
        )
        return arrow_csv.read_csv(pa.BufferReader(pa.py_buffer(body)), reading, parsing, converting)

    def _put_back(self, table: pa.Table, misfits: list[tuple[int, str]]) -> pa.Table:
        """Mend the lines that Arrow set aside, and insert them where they were."""
        rows = len(table) + len(misfits)
        mended: list[Row] = []
        for place, text in misfits:
            row = next(csv.reader([text], delimiter=self.separator), [])
            near_end = place >= rows - TAIL_ROWS
            if text.count('"') % 2 and re.search(r"[\r\n]", text):
                raise self._unclosed(place)
            if len(row) == 1 and row[0].count(self.separator) >= self.width - 1 and text[0] == '"':
                # A whole line in quotes.
                row = next(csv.reader(row[0].splitlines(), delimiter=self.separator), [])
            if self.separator == "\t" and (closed := without_doubled_tabs(row, self.width)) != row:
                row = list(closed)
                self.doubled.append(place)
            if row and COMMENT.match(row[0]) and len(row) != self.width:
                self.comments.append(place)
            elif not any(cell.strip() for cell in row[self.width :]):
                if len(row) < self.width and text.strip():
                    self.short.append(place)
            elif near_end and re.match(r"\*|\w+: ", text):
                row = [text]
            else:
                self.long.append((place, row))
            mended.append(fit_to_width(row, self.width, self.separator))
        places = [place for place, _ in misfits]
        extra = pa.table(list(zip(*mended, strict=True)), schema=table.schema)
        fitting = np.delete(np.arange(rows), places)
        order = np.argsort(np.r_[fitting, places], kind="stable")
        whole = pa.concat_tables([table, extra])
        return whole if (np.diff(order) == 1).all() else whole.take(order)

    def misfits(self) -> list[Skip]:
        """The parsed lines that are not data: comments, and those with too many cells."""
        found = [Skip("comment line", "", self.starts[self.comments])]
        if self.long:
            lines, why = self.starts[[place for place, _ in self.long]], self._too_many()
            found.append(Skip("line", " with too many cells", lines, warning=f"In the file, {why}"))
        return found

    def notices(self, kept: Ints) -> list[Notice]:
        notices = []
        for places, fault, cure in (
            (self.short, f"fewer than {self.width} cells", "The last cells are treated as missing"),
            (self.doubled, "tabs doubled", "Each run of tabs there is read as one"),
        ):
            if places and len(lines := common_values(self.starts[places], kept)):
                count = counted(len(lines), "line has", "lines have")
                text = f"{count} {fault}, first line {lines[0]:,}. {cure}."
                notices.append(Notice(text, warning=places is self.short, topic="short"))
        return notices

    def _too_many(self) -> str:
        place, row = self.long[0]
        return (
            f"line {self.starts[place]:,} has {len(row)} cells where the table has "
            f"{self.width}: {quoted(self.separator.join(row))}. Put quotes around any value "
            "that contains the separator."
        )

    def _unclosed(self, place: int) -> ExplorerError:
        return ExplorerError(
            f"In {self.name}, a quote mark on line {self.first_line + place:,} is never closed. "
            "Close it or remove it."
        )

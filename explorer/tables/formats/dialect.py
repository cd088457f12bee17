"""Detects the separator and the quote mark of delimited text, and splits lines by them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from explorer.tables.cells.dates import is_date
from explorer.tables.cells.numbers import is_number
from explorer.tables.layout.rows import is_value

SEPARATORS = ",;\t|"
ONE_COLUMN = "\t"
"""The separator for a file that has none: the least likely to stand inside a cell."""
SPACES = " "
GAPS = "  "
"""Two spaces or more, between values that may hold single ones."""

_QUOTED = re.compile(r'"(?<![^,;|\s]")(?:[^"]|"")*+"(?![^,;|\s])')
_COMMENT_STARTS = ("# ", "% ", "```")
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 20_000

csv.field_size_limit(2**31 - 1)


def split(lines: Iterable[str], separator: str, quote: str = '"') -> Iterator[list[str]]:
    """Split lines with Python's reader: slower than Arrow, but it takes spaces before a quote."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif separator == GAPS:
        lines, separator = (re.sub(r"\s\s+", "\t", line.strip()) + "\n" for line in lines), "\t"
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=separator != "\t"
    )


def as_plain_csv(text: bytes | memoryview, separator: str, quote: str = '"') -> bytes:
    """Rewrite the rows with commas and double quotes, which Arrow can parse."""
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
    result = io.BytesIO()
    written = io.TextIOWrapper(result, encoding="utf-8", newline="")
    csv.writer(written).writerows(split(lines, separator, quote))
    written.detach()
    return result.getvalue()


def unquote_lines(data: bytes) -> bytes:
    """Remove the quotes that a spreadsheet puts round a CSV line that it took for one cell."""
    wrapped = rb'(?m)^"((?:[^"\r\n]|"")*+)"(?=\r?$)'
    lines = data[:_SAMPLE_CHARACTERS].splitlines()[:5]
    if len(lines) > 1 and all(re.fullmatch(wrapped, line) and b"," in line for line in lines):
        return re.sub(wrapped, lambda line: line[1].replace(b'""', b'"'), data)
    return data


def unescape_quotes(data: bytes) -> bytes:
    r"""Double the quotes that R and databases escape, as in "12\" pan". "C:\dir\" stays a path."""
    # One byte is found many times faster than two.
    if b"\\" not in data or (first := data.find(b'\\"')) < 0:
        return data

    def doubled(text: bytes) -> bytes:
        return re.sub(rb'\\(["\\])', lambda found: b'""' if found[1] == b'"' else found[1], text)

    def faults(text: bytes) -> int:
        return _QUOTED.sub("", text.decode(errors="replace")).count('"')

    start = data.rfind(b"\n", 0, first) + 1
    start = max(start, first - _SAMPLE_CHARACTERS)
    # The sample may start inside a cell of several lines.
    opening = b'"' * (data.count(b'"', 0, start) % 2)
    sample = opening + data[start : first + _SAMPLE_CHARACTERS]
    return doubled(data) if faults(doubled(sample)) < faults(sample) else data


def find_quote(lines: list[str]) -> str:
    """The quote mark: a single one if most lines use it, as those of Weka and SQL tools do."""
    lines = [line for line in lines if not line.startswith(_COMMENT_STARTS)][-_SAMPLE_LINES:]
    sample = "".join(lines)
    if '"' in sample or "'" not in sample:
        return '"'
    found = re.findall(r"(?:^|[,;\t| ])'[^'\n]*'(?=[,;\t| \r\n]|$)", sample, re.MULTILINE)
    return "'" if len(found) >= 0.8 * len(lines) else '"'


def find_separator(lines: list[str]) -> str:
    """The separator of a file that starts with `lines`; a tab if it has only one column."""
    if lines and (hint := re.fullmatch(r'"?sep=([^\w\s"])"?\s*', lines[0])) and hint[1].isascii():
        return hint[1]
    sample = _sample(lines)
    separator = _detect(sample)
    if separator == "," and "," not in sample[0] and all(is_number(x.strip()) for x in sample[1:]):
        return ONE_COLUMN  # Its commas are inside numbers.
    return _aligning_spaces(sample, separator) or separator


def _sample(lines: list[str]) -> list[str]:
    """A few whole rows from all over `lines`, without comments."""
    text = _QUOTED.sub(lambda cell: " ".join(cell[0].splitlines()), "".join(lines))
    text = text.replace("\0", "").replace("\r", "\n")
    lines = [line + "\n" for line in text.split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith(_COMMENT_STARTS)] or lines
    count = max(4, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS * len(lines) // (len("".join(lines)) + 1)))
    return lines[:: len(lines) // count + 1]


def _detect(sample: list[str]) -> str:
    """clevercsv's choice among the separators that split the most lines alike.

    Offered them all, it splits a column of lists such as 84|44|41, though the names have no pipe.
    """
    lines = {separator: _consistent_lines(sample, separator) for separator in SEPARATORS}
    most = max(lines.values())
    candidates = [s for s in SEPARATORS if lines[s] == most >= min(2, len(sample)) > 0]
    if len(candidates) < 2:  # Most files end here, and are spared a slow import.
        return candidates[0] if candidates else ONE_COLUMN

    import clevercsv

    text = "\n".join(line.rstrip("\r\n")[:1000] for line in sample)
    with suppress(clevercsv.Error):
        dialect = clevercsv.Detector().detect(text, delimiters=candidates)
        if dialect and dialect.delimiter in candidates:
            return str(dialect.delimiter)
    # A comma is the likeliest of them to stand inside a cell.
    return candidates[-1]


def _aligning_spaces(sample: list[str], rival: str) -> str | None:
    """`SPACES` or `GAPS` if they split the sample better than the separator `rival` does."""
    spaces = max(
        (GAPS, SPACES), key=lambda s: (_consistent_lines(sample, s), _count_values(sample, s))
    )
    lines, rival_lines = _consistent_lines(sample, spaces), _consistent_lines(sample, rival)
    if lines < max(rival_lines, 0.6 * len(sample), 1):
        return None
    splits_all = lines == len(sample) and rival_lines < len(sample) / 2
    return (
        spaces
        if splits_all or _count_values(sample, spaces) > _count_values(sample, rival)
        else None
    )


def _consistent_lines(lines: list[str], separator: str) -> int:
    """The most lines that the separator splits into the same number of cells."""
    widths = Counter(len(row) for row in split(lines, separator) if len(row) > 1)
    return max(widths.values(), default=0)


def _count_values(lines: list[str], separator: str) -> int:
    """How many numbers and dates the separator brings out. A date is worth its three parts."""
    cells = [cell.strip() for row in split(lines, separator) for cell in row[:100]]
    return sum(3 if is_date(c) else len(c.split()) for c in cells if is_value(c))

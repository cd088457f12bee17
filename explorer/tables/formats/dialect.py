"""From a file's bytes to UTF-8 text, and the separator that the text uses."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from explorer.schema import ExplorerError, Notice
from explorer.tables.cells.dates import is_date
from explorer.tables.cells.numbers import is_number
from explorer.text import quoted

SEPARATORS = ",;\t|"
SPACES = " "
GAPS = "  "
"""Two spaces or more, between values that may hold single ones."""

_QUOTED = re.compile(r'(?<![^,;|\s])"(?:[^"]|"")*+"(?![^,;|\s])')
_REMARKS = ("# ", "% ", "@", "```")
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 20_000

csv.field_size_limit(2**31 - 1)


def as_utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str, list[Notice]]:
    """The text as UTF-8, the encoding that it was in, and a notice if that is a guess."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff").encode(), encoding, []
        except LookupError:
            raise ExplorerError(
                f"{quoted(encoding)} is not a text encoding. Use a name such as utf-8 or cp1251."
            ) from None
        except UnicodeError as error:
            raise ExplorerError(
                f"{name} is not in the encoding {encoding} ({error}). Choose another, or none."
            ) from None
    if data.isascii():
        return data, "utf-8", []

    from bs4.dammit import UnicodeDammit

    # A table has too few words for a statistical guess, which often gets Western files wrong.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, found = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if found == "utf-8" and not decoded.contains_replacement_characters:
        return data.removeprefix(codecs.BOM_UTF8), found, []
    notices = []
    word = re.search(r"\w{0,20}[^\x00-\x7f]+\w{0,20}", text[: 2**16])
    if not found.startswith(("utf-16", "utf-32")):
        example = f", which gives text such as {quoted(word[0], 30)}" if word else ""
        advice = "If letters look wrong, choose another encoding."
        notices = [Notice(f"The file is read as {found}{example}. {advice}", topic="encoding")]
    return text.encode(), found, notices


def split(lines: Iterable[str], separator: str, quote: str = '"') -> Iterator[list[str]]:
    """The standard library's reader: slower than Arrow, but it takes spaces before a quote."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif separator == GAPS:
        lines, separator = (re.sub(r"\s\s+", "\t", line.strip()) + "\n" for line in lines), "\t"
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=separator != "\t"
    )


def rewritten(text: bytes | memoryview, separator: str, quote: str = '"') -> bytes:
    """The same rows as plain CSV."""
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
    result = io.BytesIO()
    written = io.TextIOWrapper(result, encoding="utf-8", newline="")
    csv.writer(written).writerows(split(lines, separator, quote))
    written.detach()
    return result.getvalue()


def unwrapped(data: bytes) -> bytes:
    """A spreadsheet that took each line of a CSV file for one cell saves it in quotes."""
    wrapped = rb'(?m)^"((?:[^"\r\n]|"")*+)"(?=\r?$)'
    lines = data[:_SAMPLE_CHARACTERS].splitlines()[:5]
    if len(lines) > 1 and all(re.fullmatch(wrapped, line) and b"," in line for line in lines):
        return re.sub(wrapped, lambda line: line[1].replace(b'""', b'"'), data)
    return data


def find_quote(lines: list[str]) -> str:
    """Weka and SQL tools put values in single quotes."""
    lines = [line for line in lines if not line.startswith(_REMARKS)][-_SAMPLE_LINES:]
    sample = "".join(lines)
    found = re.findall(r"(?:^|[,;\t| ])'[^'\n]*'(?=[,;\t| \r\n]|$)", sample, re.MULTILINE)
    return "'" if '"' not in sample and len(found) >= 0.8 * len(lines) > 0 else '"'


def find_separator(lines: list[str]) -> str:
    """The separator of a file that starts with `lines`; a tab if it has only one column."""
    if lines and (told := re.fullmatch(r'"?sep=([^\w\s"])"?\s*', lines[0])) and told[1].isascii():
        return told[1]
    # A sample of lines must not cut through a quoted cell that spans several.
    text = _QUOTED.sub(lambda cell: " ".join(cell[0].splitlines()), "".join(lines))
    lines = [line + "\n" for line in re.split(r"[\r\n]+", text.replace("\0", "")) if line.strip()]
    lines = [line for line in lines if not line.startswith(_REMARKS)] or lines
    count = max(4, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS * len(lines) // (len("".join(lines)) + 1)))
    sample = lines[:: len(lines) // count + 1]
    steady = {mark: _steady_lines(sample, mark) for mark in SEPARATORS}
    steadiest = max(steady.values())
    common = [mark for mark in SEPARATORS if steady[mark] == steadiest >= min(2, len(sample)) > 0]
    best = _choose(sample, common) if len(common) > 1 else next(iter(common), "")

    if best == "," and "," not in sample[0] and all(is_number(x.strip()) for x in sample[1:]):
        return "\t"
    blank = max((GAPS, SPACES), key=lambda m: (_steady_lines(sample, m), _values(sample, m)))
    spaced = _steady_lines(sample, blank)
    if spaced >= max(steadiest, 0.6 * len(sample), 1):
        gains = _values(sample, blank) > _values(sample, best or "\t")
        if gains or (spaced == len(sample) and steadiest < len(sample) / 2):
            return blank
    return best or "\t"


def _choose(sample: list[str], candidates: list[str]) -> str:
    import clevercsv

    text = "\n".join(line.rstrip("\r\n")[:1000] for line in sample)
    try:
        dialect = clevercsv.Detector().detect(text, delimiters=candidates)
    except clevercsv.Error:
        dialect = None
    # A comma is the likeliest of them to stand inside a cell.
    return dialect.delimiter if dialect and dialect.delimiter in candidates else candidates[-1]


def _steady_lines(lines: list[str], separator: str) -> int:
    """The most lines that the separator splits into the same number of cells."""
    widths = Counter(len(row) for row in split(lines, separator) if len(row) > 1)
    return max(widths.values(), default=0)


def _values(lines: list[str], separator: str) -> int:
    """How many numbers and dates the separator brings out. A date is worth its three parts."""
    cells = [cell.strip() for row in split(lines, separator) for cell in row[:100]]
    return sum(3 * is_date(cell) or is_number(cell) * len(cell.split()) for cell in cells)

"""Finding the table among the lines of a file or the rows of a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from explorer.schema import ExplorerError
from explorer.tables.cells.dates import is_date
from explorer.tables.cells.distinct import NO_VALUE, PADDING, level_key
from explorer.tables.cells.numbers import is_number
from explorer.tables.table import name_key

Row = Sequence[str]

UNNAMED = re.compile(r"column \d+")
"""The name that a column gets when the file gives it none."""

HEAD_ROWS = 300
TAIL_ROWS = 40
_JUDGED_COLUMNS = 60
_JUDGED_ROWS = 40

COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$|[0-9A-Fa-f]+$)|//|%|```|@|\*+ ")
TOTAL_WORDS = (
    "(?:sub[- ]?|sous-)?(?:totals?|totale|totaal)|sum|average|mean|(?:zwischen)?summe|gesamt"
    "|итого|[合小][計计]"
)
_TOTAL = re.compile(rf"(?i)((grand|overall) )?({TOTAL_WORDS}):?")
_NOTE = re.compile(r":( |$)|^[*©†]|^\(.*\)$")
_DIGITS = re.compile("[0-9]+")
_RULE = re.compile(r":?[-=_][-=+_: ]*")
_NOT_A_UNIT = re.compile(r"(?i)unknown|missing|tb[acd]|pending|not .*")
_UNIT = re.compile(r"[(\[].*[)\]]|-")


@dataclass(frozen=True)
class Layout:
    header: int | None
    """The position of the row of names."""
    first: int
    """The position at which the data starts."""
    width: int


def is_value(text: str) -> bool:
    return is_number(text) or is_date(text)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def stripped(rows: Sequence[Row]) -> list[Row]:
    return [[cell.strip(PADDING) for cell in row] for row in rows]


def find_layout(
    name: str, rows: Sequence[Row], header: int | None = None, known: Collection[str] = ()
) -> Layout:
    """`header` is the user's choice of position, or -1 for none. `known` are names to expect."""
    rows = stripped(rows)
    used = [i for i, row in enumerate(rows) if filled(row)]
    if not used:
        raise ExplorerError(f"{name} is empty. Choose a file with rows of data.")
    if header is not None and header >= 0:
        used = [i for i in used if i > header] or [header]
    plain = [i for i in used if not _is_comment(rows[i])] or used
    body = _Body([rows[i] for i in plain])

    if header is None:
        header = _row_naming(rows, used, known)
    if header is None and len(used) == 1 and known and all(map(UNNAMED.fullmatch, known)):
        header = -1
    if header is None or header < 0:
        start = next((i for i in plain if not body.is_title(rows[i])), plain[0])
        if header is None:
            header = _guess_header(rows, [i for i in used if i >= start], body)
            if header is None and start and body.is_commented_header(rows[start - 1]):
                header = start - 1
        if header is None or header < 0:
            while start and body.is_sparse_data(rows[start - 1]):
                start -= 1
            return Layout(None, start, body.width)

    first = header + 1
    while first < min(len(rows) - 1, header + 3) and body.is_units(rows[first]):
        first += 1
    return Layout(header, first, body.width if first < len(rows) else len(rows[header]))


def count_footer(tail: Sequence[Row], head: Sequence[Row]) -> int:
    """How many of the last rows are blank, notes or totals. `head` holds the first data rows."""
    tail, rows = stripped(tail), [row for row in stripped(head) if filled(row)]
    if not rows:
        return 0
    body = _Body(rows, judged=rows[: max(1, len(rows) * 3 // 4)])
    end = len(tail)
    for i in reversed(range(1, len(tail))):
        row, above = tail[i], tail[:i]
        apart = not filled(tail[i - 1]) and len(tail) - i <= 10
        if filled(row) and not (body.is_note(row, above, apart) or body.is_total(row, above)):
            break
        end = i
    return len(tail) - end


class _Body:
    """What the rows of data are like: how wide, how full, and which columns hold values."""

    def __init__(self, rows: Sequence[Row], judged: Sequence[Row] = ()) -> None:
        # The later rows speak for the data, since titles and names come first.
        full = [row for row in rows if filled(row) > 1]
        full = full if len(full) >= 3 else list(rows)
        later = judged or full[min(len(full) // 2, 100) :]
        widths = Counter(map(len, full[min(len(full) // 4, 100) :]))
        self.width = max(widths, key=lambda width: (widths[width], width))
        later = [row for row in later if len(row) == self.width] or later
        self.fullness = median(map(filled, later))
        self.rows = rows
        self.columns = range(min(self.width, _JUDGED_COLUMNS))
        self.values = []
        for j in self.columns:
            cells = [row[j] for row in later[:_JUDGED_ROWS] if j < len(row)]
            cells = [cell for cell in cells if cell not in NO_VALUE]
            if cells and sum(map(is_value, cells)) > 0.6 * len(cells):
                self.values.append(j)

    def words_and_values(self, row: Row) -> tuple[int, int]:
        """What the row holds in the columns of numbers and dates."""
        cells = [row[j] for j in self.values if j < len(row) and row[j] not in NO_VALUE]
        values = sum(map(is_value, cells))
        return len(cells) - values, values

    def is_title(self, row: Row) -> bool:
        if len(row) == self.width == 2 and not row[0]:
            return False  # The names above an index and one column.
        if len(row) < self.width and filled(row) <= max(1, self.width - 2):
            return filled(row) < self.fullness
        return filled(row) <= self.fullness / 2

    def is_sparse_data(self, row: Row) -> bool:
        words, values = self.words_and_values(row)
        labelled = bool(row) and (row[0].endswith(":") or _is_comment(row))
        return len(row) == self.width and values > 0 and not words and not labelled

    def is_commented_header(self, row: Row) -> bool:
        return len(row) == filled(row) == self.width > 1 and not self.words_and_values(row)[1]

    def is_header(self, row: Row) -> bool:
        others = [other for other in self.rows if other != row] or self.rows[1:]
        if not others:
            return not any(map(is_value, row))
        repeated = new = 0
        for j in set(self.columns[: len(row)]) - set(self.values):
            seen = Counter(other[j].casefold() for other in others if j < len(other))
            if row[j] and row[j].casefold() in seen:
                repeated += 1
            elif row[j] and len(seen) <= len(others) / 4:
                new += 1
        words, values = self.words_and_values(row)
        if words:
            # Among names, numbers such as years come in order.
            numbers = [float(cell) for cell in row if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell)]
            ordered = numbers in (sorted(set(numbers)), sorted(set(numbers), reverse=True))
            return words >= values or (not repeated and (new > 0 or words > 1 or ordered))
        if values:
            if self._is_scale(row, least=1 if new >= 2 and not repeated else 2):
                return not any(map(self._is_scale, others[:3]))
            return not repeated and values >= (3 if new else 8) and self._is_axis(row, others)
        if any(len(cell) > 80 for cell in row) and repeated:
            return False
        return repeated < 2 or repeated < new

    def _is_scale(self, row: Row, least: int = 2) -> bool:
        """Names such as 2019, 2020, 2021 or 0, 1, 2."""
        cells = [row[j] for j in self.values if j < len(row) and row[j]]
        if not all(cell.isascii() and cell.isdigit() and len(cell) < 9 for cell in cells):
            return False
        numbers = [int(cell) for cell in cells]
        steps = {b - a for a, b in pairwise(numbers)}
        if len(numbers) >= least and all(1900 <= number <= 2100 for number in numbers):
            return len(steps) <= 1 and 0 not in steps
        return steps == {1} and len(numbers) >= (3 if numbers[0] == 0 else 5)

    def _is_axis(self, row: Row, others: Sequence[Row]) -> bool:
        """Names such as wavelengths: they rise, and are far from every value below them."""
        try:
            names, *below = (
                [float(line[j]) for j in self.values] for line in (row, *others[:_JUDGED_ROWS])
            )
        except (ValueError, IndexError):
            return False
        rising = all(a < b for a, b in pairwise(names))
        return rising and len(below) >= 3 and names[0] > 2 * max(map(max, below))

    def is_units(self, row: Row) -> bool:
        cells = [cell for cell in row if cell]
        if cells and all(map(_RULE.fullmatch, cells)):
            return True
        words, values = self.words_and_values(row)
        labels = [
            cell
            for j, cell in enumerate(row[:_JUDGED_COLUMNS])
            if cell and j not in self.values and not _UNIT.fullmatch(cell)
        ]
        if values or not words or any(map(_NOT_A_UNIT.fullmatch, cells)):
            return False
        if not labels or labels[0].lower().rstrip("s:") == "unit":
            return True
        spelled = {row[j] for j in self.values if j < len(row)}
        return words >= 3 and len(spelled) > 1

    def is_note(self, row: Row, above: Sequence[Row], apart: bool) -> bool:
        """Having few cells is not enough: it takes a sign that no record would have."""
        (place, text), *others = ((j, cell) for j, cell in enumerate(row) if cell)
        records = [other for other in above if filled(other) > self.fullness / 2]
        peers = [other[place] for other in records]
        if filled(row) > max(1, self.fullness / 2) or text in NO_VALUE or text in peers:
            return False
        if self.fullness < 2 or (place in self.values and is_value(text) and text[0] != "("):
            return text.startswith("```")
        if text.endswith(":"):
            return True
        if any(cell == other[j] for j, cell in others for other in records):
            return False
        if _DIGITS.search(text) and _code_shape(text) in map(_code_shape, peers):
            return False  # A record of which only the ID is known.
        if _is_remark(text):
            return not any(map(_is_remark, peers))
        words, lengths = len(text.split()), [len(peer.split()) for peer in peers] or [0]
        if place in self.values:
            return not (_NOT_A_UNIT.fullmatch(text) or (words == 1 and _DIGITS.search(text)))
        if others:
            return False
        # Names vary in length far more than the levels of a category do.
        are_names = len(set(peers)) > 0.8 * len(peers)
        if apart and not place:
            return not (are_names and min(lengths) <= words <= max(lengths))
        return words > (2 * max(lengths) + 3 if are_names else max(lengths) + 2)

    def is_total(self, row: Row, above: Sequence[Row]) -> bool:
        labels = [(j, cell) for j, cell in enumerate(row) if cell not in NO_VALUE]
        labels = [(j, cell) for j, cell in labels if not is_value(cell)]
        if len(labels) != 1 or not _TOTAL.fullmatch(labels[0][1]):
            return False
        place, label = labels[0]
        peers = [level_key(other[place]) for other in above]
        # "Average" is also a rating: a summary's label comes first and is unlike those above.
        is_rating = label.lower() in ("average", "mean") and len(set(peers)) < len(peers)
        if place not in self.values and (is_rating or any(row[:place])):
            return False
        return level_key(label) not in peers


def _is_remark(text: str) -> bool:
    return bool(_NOTE.search(text) or COMMENT.match(text))


def _code_shape(text: str) -> str:
    return _DIGITS.sub("0", text)


def _is_comment(row: Row) -> bool:
    """A first column may be called "#" or "% share", so a full row is not a comment."""
    if not COMMENT.match(row[0]):
        return False
    return row[0].startswith(("# ", "//", "```")) or filled(row) <= max(1, len(row) / 2)


def _row_naming(rows: Sequence[Row], used: list[int], known: Collection[str]) -> int | None:
    wanted = set(map(name_key, known))
    if not wanted:
        return None
    hits = {i: len(wanted.intersection(map(name_key, rows[i]))) for i in used[:30]}
    best = max(hits, key=hits.__getitem__)
    return best if 2 * hits[best] > len(wanted) else None


def _guess_header(rows: Sequence[Row], used: list[int], body: _Body) -> int | None:
    """`used` starts at the first row that is as full as a row of data."""

    def names(i: int) -> int:
        return len(set(rows[i]) - {""})

    best = used[0]
    for i in used[1:30]:
        words, values = body.words_and_values(rows[i])
        if body.is_title(rows[i]) or _is_comment(rows[i]):
            continue
        if values or not words or (body.is_units(rows[i]) and names(i) <= names(best)):
            # Lines such as "Rows: 150" above a narrow table pass for data.
            if rows[i][0].endswith(":") and i < 15:
                continue
            break
        set_apart = not filled(rows[i - 1]) or rows[best][0].endswith(":")
        misfit = len(rows[best]) != len(rows[i]) == body.width or not body.is_header(rows[best])
        if names(i) > names(best) or (words == len(body.values) and (set_apart or misfit)):
            best = i
    return best if body.is_header(rows[best]) else None

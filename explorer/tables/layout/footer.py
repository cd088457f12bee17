"""Finds the notes and the labelled totals below a table.

Skipping a record would lose data, so each rule asks for a sign that no record would have.
"""

import re
from collections.abc import Sequence

from explorer.tables.cells.distinct import NO_VALUE, level_key
from explorer.tables.layout.rows import (
    COMMENT,
    PLACEHOLDER,
    Row,
    count_filled,
    is_value,
    stripped,
)
from explorer.tables.layout.typical_row import TypicalRow

TAIL_ROWS = 40
"""The rows that `count_footer` needs: room for a long footer, and for records above it."""
TOTAL_WORDS = (
    "(?:sub[- ]?|sous-)?(?:totals?|totale|totaal)|sum|average|mean|(?:zwischen)?summe|gesamt"
    "|итого|[合小][計计]"
)

_MAX_ROWS_AFTER_GAP = 10
"""A blank line this near the end sets notes apart. Further up, it parts groups of records."""
_UNIQUE_SHARE = 0.8
"""A column with more than this share of distinct cells holds names, such as titles of films."""
_EXTRA_WORDS_FOR_LEVEL, _EXTRA_WORDS_FOR_NAME = 2, 3
"""A note is this much longer than any level of a category, or than twice the longest name."""

_TOTAL = re.compile(rf"(?i)((grand|overall) )?({TOTAL_WORDS}):?")
_NOTE_MARK = re.compile(r":( |$)|^[*©†]|^\(.*\)$")
"""As in "Source: census", "* estimated" and "(150 rows)"."""
_DIGITS = re.compile("[0-9]+")


def may_be_footer(last: Row) -> bool:
    """False for a last row that is over half full and has no label of a total."""
    (row,) = stripped([last])
    return count_filled(row) <= max(1, len(row) / 2) or any(map(_TOTAL.fullmatch, row))


def count_footer(tail: Sequence[Row], head: Sequence[Row]) -> int:
    """How many of the last rows are blank, notes or totals. `head` holds the first data rows."""
    tail, rows = stripped(tail), [row for row in stripped(head) if count_filled(row)]
    if not rows:
        return 0
    # In a short table, the last quarter of `head` may be the footer itself.
    typical = TypicalRow.of(rows, sample=rows[: max(1, len(rows) * 3 // 4)])
    end = len(tail)
    for i in reversed(range(1, len(tail))):
        row, above = tail[i], tail[:i]
        after_gap = not count_filled(above[-1]) and len(tail) - i <= _MAX_ROWS_AFTER_GAP
        if count_filled(row) and not (
            _is_note(row, above, typical, after_gap) or _is_total(row, above, typical)
        ):
            break
        end = i
    return len(tail) - end


def _is_note(row: Row, above: Sequence[Row], typical: TypicalRow, after_gap: bool) -> bool:
    """Whether the row is at most half full, and its first cell is unlike those above it."""
    (place, text), *others = ((j, cell) for j, cell in enumerate(row) if cell)
    half_full = typical.filled_cells / 2
    records = [other for other in above if count_filled(other) > half_full]
    peers = [record[place] for record in records]
    if count_filled(row) > max(1, half_full) or text in NO_VALUE or text in peers:
        return False
    among_values = place in typical.value_columns
    # In a table of one column any line may be a record, except the fence that ends a paste.
    if typical.filled_cells < 2 or (among_values and is_value(text) and text[0] != "("):
        return text.startswith("```")
    if text.endswith(":"):
        return True
    shares_a_cell = any(cell == record[j] for j, cell in others for record in records)
    if shares_a_cell or _is_id_like(text, peers):
        return False
    if _has_note_mark(text):
        return not any(map(_has_note_mark, peers))
    if among_values:
        return not _stands_for_value(text)
    return not others and _has_unusual_length(text, peers, after_gap and place == 0)


def _is_id_like(text: str, peers: Sequence[str]) -> bool:
    """Whether only its digits differ from a cell above: "A-17" below "A-16" is a bare record."""
    return bool(_DIGITS.search(text)) and _DIGITS.sub("0", text) in (
        _DIGITS.sub("0", peer) for peer in peers
    )


def _has_note_mark(text: str) -> bool:
    return bool(_NOTE_MARK.search(text) or COMMENT.match(text))


def _stands_for_value(text: str) -> bool:
    """Whether a record might have this in place of a number, as it might "pending" or "<5"."""
    return bool(PLACEHOLDER.fullmatch(text) or (len(text.split()) == 1 and _DIGITS.search(text)))


def _has_unusual_length(text: str, peers: Sequence[str], set_apart: bool) -> bool:
    """Whether a lone cell has too many words for its column: a sentence below Ann and Bo.

    One that is `set_apart` by a blank line is a note unless it could be one more name.
    """
    words, lengths = len(text.split()), [len(peer.split()) for peer in peers] or [0]
    are_names = len(set(peers)) > _UNIQUE_SHARE * len(peers)
    if set_apart:
        return not (are_names and min(lengths) <= words <= max(lengths))
    if are_names:
        return words > 2 * max(lengths) + _EXTRA_WORDS_FOR_NAME
    return words > max(lengths) + _EXTRA_WORDS_FOR_LEVEL


def _is_total(row: Row, above: Sequence[Row], typical: TypicalRow) -> bool:
    """Whether the row's only word is a label such as "Grand total", and is new to its column."""
    labels = [(j, cell) for j, cell in enumerate(row) if cell not in NO_VALUE]
    labels = [(j, cell) for j, cell in labels if not is_value(cell)]
    if len(labels) != 1 or not _TOTAL.fullmatch(labels[0][1]):
        return False
    place, label = labels[0]
    peers = [level_key(other[place]) for other in above]
    # "Average" is also a rating: a summary's label comes first and is unlike those above.
    is_rating = label.lower() in ("average", "mean") and len(set(peers)) < len(peers)
    if place not in typical.value_columns and (is_rating or any(row[:place])):
        return False
    return level_key(label) not in peers

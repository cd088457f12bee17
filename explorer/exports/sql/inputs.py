"""How a query reads each column: the conversion that the training file needed, and its check."""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from explorer.clock import in_minutes
from explorer.exports.loaded_forms import loaded_forms
from explorer.exports.sql.dialects import Dialect, identifier, in_list, string_literal
from explorer.schema import Column
from explorer.tables.cells.date_layouts import FIELDS
from explorer.tables.cells.distinct import MISSING, level_key
from explorer.tables.cells.notation import COUNTS
from explorer.tables.cells.periods import MONTHS

_AS_STORED = {
    "nan": ("NaN", "nan"),
    "inf": ("inf", "Inf", "Infinity"),
    "-inf": ("-inf", "-Inf", "-Infinity"),
}
_DIGITS = "0123456789"
_DAYS_SINCE_MARCH = "306337000031061092122153184214245275"
"""Three digits for each month. A year that starts in March has its leap day last."""


@dataclass(frozen=True)
class Case:
    """A CASE that is laid out one branch a line."""

    branches: list[tuple[str, str]]
    otherwise: str


@dataclass
class Input:
    """One column on its way to the tree."""

    column: Column
    dialect: Dialect
    stem: str
    """What the names of its added columns start with."""
    steps: list[tuple[str, Case]] = field(default_factory=list)
    """Added columns by name. Each may use those before it."""
    value: str = ""
    """What the tree compares."""
    unreadable: list[str] = field(default_factory=list)
    """Tests for a cell that must stop the query."""
    excused: str = ""
    """A test for a cell to which those do not apply."""
    needs_number: bool = False
    """Whether the column is compared as it is, so that it cannot be of a text type."""
    in_seconds: bool = False
    """Whether a date's value is seconds since 1970, rather than ISO text."""
    forms: dict[str, list[str]] = field(default_factory=dict)
    """For a level, what else its value may be."""

    @property
    def cell(self) -> str:
        # Without the table's name, SQLite takes a column that does not exist for a piece of text.
        return f"data.{identifier(self.column.name)}"

    @property
    def text(self) -> str:
        return f"TRIM(CAST({self.cell} AS TEXT))"

    def add(self, suffix: str, expression: str, branches: Iterable[tuple[str, str]] = ()) -> str:
        name = identifier(f"{self.stem} as {suffix}")
        self.steps.append((name, Case(list(branches), expression)))
        return name

    def odd_cells(self) -> list[tuple[str, str]]:
        """A branch for each meaning that the training file wrote in its own way."""
        texts = defaultdict[str | None, list[str]](list)
        for text, meaning in self.column.writing.cells:
            if text.strip(" ") != meaning or self.column.kind == "number":
                texts[meaning] += _stored_forms(text)
        return [(in_list(self.text, forms), self._constant(key)) for key, forms in texts.items()]

    def excuse_odd_cells(self) -> None:
        if odd := [form for text, _ in self.column.writing.cells for form in _stored_forms(text)]:
            self.excused = in_list(self.text, odd)

    def _constant(self, meaning: str | None) -> str:
        if meaning is None:
            return "NULL"
        if self.column.kind in ("number", "date"):
            return number(self.dialect, float(meaning))
        return string_literal(meaning)


def number(dialect: Dialect, value: float) -> str:
    """A number as a literal. The largest stands in for infinity, which not every dialect has."""
    return dialect.number(math.copysign(sys.float_info.max, value) if math.isinf(value) else value)


def _stored_forms(text: str) -> tuple[str, ...]:
    text = text.strip(" ")
    return text, *_AS_STORED.get(text.lower(), ())


def read_number(source: Input, as_text: bool = False) -> None:
    """How the query reads a column of numbers."""
    dialect, writing, cell = source.dialect, source.column.writing, source.cell
    if not (as_text or writing.cells or writing.replacements):
        source.needs_number = True
        # SQLite compares a column of text as text, unless it is used in a sum.
        source.value = f"{cell} + 0" if dialect.name in (None, "sqlite") else cell
        if dialect.lenient:
            source.unreadable.append(f"{cell} <> CAST({cell} AS DOUBLE)")
        if dialect.name not in ("sqlite", "mysql", "tsql"):
            source.unreadable.append(in_list(f"CAST({cell} AS TEXT)", _AS_STORED["nan"]))
        return
    text = source.text
    for old, new in writing.replacements:
        text = f"REPLACE({text}, {string_literal(old)}, {string_literal(new)})"
    if writing.replacements:
        cell = text = source.add("text", text)
    # The cell itself where possible: through text, SQLite keeps only 15 digits of a number.
    source.value = source.add("number", f"CAST({cell} AS DOUBLE)", source.odd_cells())
    tests = [f"LOWER({text}) = 'nan'"]
    if dialect.lenient:
        rest = dialect.stripped("L", dialect.stripped("L", text, "+-"), _DIGITS + ".")
        tests = [
            f"LOWER({dialect.stripped('R', rest, _DIGITS)}) NOT IN ('', 'e', 'e+', 'e-')",
            f"{dialect.stripped('R', text, _DIGITS)} = {text} OR {text} LIKE '%.%.%'",
        ]
    source.unreadable += filter(None, [*tests, _doubtful_mark(source)])
    source.excuse_odd_cells()


def _doubtful_mark(source: Input) -> str:
    """A test for a point or comma that the training file would not have put there."""
    replacements, text = source.column.writing.replacements, source.text
    comma = (",", ".") in replacements
    group, mark = ".," if comma else ",."
    if (group, "") not in replacements:
        return f"{text} LIKE '%.___'" if comma else ""
    for old, _ in replacements:
        if old not in (group, mark):
            text = f"REPLACE({text}, {string_literal(old)}, '')"
    bare = source.add("digits", f"{text} || '{mark}'")
    misplaced = f"{bare} LIKE '%{mark}%{group}%' OR {bare} LIKE '0{group}%'"
    return f"({bare} LIKE '%{group}%' AND {bare} NOT LIKE '%{group}___{mark}%' OR {misplaced})"


def read_clock(source: Input) -> None:
    """How the query reads times as seconds: the SQL twin of `clock_seconds`, short of "1h 30m"."""
    strip, odd = source.dialect.stripped, source.odd_cells()
    minutes_first = in_minutes(source.column.clock)
    text = source.add("text", f"LOWER({source.text})")

    def number_in(digits: str) -> str:
        return f"CAST({digits} AS DOUBLE)"

    def before(whole: str, rest: str) -> str:
        return f"SUBSTRING({whole}, 1, LENGTH({whole}) - LENGTH({rest}))"

    # No search for a character is common to the databases, so digits are trimmed off instead.
    past_days = strip("L", text, _DIGITS)
    has_days = " OR ".join(f"{past_days} LIKE ' {day}%'" for day in ("day ", "day,", "days"))
    has_half = f"{text} LIKE '%am' OR {text} LIKE '%pm'"
    branches = [(f"{text} LIKE '-%'", f"SUBSTRING({text}, 2, 40)")]
    if not minutes_first:
        branches.append((has_days, strip("L", past_days, " days,")))
        branches.append((has_half, strip("R", text, " apm")))
    clock = source.add("clock", text, branches)
    rest = source.add("rest", strip("L", clock, _DIGITS))
    first, second = number_in(before(clock, rest)), number_in(f"SUBSTRING({rest}, 2, 2)")
    three_parts = f"{rest} LIKE ':__:%'"
    third = number_in(f"SUBSTRING({rest}, 5, 40)")
    if minutes_first:
        long, short = f"{first} * 3600 + {second} * 60 + {third}", f"SUBSTRING({rest}, 2, 40)"
        seconds = f"CASE WHEN {three_parts} THEN {long} ELSE {first} * 60 + {number_in(short)} END"
        # A database that takes 12:30 for a time of day turns it into 12:30:00.
        misread, shapes = f"{text} LIKE '__:__:00'", [":__.%"]
    else:
        hours = (
            f"CASE WHEN {has_days} THEN {number_in(before(text, past_days))} * 24 + {first} "
            f"WHEN {text} LIKE '%am' AND {first} = 12 THEN 0 "
            f"WHEN {text} LIKE '%pm' AND {first} < 12 THEN {first} + 12 ELSE {first} END"
        )
        last = f"CASE WHEN {three_parts} THEN {third} ELSE 0 END"
        seconds = f"{hours} * 3600 + {second} * 60 + {last}"
        late = f"LENGTH({clock}) - LENGTH({rest}) > 1 AND SUBSTRING({clock}, 1, 2) > '12'"
        misread, shapes = f"({has_half}) AND {late}", []
    sign = f"CASE WHEN {text} LIKE '-%' THEN -1 ELSE 1 END"
    source.value = source.add("seconds", f"{sign} * ({seconds})", odd)
    shaped = " OR ".join(f"{rest} LIKE '{s}'" for s in (":__", ":__:__", ":__:__.%", *shapes))
    source.unreadable += [
        f"NOT ({shaped}) OR {rest} = {clock} OR {strip('L', rest, _DIGITS + ':.')} <> ''",
        f"SUBSTRING({rest}, 2, 1) > '5' OR {three_parts} AND SUBSTRING({rest}, 5, 1) > '5'",
        misread,
    ]
    source.excuse_odd_cells()


def read_date(source: Input, in_seconds: bool = False) -> None:
    """How the query reads dates: through ISO text, the one form that all databases share."""
    writing, strip = source.column.writing, source.dialect.stripped
    if writing.counts:
        read_number(source, as_text=True)
        step, start = COUNTS[writing.counts]
        seconds = f"{source.value} * {step} + {start}"
        source.value = source.add("seconds", f"ROUND({seconds})" if step > 1 else seconds)
        source.in_seconds = True
        return
    branches = source.odd_cells()
    cell = source.text
    for zone, offset in writing.zones:
        ending = string_literal(zone)
        replaced = f"REPLACE({cell}, {ending}, {string_literal(offset)})"
        branches.append((f"{cell} LIKE {string_literal(f'%{zone}')}", replaced))
    if writing.layouts or writing.zones:
        cell, branches = source.add("text", cell, branches), []
    for layout in writing.layouts:
        pattern = string_literal(re.sub(f"[{FIELDS}]", "_", layout))
        branches.append((f"{cell} LIKE {pattern}", _iso_text(cell, layout)))
    iso = f"REPLACE(REPLACE({cell}, 'UTC', 'Z'), 'GMT', 'Z')" if writing.zoned else cell
    iso = source.value = source.add("date", f"REPLACE({iso}, 'T', ' ')", branches)

    day, clock = f"SUBSTRING({iso}, 1, 10)", f"SUBSTRING({iso}, 11, 40)"
    parsed = f"DATE({day})" if source.dialect.lenient else f"CAST({day} AS DATE)"
    source.unreadable += [
        f"COALESCE(CAST({parsed} AS TEXT), 'no date') <> {day}",
        f"{clock} <> '' AND {clock} NOT LIKE ' __:__%'",
    ]
    zone = strip("L", clock, _DIGITS + ":. ")
    if writing.zoned:
        _in_utc(source, iso, source.add("zone", zone))
    else:
        source.unreadable.append(f"{zone} <> ''")
        if in_seconds:
            _in_utc(source, iso)


def _iso_text(cell: str, layout: str) -> str:
    """The SQL twin of `date_layouts.iso_text`, for one layout."""
    runs = {run[0][0]: run for run in re.finditer(rf"([{FIELDS}])\1*", layout)}
    part = {
        key: f"SUBSTRING({cell}, {run.start() + 1}, {len(run[0])})" for key, run in runs.items()
    }
    padded = {key: f"'0' || {part[key]}" if len(runs[key][0]) == 1 else part[key] for key in runs}
    year = part["Y"]
    if len(runs["Y"][0]) == 2:
        year = f"CASE WHEN {year} < '50' THEN '20' ELSE '19' END || {year}"
    if "N" in runs:
        names = [name for name in MONTHS if len(name) == len(runs["N"][0])]
        months = " ".join(f"WHEN '{name}' THEN '{MONTHS[name]:02}'" for name in names)
        padded["M"] = f"CASE LOWER({part['N']}) {months} ELSE '??' END" if names else "'??'"
    if "q" in runs:
        months = " ".join(f"WHEN '{q}' THEN '{3 * q - 2:02}'" for q in (1, 2, 3, 4))
        padded["M"] = f"CASE {part['q']} {months} ELSE '??' END"
    first = "'01'"
    text = f"{year} || '-' || {padded.get('M', first)} || '-' || {padded.get('D', first)}"
    if "h" not in runs:
        return text
    hour = padded["h"]
    if "p" in runs:
        half = f"CASE LOWER({part['p']}) WHEN 'am' THEN 100 WHEN 'pm' THEN 112 ELSE 0 END"
        hour = f"SUBSTRING(CAST(CAST({part['h']} AS BIGINT) % 12 + {half} AS TEXT), 2, 2)"
    text += f" || ' ' || {hour} || ':' || {part['m']}"
    text += f" || ':' || {part['s']}" if "s" in runs else ""
    if layout.endswith("%"):
        rest = f"SUBSTRING({cell}, {len(layout)}, 40)"
        text += f" || REPLACE(REPLACE({rest}, 'UTC', 'Z'), 'GMT', 'Z')"
    return text


def _in_utc(source: Input, iso: str, zone: str = "") -> None:
    """Seconds since 1970 by arithmetic, which no session's time zone can change."""

    def whole(text: str, start: int | str, length: int = 2) -> str:
        return f"CAST('0' || SUBSTRING({text}, {start}, {length}) AS BIGINT)"

    early = f"CASE WHEN SUBSTRING({iso}, 6, 2) < '03' THEN 1 ELSE 0 END"
    year = source.add("year", f"{whole(iso, 1, 4)} - {early}")
    leaps = [f"({year} - {year} % {n}) / {n}" for n in (4, 100, 400)]
    month = whole(f"'{_DAYS_SINCE_MARCH}'", f"CAST(3 * {whole(iso, 6)} - 2 AS INT)", 3)
    days = f"365 * {year} + {leaps[0]} - {leaps[1]} + {leaps[2]} + {month} + {whole(iso, 9)}"
    day = source.add("day", f"{days} - 719469")
    clock = f"{day} * 86400 + {whole(iso, 12)} * 3600 + {whole(iso, 15)} * 60"
    source.in_seconds = True
    if not zone:
        second = f"CAST('0' || SUBSTRING({iso}, 18, 9) AS DOUBLE)"
        source.value = source.add("seconds", f"{clock} + {second}")
        return
    local = f"RTRIM(SUBSTRING({iso}, 1, LENGTH({iso}) - LENGTH({zone})))"
    bare = f"REPLACE({zone}, ':', '')"
    sign = f"CASE WHEN {zone} LIKE '-%' THEN -1 ELSE 1 END"
    offset = f"{sign} * ({whole(bare, 2)} * 3600 + {whole(bare, 4)} * 60)"
    second = f"CAST('0' || SUBSTRING({local}, 18, 9) AS DOUBLE)"
    source.value = source.add("seconds", f"{clock} - {offset} + {second}")
    shapes = " OR ".join(
        f"{bare} LIKE '{sign}{hours}'" for sign in "+-" for hours in ("__", "____")
    )
    source.unreadable.append(f"NOT ({zone} IN ('', 'Z') OR {shapes})")


def read_category(source: Input, asked: Collection[str], missing_matters: bool) -> None:
    """How the query reads a column of categories.

    `asked` are the levels that some split treats differently from a new one.
    """
    column = source.column
    forms = loaded_forms(column)
    for text, level in forms.items():
        if level is not None:
            source.forms.setdefault(level, []).append(text)
    source.value = f"CAST({source.cell} AS TEXT)"
    if column.writing.cells:
        source.value = source.add("level", source.text, source.odd_cells())
    # The app would take these for a level or a blank, and the tree below for a new category.
    alike = [key for level in sorted(asked) for key in (level_key(level), level.lower())]
    alike += [text for text, level in forms.items() if level is None]
    if missing_matters:
        alike += sorted(mark.lower() for mark in MISSING)
    keys = {key.rstrip(". ") for key in alike}
    known = [text for text in (*column.levels, *forms) if level_key(text).rstrip(". ") in keys]
    known = [text for text in known if forms.get(text, text) is not None] + sorted(asked)
    if "" in keys:
        known.append("")
    if alike:
        folded = f"LOWER({source.dialect.stripped('R', f'TRIM({source.value})', '.')})"
        folded = f"REPLACE({folded}, '  ', ' ')" if any(" " in key for key in keys) else folded
        source.unreadable.append(
            f"{in_list(folded, sorted(keys))} AND {in_list(source.value, known, negated=True)}"
        )

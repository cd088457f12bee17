"""The model as a Python module with one function, `predict(row)`, and no dependencies."""

import inspect
import keyword
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, count

from explorer.cart.model import Model
from explorer.clock import clock_seconds, in_minutes
from explorer.explain.rules import Interval, Levels, asked_features
from explorer.exports.branches import branches, filter_note, last_moment, nesting
from explorer.exports.loaded_forms import loaded_forms
from explorer.exports.python_formulas import formula_lines
from explorer.schema import Column
from explorer.tables.cells import distinct
from explorer.tables.cells.date_layouts import iso_text
from explorer.tables.cells.notation import COUNTS
from explorer.tables.cells.periods import MONTHS
from explorer.tables.formulas.evaluating import read_columns

_source = cache(inspect.getsource)

_HEADING = '''\
"""A decision tree from Tree Explorer. It needs only Python 3.11 or later."""

{imports}


def predict(row):
    """The prediction for a dict from column name to value. None or NaN is a missing value."""
'''

_NUMBER = r"""
def read_number(row, name):
    value = row[name]
    if isinstance(value, str) and value.strip() in CELLS.get(name, ()):
        value = CELLS[name][value.strip()]
        return None if value is None else float(value)
    if isinstance(value, str) and name in REPLACEMENTS:
        if name in DOUBTFUL and re.search(DOUBTFUL[name], value):
            raise ValueError(f"The marks in {value!r} are ambiguous. Give {name!r} as a number.")
        for old, new in REPLACEMENTS[name]:
            value = value.replace(old, new)
    try:
        number = float(value)
    except (TypeError, ValueError):
        return read_word(row, name, "a plain number")
    return None if number != number else number
"""
_CLOCK = """
def read_clock(row, name, minutes_first):
    text = str(row[name]).strip()
    if CELLS.get(name, {}).get(text, "") is None:
        return None
    seconds = clock_seconds(text, minutes_first)
    if seconds is None:
        return read_word(row, name, "a time such as 1:30:00")
    return seconds
"""
_DATE = """
def read_date(row, name):
    text = str(row[name]).strip()
    if text in CELLS.get(name, ()):
        return None
    for zone, offset in ZONES.get(name, ()):
        text = text.removesuffix(zone) + offset if text.endswith(zone) else text
    try:
        text = iso_text(text, LAYOUTS[name], MONTHS) if name in LAYOUTS else text
        moment = datetime.fromisoformat(re.sub(" ?(UTC|GMT)$", "Z", text).replace("UTC", ""))
    except ValueError:
        return read_word(row, name, "a date, or text such as 2024-03-31")
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
"""
_COUNTED_DATE = """
def read_counted_date(row, name, step, start):
    number = read_number(row, name)
    if number is None:
        return None
    seconds = round(number * step + start) if step > 1 else number * step + start
    return datetime(1970, 1, 1) + timedelta(seconds=seconds)
"""
_WORD = '''
def read_word(row, name, wanted):
    """A blank or a word is a missing value. Text such as "$1,200" must be converted first."""
    if re.match("(?!#).*[0-9$]", str(row[name])):
        raise ValueError(f"Cannot read {row[name]!r}. Give {name!r} as {wanted}.")
    return None
'''
_CATEGORY = '''
def read_category(row, name):
    """The level that a cell stands for, its own text if it is new, or None if it is missing."""
    if row[name] is None:
        return None
    if str(row[name]).strip() in CELLS.get(name, ()):
        return CELLS[name][str(row[name]).strip()]
    for text in (str(row[name]), tidy(str(row[name]))):
        if text in LEVELS[name]:
            return text
    if text.lower() in LOADED_AS.get(name, ()):
        if (level := LOADED_AS[name][text.lower()]) is None:
            raise ValueError(f"{text} could be one of several levels. Give {name!r} as text.")
        return level
    return None if text in MISSING else LEVEL_OF_KEY[name].get(level_key(text), text)
'''
_KEYS = """\
LEVEL_OF_KEY = {name: {level_key(x): x for x in levels} for name, levels in LEVELS.items()}
LEVELS = {name: set(levels) for name, levels in LEVELS.items()}"""
_RESERVED = {"row", "float", "datetime", "timedelta", "math", "abs", "sum", "edge"} | {
    f"read_{kind}" for kind in ("number", "clock", "date", "counted_date", "category")
}


def to_python(model: Model) -> str:
    """The source of a module whose `predict(row)` answers as the model does."""
    asked = [model.features[feature] for feature in asked_features(model.tree)]
    columns, computed = read_columns(asked), [column for column in asked if column.formula]
    variable = partial(_variable, {*_RESERVED, *keyword.kwlist})
    names = {column.name: variable(column.name) for column in (*columns, *computed)}
    lines = [f"    {names[column.name]} = {_reading(column)}" for column in columns]
    lines += (f"    {line}" for line in formula_lines(computed, names, variable))
    if columns:
        lines.append("")
    lines += _Writer(model, names).block(0, "    ")

    kinds = {column.kind for column in columns}
    categories = [column for column in columns if column.kind not in ("number", "date")]
    dated = "date" in kinds or any("timedelta(" in line for line in lines)
    imports = ["import math"] if computed else []
    imports += ["import re", "import unicodedata"] if categories else ["import re"]
    imports += ["from datetime import UTC, datetime, timedelta"] if dated else []
    note = [f"    # {line}" for line in filter_note(model)]
    parts = [_HEADING.format(imports="\n".join(imports)) + "\n".join([*note, *lines])]
    counted = any(column.writing.counts for column in columns)
    timed = any(column.clock for column in columns)
    readers = {
        _NUMBER: counted or any(c.kind == "number" and not c.clock for c in columns),
        _CLOCK: timed,
        _source(clock_seconds): timed,
        _DATE: "date" in kinds,
        _COUNTED_DATE: counted,
        _source(iso_text): any(column.writing.layouts for column in columns),
        _WORD: bool(kinds & {"number", "date"}),
    }
    parts += [source for source, needed in readers.items() if needed]
    if categories:
        # The reader's own functions, so that the two cannot come to differ.
        parts += [
            _CATEGORY,
            _source(distinct.tidy),
            _source(distinct.level_key),
        ]
        parts.append(_constants(categories))
    if columns:
        parts.append(_conversions(columns))
    return "\n\n\n".join(part.strip("\n") for part in parts) + "\n"


class _Writer:
    def __init__(self, model: Model, names: dict[str, str]) -> None:
        self.model, self.names, self.nesting = model, names, nesting(model.tree)

    def block(self, node: int, indent: str) -> Iterator[str]:
        model = self.model
        tests, otherwise = branches(model.tree, self.nesting, node)
        for constraint, child in tests:
            name = self.names[constraint.column.name]
            if isinstance(constraint, Levels):
                yield f"{indent}if {_level_test(name, constraint)}:"
            else:
                yield f"{indent}if {_interval_test(name, constraint)}:"
            yield from self.block(child, indent + "    ")
        value = model.answers[otherwise]
        answer = _float(value) if model.task == "regression" else repr(model.classes[value])
        name = f"  # {model.names[otherwise]!r}" if otherwise in model.names else ""
        yield f"{indent}return {answer}{name}"


def _level_test(name: str, levels: Levels) -> str:
    listed: list[str | None] = [levels.column.levels[code] for code in sorted(levels.listed)]
    if levels.missing != levels.unseen:
        listed.append(None)
    negation = "not " if levels.unseen else ""
    if listed == [None]:
        return f"{name} is {negation}None"
    if len(listed) == 1:
        return f"{name} {'!=' if levels.unseen else '=='} {listed[0]!r}"
    return f"{name} {negation}in {{{', '.join(map(repr, listed))}}}"


def _interval_test(name: str, interval: Interval) -> str:
    """The Python test for one side of one split on a number or date."""
    split = interval.above or interval.up_to
    if split is None:
        return f"{name} is not None" if interval.present else f"{name} is None"
    edge = _float(split.threshold)
    if split.column.kind == "date":
        edge = repr(last_moment(split.threshold)).removeprefix("datetime.")
    comparison = f"{name} {'>' if interval.above else '<='} {edge}"
    return (
        f"{name} is None or {comparison}"
        if interval.missing
        else f"{name} is not None and {comparison}"
    )


def _float(value: float) -> str:
    return repr(float(value)) if math.isfinite(value) else f"float('{value}')"


def _reading(column: Column) -> str:
    reader = column.kind if column.kind in ("number", "date") else "category"
    if column.clock:
        return f"read_clock(row, {column.name!r}, minutes_first={in_minutes(column.clock)})"
    if column.writing.counts:
        step, start = COUNTS[column.writing.counts]
        return f"read_counted_date(row, {column.name!r}, {step}, {start})"
    return f"read_{reader}(row, {column.name!r})"


def _conversions(columns: list[Column]) -> str:
    """What the training file needed, as tables by column name."""
    tables: dict[str, dict[str, object]] = {
        "CELLS": {c.name: {k.strip(): v for k, v in c.writing.cells} for c in columns},
        "REPLACEMENTS": {c.name: c.writing.replacements for c in columns},
        "DOUBTFUL": {c.name: _doubtful_marks(c.writing.replacements) for c in columns},
        "LAYOUTS": {c.name: c.writing.layouts for c in columns},
        "ZONES": {c.name: c.writing.zones for c in columns},
        "LOADED_AS": {c.name: loaded_forms(c) for c in columns},
    }
    lines = ["# How the training file was written."]
    for title, table in tables.items():
        entries = "".join(f"\n    {name!r}: {entry!r}," for name, entry in table.items() if entry)
        lines.append(f"{title} = {{{entries}\n}}" if entries else f"{title} = {{}}")
    if any(column.writing.layouts for column in columns):
        named = any("N" in layout for column in columns for layout in column.writing.layouts)
        lines.append(f"MONTHS = {MONTHS if named else {}}")
    return "\n".join(lines)


def _doubtful_marks(replacements: tuple[tuple[str, str], ...]) -> str:
    """A pattern for a point or comma that the training file would not have put there."""
    comma = (",", ".") in replacements
    group, mark = ".," if comma else ",."
    if (group, "") in replacements:
        last = f"[0-9][{group}](?![0-9]{{3}}(?![0-9])|[0-9]{{2}}[{group}])"
        return f"{last}|[0-9][{mark}][0-9]*[{group}]|(?<![0-9.,])0?[{group}][0-9]"
    return r"\.[0-9]{3}(?![0-9])" if comma else ""


def _variable(taken: set[str], title: str) -> str:
    """A name like `title` for a new variable, which is then `taken` too."""
    stem = re.sub("[^a-z0-9]+", "_", title.lower())[:30].strip("_")
    stem = stem if stem[:1].isalpha() else f"x{stem}"
    candidates = chain([stem], (f"{stem}_{n}" for n in count(2)))
    taken.add(name := next(name for name in candidates if name not in taken))
    return name


def _constants(categories: list[Column]) -> str:
    markers = sorted(distinct.MISSING)
    missing = "".join(f"    {_listed(markers[i : i + 9])},\n" for i in range(0, len(markers), 9))
    levels = "".join(f"    {c.name!r}: [{_listed(c.levels)}],\n" for c in categories)
    tables = f"MISSING = {{\n{missing}}}\nLEVELS = {{\n{levels}}}"
    return f"PADDING = {distinct.PADDING!a}\n{tables}\n{_KEYS}"


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(map(repr, texts))

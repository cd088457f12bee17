"""Random tables, written in random dialects, read back as they were."""

import csv
import datetime
import io
import random

import pandas as pd
import pytest

from explorer.tables.formats import delimited
from explorer.tables.read import read_by_schema, read_table

WORDS = ["red", "dark blue", "a, b", 'say "hi"', "R&D", "<=50K", "é;è", "None", "x|y", "it's"]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%m/%d/%y"]


def random_column(rng, rows, comma):
    """The values, and how each is written."""
    kind = rng.choice(["whole", "decimal", "money", "word", "code", "date"])
    if kind == "word":
        values = rng.choices(rng.sample(WORDS, 3), k=rows)
        return values, [value.replace("dark ", "dark\n") for value in values]
    if kind == "code":
        values = [f"0{rng.randrange(100):02d}" for _ in range(rows)]
        return values, values
    if kind == "date":
        days = [rng.randrange(3000) for _ in range(rows - 1)]
        values = [pd.Timestamp("2015-01-25") + datetime.timedelta(day) for day in [0, *days]]
        style = rng.choice(DATE_STYLES)
        return values, [value.strftime(style) for value in values]
    if kind == "whole":
        values = [rng.randrange(-50, 900) for _ in range(rows)]
        return values, list(map(str, values))
    values = [round(rng.uniform(-5000, 90_000), 2) for _ in range(rows)]
    style = "{:.2f}" if kind == "decimal" else rng.choice(["${:,.2f}", "{:,.2f} €", "{:.2f}%"])
    swap = str.maketrans(",.", ".,") if comma else {}
    texts = [style.format(value).translate(swap) for value in values]
    return [round(v / 100, 4) for v in values] if style.endswith("%") else values, texts


def random_file(rng):
    rows, comma = rng.choice([3, 8, 40, 400]), rng.random() < 0.3
    expected, columns = {}, []
    for j in range(rng.randrange(2, 7)):
        values, cells = map(list, random_column(rng, rows, comma))
        for i in range(1, rows):
            if j and rng.random() < 0.1:
                values[i], cells[i] = None, rng.choice(["", "?", "N/A", "#N/A"])
        name = rng.choice(["size", "größe", "a b", "cost ($)"]) + f"_{j}"
        expected[name] = values
        columns.append([name.replace("a b", "a\nb"), *cells])
    lines = list(map(list, zip(*columns, strict=True)))
    separator, ending = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    lines = [[cell.replace("\n", ending) for cell in line] for line in lines]
    if rng.random() < 0.2:
        lines = [[f" {cell} " for cell in line] for line in lines]
    if rng.random() < 0.2:
        lines = [[*line, ""] for line in lines]
    if rng.random() < 0.2:
        lines.insert(rng.randrange(1, len(lines)), [])
    text = io.StringIO()
    text.write(rng.choice(["", "", "Sales report\n\n", "# exported today\n"]).replace("\n", ending))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(lines)
    text.write(rng.choice(["", "", ending + "Source: our own books"]))
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), expected


@pytest.mark.parametrize("large_bytes", [delimited.LARGE_BYTES, 0], ids=["small", "as if large"])
@pytest.mark.slow
def test_random_files_read_back(large_bytes, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", large_bytes)
    for seed in range(150):
        data, expected = random_file(random.Random(seed))
        frame = read_table(data, "t.csv").frame.astype(object)
        assert frame.where(frame.notna(), None).to_dict("list") == expected, (seed, data[:300])


@pytest.mark.slow
def test_a_file_reads_the_same_by_its_own_schema():
    for seed in range(40):
        data, _ = random_file(random.Random(seed))
        table = read_table(data, "t.csv")
        again = read_by_schema(data, "t.csv", table.columns)
        pd.testing.assert_frame_equal(again.table.frame, table.frame)


@pytest.mark.parametrize(
    ("late", "column", "expected"),
    [
        ("unknown,10001,x", "n", None),
        ('"1,234.5",10001,x', "n", 1234.5),
        ("1.5,00501,x", "zip", "00501"),
        ('1.5,10001,"two\nlines"', "note", "two lines"),
    ],
)
def test_a_surprise_late_in_a_large_file(late, column, expected):
    rows = '12.5,10001,"a, b"\n3,90210,c\n' * 90_000
    table = read_table(f"n,zip,note\n{rows}{late}\n{rows}".encode(), "t.csv")
    cell = table.frame[column][180_000]
    assert len(table.frame) == 360_001
    assert pd.isna(cell) if expected is None else cell == expected


@pytest.mark.parametrize(("late", "expected"), [("7,25", 7.25), ("1.234", 1234), ("x", None)])
def test_a_large_file_with_decimal_commas(late, expected):
    rows = "12,5;3\n12,5;4\n" * 50_000
    frame = read_table(f"a;b\n{rows}1;{late}\n{rows}".encode(), "t.csv").frame
    assert frame["a"].sum() == 12.5 * 200_000 + 1
    assert pd.isna(frame["b"][100_000]) if expected is None else frame["b"][100_000] == expected

"""Headers of several rows, neighbours of a table, odd quoting, and encodings in doubt."""

import io

import openpyxl
import pytest

from explorer.settings import Settings
from explorer.tables.read import read_by_schema, read_table

ROWS = "".join(f"{i},{i * i % 7}.5,{'ab'[i % 2]}\n" for i in range(12))
CLEAN = f"n,x,y\n{ROWS}"


def read(text, **choices):
    return read_table(text.encode() if isinstance(text, str) else text, "t", Settings(**choices))


def said(table):
    return " ".join(notice.text for notice in table.notices)


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "header", ["n,x,y\nd,continuous,a b\nclass,meta,\n", "cD#n,mC#x,y\n", "n,x,y\nd,c,d\nc,i\n"]
)
def test_orange_declares_types_the_target_and_what_to_ignore(header):
    table = read((header + ROWS).replace(",", "\t"))
    assert [(c.name, c.kind) for c in table.columns] == [
        ("n", "category"),
        ("x", "number"),
        ("y", "category"),
    ]
    assert (len(table.frame), table.reading.target, table.reading.ignored) == (12, "n", ("x",))


@pytest.mark.parametrize(("flags", "ignored"), [(",meta,", ("x",)), (",,", ())])
def test_orange_may_list_levels_in_place_of_most_types(flags, ignored):
    table = read(f"n,x,y\n0 1,continuous,a\\ b c\n{flags}\n{ROWS}".replace(",", "\t"))
    assert (len(table.frame), table.reading.ignored) == (12, ignored)


def test_records_of_letters_are_not_orange_types():
    assert len(read("cap,stem\nd,c\nc,w\ns,t\n").frame) == 3


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,Age?,Why?\n,Response,Open-Ended Response\n", ["id", "Age?", "Why?"]),
        ("id,Rate,\n,Bus,Car\n", ["id", "Rate: Bus", "Rate: Car"]),
        ('id,Q1,Q2\nID,Age?,Why?\n"{""ImportId"":""a""}",b,c\n', ["id", "Q1", "Q2"]),
    ],
)
def test_a_survey_has_several_rows_of_names(header, names):
    table = read(header + ROWS)
    assert (list(table.frame), len(table.frame)) == (names, 12)
    assert read_by_schema((header + ROWS).encode(), "t", table.columns).X.shape == (12, 3)


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        (r'"12\" pan, deep"', '12" pan, deep'),
        (r'"a \"b\""', 'a "b"'),
        (r'"C:\d\"', "C:\\d\\"),
        ('"Lost.\n\\"', "Lost. \\"),
        ('"A\n12\\" pan"', 'A 12" pan'),
        ('"12\\" pan,\ndeep"', '12" pan, deep'),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_the_line_needs_it(cell, meant):
    assert read(f'"item","n"\n{cell},1\n"lid",2\n').frame["item"].tolist() == [meant, "lid"]


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (CLEAN.replace(",", "\t").replace("3\t", "3\t\t").replace("5\ta", "5\t\ta", 1), "doubled"),
        ("North\n" + CLEAN.replace("6,", "\nSouth\nn,x,y\n6,"), "South"),
        (CLEAN + "\nBy shop\nshop,sales\nA,3\nB,4\n", "second table"),
        (CLEAN + "\nshop,sales,staff,open\nA,3,1,yes\nB,4,2,no\n", "second table"),
        (CLEAN.replace("\n", ",,\n").replace("y,,", "y,,Key").replace("a,,", "a,,a=ok", 1), "Key"),
    ],
)
def test_what_surrounds_a_table_leaves_it_as_it_is(text, notice):
    table = read(text)
    assert table.frame.equals(read(CLEAN).frame)
    assert notice in said(table)


def test_a_full_column_past_an_empty_one_is_data():
    assert list(read(CLEAN.replace(",y", ",,y").replace(".5,", ".5,,")).frame) == ["n", "x", "y"]


def test_hidden_rows_and_formulas_with_no_value_are_told():
    book = openpyxl.Workbook()
    sheet = book.create_sheet("data")
    for row in [["x", "twice", "y"], *([i, f"=B{i + 2}*2", "a"] for i in range(6))]:
        sheet.append([None, *row])
    sheet.row_dimensions[4].hidden = sheet.row_dimensions[5].hidden = True
    text = said(read(saved(book)))
    assert "2 rows are hidden or filtered out in the sheet, first line 4" in text
    assert 'formulas in "twice" have no saved value' in text


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Łódź", "windows-1250"), ("Москва", "windows-1251"), ("Größe", "windows-1252")],
)
def test_a_file_that_is_not_unicode_offers_its_words_in_each_encoding(word, encoding):
    data = f"city,n\n{word},1\n".encode(encoding)
    (notice,) = read(data).notices
    assert notice.warning
    assert (encoding, word) in notice.choices
    assert not read(data, encoding=encoding).notices


def test_a_stray_byte_leaves_utf8_to_be_chosen():
    data = "city,n\nKöln,1\nZürich,2\n".encode() + b"caf\xe9,3\n"
    assert "Köln" in dict(read(data).notices[0].choices)["utf-8"]
    table = read(data, encoding="utf-8")
    assert table.frame["city"].tolist() == ["Köln", "Zürich", "caf\ufffd"]
    assert "1 byte is not in the encoding utf-8, first on line 4" in said(table)


def test_replacement_characters_that_were_saved_are_no_stray_bytes():
    assert not read("city,n\nK\ufffdln,1\nZ\ufffdrich,2\n", encoding="utf-8").notices

"""However a table is laid out in a file, it reads as the clean one does."""

import pytest

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.formats.peek import first_lines
from explorer.tables.read import read_table

HEADER = "name,age,score,kind\n"
ROWS = "Ann,31,1.5,low\nBo,45,2.25,high\nCy,28,3.5,low\nDi,52,0.5,high\n"
CLEAN = HEADER + ROWS


def read(text, **choices):
    data = text if isinstance(text, bytes) else text.encode()
    return read_table(data, "t.csv", Settings(**choices))


def cells(table):
    frame = table.frame.astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


def said(table):
    return " ".join(notice.text for notice in table.notices)


SAME_AS_CLEAN = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "pipes": CLEAN.replace(",", " | "),
    "runs of spaces": CLEAN.replace(",", "   "),
    "indented spaces": "".join(f"  {line} \n" for line in CLEAN.replace(",", " ").splitlines()),
    "spaces and decimal commas": CLEAN.replace(",", "  ").replace(".", ","),
    "markdown": "|name|age|score|kind|\n|---|--:|---|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in ROWS.splitlines()),
    "quotes after spaces": "".join(
        ", ".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()
    ),
    "bare CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "DOS end of file": CLEAN + "\x1a",
    "title": "Staff, by age\n\n" + CLEAN,
    "title as wide as the table": "Staff, ages, scores, and kinds\n\n" + CLEAN,
    "padded title": "Staff,,,\n,,,\n" + CLEAN,
    "details": "Exported:,2024-04-18,,\nRows:,4,,\n" + CLEAN,
    "many comments": "# a note, with a comma\n" * 400 + CLEAN,
    "many notes": "Some words about the data\n" * 20 + CLEAN,
    "commented names": "# made by a script\n# " + CLEAN,
    "comment among the rows": CLEAN.replace("Cy", "# second batch\nCy"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "Who,,What,\n" + CLEAN,
    "repeated group names": "who,who,what,what\n" + CLEAN,
    "units": HEADER + ",years,points,\n" + ROWS,
    "dashes for units": HEADER + ",-,-,\n" + ROWS,
    "totals": CLEAN + "Total,156,7.75,\n",
    "notes below": CLEAN + "\nSource: payroll, 2024\n* provisional\n",
    "long note below": CLEAN + "Note: ages, scores, kinds, names, and more are made up\n",
    "row count below": CLEAN + "(4 rows)\n",
    "two files joined": CLEAN.replace("Cy", HEADER + "Cy"),
    "blank rows": "\n\n" + CLEAN.replace("Cy", ",,,\n  \nCy") + ",,,\n\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "separator after the rows only": HEADER + ROWS.replace("\n", ",\n"),
    "separator after the names only": HEADER.replace("\n", ",\n") + ROWS,
    "each line in quotes": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "one line in quotes": CLEAN.replace("Bo,45,2.25,high", '"Bo,45,2.25,high"'),
    "single quotes": "".join(
        ",".join(f"'{cell}'" for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()
    ),
}


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_reads_as_the_clean_file(text):
    assert cells(read(text)) == {
        "name": ["Ann", "Bo", "Cy", "Di"],
        "age": [31, 45, 28, 52],
        "score": [1.5, 2.25, 3.5, 0.5],
        "kind": ["low", "high", "low", "high"],
    }


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (ROWS, ["column 1", "column 2", "column 3", "column 4"], 4),
        ("1,5;2,5\n3,5;4,5\n", ["column 1", "column 2"], 2),
        ("?,?,?,4\n1,2,3,4\n5,6,7,8\n2,2,2,2\n", [f"column {j}" for j in (1, 2, 3, 4)], 4),
        ("a,x,no\nb,y,yes\na,y,no\nb,x,yes\n", ["column 1", "column 2", "column 3"], 4),
        ("1,2,3,a\n4,1,7,b\n5,9,2,a\n", [f"column {j}" for j in (1, 2, 3, 4)], 3),
        ("land,2019,2020\nUK,1.5,2.5\nFR,3,4\n", ["land", "2019", "2020"], 2),
        ("5.1,x,1.4,7\n4.9,3,1.4,2\n4.7,3.2,1.3,2\n", [f"column {j}" for j in (1, 2, 3, 4)], 3),
        ("id,10,20,30\n1,3,1.4,2\n2,3.2,1.3,2\n", None, 2),
        ("0,1,2\n5.5,3,4\n1.5,7,2\n", ["0", "1", "2"], 2),
        ("400,410.5,420,kind\n" + "0.1,0.2,0.3,a\n0.4,0.1,0.2,b\n" * 5, None, 10),
        ("text,spam\nhello,ham\nbuy,spam\nhi,ham\n", ["text", "spam"], 3),
        ("#,a,b\n1,2,3\n2,5,6\n", ["#", "a", "b"], 2),
        ("# of rooms,price\n1,200\n2,500\n", ["# of rooms", "price"], 2),
        ("% fat,price\n1,200\n2,500\n", ["% fat", "price"], 2),
        ("tag,n\n#fun,1\n#sun,2\n#run,\n#bun,4\n", ["tag", "n"], 4),
        (",size\n0,5\n1,7\n", ["column 1", "size"], 2),
        ('"a" "b"\n"1" 5 "x y"\n"2" 7 "z"\n', ["column 1", "a", "b"], 2),
        ("a,a,a (2),b\n1,2,3,4\n", ["a", "a (3)", "a (2)", "b"], 1),
        ('"first\nname",n\n"A\nB",1\nC,2\n', ["first name", "n"], 2),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ("city\nNew York\nSan Jose\nLas Vegas\n", ["city"], 3),
        ("tags,n\nx;y;z,1\nx;y;z,2\nq;y;z,3\n", ["tags", "n"], 3),
        ("a;b, c\n1;2,5\n3;4,5\n", ["a", "b, c"], 2),
        ("k,pixels\n1,0 3 4 5\n2,9 9 9 9\n1,0 0 1 1\n", ["k", "pixels"], 3),
        ("name,n,kind\nAnn,unknown,low\nBo,2,low\nCy,3,high\nDi,4,low\n", None, 4),
        ("name,a,b,c\nAnn,1,2,3\nBo,4,5,6\nCy,7,,\n", None, 3),
        ("name,a\nAnn,1\nBo,4\nCy Dunn,\n", None, 3),
        ("a,b,c,d\n1,2,3,4\n5,6,7,8\n9,,,\n", None, 3),
        ("id,a,b,c\nC8,1,2,3\nC9,5,6,7\nC10,,,\n", None, 3),
        ("rating,n\ngood,1\npoor,2\ngood,5\nAverage,3\n", None, 4),
        ("kind,n\nTotal,1\nPartial,2\nTotal,7\n", None, 3),
        ("Full Name   Body Mass\nAnn Lee     61\nBo Chan     75\n", ["Full Name", "Body Mass"], 2),
        ("town      n\nNew York  1\nLeeds     2\nBath      3\n", ["town", "n"], 3),
        ("1,,3\n4,,6\n", ["column 1", "column 2", "column 3"], 2),
        ("a,b,c\n1,2\n3,4\n5,6,7\n8,9\n", ["a", "b", "c"], 4),
        ('name,size,n\nnail,5" long,1\nbolt,2",2\n', None, 2),
    ],
)
def test_finds_the_names_and_keeps_every_row(text, names, rows):
    table = read(text)
    assert list(table.frame) == (names or text.split("\n")[0].split(","))
    assert len(table.frame) == rows


def test_every_skipped_line_is_counted():
    table = read("Title\n" + CLEAN.replace("Cy", "\n\nCy") + "Total,156,7.75,\n")
    assert dict(table.reading.dropped) == {
        "line above the table": 1,
        "blank line": 2,
        "line of notes or totals below the table": 1,
    }
    assert table.reading.header_row == 2
    assert '"Title"' in said(table) and "2 blank lines" in said(table)


def test_a_short_line_keeps_its_place():
    table = read(CLEAN.replace("Bo,45,2.25,high", "Bo,45"))
    assert cells(table)["score"] == [1.5, None, 3.5, 0.5]
    assert "line 3" in said(table)


def test_a_rare_long_line_is_skipped_and_named():
    table = read(HEADER + ROWS * 50 + "Lee, Ed,40,1,low\n" + ROWS * 50)
    assert len(table.frame) == 400
    assert "line 202 has 5 cells" in said(table)


def test_the_user_chooses_the_header_row():
    assert len(read(CLEAN, header_row=0).frame) == 5
    assert list(read(CLEAN, header_row=2).frame) == ["Ann", "31", "1.5", "low"]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Größe", "cp1252"), ("£5 café", "cp1252"), ("東京", "utf-8")],
)
def test_encodings_are_recognised(word, encoding):
    assert read(f"a,b\n{f'{word},1{chr(10)}' * 30}".encode(encoding)).columns[0].levels == (word,)


@pytest.mark.parametrize(("city", "encoding"), [("Łódź", "cp1250"), ("Москва", "cp1251")])
def test_a_guessed_encoding_is_shown_and_can_be_corrected(city, encoding):
    data = f"city,n\n{city},1\n".encode(encoding)
    assert "windows-1252" in said(read(data))
    assert cells(read(data, encoding=encoding))["city"] == [city]


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        ("", {}, "is empty"),
        (" \n\n", {}, "is empty"),
        (",,\n,,\n", {}, "is empty"),
        (HEADER, {}, "no rows"),
        (HEADER + ",,,\n", {}, "no rows"),
        (CLEAN.replace("Bo", "Lee, Bo"), {}, "line 3 has 5 cells"),
        (CLEAN.replace("Bo", '"Bo'), {}, "quote mark on line 3"),
        (CLEAN.replace("high", '"high', 1), {}, "quote mark on line 3"),
        (HEADER + ROWS * 100 + '"Ed,1,2,low\n' + ROWS, {}, "quote mark on line 402"),
        (HEADER + '"Ed,1,2,low\n' + ROWS + '"Flo,1,2,low\n', {}, "quote mark on line 2"),
        (CLEAN, {"header_row": 99}, "header row cannot be 99"),
        (CLEAN, {"encoding": "klingon"}, "not a text encoding"),
        ("é,b\n1,2", {"encoding": "ascii"}, "not in the encoding ascii"),
        (CLEAN.encode("utf-16-le"), {}, "utf-16-le"),
    ],
)
def test_an_unreadable_file_gets_a_message(text, choices, message):
    with pytest.raises(ExplorerError, match=message):
        read(text, **choices)


@pytest.mark.parametrize(
    ("saved_as", "chosen", "shown"),
    [
        ("utf-8-sig", None, "größe"),
        ("utf-16", None, "größe"),
        ("cp1252", None, "größe"),
        ("cp1252", "utf-8", "gr\ufffd\ufffde"),
    ],
)
def test_the_first_lines_can_be_seen_even_in_the_wrong_encoding(saved_as, chosen, shown):
    assert first_lines("größe,n\r\n1,2\r\n".encode(saved_as), chosen) == [f"{shown},n", "1,2"]


@pytest.mark.parametrize("mark", "|;")
def test_a_column_of_lists_does_not_change_the_separator(mark):
    lists = [mark.join(map(str, range(n, n + 6))) for n in range(10, 40)]
    table = read("id,draw\n" + "".join(f"{n},{text}\n" for n, text in enumerate(lists)))
    assert cells(table)["draw"] == lists

"""ARFF, SPSS, Stata, SAS, JSON and HTML, and archives round any format."""

import gzip
import io
import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.io import arff

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables import folder
from explorer.tables.formats import peek, readstat_process
from explorer.tables.read import read_by_schema, read_table

FRAME = pd.DataFrame(
    {"age": [31.0, None, 45.5, 28.0], "town": ["Köln", "R&D", "Köln", "R&D"], "n": [1, 2, 3, 5]}
)
CSV = FRAME.to_csv(index=False).encode()
ARFF = """% People
@RELATION 'some people'
@attribute age REAL
@attribute 'town' {Köln, 'R&D'} % where
@attribute n integer
@data
31,Köln,1
?, 'R&D', 2
% a comment
45.5\tKöln\t3
{0 28, 1 "R&D", 2 5}
"""


def written(write, frame=FRAME, **options):
    def save(path):
        write(frame, str(path), **options)
        return path.read_bytes()

    return save


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return data.getvalue()


def as_workbook(_):
    FRAME.to_excel(data := io.BytesIO(), index=False)
    return data.getvalue()


def cells(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


SAVED = {
    "arff": lambda _: ARFF.encode(),
    "sav": written(pyreadstat.write_sav),
    "dta": written(pyreadstat.write_dta),
    "xpt": written(pyreadstat.write_xport),
    "json": lambda _: FRAME.to_json(orient="records").encode("utf-16"),
    "jsonl": lambda _: FRAME.to_json(orient="records", lines=True).encode(),
    "xls": lambda _: f"<div>{FRAME.to_html(index=False)}</div>".encode(),
    "csv.gz": lambda _: gzip.compress(CSV),
    "arff.gz": lambda _: gzip.compress(ARFF.encode()),
    "parquet.gz": lambda _: gzip.compress(FRAME.to_parquet()),
    "zip": lambda _: zipped(README_txt="About. " * 99, t_csv=CSV),
    "xlsx.zip": lambda _: zipped(t_xlsx=as_workbook(_)),
}


@pytest.mark.parametrize("suffix", SAVED)
@pytest.mark.slow
def test_each_format_reads_as_the_csv_does_for_fitting_predicting_and_sharing(
    suffix, tmp_path, monkeypatch
):
    path = tmp_path / f"t.{suffix}"
    path.write_bytes(data := SAVED[suffix](path))
    clean = read_table(CSV, "t")
    assert cells(read_table(data, "t")) == cells(clean)
    rows = read_by_schema(data, "t", clean.columns)
    np.testing.assert_array_equal(rows.X, clean.matrix(clean.columns))
    assert all(len(column) == 4 for column in rows.stored().values())
    monkeypatch.setenv(folder.VARIABLE, str(tmp_path))
    assert folder.shared_names() == [path.name]


@pytest.mark.parametrize("suffix", ["sav", "dta", "json", "csv.gz", "zip"])
def test_a_file_cut_short_gets_a_message(suffix, tmp_path):
    data = SAVED[suffix](tmp_path / "t")
    with pytest.raises(ExplorerError, match="again"):
        read_table(data[: len(data) // 4 * 2], "t")


@pytest.mark.parametrize("suffix", ["arff", "jsonl", "xls", "zip"])
def test_damage_never_gives_a_traceback(suffix):
    rng, refused = random.Random(0), 0
    for _ in range(60):
        data = bytearray(SAVED[suffix](None))
        for _ in range(4):
            data[rng.randrange(len(data))] = rng.choice(b"{}[]<>\"',%@\\\n\0\xff")
        try:
            read_table(bytes(data), "t")
        except ExplorerError:
            refused += 1
    assert refused


def test_a_crash_of_the_spss_parser_ends_only_its_own_process(tmp_path, monkeypatch):
    data = SAVED["sav"](tmp_path / "t")
    (crash := tmp_path / "crash.py").write_text("import os; os._exit(139)")
    monkeypatch.setattr(readstat_process, "__file__", str(crash))
    with pytest.raises(ExplorerError, match="seems to be damaged"):
        read_table(data, "t")


@pytest.mark.parametrize("name", ["iris", "missing", "test5", "test7", "quoted_nominal"])
def test_arff_agrees_with_scipy(name):
    path = Path(arff.__file__).parent / "tests" / "data" / f"{name}.arff"
    records, about = arff.loadarff(path)
    frame = read_table(path.read_bytes(), name).frame
    assert list(frame) == about.names()
    for key in frame:
        np.testing.assert_array_equal(
            frame[key].to_numpy().astype(records[key].dtype), records[key]
        )


def test_a_mistyped_comment_does_not_hide_an_arff_header():
    text = "% Ponds\n$ measured in May\n@relation ponds\n@attribute depth real\n@data\n1.5\n2\n"
    assert cells(read_table(text.encode(), "t")) == {"depth": [1.5, 2]}


def test_arff_keeps_its_types_escapes_and_sparse_zeros():
    text = r"""@relation r
        @attribute "the day" date "dd/MM/yyyy"
        @attribute size {3,1,2}
        @attribute note string
        @attribute x numeric
        @attribute Class{no,yes}
        @data
        03/04/2024,1,'it\'s 5%, {so}',1.234,yes,{2}
        {0 05/04/2024}
    """
    table = read_table(text.encode(), "t")
    assert cells(table) == {
        "the day": [pd.Timestamp("2024-04-03"), pd.Timestamp("2024-04-05")],
        "size": ["1", "3"],
        "note": ["it's 5%, {so}", None],
        "x": [1.234, 0],
        "Class": ["yes", "no"],
    }
    assert table.reading.target == "Class"
    assert table.lines.tolist() == [8, 9]
    assert "weights" in table.notices[0].text
    with pytest.raises(ExplorerError, match="line 10 does not fit the 5 attributes"):
        read_table(f"{text}{{7 1}}".encode(), "t")


@pytest.mark.slow
def test_value_labels_name_categories_but_leave_a_scale_a_number(tmp_path):
    labels = {"risk": {1: "low", 2: "mid", 3: "high"}, "mood": {1: "sad", 5: "glad"}}

    def saved(**columns):
        options = {"variable_measure": {"risk": "ordinal"}, "missing_ranges": {"risk": [9]}}
        frame = pd.DataFrame(columns)
        return written(pyreadstat.write_sav, frame, variable_value_labels=labels, **options)(
            tmp_path / "t"
        )

    table = read_table(saved(risk=[3, 1, 2, 9], mood=[1, 2, 4, 5]), "t")
    assert cells(table) == {"risk": ["high", "low", "mid", None], "mood": [1, 2, 4, 5]}
    assert (table.columns[0].levels, table.columns[0].ordered) == (("low", "mid", "high"), True)
    new = read_by_schema(saved(risk=[3, 7], mood=[5, 1]), "t", table.columns)
    assert (new.X[0].tolist(), new.X[1, 1]) == ([2, 5], 1)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_json_is_read_in_each_shape_that_pandas_writes(orient):
    found = cells(read_table(FRAME.to_json(orient=orient).encode(), "t"))
    assert {key: found[key] for key in FRAME} == cells(read_table(CSV, "t"))


def test_json_may_be_pasted_with_its_fence_and_a_comment():
    data = b'```json\n// People\n[{"a": 1},\n{"a": 2}]\n```\n'
    assert cells(read_table(data, "t")) == {"a": [1, 2]}


def test_json_fields_may_be_nested_absent_or_long():
    records = [{"id": 12345678901234567891, "home": {"town": "Bath"}}, {"ok": True}]
    assert cells(read_table(json.dumps(records).encode(), "t")) == {
        "id": ["12345678901234567891", None],
        "home.town": ["Bath", None],
        "ok": [None, "True"],
    }


def test_a_saved_tree_is_not_taken_for_a_table():
    model = Path(__file__).parents[1] / "exports" / "models" / "version-1.json"
    with pytest.raises(ExplorerError, match="is a saved tree"):
        read_table(model.read_bytes(), "t")


def test_html_spans_keep_cells_in_their_columns():
    page = b"""<html><table><tr><td>Menu</td></tr></table><table>
        <tr><td colspan=3>Sales</td></tr><tr><th>shop<th>unit<br>price<th>n
        <tr><td rowspan=2>A &amp; B<td>1<td>2<tr><td>3<td>4<tr><td>C<td>5<td>6</table>"""
    assert cells(read_table(page, "t.xls")) == {
        "shop": ["A & B", "A & B", "C"],
        "unit price": [1, 3, 5],
        "n": [2, 4, 6],
    }


def test_the_tables_of_a_zip_are_chosen_as_sheets_are():
    data = zipped(test_csv="a,b\n1,2\n", train_csv=CSV)
    assert read_table(data, "t").reading.sheets == ("train.csv", "test.csv")
    assert peek.outline(data).sheets == ("train.csv", "test.csv")
    assert list(read_table(data, "t", Settings(sheet="test.csv")).frame) == ["a", "b"]
    assert peek.first_lines(data, None, "test.csv") == ["a,b", "1,2"]
    with pytest.raises(ExplorerError, match='no file "other"'):
        read_table(data, "t", Settings(sheet="other"))


SWOLLEN = {
    "gzip": lambda: gzip.compress(b"1,2\n" * 2**23),
    "zip": lambda: zipped(t_csv=b"1,2\n" * 2**23),
    "objects in gzip": lambda: gzip.compress(b'[{"a":1}' + b",{}" * 2**21 + b"]"),
    "fields": lambda: json.dumps([{f"f{j}": 1} for j in range(3000)]).encode(),
    "spans": lambda: b"<table><tr><td rowspan=999>" + b"x" * 2**18 + b"<tr><td>1" * 998,
}


@pytest.mark.parametrize("kind", SWOLLEN)
def test_a_small_file_cannot_swell(kind):
    with pytest.raises(ExplorerError, match="limit"):
        read_table(SWOLLEN[kind](), "t")

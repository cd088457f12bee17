"""A small file that stands for a huge table is read within the limits, or refused."""

import io
import random
import struct
import zipfile

import numpy as np
import pyarrow as pa
import pytest
import xlwt
from pyarrow import parquet

from explorer.schema import ExplorerError
from explorer.tables import limits
from explorer.tables.formats import sheet_sizes
from explorer.tables.read import read_by_schema, read_table

LONG = "x" * 30_000
TOO_MUCH = "would take at least|and the limit"


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsx(rows, after="", shared=LONG, path="worksheets/sheet1.xml"):
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="a" Type="{}/{}" Target="{}"/></Relationships>'.format
    return zipped(
        {
            "_rels/.rels": link(kind, "officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>'
            '<sheet name="s" sheetId="1" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": link(kind, "worksheet", path),
            f"xl/{path}": f"<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>",
            "xl/sharedStrings.xml": f"<sst><si><t>{shared}</t></si></sst>",
        }
    )


NUMBERS = "<row><c><v>1</v></c><c><v>2</v></c></row>"
SHARING = '<row><c><v>1</v></c><c t="s"><v>0</v></c></row>'


def ods(*tables):
    content = "".join(
        f'<table:table table:name="s{i}">{t}</table:table>' for i, t in enumerate(tables)
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content>{content}</office:document-content>",
        }
    )


def ods_row(*cells, times=1):
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def ods_cell(text=None, times=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if text is None:
        return f"{start}/>"
    return f'{start} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


def xls(cells):
    book = xlwt.Workbook()
    sheet = book.add_sheet("s")
    for row, column, value in cells:
        sheet.write(row, column, value)
    book.save(data := io.BytesIO())
    return data.getvalue()


def xlsb(cells):
    """Only the parts that are measured. Every cell has the one shared string."""
    sheet = b"".join(struct.pack("<BBIBBIII", 0, 4, r, 7, 12, c, 0, 0) for r, c in cells)
    strings = b"\x13\xff\x7f" + bytes(2**14 - 1)
    return zipped({"xl/worksheets/sheet1.bin": sheet, "xl/sharedStrings.bin": strings})


def saved(cells, **options):
    options = {"store_schema": False, "compression": "zstd"} | options
    parquet.write_table(pa.table(cells), data := io.BytesIO(), **options)
    return data.getvalue()


def repeated(value, times):
    return pa.DictionaryArray.from_arrays(
        np.zeros(times, np.int8), pa.array([value]) if isinstance(value, str) else value
    )


FAR_ROW = ods_row(ods_cell(), times=900_000) + ods_row(ods_cell(times=8), ods_cell("1"))
SWELLING = {
    "xlsx far cell": lambda: xlsx(NUMBERS + '<row><c r="I900000"><v>1</v></c></row>'),
    "xlsx far cell first": lambda: xlsx(
        f"<row><c r='ZZ900000'><v>1</v></c></row><row r='1'/>{NUMBERS}"
    ),
    "xlsx far row": lambda: xlsx(f'{NUMBERS}<row r="900000">{"<c/>" * 900}<c><v>1</v></c></row>'),
    "xlsx oddly named sheet": lambda: xlsx(SHARING * 9000, path="cells.dat"),
    "xlsx shared text, as Excel writes it": lambda: xlsx(
        "".join(f'<row r="{n}"><c r="A{n}" s="0" t="s"><v>0</v></c></row>' for n in range(1, 9000))
    ),
    "xlsx shared text in a second value": lambda: xlsx(
        '<row><c r="A1" t="s"><v>1<v>0</v></v></c></row>' * 9000
    ),
    "xlsx shared text in a value like a formula": lambda: xlsx(
        '<row><c r="A1" t="s"><f:v>0<v>1</v></f:v></c></row>' * 9000
    ),
    "xlsx far cell, as Excel writes it": lambda: xlsx(
        '<row><c r="I900000"><f>1</f><v>1</v></c></row><row><c r="A1"><v>1</v></c></row>'
    ),
    "csv short lines": lambda: (b"1," * 1999 + b"1\n") * 300 + b"1\n" * 45_000,
    "xlsx shared text": lambda: xlsx(SHARING * 9000),
    "xlsx merged text": lambda: xlsx(
        SHARING * 2 + "<row><c><v>1</v></c></row>" * 9000,
        '<mergeCells><mergeCell ref="B2:B9000"/></mergeCells>',
    ),
    "xlsx markup": lambda: xlsx(NUMBERS + "<a/>" * 5_000_000),
    "ods far cell": lambda: ods(ods_row(ods_cell("1")) + FAR_ROW),
    "ods repeated cell": lambda: ods(ods_row(ods_cell("1", times=1000), times=9000)),
    "ods repeated text": lambda: ods(ods_row(ods_cell(LONG, times=100), times=100)),
    "ods spaces": lambda: ods(ods_row(ods_cell('<text:s text:c="2000000000"/>'))),
    "ods many sheets": lambda: ods(*[ods_row(ods_cell("1", times=1000), times=1000)] * 50),
    "xls far cell": lambda: xls([(0, 0, 1), (65_000, 140, 1)]),
    "xls shared text": lambda: xls([(0, 1, "é東" * 9000), *((i, 0, LONG) for i in range(9000))]),
    "xlsb far cell": lambda: xlsb([(0, 0), (900_000, 900)]),
    "xlsb shared text": lambda: xlsb((i, 0) for i in range(30_000)),
    "parquet constants": lambda: saved(dict.fromkeys("abcdefghij", pa.nulls(2_000_000, pa.int8()))),
    "parquet fixed width": lambda: saved({"a": pa.nulls(9000, pa.binary(30_000))}),
    "parquet bytes": lambda: saved({"a": repeated(pa.array([LONG.encode()]), 9000)}),
    "parquet list of text": lambda: saved(
        {"a": pa.ListArray.from_arrays([0, 9000], repeated(LONG, 9000))}
    ),
    "parquet long list": lambda: saved(
        {"a": pa.ListArray.from_arrays([0, 10**6], np.zeros(10**6))}
    ),
    "parquet prefixes": lambda: saved(
        {"a": pa.chunked_array([pa.array([LONG] * 100)] * 90)},
        use_dictionary=False,
        column_encoding="DELTA_BYTE_ARRAY",
    ),
    "parquet compression": lambda: saved(
        {"a": pa.chunked_array([pa.array([LONG] * 100)] * 50)}, use_dictionary=False
    ),
}


@pytest.mark.parametrize("kind", SWELLING)
@pytest.mark.slow
def test_a_file_that_would_swell_is_refused(kind):
    with pytest.raises(ExplorerError, match=TOO_MUCH):
        read_table(SWELLING[kind](), "t")


def test_repeated_text_in_parquet_is_stored_once():
    data = saved({"a": repeated(LONG, 200_000)})
    table = read_table(data, "t")
    assert table.columns[0].levels == (LONG,)
    assert table.frame.memory_usage(deep=True).sum() < 10**6
    with pytest.raises(ExplorerError, match=TOO_MUCH):  # Each scored row would need its own copy.
        read_by_schema(data, "t", table.columns)


def test_parquet_read_a_few_rows_at_a_time_is_whole(monkeypatch):
    monkeypatch.setattr("explorer.tables.formats.parquet_loader.most_growth", lambda size: 2000)
    words = [f"word {n}" for n in range(500)]
    data = saved(
        {"a": words}, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY", row_group_size=200
    )
    assert read_table(data, "t").frame["a"].tolist() == words


def test_empty_cells_that_only_have_a_style_cost_nothing():
    styled = '<row r="1048576"><c r="XFD1048576" s="0"/></row>'
    assert read_table(xlsx(NUMBERS * 3 + styled), "t").frame.shape == (3, 2)
    rest = ods_row(ods_cell(times=16_384), times=1_048_000)
    rows = ods_row(ods_cell("1", times=2), ods_cell(times=16_382), times=3)
    assert read_table(ods(rows + rest), "t").frame.shape == (3, 2)


def test_a_control_character_in_a_cell_is_no_damage():
    assert len(read_table(xlsx(SHARING * 3, shared="a\x0bb &amp; é"), "t").frame) >= 2


def test_the_text_of_an_xls_file_is_counted_exactly(monkeypatch):
    rng = random.Random(0)
    texts = [rng.choice("aé東") * rng.choice([1, 40, 5000, 20_000]) + str(n) for n in range(60)]
    sizes = []
    monkeypatch.setattr(sheet_sizes, "check_unpacked", lambda name, size, limit: sizes.append(size))
    data = xls((i, 0, text) for i, text in enumerate(texts * 2))
    sheet_sizes.check_workbook(data, "t", len(data))
    assert sizes[-1] == 2 * sum(map(len, texts))


def test_a_larger_file_may_take_more_memory():
    limits.check_growth("t", 10 * 2**20, 1000 * 2**20)
    with pytest.raises(ExplorerError, match=r"1,001 MB of memory.* is 1,000 MB"):
        limits.check_growth("t", 10 * 2**20, 1001 * 2**20)

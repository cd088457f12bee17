"""The currency or percent sign that an .xlsx sheet shows beside a column's plain numbers."""

import io
import re
import zipfile
from xml.etree import ElementTree

from explorer.currencies import is_currency
from explorer.tables.formats.sheet_notices import sheet_blocks
from explorer.tables.formats.sheet_sizes import column_number
from explorer.tables.raw import RawTable

_BUILT_IN = {"9": "0%", "10": "0.00%"}
"""The built-in currency formats are left out: their sign is that of whoever opens the file."""
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"(?: s="([0-9]{1,6})")?[^<>]*(?<!/)>')
_SAMPLED_ROWS = 20


def sheet_units(data: bytes, raw: RawTable, first_column: int) -> dict[str, str]:
    """The unit of each column whose first rows all show one. `first_column` counts from 0."""
    unit_of_style = _units_of_styles(data)
    if not unit_of_style:
        return {}
    lines = set(raw.lines[:_SAMPLED_ROWS].tolist())
    shown: dict[int, set[str]] = {}
    block = next(sheet_blocks(data, raw.reading.sheet or ""), b"")
    for letters, line, style in _FILLED_CELL.findall(block):
        if int(line) in lines:
            place = column_number(letters.decode()) - 1 - first_column
            shown.setdefault(place, set()).add(unit_of_style.get(int(style or 0), ""))
    units = zip(raw.names, map(shown.get, raw.reading.places), strict=True)
    return {name: min(found) for name, found in units if found and len(found) == 1 and min(found)}


def _units_of_styles(data: bytes) -> dict[int, str]:
    try:
        styles = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("xl/styles.xml"))
    except (zipfile.BadZipFile, ElementTree.ParseError, LookupError, ValueError):
        return {}
    formats = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {f.get("numFmtId", ""): f.get("formatCode", "") for f in formats}
    unit_of_code = {key: _unit_of(code) for key, code in codes.items()}
    units = (unit_of_code.get(xf.get("numFmtId", "")) for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: unit for style, unit in enumerate(units) if unit}


def _unit_of(code: str) -> str:
    """The unit in a number format such as 0.0%, "£"#,##0 or #,##0.00 [$€-407]."""
    positive = code[:255].split(";")[0]
    # A percent sign in quotes is only a label, and does not multiply by 100.
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", positive):
        return "%"
    positive = re.sub(r"\[\$([^]-]*)[^]]*\]|\[[^][]*\]|[_*].", r"\1", positive)
    literal = re.sub(r'[#0?.,()"\\ -]', "", positive)
    return literal if is_currency(literal) else ""

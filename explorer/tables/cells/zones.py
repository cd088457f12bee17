"""Time zones that forms spell out, such as GMT+2 and EST, as the offsets that ISO 8601 has."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_HOURS = {
    **{"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6},
    **{"CST": -6, "CDT": -5, "EST": -5, "EDT": -4, "AST": -4, "ADT": -3, "BRT": -3},
    **{"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MEZ": 1, "WAT": 1, "CEST": 2, "MESZ": 2},
    **{"EET": 2, "SAST": 2, "CAT": 2, "EEST": 3, "EAT": 3, "MSK": 3, "PKT": 5, "IST": 5.5},
    **{"WIB": 7, "SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "AEST": 10},
    **{"ACDT": 10.5, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
"""A name that several zones share has its commonest meaning, which a notice states."""
_HOURS |= {
    f"{place} {season} Time": _HOURS[f"{place[0]}{season[0]}T"]
    for place in ("Eastern", "Central", "Mountain", "Pacific")
    for season in ("Standard", "Daylight")
}
# Valid both for Python's `re` and for Arrow's RE2.
_OFFSET = r"(?:GMT|UTC)([-+])([0-9]{1,2}):?([0-9]{2})?(?: \([A-Za-z ]+\))?"
SPELT_ZONE = rf"(?P<zone> (?:{_OFFSET.replace('([', '(?:[', 3)}|{'|'.join(_HOURS)}))$"

Offsets = tuple[tuple[str, str], ...]


def with_offsets(texts: pa.Array) -> tuple[pa.Array, Offsets]:
    """The texts with each spelt-out zone as an offset, and the endings that were so replaced."""
    zones = pc.struct_field(pc.extract_regex(texts, SPELT_ZONE), "zone").dictionary_encode()
    offsets = tuple((zone, _offset(zone.strip())) for zone in zones.dictionary.to_pylist())
    if not offsets:
        return texts, ()
    endings = pa.array([new for _, new in offsets]).take(zones.indices).fill_null("")
    bare = pc.replace_substring_regex(texts, SPELT_ZONE, "")
    return pc.binary_join_element_wise(bare, endings, ""), offsets


def _offset(zone: str) -> str:
    if found := re.fullmatch(_OFFSET, zone):
        return f"{found[1]}{found[2]:0>2}:{found[3] or '00'}"
    hours = _HOURS[zone]
    return f"{int(hours):+03}:{'30' if hours % 1 else '00'}"

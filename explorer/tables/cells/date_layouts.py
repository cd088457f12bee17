"""Date layouts such as "MM/DD/YYYY h:mm pp", in which each letter stands for one character.

Y, M and D are digits of the date, N a letter of the month's name, h, m and s digits of the time,
p a letter of am or pm, and q the quarter. `_` is any character, and a last `%` is a fraction or a
time zone.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.tables.cells.periods import MONTHS

FIELDS = "YMNDqhmsp"
MAX_LAYOUTS = 64

_CLOCK = re.compile(r"(9?9):99(:99)?( ?aa(?!a))?")
_EXAMPLES = 20


def is_layout(text: str) -> bool:
    """Whether it has a year, minutes beside any hour, and `%` nowhere but last."""
    return (
        len(text) <= 80 and "Y" in text and ("h" in text) == ("m" in text) and "%" not in text[:-1]
    )


def iso_text(text: str, layouts: tuple[str, ...], months: dict[str, int]) -> str:
    """A date in one of the layouts as ISO text. Any other text is left as it is."""
    for layout in layouts:
        pattern = re.sub("[YMNDqhmsp_]", ".", re.escape(layout)).replace("%", ".*")
        if not re.fullmatch(pattern, text):
            continue
        part = {m[0][0]: text[m.start() : m.end()] for m in re.finditer(r"(\w)\1*", layout)}
        year = part["Y"] if len(part["Y"]) > 2 else ("20" if part["Y"] < "50" else "19") + part["Y"]
        month = str(months.get(part["N"].lower())) if "N" in part else part.get("M", "1")
        month = str(3 * int(part["q"]) - 2) if "q" in part else month
        day = f"{year}-{month:0>2}-{part.get('D', '1'):0>2}"
        if "h" not in part:
            return day
        hour = part["h"]
        if "p" in part:
            hour = str(int(hour) % 12 + 12 * ["am", "pm"].index(part["p"].lower()))
        rest = text[len(layout) - 1 :] if layout.endswith("%") else ""
        return f"{day} {hour:0>2}:{part['m']}:{part.get('s', '00')}{rest}"
    return text


def infer_layouts(texts: pa.Array, moments: np.ndarray, order: str) -> tuple[str, ...]:
    """The layouts that read `texts` as `moments`, commonest first. `order` is the date order."""
    shaped = pc.replace_substring_regex(texts, "[0-9]", "9")
    shapes = pc.replace_substring_regex(shaped, "[A-Za-zäéû]", "a").dictionary_encode()
    shape_of = shapes.indices.to_numpy()
    layouts: dict[str, None] = {}
    for code in np.argsort(-np.bincount(shape_of), kind="stable")[:MAX_LAYOUTS].tolist():
        places = np.flatnonzero(shape_of == code)
        places = places[:: len(places) // _EXAMPLES + 1]
        examples = list(zip(texts.take(places).to_pylist(), moments[places], strict=True))
        shape = shapes.dictionary[code].as_py()
        if re.match(r"9999-99-99[a ]99:99(?!.*9 ?aa$)", shape):
            continue  # ISO, with a zone.
        scores = {
            layout: sum(_reads_as(text, layout, moment) for text, moment in examples)
            for layout in _candidates(shape, order)
        }
        scores = {layout: score for layout, score in scores.items() if score and is_layout(layout)}
        if scores:
            layouts[max(scores, key=scores.__getitem__)] = None
    layouts |= dict.fromkeys(other for layout in layouts for other in _other_widths(layout))
    return tuple(layouts)[:MAX_LAYOUTS]


def _candidates(shape: str, order: str) -> Iterator[str]:
    """The layouts that a shape such as "99/9/9999 9:99 aa" may have."""
    time = ""
    if clock := _CLOCK.search(shape):
        hour, second, half = clock.groups("")
        time = "h" * len(hour) + ":mm" + second.replace("9", "s") + half.replace("a", "p")
        if clock.end() < len(shape):
            time += "%"
        shape = shape[: clock.start()]
    runs = list(re.finditer(r"9+|a{3,}", shape))[-3:]
    orders = {
        2: ("qY", "Yq") if re.search("(?<!a)a9(?!9)|(?<!9)9a(?!a)", shape) else ("MY", "YM"),
        3: ("DMY", "YMD", "MDY") if order == "day-first" else ("MDY", "YMD", "DMY"),
    }
    for fields in orders.get(len(runs), ()):
        numeric = all(run[0][0] == "9" for run in runs)
        if numeric and order and {fields, order[0].upper()} in ({"MDY", "D"}, {"DMY", "M"}):
            continue  # A cell in the other order must not decide how doubtful ones are read.
        if any(run[0][0] == "a" and f != "M" for f, run in zip(fields, runs, strict=True)):
            continue
        layout = list(shape.replace("a", "Q" if "q" in fields else "_"))
        for field, run in zip(fields, runs, strict=True):
            letter = "N" if field == "M" and run[0][0] == "a" else field
            layout[run.start() : run.end()] = letter * len(run[0])
        yield "".join(layout) + time


def _other_widths(layout: str) -> Iterator[str]:
    """The layout with longer and shorter fields: 12/25/2024 beside 3/4/2024, June beside May."""
    parts = re.split("(M+|D+|h+|N+)", layout)
    short = {"M", "D"} & set(parts)
    widths = {"h": ["h", "hh"]} | {p: [p[0], p[0] * 2] for p in ("M", "MM", "D", "DD") if short}
    widths |= {"N" * n: ["N" * width for width in range(3, 10)] for n in range(4, 11)}
    return map("".join, product(*(widths.get(part, [part]) for part in parts)))


def _reads_as(text: str, layout: str, moment: np.datetime64) -> bool:
    try:
        found = pd.Timestamp(iso_text(text, (layout,), MONTHS))
    except (ValueError, KeyError):
        return False
    return bool(abs(found.to_datetime64() - moment) <= np.timedelta64(1, "us"))

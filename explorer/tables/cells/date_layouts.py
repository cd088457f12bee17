"""Date layouts such as "MM/DD/YYYY h:mm pp", in which each letter stands for one character.

Y, M and D are digits of the date, N a letter of the month's name, h, m and s digits of the time,
and p a letter of am or pm. `_` is any character, and a last `%` is a fraction or a time zone.
"""

import re

FIELDS = "YMNDhmsp"


def is_layout(text: str) -> bool:
    """Whether it has a year, minutes beside any hour, and `%` nowhere but last."""
    return (
        len(text) <= 80 and "Y" in text and ("h" in text) == ("m" in text) and "%" not in text[:-1]
    )


def iso_text(text: str, layouts: tuple[str, ...], months: dict[str, int]) -> str:
    """A date in one of the layouts as ISO text. Any other text is left as it is."""
    for layout in layouts:
        pattern = re.sub("[YMNDhmsp_]", ".", re.escape(layout)).replace("%", ".*")
        if not re.fullmatch(pattern, text):
            continue
        part = {m[0][0]: text[m.start() : m.end()] for m in re.finditer(r"(\w)\1*", layout)}
        year = part["Y"] if len(part["Y"]) > 2 else ("20" if part["Y"] < "50" else "19") + part["Y"]
        month = str(months.get(part["N"].lower())) if "N" in part else part.get("M", "1")
        day = f"{year}-{month:0>2}-{part.get('D', '1'):0>2}"
        if "h" not in part:
            return day
        hour = part["h"]
        if "p" in part:
            hour = str(int(hour) % 12 + 12 * ["am", "pm"].index(part["p"].lower()))
        rest = text[len(layout) - 1 :] if layout.endswith("%") else ""
        return f"{day} {hour:0>2}:{part['m']}:{part.get('s', '00')}{rest}"
    return text

"""Durations and times of day: their text as seconds, and seconds as text."""

import re

from explorer.schema import Clock


def in_minutes(clock: Clock) -> bool:
    """Whether 12:30 is minutes and seconds, rather than hours and minutes."""
    return clock in ("m:ss", "[h:]m:ss")


# Exported Python carries this function's source, so it may use nothing but `re`.
def clock_seconds(text: str, minutes_first: bool) -> float | None:
    """The seconds in 16:40, 4:40 pm, 0:25:00, "1 day, 2:03:04", 1h 30m or PT90S; else None."""
    text = text.strip().lower().replace("−", "-")
    if found := re.fullmatch(
        r"(?:(-?[0-9]{1,6}) days?,? \+?|([-+]))?([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9]))?"
        r"(\.[0-9]+)?",
        text,
    ):
        days, sign, first, second, third, fraction = found.groups("")
        if not third and (fraction or (minutes_first and not days)):
            first, second, third = "0", first, second
        seconds = int(days or 0) * 86400 + int(first) * 3600 + int(second) * 60
        return (seconds + float(f"0{third}{fraction}")) * (-1 if sign == "-" else 1)
    if found := re.fullmatch(
        r"(0?[0-9]|1[0-2])(?::([0-5][0-9])(?::([0-5][0-9]))?)?\s?([ap])\.?m\.?", text
    ):
        hour, minute, second, half = found.groups("0")
        return (
            (int(hour) % 12 + (12 if half == "p" else 0)) * 3600.0 + int(minute) * 60 + int(second)
        )
    units = ("d(?:ays?)?t?", "h(?:ours?|rs?)?", "m(?:in(?:ute)?s?)?", "s(?:ec(?:ond)?s?)?")
    parts = "".join(rf"(?:([0-9]{{1,9}}(?:\.[0-9]+)?) ?{unit},? ?)?" for unit in units)
    # In ISO 8601, P1M is a month.
    if found := re.fullmatch(rf"(?:pt|p(?=[0-9]+d))?(?=[0-9]){parts}", text):
        sizes = zip(found.groups("0"), (86400, 3600, 60, 1), strict=True)
        return sum(float(amount) * size for amount, size in sizes)
    return 0.0 if text == "0" else None


def clock_text(seconds: float, clock: Clock) -> str:
    """Seconds as `clock` writes them, to the microsecond, with more parts only where needed."""
    whole, micros = divmod(round(abs(seconds) * 1e6), 10**6)
    minutes, second = divmod(whole, 60)
    last = f":{second:02}" + f".{micros:06}".rstrip(".0")
    if clock == "m:ss" or (clock == "[h:]m:ss" and minutes < 60):
        text = f"{minutes}{last}"
    else:
        text = f"{minutes // 60:0{2 if clock == 'hh:mm' else 1}}:{minutes % 60:02}"
        if last != ":00" or clock.endswith("ss"):
            text += last
    return f"-{text}" if seconds < 0 and (whole or micros) else text

"""The signs and codes of money. Every pattern is valid both for Python's `re` and for RE2."""

import re

_SIGNS = r"[A-Z]{0,2}\$|[£€¥₹₩₽₺₪₫฿₱₦₴¢]"
_WORDS = r"Rs\.?|Rp|kr\.?|zł|Kč|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|BRL|MXN|SEK|NOK|DKK|PLN|ZAR"
LOOKALIKE_CODES = (
    "AED|ARS|BDT|BGN|BHD|CLP|COP|CZK|EGP|GHS|HKD|HUF|IDR|ILS|ISK|JOD|KES|KRW|KWD|KZT|LKR|MAD|MYR"
    "|NGN|NPR|NZD|OMR|PEN|PHP|PKR|QAR|RMB|RON|RUB|SAR|SGD|THB|TRY|TWD|TZS|UAH|UGX|VND|XAF|XOF"
    "|KSh|Ksh|RM|R"
)
"""Currencies that also start other things: R1 is a round, RM101 a room and COP26 a meeting."""
CURRENCY = f"(?:{_SIGNS}|{_WORDS}|{LOOKALIKE_CODES})"

_SIGN_OF = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "Rs.": "Rs"}
_WRITTEN_AFTER = ("kr", "kr.", "zł", "Kč", "¢")

is_currency = re.compile(CURRENCY).fullmatch


def currency_key(unit: str) -> str:
    """What the names of one currency share, such as USD and $."""
    return _SIGN_OF.get(unit, unit)


def with_currency(digits: str, unit: str) -> str:
    """An unsigned amount with its currency: £5, AED 5 or 5 zł."""
    if unit in _WRITTEN_AFTER:
        return f"{digits} {unit}"
    return f"{unit}{digits}" if re.fullmatch(_SIGNS, unit) else f"{unit} {digits}"

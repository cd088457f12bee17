"""Decodes a text file's bytes, and shows the choice where they do not say how."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass

from explorer.schema import ExplorerError, Notice
from explorer.text import counted, quoted

CODE_PAGES = (
    *("windows-1252", "windows-1250", "windows-1251", "windows-1254"),
    *("cp932", "gb18030", "cp949"),
)
_UNREADABLE = "\ufffd"
_SAMPLED_BYTES = 2**16
_SAMPLED_WORDS = 2
_WORD_LENGTH = 14


@dataclass(frozen=True)
class EncodingNotice(Notice):
    """A warning that the encoding is in doubt, with the choices that would settle it."""

    choices: tuple[tuple[str, str], ...] = ()
    """Each encoding, and some of the file's words as it reads them."""


def as_utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str, list[Notice]]:
    """The text as UTF-8, the encoding that it was read in, and a warning if that is in doubt."""
    if encoding:
        text = decoded(data, encoding)
        notices = _stray_bytes(data, text, name, encoding)
        return text.encode(errors="replace"), encoding, notices
    if data.isascii():
        return data, "utf-8", []

    from bs4.dammit import UnicodeDammit

    # A table has too few words for a statistical guess, which often gets Western files wrong.
    result = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, found = result.unicode_markup or "", result.original_encoding or "utf-8"
    if found == "utf-8" and not result.contains_replacement_characters:
        return data.removeprefix(codecs.BOM_UTF8), found, []
    if found.startswith(("utf-16", "utf-32")):
        return text.encode(), found, []
    doubt = f"The file's letters are ambiguous, and are read as {found}. Which spelling is right?"
    choices = _spellings(data, found)
    return text.encode(), found, [EncodingNotice(doubt, True, "encoding", choices=choices)]


def decoded(data: bytes, encoding: str) -> str:
    """The text in a chosen encoding, with a replacement character for each byte that is not."""
    try:
        return data.decode(encoding, "replace").removeprefix("\ufeff")
    except (LookupError, ValueError):
        raise ExplorerError(
            f"{quoted(encoding)} is not a text encoding. Use a name such as utf-8 or cp1251."
        ) from None


def ascii_start(data: bytes, size: int = 2_000) -> bytes:
    """A file's first bytes, in which ASCII can be matched even if it is saved as UTF-16."""
    return data[:size].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")


def _stray_bytes(data: bytes, text: str, name: str, encoding: str) -> list[Notice]:
    """A warning of a few unreadable bytes. Raises if they show the encoding to be wrong."""
    # A file that was garbled before it was saved has such characters of its own.
    if (count := text.count(_UNREADABLE) - data.count(_UNREADABLE.encode())) <= 0:
        return []
    line = text.count("\n", 0, text.index(_UNREADABLE)) + 1
    what = (
        f"{counted(count, 'byte is', 'bytes are')} not in the encoding {encoding}, "
        f"first on line {line:,}"
    )
    if not _is_mostly_readable(text):
        raise ExplorerError(f"In {name}, {what}. Choose another, or none.")
    return [Notice(f"{what}. Each is shown as {_UNREADABLE}.", True, "encoding")]


def _is_mostly_readable(text: str) -> bool:
    """Whether just one character is unreadable, or at most half of those outside ASCII."""
    outside_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count(_UNREADABLE) <= max(1, outside_ascii / 2)


def _is_nearly_utf8(data: bytes) -> bool:
    return not data.decode(errors="ignore").isascii() and _is_mostly_readable(
        decoded(data, "utf-8")
    )


def _spellings(data: bytes, found: str) -> tuple[tuple[str, str], ...]:
    """A few of the file's words in each common encoding that spells them in its own way."""
    first = re.search(rb"[\x80-\xff]", data)
    start = max(0, (first.start() if first else 0) - _WORD_LENGTH)
    sample = re.split(rb'[\x00-\x20",;]', data[start : start + _SAMPLED_BYTES])
    words = [word for word in dict.fromkeys(sample) if not word.isascii()]
    # Code pages share many letters, so the words with the most show the differences best.
    words.sort(key=lambda word: -len({byte for byte in word if byte > 127}))
    chosen = b", ".join(words[:_SAMPLED_WORDS])
    # Code pages seldom give valid UTF-8 by chance, so they need not be offered beside it.
    encodings = ("utf-8",) if _is_nearly_utf8(b" ".join(words)) else CODE_PAGES
    spellings: dict[str, str] = {}
    for encoding in (found, *encodings):
        with suppress(UnicodeError):
            text = chosen.decode(encoding, "replace" if encoding in (found, "utf-8") else "strict")
            spellings.setdefault(", ".join(map(_round_first_letter, text.split(", "))), encoding)
    return tuple((encoding, spelling) for spelling, encoding in spellings.items())


def _round_first_letter(word: str) -> str:
    """The part of a long word that holds its first letter outside ASCII."""
    place = next((at for at, letter in enumerate(word) if not letter.isascii()), 0)
    return word[max(0, min(place - 4, len(word) - _WORD_LENGTH)) :][:_WORD_LENGTH]

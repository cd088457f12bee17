"""Decodes a text file's bytes."""

import codecs
import re

from explorer.schema import ExplorerError, Notice
from explorer.text import quoted


def as_utf8(
    data: bytes, name: str, encoding: str | None, errors: str = "strict"
) -> tuple[bytes, str, list[Notice]]:
    """The text as UTF-8, the encoding that it was in, and a notice if that is a guess."""
    if encoding:
        try:
            text = data.decode(encoding, errors).removeprefix("\ufeff")
            return text.encode(errors=errors), encoding, []
        except UnicodeError as error:
            raise ExplorerError(
                f"{name} is not in the encoding {encoding} ({error}). Choose another, or none."
            ) from None
        except (LookupError, ValueError):
            raise ExplorerError(
                f"{quoted(encoding)} is not a text encoding. Use a name such as utf-8 or cp1251."
            ) from None
    if data.isascii():
        return data, "utf-8", []

    from bs4.dammit import UnicodeDammit

    # A table has too few words for a statistical guess, which often gets Western files wrong.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, found = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if found == "utf-8" and not decoded.contains_replacement_characters:
        return data.removeprefix(codecs.BOM_UTF8), found, []
    notices = []
    word = re.search(r"\w{0,20}[^\x00-\x7f]+\w{0,20}", text[: 2**16])
    if not found.startswith(("utf-16", "utf-32")):
        example = f", which gives text such as {quoted(word[0], 30)}" if word else ""
        advice = "If letters look wrong, choose another encoding."
        notices = [Notice(f"The file is read as {found}{example}. {advice}", topic="encoding")]
    return text.encode(), found, notices

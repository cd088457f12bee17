"""Small pieces of the sentences in notices and errors."""

from collections.abc import Sequence

from explorer.text import shortened


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: str, most: int = 60, among: Sequence[str] = ()) -> str:
    """A user's text on one line, in quotes, shortened if long but still told from `among`."""
    return f'"{" ".join(shortened(text, most, among).split())}"'


def joined(parts: Sequence[str], word: str = "and") -> str:
    """Commas between the parts, and `word` before the last."""
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def listed(names: Sequence[str], most: int = 6, among: Sequence[str] = ()) -> str:
    """The first few names in quotes, and a count of the rest."""
    rest = [f"{len(names) - most:,} more"] if len(names) > most else []
    return joined([*(quoted(name, among=among or names) for name in names[:most]), *rest])

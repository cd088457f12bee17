"""What a category turns into when a database or pandas guesses its column's type."""

import re
from collections import Counter
from decimal import Decimal

from explorer.schema import Column

_TRUTHS = ({"true", "false"}, {"yes", "no"}, {"t", "f"})
_NUMBER = re.compile(r"[-+]?[0-9]{1,18}(\.[0-9]{1,18})?")
_TIME = re.compile(r"([0-9]{1,2}):([0-9]{2})(:[0-9]{2})?")


def loaded_forms(column: Column) -> dict[str, str | None]:
    """Each text that a level may load as, such as 1 for 01, with its level; None if ambiguous."""
    levels = column.levels
    forms: list[tuple[str, str]] = []
    if any({level.lower() for level in levels} <= words for words in _TRUTHS):
        for level in levels:
            texts = ("true", "1") if level.lower() in ("true", "yes", "t") else ("false", "0")
            forms += [(text, level) for text in texts]
    elif all(map(_NUMBER.fullmatch, levels)):
        for level in levels:
            number = f"{Decimal(level).normalize():f}"
            texts = (number, number if "." in number else f"{number}.0")
            forms += [(text, level) for text in dict.fromkeys(texts)]
    elif all(map(_TIME.fullmatch, levels)):
        for level in levels:
            hour, minute, *second = level.split(":")
            forms.append((f"{hour:0>2}:{minute}:{second[0] if second else '00'}", level))
    uses, own = Counter(text for text, _ in forms), set(levels)
    return {text: level if uses[text] == 1 else None for text, level in forms if text not in own}

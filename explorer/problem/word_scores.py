"""How much the words of a column's name suggest a target.

`benchmarks/fit_target_weights.py` writes `word_scores.txt`. Each line holds a score for a column
of classes, a score for a quantity, and the words that have those two scores.
"""

from collections import Counter
from collections.abc import Container
from functools import cache
from importlib.resources import files

from explorer.problem.names import FILLERS

_SHORTEST_PART = 4
_LONGEST_PART = 18
_PART_SHARE = 0.5
"""How much a word counts if it is only the start or the end of one that is not known."""


def name_score(words: list[str], has_classes: bool) -> float:
    """The mean score of a name's words. A word means different things on a class and a quantity."""
    scores = _scores()
    shares = word_shares(words, scores)
    return sum(share * scores[word][0 if has_classes else 1] for word, share in shares.items())


def word_shares(words: list[str], known: Container[str]) -> dict[str, float]:
    """The known words in a name, each with its share of it: "saleprice" has "sale" and "price"."""
    words = [word for word in words if word.isalpha() and word not in FILLERS]
    shares: dict[str, float] = Counter()
    for word in words:
        if word in known:
            shares[word] += 1 / len(words)
            continue
        lengths = range(min(len(word), _LONGEST_PART), _SHORTEST_PART - 1, -1)
        for parts in ([word[:n] for n in lengths], [word[-n:] for n in lengths]):
            if part := next((part for part in parts if part in known), None):
                shares[part] += _PART_SHARE / len(words)
    return shares


@cache
def _scores() -> dict[str, tuple[float, float]]:
    scores: dict[str, tuple[float, float]] = {}
    for line in files(__package__).joinpath("word_scores.txt").read_text("utf-8").splitlines():
        on_classes, on_quantity, *words = line.split()
        scores |= dict.fromkeys(words, (float(on_classes), float(on_quantity)))
    return scores

"""The grammar of formulas: text to a parse tree, and names and values back to text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from explorer.schema import ExplorerError
from explorer.text import quoted

if TYPE_CHECKING:
    from lark import Lark, Tree

MAX_LENGTH = 4000

_GRAMMAR = r"""
?start: either
?either: both | either _OR both -> or
?both: negation | both _AND negation -> and
?negation: test | _NOT negation -> not
?test: sum
    | sum (COMPARE sum)+ -> compare
    | sum _IN atom -> in
    | sum _NOT _IN atom -> not_in
    | sum _IS atom -> is
    | sum _IS _NOT atom -> is_not
    | sum _BETWEEN sum _AND sum -> between
?sum: product | sum "+" product -> add | sum _MINUS product -> subtract
?product: signed | product _TIMES signed -> multiply | product _OVER signed -> divide
?signed: power | _MINUS signed -> negate | "+" signed
?power: atom | atom _POWER signed -> power
?atom: NUMBER -> number
    | DATE -> date
    | TEXT -> text
    | QUOTED -> quoted
    | WORD+ -> words
    | WORD "(" (either ("," either)*)? ")" -> call
    | "(" either ("," either)* ")" -> brackets
    | "[" either ("," either)* "]" -> brackets
    | _AND "(" all_of ")"
    | _OR "(" any_of ")"
all_of: (either | all_of) "," either -> and
any_of: (either | any_of) "," either -> or

_OR.2: /or(?![\w.])|\|\|?/i
_AND.2: /and(?![\w.])|&&?/i
_NOT.2: /not(?![\w.])|!(?!=)|~/i
_IN.2: /in(?![\w.])|%in%/i
_IS.2: /is(?![\w.])/i
_BETWEEN.2: /between(?![\w.])/i
COMPARE: /<=|>=|<>|!=|==?|[<>≤≥≠]/
_MINUS: /[-−]/
_POWER.2: /\^|\*\*/
_TIMES: /[*×]/
_OVER: /[\/÷]/
DATE.2: /[0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9])/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?/i
TEXT: /'([^']|'')*'|‘[^’]*’/
QUOTED: /"([^"]|"")*"|`[^`]*`|“[^”]*”/
WORD: /[^\W\d][\w.]*/
%ignore /\s+/
"""
_IN_QUOTES = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|“[^”]*”|‘[^’]*’"""
_NAMING = re.compile(rf"\s*(?:({_IN_QUOTES})\s*|([^=<>!]*))(?:=(?!=)|<-)")
_PLAIN = re.compile(r"(?!(or|and|not|in|is|between)$)[^\W\d][\w.]*", re.IGNORECASE)
_HINTS = {
    ",": "Write a number as 1200.5, and join conditions with and.",
    "%": "Write 25% as 0.25, and a remainder as mod(a, b).",
    **dict.fromkeys(("then", "?"), "Write a choice as if(condition, value, other value)."),
    **dict.fromkeys("$€£", "Write an amount as a plain number."),
    **dict.fromkeys("'\"`‘“", "This quote is never closed."),
    **dict.fromkeys(")]", "Check the brackets, and what stands before this one."),
}
_USUAL_HINT = "Check the signs. A name with spaces goes in \"double quotes\", and text in 'single'."


class FormulaError(ExplorerError):
    """A fault in a formula, with the span of characters where it lies."""

    def __init__(self, formula: str, start: int, stop: int, why: str) -> None:
        super().__init__(f"In the formula {quoted(formula, 120)}, at character {start + 1}: {why}")
        self.formula, self.start, self.stop, self.why = formula, start, stop, why


def split_name(formula: str) -> tuple[str, int]:
    """The name in "name = expression" and where the expression starts, or no name and 0."""
    if found := _NAMING.match(formula[:MAX_LENGTH]):
        name = unquoted(found[1]) if found[1] else found[2]
        return " ".join(name.split()), found.end()
    return "", 0


def parse(formula: str, start: int, names: Iterable[str]) -> Tree:
    """The parse tree of `formula[start:]`, whose positions are those in the whole formula."""
    from lark import UnexpectedInput

    if len(formula) > MAX_LENGTH:
        why = f"A formula can have {MAX_LENGTH:,} characters. Split it into steps."
        raise FormulaError(formula, MAX_LENGTH, len(formula), why)
    try:
        return _parser().parse(" " * start + _masked(formula[start:], names))
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            why = "It ends too soon: a value or a closing bracket is lacking."
            raise FormulaError(formula, len(formula), len(formula) + 1, why) from None
        at = error.pos_in_stream or 0
        found = formula[at : at + len(token or " ")]
        why = f"{quoted(found)} cannot stand here. {_HINTS.get(found.lower(), _USUAL_HINT)}"
        raise FormulaError(formula, at, at + len(found), why) from None


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", lexer="basic", propagate_positions=True)


def _masked(text: str, names: Iterable[str]) -> str:
    """`text` with each unquoted name such as `years in job` or `cost ($)` blanked into one word."""
    folded = text.lower()
    awkward = [
        name
        for name in names
        if name.lower() in folded and not _PLAIN.fullmatch(name) and _could_be_bare(name)
    ]
    if not awkward:
        return text
    choices = "|".join(map(re.escape, sorted(awkward, key=len, reverse=True)))
    return re.sub(
        rf"(?<![\w.])({choices})(?![\w.])|{_IN_QUOTES}",
        lambda found: "_" * len(found[0]) if found[1] else found[0],
        text,
        flags=re.IGNORECASE,
    )


def _could_be_bare(name: str) -> bool:
    """Whether a name, written without quotes, could be neither a keyword, a number nor text."""
    return bool(re.match(r"\w.*", name) and re.search(r"[^\W\d]", name)) and not name.isalpha()


def unquoted(token: str) -> str:
    mark = token[0]
    return token[1:-1].replace(mark * 2, mark) if mark in "'\"" else token[1:-1]


def name_text(name: str) -> str:
    """A column's name as a formula writes it."""
    return name if _PLAIN.fullmatch(name) else '"' + name.replace('"', '""') + '"'


def literal_text(text: str) -> str:
    """A piece of text as a formula writes it."""
    return "'" + text.replace("'", "''") + "'"

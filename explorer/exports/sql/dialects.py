"""SQL dialects. Expressions are written in standard SQL, and sqlglot translates them for each."""

import math
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

from sqlglot import exp, parse_one

from explorer.exports.formats import DIALECTS
from explorer.schema import ExplorerError


@dataclass(frozen=True)
class Dialect:
    """One database's way of writing SQL."""

    name: str | None
    """None is what SQLite, DuckDB and PostgreSQL share."""

    def __post_init__(self) -> None:
        if self.name not in (None, *DIALECTS):
            raise ExplorerError(f'"{self.name}" is not a dialect. Use: {", ".join(DIALECTS)}.')

    @property
    def lenient(self) -> bool:
        """Whether any text passes for a number, so that the query itself must check."""
        return self.name in (None, "sqlite", "mysql")

    @property
    def joins_any_type(self) -> bool:
        """Whether `||` takes a number or a date after text, with no cast."""
        return self.name in (None, "sqlite", "duckdb", "postgres")

    @property
    def merges_steps(self) -> bool:
        """Whether a step's columns are worked out anew at each use, unless it is MATERIALIZED."""
        return self.name in (None, "sqlite", "postgres")

    def transpile(self, expression: str, qualified: bool = True) -> str:
        """A standard SQL expression in this dialect; unless `qualified`, with no table names."""
        tree = parse_one(expression).transform(self._mended, copy=False)
        if not qualified:
            for column in tree.find_all(exp.Column):
                column.set("table", None)
        return self._text(tree.transform(self._not_in, copy=False))

    def _text(self, tree: exp.Expr) -> str:
        return tree.sql(self.name or "sqlite")

    def _not_in(self, node: exp.Expr) -> exp.Expr:
        """Write `x NOT IN (…)` for sqlglot's `NOT x IN (…)`, which people misread."""
        if isinstance(node, exp.Not) and isinstance(test := node.this, exp.In):
            test.set("this", exp.Var(this=f"{self._text(test.this)} NOT"))
            return test
        return node

    def _mended(self, node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.DataType):
            if self.name is None and node.is_type("double", "bigint"):
                # SQLite's own REAL and INTEGER have only 32 bits elsewhere.
                kind = "DOUBLE PRECISION" if node.is_type("double") else "BIGINT"
                return exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=kind)
            if self.name == "tsql" and node.is_type("text"):
                return exp.DataType.build("NVARCHAR(4000)")
        if isinstance(node, exp.Div):
            node.set("typed", True)  # No quotient here needs a cast, which would be to REAL.
        if self.name == "tsql" and node.is_string and not node.name.isascii():
            return exp.National(this=node.name)
        return node

    def stripped(self, side: str, text: str, characters: str) -> str:
        """`text` without any of `characters` at its left ("L") or right ("R") end."""
        if self.name == "mysql":  # Its TRIM takes a word, not a set.
            pattern = f"^[{characters}]+" if side == "L" else f"[{characters}]+$"
            return f"REGEXP_REPLACE({text}, '{pattern}', '')"
        return f"{side}TRIM({text}, '{characters}')"

    def raising(self) -> tuple[str, str]:
        """What to put round a message so that the query fails, unless the message is NULL."""
        if self.name is None:  # SQLite casts any text to 0, and fails only on an overflow.
            return "ABS(CAST(", " AS BIGINT) - 9223372036854775807 - 1)"
        if self.lenient:
            return "JSON_EXTRACT('{}', ", ")"
        return "CAST(", f" AS {self.type('BIGINT')})"

    def type(self, name: str) -> str:
        """This dialect's name for a standard type."""
        return self.transpile(f"CAST(x AS {name})").removeprefix("CAST(x AS ")[:-1]

    def number(self, value: float) -> str:
        """A literal for exactly this finite number."""
        digits = repr(float(value)).removesuffix(".0")
        if len(digits) > 15 and "e" not in digits:
            digits += "e0"  # Or it is a decimal first, and is rounded twice.
        if self.name not in (None, "sqlite") or len(digits) < 7 or _sqlite_reads(digits) == value:
            return digits
        # SQLite misreads a few decimals in the last bit, but whole numbers and halving are exact.
        fraction, power = math.frexp(value)
        whole_steps, rest = divmod(abs(power - 53), 60)
        sign = " * " if power > 53 else " / "
        factors = "".join(f"{sign}{2**step}" for step in [60] * whole_steps + [rest])
        return f"(CAST({int(fraction * 2**53)} AS DOUBLE){factors})"


def identifier(name: str) -> str:
    """A name, quoted for standard SQL."""
    return exp.to_identifier(_storable(name), quoted=True).sql()


def string_literal(text: str) -> str:
    """A text as a string literal of standard SQL."""
    return exp.Literal.string(_storable(text)).sql()


def in_list(
    text: str,
    choices: Iterable[str],
    negated: bool = False,
    literal: Callable[[str], str] = string_literal,
) -> str:
    """A test of whether the expression `text` is one of `choices`."""
    first, *others = map(literal, dict.fromkeys(choices))
    if not others:
        return f"{text} {'<>' if negated else '='} {first}"
    return f"{text} {'NOT IN' if negated else 'IN'} ({', '.join([first, *others])})"


def _storable(text: str) -> str:
    if "\0" in text:
        raise ExplorerError(f"SQL cannot hold the null character in {text!r}. Remove it.")
    return text


def _sqlite_reads(digits: str) -> float:
    with closing(sqlite3.connect(":memory:")) as database:
        return database.execute(f"SELECT {digits}").fetchone()[0]

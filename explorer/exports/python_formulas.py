"""Formulas as lines of Python: the twin of `tables.formulas.operations`, with None for missing."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from explorer.schema import Column, Expression
from explorer.tables.formulas.binding import ANSWERS, expression_of
from explorer.tables.formulas.operations import LARGEST, LARGEST_EXPONENT, in_order

_EPOCH = "datetime(1970, 1, 1)"
_MOMENT = f"{_EPOCH} + timedelta(seconds={{0}})"
STRICT = {
    "finite": ("{0}", f"not abs({{0}}) < {LARGEST}"),
    "number": ("float({0})",),
    "add": ("{0} + {1}",),
    "subtract": ("{0} - {1}",),
    "multiply": ("{0} * {1}",),
    "divide": ("{0} / {1}", "{1} == 0"),
    "power": (
        "math.pow({0}, {1})",
        "({1} < 0 if {0} == 0 else {0} < 0 and {1} % 1 "
        f"or abs({{1}} * math.log(abs({{0}}))) >= {LARGEST_EXPONENT})",
    ),
    "log": ("math.log({0})", "{0} <= 0"),
    "sqrt": ("math.sqrt({0})", "{0} < 0"),
    "exp": ("math.exp({0})", f"abs({{0}}) >= {LARGEST_EXPONENT}"),
    "abs": ("abs({0})",),
    "floor": ("{0} // 1",),
    "round": ("math.copysign((abs({0}) + 0.5) // 1, {0})",),
    "less": ("{0} < {1}",),
    "equal": ("{0} == {1}",),
    "not": ("not {0}",),
    **{name: (f"float(({_MOMENT}).{name})",) for name in ("year", "month", "day")},
    "weekday": ("({0} // 86400 + 3) % 7 + 1",),
    "hour": ("{0} // 3600 % 24",),
}
"""Each one's result, and any test for when it has none. A missing argument makes it missing."""
OTHERS = {
    "and": "False if False in ({0}, {1}) else {0} and {1}",
    "or": "True if True in ({0}, {1}) else None if None in ({0}, {1}) else False",
    "missing": "{0} is None",
    "if": "None if {0} is None else {1} if {0} else {2}",
    "coalesce": "{1} if {0} is None else {0}",
}


def formula_lines(
    columns: Sequence[Column], names: Mapping[str, str], variable: Callable[[str], str]
) -> Iterator[str]:
    """Assignments that work out `columns`, once the file's own are read.

    `names` has the variable of each of both, and `variable` makes up a new one.
    """
    terms: dict[Expression, str] = {}
    for column in columns:
        steps = column.formula.steps if column.formula else ()
        yield from (f"# {step!r}" for step in steps[-1:])
        for part in in_order([root := expression_of(column)]):
            if part in terms:
                continue
            if part.op == "constant":
                terms[part] = _constant(part)
            elif part.op == "column" and part.kind != "date":
                terms[part] = names[part.value.name]
            else:
                terms[part] = variable("part")
                yield f"{terms[part]} = {_written(part, terms, names)}"
        value = terms[root]
        if root.kind in ("truth", "date"):
            result = f"{ANSWERS}[{value}]" if root.kind == "truth" else _MOMENT.format(value)
            value = f"None if {value} is None else {result}"
        yield f"{names[column.name]} = {value}"


def _constant(part: Expression) -> str:
    if part.value is None or part.kind == "text":
        return repr(part.value)
    return repr(bool(part.value)) if part.kind == "truth" else repr(float(part.value))


def _written(part: Expression, terms: Mapping[Expression, str], names: Mapping[str, str]) -> str:
    if part.op == "column":
        name = names[part.value.name]
        return f"None if {name} is None else ({name} - {_EPOCH}).total_seconds()"
    texts = [terms[argument] for argument in part.arguments]
    known = [a.op == "constant" and a.value is not None for a in part.arguments]
    if part.op in ("if", "coalesce") and known[0]:  # Python warns of "is" beside a literal.
        return texts[0] if part.op == "coalesce" else texts[1 if part.arguments[0].value else 2]
    if part.op in OTHERS:
        return OTHERS[part.op].format(*texts)
    value, gaps = texts[0], []
    if part.op == "in":
        result = f"{value} in {part.value!r}"
    elif part.op == "bands":
        result = f"{part.levels!r}[sum({value} >= edge for edge in {part.value!r})]"
    elif part.op == "recode":
        result = f"{dict(part.value)!r}.get({value}, {texts[1]})"
    else:
        result, *gaps = (template.format(*texts) for template in STRICT[part.op])
    blanks = (f"{text} is None" for text, fixed in zip(texts, known, strict=True) if not fixed)
    return f"None if {' or '.join([*dict.fromkeys(blanks), *gaps]) or False} else {result}"

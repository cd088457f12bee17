"""What formulas mean, as a hurried person types them, and what a faulty one says."""

import pytest

from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.formulas.steps import with_steps
from explorer.tables.formulas.syntax import FormulaError
from explorer.tables.read import read_table

TABLE = read_table(
    b"Sales,years in job,cost ($),plan,joined,left,ok,size\n"
    b"9,2,5,basic,2024-01-31,2024-03-01,Yes,low\n"
    b"0,,0,pro,2023-12-31,,No,high\n"
    b"-3,4,1.5,,2000-02-29,2000-03-01,Yes,medium\n",
    "shop.csv",
    Settings(orders=(("size", ("low", "medium", "high")),)),
)
Y, N = "yes", "no"
MEANINGS = {
    "sales>8": [Y, N, N],
    '(Sales>8) & (plan=="BASIC")': [Y, N, N],
    "Sales < 1 AND plan <> 'basic'": [N, Y, None],
    "plan = basic or not ok": [Y, Y, None],
    "AND(Sales > -5, Sales < 5, ok)": [N, N, Y],
    "IF(OR(Sales > 8, Sales < 0) and (ok), 1, 0)": [1, 0, 1],
    "ok == True | Sales > 100": [Y, N, Y],
    "Sales / years in job": [4.5, None, -0.75],
    'cost ($) / "SALES"': [5 / 9, None, -0.5],
    "[Sales] + `years_in_job`": [11, None, 1],
    "LN(Sales / 9)": [0, None, None],
    "log10(Sales + 991) = 3": [Y, N, N],
    "-Sales^2 + 2**3": [-73, 8, -1],
    "Sales ^ -0.5 * 3": [1, None, None],
    "round(Sales / 2)": [5, 0, -2],
    "mod(Sales, 2) + ceil(Sales / 2)": [6, 0, 0],
    "-5 < Sales <= 0": [N, Y, Y],
    "((((((((Sales" + ") between 0 and 1" * 8: [Y, Y, Y],
    "Sales between 0 and 9": [Y, Y, N],
    "plan not in ['pro', 'gold']": [Y, N, None],
    "plan is null": [N, N, Y],
    "plan != ''": [Y, Y, N],
    "size >= 'medium'": [N, Y, Y],
    "(Sales > 0) + (Sales > -5)": [2, 1, 1],
    "if(ok, 1, missing)": [1, None, 1],
    "coalesce(plan, 'none')": ["basic", "pro", "none"],
    "bands(Sales, 0, 9)": ["9 and over", "0 to under 9", "under 0"],
    "group(plan, 'cheap' = ('basic', 'lite'))": ["cheap", "pro", None],
    "group(plan, cheap = basic, 'rest')": ["cheap", "rest", None],
    "left - joined": [30, None, 1],
    "days_between('2024-01-01', joined) > 0": [Y, N, N],
    "joined < 2024-01-01": [N, Y, Y],
    "year(joined) * 10000 + month(joined) * 100 + day(joined)": [20240131, 20231231, 20000229],
    "quarter(joined) * 10 + weekday(joined)": [13, 47, 12],
}
FAULTS = {
    "x = Sale > 3": ("Sale", 'Did you mean "Sales"'),
    'x = "plna" = "basic"': ('"plna"', 'Did you mean "plan"'),
    "x = Sales > 50,000": (",", "1200.5"),
    "x = if(Sales > 1,000, 1)": ("000", "plain number"),
    "x = case when Sales > 5 THEN 1 end": ("THEN", "Write a choice as if"),
    "x = log(Sales": ("", "ends too soon"),
    "x = plan + 1": ("plan", "is text, but a number"),
    "x = plan > 'a'": ("plan", "no order"),
    "x = plan = 'abc": ("'", "never closed"),
    "x = joined > 2020": ("2020", "2024-03-31"),
    "x = left - 30 > joined": ("left - 30", "days between"),
    "x = Sales + joined": ("Sales + joined", "days between"),
    "x = bands(Sales, 5, 1)": ("1", "must rise"),
    "x = eval('1') + Sales": ("eval('1')", "no function"),
    "x = 1 + 2": ("1 + 2", "same for every row"),
    "Sales > 8": ("Sales > 8", "name for the new column"),
    "sales = log(Sales)": ("sales ", "already a column"),
}


def prepared(*derive, where=()):
    return with_steps(TABLE, Settings(derive=derive, where=where))


@pytest.mark.parametrize("text", MEANINGS)
def test_a_formula_means_what_it_says(text):
    cells = prepared(f"new one = {text}").frame["new one"].astype(object)
    assert cells.where(cells.notna(), None).tolist() == MEANINGS[text]


@pytest.mark.parametrize("text", FAULTS)
def test_a_fault_says_where_and_why(text):
    where, why = FAULTS[text]
    with pytest.raises(FormulaError, match=why) as raised:
        prepared(text)
    assert text[raised.value.start : raised.value.stop] == where


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        (["x = " + "Sales + " * 600 + "1"], "4,000 characters"),
        (["x = " + "(" * 1900 + "Sales" + ")" * 1900], "too involved"),
        (["x = " + "-" * 3900 + "Sales"], "too involved"),
        (["x = " + "Sales < " * 400 + "Sales"], "too involved"),
        (["x = " + "0 < (" * 35 + "Sales" + ") < 1" * 35], "too involved"),
        (["x = " + "(" * 35 + "Sales" + ") between 0 and 1" * 35], "too involved"),
        (["x0 = Sales", *(f"x{n + 1} = x{n} + x{n}" for n in range(45))], "too involved"),
        ([f"x{n} = Sales" for n in range(51)], "50 steps"),
        ([f"x{n} = Sales" + " + 1" * 70 for n in range(30)], "1,000 operations"),
    ],
)
def test_formulas_past_a_limit_are_refused(steps, why):
    with pytest.raises(FormulaError, match=why):
        prepared(*steps)


def test_a_filter_counts_what_it_drops_and_rows_keep_their_lines():
    table = prepared("Pay = rename(Sales)", "r = 1 / pay", where=("plan != basic",))
    assert (table.columns[0].name, table.column("plan").levels) == ("Pay", ("pro",))
    assert table.lines.tolist() == [3]
    kept, gaps = (notice.text for notice in table.notices[-2:])
    assert "Kept 1 of 3 rows" in kept
    assert "1 went because a value is missing" in kept
    assert '"r" is missing in 1 row' in gaps


def test_a_filter_that_keeps_nothing_names_the_misspelt_level():
    with pytest.raises(ExplorerError, match=r'no row has "basci". The values are "basic" and'):
        prepared(where=("plan = 'basci'",))

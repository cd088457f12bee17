"""The rules as an HTML table, for the report and the page."""

from html import escape
from pathlib import Path

from explorer.explain.plain import class_phrase, plain_rule
from explorer.explain.wording import like_answer
from explorer.exports.rule_table import Record, interval_text, records, rule_table
from explorer.figures.common import markup
from explorer.figures.common.palette import MUTED
from explorer.number_format import fixed, percent
from explorer.quantities import error_text
from explorer.run import Run
from explorer.text import counted

STYLE = Path(__file__).with_name("rules.css").read_text(encoding="utf-8")


def headings(run: Run) -> dict[str, str]:
    """Each column's plain title, by the column of `rule_table` that it is sorted on."""
    model = run.model
    titles = {"leaf": "If", "answer": "Predict", "coverage": "Coverage"}
    if model.interest is not None:
        titles["train_rate"] = f"Rate of {class_phrase(model, model.interest, 24)}"
    if model.task == "classification":
        titles |= {"lift": "Lift", "train_precision": "Right on training rows"}
        return titles | ({"test_precision": "Right on test rows"} if len(run.test) else {})
    titles["train_rmse"] = "Error on training rows"
    return titles | ({"test_rmse": "Error on test rows"} if len(run.test) else {})


def rules_html(
    run: Run, most: int, by: str = "coverage", rising: bool = False, clickable: bool = False
) -> str:
    """The table of rules.

    If `clickable`, `data-pick` is "sort:COLUMN" on a heading and "leaf:NODE" on a rule.
    """

    def button(pick: str, text: str) -> str:
        return f'<button data-pick="{pick}">{text}</button>' if clickable else text

    titles, rules = headings(run), rule_table(run, most, by, rising, plain_rule)
    arrows = {by: "&nbsp;↑" if rising else "&nbsp;↓"}
    head = [
        button(f"sort:{key}", escape(text) + arrows.get(key, "")) for key, text in titles.items()
    ]
    lines = [
        [
            button(f"leaf:{rule['leaf']}", _name(rule) + escape(rule["rule"])),
            *(_cell(run, rule, key) for key in list(titles)[1:]),
        ]
        for rule in records(rules)
    ]
    notes = ["Coverage is the share of training rows."]
    if run.model.task == "classification":
        of = "the predicted class" if run.model.interest is None else "the class of interest"
        notes.append(f"Lift is how many times commoner {of} is here than overall.")
        notes.append("A bar spans the 95% interval of the precision: the longer, the less sure.")
    if len(rules) < run.tree.n_leaves:
        notes.append(f"These are the first {len(rules)} of {run.tree.n_leaves:,} rules.")
    table = markup.table("Rules", head, lines)
    return f'<div class="te-rules">{table}{markup.note(" ".join(notes))}</div>'


def _name(rule: Record) -> str:
    return f"<b>{escape(rule['name'])}:</b> " if rule["name"] else ""


def _cell(run: Run, rule: Record, key: str) -> str:
    part, _, measure = key.partition("_")
    if key == "answer":
        if run.model.task == "regression":
            return str(rule["prediction"])
        return markup.class_name(run.model, rule["answer"], 24)
    if key == "lift":
        return fixed(rule["lift"], 2)
    if key in ("coverage", "train_rate"):
        return escape(percent(rule[key], 1))
    if not (rows := rule[f"{part}_rows"]):
        return "<small>no rows</small>"
    if measure == "rmse":
        mean = like_answer(run.model, rule["leaf"], rule[f"{part}_mean"])
        error = error_text(run.model.target, rule[key], 3)
        return f"RMSE {error}<br><small>{counted(rows, 'row')}, mean {mean}</small>"
    low, high = rule[f"{part}_low"], rule[f"{part}_high"]
    reach = markup.bar([(low, "none"), (max(high - low, 0.02), MUTED)])
    return (
        f"{escape(percent(rule[key]))} <small>({rule[f'{part}_hits']:,} of {rows:,})</small>"
        f'<span class="te-interval">{reach}'
        f"<small>{escape(interval_text(rule, part))}</small></span>"
    )

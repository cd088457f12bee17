"""The methods paragraph: what was done to get a run, in words that a paper could print."""

import numpy as np

from explorer.experiments.wording import unseen_text
from explorer.explain.weighting import answer_rule
from explorer.problem.holdout import holdout_column
from explorer.run import Run
from explorer.schema import CRITERIA
from explorer.settings import SETTINGS
from explorer.tables.formulas.compiling import steps_of
from explorer.tables.formulas.steps import conditions
from explorer.text import counted, joined, listed, quoted

NAMED_FEATURES = 30


def methods(run: Run) -> str:
    """The data and its preparation, the growing of the tree, and how it was tested."""
    return " ".join([*_data(run), *_growing(run), *_answers(run), *_testing(run)])


def _data(run: Run) -> list[str]:
    data, model = run.dataset, run.model
    table = data.table
    rows = len(run.train) if table.test_start else len(data.rows)
    sentences = [f"The analysis used {counted(rows, 'row')} of {quoted(table.name)}."]
    if model.filters:
        sentences.append(f"Only rows with {conditions(model.filters)} were kept.")
    if unused := len(table.frame) - len(data.rows):
        lack = "no usable outcome or weight" if data.weight else "no usable outcome"
        sentences.append(f"It left out {counted(unused, 'row')} with {lack}.")
    weight = [data.weight] if data.weight else []
    if steps := steps_of([model.target, *model.features, *model.filters, *weight]):
        sentences.append(f"These columns were worked out first: {'; '.join(steps)}.")
    return sentences


def _growing(run: Run) -> list[str]:
    data, model, settings, tree = run.dataset, run.model, run.settings, run.tree
    features = listed(model.feature_names, NAMED_FEATURES)
    limits = [
        setting.stated.format(getattr(settings, name), label=setting.label)
        for name, setting in SETTINGS.items()
        if setting.is_limit and getattr(settings, name) != setting.off
    ]
    sentences = [
        f"A {model.task} tree (CART) was grown with Tree Explorer on "
        f"{counted(len(run.train), 'training row')}, to predict {quoted(model.target.name)} from "
        f"{counted(len(model.features), 'feature')}: {features}.",
        f"Splits were chosen by the {CRITERIA[tree.criterion].label} criterion, with "
        f"{joined(limits) if limits else 'no limit on size and no pruning'}.",
    ]
    if settings.edits:
        sentences += [notice.text for notice in run.edit_notices if not notice.warning]
    if any(column.kind == "category" and not column.ordered for column in model.features):
        sentences.append("Categories were split into two groups of levels, without dummy coding.")
    if np.isnan(run.study.training.X).any():
        sentences.append("Missing values were not imputed: each split learnt where to send them.")
    if data.weight:
        sentences.append(f"Training rows were weighted by {quoted(data.weight.name)}.")
    if settings.class_weight and model.task == "classification":
        sentences.append("Class weights gave every class the same total weight.")
    if settings.merge_leaves:
        sentences.append("Sibling leaves with the same prediction were merged.")
    leaves = counted(tree.n_leaves, "leaf", "leaves")
    return [*sentences, f"The tree has {leaves} and a depth of {tree.max_depth}."]


def _answers(run: Run) -> list[str]:
    model, weighted = run.model, run.dataset.weight or run.model.is_weighted
    usual = "its commonest class"
    if model.task == "regression":
        usual = f"the {'weighted ' if weighted else ''}mean of its training rows"
    rule = answer_rule(model) if model.classes else []
    unweighted = ["Counts, rates and scores are of rows, unweighted."] if weighted else []
    return [*(rule or [f"A leaf predicts {usual}."]), *unweighted]


def _testing(run: Run) -> list[str]:
    if len(run.test):
        how = f"It was tested on {counted(len(run.test), 'row')} that it was not grown on"
        return [f"{how}, {_choice_of_test_rows(run)}.", *_intervals(run)]
    if not run.deals:
        return ["No rows were kept for testing, so every score is on the training rows."]
    return [
        f"No rows were kept for testing. Scores are cross-validated on {unseen_text(run)} (seed "
        f"{run.settings.seed}), growing a tree with the same settings for each fold.",
        "The figures for segments, rules and single classes are from the training rows.",
        *_intervals(run),
    ]


def _choice_of_test_rows(run: Run) -> str:
    settings = run.settings
    if settings.holdout == "file":
        return "from a separate file"
    if settings.holdout == "random":
        strata = " within each class" if run.model.classes else ""
        return f"drawn at random{strata} (seed {settings.seed})"
    column = quoted(holdout_column(run.dataset.table, settings).name)
    if settings.holdout == "latest":
        return f"the latest by {column}"
    return f"drawn at random as whole groups of {column} (seed {settings.seed})"


def _intervals(run: Run) -> list[str]:
    kind = ", by Wilson's method for rates and accuracy" if run.model.classes else ""
    return [f"Intervals are 95%{kind}, and take rows to be independent."]

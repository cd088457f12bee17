"""Saved projects on the command line."""

import json
import re
from pathlib import Path

import pytest

from explorer.links import sealed
from explorer.project_file import Project, write_project

VERSION_1 = Path(__file__).parents[1] / "projects" / "version-1.treeproject"
"""Never replace it: people have such files."""
CHOICES = {
    "dataset": "upload",
    "file": "shop.csv",
    "target": "bought",
    "task": "classification",
    "features": '["age","income"]',
    "test_size": "0",
    "max_depth": "1",
    "edits": '[["","at-most","age",["30"]]]',
}


@pytest.fixture
def save(tmp_path):
    def write(table=None, test_table=None, **more):
        path = tmp_path / "work.treeproject"
        path.write_bytes(write_project(Project(sealed(CHOICES | more), table, test_table)))
        return path

    return write


def test_a_project_gives_the_tree_that_the_same_flags_do(cli, shop, save):
    flags = ["--test-size", 0, "--max-depth", 1, "--edits", CHOICES["edits"]]
    expected = cli("fit", shop, *flags).out
    assert "age <= 30" in expected
    assert cli("fit", save(shop.read_bytes())).out == expected
    assert cli("fit", shop, "--project", save()).out == expected


def test_a_version_1_project_grows_the_same_tree(cli):
    printed = cli("fit", VERSION_1).out
    assert re.findall(r"(\S+ \S+ \S+)\? +entropy", printed) == [
        "size is small",
        "zone is 13",
        "discount <= 25%",
    ]
    assert "18 of 20 unseen rows" in printed


def test_flags_override_a_project(cli, shop, save):
    project = save(shop.read_bytes())
    assert "income <= 67500" in cli("fit", project, "--edits", "[]").out
    result = cli("fit", project, "--target", "income", "--task", "regression")
    assert (result.code, "by hand" in result.out + result.err) == (0, False)


def test_next_months_file_is_told_every_choice_that_it_lacks(cli, shop, save):
    shop.write_text(shop.read_text().replace("age", "years"))
    result = cli("fit", shop, "--project", save(kinds='[["age","number"]]', positive_class="maybe"))
    assert "income <= 67500" in result.out
    for choice in ("predicting from", "the kind of", "the splits by hand on"):
        assert f'{choice} "age"' in result.err
    assert 'the class of interest "maybe"' in result.err


def test_a_project_never_predicts_another_column(cli, shop, save):
    shop.write_text(shop.read_text().replace("bought", "paid"))
    result = cli("fit", shop, "--project", save())
    assert (result.code, result.out) == (1, "")
    assert 'no column "bought"' in result.err


def test_what_a_project_does_not_hold_is_asked_for(cli, shop, save):
    assert "add --project work.treeproject" in cli("fit", save()).err
    assert "Add --test-file" in cli("fit", save(shop.read_bytes(), holdout="file")).err
    assert "not a project file" in cli("fit", shop, "--project", shop).err
    assert "max_depth cannot be" in cli("fit", shop, "--project", save(max_depth="deep")).err


def test_a_project_is_never_overwritten(cli, shop, save):
    result = cli("fit", shop, "--project", save(), "--format", "text", "-o", "work.treeproject")
    assert "would replace an input" in result.err


def test_tune_and_inspect_take_a_project(cli, shop, save):
    project = save(shop.read_bytes(), folds="2", kinds='[["income","category"]]')
    columns = json.loads(cli("inspect", project, "--json").out)["columns"]
    assert [column["kind"] for column in columns] == ["number", "category", "category"]
    tuned = cli("tune", project)
    assert tuned.code == 0, tuned.err
    assert (
        tuned.out
        == cli("tune", project, "--folds", 2).out
        != cli("tune", project, "--folds", 3).out
    )

"""The words and numbers in the score figures and the node panel."""

import html
import re

import pytest

from explorer.figures.explore import details, scores
from tests.random_runs import random_run


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def test_the_headline_is_the_score_on_test_rows(run_of):
    run = run_of("wine")
    right = (run.predicted == run.dataset.y)[run.test]
    assert words(scores.headline(run)).startswith(f"{right.mean():.0%} correct on {len(right)} uns")
    assert "no test rows" in words(scores.headline(run_of("wine", test_size=0)))


def test_the_matrix_has_actual_classes_in_rows(run_of):
    run = run_of("purchases", test_size=0, max_depth=1)
    assert words(scores.confusion_table(run)).endswith("no 4 0 ■ yes 1 5")
    assert words(scores.confusion_table(run, shares=True)).endswith("yes 17% 83%")
    assert words(scores.class_table(run)).endswith("no 4 100% 80% 0.89 ■ yes 6 83% 100% 0.91")
    assert run.rows_in_cell(1, 0).tolist() == [1]


def test_the_panel_gives_the_rule_and_the_reason_for_a_leaf(run_of):
    run = run_of("purchases", test_size=0)
    panel = words(details.node_panel(run, run.tree.find("LL")))
    assert panel.startswith("If income <= 67500 and age <= 41.5 , the tree predicts ● no")
    assert "4 training" in panel
    assert "same answer" in panel


@pytest.mark.parametrize("seed", range(4))
def test_no_name_becomes_markup(seed):
    run = random_run(seed)
    parts = [scores.headline(run), scores.importance_bars(run)]
    parts += [details.node_panel(run, node) for node in range(run.tree.node_count)]
    if run.model.classes:
        parts += [scores.confusion_table(run), scores.class_table(run)]
    assert not re.search("<x>|<=|R&D", "".join(parts))

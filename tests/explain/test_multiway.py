"""One branch for each value, against the textbook's play-tennis figures and scikit-learn."""

import math

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from explorer.explain.multiway import (
    binary_gain,
    identifier_score,
    multiway_arithmetic,
    multiway_scores,
)
from explorer.figures.splits.multiway import multiway_story, multiway_table
from explorer.figures.splits.reasons import arithmetic_table


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_play_tennis_gives_the_books_figures(run_of, criterion):
    root = run_of("tennis", criterion=criterion).group(0)
    scores = multiway_scores(root).values()
    assert [round(score.gain, 3) for score in scores] == [0.247, 0.029, 0.152, 0.048]
    assert [round(score.gain_ratio, 3) for score in scores] == [0.156, 0.019, 0.152, 0.049]
    assert round(binary_gain(root, 0), 3) == 0.226
    day = identifier_score(root)
    assert (round(day.gain, 3), day.split_information) == (0.94, pytest.approx(math.log2(14)))


def test_the_working_uses_the_nodes_counts_and_a_ratio_has_no_unit(run_of):
    root = run_of("tennis").group(0)
    bits, nats = (
        {line.name: line for line in multiway_arithmetic(root, 0, unit).lines}
        for unit in ("bits", "nats")
    )
    assert bits["sunny"].working == "− 3/5 × log₂(3/5) − 2/5 × log₂(2/5)"
    assert bits["All branches"].working == "4/14 × 0 + 5/14 × 0.970951 + 5/14 × 0.970951"
    assert bits["Gain ratio"].working == "0.24675 ÷ 1.57741"
    assert nats["Gain"].result == pytest.approx(bits["Gain"].result * math.log(2))
    assert nats["Gain ratio"].result == bits["Gain ratio"].result


@pytest.fixture(scope="module")
def messy():
    random = np.random.default_rng(0)
    shop = random.choice([*(f"<u>{letter}" for letter in "abcdefghi"), None], 200)
    return pd.DataFrame({"<u>shop": shop, "y": random.choice(list("pqr"), 200, p=[0.6, 0.3, 0.1])})


def test_many_values_and_blanks_gain_their_mutual_information(run_of, messy):
    root = run_of(messy, target="y", test_size=0).group(0)
    shop, [score] = messy["<u>shop"].fillna("blank"), multiway_scores(root).values()
    assert score.gain == pytest.approx(mutual_info_score(shop, messy["y"]) / math.log(2))
    assert score.split_information == pytest.approx(entropy(shop.value_counts(), base=2))
    lines = {line.name: line.result for line in multiway_arithmetic(root, 0).lines}
    assert (len(lines), lines["Gain"]) == (10, pytest.approx(score.gain))


def test_balanced_classes_count_equally(run_of, messy):
    root = run_of(messy, target="y", class_weight="balanced").group(0)
    assert identifier_score(root).gain == pytest.approx(math.log2(3))
    assert multiway_arithmetic(root, 0).lines[0].result == pytest.approx(math.log2(3))


def test_users_text_stays_text(run_of, messy):
    root = run_of(messy, target="y").group(0)
    scores = multiway_scores(root)
    for html in (
        multiway_story(root, 0, scores[0], "bits"),
        multiway_table(root, scores, 0, "bits"),
        arithmetic_table(multiway_arithmetic(root, 0)),
    ):
        soup = BeautifulSoup(html, "html.parser")
        assert "<u>" in soup.text
        assert not soup.u

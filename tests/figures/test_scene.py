"""The page's tree: it fits, nothing overlaps, and nothing is lost by folding."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from explorer.figures.common.plots import to_json
from explorer.figures.tree.lettering import fitted, text_width, wrap_words
from explorer.figures.tree.scene import SMALLEST_ZOOM, Frame, cards_holding, tree_scene
from explorer.figures.tree.sketches import CUT, split_sketch
from explorer.text import shortened
from tests.random_runs import chain_run, random_run


def overlap(a, b):
    return all(
        a[start] < b[start] + b[size] and b[start] < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def by_path(scene):
    return {card["path"]: card for card in scene["nodes"]}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("frame", [Frame(), Frame(sideways=True), Frame(340, 480)])
def test_any_tree_fits_its_frame_and_accounts_for_every_leaf(seed, frame):
    run = random_run(seed, rows=300)
    scene = tree_scene(run.model, frame, run if seed % 2 else None)
    width, height = scene["size"]
    assert width * SMALLEST_ZOOM <= frame.width + 1
    assert height * SMALLEST_ZOOM <= frame.height + 1
    assert not any(overlap(a, b) for a, b in combinations(scene["nodes"], 2))
    ends = [card for card in scene["nodes"] if card["leaf"] or card["folded"]]
    counts = [1 if c["leaf"] else int(c["title"][0].split()[0].replace(",", "")) for c in ends]
    assert sum(counts) == run.tree.n_leaves
    assert all(run.tree.find(card["path"]) == card["node"] for card in scene["nodes"])


def test_yes_comes_first_and_says_where_missing_goes():
    run = random_run(0)
    cards = by_path(tree_scene(run.model, Frame(unfold_all=True)))
    assert len(cards) == run.tree.node_count
    for node in run.tree.splits:
        yes, no = (cards[run.tree.path(node) + step] for step in "LR")
        assert yes["x"] < no["x"]
        assert (yes["branch"].split()[0], no["branch"].split()[0]) == ("yes", "no")
        assert ("missing" in yes["branch"]) <= run.tree.missing_go_to_left[node]
        assert ("missing" in no["branch"]) <= (not run.tree.missing_go_to_left[node])
    assert any("missing" in card["branch"] for card in cards.values())


def test_a_deep_node_can_be_unfolded_and_is_marked_while_folded():
    run = chain_run(200)
    deepest = int(run.tree.depth.argmax())
    path, folded = run.tree.path(deepest), tree_scene(run.model, Frame())
    (holder,) = cards_holding(folded, run.model, np.array([deepest]))
    assert path.startswith(holder)
    assert by_path(folded)[holder]["folded"]
    assert path in by_path(tree_scene(run.model, Frame(unfolded=frozenset([path[:-1]]))))


def test_hidden_details_are_not_sent(run_of):
    run = run_of("iris")
    hidden = frozenset(["question", "answer", "impurity", "mix"])
    for secret in ("petal", "setosa", "gini"):
        assert secret in to_json(tree_scene(run.model, Frame(), run))
        assert secret not in to_json(tree_scene(run.model, Frame(hidden=hidden), run))


def test_leaves_follow_the_cutoff_and_give_the_rate(run_of):
    model = run_of("purchases", test_size=0, max_depth=1).model
    assert by_path(tree_scene(model, Frame()))["L"]["notes"][-1] == "says no"
    leaf = by_path(tree_scene(replace(model, positive=1, cutoff=0.2), Frame()))["L"]
    assert (leaf["title"], leaf["notes"][-1]) == (["20% bought"], "says yes")


def test_a_splits_histogram_has_the_yes_rows_left_of_its_line(run_of):
    *bars, line = split_sketch(run_of("purchases", test_size=0), 0)
    assert line.colour == CUT
    left = [bar for bar in bars if bar.x < line.x]
    assert sum(bar.height for bar in left) == pytest.approx(sum(b.height for b in bars) / 2)
    assert len({bar.colour for bar in bars if bar not in left}) == 1


@pytest.mark.parametrize("text", ["a" * 90, "one two_three-four " * 9, "年齢" * 30])
def test_long_names_wrap_and_lose_their_middle(text):
    lines = fitted(lambda letters: shortened(text, letters), 100)
    assert len(lines) == 3
    assert "…" in "".join(lines)
    assert text.strip().endswith(lines[-1][-3:])
    assert max(map(text_width, lines)) <= 100


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("PaymentMethod", ["Payment", "Method"]),
        ("Cardiovascularity", ["Cardiovascularity"]),
        ("StreamingMoviesOnline", ["Streaming", "MoviesOnline"]),
        ("total_day_minutes", ["total_day_", "minutes"]),
    ],
)
def test_a_narrow_card_keeps_words_whole(text, lines):
    assert wrap_words(text, 92) == lines

"""DOT, as Graphviz itself reads it."""

from xml.etree import ElementTree

import pandas as pd

from explorer.figures.tree.dot import render, tree_dot
from explorer.figures.tree.rendering import draw, draw_apart
from tests.random_runs import chain_run


def texts(dot):
    svg = ElementTree.fromstring(render(dot))
    return [text.text.strip() for text in svg.findall(".//{*}text")]


def test_names_come_out_as_typed(run_of):
    classes = ["<=50K", "a\\", "\\N &amp;", '"x"']
    frame = pd.DataFrame({"R&D <a>": [1.5, 2.5, 3.5, 4.5], "y": classes})
    drawn = texts(tree_dot(run_of(frame, test_size=0).model))
    assert all(drawn.count(name) == 2 for name in classes), "once in a leaf, once in the legend"
    assert "R&D <a> ≤ 2" in drawn


def test_a_child_process_draws_the_same_picture():
    dot = tree_dot(chain_run(5).model)
    assert draw_apart(dot, "svg", 0) == draw(dot, "svg", 0)


def test_a_huge_tree_is_folded():
    assert "+91 leaves" in texts(tree_dot(chain_run(99).model, most_leaves=10))

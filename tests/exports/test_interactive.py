"""The interactive file: the right trees, nothing that it should not hold, and a browser's view."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.exports.interactive.runs import to_interactive
from explorer.figures.explore import scores
from explorer.tables.samples import SAMPLES
from tests.exports.played import all_text, unpacked

HOSTILE = '</script><img src=x onerror="document.title=1">&amp;<!--'


@pytest.fixture(scope="module")
def salaries():
    """Cells of many digits, which nothing but a leak could put in a file."""
    rng = np.random.default_rng(0)
    age, bonus, rent = rng.uniform(20, 60, (3, 80)).round(4)
    return pd.DataFrame({"age": age, "bonus": bonus, "rent": rent, "pay": (age * bonus).round(3)})


def test_each_stop_is_the_tree_that_a_fit_there_gives(run_of):
    frames = unpacked(to_interactive(run_of("penguins", min_samples_leaf=4)))
    assert {choice for choice, _ in frames} == {"Gini", "Entropy"} and len(frames) > 8
    for (choice, depth), frame in frames.items():
        run = run_of("penguins", min_samples_leaf=4, criterion=choice.lower(), max_depth=int(depth))
        assert set(frame["nodes"]) == set(map(run.tree.path, range(run.tree.node_count)))
        assert frame["headline"] == scores.headline(run)
        assert frame["matrix"].startswith(scores.confusion_table(run))


def test_rivals_are_those_of_the_textbook(run_of):
    frames = unpacked(to_interactive(run_of("tennis", test_size=0)))
    rivals = frames["Entropy", "1"]["nodes"][""]["rivals"]
    assert re.search(r"humidity[^<]*</th><td>0\.1518<", rivals)
    assert re.search(r"wind[^<]*</th><td>0\.04813<", rivals)


def test_the_largest_sample_is_under_three_megabytes_and_is_credited(run_of):
    html = to_interactive(run_of("churn", max_depth=None))
    assert len(html.encode()) < 3_000_000
    assert "holds rows of the table" in html and SAMPLES["churn"].source in html


def test_a_table_of_ones_own_leaves_no_row_in_the_file(run_of, salaries):
    run = run_of(salaries, target="pay", max_depth=2)
    private, open_ = to_interactive(run), to_interactive(run, include_rows=True)

    def quoted(html):
        text = all_text(html)
        return {cell for cell in salaries.to_numpy().ravel() if str(cell) in text}

    medians = {np.sort(column)[(len(column) - 1) // 2] for column in run.study.training.X.T}
    assert quoted(private) <= medians and len(quoted(open_)) > 150
    assert "lists none of the table" in private and "holds rows of the table" in open_
    assert "Highest" not in all_text(private)
    for frame in unpacked(private).values():
        assert not any(re.search(r"\b[12] rows?", c["about"]) for c in frame["opened"]["nodes"])
        assert all(end == round(end) for end in frame["regions"]["layout"]["xaxis"]["range"])


def test_a_table_is_no_sample_for_having_its_name(run_of, tmp_path):
    (path := tmp_path / "iris.csv").write_text("x,y\n" + "1,a\n2,b\n" * 9)
    assert "lists none of the table" in to_interactive(run_of(path, target="y"))


def test_an_exercise_keeps_its_secrets_and_its_locks(run_of):
    run = run_of("iris")
    html = to_interactive(run, hidden=["question"], locked=["criterion"], prompt="Find <it>.")
    frames = unpacked(html)
    assert {choice for choice, _ in frames} == {"Gini"} and "petal" not in str(frames)
    assert "Find &lt;it&gt;." in html and "The training rows" in html
    frames = unpacked(to_interactive(run, hidden=["impurity"], locked=["max_depth"]))
    assert {depth for _, depth in frames} == {"3"} and "0.667" not in str(frames)
    assert "0.667" in str(unpacked(to_interactive(run, locked=["max_depth"])))


@pytest.mark.parametrize("y", [list("ab") * 15, np.arange(30.0) / 7, ["a"] * 30])
def test_one_feature_with_gaps_and_infinity_is_drawn(run_of, y):
    frame = pd.DataFrame({"x": [np.nan, np.inf, *range(28)], "y": y})
    for include_rows in (False, True):
        html = to_interactive(run_of(frame, target="y", features=("x",)), include_rows)
        assert all(frame["regions"]["data"] for frame in unpacked(html).values())


def test_it_plays_from_disk_with_no_network_and_names_stay_text(browser, run_of, tmp_path):
    iris = run_of("iris").dataset.table.frame.rename(columns={"petal length (cm)": HOSTILE})
    iris["species"] = iris["species"].cat.rename_categories({"setosa": HOSTILE})
    run = run_of(iris, target="species")
    html, mistaken = to_interactive(run, include_rows=True), run.leaves[run.rows_in_cell(1, 2)]
    (path := tmp_path / "tree.html").write_text(html, encoding="utf-8")
    with browser.new_context(offline=True, reduced_motion="reduce") as context:
        page, faults, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        nodes = page.get_by_role("treeitem")
        expect(nodes).to_have_count(9)
        expect(page.locator(".panel")).to_contain_text(HOSTILE)

        page.locator('[data-pick="1,2"]').click()
        expect(page.locator(".te-node.te-marked")).to_have_count(len(set(mistaken)))
        nodes.first.focus()
        for key in ("ArrowDown", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".panel")).to_contain_text(f"If {HOSTILE} > 2.6")
        expect(page.locator(".rivals tr")).to_have_count(5)

        page.get_by_role("slider", name="Max depth").press("ArrowLeft")
        expect(nodes).to_have_count(5)
        page.get_by_label("Side by side").check()
        expect(page.get_by_role("tree")).to_have_count(2)
        page.get_by_role("radio", name="Gini").check()
        page.set_viewport_size({"width": 360, "height": 700})
        page.get_by_role("slider").press("End")
        page.locator(".te-folded").first.click()
        expect(page.locator(".te-folded")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert not faults and requests == [path.as_uri()] and not page.locator("img").count()


def test_plain_wording_reaches_cards_and_rules_but_not_an_exercise(run_of):
    run = run_of("iris", max_depth=1)
    frame = unpacked(to_interactive(run, plain=True))["Gini", "1"]
    assert "≤" in str(frame["scenes"]) and "≤" in frame["nodes"]["L"]["panel"]
    assert to_interactive(run, prompt="Why?", plain=True) == to_interactive(run, prompt="Why?")

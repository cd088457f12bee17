"""What a tree's cards show: on a first visit, by the menu, and on pages that teach."""

from tests.ui.browsing import settle
from tests.ui.visitor import PETS, cards, choose, go, sent, text, upload, url, visit


def notes(app, key="tree"):
    return " ".join(line for card in cards(app, key).values() for line in card["notes"])


def test_a_first_visit_is_greeted_by_a_tree_whose_every_split_changes_the_answer():
    app = visit()
    answers = [card["title"] for card in cards(app).values() if card["leaf"]]
    assert answers == [["setosa"], ["versicolor"], ["virginica"]]
    assert "A decision tree predicts" in text(app)
    upload(app, "pets.csv", PETS)
    assert url(app)["max_depth"] == "3"
    assert "A decision tree predicts" not in text(app)


def test_a_link_keeps_its_tree_and_a_chosen_depth_goes_to_the_next_table():
    assert len(cards(visit(dataset="iris"))) == 9
    assert url(upload(choose(visit(), "max_depth", 5), "pets.csv", PETS))["max_depth"] == "5"


def test_impurity_and_exact_thresholds_stay_where_they_are_taught():
    app = visit(dataset="purchases", test_size="0", plain="true", node="L")
    assert "age ≤ 41<" in sent(app, "panel")["html"]
    assert (cards(app)["L"]["title"], "gini" in notes(app)) == (["age ≤ 41"], False)
    go(app, "splits")
    assert cards(app, "splits_tree")["L"]["title"] == ["age <= 41.5"]
    assert "gini" in notes(app, "splits_tree")


def test_the_menu_changes_the_cards_the_class_of_interest_and_the_link(page):
    page.goto("/?dataset=purchases&test_size=0")
    settle(page)
    root = page.get_by_role("treeitem").first
    assert "40% “no”" in root.inner_text()
    page.get_by_title("Choose what the cards show").click()
    page.get_by_label("Share of all rows").check()
    root.get_by_text("100% of all").wait_for()
    page.get_by_label("Rate of", exact=False).and_(page.locator("select")).select_option("yes")
    root.get_by_text("60% bought").wait_for()
    page.wait_for_url("**positive_class=yes**")
    assert "share" in page.url

"""The Segments page."""

import pytest

from tests.ui.visitor import again, choose, control, follow, open_link, said, sent, url, visit


def open_tab(app, tab):
    return follow(app, segments=tab.lower().replace(" ", "-"))


@pytest.mark.parametrize(("start", "end"), [("", ""), ("v=2&", "&end=1")])
def test_a_released_link_to_the_rules_on_predict_opens_them_here(start, end):
    app = open_link(f"/predict?{start}dataset=wine&predict=rules&rules_by=lift{end}")
    assert not said(app)
    assert "Lift&nbsp;↓" in sent(app, "rules")["html"]
    assert url(app)["dataset"] == "wine"
    assert "predict" not in url(app)


def test_the_cost_of_a_miss_sets_the_cutoff_and_finds_more():
    app = visit("segments", dataset="churn", positive_class="left")

    def found():
        sentence = next(m.value for m in app.markdown if "the tree finds" in m.value)
        return int(sentence.split("finds ")[1].split()[0])

    open_tab(app, "Class of interest")
    before = found()
    app.number_input("miss_cost").set_value(9.0)
    assert control(again(app), "cutoff").value == 10
    assert found() > before


def test_with_balanced_classes_the_cutoff_slider_is_a_share_of_rows():
    app = visit("segments", dataset="churn", positive_class="left", class_weight="balanced")
    choose(open_tab(app, "Class of interest"), "cutoff", 20.0)
    assert (control(app, "cutoff").value, app.number_input("miss_cost").value) == (20, 4)
    assert "20%" in app.button("in_force_cutoff").label

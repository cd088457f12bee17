"""The Segments page."""

import pytest

from explorer.exports.model_file import to_json
from tests.support import CHECKOUT
from tests.ui.visitor import (
    again,
    choose,
    control,
    follow,
    open_link,
    said,
    sent,
    upload,
    url,
    visit,
    work,
)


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


def name_box(app):
    (box,) = [box for box in app.text_input if box.key.startswith("segment_name")]
    return box


def test_a_name_travels_in_the_link_and_waits_while_its_segment_is_gone():
    app = visit("segments", dataset="churn", rows_are="customers", node="LLL")
    assert "of customers account for" in sent(app, "finding")["html"]
    app = again(name_box(app).set_value(" <b>At  risk "))
    named = "<b>&lt;b&gt;At risk:</b>"
    assert named in sent(visit("segments", **url(app)), "segments")["html"]
    assert named not in sent(choose(app, "max_depth", 2), "segments")["html"]
    assert "lacks 1 segment that you named" in app.main.caption[-1].value
    assert named in sent(choose(app, "max_depth", 3), "segments")["html"]


def test_an_exercise_keeps_its_locks():
    app = visit("segments", dataset="churn", hide_controls='["more_limits"]')
    assert name_box(app).disabled
    press_on = control(app, "positive_class")
    assert work(again(press_on.set_value("stayed"))).settings.positive_class is None


def test_a_cutoff_applies_to_the_default_class():
    app = choose(visit("segments", dataset="churn", segments="class-of-interest"), "cutoff", 20.0)
    assert (url(app)["positive_class"], url(app)["cutoff"]) == ("left", "0.2")


def test_a_model_file_is_checked_without_the_table_that_grew_it(run_of):
    model = "heart.json", to_json(run_of("heart").model).encode()
    app = visit("segments", {"model": model}, dataset="upload", segments="check")
    rows = (CHECKOUT / "sample_data/heart.csv").read_bytes()
    upload(app, "later.csv", rows, "new_rows_box")
    assert "No segment has clearly shifted" in sent(app, "check")["html"]
    assert "303 new rows" in sent(app, "check")["html"]


@pytest.mark.parametrize("name", ["markup-names", "forty-classes", "one-class", "rare-class"])
def test_every_tab_opens_on_awkward_files(shared_data, name):
    file = f"{name}.csv", (shared_data / "cases" / f"{name}.csv").read_bytes()
    app = visit("segments", {"table": file, "new_rows": file}, dataset="upload")
    for tab in ("Rules", "Class of interest", "Check"):
        assert not open_tab(app, tab).error
    assert "No segment has clearly shifted" in sent(app, "check")["html"]

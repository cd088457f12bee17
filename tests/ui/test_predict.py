import csv
import io
import json
import re
import sqlite3
from datetime import date, datetime

import pytest
from playwright.sync_api import expect

from tests.support import CHECKOUT
from tests.ui.browsing import choose_file, download
from tests.ui.visitor import again, choose, follow, said, sent, unfolded, url, visit

TABS = ["One row", "Many rows"]
VERSION_1 = (CHECKOUT / "tests/exports/models/version-1.json").read_bytes()


def open_tab(app, tab):
    return follow(app, predict=tab.lower().replace(" ", "-"))


def html(app, key):
    return sent(app, key)["html"]


@pytest.mark.parametrize(
    "query",
    [
        {"dataset": "penguins", "max_depth": "none", "class_weight": "balanced"},
        {"dataset": "concrete", "merge_leaves": "true", "positive_class": "x", "rules_by": "lift"},
        {"dataset": "churn", "positive_class": "left", "cutoff": "0", "test_size": "0"},
        {"dataset": "iris", "max_depth": "0", "positive_class": "setosa", "row": "3"},
    ],
)
def test_every_tab_opens(query):
    app = visit("predict", **query)
    for tab in TABS:
        assert not open_tab(app, tab).error


@pytest.mark.parametrize("name", ["markup-names", "forty-classes", "one-class", "rare-class"])
def test_every_tab_opens_on_awkward_files(shared_data, name):
    file = f"{name}.csv", (shared_data / "cases" / f"{name}.csv").read_bytes()
    app = visit("predict", {"table": file, "new_rows": file}, dataset="upload")
    for tab in TABS:
        assert not open_tab(app, tab).error
    assert again(unfolded(app, "export")).get("download_button") and not app.error


def test_the_form_predicts_and_takes_a_blank():
    app = visit("predict", dataset="purchases", test_size="0")
    app.number_input("feature.number.income").set_value(67500.0)
    app.number_input("feature.number.age").set_value(30.0)
    again(app)
    assert "income is 67500 (at most 67500) and age is 30" in html(app, "prediction")
    assert "From the 4 training rows" in html(app, "prediction")
    assert "change income from 67500 to 75000" in html(app, "alternatives")

    choose(app, "fixed", ["income"])
    assert "change age from 30 to 45" in html(app, "alternatives")

    again(app.number_input("feature.number.age").set_value(None))
    open_tab(app, "Many rows")
    open_tab(app, "One row")
    assert app.number_input("feature.number.income").value == 67500
    assert "age is missing" in html(app, "prediction")


def test_the_form_starts_from_a_chosen_row():
    app = visit("predict", dataset="purchases", test_size="0")
    app.number_input("start_row").set_value(3)
    assert again(app).number_input("feature.number.age").value == 45


def test_a_link_carries_what_was_typed():
    app = visit("predict", dataset="penguins", max_depth="none", row="3")
    before = html(app, "prediction")
    fields = [field for field in app.number_input if field.key.startswith("feature.")]
    fields[0].set_value(230.25)
    fields[1].set_value(None)
    again(app.selectbox("feature.category.island").set_value(0))
    assert html(visit("predict", **url(app)), "prediction") == html(app, "prediction") != before
    again(app.number_input("start_row").increment())
    assert app.number_input(fields[0].key).value != 230.25


def test_a_typed_value_in_a_link_that_is_no_number_is_named():
    app = visit("predict", dataset="purchases", typed='[["age","old"],["income","5"]]')
    assert "age" in said(app)
    assert app.number_input("feature.number.income").value == 5


def test_a_duration_is_typed_as_the_file_writes_it():
    rows = "".join(f"0:{m:02}:30,{'slow' if m > 25 else 'fast'}\n" for m in range(10, 50))
    file = "t.csv", f"lap,y\n{rows}".encode()
    app = visit("predict", {"table": file}, dataset="upload", target="y")
    again(app.text_input("feature.clock.lap").input("0:12:05"))
    assert "lap is 0:12:05" in html(app, "prediction")
    assert "Use a time" in said(again(app.text_input("feature.clock.lap").input("soon")))


def test_a_model_file_predicts_with_dates_and_categories():
    app = visit("predict", {"model": ("m.json", VERSION_1)})
    app.selectbox("feature.category.plan").set_value(0)
    app.date_input("feature.date.joined").set_value(date(2024, 2, 13))
    again(app)
    assert "joined is 2024-02-13 (after 2024-02-12)" in html(app, "prediction")
    assert "From the 13 training rows" in html(app, "prediction")
    assert again(unfolded(app, "export")).get("download_button") and not app.error


def test_a_suggested_time_survives_its_field_and_changes_the_answer():
    rows = "".join(
        f"2024-03-01 09:00:{s:02},{'late' if 20 < s < 30 else 'ok'}\n" for s in range(60)
    )
    file = "t.csv", f"at,y\n{rows}".encode()
    app = visit("predict", {"table": file}, dataset="upload", test_size="0", row="0")
    before = html(app, "prediction").partition("Because")[0]
    suggested = re.search(r" to (\S+ \S+) \(so that", html(app, "alternatives"))[1]
    app.datetime_input("feature.date.at").set_value(datetime.fromisoformat(suggested))
    again(app)
    assert f"at is {suggested}" in html(app, "prediction")
    assert not html(app, "prediction").startswith(before)


def test_a_damaged_model_file_is_explained():
    app = visit("predict", {"model": ("m.json", VERSION_1[:-50])})
    assert "damaged" in app.error[0].value


def test_new_rows_that_lack_a_column_are_told_so():
    app = visit(
        "predict", {"new_rows": ("new.csv", b"age,id\n30,1\n")}, dataset="purchases", test_size="0"
    )
    assert '"income"' in open_tab(app, "Many rows").error[0].value


def test_exports_are_not_made_until_they_are_asked_for(monkeypatch):
    made = []
    monkeypatch.setattr("explorer.exports.formats.Format._write", made.append)
    app = visit("predict", predict="export")
    assert (len(app.get("download_button")), made) == (12, [])
    assert "DecisionTreeClassifier(max_depth=3)" in app.code[0].value


def test_an_exercise_that_hides_details_offers_only_the_file_that_keeps_them_hidden():
    app = visit("explore", predict="export", hide_details='["answer"]')
    assert [button.label for button in app.get("download_button")] == ["Interactive"]
    assert not visit("splits", predict="export", answer="hidden").get("download_button")


def test_an_analyst_leaves_with_the_answers_that_the_page_gave(page):
    page.goto("/predict?dataset=purchases&test_size=0")
    page.get_by_label("income", exact=True).fill("40000")
    page.keyboard.press("Enter")
    expect(page.locator(".te-prediction")).to_contain_text("income is 40000")
    expect(page.locator(".te-answer")).to_contain_text("no")
    expect(page.locator(".te-node.te-lit[data-path=LL]")).to_be_visible()
    page.get_by_role("button", name="Try it").click()
    expect(page.locator(".te-answer")).to_contain_text("yes")

    page.get_by_role("link", name="Segments").click()
    page.get_by_role("tab", name="Rules").click()
    page.get_by_role("button", name="Coverage").click()
    expect(page.locator("[data-pick^=leaf]").first).to_have_text("income ≤ 67500 and age > 41")

    page.get_by_role("tab", name="Class of interest").click()
    page.get_by_role("combobox", name="Class of interest").click()
    page.get_by_role("option", name="yes").click()
    expect(page.locator(".te-plot .cartesianlayer")).to_have_count(3)

    page.get_by_role("button", name="Export").click()
    page.get_by_text("Rules, code and the model").click()
    expect(page.locator(".stCode")).to_contain_text("DecisionTreeClassifier(max_depth=3)")
    model, query = download(page, "Model file"), download(page, "SQL").decode()
    assert json.loads(model)["positive_class"] == "yes"
    assert download(page, "PNG").startswith(b"\x89PNG")

    page.goto("/predict?dataset=iris")
    page.get_by_role("button", name="Open a model").click()
    choose_file(page.get_by_test_id("stPopoverBody"), "shop.json", model)
    expect(page.get_by_text("with your model file")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Many rows").click()
    rows = b"note,income,age\n=1+1,67500,41.5\nb,67501,20\nc,1,\n"
    choose_file(page.locator(".st-key-new_rows_box"), "new.csv", rows)
    page.get_by_text("How the file is read").click()
    expect(page.get_by_text("Decimal mark")).to_be_visible()
    text = download(page, "As CSV").decode("utf-8-sig")
    answered = list(csv.DictReader(io.StringIO(text)))
    assert [row["note"] for row in answered] == ["'=1+1", "b", "c"]

    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data (income, age)")
    database.execute("INSERT INTO data VALUES (67500, 41.5), (67501, 20), (1, NULL)")
    in_sql = [row[-1] for row in database.execute(query)]
    database.close()
    assert [row["prediction"] for row in answered] == in_sql == ["no", "yes", "no"]

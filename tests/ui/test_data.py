"""Sources of data, corrections and remedies, without a browser."""

import gc
import io
import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from explorer.settings import Settings
from explorer.tables.drawing import encode_points
from explorer.tables.folder import VARIABLE
from explorer.tables.samples import load_sample
from explorer.ui.shell.main import PAGES
from tests.ui.visitor import (
    PETS,
    again,
    buttons,
    cards,
    choose,
    components,
    go,
    made_from,
    paste,
    press,
    said,
    sent,
    text,
    unfolded,
    upload,
    url,
    visit,
    watch_reads,
)

VISITS = pd.DataFrame(
    {
        "patient id": np.arange(200) // 4 + 100,
        "day": pd.date_range("2024-01-01", periods=200),
        "dose": np.arange(200) // 4 * 7 % 50,
        "result": np.where(np.arange(200) // 4 * 7 % 50 > 20, "well", "ill"),
    }
)


def csv(frame):
    return frame.to_csv(index=False).encode()


def listed(app):
    """The table of columns: the cells of each row, by the column's name."""
    soup = BeautifulSoup(sent(app, "column_table")["html"], "html.parser")
    return {row["data-name"]: row for row in soup.select("tr[data-name]")}


def scores(app):
    return BeautifulSoup(sent(app, "scores")["html"], "html.parser").get_text(" ")


def test_the_data_page_agrees_with_pandas_about_a_real_file(shared_data):
    file = shared_data / "wild/titanic.csv"
    rows, truth = (
        listed(go(upload(visit(), file.name, file.read_bytes()), "data")),
        pd.read_csv(file),
    )
    assert list(rows) == list(truth)
    for name, row in rows.items():
        missing, _, values = (cell.text for cell in row.select("td")[2:])
        assert int(missing.split()[0]) == truth[name].isna().sum()
        assert int(values.split()[0]) == truth[name].nunique()
    assert rows["sex"].select_one("[selected]").text == "category"
    assert not rows["alive"].input.has_attr("checked")
    assert "gives the target away" in rows["alive"].small.text


def test_every_real_file_has_a_data_page(shared_data):
    app = go(visit(), "data")
    for file in (shared_data / "wild").iterdir():
        app = upload(app, file.name, file.read_bytes())
        assert listed(app), file.name


def test_names_and_values_stay_text():
    name, value = '<img src=x> "R&D"', "<b>x</b>"
    frame = pd.DataFrame({"y": ["a", "b"] * 5, name: [value, "no"] * 5})
    row = listed(go(upload(visit(), "t.csv", csv(frame)), "data"))[name]
    assert value in row.text
    assert not row.select("img, b")


def test_a_failed_reading_can_be_put_right_where_it_failed():
    data = PETS.replace(b"dog", "пёс".encode("cp1251"))
    app = upload(visit(max_depth="1"), "pets.csv", data)
    app = choose(go(app, "data"), "encoding", "utf-8 (Unicode)")
    app = go(app, "explore")
    assert "not in the encoding" in said(app)
    assert "weight,legs,pet" in app.code[0].value
    app = choose(app, "encoding", "windows-1251 (Cyrillic)")
    assert cards(app)["R"]["title"] == ["пёс"]
    assert url(app)["max_depth"] == "1"


def test_undo_brings_back_what_a_wrong_header_row_dropped():
    app = choose(go(upload(visit(), "pets.csv", PETS), "data"), "target", "legs")
    before = url(app)
    app = choose(app, "header_row", "Line 3")
    assert list(listed(app)) == ["2", "2 (2)", "cat"]
    assert not said(app)
    assert url(press(app, "Undo")) == before


def test_a_kind_that_cannot_be_read_is_shown_and_can_be_removed():
    app = visit(dataset="penguins", kinds='[["island","date"]]')
    assert "cannot be read as dates" in said(app)
    assert listed(app)["island"].select_one("[selected]").text == "date"
    assert cards(press(app, "island as date"))


def test_a_sheet_can_be_picked_even_after_one_that_is_empty():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        VISITS.to_excel(writer, sheet_name="visits", index=False)
        pd.DataFrame().to_excel(writer, sheet_name="blank")
        pd.read_csv(io.BytesIO(PETS)).to_excel(writer, sheet_name="pets", index=False)
    app = upload(visit(), "book.xlsx", book.getvalue())
    app = again(app.selectbox(key="sidebar_sheet").set_value("blank"))
    assert "is empty" in said(app)
    assert cards(choose(app, "sheet", "pets"))["R"]["title"] == ["dog"]


@pytest.mark.parametrize(("remedy", "latest"), [("Day first", "12-01"), ("Month first", "01-12")])
def test_ambiguous_dates_are_settled_beside_their_warning(remedy, latest):
    rows = "".join(f"01/{n:02}/2024,{'ab'[n % 2]}\n" for n in range(1, 13))
    app = press(upload(visit(), "t.csv", f"when,y\n{rows}".encode()), remedy)
    assert "ambiguous" not in text(app)
    assert f"to 2024-{latest}" in listed(go(app, "data"))["when"].text


def test_a_giveaway_can_be_added_and_left_out_beside_its_warning(shared_data):
    app = upload(visit(), "titanic.csv", (shared_data / "wild/titanic.csv").read_bytes())
    honest = cards(app)
    app = press(app, 'Use "alive"')
    assert "alive" in cards(app)[""]["title"][0]
    assert cards(press(app, 'Leave out "alive"')) == honest


def test_balancing_answers_the_warning_of_imbalance():
    app = visit(dataset="churn")
    assert "imbalanced" in text(app)
    app = press(app, "Balance the classes")
    assert url(app)["class_weight"] == "balanced"
    assert "imbalanced" not in text(app)
    exercise = visit(dataset="churn", hide_controls='["more_limits"]')
    assert not buttons(exercise, "Balance")


def test_duplicates_offer_the_id_that_keeps_them_together():
    app = go(upload(visit(), "visits.csv", csv(VISITS.drop(columns="day"))), "data")
    app = press(app, 'Keep each "patient id" together')
    assert "15 of the 50 groups" in text(app)
    assert "duplicate" not in text(app)


def test_the_latest_rows_and_whole_groups_can_be_the_test_rows():
    app = again(unfolded(go(upload(visit(), "visits.csv", csv(VISITS)), "data"), "holdout"))
    app = choose(unfolded(app, "holdout"), "holdout", "latest")
    assert f"from {VISITS['day'][140]:%Y-%m-%d} on" in text(app)
    app = choose(again(unfolded(app, "holdout")), "holdout", "groups")
    assert "Choose the holdout column" in said(app)
    assert "15 of the 50 groups" in text(choose(app, "holdout_column", "patient id"))


def test_a_second_file_is_private_is_named_in_the_link_and_goes_when_replaced():
    def give(app, name, rows):
        return upload(again(unfolded(app, "holdout")), name, csv(rows), "second_file")

    iris = load_sample(Settings()).frame
    owner = give(visit(holdout="file"), "mine.csv", iris[:7])
    assert "7 unseen rows" in scores(owner)
    assert "150 training rows" in scores(owner)
    guest = visit(**url(owner))
    assert "mine.csv" in said(guest)
    assert "9 unseen rows" in scores(give(guest, "mine.csv", iris[:9]))
    made = made_from(owner, "test_rows")
    owner = again(give(owner, "other.csv", iris[:5]))
    gc.collect()
    assert made
    assert [ref() for ref in made] == [None] * len(made)
    assert url(choose(owner, "dataset", "wine"))["holdout"] == "random"


def test_pasting_keeps_the_upload_and_its_link_asks_for_the_table():
    cells = PETS.decode().replace(",", "\t").replace("dog", "fox")
    app = paste(upload(visit(), "pets.csv", PETS), " ")
    assert "Paste some cells" in said(app)
    app = paste(app, cells)
    assert cards(app)["R"]["title"] == ["fox"]
    guest = visit(**url(app) | {"target": "legs"})
    assert "paste the table" in said(guest)
    assert url(paste(guest, cells))["target"] == "legs"
    assert cards(choose(app, "dataset", "upload"))["R"]["title"] == ["dog"]


def test_a_wide_table_is_sent_a_page_at_a_time_and_can_be_searched():
    cells = np.random.default_rng(0).integers(0, 9, (40, 2000))
    frame = pd.DataFrame(cells).add_prefix("gene ")
    app = go(upload(visit(), "wide.csv", csv(frame)), "data")
    assert len(listed(app)) == 25
    assert list(app.dataframe[0].value) == list(listed(app))
    assert app.dataframe[0].value.index.name == "Line in file"
    app = again(app.text_input(key="find_column").set_value("GENE 123"))
    assert list(listed(app)) == ["gene 123", *(f"gene 123{n}" for n in range(10))]
    link = url(press(app, "Leave out these 11"))
    assert set(json.loads(link["all_but"])) == set(listed(app))
    assert "features" not in link
    assert "1,988 features in use" in [caption.value for caption in app.caption]
    assert not any(row.input.has_attr("checked") for row in listed(app).values())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    inside = tmp_path / "class"
    inside.mkdir()
    (inside / "pets.csv").write_bytes(PETS)
    (inside / "slides.csv").write_bytes(b"%PDF-1.4")
    (tmp_path / "marks.csv").write_bytes(PETS)
    monkeypatch.setenv(VARIABLE, str(inside))
    return inside


def test_a_shared_file_is_read_once_for_everyone_and_again_when_it_changes(folder, monkeypatch):
    reads = []
    watch_reads(reads.append, monkeypatch.setattr)
    first = choose(visit(), "dataset", "pets.csv")
    assert cards(visit(**url(first)))["R"]["title"] == ["dog"]
    assert len(reads) == 1
    (folder / "pets.csv").write_bytes(PETS.replace(b"dog", b"wolf"))
    assert cards(again(first))["R"]["title"] == ["wolf"]


def test_an_unreadable_shared_file_spoils_only_itself(folder):
    app = visit(dataset="slides.csv")
    assert "PDF" in said(app)
    assert cards(choose(app, "dataset", "pets.csv"))


def test_a_link_reaches_no_file_outside_the_folder(folder):
    for name in ("../marks.csv", str(folder.parent / "marks.csv")):
        app = visit(dataset=name)
        assert url(app)["dataset"] == "iris"
        assert "no sample or shared file" in said(app)


def drawing(classes, count=60):
    """Each class has a stripe of its own."""
    place = np.random.default_rng(0).integers(0, 40, (count, 2))
    code = np.resize(classes, count)
    return encode_points(np.column_stack([code, place[:, 0] + 50 * code, place[:, 1]]))


def test_the_regions_on_the_canvas_hold_the_points_of_their_class():
    canvas = sent(
        go(visit(dataset="drawn", drawing=drawing([1, 3]), test_size="0"), "data"), "canvas"
    )
    assert len(canvas["points"]) == 60
    for code, x, _ in canvas["points"]:
        (colour,) = [r[4] for r in canvas["regions"] if (r[0] or -1) < x / 2 <= (r[1] or 101)]
        assert colour == canvas["brushes"][code]["colour"]


@pytest.mark.parametrize(
    ("points", "refusing", "why"),
    [
        (drawing([1, 3]), set(), ""),
        (drawing([2], 1), {"tune"}, "needs at least 2 rows"),
        ("", set(PAGES) - {"data", "learn"}, "has no points yet"),
    ],
    ids=["two classes", "one point", "empty"],
)
def test_a_drawing_works_on_every_page_or_is_told_what_it_lacks(points, refusing, why):
    app = visit(dataset="drawn", drawing=points, n_estimators="5", class_weight="balanced")
    for page in PAGES:
        app = go(app, page)
        assert [why in e.value for e in app.error] == ([True] if page in refusing else []), page


def test_a_drawing_waits_outside_the_link_while_other_data_is_open():
    points = drawing([0, 1])
    app = choose(visit(dataset="drawn", drawing=points), "dataset", "wine")
    assert "drawing" not in url(app)
    assert len(sent(press(app, "Draw"), "canvas")["points"]) == 60


def test_the_canvas_does_not_give_away_the_answer_to_an_exercise():
    app = go(visit(dataset="drawn", drawing=drawing([0, 1]), answer="hidden"), "data")
    assert "regions" not in sent(app, "canvas")
    assert "scene" not in "".join(components(app).values())

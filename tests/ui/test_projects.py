"""Saving a project, and opening it in the upload box."""

from playwright.sync_api import expect

from explorer.links import sealed
from explorer.project_file import Project, read_project, write_project
from explorer.ui.session.work import FIELD_OF
from explorer.ui.shell import save
from tests.support import CHECKOUT
from tests.ui.browsing import choose_file, download, settle
from tests.ui.visitor import (
    PETS,
    again,
    cards,
    held,
    paste,
    press,
    said,
    unfolded,
    upload,
    url,
    visit,
    work,
)

VERSION_1 = (CHECKOUT / "tests" / "projects" / "version-1.treeproject").read_bytes()
BY_LEGS = '[["","at-most","legs",["0.5"]]]'
CHOICES = {
    "dataset": "upload",
    "file": "may.csv",
    "target": "pet",
    "features": '["weight","legs"]',
    "kinds": '[["weight","number"]]',
    "edits": BY_LEGS,
}
WITHOUT_ROWS = write_project(Project(sealed(CHOICES)))


def saved(app, monkeypatch, with_rows=False):
    """The file that Save offers."""
    offers = []
    monkeypatch.setattr(save.st, "download_button", lambda _, make, *a, **k: offers.append(make))
    again(unfolded(app, "save"))
    if with_rows:
        app.checkbox(key="save_rows").check()
        again(unfolded(app, "save"))
    return offers[-1]()


def test_a_version_1_project_opens_with_every_pages_options():
    app = upload(visit(), "orders.treeproject", VERSION_1)
    assert (held(app, "table"), held(app, "test_rows")) == ("orders.csv", "later.csv")
    titles = {path: " ".join(card["title"]) for path, card in cards(app).items()}
    assert [titles[path].split()[0] for path in ("", "L", "R")] == ["size", "zone", "discount"]
    assert (url(app)["node"], url(app)["direction"]) == ("R", "right")
    assert (work(app).validation.folds, work(app).forest.n_estimators) == (3, 7)
    assert work(app).segments.segments == "rules"


def test_saving_and_opening_restores_all_the_work(monkeypatch):
    first = upload(visit(), "orders.treeproject", VERSION_1)
    second = upload(visit(dataset="heart"), "again.treeproject", saved(first, monkeypatch, True))
    for kind in FIELD_OF:
        assert work(second).options(kind) == work(first).options(kind)
    assert cards(second) == cards(first)
    assert url(press(second, "Undo"))["dataset"] == "heart"


def test_rows_are_saved_only_if_ticked_and_the_guesses_always(monkeypatch):
    app = upload(visit(present="true"), "pets.csv", PETS)
    project = read_project(saved(app, monkeypatch), "p")
    assert project.table is None
    assert (project.parameters["target"], project.parameters["task"]) == ("pet", "classification")
    assert "weight" in project.parameters["features"]
    assert "present" not in project.parameters
    assert read_project(saved(app, monkeypatch, True), "p").table == PETS


def test_a_pasted_table_is_saved_too(monkeypatch):
    first = paste(visit(), PETS.decode())
    second = upload(visit(), "p.treeproject", saved(first, monkeypatch, True))
    assert cards(second) == cards(first)


def test_choices_apply_to_next_months_file_whichever_comes_first():
    waiting = upload(visit(), "work.treeproject", WITHOUT_ROWS)
    assert "work.treeproject needs the file may.csv" in said(waiting).replace("*` ", "")
    after = upload(waiting, "june.csv", PETS)
    before = upload(upload(visit(), "june.csv", PETS), "work.treeproject", WITHOUT_ROWS)
    for app in (after, before):
        assert url(app).items() >= (CHOICES | {"file": "june.csv"}).items()
        assert "dropped" not in said(app)


def test_choices_that_no_longer_apply_are_named():
    app = upload(visit(), "work.treeproject", WITHOUT_ROWS)
    app = upload(app, "june.csv", PETS.replace(b"legs", b"paws"))
    assert 'predicting from "legs"; the splits by hand on "legs"' in said(app)
    assert (url(app)["features"], url(app)["kinds"]) == ('["weight"]', CHOICES["kinds"])


def test_a_project_does_not_take_an_unrelated_table_for_its_own():
    app = upload(visit(), "other.csv", PETS.replace(b"pet", b"kind"))
    app = upload(app, "work.treeproject", WITHOUT_ROWS)
    assert "needs the file may.csv" in said(app)
    assert url(app)["edits"] == BY_LEGS


def test_a_damaged_project_leaves_the_work():
    app = upload(visit(max_depth="1"), "pets.csv", PETS)
    before = url(app)
    app = upload(app, "work.treeproject", VERSION_1[:-30])
    assert "damaged project file" in said(app)
    assert url(app) == before


def test_a_project_is_downloaded_and_opened_by_another_visitor(hurried, page):
    hurried.goto("/")
    choose_file(hurried.locator(".st-key-file"), "pets.csv", PETS)
    hurried.wait_for_url("**/*file=pets.csv*")
    settle(hurried)
    hurried.get_by_role("button", name="Save").tap()
    hurried.get_by_text("Include the table").tap()
    project = download(hurried, "Download with the rows")
    page.goto("/")
    choose_file(page.locator(".st-key-file"), "pets.treeproject", project)
    expect(page.locator(".te-node").first).to_contain_text("weight")

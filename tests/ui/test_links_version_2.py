"""Links of version 2: they pin what was guessed, and show when they were cut short."""

import json
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from explorer.links import unsealed
from explorer.problem.applying import pinned
from explorer.schema import ExplorerError
from explorer.settings import Settings, from_query
from explorer.tables.samples import SAMPLES
from tests.ui.test_links import outline
from tests.ui.visitor import (
    PETS,
    cards,
    open_link,
    page_and_query,
    said,
    sent,
    upload,
    url,
    visit,
)

RELEASED = json.loads(Path(__file__).with_name("links_version_2.json").read_text("utf-8"))
"""Never edit an entry: people have these links."""


@pytest.mark.parametrize("released", RELEASED, ids=lambda released: released["about"])
def test_a_version_2_link_opens_the_same_tree(released, run_of):
    app = open_link(released["link"])
    assert "link" not in said(app)
    assert not app.error
    assert (page_and_query(released["link"])[1] | {"v": url(app)["v"]}).items() <= url(app).items()
    settings = from_query(Settings(), url(app))[0]
    assert list(outline(run_of(**vars(settings)))) == released["tree"]


def test_a_link_cut_anywhere_is_refused():
    link = RELEASED[0]["link"]
    for length in range(link.index("v=2") + 3, link.index("&end=1") + 1):
        with pytest.raises(ExplorerError, match="cut short"):
            unsealed(page_and_query(link[:length])[1])


@pytest.mark.parametrize(
    ("link", "reason"),
    [("/?v=2&dataset=heart&max_depth=1", "cut short"), ("/?v=3&dataset=heart&end=1", "newer")],
)
def test_nothing_of_a_refused_link_is_used(link, reason):
    app = open_link(link)
    assert reason in said(app)
    assert (url(app)["dataset"], url(app)["max_depth"]) == ("iris", "3")


def test_only_an_older_link_gives_a_forest_the_trees_limits():
    link = {"dataset": "heart", "max_depth": "2"}
    assert unsealed(link, "forest")["forest_limits"] == "tree"
    assert "forest_limits" not in unsealed({"v": "2", **link, "end": "1"}, "forest")


@pytest.mark.parametrize("most_listed", [None, 0])
@pytest.mark.parametrize("sample", SAMPLES)
def test_pinning_the_guesses_changes_no_tree(sample, most_listed, run_of):
    run = run_of(sample)
    settings = pinned(run.settings, run.dataset.table, run.dataset, most_listed)
    assert list(outline(run_of(**vars(settings)))) == list(outline(run))


def test_a_copied_link_keeps_its_tree_where_another_guess_would_be_made():
    sender = upload(visit(present="true"), "pets.csv", PETS)
    query = sent(sender, "copy_link")["query"]
    assert "present" not in query
    header, *rows = PETS.splitlines()
    wider = [header + b",target", *(row + (b",yes", b",no")[n % 2] for n, row in enumerate(rows))]
    other = b"\n".join(wider)
    assert cards(upload(visit(), "pets.csv", other)) != cards(sender)
    assert cards(upload(visit(**query), "pets.csv", other)) == cards(sender)


def test_a_link_too_long_for_a_proxy_points_to_save(page):
    page.goto("/?" + urlencode({"dataset": "iris", "prompt": "x" * 8000}))
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator(".te-copied")).to_contain_text("over 8 kB")

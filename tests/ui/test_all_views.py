"""One visit to every view, which checks its layout and its accessibility on two screens."""

import pytest
from playwright.sync_api import expect

from explorer.ui.shell.main import PAGES
from tests.ui.browsing import AT_REST, go, settle
from tests.ui.faults import all_faults

PHONE = {"width": 390, "height": 844}
LAPTOP = {"width": 1366, "height": 650}
SCREENS = (PHONE, "light"), (LAPTOP, "dark")
VIEWS = {
    "/?dataset=penguins&node=L": ("Feature importance", "How far to trust it"),
    "/?dataset=concrete&detailed=true": (),
    '/?dataset=iris&hide_details=["answer"]': (),
    "/data?dataset=penguins": (),
    "/data?dataset=drawn": (),
    "/splits?dataset=heart": ("Watch it grow", "Build it yourself"),
    "/compare?dataset=wine": (),
    "/tune?dataset=iris": ("Leaves", "Pruning", "Heat map"),
    "/forest?dataset=iris&n_estimators=10": (
        "Adding trees",
        "The vote",
        "Instability",
        "Importance",
    ),
    "/segments?dataset=iris&positive_class=setosa": (
        "Rules",
        "Class of interest",
        "Check a later file",
    ),
    "/predict?dataset=iris": ("Many rows",),
    "/learn?dataset=iris": (),
    "/learn?lesson=impurity&step=2": (),
    "/predict?dataset=iris&predict=export": (),
}
"""An address, and the further tabs to open there. With no `dataset`, the last settings stay."""


def test_every_page_is_among_the_views():
    assert {view[1:].partition("?")[0] or "explore" for view in VIEWS} == set(PAGES)


@pytest.fixture(scope="module")
def tourist(profiles, app_url):
    """One tab for all the views."""
    with profiles.tab(base_url=app_url, viewport=PHONE) as page:
        page.add_init_script(AT_REST)
        page.goto("/learn")
        settle(page)
        yield page


def show_on(page, viewport, theme):
    """Change the screen under an open page, and wait until the page has followed."""
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=theme)
    expect(page.locator(".stApp")).to_have_css("color-scheme", theme)
    wrong_sidebar = f".stSidebar[data-collapsed={'false' if viewport == PHONE else 'true'}]"
    expect(page.locator(wrong_sidebar)).to_have_count(0)
    settle(page)
    # A click on a tab may have scrolled text under the header, which is no overlap.
    page.locator(".stMain").evaluate("main => main.scrollTo(0, 0)")


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_readable_and_accessible_on_a_light_phone_and_a_dark_laptop(tourist, view):
    page, faults = tourist, []
    go(page, view)
    for tab in (None, *VIEWS[view]):
        if tab:
            page.locator(".stMain").get_by_text(tab, exact=True).first.click()
            page.mouse.move(0, 0)
        # Begin on the screen that is already showing.
        for viewport, theme in SCREENS if page.viewport_size == PHONE else SCREENS[::-1]:
            show_on(page, viewport, theme)
            faults += [f"{tab}, {theme}: {found}" for found in all_faults(page).items()]
    assert not faults, "\n".join(faults)

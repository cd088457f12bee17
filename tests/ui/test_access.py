"""Every page on a phone, in both themes, to a screen reader and by keyboard alone."""

import tomllib

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from explorer.locate import project_file
from explorer.ui.shell.main import PAGES
from tests.support import SCREEN
from tests.ui.browsing import settle

PHONE = {"width": 390, "height": 844}
VIEWS = {
    "/?dataset=penguins&node=L": ("Feature importance", "How far to trust it"),
    "/?dataset=concrete&detailed=true": (),
    '/?hide_details=["answer"]': (),
    "/data?dataset=penguins": (),
    "/data?dataset=drawn": (),
    "/splits?dataset=heart": ("Watch it grow", "Build it yourself"),
    "/compare?dataset=wine": (),
    "/tune": ("Pruning", "Heat map"),
    "/forest?n_estimators=10": ("Adding trees", "The vote", "Instability", "Importance"),
    "/segments?positive_class=setosa": ("Rules", "Class of interest"),
    "/predict": ("Many rows",),
    "/predict?predict=export": (),
    "/learn": (),
    "/learn?lesson=impurity&step=2": (),
}
"""An address, and the further tabs to open there."""
OURS = ".stMain, [data-testid=stSidebarUserContent], [data-testid=stPopoverBody]"
"""Streamlit's frame round the page is not ours to mend."""

VIOLATIONS = """async (context) =>
    (await axe.run(context, { resultTypes: ["violations"] })).violations"""
NAMELESS = """() => [...document.querySelectorAll(
    ".js-plotly-plot, .te-plane > svg, .te-node, [role=tree]")]
    .filter((figure) => (figure.ariaLabel ?? "").length < 10).map((figure) => figure.className)"""
OFF_SCREEN = """() => [...document.querySelectorAll(".stMain .stElementContainer")]
    .filter((part) => part.getBoundingClientRect().right > innerWidth).map((p) => p.className)"""
MOUSE_ONLY = """() => [...document.querySelectorAll("[data-pick]")]
    .filter((pick) => pick.tabIndex < 0 && !pick.querySelector("button, a[href], [tabindex='0']"))
    .map((pick) => pick.outerHTML.slice(0, 80))"""


def serious_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate(VIOLATIONS, OURS)
    return [
        (rule["id"], node["html"][:120], node["failureSummary"][:220])
        for rule in found
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]


def test_every_page_is_among_the_views():
    assert {view[1:].partition("?")[0] or "explore" for view in VIEWS} == set(PAGES)


def show_on(page, viewport, theme):
    """Change the screen under an open page, and wait until the page has followed."""
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=theme)
    expect(page.locator(".stApp")).to_have_css("color-scheme", theme)
    wrong_sidebar = f".stSidebar[data-collapsed={'false' if viewport == PHONE else 'true'}]"
    expect(page.locator(wrong_sidebar)).to_have_count(0)
    settle(page)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_accessible_on_a_wide_dark_screen_and_a_light_phone(new_page, view):
    screens = [(PHONE, "light"), (SCREEN, "dark")]
    page = new_page(viewport=PHONE)
    page.goto(view)
    for tab in (None, *VIEWS[view]):
        if tab:
            page.locator(".stMain").get_by_text(tab, exact=True).first.click()
            page.mouse.move(0, 0)
        for viewport, theme in screens:
            show_on(page, viewport, theme)
            assert not page.locator(".stException").count()
            assert serious_faults(page) == [], (tab, theme)
            assert not page.evaluate(NAMELESS), (tab, theme)
            assert not page.evaluate(OFF_SCREEN), (tab, theme)
            assert not page.evaluate(MOUSE_ONLY), (tab, theme)
        # The next tab begins on the screen that is already showing.
        screens.reverse()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_theme_follows_the_system_and_the_whole_sidebar_is_accessible_in_it(new_page, theme):
    page = new_page(color_scheme=theme, viewport={"width": 1366, "height": 1600})
    page.goto("/?dataset=heart")
    config = tomllib.loads(project_file(".streamlit", "config.toml").read_text("utf-8"))
    red, green, blue = bytes.fromhex(config["theme"][theme]["backgroundColor"][1:])
    expect(page.locator(".stApp")).to_have_css("background-color", f"rgb({red}, {green}, {blue})")
    for name in ("Features and task", "Test rows", "More limits"):
        page.get_by_text(name, exact=True).click()
        settle(page)
    page.get_by_role("button", name="Exercise").click()
    settle(page)
    expect(page.get_by_role("button", name="Copy the exercise link")).to_be_visible()
    assert serious_faults(page) == []


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("element => element.contains(document.activeElement)"):
            return
    pytest.fail(f"The Tab key never reaches {target}")


def test_the_keyboard_alone_sets_the_depth_selects_a_node_copies_and_changes_page(page):
    page.goto("/?max_depth=3")
    settle(page)
    tab_to(page, page.get_by_role("slider", name="Max depth"))
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".te-node")).to_have_count(5)
    tab_to(page, page.get_by_role("tree"))
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/*node=R*")
    tab_to(page, page.get_by_role("button", name="Copy link"))
    page.keyboard.press("Enter")
    expect(page.locator(".te-copied")).to_contain_text("Copied.")
    tab_to(page, page.get_by_role("link", name="Splits"))
    page.keyboard.press("Enter")
    expect(page.locator(".te-story")).to_contain_text("Root → no")

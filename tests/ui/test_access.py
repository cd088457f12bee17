"""The sidebar in both themes and to a screen reader, and the app by keyboard alone."""

import tomllib

import pytest
from playwright.sync_api import expect

from explorer.locate import project_file
from tests.ui.browsing import AT_REST, settle
from tests.ui.faults import serious_faults


def expect_theme(page, theme):
    config = tomllib.loads(project_file(".streamlit", "config.toml").read_text("utf-8"))
    red, green, blue = bytes.fromhex(config["theme"][theme]["backgroundColor"][1:])
    expect(page.locator(".stApp")).to_have_css("background-color", f"rgb({red}, {green}, {blue})")


def test_the_theme_follows_the_system_and_the_whole_sidebar_is_accessible_in_both(new_page):
    page = new_page(color_scheme="dark", viewport={"width": 1366, "height": 1600})
    page.add_init_script(AT_REST)
    page.goto("/?dataset=heart")
    expect_theme(page, "dark")
    for name in ("Features and task", "Test rows", "More limits"):
        page.get_by_text(name, exact=True).click()
        settle(page)
    page.locator(".st-key-tools").get_by_role("button", name="Exercise").click()
    for theme in "dark", "light":
        page.emulate_media(color_scheme=theme)
        expect_theme(page, theme)
        settle(page)
        expect(page.get_by_role("button", name="Copy the exercise link")).to_be_visible()
        expect(page.locator(".stSidebar details[open]")).to_have_count(3)
        # The pointer rests on a choice after a click, which deepens the tint behind it.
        page.locator(".stSidebar").get_by_role("radio", name="Gini", checked=True).hover()
        assert serious_faults(page) == [], theme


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

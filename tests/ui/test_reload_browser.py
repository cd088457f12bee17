"""A reload keeps a tab's work, for that tab alone."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.ui.browsing import choose_file, settle
from tests.ui.visitor import PETS

WATCH_FOR_A_FLASH = """new MutationObserver(() => {
    window.flashed ||= document.body?.textContent.includes("needs the file");
}).observe(document, { subtree: true, childList: true, characterData: true });"""


def upload_pets(page, address="/"):
    page.goto(address)
    choose_file(page.locator(".st-key-file"), "pets.csv", PETS)
    page.wait_for_url("**/*file=pets.csv*")
    settle(page)


def shows_pets(page):
    expect(page.locator(".te-node").first).to_contain_text("weight")


def test_a_reload_keeps_the_upload_and_no_other_tab_gets_it(hurried):
    hurried.add_init_script(WATCH_FOR_A_FLASH)
    upload_pets(hurried)
    address = hurried.url
    hurried.reload()
    shows_pets(hurried)
    assert not hurried.evaluate("window.flashed")
    assert hurried.url == address

    other = hurried.context.new_page()
    other.goto(address)
    expect(other.get_by_role("alert")).to_contain_text("needs the file")


def test_a_duplicated_tab_goes_its_own_way(page):
    upload_pets(page)
    with page.expect_popup() as opened:  # Like Duplicate, this copies the tab's storage.
        page.evaluate("void window.open(location.href)")
    shows_pets(twin := opened.value)
    settle(twin)
    twin.get_by_role("button", name="Remove").click()
    twin.wait_for_url("**/*dataset=iris*")
    page.reload()
    shows_pets(page)


def test_another_link_in_the_tab_starts_afresh_and_back_returns_to_the_work(page):
    upload_pets(page)
    page.goto("/?dataset=upload&file=other.csv")
    expect(page.get_by_role("alert")).to_contain_text("needs the file other.csv")
    page.evaluate(
        "navigation.traverseTo(navigation.entries().findLast(e => /pets/.test(e.url)).key)"
    )
    shows_pets(page)


def test_a_reload_on_learn_keeps_the_exercise(page):
    page.goto("/?" + urlencode({"dataset": "penguins", "prompt": "Count the leaves"}))
    settle(page)
    page.get_by_role("link", name="Learn").click()
    expect(page.get_by_role("button", name="Start").first).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Start").first).to_be_visible()
    page.get_by_role("link", name="Explore").first.click()
    expect(page.get_by_text("Count the leaves")).to_be_visible()
    page.wait_for_url("**/*dataset=penguins*")


def test_a_dropped_connection_keeps_the_upload(hurried, network):
    upload_pets(hurried)
    with network.down():
        expect(hurried.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)
    expect(hurried.locator("[data-test-connection-state=CONNECTED]")).to_have_count(1)
    hurried.locator('.te-node[data-path="L"]').tap()
    hurried.wait_for_url("**/*node=L*")
    shows_pets(hurried)

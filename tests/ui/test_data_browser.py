"""Pasting, correcting and drawing, in Chromium."""

import io
import json
from urllib.parse import parse_qs, urlparse

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.tables.drawing import drawn_table

SIZES = "size\tprice\tshop\tsold\n" + "".join(
    f"{size}\t{n},5\t{n % 2}\t{'yes' if size == 'medium' else 'no'}\n"
    for n, size in enumerate(["small", "medium", "large"] * 6)
)


def query(url):
    return {name: values[0] for name, values in parse_qs(urlparse(url).query).items()}


def arrive(page, address):
    page.goto(address)
    page.wait_for_url("**/*seed=*")


def root(page):
    return page.locator('.te-node[data-path=""]')


def wait_for_points(page, count):
    page.wait_for_url(lambda url: len(query(url).get("drawing", "")) == 3 * count)
    return drawn_table(query(page.url)["drawing"]).frame if count else None


def place(page, x, y):
    """Where a point of the canvas is on the screen."""
    box = page.locator(".te-canvas canvas").bounding_box()
    side = box["width"] - 50
    return box["x"] + 40 + side * x / 100, box["y"] + 10 + side * (1 - y / 100)


def tool(page, name):
    return page.locator(".te-brushes").get_by_role("button", name=name, exact=True)


def test_pasted_cells_can_be_corrected_and_the_tree_follows(new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    arrive(page, "/data?test_size=0")
    page.evaluate("text => navigator.clipboard.writeText(text)", SIZES)
    page.get_by_role("button", name="Paste").click()
    page.locator("textarea").press("ControlOrMeta+v")
    page.get_by_role("button", name="Use this table").click()
    expect(page.locator('tr[data-name="price"]')).to_contain_text("0.5 to 17.5")
    page.get_by_role("combobox", name="Column to predict").click()
    page.get_by_role("option", name="sold").click()
    expect(page.locator('tr[data-name="sold"]')).to_contain_text("Target")

    page.get_by_label("Kind of shop").select_option("category")
    expect(page.locator('tr[data-name="shop"]')).to_contain_text("0 (9), 1 (9)")
    # In one go, so that the second tick comes before the server has answered the first.
    page.locator("[aria-label='Use price'], [aria-label='Use shop']").evaluate_all(
        "boxes => boxes.forEach((box) => box.click())"
    )
    page.wait_for_url(lambda url: json.loads(query(url).get("features", "[]")) == ["size", "sold"])

    page.get_by_role("button", name="Order… size").click()
    page.get_by_role("dialog").get_by_role("combobox").click()
    for picked, level in enumerate(("small", "medium", "large")):
        expect(page.get_by_role("dialog")).to_contain_text(f"{3 - picked} level")
        page.get_by_role("option", name=level).click()
    # The open list hides the rest of the dialog from a search by role.
    page.locator(".st-key-use_order button").click()
    expect(page.locator('tr[data-name="size"]')).to_contain_text("small (6) < medium (6) < large")
    page.get_by_role("link", name="Explore").click()
    # With no order, one question would pick out the middle size.
    expect(page.locator(".te-node")).to_have_count(5)


def test_a_drawing_grows_a_tree_and_can_be_erased_undone_shared_and_downloaded(page, new_page):
    arrive(page, "/?test_size=0")
    page.get_by_role("button", name="Draw").click()
    tool(page, "Point").click()
    for name, x in (("A", 20), ("B", 80)):
        tool(page, name).click()
        for y in (30, 70):
            page.mouse.click(*place(page, x, y))
    drawn = wait_for_points(page, 4)
    assert list(drawn["x"]) == pytest.approx([20, 20, 80, 80], abs=0.5)
    assert list(drawn["y"]) == pytest.approx([30, 70, 30, 70], abs=0.5)
    expect(root(page)).to_contain_text("x <= ")

    tool(page, "Erase").click()
    page.mouse.move(*place(page, 80, 10))
    page.mouse.down()
    page.mouse.move(*place(page, 80, 90))
    page.mouse.up()
    assert set(wait_for_points(page, 2)["class"]) == {"A"}
    expect(page.locator(".te-node")).to_have_count(1)
    tool(page, "Clear").click()
    wait_for_points(page, 0)
    tool(page, "Undo").click()
    tool(page, "Undo").click()
    assert wait_for_points(page, 4).equals(drawn)

    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    saved = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert saved.to_numpy().tolist() == drawn.to_numpy().tolist()
    guest = new_page()
    guest.goto(page.url.replace("/data?", "/?"))
    expect(root(guest).locator("b")).to_have_text(root(page).locator("b").inner_text())


def test_points_can_be_drawn_by_keyboard_and_by_touch(new_page):
    page = new_page(has_touch=True)
    arrive(page, "/data?dataset=drawn")
    page.locator(".te-canvas canvas").focus()
    for key in ("p", "Space", "3", "ArrowRight", "ArrowUp", "Shift+ArrowUp", "Enter"):
        page.keyboard.press(key)
    assert wait_for_points(page, 2).to_numpy().tolist() == [[50, 50, "A"], [55, 55.5, "C"]]

    tool(page, "Spray").tap()
    page.touchscreen.tap(*place(page, 20, 80))
    page.wait_for_url(lambda url: len(query(url)["drawing"]) >= 3 * 7)
    sprayed = drawn_table(query(page.url)["drawing"]).frame[2:]
    assert ((sprayed["x"] - 20) ** 2 + (sprayed["y"] - 80) ** 2).max() <= 8**2

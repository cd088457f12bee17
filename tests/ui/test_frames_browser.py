"""Pictures that follow a control in Chromium, before the server hears of the move."""

import re

from playwright.sync_api import expect

from tests.ui.browsing import settle

PICTURE = """() => [...document.querySelectorAll(
    ".te-drawing, .te-summary, .te-plane > svg, .te-headline, .te-confusion"
)].map((part) => part.textContent + [...part.querySelectorAll(".te-area, .point")].map(
    (mark) => mark.getAttribute("d")))"""


def drag_depth_to(page, depth):
    """Hold the slider at a stop, without letting go."""
    slider = page.get_by_role("slider", name="Max depth")
    track = slider.locator("xpath=ancestor::*[@data-orientation][1]").bounding_box()
    stops = int(slider.get_attribute("max"))
    page.mouse.move(track["x"] + track["width"] * depth / stops, track["y"] + track["height"] / 2)
    page.mouse.down()
    expect(slider).to_have_attribute("aria-valuetext", str(depth))


def test_a_held_slider_shows_what_its_release_will_and_a_frame_to_come_is_dimmed(page):
    page.goto("/?dataset=penguins&max_depth=1")
    page.locator("[data-ready*=max_depth][data-ready*=criterion]").wait_for(state="attached")
    expect(page.locator(".te-confusion")).to_be_in_viewport(ratio=1)
    before = page.evaluate(PICTURE)
    page.evaluate("""() => {
        const animate = Element.prototype.animate;
        window.glides = 0;
        Element.prototype.animate = function (...how) { glides++; return animate.apply(this, how) };
    }""")

    drag_depth_to(page, 4)
    held = page.evaluate(PICTURE)
    assert "max_depth=1" in page.url
    assert "depth 4" in "".join(held)
    assert all(now != then for now, then in zip(held, before, strict=True))
    assert page.evaluate("glides") > 0
    page.mouse.up()
    expect(page).to_have_url(re.compile("max_depth=4"))
    settle(page)
    assert page.evaluate(PICTURE) == held

    page.emulate_media(reduced_motion="reduce")
    page.evaluate("glides = 0")
    page.route("**/films/*", lambda route: route.abort())
    page.locator(".te-node[data-path=L]").click()  # The frames had no node selected.
    expect(page).to_have_url(re.compile("node=L"))
    settle(page)
    drag_depth_to(page, 2)
    expect(page.locator(".te-behind .te-summary")).to_contain_text("depth 4")
    expect(page.locator(".te-behind .te-headline")).to_be_attached()
    page.mouse.up()
    expect(page.locator(".te-summary")).to_contain_text("depth 2")
    expect(page.locator(".te-behind")).to_have_count(0)
    assert page.evaluate("glides") == 0

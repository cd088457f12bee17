"""What the tests that drive Chromium share."""

from pathlib import Path

from playwright.sync_api import expect

from explorer.links import LAST

SETTLED = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const drawn = (part) => part.childElementCount;
    const still = !window.unanswered
        && document.querySelector("[data-test-script-state=notRunning] .te-link")
        && !document.querySelector("[data-stale=true], [data-testid=stSkeleton], [aria-busy=true]")
        && all("[data-testid=stBidiComponentRegular]").every(drawn)
        && all(".te-plot").every((plot) => plot.querySelector(".main-svg, .te-axes"))
        && document.getAnimations().every((animation) => animation.playState !== "running");
    window.stillFrames = still ? (window.stillFrames ?? 0) + 1 : 0;
    return window.stillFrames > 4 && delete window.stillFrames;
}"""
"""Asked once a frame. A click, or a tree that measures its room, needs a few to start a run."""
FOLLOW = """(address) => {
    history.replaceState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
}"""
AT_REST = """{
    window.EventSource = class { close() {} };
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { transition: none !important; }");
    document.adoptedStyleSheets.push(sheet);
}"""
"""For a tour that looks only at settled pages: no transitions, and no frames worked out ahead."""


def settle(page):
    """Wait until the server has answered, all is drawn, and nothing is about to ask again."""
    page.wait_for_function(SETTLED, polling="raf")


def go(page, address):
    """Move as Back and Forward do, which spares a page load and keeps the session."""
    page.evaluate(FOLLOW, address)
    # The app has drawn the page once it has filled in the address.
    page.wait_for_function("name => new URLSearchParams(location.search).has(name)", arg=LAST)
    settle(page)


def move_to(page, depth):
    slider = page.get_by_role("slider", name="Max depth")
    track = slider.locator("xpath=ancestor::*[@data-orientation][1]").bounding_box()
    stops = int(slider.get_attribute("max"))
    page.mouse.move(track["x"] + track["width"] * depth / stops, track["y"] + track["height"] / 2)
    return slider


def drag_depth_to(page, depth):
    """Hold the slider at a stop, without letting go."""
    slider = move_to(page, depth)
    page.mouse.down()
    expect(slider).to_have_attribute("aria-valuetext", str(depth))


def download(page, label):
    with page.expect_download() as started:
        page.locator(".stDownloadButton").get_by_text(label).click()
    return Path(started.value.path()).read_bytes()


def choose_file(place, name, data):
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    place.locator("input[type=file]").set_input_files(file)

"""What the tests that drive Chromium share."""

from pathlib import Path

SETTLED = """() => document.querySelector("[data-test-script-state=notRunning] .te-link")
    && !document.querySelector("[data-stale=true], [data-testid=stSkeleton]")
    && [...document.querySelectorAll(".te-plot")].every((plot) => plot.querySelector(".main-svg"))
    && document.getAnimations().every((animation) => animation.playState !== "running")"""


def settle(page):
    # Twice, because a tree that finds its room changed asks for another run.
    for _ in range(2):
        page.wait_for_timeout(300)
        page.wait_for_function(SETTLED)


def download(page, label):
    with page.expect_download() as started:
        page.locator(".stDownloadButton").get_by_text(label).click()
    return Path(started.value.path()).read_bytes()


def choose_file(place, name, data):
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    place.locator("input[type=file]").set_input_files(file)

"""Remake the README's pictures. After `make test`: `.venv/bin/python -m scripts.screenshots`."""

from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from tests import support

FOLDER = support.CHECKOUT / "docs" / "images"
LINKS = {
    "explore": "/?dataset=penguins&max_depth=3",
    "splits": "/splits?dataset=purchases&test_size=0",
    "compare": "/compare?dataset=wine&max_depth=2",
    "tune": "/tune?dataset=moons&noise=0.35&size=500",
    "forest": "/forest?dataset=moons&noise=0.3&max_depth=none",
    "segments": "/segments?dataset=churn&rows_are=customers",
    "predict": "/predict?dataset=churn",
    "learn": "/learn?lesson=impurity",
}


def main() -> None:
    expect.set_options(timeout=120_000)
    with (
        TemporaryDirectory() as scratch,
        support.running_app(scratch) as url,
        support.chromium() as browser,
    ):
        for name, link in LINKS.items():
            page = browser.new_page(viewport=support.SCREEN)
            page.goto(url + link)
            expect(page.locator(".te-node, .te-plot .xtick").first).to_be_attached()
            expect(page.get_by_text("Loading the plot")).to_have_count(0)
            expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
            page.wait_for_timeout(2000)  # For the layout to settle.
            page.screenshot(path=FOLDER / f"{name}.png")
            page.close()


if __name__ == "__main__":
    main()

"""Remake the README's pictures. After `make test`: `.venv/bin/python -m scripts.screenshots`."""

from tempfile import TemporaryDirectory

from tests import support
from tests.ui.browsing import settle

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
    with (
        TemporaryDirectory() as scratch,
        support.running_app(scratch) as url,
        support.chromium() as browser,
    ):
        for name, link in LINKS.items():
            page = browser.new_page(viewport=support.SCREEN)
            page.goto(url + link)
            settle(page)
            page.screenshot(path=FOLDER / f"{name}.png")
            page.close()


if __name__ == "__main__":
    main()

"""An upload in Chromium, over a page that already has its frames."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.ui.browsing import choose_file, settle


def test_the_headline_follows_an_upload_that_moves_it_up_the_page(page):
    page.goto("/")
    page.locator("[data-ready*=max_depth]").wait_for(state="attached")
    # Wide, so that the run lasts while the headline stands in both places.
    homes = pd.DataFrame(np.random.default_rng(0).random((2000, 60))).add_prefix("x")
    table = homes.assign(price=homes.x0 * 9 + homes.x1).to_csv(index=False).encode()
    choose_file(page.get_by_test_id("stSidebar"), "homes.csv", table)
    expect(page.locator(".te-summary")).to_contain_text("depth 3")
    settle(page)
    expect(page.locator(".te-headline")).to_contain_text("on 600 unseen rows")

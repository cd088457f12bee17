"""Skipped lines can be put back, and a download has every row that it promises."""

import io

import pandas as pd
from playwright.sync_api import expect

from tests.ui.browsing import choose_file, download
from tests.ui.visitor import buttons, choose, go, press, upload, url, visit

ORDERS = pd.DataFrame(
    {
        "order id": [10**10 + 7 * n for n in range(900)],
        "phone": [f"+44 20 7946 {n:04} x" for n in range(900)],
        "day": pd.date_range("2024-01-01", periods=30).tolist() * 30,
        "price": [n % 90 + 10 for n in range(900)],
        "result": ["late" if n % 90 >= 80 else "on time" for n in range(900)],
    }
)
FILE = f"Orders\n\n{ORDERS.to_csv(index=False)},,,{ORDERS['price'].sum()},\n".encode()


def test_a_skipped_line_is_put_back_from_its_notice_and_the_link_says_so():
    app = go(upload(visit(), "orders.csv", FILE.removeprefix(b"Orders\n\n")), "data")
    app = press(app, "Put back")
    assert url(app)["keep_lines"] == "902"
    assert not buttons(app, "Put back")
    app = choose(app, "keep_lines", "x")
    assert "such as 7,20-25" in app.error[0].value
    app = choose(app, "keep_lines", "")
    assert not app.error and "keep_lines" not in url(app)


def test_downloads_have_every_row_with_its_line_and_id(page):
    page.goto("/?dataset=upload&target=result")
    choose_file(page.locator(".st-key-file").first, "orders.csv", FILE)
    page.locator(".te-node[data-path=L]").click()
    listing = page.locator(".st-key-node_rows")
    expect(listing).to_contain_text("800 rows in the selected node")
    listing.locator(".stDataFrame").hover()
    expect(listing.get_by_role("button", name="Search")).to_be_visible()
    expect(listing.get_by_role("button", name="Download as CSV")).to_be_hidden()
    listing.get_by_role("button", name="Download").click()
    wanted = ORDERS[ORDERS["result"] == "on time"]
    saved = pd.read_excel(io.BytesIO(download(page, "Download 800 rows")), engine="openpyxl")
    assert saved["Line in file"].tolist() == (wanted.index + 4).tolist()
    assert saved[list(ORDERS)].to_dict("list") == wanted.to_dict("list")
    as_csv = pd.read_csv(io.BytesIO(download(page, "As CSV")), dtype=str)
    assert as_csv[["order id", "day"]].iloc[1].tolist() == ["10000000007", "2024-01-02"]
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Predict").click()
    page.get_by_role("tab", name="Many rows").click()
    choose_file(page.locator(".st-key-new_rows_box"), "new.csv", FILE)
    expect(page.get_by_text("900 cells gain a leading apostrophe")).to_be_visible()
    page.locator(".st-key-put_back_1 button").click()
    scored = pd.read_excel(io.BytesIO(download(page, "Download 901 rows")), engine="openpyxl")
    assert scored["line in file"].tolist() == list(range(4, 905))
    assert scored["phone"][:900].tolist() == ORDERS["phone"].tolist()
    assert scored["prediction"][:900].tolist() == ORDERS["result"].tolist()

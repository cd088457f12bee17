"""The Explore page in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from explorer.ui.widgets.messages import escape_markdown
from tests import support

SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll(".te-node")].map(
    (node) => 13 * node.getBoundingClientRect().height / node.offsetHeight))"""
UNREADABLE = """() => {
    const frame = document.querySelector(".te-window").getBoundingClientRect();
    const outside = (a, b) =>
        a.left < b.left - 1 || a.right > b.right + 1 || a.bottom > b.bottom + 1;
    return [...document.querySelectorAll(".te-node")].filter((node) => {
        const box = node.getBoundingClientRect();
        const spills = (line) => outside(line.getBoundingClientRect(), box);
        return outside(box, frame) || [...node.children].some(spills);
    }).map((node) => node.dataset.path);
}"""
PLOT = "document.querySelector('.st-key-regions .te-plot').parentElement.view"
PANEL = ".st-key-panel[data-stale=false]"
"""A selection moves the panel, and the old one stays on the page until the run ends."""


def node(page, path):
    return page.locator(f'.te-node[data-path="{path}"]')


def open_app(page, query):
    page.goto(f"/?{query}")
    page.locator(".st-key-regions .point").first.wait_for(state="attached")
    page.wait_for_url("**/*seed=*")


def deepen(page, key="ArrowRight"):
    page.get_by_role("slider", name="Max depth").press(key)


def lit(page):
    return page.locator(".te-node.te-lit").evaluate_all("all => all.map(n => n.dataset.path)")


def place_of(page, x, y):
    """Where a point of the regions plot is on the screen."""
    return page.evaluate(
        f"""([x, y]) => {{
            const plot = {PLOT}, box = plot.svg.getBoundingClientRect();
            return [box.x + plot.x(x), box.y + plot.y(y)];
        }}""",
        [x, y],
    )


def test_an_upload_and_the_depth_slider_change_tree_regions_and_matrix(page, shared_data):
    open_app(page, "max_depth=1")
    page.locator("input[type=file]").first.set_input_files(shared_data / "heart.csv")
    expect(node(page, "")).to_contain_text("cp <= 0.5")
    expect(page.locator(".te-node")).to_have_count(3)
    expect(page.locator(".st-key-regions .te-axes")).to_contain_text("cp")
    expect(page.locator(".te-confusion")).not_to_contain_text("setosa")
    regions, matrix = page.locator(".st-key-regions .te-area").first, page.locator(".te-confusion")
    outline, counts = regions.get_attribute("d"), matrix.text_content()
    deepen(page)
    deepen(page)
    expect(page.locator(".te-node")).to_have_count(15)
    expect(regions).not_to_have_attribute("d", outline)
    expect(matrix).not_to_have_text(counts)
    expect(page).to_have_url(re.compile("max_depth=3.*file=heart.csv"))


def test_a_click_lights_the_path_without_the_server_and_the_panel_follows(page):
    open_app(page, "dataset=purchases&test_size=0")
    # Read in the same task as the click, before any answer could arrive.
    at_once = node(page, "LR").evaluate(
        "n => (n.click(), document.querySelectorAll('.te-node.te-lit').length)"
    )
    assert at_once == 3
    expect(page.locator(PANEL)).to_contain_text("If income <= 67500 and age > 41.5")
    expect(page.get_by_text("1 row in the selected node")).to_be_visible()
    deepen(page)
    expect(page).to_have_url(re.compile("max_depth=4.*node=LR"))
    assert lit(page) == ["", "L", "LR"]


def test_a_click_on_a_point_follows_its_row(page):
    open_app(page, "dataset=purchases&test_size=0")
    page.mouse.move(*place_of(page, 45, 50_000))
    expect(page.locator(".te-tip")).to_contain_text("Line 3")
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(PANEL)).to_contain_text(["Line 3 ends here"])
    expect(page.locator(PANEL)).to_have_count(1)  # It moves, and is twice until the end.
    assert lit(page) == ["", "L", "LR"]


def test_zoom_outlasts_a_slider_move(page):
    open_app(page, "dataset=moons")
    page.get_by_role("button", name="Zoom in").click()
    page.mouse.move(*place_of(page, 0, 0))
    page.mouse.down()
    page.mouse.move(*place_of(page, 1, 0.8), steps=3)
    page.mouse.up()
    page.wait_for_function(f"{PLOT}.ranges[0][1] < 1.1")
    text, span = page.evaluate(SMALLEST_TEXT), page.evaluate(f"{PLOT}.ranges[0]")
    deepen(page)
    expect(page.locator(".te-summary")).to_contain_text("depth 4")
    expect(page).to_have_url(re.compile("max_depth=4"))
    assert page.evaluate(SMALLEST_TEXT) == pytest.approx(text, abs=0.1)
    assert page.evaluate(f"{PLOT}.ranges[0]") == span


def test_a_tree_of_a_thousand_nodes_opens_legibly_and_unfolds_by_keyboard(page):
    open_app(page, "dataset=moons&size=10000&noise=0.5&max_depth=none")
    assert int(re.sub(r",| leaves.*", "", page.locator(".te-summary").text_content())) > 500
    assert page.evaluate(SMALLEST_TEXT) >= 11.9
    assert page.evaluate(UNREADABLE) == []
    for part in (".te-headline", ".te-window", ".st-key-regions"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)

    path = page.locator(".te-folded").first.get_attribute("data-path")
    node(page, "").focus()
    for step in path:
        page.keyboard.press("ArrowDown")
        if step == "R":
            page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(node(page, path + "L")).to_be_in_viewport()
    expect(node(page, path)).to_be_focused()
    expect(page).to_have_url(re.compile(f"node={path}"))


def test_a_phone_gets_a_legible_tree_and_no_sideways_scroll(new_page):
    page = new_page(viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True)
    open_app(page, "dataset=heart")
    page.wait_for_function(f"({UNREADABLE})().length === 0")
    expect(node(page, "")).to_be_in_viewport()
    assert page.evaluate(SMALLEST_TEXT) >= 11.9
    assert page.locator(".stMain").evaluate("main => main.scrollWidth") <= 390


def test_back_returns_to_the_last_settings_and_a_page_switch_keeps_them(page):
    open_app(page, "dataset=wine&max_depth=1")
    deepen(page)
    expect(page).to_have_url(re.compile("max_depth=2"))
    page.go_back()
    expect(page.locator(".te-summary")).to_contain_text("depth 1")
    page.get_by_role("link", name="Tune").click()
    expect(page).to_have_url(re.compile("/tune.*dataset=wine.*max_depth=1"))


def test_controls_that_load_late_keep_the_links_settings(page):
    held = []
    late = re.compile(r"/static/js/(Selectbox|Slider|ButtonGroup)\.")
    page.route(late, lambda route: held.append(route))
    open_app(page, "dataset=purchases&test_size=0&criterion=entropy&max_depth=none")
    node(page, "L").click()
    page.wait_for_url("**/*node=L*")
    assert held
    for route in held:
        route.continue_()
    expect(page.get_by_role("slider", name="Max depth")).to_be_attached()
    expect(page.get_by_role("radio", name="Entropy")).to_be_checked()
    expect(page.get_by_role("combobox").first).to_be_attached()
    node(page, "R").click()
    expect(page).to_have_url(re.compile("=purchases.*=entropy&max_depth=none.*node=R"))


def test_the_tabs_icon_never_comes_from_the_internet(page):
    # Browser tools do not report requests for icons, so watch the link itself.
    page.add_init_script(
        """window.icons = [];
        new MutationObserver((changes) => icons.push(...changes.map((change) => change.oldValue)))
          .observe(document, { subtree: true, attributeFilter: ["href"], attributeOldValue: true })
        """
    )
    open_app(page, "")
    expect(page.locator("link[rel~=icon]")).to_have_attribute("href", re.compile("^data:"))
    assert page.evaluate("icons.length > 0 && !icons.some((icon) => /^https:/.test(icon))")


def test_names_appear_as_typed(page, shared_data):
    open_app(page, "test_size=0")
    page.locator("input[type=file]").first.set_input_files(shared_data / "cases/markup-names.csv")
    for part in (".te-top", ".te-drawing", ".te-confusion", PANEL):
        for name in ("<=50K", "$5 & up", "a\\"):
            expect(page.locator(part)).to_contain_text(name)
    expect(page.locator(".te-top")).to_contain_text("**band**")
    expect(page.locator(".st-key-regions .xtitle")).to_have_text("R&D <spend>")
    expect(page.locator(".st-key-regions .ytitle")).to_have_text('say "hi" \\')


def test_literal_text_survives_streamlits_markdown(browser, tmp_path):
    texts = [
        *("<=50K", "R&D &amp;", 'a"b\\', "**x**", "$5 or $x$", "a <= b -> c -- d", ":tada:"),
        *(":red[x]", "![x](y.png)", "www.example.org", "`a``", "1. one", "# 1", "_a_ b_c", "a:b"),
        'Plain words, such as 1.5% of "rows" (x-y): fine.',
    ]
    script = tmp_path / "labels.py"
    lines = [f"st.caption({escape_markdown(text)!r})" for text in texts]
    script.write_text("\n".join(["import streamlit as st", *lines]), encoding="utf-8")
    port = support.unused_port()
    quiet = "--browser.gatherUsageStats=false", "--server.address=localhost"
    command = [support.script("streamlit"), "run", script, f"--server.port={port}", *quiet]
    with support.running(command, port, tmp_path) as url, browser.new_page() as page:
        page.goto(url)
        expect(page.get_by_test_id("stCaptionContainer")).to_have_text(texts)
        assert page.get_by_test_id("stCaptionContainer").locator("a, img").count() == 0

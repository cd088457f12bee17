"""Pictures that follow a control in Chromium, before the server hears of the move."""

import re

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.ui.browsing import drag_depth_to, move_to, settle

PICTURE = """() => [...document.querySelectorAll(
    ".te-drawing, .te-summary, .te-plane > svg, .te-headline, .te-confusion"
)].map((part) => part.textContent + [...part.querySelectorAll(".te-area, .point")].map(
    (mark) => mark.getAttribute("d")))"""

FADES_IF_SLOW = """() => [".te-tree", ".te-headline", ".te-plane"].map((name) => {
    const figure = document.querySelector(name), box = figure.closest("[data-stale]");
    box.dataset.stale = true;
    document.getAnimations().forEach((animation) => animation.finish());
    const dimmed = getComputedStyle(figure.closest("[data-testid]")).opacity < 0.5;
    box.dataset.stale = false;
    return dimmed;
})"""
"""Streamlit marks what a run has yet to replace, but a quick run is over before it does."""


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

    drag_depth_to(page, 3)
    page.evaluate("""() => {
        window.root = document.querySelector(".te-node");
        const look = () => (window.inFrame = document.querySelector(".te-summary").textContent);
        addEventListener("pointermove", () => requestAnimationFrame(look));
    }""")
    move_to(page, 4)
    page.wait_for_function("window.inFrame")
    assert "depth 4" in page.evaluate("inFrame") and page.evaluate("root.isConnected")
    held = page.evaluate(PICTURE)
    assert "max_depth=1" in page.url
    expect(page.locator(".st-key-ExploreView-y")).to_have_css("opacity", "0.3")
    assert "depth 4" in "".join(held)
    assert all(now != then for now, then in zip(held, before, strict=True))
    assert page.evaluate("glides") > 0
    below = page.get_by_role("table").filter(has_text="(recall)")
    expect(page.locator(".te-behind").filter(has=below)).to_be_attached()  # It is off the screen.
    below.scroll_into_view_if_needed()
    expect(page.locator(".te-behind").filter(has=below)).to_have_count(0)
    by_class = below.text_content()
    page.mouse.up()
    expect(page).to_have_url(re.compile("max_depth=4"))
    settle(page)
    assert page.evaluate(PICTURE) == held and below.text_content() == by_class
    assert not any(page.evaluate(FADES_IF_SLOW))

    page.locator(".te-headline").scroll_into_view_if_needed()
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

    settle(page)
    page.get_by_role("combobox", name="Column to predict").click()
    page.get_by_role("option", name="island").click()  # No frames follow a change of target.
    expect(page).to_have_url(re.compile("target=island"))
    settle(page)
    assert all(page.evaluate(FADES_IF_SLOW))


def test_partial_runs_keep_the_whole_page_true_and_its_widgets_alive(page):
    answers = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda m: answers.append(m)))
    page.goto("/?dataset=penguins&max_depth=1")
    settle(page)
    toggle = page.get_by_text("Show a tree on just these two")
    for depth in 5, 1, 4:
        drag_depth_to(page, depth)
        page.mouse.up()
        expect(page).to_have_url(re.compile(f"max_depth={depth}"))
        settle(page)
        ends = [m for m in map(ForwardMsg.FromString, answers) if m.HasField("script_finished")]
        assert ends[-1].script_finished == ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
        expect(page.locator(".te-summary")).to_contain_text(f"depth {depth}")
        expect(toggle).to_be_visible(visible=depth > 1)
        expect(page.get_by_role("combobox", name="Feature up")).to_have_count(1)
    expect(page.locator(".stLogo")).to_be_visible()
    toggle.click()
    expect(page.get_by_text("A separate tree")).to_be_visible()
    page.get_by_role("button", name="Undo").last.click()
    expect(page.get_by_text("A slice of this tree")).to_be_visible()


def test_another_target_dims_the_figures_before_the_server_hears_of_it(page):
    page.goto("/?dataset=penguins")
    settle(page)
    page.evaluate("() => { WebSocket.prototype.send = () => {} }")
    figure = page.locator("[data-testid=stBidiComponentRegular]:has(.te-tree)")
    page.get_by_role("combobox", name="Column to predict").click()
    page.get_by_role("option", name="island").click()
    assert figure.evaluate("box => getComputedStyle(box).opacity") == "0.3"
    expect(figure).to_have_css("opacity", "1")  # No answer is coming.


def test_a_matrix_of_six_classes_stays_on_the_first_screen_under_two_notices(page):
    rows = [f"{n % 6 + n % 7 / 5},{n % 5},{n % 11},{'uvwxyz'[n % 6]}" for n in range(150)]
    table = "\n".join(["a,b,c,species", *rows, *rows]).encode()
    page.goto("/")
    file = {"name": "six.csv", "mimeType": "text/csv", "buffer": table}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("which is a guess")).to_be_visible()
    expect(page.get_by_text("duplicates of training rows")).to_be_visible()
    expect(page.locator(".te-confusion th[scope=row]")).to_have_count(6)
    expect(page.locator(".te-confusion")).to_be_in_viewport(ratio=1)

"""Every lesson step can be read on a laptop, a projector and a phone, and pages on a projector.

Text must not overlap, be cut off without an ellipsis, or break mid-word. The check cannot see into
`st.dataframe`, which draws on a canvas.
"""

import pytest
from playwright.sync_api import expect

from explorer.ui.learn.catalogue import LESSONS
from explorer.ui.shell.main import PAGES
from tests.ui.browsing import AT_REST, choose_file, settle
from tests.ui.faults import FAULTS

SCREENS = {"laptop": (1366, 650), "projector": (1024, 768), "phone": (390, 844)}
TABS = {"splits": ("Watch it grow",), "forest": ("Importance",)}
WHOLE_TREES = {"tree and table", "tree and rule", "impure tree", "build", "two trees"}
"""The scenes whose questions may be about any node."""

OUT_OF_VIEW = """() => [...document.querySelectorAll(".te-node")].filter((card) => {
    const [own, view] = [card, card.closest(".te-window")].map((e) => e.getBoundingClientRect());
    return card.matches(".te-folded") || own.left < view.left || own.right > view.right
        || own.bottom > view.bottom;
}).map((card) => `the node "${card.dataset.path}" is folded or out of view`)"""
SCROLLED_TABLES = """() => [...document.querySelectorAll(".te-scroll")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1)
    .map((box) => `"${box.ariaLabel}" is wider than its room`)"""


def faults_of(page, name):
    settle(page)
    assert not page.locator(".stException").count(), name
    return page.evaluate(FAULTS)


def step_faults(page, name, step, screen):
    found = faults_of(page, name) + page.evaluate(SCROLLED_TABLES)
    if step.scene in WHOLE_TREES:
        found += page.evaluate(OUT_OF_VIEW)
    answers = page.locator(".st-key-lesson_answer").bounding_box()
    if screen != "phone" and (over := answers["y"] + answers["height"] - SCREENS[screen][1]) > 0:
        found.append(f"the answers end {over:.0f} px below the fold")
    return found


def page_faults(page):
    found = {}
    for name, (title, _) in PAGES.items():
        if name != "learn":
            page.locator("a[href]", has_text=title).first.dispatch_event("click")
            page.wait_for_url(f"**/{'' if name == 'explore' else name}?*")
            found[name] = faults_of(page, name)
        for tab in TABS.get(name, ()):
            page.locator(".stMain").get_by_text(tab, exact=True).first.dispatch_event("click")
            found[tab] = faults_of(page, tab)
    return found


@pytest.mark.parametrize("screen", SCREENS)
def test_every_step_can_be_read_and_on_a_projector_every_page(new_page, screen):
    width, height = SCREENS[screen]
    page = new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")
    page.add_init_script(AT_REST)
    present = "&present=true" if screen == "projector" else ""
    page.goto(f"/learn?lesson=trees&max_depth=3{present}")
    found, places = {}, set()
    back, onward = (page.locator(f".st-key-lesson_{key} button") for key in ("back", "next"))
    for lesson in LESSONS:
        for number, step in enumerate(LESSONS[lesson].steps, 1):
            name = f"{lesson}_{number}"
            page.wait_for_selector(f".st-key-scene_{name}")
            found[name] = step_faults(page, name, step, screen)
            places.add(str([button.bounding_box() for button in (back, onward)]))
            onward.dispatch_event("click")
    page.wait_for_selector(".st-key-glossary")
    found["learn"] = faults_of(page, "learn")

    if screen == "projector":  # test_all_views.py has the pages on the other screens.
        found |= page_faults(page)
    assert {name: faults for name, faults in found.items() if faults} == {}
    assert len(places) == 1, "Back or Next moves"


SLANTED = '<text transform="translate({},20) rotate(30)">A long label</text>'


@pytest.mark.parametrize(
    ("html", "faults"),
    [
        ('one <b style="margin-left:-1em">two</b>', ['"two" overlaps "one"']),
        ('<p style="width:2em;overflow:hidden">bought</p>', ['"bought" is cut off']),
        ('<p style="height:8px;overflow:clip">bought</p>', ['"bought" is cut off']),
        ('<p style="margin-left:99vw">bought</p>', ['"bought" is cut off']),
        ('<input style="width:2em" value="123456789">', ['"123456789" is cut off']),
        ('<p style="width:2em;overflow-wrap:anywhere">width</p>', ['"width" breaks in the middle']),
        ('<p style="width:2em;overflow:hidden;text-overflow:ellipsis">bought</p>', []),
        ('<svg><text x="-9" y="20">bought</text></svg>', ['"bought" is cut off']),
        (f"<svg>{SLANTED.format(20)}{SLANTED.format(60)}</svg>", []),
        (
            f"<svg>{SLANTED.format(20)}{SLANTED.format(26)}</svg>",
            ['"A long label" overlaps "A long label"'],
        ),
    ],
)
def test_the_check_finds_each_kind_of_fault(blank, html, faults):
    blank.set_content(f'<main class="stMain" style="font:16px sans-serif">{html}</main>')
    assert blank.evaluate(FAULTS) == faults


@pytest.fixture(scope="module")
def blank(browser):
    with browser.new_page() as page:
        yield page


def test_focus_follows_what_opens_and_stays_on_screen_while_presenting(new_page):
    page = new_page()
    page.goto("/learn?present=true")
    page.get_by_role("button", name="Start lesson 2").press("Enter")
    expect(page.get_by_role("heading", name="How mixed is a node?")).to_be_focused()

    links = page.locator(".stAppHeader").get_by_role("link")
    expect(links).to_have_count(len(PAGES))
    links.filter(has_text="Explore").click()
    page.wait_for_selector(".st-key-exercise")
    settle(page)
    for _ in range(25):
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.getBoundingClientRect().right") > 0

    exercise = page.get_by_role("button", name="Exercise")
    tooltip = exercise.locator("[data-testid=stMarkdownContainer]")
    expect(tooltip).to_have_css("opacity", "0")
    exercise.hover()
    expect(tooltip).to_have_css("opacity", "1")
    exercise.press("Enter")
    expect(page.get_by_label("What should students do?")).to_be_focused()
    page.keyboard.press("Escape")
    expect(exercise).to_be_focused()


def test_a_folded_card_of_the_growing_tree_unfolds(page):
    page.goto("/splits?dataset=heart&max_depth=none&mode=grow")
    settle(page)
    page.get_by_role("slider", name="Splits made").press("End")
    path = page.locator(".te-folded").first.get_attribute("data-path")
    page.locator(f'[data-path="{path}"]').click()
    expect(page.locator(f'[data-path="{path}L"]')).to_be_attached()


def test_a_date_axis_leaves_room_for_the_word_missing_on_a_phone(page):
    jobs = [f"Employed in the {kind} sector" for kind in ("public", "private", "charity", "farm")]
    rows = (
        f"{f'{2020 + n % 5}-{1 + n % 12:02}-01' if n % 7 else ''},{jobs[n % 4]},{n % 5 > 2}"
        for n in range(120)
    )
    page.goto("/splits")
    choose_file(
        page.locator(".st-key-file"),
        "jobs.csv",
        "\n".join(["joined,employment,target", *rows]).encode(),
    )
    expect(page.locator(".annotation-text")).to_have_text("missing")
    page.set_viewport_size({"width": 390, "height": 844})
    assert faults_of(page, "dates") == []

"""Checks of an open page, each of which lists what it finds wrong."""

from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

FAULTS = Path(__file__).with_name("layout_faults.js").read_text("utf-8")
OURS = ".stMain, [data-testid=stSidebarUserContent], [data-testid=stPopoverBody]"
"""Streamlit's frame round the page is not ours to mend."""

VIOLATIONS = """async (context) => {
    const slight = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
    const rules = Object.fromEntries(slight.map(({ id }) => [id, { enabled: false }]));
    const options = { rules, resultTypes: ["violations"], selectors: false };
    return (await axe.run(context, options)).violations;
}"""
NAMELESS = """() => [...document.querySelectorAll(
    ".js-plotly-plot, .te-plane > svg, .te-node, [role=tree]")]
    .filter((figure) => (figure.ariaLabel ?? "").length < 10).map((figure) => figure.className)"""
OFF_SCREEN = """() => [...document.querySelectorAll(".stMain .stElementContainer")]
    .filter((part) => part.getBoundingClientRect().right > innerWidth).map((p) => p.className)"""
MOUSE_ONLY = """() => [...document.querySelectorAll("[data-pick]")]
    .filter((pick) => pick.tabIndex < 0 && !pick.querySelector("button, a[href], [tabindex='0']"))
    .map((pick) => pick.outerHTML.slice(0, 80))"""


def serious_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate(VIOLATIONS, OURS)
    return [
        (rule["id"], node["html"][:120], node["failureSummary"][:220])
        for rule in found
        for node in rule["nodes"]
    ]


def all_faults(page):
    """What is wrong for the eye, a screen reader or the keyboard, by kind."""
    found = {
        "errors": page.locator(".stException").all_inner_texts(),
        "axe": serious_faults(page),
        "nameless": page.evaluate(NAMELESS),
        "off screen": page.evaluate(OFF_SCREEN),
        "mouse only": page.evaluate(MOUSE_ONLY),
        "unreadable": page.evaluate(FAULTS),
    }
    return {kind: faults for kind, faults in found.items() if faults}

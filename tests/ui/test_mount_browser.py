"""The loader that every component runs through, called in the orders that Streamlit calls it."""

from explorer.ui.components.mount import LOADER, _deliver

VIEW = "export default () => () => (window.closes += 1);"
CLOSES = """async ([loader, view]) => {
    const address = (code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    const { default: load } = await import(address(loader));
    const parentElement = document.body.appendChild(document.createElement("div"));
    const data = { script: address(view) };
    window.closes = 0;
    (await load({ parentElement, data }))();
    const overtaken = closes;
    const cleanUp = await load({ parentElement, data });
    parentElement.remove();
    cleanUp();
    return { overtaken, removed: closes };
}"""


def test_a_view_outlasts_data_that_overtakes_it_and_closes_when_it_leaves_the_page(browser):
    with browser.new_page() as page:
        assert page.evaluate(CLOSES, [LOADER, VIEW]) == {"overtaken": 0, "removed": 1}


def test_a_late_message_from_a_component_that_has_left_the_page_is_dropped():
    heard = []
    _deliver("gone", "rest", heard.append)
    assert heard == []

"""Visitors who use one browser context in turn learn nothing of each other."""

LEAVE = "document.cookie = localStorage.mark = sessionStorage.mark = 'mark=1'"
FIND = """[document.cookie.includes("mark"), localStorage.length, sessionStorage.length, innerWidth,
    matchMedia("(prefers-color-scheme: dark)").matches, "injected" in window]"""


def test_a_context_is_lent_to_one_visitor_at_a_time_and_wiped_between_them(profiles, app_url):
    def find(page):
        page.goto("/_stcore/health")
        return page.evaluate(FIND)

    nothing = [False, 0, 0, 1366, False, False]
    small = {"width": 500, "height": 500}
    with profiles.tab(small, "dark", base_url=app_url) as first:
        first.add_init_script(f"window.injected = true; {LEAVE}")
        assert find(first) == [True, 1, 1, 500, True, True]
        with profiles.tab(base_url=app_url) as meanwhile:
            assert find(meanwhile) == nothing
    with profiles.tab(base_url=app_url) as later:
        assert later.context is first.context
        assert find(later) == nothing

import struct
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.exports.formats import FORMATS
from explorer.exports.pictures import MOST_PIXELS, SLIDE, to_png, to_svg
from tests.random_runs import chain_run, random_run, run_on
from tests.support import PATIENCE_MS

MARKUP = pd.DataFrame({'R&D <"x">\\': [1, 2, 3], "</script>": ["<=50K", "$5 & up", "<img src=x>"]})


def png_size(png):
    assert png.startswith(b"\x89PNG")
    return struct.unpack(">II", png[16:24])


def test_an_svg_shows_names_as_typed():
    words = "".join(ElementTree.fromstring(to_svg(run_on(MARKUP).model)).itertext())
    assert all(name in words for name in ('R&D <"x">\\', "<=50K", "$5 & up", "<img src=x>"))


def test_a_png_fills_a_slide_with_no_graphviz_on_the_path(run_of, monkeypatch):
    monkeypatch.setenv("PATH", "")
    width, height = png_size(to_png(run_of("heart").model))
    assert max(width / SLIDE[0], height / SLIDE[1]) == pytest.approx(1, abs=0.02)


@pytest.mark.slow
def test_a_png_of_a_huge_tree_stays_within_bounds():
    width, height = png_size(to_png(chain_run(600).model))
    assert width * height < MOST_PIXELS * 1.01


def plain_cut_and_merged(name):
    frame = pd.DataFrame({"x": [1] * 4 + [2] * 4 + [3] * 4, "y": list("aaaa" + "aaab" + "aabb")})
    return (
        FORMATS[name].of_run(run_on(frame, positive_class="b", **choices))
        for choices in ({}, {"cutoff": 0.2}, {"cutoff": 0.2, "merge_leaves": True})
    )


@pytest.mark.parametrize("name", ["text", "rules", "dot", "svg", "python", "json", "html"])
def test_the_cutoff_and_merging_reach_every_format(name):
    plain, cut, merged = plain_cut_and_merged(name)
    assert plain != cut
    assert ("≤ 2" if name == "dot" else "2.5").encode() in cut
    assert len(merged) < len(cut)


def test_the_cutoff_reaches_the_sql_which_always_merges_leaves():
    plain, cut, merged = (query[query.index(b"SELECT") :] for query in plain_cut_and_merged("sql"))
    assert b"'b'" not in plain
    assert b"<= 1.5 THEN 'a' ELSE 'b' END" in b" ".join(cut.split())
    assert cut == merged


@pytest.mark.parametrize("seed", range(4))
def test_the_report_takes_any_kind_of_run(seed):
    assert b"<h2>Rules</h2>" in FORMATS["html"].of_run(random_run(seed, max_depth=3))


def test_the_report_opens_offline_and_keeps_names_as_text(browser, tmp_path):
    run = run_on(pd.concat([MARKUP] * 3), test_rows=3, positive_class="<img src=x>")
    (path := tmp_path / "report.html").write_bytes(FORMATS["html"].of_run(run))
    with browser.new_context(offline=True) as context:
        page, requests, problems = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: problems.append(error))
        page.set_default_timeout(PATIENCE_MS)
        page.goto(path.as_uri())
        expect(page.locator(".plot .cartesianlayer")).to_have_count(5, timeout=PATIENCE_MS)
        assert (requests, problems) == ([path.as_uri()], [])
        assert page.inner_text("h1") == "Predicting </script> from made.csv"
        assert page.locator("img").count() == 0
        assert page.locator(".tree svg .node").count() == 5
        assert 'R&D <"x">\\ ≤ 1\t' in page.inner_text(".te-rules")
        assert "max_depth" in page.inner_text(".settings")

import re
import struct
import zlib
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.exports.formats import FORMATS
from explorer.exports.pictures import MOST_PIXELS, SLIDE, to_pdf, to_png, to_svg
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
    assert (width, height) == SLIDE


def words_of(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def test_a_large_tree_is_a_slide_that_can_be_read_and_says_what_it_folded(run_of):
    svg = to_svg(run_of("churn", max_depth=None, max_leaf_nodes=58), preset="slide")
    assert b'width="960pt" height="540pt"' in svg
    zoom = float(re.search(rb"scale\(([0-9.]+)", svg)[1])
    assert zoom * min(map(float, re.findall(rb'font-size="([0-9.]+)"', svg))) > 9.5
    words = words_of(svg)
    folded = [int(count) for count in re.findall(r"\+(\d+) leaves", words)]
    assert f"{sum(folded)} of the 58 leaves are folded into {len(folded)} dashed cards" in words


def test_a_picture_names_its_target_its_finding_every_level_and_what_was_asked_for():
    towns = [f"town{number:02}" for number in range(24)]
    frame = pd.DataFrame({"town": towns * 10, "churn": (["Yes"] * 10 + ["No"] * 14) * 10})
    run = run_on(frame)
    words = words_of(to_svg(run, preset="slide", shows=("impurity",)))
    assert "Predicting churn: 42% of rows account for 100% of churn" in words
    assert all(town in words for town in towns[:10])
    assert "gini 0.486" in words
    assert "gini" not in words_of(to_svg(run.model))


def test_yes_is_on_the_left_even_of_a_question_that_plain_wording_turns():
    run = run_on(pd.DataFrame({"overtime": [0, 1] * 9, "churn": ["stays", "leaves"] * 9}))
    texts = ElementTree.fromstring(to_svg(run.model)).iterfind(".//{*}text")
    across = {text.text.strip(): float(text.get("x")) for text in texts}
    assert "overtime = 1" in across
    assert across["yes"] < across["no"]


def test_a_pdf_is_one_vector_sheet_of_a4(run_of):
    pdf = to_pdf(run_of("iris"))
    streams = re.findall(rb"stream\n(.*?)endstream", pdf, re.DOTALL)
    content = pdf + b"".join(zlib.decompressobj().decompress(s) for s in streams if s[:1] == b"x")
    (box,) = re.findall(rb"/MediaBox \[ 0 0 (\d+) (\d+) \]", content)
    assert sorted(box) == [b"595", b"842"]
    assert b"/Font" in content
    assert b"/Subtype /Image" not in content


@pytest.mark.slow
def test_a_png_of_a_huge_tree_stays_within_bounds():
    width, height = png_size(to_png(chain_run(600).model, preset="whole"))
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
    assert ("≤ 2" if name in ("dot", "svg") else "2.5").encode() in cut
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


def test_the_answer_prints_on_one_sheet_however_long_its_rules(browser, run_of):
    run = run_of("churn", max_depth=None, max_leaf_nodes=58)
    report = FORMATS["html"].of_run(run).decode()
    with browser.new_page() as page:
        page.set_content(report[: report.index("<h2>Methods")])
        assert page.locator(".answer h2").all_inner_texts() == ["Top segments", "How well it tests"]
        page.evaluate("document.querySelector('.answer + section').remove()")
        pdf = page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1


def test_a_folded_slide_still_shows_the_segment_that_its_title_is_about():
    # The highest mean is of a few rows, split off last and with the least gain.
    cells = range(16 * 80)
    frame = pd.DataFrame({"x": cells, "y": [at // 80 * 10.0 + (at >= 1240) for at in cells]})
    words = words_of(to_svg(run_on(frame, max_depth=None), preset="slide"))
    assert "are folded" in words
    assert "151 40 rows" in words

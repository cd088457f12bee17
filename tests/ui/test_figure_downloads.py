import io
import re
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import expect

from explorer.figures.common.palette import class_colour
from tests.ui.browsing import download, settle


def saved(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return Path(started.value.path()).read_bytes()


def test_figures_download_as_they_stand_and_the_titled_tree_follows_the_cards(page):
    page.goto('/?dataset=purchases&test_size=0&cards=["impurity"]&predict=export')
    settle(page)
    tree = saved(page, "Tree as SVG")
    assert b"foreignObject" not in tree
    texts = [text.text for text in ElementTree.fromstring(tree).findall(".//{*}text")]
    shown = page.locator(".te-node b, .te-word").all_inner_texts()
    assert set("\n".join(shown).splitlines()) < set(texts)

    matrix = Image.open(io.BytesIO(saved(page, "Confusion matrix as PNG"))).convert("RGB")
    assert matrix.width > 3 * page.locator(".te-confusion").bounding_box()["width"]
    colours = {f"#{bytes(rgb).hex()}" for _, rgb in matrix.getcolors(2**24)}
    assert {class_colour(0).lower(), class_colour(1).lower()} < colours

    slide = download(page, "SVG")
    assert all(text in slide for text in (b'width="960pt"', b"Predicting ", b"gini"))


def test_only_a_plot_with_regions_is_listed_as_regions(page):
    page.goto("/?dataset=iris&target=petal width (cm)&predict=export")
    names = page.locator(".te-downloads li span")
    expect(names.filter(has_text="Predicted by")).to_have_text(re.compile("^Predicted by"))
    expect(names.filter(has_text="Regions: ")).to_have_count(1)

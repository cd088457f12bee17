"""Many-level categories, settled by cross-validation."""

import numpy as np
import pandas as pd
import pytest

from explorer.exports.text import CUT_SHORT, to_text
from explorer.problem.many_levels import UNHELPFUL
from explorer.problem.prepare import prepare_problem
from explorer.settings import Settings
from explorer.tables.read import table_from_frame


def shop(seed, own_effect, classes=False):
    """Sales follow the price, which each product fixes, and any effect of the product's own."""
    random = np.random.default_rng(seed)
    product = random.integers(300, size=1500)
    price, effect = random.normal(size=(2, 300))[:, product]
    sales = price + own_effect * effect + 0.7 * random.normal(size=1500)
    codes = [f"P{k}" for k in product]
    return pd.DataFrame(
        {"product": codes, "price": price, "sales": sales > 0 if classes else sales}
    )


def left_out(frame, **choices):
    settings = Settings(target="sales", **choices)
    return prepare_problem(table_from_frame(frame, "t"), settings).dataset.left_out


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_code_stays_only_if_it_adds_to_the_other_features(seed, classes):
    assert left_out(shop(seed, 0, classes)) == (("product", UNHELPFUL),)
    assert left_out(shop(seed, 3, classes)) == ()


def test_the_test_rows_have_no_say():
    frame = pd.concat([shop(0, 0), shop(0, 9)], ignore_index=True).assign(t=range(3000))
    early = left_out(frame, holdout="latest", holdout_column="t", test_size=0.5)
    assert early == (("product", UNHELPFUL),)
    assert left_out(frame, test_size=0) == ()


def test_the_text_cuts_a_long_list_short_and_says_so(run_of):
    text = to_text(run_of(shop(0, 3), target="sales"))
    assert CUT_SHORT in text and max(map(len, text.splitlines())) < 200

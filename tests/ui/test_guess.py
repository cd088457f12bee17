"""The guessed target on the first page."""

import numpy as np
import pandas as pd

from tests.ui.visitor import upload, url, visit

STAFF = pd.DataFrame(
    {"hours": np.arange(60) % 7, "left": np.arange(60) % 2, "salary": np.arange(60) % 13 * 1.5}
)


def with_staff():
    return upload(visit(), "staff.csv", STAFF.to_csv(index=False).encode())


def test_the_guess_is_said_and_another_target_is_one_click_away():
    app = with_staff()
    assert "left" in next(line.value for line in app.markdown if "a guess" in line.value)
    app.button(key="other_target_0").click().run()
    assert url(app)["target"] == "salary"
    assert not any("a guess" in line.value for line in app.markdown)


def test_keeping_the_guess_chooses_it():
    app = with_staff()
    app.button(key="keep_target").click().run()
    assert url(app)["target"] == "left"


def test_a_sample_needs_no_guess():
    assert not any("a guess" in line.value for line in visit().markdown)

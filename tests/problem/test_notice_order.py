"""What makes the tree on screen mislead is said first."""

import numpy as np
import pandas as pd


def test_a_leak_in_the_tree_comes_before_one_that_is_left_out(run_of):
    random = np.random.default_rng(0)
    smokes = np.arange(1000) % 3 == 0
    nearly = smokes ^ (np.arange(1000) % 400 == 1)
    frame = pd.DataFrame({name: random.normal(size=1000) for name in "abcde"}).assign(
        copy=np.where(smokes, "y", "n"),
        nearly=np.where(nearly, "some", "never"),
        smokes=np.where(smokes, "yes", "no"),
    )
    run = run_of(frame, target="smokes", test_size=0)
    assert [notice.columns for notice in run.notices[:2]] == [("nearly",), ("copy",)]

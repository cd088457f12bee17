import numpy as np
import pytest

from explorer.exports.spreadsheet import to_csv
from explorer.schema import ExplorerError
from explorer.tables.drawing import MAX_POINTS, STEPS, drawn_table, encode_points, points_of
from explorer.tables.read import read_table


def random_points(count):
    return np.random.default_rng(0).integers(0, [4, STEPS, STEPS], (count, 3))


def test_the_largest_drawing_survives_a_link_of_letters_and_digits():
    points = np.r_[[[0, 0, 0], [3, STEPS - 1, STEPS - 1]], random_points(MAX_POINTS - 2)]
    encoded = encode_points(points)
    assert encoded.isalnum()
    assert len(encoded) == 6000
    assert (points_of(encoded) == points).all()


def test_a_released_link_keeps_its_meaning():
    # (1 * 201 + 20) * 201 + 41 = 44462 = 11 * 62**2 + 35 * 62 + 8
    rows = drawn_table("000BZ8").frame.to_numpy().tolist()
    assert rows == [[0, 0, "A"], [10, 20.5, "B"]]


def test_a_class_keeps_its_code_when_earlier_ones_have_no_points():
    table = drawn_table(encode_points(np.array([[2, 5, 5]])))
    assert table.values(table.column("class")).tolist() == [2]


def test_the_download_reads_back_as_the_same_rows():
    frame = drawn_table(encode_points(random_points(200))).frame
    assert (
        read_table(to_csv(frame), "drawing.csv").frame.to_numpy().tolist()
        == frame.to_numpy().tolist()
    )


@pytest.mark.parametrize(
    ("drawing", "cause"),
    [
        ("", "no points"),
        ("0000", "damaged"),
        ("0-0", "damaged"),
        ("zzz", "damaged"),
        ("000" * (MAX_POINTS + 1), "limit"),
    ],
    ids=lambda text: text[:10],
)
def test_an_unusable_drawing_is_refused_with_its_cause(drawing, cause):
    with pytest.raises(ExplorerError, match=cause):
        drawn_table(drawing)

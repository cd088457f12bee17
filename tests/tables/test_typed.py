"""Parquet columns keep the meaning that their types give them."""

import datetime
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.run import fit, prepare
from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.read import read_by_schema, read_table, table_from_frame

FRAME = pd.DataFrame({"id": [1, 2, 3], "x": [0.5, 1.5, 2.5], "y": ["a", "b", "a"]})


def saved(columns, **options):
    parquet.write_table(pa.table(columns), data := io.BytesIO(), **options)
    return data.getvalue()


def both_ways(cells):
    frame = pd.DataFrame({"v": cells})
    return read_table(frame.to_parquet(), "t"), table_from_frame(frame, "t")


@pytest.mark.parametrize(
    ("frame", "names"),
    [
        (FRAME, "id x y"),
        (FRAME.iloc[[2, 0, 1]], "id x y"),
        (FRAME.set_index("x", drop=False), "id x y"),
        (FRAME.set_index("x"), "x id y"),
        (FRAME.set_index(["x", "id"]), "x id y"),
        (FRAME.set_index(pd.RangeIndex(10, 40, 10, name="age")), "age id x y"),
        (FRAME.set_index(pd.date_range("2024-01-01", periods=3)), "index id x y"),
    ],
    ids=range(7),
)
def test_a_stored_index_is_dropped_unless_it_holds_data(frame, names):
    table = read_table(frame.to_parquet(), "t")
    assert list(table.frame) == names.split()
    if len(table.columns) > frame.shape[1]:
        assert list(table.frame.iloc[:, 0]) == list(frame.index.get_level_values(0))


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_duration_is_seconds_in_any_unit(unit):
    waits = pd.to_timedelta(["90s", None, "-2h"]).as_unit(unit)
    for table in both_ways(waits):
        np.testing.assert_equal(table.frame["v"].tolist(), [90, np.nan, -7200])
        assert table.columns[0].clock == "h:mm:ss"
    new = read_by_schema(pd.DataFrame({"v": waits}).to_parquet(), "new", table.columns)
    np.testing.assert_equal(new.X[:, 0], [90, np.nan, -7200])


@pytest.mark.parametrize("length", ["M", "Q", "D"])
def test_a_period_is_the_date_that_it_starts(length):
    for table in both_ways(pd.PeriodIndex(["2024-04-01", None], freq=length)):
        assert table.frame["v"].tolist() == [pd.Timestamp("2024-04-01"), pd.NaT]


@pytest.mark.parametrize("unit", ["s", "us"])
def test_a_time_of_day_is_seconds_after_midnight(unit):
    kind = pa.time32(unit) if unit == "s" else pa.time64(unit)
    table = read_table(saved({"v": pa.array([datetime.time(9, 30)], kind)}), "t")
    assert (table.columns[0].clock, table.frame["v"][0]) == ("hh:mm", 34_200)


@pytest.mark.parametrize(
    ("levels", "names"), [([-1, 2, 10], ("-1", "2", "10")), ([1e-7, 0.5, 2], ("1e-07", "0.5", "2"))]
)
def test_an_ordered_category_of_numbers_stays_one(levels, names):
    for table in both_ways(pd.Categorical([*levels[::-1], None], levels, ordered=True)):
        assert (table.columns[0].levels, table.columns[0].ordered) == (names, True)
        assert table.frame["v"].tolist()[:3] == list(names[::-1]) and table.missing["v"] == 1


def test_the_bins_of_a_cut_keep_their_order():
    table = table_from_frame(pd.DataFrame({"v": pd.cut([50, 1, 7], [0, 5, 10, 100])}), "t")
    assert table.columns[0].levels == ("(0, 5]", "(5, 10]", "(10, 100]")


def test_int96_dates_reach_past_the_range_of_nanoseconds():
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 2, 3)]
    data = saved({"v": days}, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_table(data, "t").frame["v"].tolist() == days


@pytest.mark.parametrize("encoded", [False, True])
def test_text_that_is_not_utf8_gets_a_plain_message(encoded):
    towns = pa.array([b"K\xf6ln", b"Bonn"] * 20).view(pa.string())
    with pytest.raises(ExplorerError, match=r'Column "town" of t holds text that is not UTF-8'):
        read_table(saved({"town": towns}, use_dictionary=encoded), "t")


def test_a_damaged_description_of_a_column_gets_a_plain_message():
    data = saved({"first": [1.0] * 4, "v": [1, 2, 3, 4]}, store_schema=False, row_group_size=2)
    optional, required = b"\x25\x02\x18\x01v", b"\x25\x00\x18\x01v"
    with pytest.raises(ExplorerError, match="cannot be opened as Parquet"):
        read_table(data.replace(optional, required), "t")


def test_bytes_need_not_be_text_unless_they_name_categories():
    blobs = pa.array([b"\xff", b"\xfe"] * 2)
    assert len(read_table(saved({"v": blobs}), "t").columns[0].levels) == 2
    with pytest.raises(ExplorerError, match="not UTF-8"):
        read_table(saved({"v": blobs.dictionary_encode()}), "t")


def test_repeated_text_is_read_as_the_csv_is():
    cells = {"n": ["1,5", "2,5", None, " 3,5"], "d": ["2024-01-31"] * 4, "w": ["b", "B ", "?", "a"]}
    frame = pd.concat([pd.DataFrame(cells)] * 30, ignore_index=True)
    table = read_table(frame.to_parquet(row_group_size=7), "t")
    pd.testing.assert_frame_equal(
        table.frame, read_table(frame.to_csv(index=False).encode(), "t").frame
    )


@pytest.mark.parametrize("last", ["9999-12-31T23:59:59-12:00", "9999-12-31 23:59:59.999999"])
def test_a_tree_on_the_very_last_dates_loads(last):
    rows = f"9999-12-31 23:59:50,a\n{last},b\n0001-01-01,c\n" * 4
    settings = Settings(test_size=0)
    table = read_table(f"until,y\n{rows}".encode(), "t", Settings(kinds=(("until", "date"),)))
    assert table.frame["until"][1] == pd.Timestamp("9999-12-31 23:59:59")
    model = fit(prepare(table, settings), settings).model
    assert from_json(to_json(model)).predict(table.matrix(model.features))[:3].tolist() == [0, 1, 2]

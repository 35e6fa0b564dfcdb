"""Times with a UTC offset or a time zone keep their local clock time."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg import DataError, read_table
from tests.reading.files import noted, parquet, read, read_column

READERS = {
    "csv": lambda frame: read(frame.to_csv(index=False)).frame,
    "json": lambda frame: read(json.dumps(frame.to_dict("records"), default=pd.Timestamp.isoformat)).frame,
    "parquet": lambda frame: read_table(frame.to_parquet()).frame,
    "frame": lambda frame: frame,
}


def make_sales(start, zone):
    """Return 28 daily rows at local midnight: 100 on weekdays and 150 at weekends."""
    dates = pd.date_range(start, periods=28, tz=zone)
    return pd.DataFrame({"date": dates, "day": np.arange(28), "sales": 100 + 50 * (dates.day_of_week >= 5)})


@pytest.mark.parametrize("source", READERS)
@pytest.mark.parametrize(
    ("start", "zone"),
    [("2024-03-18", "Europe/Berlin"), ("2024-10-21", "America/New_York"), ("2045-03-13", "Europe/Berlin")],
)
def test_weekday_and_trend_use_the_local_clock_across_daylight_saving(source, start, zone):
    sales = make_sales(start, zone)
    frame = READERS[source](sales)
    weekend = linreg.fit(frame, "sales ~ weekend", derive={"weekend": "weekday(date) >= 6"})
    assert weekend.theta["weekend"] == approx(50)
    trend = linreg.fit(frame, "day ~ date")
    for new_rows in (sales, sales.astype("str"), frame):
        assert list(trend.predict(new_rows)["prediction"]) == approx(list(range(28)), abs=1e-9)


def test_an_expression_reads_a_text_column_by_the_local_clock():
    sales = make_sales("2024-03-18", "Europe/Berlin").astype({"date": "str"})
    model = linreg.fit(sales, "sales ~ weekend", derive={"weekend": "weekday(date) >= 6"})
    assert model.theta["weekend"] == approx(50)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 2 * 10**9), st.integers(-48, 56)), min_size=2, max_size=6))
def test_any_mixture_of_offsets_keeps_the_written_time(times):
    expected = [pd.Timestamp(seconds, unit="s") for seconds, _ in times]
    written = [
        time.tz_localize(900 * quarter_hours).isoformat()
        for time, (_, quarter_hours) in zip(expected, times, strict=True)
    ]
    assert list(read_column(written).frame["x"]) == expected


@pytest.mark.parametrize(("zone", "has_note"), [("Asia/Tokyo", True), ("UTC", False)])
def test_a_dropped_offset_has_a_note(zone, has_note):
    sales = make_sales("2024-03-18", zone)
    for data in (sales.to_csv(index=False).encode(), sales.to_parquet()):
        assert noted(read_table(data), '"date"', "local clock") == has_note


def test_an_unknown_time_zone_is_refused():
    with pytest.raises(DataError, match='unknown time zone "Mars/Olympus"'):
        read_table(parquet(pa.table({"date": pa.array([0], pa.timestamp("us", "Mars/Olympus"))})))

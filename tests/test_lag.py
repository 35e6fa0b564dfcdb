"""lag() follows the calendar at the series' own frequency."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg.preparing.recipe import prepare

NAN = np.nan
COUNT = 120


def compute_lag(frame, expression):
    return prepare(frame, (("lagged", expression),)).frame["lagged"].to_numpy()


def build_dates(frequency):
    return pd.date_range("2015-01-01", periods=COUNT, freq=frequency)


def add_noise(dates, unit, limit):
    return dates + pd.to_timedelta(np.random.default_rng(0).integers(0, limit, len(dates)), unit)


PANDAS_FREQUENCIES = [
    "15min",
    "h",
    "36h",
    "D",
    "B",
    "W",
    "2W",
    "4W",
    "30D",
    "SMS",
    "MS",
    "ME",
    "BME",
    "QE",
    "YE",
]
CALENDARS = {
    **{frequency: build_dates(frequency) for frequency in PANDAS_FREQUENCIES},
    "third Fridays": build_dates("WOM-3FRI"),
    "Sunday to Thursday": build_dates(pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu")),
    "three days a week": build_dates(pd.offsets.CustomBusinessDay(weekmask="Mon Wed Fri")),
    "52-53-week years": build_dates(pd.offsets.FY5253(weekday=5, startingMonth=12, variation="nearest")),
    "hourly with jitter": add_noise(build_dates("h"), "s", 300),
    "any time of day": add_noise(build_dates("D"), "h", 24),
    "any day of the week": add_noise(build_dates("W-MON"), "D", 7),
    "any day of the month": add_noise(build_dates("MS"), "D", 28),
    "integers": np.arange(COUNT),
    "every fifth year": 1400 + 5 * np.arange(COUNT),
    "decimal years": (2000 + np.arange(COUNT) / 12).round(3),
    "yyyymm": build_dates("MS").strftime("%Y%m").astype(int),
    "yyyymmdd": build_dates("B").strftime("%Y%m%d").astype(int),
    "2015Q1": build_dates("QS").to_period("Q").astype(str),
    "2015M01": build_dates("MS").strftime("%YM%m"),
    "ISO weeks": build_dates("W").strftime("%G-W%V"),
    "13 periods a year": [f"{2015 + index // 13}P{index % 13 + 1}" for index in range(COUNT)],
    "fiscal years": [f"{1950 + index}/{(51 + index) % 100:02}" for index in range(COUNT)],
}


@pytest.mark.parametrize("periods", [1, 7, 52])
@pytest.mark.parametrize("calendar", CALENDARS)
def test_absent_period_gives_a_missing_lag(calendar, periods):
    complete = pd.DataFrame({"time": CALENDARS[calendar], "x": np.arange(COUNT, dtype=float)})
    frame = complete.drop([9, 11, 40, 41, 42, 77]).sample(frac=1, random_state=0)
    expected = frame["x"].reindex(complete.index).shift(periods)[frame.index]
    np.testing.assert_array_equal(compute_lag(frame, f"lag(x, time, {periods})"), expected)


@pytest.mark.parametrize("calendar", CALENDARS)
def test_new_rows_use_the_training_frequency(calendar):
    x = pd.Series(np.random.default_rng(0).normal(size=COUNT))
    frame = pd.DataFrame({"time": CALENDARS[calendar], "x": x, "y": 1 + 2 * x.shift()})
    model = linreg.fit(frame[:100].drop(9), "y ~ before", derive={"before": "lag(x, time)"}, time=None)
    loaded = linreg.Model.from_json(model.to_json())
    predictions = loaded.predict(frame.loc[[103, 104, 106, 108, 109]])["prediction"]
    assert predictions.values == approx([NAN, frame["y"][104], NAN, NAN, frame["y"][109]], nan_ok=True)


def test_each_group_has_its_own_fiscal_year_end():
    ends = ["2015-12-31", "2016-12-31", "2018-12-31", "2015-06-30", "2016-06-30", "2017-06-30"]
    frame = pd.DataFrame({"x": range(6), "date": pd.to_datetime(ends), "firm": list("aaabbb")})
    np.testing.assert_array_equal(compute_lag(frame, "lag(x, date, 1, firm)"), [NAN, 0, NAN, NAN, 3, 4])


def test_holiday_is_an_absent_working_day():
    frame = pd.DataFrame({"date": pd.bdate_range("2024-07-01", "2024-07-09"), "x": range(7)}).drop(3)
    np.testing.assert_array_equal(compute_lag(frame, "lag(x, date)"), [NAN, 0, 1, NAN, 4, 5])


def test_irregular_series_takes_the_previous_row():
    days = np.random.default_rng(0).integers(1, 40, (30, 8)).cumsum(axis=1).ravel()
    frame = pd.DataFrame({"date": pd.to_datetime(days, unit="D"), "patient": np.arange(240) // 8})
    frame["x"] = np.arange(240.0)
    expected = frame.groupby("patient")["x"].shift()
    np.testing.assert_array_equal(compute_lag(frame, "lag(x, date, 1, patient)"), expected)
    np.testing.assert_array_equal(compute_lag(frame[:8], "lag(x, date)"), expected[:8])


def test_irregular_waves_are_shared_by_all_groups():
    frame = pd.DataFrame({"year": [1990, 1997, 2000, 2011, 1990, 2000, 2011], "id": list("aaaabbb")})
    lagged = compute_lag(frame.assign(x=range(7)), "lag(x, year, 1, id)")
    np.testing.assert_array_equal(lagged, [NAN, 0, 1, 2, NAN, NAN, 5])


def test_sparse_panel_follows_the_frequency_of_the_table():
    complete = pd.MultiIndex.from_product([range(40), range(1980, 2020)], names=["firm", "year"])
    x = pd.Series(np.arange(1600.0), complete, name="x").sample(frac=0.15, random_state=0)
    expected = x.reindex(complete).groupby("firm").shift()[x.index]
    np.testing.assert_array_equal(compute_lag(x.reset_index(), "lag(x, year, 1, firm)"), expected)


def test_model_file_without_frequencies_counts_the_periods_of_the_table():
    x = pd.Series(np.random.default_rng(0).normal(size=COUNT))
    frame = pd.DataFrame({"date": build_dates("ME"), "x": x, "y": 1 + 2 * x.shift()})
    content = json.loads(linreg.fit(frame, "y ~ before", derive={"before": "lag(x, date)"}).to_json())
    del content["learned"]["frequencies"]
    predictions = linreg.Model.from_json(json.dumps(content)).predict(frame.loc[[3, 4, 9]])["prediction"]
    assert predictions.values == approx([NAN, frame["y"][4], NAN], nan_ok=True)

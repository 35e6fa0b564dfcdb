"""`time=` puts text in time order, or refuses it."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.signal import lfilter

import linreg
from linreg import DataError, read_table

MONTHS = pd.date_range("2010-01-01", periods=120, freq="MS")
NAMES = [f"{first}{second}" for first in "zyxwvutsrqpo" for second in "abcdefghij"]


def make_series(times):
    """Return 120 rows with autocorrelated x and errors."""
    x, errors = lfilter([1], [1, -0.85], np.random.default_rng(1).normal(size=(2, 120)))
    return pd.DataFrame({"month": times, "x": x, "y": 1 + 2 * x + errors})


def compute_std_error(frame, **options):
    return linreg.fit(frame, "y ~ x", **options).coefficients().loc["x", "std_error"]


@pytest.mark.parametrize(
    "times",
    [
        MONTHS.strftime("%b-%y"),
        MONTHS.strftime("%m/%Y"),
        MONTHS.strftime("%d/%m/%Y"),
        MONTHS.strftime("%Y %b").str.upper(),
        [f"Q{index % 4 + 1} {1990 + index // 4}" for index in range(120)],
        [f"wave {index}" for index in range(120)],
        [f"FY{1990 + index // 12} P{index % 12 + 1}" for index in range(120)],
        [f"{1900 + index}/{(index + 1) % 100:02}" for index in range(120)],
        [str(index - 60) for index in range(120)],
    ],
    ids=lambda times: times[0],
)
def test_text_gives_the_standard_error_of_real_dates(times):
    expected, frame = compute_std_error(make_series(MONTHS), time="month"), make_series(times)
    assert compute_std_error(frame, time="month") == approx(expected)
    frame = read_table(frame.to_csv(index=False).encode()).frame
    assert compute_std_error(frame, time="month") == approx(expected)


def test_an_ordered_categorical_is_in_its_own_order():
    shuffled = make_series(pd.Categorical(NAMES, NAMES, ordered=True)).sample(frac=1, random_state=0)
    expected = compute_std_error(make_series(MONTHS), time="month")
    assert compute_std_error(shuffled, time="month") == approx(expected)


def test_a_missing_marker_in_text_is_a_missing_time():
    is_present = np.arange(120) != 50
    expected = compute_std_error(make_series(MONTHS.where(is_present)), time="month")
    frame = make_series(MONTHS.strftime("%b-%y").where(is_present, "n/a"))
    assert compute_std_error(frame, time="month") == approx(expected)


def test_stata_months_are_found_as_the_time():
    frame = make_series(MONTHS)
    frame.to_stata(file := io.BytesIO(), convert_dates={"month": "tm"}, write_index=False)
    assert compute_std_error(read_table(file).frame) == approx(compute_std_error(frame, time="month"))


@pytest.mark.parametrize(
    "times",
    [
        NAMES,
        MONTHS.strftime("%B"),
        [f"{1990 + index // 4} {['Winter', 'Spring', 'Summer', 'Fall'][index % 4]}" for index in range(120)],
        np.resize(["01/02/2024", "03/04/2024", "05/01/2024", "02/06/2024"], 120),
        pd.date_range("2023-01-01", periods=120).strftime("%b-%d"),
    ],
    ids=lambda times: times[0],
)
def test_text_without_a_time_order_is_refused_and_never_found(times):
    with pytest.raises(
        DataError, match=f"time='month' has text that cannot be put in time order.*{times[0]}"
    ):
        linreg.fit(make_series(times), "y ~ x", time="month")
    assert linreg.fit(make_series(times), "y ~ x").time is None

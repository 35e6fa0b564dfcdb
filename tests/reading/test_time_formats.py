"""Columns that a Stata, SPSS, SAS or Parquet file declares to be times."""

import io

import numpy as np
import pandas as pd
import pytest

from linreg import read_table
from tests.reading.files import cells, write_statistical

DATE, TIME = pd.Timestamp("2010-04-01"), pd.Timestamp("2010-04-01 06:30")
DAYS_SINCE_1960 = (DATE - pd.Timestamp("1960-01-01")).days
SECONDS_SINCE_1960 = 86_400 * DAYS_SINCE_1960 + 23_400
SPSS_SECONDS = 86_400 * (DATE - pd.Timestamp("1582-10-14")).days
# By kind of file: each format, a stored number and its meaning.
CASES = {
    "dta": [
        *((form, DAYS_SINCE_1960, DATE) for form in ("%td", "%tdDD/NN/CCYY", "%-td", "%dM_d,_CY")),
        *((form, 603, DATE) for form in ("%tm", "%tmMon_CCYY")),
        ("%tqCCYY-q", 201, DATE),
        ("%tcDDmonCCYY_HH:MM", 1_000 * SECONDS_SINCE_1960, TIME),
        ("%tcHH:MM:SS", 1_000 * SECONDS_SINCE_1960, TIME - DATE),
        ("%tm", 1e15, None),
        ("%td", 1e15, None),
        *((form, 2010, 2010) for form in ("%ty", "%tg", "%9.0g")),
    ],
    "sav": [
        *((form, SPSS_SECONDS, DATE) for form in ("MOYR8", "QYR6", "WKYR10", "ADATE10", "DATE11")),
        ("DATETIME23.2", SPSS_SECONDS + 23_400, TIME),
        ("TIME8", 30 * 3_600, pd.Timedelta(hours=30)),
        *((form, 4, 4) for form in ("MONTH9", "WKDAY9", "F8.2")),
    ],
    "xport": [
        *((form, DAYS_SINCE_1960, DATE) for form in ("MONYY7.", "YYQ6.", "YYMMN6.", "DATE9.", "E8601DA10.")),
        *((form, SECONDS_SINCE_1960, TIME) for form in ("DATETIME20.", "DTDATE9.", "E8601DT19.")),
        ("TIME8.", 23_400, TIME - DATE),
        *((form, 603, 603) for form in ("BEST12.", "DOLLAR8.2")),
    ],
}


@pytest.mark.parametrize("kind", CASES)
def test_a_time_format_gives_dates_and_the_number_type_gives_counts(kind):
    cases = {f"v{index}": case for index, case in enumerate(CASES[kind])}
    data = write_statistical(
        kind,
        {name: [np.nan, float(stored)] for name, (_, stored, _) in cases.items()} | {"y": [1.0, 2.0]},
        variable_format={name: form for name, (form, _, _) in cases.items()},
    )
    decoded = cells(read_table(data))
    counts = cells(read_table(data, types=dict.fromkeys(cases, "number"), skip_rows=[1]))
    for name, (form, stored, expected) in cases.items():
        assert (decoded[name], counts[name]) == ([None, expected], [stored]), form


def test_stata_dates_agree_with_pandas():
    dates = pd.Timestamp("1960") + pd.to_timedelta(
        np.random.default_rng(0).integers(-40_000, 40_000, 500), "D"
    )
    units = ["tc", "td", "tw", "tm", "tq", "th"]
    file = io.BytesIO()
    pd.DataFrame(dict.fromkeys(units, dates)).to_stata(
        file, convert_dates=dict(zip(units, units, strict=True)), write_index=False
    )
    expected = pd.read_stata(io.BytesIO(file.getvalue()))
    pd.testing.assert_frame_equal(read_table(file).frame, expected.astype("datetime64[us]"))


def test_parquet_periods_are_their_first_days():
    frequencies = ["D", "W", "M", "Q", "Q-MAR", "Y", "h"]
    periods = {name: pd.PeriodIndex(["1965-05-17", None, "2024-02-29"], freq=name) for name in frequencies}
    frame = pd.DataFrame(periods, index=pd.period_range("2010-01", periods=3, freq="M"))
    actual = read_table(frame.to_parquet()).frame
    for name, expected in (periods | {"row": frame.index}).items():
        assert list(actual[name]) == list(expected.start_time), name

"""Decode the columns whose format, in a Stata, SPSS, SAS or Parquet file, declares them to be times."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from linreg.reading.cells.numeric_dates import convert_counts
from linreg.reading.spelling import UNITS_PER_DAY, EpochUnit

# By program: the pattern of a format, in upper case and without its width, and what its numbers count.
_ENCODINGS = {
    "Stata": {
        r"%-?TCH[HMSA:._]*": "time of day",
        r"%-?TC.*": "millisecond",
        r"%-?T?D.*": "day",
        r"%-?TW.*": "week",
        r"%-?TM.*": "month",
        r"%-?TQ.*": "quarter",
        r"%-?TH.*": "half-year",
    },
    "SPSS": {r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR": "second", r"[DM]?TIME": "duration"},
    "SAS": {
        r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601D[NTXZ]|NLDATM\w*": "second",
        r"TOD|TIMEAMPM": "time of day",
        r"TIME|HHMM|HOUR|MMSS|(E|B|IS)8601TM": "duration",
        r"(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DATE|MONYY|YYMON|(WEEK|WORD)DAT[EX]|WEEK[UVW]"
        r"|JULIAN|JULDAY|DAY|DOWNAME|WEEKDAY|MONNAME|MONTH|QTRR?|YEAR|(E|B|IS)8601DA|NLDATE\w*": "day",
    },
}
_ORIGINS = {"Stata": "1960-01-01", "SAS": "1960-01-01", "SPSS": "1582-10-14"}
_FIXED_UNITS: dict[str, EpochUnit] = {"millisecond": "ms", "second": "s", "day": "D"}
_PERIODS_PER_YEAR = {"week": 52, "month": 12, "quarter": 4, "half-year": 2}
_MAX_DURATION_SECONDS = 9e12  # A duration is a 64-bit count of microseconds.


def decode_times(values: pa.ChunkedArray, program: str, column_format: str) -> np.ndarray | None:
    """Return the dates or durations that numeric `values` stand for, or None for any other format."""
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        return None
    if program == "Parquet":
        return _decode_pandas_periods(values, column_format)
    name = re.sub(r"[0-9]*\.?[0-9]*$", "", column_format.upper())
    encodings = (encoding for pattern, encoding in _ENCODINGS[program].items() if re.fullmatch(pattern, name))
    if not (encoding := next(encodings, None)):
        return None
    counts = values.to_numpy().astype(float)
    if encoding in _PERIODS_PER_YEAR:
        return _decode_stata_periods(counts, encoding)
    if unit := _FIXED_UNITS.get(encoding):
        origin_days = np.datetime64(_ORIGINS[program], "D").astype(float)
        return convert_counts(counts + origin_days * UNITS_PER_DAY[unit], unit)
    seconds = counts / 1_000 if program == "Stata" else counts
    seconds = np.where(np.abs(seconds) < _MAX_DURATION_SECONDS, seconds, np.nan)
    if encoding == "time of day":
        seconds %= UNITS_PER_DAY["s"]
    return np.rint(seconds * 1e6).astype("timedelta64[us]")


def _decode_stata_periods(counts: np.ndarray, period: str) -> np.ndarray:
    """Stata counts periods from 1960. Its weeks start on 1 January, and the 52nd takes the extra days."""
    per_year = _PERIODS_PER_YEAR[period]
    is_valid = (counts >= (1 - 1960) * per_year) & (counts < (10_000 - 1960) * per_year)
    years, indices = np.divmod(np.floor(np.where(is_valid, counts, 0)).astype(int), per_year)
    step = np.timedelta64(7, "D") if period == "week" else np.timedelta64(12 // per_year, "M")
    starts = np.datetime64("1960", "Y") + years.astype("timedelta64[Y]") + indices * step
    return np.where(is_valid, starts.astype("datetime64[us]"), np.datetime64("NaT", "us"))


def _decode_pandas_periods(ordinals: pa.ChunkedArray, dtype_name: str) -> np.ndarray | None:
    """Return None also if this version of pandas does not know the frequency."""
    if not dtype_name.startswith("period[") or ordinals.type != pa.int64():
        return None
    try:
        frequency = pd.PeriodDtype(dtype_name).freq
        periods = pd.PeriodIndex.from_ordinals(ordinals.fill_null(pd.NaT.value).to_numpy(), freq=frequency)
        return periods.start_time.to_numpy("datetime64[us]")
    except TypeError, ValueError, OverflowError:
        return None

"""A period column that mixes frequencies, such as 2020, 2020 Q1 and 2020 JAN."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.grid import Grid, matches, sample

_YEAR = "(?:1[6-9]|20)[0-9]{2}"
_SUBPERIODS = {
    "Half-years": "[HS][12]",
    "Quarters": "Q[1-4]",
    "Months": r"M(?:0?[1-9]|1[0-2])|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*",
}
_PATTERNS = {"Years": _YEAR} | {
    frequency: f"{_YEAR}[-: ]?(?:{subperiod})|(?:{subperiod})[- ]?{_YEAR}"
    for frequency, subperiod in _SUBPERIODS.items()
}
_PATTERNS["Months"] += f"|{_YEAR}[-/](?:0[1-9]|1[0-2])"
_ANY_PERIOD = "|".join(_PATTERNS.values())
_MIN_PERIOD_SHARE = 0.9


@dataclass(frozen=True)
class MixedFrequencies:
    column_index: int
    masks: dict[str, np.ndarray]  # The rows of each frequency, from the lowest frequency to the highest.
    is_one_series: bool  # Whether no period occurs twice.


def is_period(cell: str) -> bool:
    """Return whether `cell` is a year, a half-year, a quarter or a month."""
    return bool(re.fullmatch(_ANY_PERIOD, cell, re.IGNORECASE))


def find_mixed_frequencies(body: Grid) -> MixedFrequencies | None:
    """Return the first column of `body` that has at least two periods of each of several frequencies."""
    for index, column in enumerate(body.columns):
        if column.type != pa.string() or not is_period((column[len(column) // 2].as_py() or "").strip()):
            continue
        sampled = pc.utf8_trim_whitespace(sample(column))
        if len(_match_frequencies(sampled)) > 1 and matches(sampled, _ANY_PERIOD).mean() >= _MIN_PERIOD_SHARE:
            periods = pc.utf8_trim_whitespace(column)
            is_one_series = pc.count_distinct(periods).as_py() == len(periods) - periods.null_count
            return MixedFrequencies(index, _match_frequencies(periods), is_one_series)
    return None


def _match_frequencies(periods: pa.ChunkedArray) -> dict[str, np.ndarray]:
    masks = {frequency: matches(periods, pattern) for frequency, pattern in _PATTERNS.items()}
    return {frequency: mask for frequency, mask in masks.items() if mask.sum() >= 2}

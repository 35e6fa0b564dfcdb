"""The order in time of a column's values, also where they are text."""

import re

import numpy as np
import pandas as pd

from linreg.preparing.columns import days, kind_of, numbers
from linreg.preparing.levels import factorize, level_label
from linreg.reading.spelling import Spelling
from linreg.reading.values import are_gaps, infer_dates
from linreg.text import match_key

_DIGITS = re.compile("[0-9]+")
_YEARS = range(1000, 3000)


def compute_time_order(series: pd.Series) -> np.ndarray | None:
    """Return one number per row that increases with time, NaN if missing; or None for unordered text."""
    kind = kind_of(series)
    if kind != "category":
        return days(series) if kind == "date" else numbers(series)
    indices, distinct = factorize(series)
    labels = pd.Series([level_label(value) for value in distinct], dtype="str")
    is_present = ~are_gaps(labels, Spelling())
    times = np.full(len(labels) + 1, np.nan)  # The last is for index -1, a missing value.
    if isinstance(distinct, pd.Categorical) and distinct.ordered:
        times[:-1] = distinct.codes
    elif is_present.any():
        if (ranks := _rank_labels(labels[is_present])) is None:
            return None
        times[:-1][is_present] = ranks
    return times[indices]


def _rank_labels(labels: pd.Series) -> np.ndarray | None:
    """Order distinct labels as numbers, as dates, or by the numbers within a shared template."""
    values = pd.to_numeric(labels, errors="coerce")
    if values.notna().all():
        return values.to_numpy(float)
    if (dates := infer_dates(labels)) is not None:
        return days(pd.Series(dates))
    if len({_DIGITS.sub("0", match_key(label)) for label in labels}) > 1:
        return None
    keys = np.array([_DIGITS.findall(label) for label in labels], float)
    if keys.shape[1] > 1 and not np.isin(keys[:, 0], _YEARS).all():
        return None
    return np.unique(keys, axis=0, return_inverse=True)[1] if keys.size else np.zeros(len(labels))

"""Weeks, months, quarters and half-years in text, such as Jan-10 or 1990Q1, parsed to their first day."""

import datetime
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.patterns import MONTH_ABBREVIATIONS, MONTH_NAME
from linreg.reading.grid import matches

_YEAR = "(?P<year>(?:1[5-9]|2[01])[0-9]{2})"
_SHORT_YEAR = "(?P<year>[0-9]{2})"
_SEPARATOR = "[-/ :,_'’]*"
_MONTH_NAME, _MONTH_NUMBER = f"(?P<number>{MONTH_NAME})", "(?P<number>0?[1-9]|1[0-2])"
_PADDED_MONTH = "(?P<number>0[1-9]|1[0-2])"
_SHORT_MONTH_FORMS = (f"{_MONTH_NAME}{_SEPARATOR}{_SHORT_YEAR}", f"{_SHORT_YEAR}-{_MONTH_NAME}")
_NUMERIC_MONTH_FORMS = (f"{_YEAR}{_PADDED_MONTH}", rf"{_MONTH_NUMBER}\.{_YEAR}")
_MONTHS_PER_PERIOD = {"month": 1, "quarter": 3, "half-year": 6}


def _make_forms(letter: str, word: str, last_number: int) -> tuple[str, ...]:
    """Return the patterns of 1990Q1, Q1 1990, 1st quarter 1990, Q1-90 and 1Q90."""
    number, name = f"0?(?P<number>[1-{last_number}])", f"(?:{letter}|{word})"
    return (
        f"{_YEAR}{_SEPARATOR}{name} ?{number}",
        f"{name} ?{number}{_SEPARATOR}{_YEAR}",
        f"{number}(?:st|nd|rd|th)? ?{name}{_SEPARATOR}{_YEAR}",
        f"{letter}{number}[-/ '’]+{_SHORT_YEAR}",
        f"{number}{letter}[- '’]?{_SHORT_YEAR}",
    )


_FORMS = {
    "week": (f"{_YEAR}{_SEPARATOR}(?:w|week) ?(?P<number>[0-9]{{1,2}})",),
    "month": (
        f"{_MONTH_NAME}{_SEPARATOR}{_YEAR}",
        f"{_YEAR}{_SEPARATOR}{_MONTH_NAME}",
        f"{_MONTH_NUMBER}[-/]{_YEAR}",
        f"{_YEAR}[-/]{_PADDED_MONTH}",
        f"{_YEAR}{_SEPARATOR}m{_MONTH_NUMBER}",
        f"{_YEAR}年{_MONTH_NUMBER}月",
        *_SHORT_MONTH_FORMS,
        *_NUMERIC_MONTH_FORMS,
    ),
    "quarter": _make_forms("q", "qtr|quarter", 4),
    "half-year": _make_forms("h", "s|half", 2),
}


def _join_forms(*forms: str) -> str:
    return re.sub(r"\?P<\w+>", "?:", "|".join(forms))


PERIOD = _join_forms(*(form for forms in _FORMS.values() for form in forms))
NUMERIC_MONTH = _join_forms(*_NUMERIC_MONTH_FORMS)  # 201001 and 01.2010, which are also numbers.


def parse_periods(cells: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return each period's first day, or NaT, and whether its year has two digits.

    A year of two digits is put in 2000 to 2099. Weeks are those of ISO 8601.
    """
    encoded = cells.fill_null("").combine_chunks().dictionary_encode()
    starts = np.full(len(encoded.dictionary), "NaT", "datetime64[D]")
    has_short_year = np.zeros(len(starts), bool)
    for index in np.flatnonzero(matches(encoded.dictionary, PERIOD)):
        starts[index], has_short_year[index] = _parse_period(encoded.dictionary[index].as_py())
    indices = encoded.indices.to_numpy()
    return starts[indices], has_short_year[indices]


def _parse_period(text: str) -> tuple[datetime.date | None, bool]:
    frequency, match = next(
        (frequency, match)
        for frequency, forms in _FORMS.items()
        for form in forms
        if (match := re.fullmatch(form, text, re.IGNORECASE))
    )
    has_short_year, name = len(match["year"]) == 2, match["number"]
    year = int(match["year"]) + 2000 * has_short_year
    number = int(name) if name.isdecimal() else MONTH_ABBREVIATIONS.index(name[:3].casefold()) + 1
    if frequency != "week":
        return datetime.date(year, (number - 1) * _MONTHS_PER_PERIOD[frequency] + 1, 1), has_short_year
    week_count = datetime.date(year, 12, 28).isocalendar().week  # 28 December is always in the last week.
    return datetime.date.fromisocalendar(year, number, 1) if 1 <= number <= week_count else None, False


def find_frequencies(cells: pa.ChunkedArray) -> list[str]:
    """Return the lengths of period that occur in `cells`, such as ["month", "year"]."""
    distinct = pc.unique(cells)
    forms = _FORMS | {"year": (_YEAR,)}
    return [frequency for frequency in forms if matches(distinct, _join_forms(*forms[frequency])).any()]


def may_be_days(cells: pa.ChunkedArray, starts: np.ndarray) -> bool:
    """Return whether cells such as Jan-10, parsed as the months `starts`, may be days without a year.

    They are months if a number is no valid day, or if the month changes more often than the number from
    row to row, as the finer unit does.
    """
    is_parsed = ~np.isnat(starts)
    if not matches(pc.unique(cells.filter(is_parsed)), _join_forms(*_SHORT_MONTH_FORMS)).all():
        return False
    years, months = np.divmod(starts[is_parsed].astype("datetime64[M]").astype(int), 12)
    numbers = (years + 1970) % 100
    are_valid_days = ((numbers >= 1) & (numbers <= 31)).all()
    return bool(are_valid_days and np.count_nonzero(np.diff(numbers)) >= np.count_nonzero(np.diff(months)))

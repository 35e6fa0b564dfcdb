"""A column of dates, with its order of day and month and its century."""

import datetime
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.column import Cells, Reading
from linreg.reading.cells.numeric_dates import EPOCH_DESCRIPTIONS, parse_epoch_dates
from linreg.reading.cells.patterns import DAY_AND_TIME, ISO_LOCAL_TIME, ISO_MOMENT, UTC_OFFSET
from linreg.reading.cells.periods import NUMERIC_MONTH, find_frequencies, may_be_days, parse_periods
from linreg.reading.grid import blanked, mask, matches, sample
from linreg.reading.receipt import quoted
from linreg.reading.spelling import EpochUnit
from linreg.reading.table import Question
from linreg.text import listed, words

MOMENT = "datetime64[us]"
LOCAL_CLOCK_REMARK = "times keep their local clock time, without the UTC offset"
_ONE_ORDER = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%b %Y", "%Y %m")
_BY_ORDER = {True: ("%d %m %Y", "%d %m %y"), False: ("%m %d %Y", "%m %d %y")}
_FORWARD_CENTURY = 1950  # For dates that look ahead, such as those on which leases end.
# For the spacing to decide the order of day and month. A variation is the steps' deviation over their mean.
_MIN_SPACED_DATES = 6
_MAX_EVEN_VARIATION = 0.4
_MIN_UNEVEN_VARIATION = 0.8
_BIRTH_WORDS = {"born", "birth", "birthday", "birthdate", "dob"}
_FUTURE_WORDS = {"due", "end", "ends", "expiry", "expires", "expiration", "maturity", "until"}


class Dates:
    """Read in two steps, since the other columns are evidence for the order of day and month."""

    def __init__(self, column: Cells) -> None:
        self.column = column
        cells = column.cells
        self._drops_offsets = not column.uses_utc and _has_offsets(cells)
        if self._drops_offsets:
            cells = pc.replace_substring_regex(cells, f"(?i)^({ISO_LOCAL_TIME}) ?{UTC_OFFSET}$", r"\1")
        self._readings, self._has_short_year = _both_readings(cells)
        self._epoch_unit: EpochUnit | None = None
        if epoch_dates := parse_epoch_dates(column):
            dates, self._epoch_unit = epoch_dates
            self._fill_readings(dates)
        self._is_period = np.zeros(len(cells), bool)
        is_unread = np.isnat(self._readings[True]) & np.isnat(self._readings[False]) & mask(cells.is_valid())
        if is_unread.any():
            if not column.wanted:  # A stray number is no month.
                is_unread &= ~matches(cells, NUMERIC_MONTH)
            self._is_period = self._fill_readings(*parse_periods(blanked(cells, ~is_unread)))
        self.doubtful = np.abs(self._readings[True] - self._readings[False]) > np.timedelta64(0, "us")
        unread = {order: int(np.isnat(values).sum()) for order, values in self._readings.items()}
        # True where more cells are dates with the day first, False with the month first.
        self.proven_order = None if unread[True] == unread[False] else unread[True] < unread[False]

    def _fill_readings(self, dates: np.ndarray, has_short_year: np.ndarray | bool = False) -> np.ndarray:
        """Copy the `dates` that are not NaT into both readings, and return their mask."""
        is_date = ~np.isnat(dates)
        for values in self._readings.values():
            values[is_date] = dates[is_date]
        self._has_short_year = np.where(is_date, has_short_year, self._has_short_year)
        return is_date

    @cached_property
    def evenly_spaced_order(self) -> bool | None:
        """Whether the day comes first, if only one order spaces the dates evenly, as in a monthly series."""
        is_open = self.proven_order is None and self.doubtful.any()
        if not is_open or len(np.unique(self._readings[True])) < _MIN_SPACED_DATES:
            return None
        (low, order), (high, _) = sorted(
            (_unevenness(dates), order) for order, dates in self._readings.items()
        )
        return order if low <= _MAX_EVEN_VARIATION and high >= _MIN_UNEVEN_VARIATION else None

    def read(self, day_first: bool | None) -> Reading:
        column, values = self.column, self._readings[bool(day_first)].astype(MOMENT)
        has_periods = bool(self._is_period.any())
        if has_periods and not column.wanted and not self._accept_periods(values):
            return column.as_text()
        if not column.accepts(np.isnat(values), "date"):
            return column.as_text()
        if has_periods:
            column.remarks.append("each week, month, quarter or half-year is the date of its first day")
        if self._epoch_unit:
            column.remarks.append(f"the numbers are read as {EPOCH_DESCRIPTIONS[self._epoch_unit]}")
        if day_first is None and self.doubtful.any():
            column.questions.append(self._ask_for_order())
            return column.as_text()
        column.note_missing(np.isnat(values))
        if self.doubtful.any() or self.proven_order is not None:
            column.remarks.append(f"dates have the {'day' if day_first else 'month'} first")
        if (short := self._has_short_year & ~np.isnat(values)).any():
            first_year = self._century(short, _years(values[short]) % 100)
            values[short] = _moved_into(values[short], first_year)
            position = "" if has_periods else "come last and "
            column.remarks.append(f"years of two digits {position}lie in {first_year} to {first_year + 99}")
        if self._drops_offsets:
            column.remarks.append(LOCAL_CLOCK_REMARK)
        years = _years(values[~np.isnat(values)])
        middle = (int(years.min()) + int(years.max())) // 2 if len(years) else None
        return values, column.spelling(
            "date",
            day_first=day_first,
            date_separator=_separator(sample(column.cells)),
            first_year=middle and middle - 49,  # Later cells lie near these, on either side.
            is_period=has_periods,
            epoch_unit=self._epoch_unit,
            clock="local" if self._drops_offsets else None,
        )

    def _accept_periods(self, values: np.ndarray) -> bool:
        """Return whether to read the periods as dates. Ask where Jan-10 may also be 10 January."""
        column = self.column
        if len(frequencies := find_frequencies(column.cells)) > 1:
            lengths = listed([f"{frequency}s" for frequency in frequencies])
            column.remarks.append(f"the cells mix {lengths}, so the column is text")
            return False
        if not may_be_days(column.cells, values):
            return True
        row = int(np.argmax(self._is_period))
        month = pd.Timestamp(values[row])
        # Most tables have no future years.
        are_months = bool(_years(values[self._is_period]).max() <= datetime.date.today().year)
        readings = [(f"Months: {month:%B %Y}", "date"), ("Days without a year: keep as text", "text")]
        choices: dict[str, object] = {
            label: {**column.options.types, column.name: kind}
            for label, kind in (readings if are_months else readings[::-1])
        }
        text = f"{self._cite(row)} may be {month:%B %Y}, or {month.year % 100} {month:%B} without a year."
        column.questions.append(Question(text, "types", choices, next(iter(choices))))
        return are_months

    def _century(self, rows: np.ndarray, years: np.ndarray) -> int:
        """The first of the hundred years that two digits can mean. Asks where 38 may be 1938 or 2038."""
        column = self.column
        if chosen := column.options.first_year or (column.like and column.like.first_year):
            return chosen
        next_year, present = datetime.date.today().year + 1, set(years.tolist())
        is_open = (years > next_year - 2000) & (years < _FORWARD_CENTURY - 1900)
        if not is_open.any():
            return _FORWARD_CENTURY
        earliest = int(years[is_open].min())
        while closer := present.intersection(range(earliest - 5, earliest)):
            earliest = min(closer)
        name = set(words(column.name))
        runs_on_from_today = earliest <= next_year - 2000 and max(present) < 60
        looks_ahead = not name & _BIRTH_WORDS and (runs_on_from_today or bool(name & _FUTURE_WORDS))

        row, year = int(np.flatnonzero(rows)[np.argmax(is_open)]), int(years[np.argmax(is_open)])
        readings = [(f"In {1900 + year}", 1900 + earliest), (f"In {2000 + year}", _FORWARD_CENTURY)]
        readings = readings[::-1] if looks_ahead else readings
        text = f"{self._cite(row)} may be in {1900 + year} or in {2000 + year}."
        column.questions.append(Question(text, "first_year", dict(readings), readings[0][0]))
        return readings[0][1]

    def _ask_for_order(self) -> Question:
        row = int(np.argmax(self.doubtful))
        days = {order: pd.Timestamp(values[row]) for order, values in self._readings.items()}
        shown = {order: f"{day.day} {day:%B %Y}" for order, day in days.items()}
        text = (
            f"{self._cite(row)} is {shown[True]} or {shown[False]}. "
            "The column stays text until you choose whether the day or the month comes first."
        )
        # The wrong order turns evenly spaced dates into short steps and long leaps.
        likelier = sorted(days, key=lambda order: round(_unevenness(self._readings[order]), 1))
        labels = {True: "Day first", False: "Month first"}
        return Question(text, "day_first", {f"{labels[order]}: {shown[order]}": order for order in likelier})

    def _cite(self, row: int) -> str:
        column = self.column
        return f"{quoted(column.cells[row].as_py())} on line {column.lines[row]}, in {quoted(column.name)},"


def are_fiscal_years(cells: pa.ChunkedArray) -> bool:
    """2010-11 and 2011-12 look like months, but each ends in the year after its start."""
    if not matches(cells, "[0-9]{4}[-/][0-9]{2}").all():
        return False
    distinct = pc.unique(cells).to_pylist()
    return len(distinct) > 1 and all(int(cell[5:]) == (int(cell[:4]) + 1) % 100 for cell in distinct)


def _has_offsets(cells: pa.ChunkedArray) -> bool:
    """Return whether any time of day ends in a UTC offset other than zero."""
    # Anchored at the end only, so that RE2 scans backwards and rejects most cells at once.
    has_offset = mask(pc.match_substring_regex(cells, f"(?i)[0-9][T: ][0-9:.]+[ a-z]*{UTC_OFFSET}$"))
    return bool(has_offset.any()) and not matches(cells.filter(has_offset), ".*[-+][0:]+").all()


def _both_readings(cells: pa.ChunkedArray) -> tuple[dict[bool, np.ndarray], np.ndarray]:
    """The dates by whether the day comes first, and which cells have a year of two digits."""
    is_iso = matches(cells, f"{ISO_MOMENT}|[0-9]{{4}}|[0-9]{{8}}")
    parts = pc.extract_regex(blanked(cells, is_iso), f"(?i)^{DAY_AND_TIME}$")
    days = pc.struct_field(parts, "day").fill_null("").combine_chunks().dictionary_encode()
    spaced, which = days.dictionary, days.indices.to_numpy()
    for pattern, replacement in (
        (r"(?i)([0-9])(?:st|nd|rd|th)", r"\1"),
        (r"(?i)([a-z]{3})[a-z]*", r" \1 "),
        (r"[-/., 年月日]+", " "),
    ):
        spaced = pc.replace_substring_regex(spaced, pattern, replacement)
    distinct = pc.utf8_trim_whitespace(spaced).to_numpy(zero_copy_only=False)
    settled = _parse(distinct, _ONE_ORDER, np.full(len(distinct), "NaT", MOMENT))
    time = _time_of_day(parts)
    readings = {
        order: _parse(distinct, formats, settled.copy())[which] + time for order, formats in _BY_ORDER.items()
    }
    if is_iso.any():
        moments = pd.to_datetime(cells.filter(is_iso).to_numpy(), format="ISO8601", errors="coerce", utc=True)
        readings[True][is_iso] = readings[False][is_iso] = moments.tz_localize(None).to_numpy(MOMENT)
    return readings, ~is_iso & ~matches(spaced, ".*[0-9]{4}.*")[which]


def _parse(days: np.ndarray, formats: tuple[str, ...], found: np.ndarray) -> np.ndarray:
    for written in formats:
        if (unread := np.isnat(found) & (days != "")).any():
            found[unread] = pd.to_datetime(days[unread], format=written, errors="coerce").to_numpy(MOMENT)
    return found


def _years(moments: np.ndarray) -> np.ndarray:
    return moments.astype("datetime64[Y]").astype(int) + 1970


def _moved_into(moments: np.ndarray, first_year: int) -> np.ndarray:
    years, months = _years(moments), moments.astype("datetime64[M]")
    added_years = (years - first_year) % 100 + first_year - years
    return (months + added_years * np.timedelta64(12, "M")).astype(MOMENT) + (moments - months)


def _unevenness(moments: np.ndarray) -> float:
    steps = np.diff(np.unique(moments[~np.isnat(moments)])).astype(float)
    return float(steps.std() / steps.mean()) if len(steps) else 0.0


def _separator(seen: pa.ChunkedArray) -> str | None:
    """For dates in digits that end in the year, or that have no separator at all."""
    forms = {mark: f"[0-9]{{1,2}}[{mark}] ?[0-9]{{1,2}}[{mark}].*" for mark in "/.-"} | {
        "": "[0-9]{8}(?:T.*)?"
    }
    return next((mark for mark, form in forms.items() if 2 * matches(seen, form).sum() > len(seen)), None)


def _time_of_day(parts: pa.ChunkedArray) -> np.ndarray:
    hour, minute, second = (
        pc.utf8_lpad(pc.struct_field(parts, unit).fill_null(""), 1, "0").cast(pa.float64()).to_numpy()
        for unit in ("hour", "minute", "second")
    )
    half = pc.utf8_lower(pc.struct_field(parts, "half"))
    hour = np.where(
        mask(pc.not_equal(half, "")) & (hour <= 12), hour % 12 + 12 * mask(pc.equal(half, "pm")), hour
    )
    return np.rint((hour * 3600 + minute * 60 + second) * 1e6).astype("timedelta64[us]")

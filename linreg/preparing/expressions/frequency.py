"""The sampling frequency of a time column, inferred from the gaps between consecutive rows of a series."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.language.syntax import Mistake
from linreg.preparing.expressions.value import Value

# In periods. It admits half months, months of 28 to 35 days, 53-week years and a weekly date moved by a day.
TOLERANCE = 0.25
_MIN_UNIT_GAP_SHARE = 1 / 3  # Of a regular series' gaps, those that are one period long.
_MIN_ON_GRID_SHARE = 0.8  # Of a regular series' gaps, those that are a whole number of periods long.
_MAX_RARE_WEEKDAY_SHARE = 0.2  # A weekday with fewer dates, relative to the commonest, is no working day.
_MIN_WEEKS_FOR_WEEKMASK = 3  # In a shorter span, only a Monday to Friday week is recognised.
_MONDAY_TO_FRIDAY = "1111100"
_EPOCH_WEEKDAY = 3  # 1970-01-01 was a Thursday.
_ISO_WEEKS = 53
_PERIODS_PER_YEAR = {"H": 2, "S": 2, "Q": 4, "M": 12, "W": _ISO_WEEKS}

Calendar = Literal[
    "elapsed", "working day", "week", "month", "year", "numbered", "table order", "group order"
]


@dataclass(frozen=True)
class Frequency:
    """A calendar, which maps times to positions, and the distance between consecutive periods on it.

    "elapsed" is the time itself. "working day", "week", "month" and "year" count those units, wherever a
    date lies within one. "numbered" counts labels such as 2019Q1. The last two are for irregular series:
    they rank the distinct times of the whole table, or of each group.
    """

    calendar: Calendar = "table order"
    step: float = 1.0
    weekmask: str = "1111111"  # For "working day": Monday first, as in `numpy.busday_count`.
    periods_per_year: int = 1  # For "numbered".

    def __post_init__(self) -> None:
        is_weekmask = re.fullmatch("[01]{7}", self.weekmask) and "1" in self.weekmask
        if not (0 < self.step < 1e300 and is_weekmask and 1 <= self.periods_per_year <= _ISO_WEEKS):
            raise DataError("A frequency needs a positive step, a weekmask and 1 to 53 periods per year.")

    @property
    def is_regular(self) -> bool:
        return self.calendar not in ("table order", "group order")


class TimeAxis:
    """The distinct times of a column, in order, and each row's index among them (-1 if missing)."""

    def __init__(self, time: Value) -> None:
        measured = time if time.kind != "text" else time.read_as("number") or time.read_as("date")
        self.is_text = measured is None
        self.is_date = measured is not None and measured.kind == "date"
        self._labels: list[str] = []  # Of text, in the order of time.
        if measured:
            self.codes, self.times = pd.factorize(measured.cells, sort=True)
            return
        keys = list(map(_parse_numbers, time.labels))
        if len(set(keys)) < len(keys) or not all(re.match("[0-9]{4}|$", label) for label in time.labels):
            raise Mistake(time.at, "The time must be dates, numbers, or a year and a number, such as 2019Q1.")
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self.codes, self.times = pd.factorize(time.by_label(np.argsort(order)), sort=True)
        self._labels = [time.labels[order[int(rank)]] for rank in self.times]

    @cached_property
    def _parts(self) -> np.ndarray | None:
        """The year and the period number of 2019Q1, 20191 or 201901; or year, month and day of 20190131."""
        if self.is_date or not len(self.times):
            return None
        if self.is_text:
            keys = list(map(_parse_numbers, self._labels))
            return np.array(keys) if len(set(map(len, keys))) == 1 else None
        for divisors in ([10, 1], [100, 1], [10_000, 100, 1]):
            years = self.times[[0, -1]] / divisors[0]
            if years[0] >= 1_000 and years[1] < 3_000 and not (self.times % 1).any():
                parts = self.times.astype(int)[:, None] // divisors
                parts[:, 1:] %= divisors[-2]
                return parts
        return None

    @cached_property
    def days(self) -> np.ndarray | None:
        """Days since 1970, if every time is a date or encodes one."""
        if self.is_date:
            return self.times
        if self._parts is None or self._parts.shape[1] != 3:
            return None
        dates = pd.to_datetime(pd.DataFrame(self._parts, columns=["year", "month", "day"]), errors="coerce")
        return None if dates.hasnans else dates.to_numpy("M8[D]").astype(float)

    def compute_positions(self, frequency: Frequency) -> np.ndarray:
        """Return each distinct time's position on a regular calendar, or NaN where it has none."""
        undefined = np.full(len(self.times), np.nan)
        if frequency.calendar == "numbered":
            if self._parts is None or self._parts.shape[1] != 2:
                return undefined
            return _count_numbered_periods(self._parts[:, 0], self._parts[:, 1], frequency.periods_per_year)
        if self.days is None:
            return self.times if frequency.calendar == "elapsed" and not self.is_text else undefined
        days = np.floor(self.days).astype(np.int64)
        match frequency.calendar:
            case "working day":
                weeks, weekdays = np.divmod(days + _EPOCH_WEEKDAY, 7)
                mask = np.array(list(frequency.weekmask), int)
                return np.where(mask[weekdays], weeks * mask.sum() + mask.cumsum()[weekdays], np.nan)
            case "week":
                return ((days + _EPOCH_WEEKDAY) // 7).astype(float)
            case "month" | "year":
                return days.astype("M8[D]").astype(f"M8[{frequency.calendar[0].upper()}]").astype(float)
        return self.days

    def list_calendars(self) -> Iterator[Frequency]:
        """Yield the regular calendars that these times may follow, the simplest first."""
        yield Frequency("elapsed")
        if self.days is not None:
            yield Frequency("working day")
            if weekmask := _infer_weekmask(self.days):
                yield Frequency("working day", weekmask=weekmask)
            yield from (Frequency("week"), Frequency("month"), Frequency("year"))
        elif self._parts is not None and self._parts.shape[1] == 2:
            for count in self._list_periods_per_year(self._parts[:, 1]):
                yield Frequency("numbered", periods_per_year=count)

    def _list_periods_per_year(self, numbers: np.ndarray) -> Iterator[int]:
        marker = re.search("(?<![A-Z])[HSQMW](?![A-Z])", self._labels[0].upper()) if self._labels else None
        if marker:
            yield _PERIODS_PER_YEAR[marker[0]]
            return
        highest = int(numbers.max())
        yield from [count for count in (4, 12, _ISO_WEEKS) if highest <= count][:1]
        if 1 < highest < _ISO_WEEKS and np.count_nonzero(numbers == highest) > 1:  # Such as 13 a year.
            yield highest
        yield 1  # Such as the fiscal year 2019/20.


def _parse_numbers(label: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]{1,9}", label)))


def _count_numbered_periods(years: np.ndarray, numbers: np.ndarray, periods_per_year: int) -> np.ndarray:
    if periods_per_year == 1:
        return years.astype(float)
    if periods_per_year == _ISO_WEEKS:  # Week 1 is the one that holds 4 January.
        starts = ((years - 1970).astype("M8[Y]").astype("M8[D]").astype(np.int64) + 3 + _EPOCH_WEEKDAY) // 7
    else:
        starts = years * periods_per_year
    return np.where(numbers <= periods_per_year, starts + numbers, np.nan)


def _infer_weekmask(days: np.ndarray) -> str | None:
    """Return the weekdays on which the series is observed, unless its span is too short to tell."""
    counts = np.bincount((np.unique(np.floor(days)).astype(np.int64) + _EPOCH_WEEKDAY) % 7, minlength=7)
    weekmask = "".join("01"[int(count >= _MAX_RARE_WEEKDAY_SHARE * counts.max())] for count in counts)
    if np.ptp(days) >= 7 * _MIN_WEEKS_FOR_WEEKMASK:
        return weekmask
    return _MONDAY_TO_FRIDAY if weekmask.endswith("00") else None


def infer_frequency(axis: TimeAxis, earlier: np.ndarray, later: np.ndarray) -> Frequency:
    """Return the frequency of a series, given the time codes of each pair of consecutive rows of a group."""
    if not len(earlier):
        return Frequency()
    if frequency := _choose_calendar(axis, earlier, later):
        return frequency
    # Sparse groups in a regular table. Days are excluded, since the events of many groups fill every day.
    indices = np.arange(len(axis.times))
    shared = _choose_calendar(axis, indices[:-1], indices[1:])
    if shared and (axis.days is None or np.median(np.diff(axis.days)) >= 7 * (1 - TOLERANCE)):
        return shared
    return Frequency("table order" if np.mean(later - earlier == 1) >= _MIN_UNIT_GAP_SHARE else "group order")


def _choose_calendar(axis: TimeAxis, earlier: np.ndarray, later: np.ndarray) -> Frequency | None:
    """Return the regular frequency at which the most gaps are one period long, if there is one."""
    best, best_share = None, 0.0
    for candidate in axis.list_calendars():
        positions = axis.compute_positions(candidate)
        gaps = positions[later] - positions[earlier]
        if np.isnan(gaps).all() or (gaps <= 0).any():
            continue
        step, unit_share = _estimate_step(gaps)
        # Any dates are whole weeks, months or years apart once truncated, so these need more evidence.
        if candidate.calendar in ("week", "month", "year") and unit_share < _MIN_ON_GRID_SHARE:
            continue
        if unit_share > best_share:
            best, best_share = replace(candidate, step=step), unit_share
    return best


def _estimate_step(gaps: np.ndarray) -> tuple[float, float]:
    """Return the period length, and the share of gaps that are one period long: 0 if they are irregular."""
    defined = gaps[~np.isnan(gaps)]
    short_gap = np.quantile(defined, _MIN_UNIT_GAP_SHARE, method="inverted_cdf")
    ratios = defined / defined[np.abs(defined / short_gap - 1) < 0.5].mean()
    multiples = ratios.round()
    is_on_grid = (multiples >= 1) & (np.abs(ratios - multiples) <= TOLERANCE)
    if is_on_grid.sum() < _MIN_ON_GRID_SHARE * len(gaps) or np.median(multiples) > 2:
        return 1.0, 0.0
    # The sum telescopes, so unequal month lengths and jitter do not accumulate over a long lag.
    step = defined[is_on_grid].sum() / multiples[is_on_grid].sum()
    return float(step), np.count_nonzero(is_on_grid & (multiples == 1)) / len(gaps)

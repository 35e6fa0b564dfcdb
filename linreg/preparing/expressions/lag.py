"""A column's value some periods earlier."""

import numpy as np
import pandas as pd

from linreg.language.syntax import Mistake
from linreg.preparing.expressions.frequency import TOLERANCE, Frequency, TimeAxis, infer_frequency
from linreg.preparing.expressions.value import Value, whole_number
from linreg.preparing.levels import LevelCodes

Steps = tuple[float, float]  # The shortest and the longest time from one period to the next.
_SLACK = 0.1  # By which the gaps of an irregular series' new rows may exceed those bounds.
_NO_STEPS = (0.0, 0.0)


class Lag:
    """The arguments of lag(), with the rows that have a time and a group sorted by group and then time."""

    def __init__(
        self, value: Value, time: Value, periods: Value | None = None, group: Value | None = None
    ) -> None:
        for given in filter(None, (value, time, group)):
            if given.is_constant:
                raise Mistake(given.at, "This must be a column.")
        self._value, self._periods = value, whole_number(periods, 1) if periods else 1
        self._axis = axis = TimeAxis(time)
        groups = np.zeros(len(axis.codes)) if group is None else group.cells
        if group and group.kind == "text":
            groups = group.by_label(LevelCodes(group.labels).of(group.labels)[:-1])
        rows = np.flatnonzero((axis.codes >= 0) & ~np.isnan(groups))
        self._rows = rows[np.lexsort((axis.codes[rows], groups[rows]))]
        self._codes, self._groups = axis.codes[self._rows], pd.factorize(groups[self._rows])[0]
        self._has_successor = np.diff(self._groups) == 0
        if (self._has_successor & (np.diff(self._codes) == 0)).any():
            raise Mistake(
                time.at,
                "Several rows share a time, so it is not clear which came before. "
                "Name the column that tells them apart, as in lag(sales, date, 1, shop).",
            )

    def learn_spacing(self) -> tuple[Frequency, Steps]:
        """Return the series' frequency, and the range of its gaps. Text has an order but no gaps."""
        earlier, later = self._codes[:-1][self._has_successor], self._codes[1:][self._has_successor]
        frequency, times = infer_frequency(self._axis, earlier, later), self._axis.times
        gaps = times[later] - times[earlier] if frequency.calendar == "group order" else np.diff(times)
        has_gaps = len(gaps) and not self._axis.is_text
        return frequency, (float(gaps.min()), float(gaps.max())) if has_gaps else _NO_STEPS

    def compute_values(self, frequency: Frequency, trained_steps: Steps | None = None) -> Value:
        """Return the lagged column: missing where the group has no row in the earlier period.

        An irregular series has no calendar, so its lags do not cross a gap outside `trained_steps`.
        """
        if frequency.is_regular:
            positions = self._axis.compute_positions(frequency)[self._codes] / frequency.step
        elif frequency.calendar == "table order":
            positions = self._rank_times(self._axis.times, trained_steps)[self._codes]
        else:
            positions = self._rank_times(self._axis.times[self._codes], trained_steps)
        rows = pd.DataFrame({"row": self._rows, "group": self._groups, "position": positions})
        rows = rows.dropna().sort_values("position")
        # New rows may be denser than the calendar. A period with several of them has no single value.
        sources = rows.drop_duplicates(["group", "position"], keep=False)
        matches = pd.merge_asof(
            rows.assign(position=rows["position"] - self._periods),
            sources.assign(value=self._value.cells[sources["row"]]).drop(columns="row"),
            on="position",
            by="group",
            direction="nearest",
            tolerance=TOLERANCE,
        )
        cells = np.full(len(self._axis.codes), np.nan)
        cells[matches["row"]] = matches["value"]
        return Value(self._value.kind, cells, self._value.labels)

    def _rank_times(self, times: np.ndarray, steps: Steps | None) -> np.ndarray:
        """Return consecutive ranks, with a jump that the lag cannot span at each gap outside `steps`."""
        gaps = np.diff(times, prepend=times[:1])
        shortest, longest = steps or (-np.inf, np.inf)
        is_break = (gaps < (1 - _SLACK) * shortest) | (gaps > (1 + _SLACK) * longest)
        return np.cumsum(1.0 + is_break * self._periods)

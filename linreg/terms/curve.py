"""A line that bends as far as the rows show that it should."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral

import numpy as np

from linreg import limits
from linreg.errors import DataError
from linreg.preparing.columns import Kind
from linreg.preparing.sampling import some_rows
from linreg.terms.term import Cells, Lesson, OneColumn, Term, learned

_ENOUGH_ROWS = 50_000
_MOST_OWN_PIECES, _MOST_PIECES_IN_A_PAIR = 24, 6
_TAIL_SHARE, _MOST_TAIL_ROWS = 0.002, 10
_SKEWED = 0.7
# The nth wave is expected to be smaller than the first by n to this power.
_DAMPING, _DAMPING_IN_A_PAIR = 1.5, 0.75
# Distances beyond the training range are in widths of that range.
_FENCE_DISTANCE, _MIN_ROWS_FOR_FENCES = 2, 20
_MAX_SLOPE_DISTANCE = 1
_MAX_VARIANCE_DISTANCE, _MAX_LOG_VARIANCE_DISTANCE = 10, 2
_MIN_LOG_FRACTION = 0.1  # Of the first knot. Lower values, which may have no log, are predicted alike.
_MIN_SIZE_RATIO = 0.05  # Of the first knot to the last. A column that starts nearer to 0 counts from there.
_SLOPE_WINDOW, _SLOPE_POINT_COUNT = 1 / 3, 32
_BEND_VARIANCE = 180  # Of the coefficient of x² for one row uniform on [0, 1], beside a line.
# An integrated Wiener process deviates from its trend on [0, 1] with a mean square of 1/420. At the distance
# d, it deviates from the slope fitted over the last w with a variance of d³/3 + 13wd²/35.
_CUBIC_VARIANCE, _QUADRATIC_VARIANCE = 420 / 3, 420 * 13 / 35 * _SLOPE_WINDOW


@dataclass(frozen=True)
class Curve(OneColumn):
    """Straight pieces between knots, continued beyond the training range. Left out, `pieces` suits the rows.

    Its columns are a line, ever quicker waves about that line, and those for missing and extrapolated values.
    """

    kind = "curve"
    pieces: int | None = None
    knots: tuple[float, ...] = learned(())
    shares: tuple[float, ...] = learned(())  # Of the rows, at each knot.
    log_offset: float | None = learned(None)  # For a skewed column, the pieces are straight in log(x + this).
    has_gaps: bool = learned(False)
    is_in_pair: bool = learned(False)
    bounds: tuple[float, float] = learned((0.0, 0.0))  # The training range, without gross outliers.
    fences: tuple[float | None, float | None] = learned((None, None))  # Such outliers lie beyond these.
    is_log_target: bool = learned(False)

    def __post_init__(self) -> None:
        if self.pieces is not None:
            if not isinstance(self.pieces, Integral) or not 1 <= self.pieces <= limits.MAX_PIECES:
                raise DataError(
                    f"The pieces for '{self.column}' must be a whole number from 1 to {limits.MAX_PIECES}."
                )
            object.__setattr__(self, "pieces", int(self.pieces))
        if self.knots and not self._is_sound:
            raise DataError(f"The knots of {self} are out of order.")

    @property
    def _is_sound(self) -> bool:
        has_log = self.log_offset is None or self.knots[0] + self.log_offset > 0
        is_whole = len(self.shares) == len(self.knots) <= limits.MAX_PIECES + 1 and min(self.shares) > 0
        is_ordered = self.bounds[0] <= self.bounds[1] and bool((np.diff(self.knots) > 0).all())
        return has_log and is_whole and is_ordered

    def __str__(self) -> str:
        return f"curve({self.column})"

    def reads_as(self, name: str, kind: Kind) -> Kind:
        if kind == "category":
            raise self.refuse(kind)
        return kind

    @property
    def is_smooth(self) -> bool:
        return True

    def learn(self, lesson: Lesson) -> Term:
        cells = lesson.cells(self.column)
        present = cells[np.isfinite(cells)].astype(float)
        if not len(present):
            raise DataError(f"'{self.column}' has no values in the rows used. Leave it out.")
        bounds, fences = _find_bounds(present)
        values = _without_tails(np.clip(present, *bounds))
        values = np.r_[values[some_rows(len(values), _ENOUGH_ROWS)], values.min(), values.max()]
        usual = min(
            usual_pieces(len(cells)), _MOST_PIECES_IN_A_PAIR if lesson.is_in_pair else _MOST_OWN_PIECES
        )
        knots = _knots(values, self.pieces or usual)
        offset = _log_offset(values) if len(knots) > 2 else None
        nearest = np.interp(_warped(values, offset), _warped(knots, offset), np.arange(len(knots))).round()
        return replace(
            self,
            knots=tuple(knots.tolist()),
            shares=tuple((np.bincount(nearest.astype(int)) / len(values)).tolist()),
            log_offset=offset,
            has_gaps=lesson.columns[self.column].has_gaps,
            is_in_pair=lesson.is_in_pair,
            bounds=bounds,
            fences=fences,
            is_log_target=lesson.is_log_target,
        )

    @cached_property
    def _heights(self) -> np.ndarray:
        """Of the line and of each wave at each knot, about their means over the rows."""
        count, shares = len(self.knots), np.array(self.shares)
        line = _warped(np.array(self.knots), self.log_offset)
        line = line - line @ shares
        damping = _DAMPING_IN_A_PAIR if self.is_in_pair else _DAMPING
        orders = np.arange(1, count if count > 2 else 1)[:, None]
        waves = np.cos(np.pi * orders * np.linspace(0, 1, count)) / orders**damping
        return np.vstack([line / (np.sqrt(line**2 @ shares) or 1), waves - (waves @ shares)[:, None]])

    @cached_property
    def _wave_scale(self) -> float:
        """The root mean square of all waves together, if each theta is 1."""
        return float(np.sqrt(np.sum(self._heights[1:] ** 2 @ self.shares)))

    @cached_property
    def _extra_columns(self) -> list[tuple[str, str]]:
        """The name and layer of each column after the waves.

        The last two are 0 in all training rows. Their thetas are 0, and as uncertain as the line and the
        waves are large, which widens the interval of an extrapolation or of a first missing value.
        """
        learned_columns = [("missing", "gaps")] if self.has_gaps else []
        if self.is_in_pair:
            return learned_columns
        name = "extrapolated" if self.has_gaps else "missing"
        return [*learned_columns, (name, "line"), *([(f"{name} waves", "waves")] if self._wave_scale else [])]

    def names(self) -> list[str]:
        waves = (f"wave {order}" for order in range(1, len(self._heights)))
        return [f"{self}[{part}]" for part in ("line", *waves, *(name for name, _ in self._extra_columns))]

    def layers(self) -> list[str]:
        waves = (
            "waves" if order <= _MOST_OWN_PIECES else "ripples" for order in range(1, len(self._heights))
        )
        return ["line", *waves, *(layer for _, layer in self._extra_columns)]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        x = cells(self.column)
        is_present = np.isfinite(x)
        is_outside = self._mask_extrapolated(x)
        sides, slope_distances, distances = self._measure_extrapolation(x[is_outside].astype(float))
        for index, column in enumerate(self._interpolate(x, is_present)):
            if len(sides):
                column[is_outside] += self._end_slopes[index, sides] * slope_distances
            yield column
        if self.has_gaps:
            yield ~is_present
        excess_distances = np.maximum(distances - _MAX_SLOPE_DISTANCE, 0)
        wave_ratios = distances * np.sqrt(_CUBIC_VARIANCE * distances + _QUADRATIC_VARIANCE)
        # For the line and the waves: the uncertainty of a missing value, and of each extrapolated one.
        priors = {
            "line": (1.0, np.ptp(self._heights[0]) * excess_distances),
            "waves": (self._wave_scale, self._wave_scale * wave_ratios),
        }
        for _, layer in self._extra_columns[self.has_gaps :]:
            column = (0.0 if self.has_gaps else priors[layer][0]) * ~is_present
            column[is_outside] = priors[layer][1]
            yield column

    def compute_bend_variances(self, x: np.ndarray, training_row_count: int) -> np.ndarray:
        """Return what a bend too slight for the training rows to show adds, relative to the noise variance.

        That is the variance of a fitted quadratic at each extrapolated value, and 0 within the range.
        """
        variances, is_outside = np.zeros(len(x)), self._mask_extrapolated(x)
        distances = self._measure_extrapolation(x[is_outside].astype(float))[2]
        variances[is_outside] = _BEND_VARIANCE * (distances**2 + distances) ** 2 / training_row_count
        return variances

    @property
    def _sloping_range(self) -> tuple[float, float]:
        """The part of the training range between the outer knots. The curve is level in the rest of it."""
        low, high = np.clip(self.bounds, self.knots[0], self.knots[-1]).tolist()
        return low, high

    def _interpolate(self, x: np.ndarray, is_present: np.ndarray) -> Iterator[np.ndarray]:
        knots = np.array(self.knots)
        within = np.clip(np.where(is_present, x, knots[0]), *self._sloping_range, dtype=float)
        place = np.interp(
            _warped(within, self.log_offset), _warped(knots, self.log_offset), np.arange(len(knots))
        )
        # A gap looks up a 0 past the last knot.
        piece = np.where(is_present, place.astype(np.intp), len(knots))
        along = np.where(is_present, place - piece, 0)
        for heights in np.pad(self._heights, ((0, 0), (0, 2))):
            yield heights.take(piece) + np.diff(heights).take(piece) * along

    def _mask_extrapolated(self, x: np.ndarray) -> np.ndarray:
        """Gross outliers in training stay level, and so does any value beyond their fence."""
        (low, high), (low_fence, high_fence) = self.bounds, self.fences
        is_below = (x < low) & (x > (-np.inf if low_fence is None else low_fence))
        is_above = (x > high) & (x < (np.inf if high_fence is None else high_fence))
        return (is_below | is_above) & (np.ptp(self._sloping_range) > 0)

    def _to_extrapolation_scale(self, x: np.ndarray) -> np.ndarray:
        """A log target continues as a power of a size, and exponentially only along a time or an index."""
        first, last = self.knots[0], self.knots[-1]
        if not self.is_log_target or (self.log_offset is None and first <= _MIN_SIZE_RATIO * abs(last)):
            return x
        offset = self.log_offset or 0
        return np.log(np.maximum(x + offset, _MIN_LOG_FRACTION * (first + offset)))

    def _measure_extrapolation(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each value's side (0 below, 1 above), and its distances for the slope and the variance."""
        if not len(x):
            return np.empty(0, np.intp), x, x
        sides, width = (x > self.bounds[1]).astype(np.intp), np.ptp(self.bounds)
        ends, reach = np.take(self.bounds, sides), _MAX_SLOPE_DISTANCE * width
        scale = self._to_extrapolation_scale
        scaled_width = np.ptp(scale(np.array(self.bounds)))
        scaled_reach = _MAX_SLOPE_DISTANCE * scaled_width
        steps = np.clip(
            scale(np.clip(x, ends - reach, ends + reach)) - scale(ends), -scaled_reach, scaled_reach
        )
        limit = _MAX_LOG_VARIANCE_DISTANCE if self.is_log_target else _MAX_VARIANCE_DISTANCE
        return sides, steps, np.minimum(np.abs(scale(x) - scale(ends)) / scaled_width, limit)

    @cached_property
    def _end_slopes(self) -> np.ndarray:
        """Each column's least-squares slope over the outer part of the range: shape (columns, 2 sides)."""
        low, high = _warped(np.array(self._sloping_range), self.log_offset)
        offsets = np.linspace(0, _SLOPE_WINDOW * (high - low), _SLOPE_POINT_COUNT)
        slopes = []
        for warped in (low + offsets, high - offsets):
            x = warped if self.log_offset is None else np.exp(warped) - self.log_offset
            centered = self._to_extrapolation_scale(x) - self._to_extrapolation_scale(x).mean()
            slopes.append(
                np.array(list(self._interpolate(x, np.isfinite(x)))) @ centered / (centered @ centered)
            )
        return np.column_stack(slopes)


def usual_pieces(rows: int) -> int:
    return int(np.clip(np.sqrt(rows), 6, _MOST_OWN_PIECES))


def _warped(values: np.ndarray, log_offset: float | None) -> np.ndarray:
    return values if log_offset is None else np.log(values + log_offset)


def _find_bounds(values: np.ndarray) -> tuple[tuple[float, float], tuple[float | None, float | None]]:
    """Return the range of `values` without gross outliers, and the fence on each side that has some."""
    lowest, highest = float(values.min()), float(values.max())
    if len(values) < _MIN_ROWS_FOR_FENCES:
        return (lowest, highest), (None, None)
    low, high = _get_tail_limits(values, max(1, _count_tail_rows(values)))
    if low == high:
        return (lowest, highest), (None, None)
    low_fence, high_fence = low - _FENCE_DISTANCE * (high - low), high + _FENCE_DISTANCE * (high - low)
    inside = values[(low_fence < values) & (values < high_fence)]
    fences = low_fence if lowest <= low_fence else None, high_fence if highest >= high_fence else None
    return (float(inside.min()), float(inside.max())), fences


def _count_tail_rows(values: np.ndarray) -> int:
    return int(min(_MOST_TAIL_ROWS, _TAIL_SHARE * len(values)))


def _get_tail_limits(values: np.ndarray, tail_row_count: int) -> list[float]:
    ends = [tail_row_count, len(values) - 1 - tail_row_count]
    return np.partition(values, ends)[ends].tolist()


def _without_tails(values: np.ndarray) -> np.ndarray:
    """The few most extreme values are pulled in, so that one typing error cannot tilt the line."""
    low, high = _get_tail_limits(values, _count_tail_rows(values))
    return np.clip(values, low, high) if low < high else values


def _knots(values: np.ndarray, pieces: int) -> np.ndarray:
    """Values that occur, with about as many rows between each two."""
    distinct = np.unique(values)
    if len(distinct) <= pieces + 1:
        return distinct
    knots = np.unique(np.quantile(values, np.linspace(0, 1, pieces + 1), method="nearest"))
    if (spare := pieces + 1 - len(knots)) > len(knots) / 2:  # Most rows share a value, such as 0.
        knots = np.union1d(knots, np.quantile(distinct, np.linspace(0, 1, spare + 2), method="nearest"))
    return knots


def _log_offset(values: np.ndarray) -> float | None:
    if values.min() < 0 or _skew(values) < _SKEWED:
        return None
    offset = 0.0 if values.min() > 0 else float(np.median(values[values > 0]))
    return offset if abs(_skew(np.log(values + offset))) < _skew(values) else None


def _skew(values: np.ndarray) -> float:
    scores = (values - values.mean()) / (values.std() or 1)
    return float(np.mean(scores * scores * scores))

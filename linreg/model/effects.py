"""What a column does to the fitted value, with all its terms taken together and averaged over the rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from linreg.errors import DataError
from linreg.model.averaging import Averager, Changes
from linreg.model.estimate import Estimate, Span
from linreg.preparing.columns import Column
from linreg.preparing.sampling import some_rows
from linreg.terms import Category, Curve, Location, Plain, Term
from linreg.terms.pooled import Pooled
from linreg.text import listed, match_key

_CLEAR_TURN = 0.2  # Of a curve's whole rise, on both sides.
_CHANCE_TURN = 8  # Standard errors of the mean. A smaller rise may be noise.
_ENOUGH_ROWS = 25_000
_POINTS, _MOST_GROUPS = 81, 8
_STEP = 1e-4  # For a slope, as a share of the column's spread.


@dataclass(frozen=True)
class Turn:
    value: float  # Of the column, as it is encoded.
    is_peak: bool


@dataclass(frozen=True)
class Effect:
    """Of one more unit of a column, or of a level against its base: a weighted sum of thetas."""

    column: str
    features: tuple[int, ...]  # Empty, where the data cannot tell this effect from those of other terms.
    weights: tuple[float, ...]
    level: str | None = None
    base: str | None = None
    turns: tuple[Turn, ...] = ()

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column}[{self.level}]"


@dataclass(frozen=True)
class Response:
    group: float | None  # The encoded value of the column that it is drawn by.
    values: np.ndarray
    rows: np.ndarray  # The average row of [1 X] at each value, in shifted units.
    turns: tuple[Turn, ...]


class Effects:
    def __init__(self, estimate: Estimate, averager: Averager, spans: Mapping[str, Span]) -> None:
        self._estimate, self._design, self._spans = estimate, estimate.design, spans
        self._averager, self._dataset = averager, averager.dataset

    @property
    def columns(self) -> list[Column]:
        """Those that can change while the other inputs stay as they are."""
        on_a_map = (name for location in self._factors(Location) for name in location.inputs)
        without = {self._design.absorbed, *on_a_map}
        inputs = (column for column in self._design.inputs if column.name not in without)
        return [column for column in inputs if not self._averager.is_bound(column.name)]

    def _factors[Kind: Term](self, kind: type[Kind], name: str | None = None) -> list[Kind]:
        factors = (factor for term in self._design.terms for factor in term.factors)
        return [each for each in factors if isinstance(each, kind) and name in (None, *each.inputs)]

    def column(self, name: str) -> Column:
        for column in self.columns:
            if match_key(column.name) == match_key(name):
                return column
        known = listed([column.name for column in self.columns], most=12)
        hint = "For a location, see map()." if self._factors(Location, name) else f"Pick from {known}."
        raise DataError(f"'{name}' has no effect of its own in this model. {hint}")

    def averages(self) -> list[Effect]:
        return [effect for column in self.columns for effect in self._effects_of(column)]

    def _effects_of(self, column: Column) -> Iterator[Effect]:
        name, span, means = column.name, self._spans[column.name], self._averager.means
        stretches = self._averager.stretches([name])
        if [stretch.term for stretch in stretches] == [Plain(name)]:
            yield Effect(name, (stretches[0].features.start,), (1.0,))
        elif column.levels and name in self._design.lenient_inputs:
            codes = self._grid(column).astype(int)
            features, by_level = means({name: codes[:, None]})
            for code, weights in zip(codes, by_level - by_level.mean(axis=0), strict=True):
                yield Effect(name, *self._on_thetas(features, weights), column.levels[code], "the average")
        elif column.levels:
            features, by_level = means({name: self._grid(column)[:, None]})
            base = self._base(column)
            for level, weights in zip(column.levels, by_level - by_level[base], strict=True):
                if weights.any():
                    yield Effect(name, *self._on_thetas(features, weights), level, column.levels[base])
        elif span.is_flag:
            features, (no, yes) = means({name: self._grid(column)[:, None]})
            yield Effect(name, *self._on_thetas(features, yes - no))
        else:
            cells = self._dataset.column(name).astype(float)
            step = np.full(len(cells), _STEP * (np.nanstd(cells) or 1))
            if span.low > 0:  # It may have to have a log.
                step = np.minimum(step, _STEP * cells)
            below, above = cells - step, cells + step
            if self._factors(Curve, name):  # Stay within the training range. A gap has no slope.
                below, above = np.maximum(below, span.low), np.minimum(above, span.high)
            per = np.where(above > below, above - below, np.inf) * np.mean(np.isfinite(cells))
            features, (before, after) = means({name: np.array([below, above])}, per=per)
            kept, weights = self._on_thetas(features, after - before)
            yield Effect(name, kept, weights, turns=self._turns(column, {}) if kept else ())

    def _on_thetas(
        self, features: np.ndarray, weights: np.ndarray
    ) -> tuple[tuple[int, ...], tuple[float, ...]]:
        """Nothing, where the data cannot tell the effect."""
        is_kept = features < len(self._design.places)
        row = np.zeros((1, 1 + len(self._design.places)))
        row[0, 1 + features[is_kept]] = weights[is_kept]
        if not (np.isfinite(weights).all() and self._is_determined(row, features, weights[None])[0]):
            return (), ()
        used = is_kept & (weights != 0)
        return tuple(features[used].tolist()), tuple(weights[used].tolist())

    def _is_determined(self, rows: np.ndarray, features: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Whether the moved columns that were left out still follow from each row of [1 X], as in training.

        Otherwise the result would rest on their thetas, which no data has shown to be 0.
        """
        count = len(self._design.places)
        relations = self._estimate.left_out.relations[features[features >= count] - count]
        actual = values[:, features >= count]
        allowed = 1e-6 * (np.abs(actual) + np.abs(rows) @ np.abs(relations).T)
        return np.all(np.abs(actual - rows @ relations.T) <= allowed, axis=1)

    def _base(self, column: Column) -> int:
        own = self._factors(Category, column.name)
        lacking = set(range(len(column.levels))).difference(code for code, _ in own[0].levels)
        return min(lacking, default=0)

    def _grid(self, column: Column) -> np.ndarray:
        span = self._spans[column.name]
        if column.name in self._design.lenient_inputs and (pooled := self._factors(Pooled, column.name)):
            return np.array([code for code, _ in pooled[0].levels if code >= 0], float)
        if column.levels or span.is_flag:
            return np.arange(span.high + 1)
        knots = [knot for curve in self._factors(Curve, column.name) for knot in curve.knots]
        return np.union1d(np.linspace(span.low, span.high, _POINTS), knots)

    def _rows(self, name: str, values: np.ndarray, held: Changes) -> np.ndarray:
        """NaN where the data cannot tell the prediction."""
        summary = self._estimate.problem.summary
        features, means = self._averager.means({name: values[:, None], **held})
        is_kept = features < len(self._design.places)
        rows = np.tile(summary.factor[0, :-1] / summary.factor[0, 0], (len(values), 1))
        rows[:, 1 + features[is_kept]] = means[:, is_kept] - summary.shift[1 + features[is_kept]]
        rows[~self._is_determined(rows + summary.shift[:-1], features, means)] = np.nan
        return rows

    def _turns(self, column: Column, held: Changes) -> tuple[Turn, ...]:
        estimate, grid = self._estimate, self._grid(column)
        if column.levels or len(grid) < _POINTS:
            return ()
        if self._factors(Curve, column.name):
            rows = self._rows(column.name, grid, held)[:, estimate.problem.theta_columns.start :]
            chance = _CHANCE_TURN * np.sqrt(estimate.solution.squared_error) / estimate.problem.rows
            return _clear_turn(grid, rows @ estimate.solution.shifted, chance)
        step = 1e-3 * (grid[1] - grid[0])

        def rises(values: np.ndarray) -> np.ndarray:
            rows = self._rows(column.name, np.r_[values - step, values + step], held)
            before, after = np.split(rows[:, estimate.problem.theta_columns.start :], 2)
            return (after - before) @ estimate.solution.shifted

        def rise(value: float) -> float:
            return float(rises(np.array([value]))[0])

        grid = np.clip(grid, grid[0] + step, grid[-1] - step)
        signs = np.sign(rises(grid))
        stretches = (grid[at : at + 2] for at in np.flatnonzero(signs[:-1] * signs[1:] < 0))
        return tuple(
            Turn(brentq(rise, low, high, xtol=1e-6 * step), rise(low) > 0)
            for low, high in stretches
            if rise(low) * rise(high) < 0
        )

    def curves(self, column: Column, by: Column | None) -> list[Response]:
        if by == column:
            raise DataError("An effect cannot be drawn by its own column.")
        grid, curves = self._grid(column), []
        for group in self._groups(by) if by else [None]:
            held = {by.name: np.array([[group]])} if by else {}
            curves.append(
                Response(group, grid, self._rows(column.name, grid, held), self._turns(column, held))
            )
        return curves

    def _groups(self, column: Column) -> list[float]:
        """The commonest levels, the few values that there are, or the quartiles."""
        cells = self._dataset.column(column.name, some_rows(self._dataset.count, _ENOUGH_ROWS))
        cells = cells[cells >= 0 if column.levels else np.isfinite(cells)]
        values, counts = np.unique(cells, return_counts=True)
        if column.levels or len(values) <= 4:
            return values[np.sort(np.argsort(-counts, kind="stable")[:_MOST_GROUPS])].astype(float).tolist()
        return np.unique(np.quantile(cells.astype(float), [0.25, 0.5, 0.75], method="nearest")).tolist()


def _clear_turn(grid: np.ndarray, heights: np.ndarray, chance: float) -> tuple[Turn, ...]:
    """A learned curve has small wiggles. Only a peak or trough that stands out from both ends counts."""
    for sign in (1, -1):
        top = int(np.argmax(sign * heights))
        if np.min(sign * (heights[top] - heights[[0, -1]])) > max(chance, _CLEAR_TURN * np.ptp(heights)):
            return (Turn(float(grid[top]), sign > 0),)
    return ()

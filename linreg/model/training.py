"""The rows behind an estimate, and all that follows from them.

Nothing is worked out until it is asked for.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.averaging import Averager
from linreg.model.effects import Effect, Effects
from linreg.model.estimate import Estimate, Profile
from linreg.model.findings import Finding
from linreg.model.mean_interval import estimate_level_noise_ratios
from linreg.model.spans import spans_of
from linreg.model.structure import Structure, encode_duplicates, group_codes, period_codes
from linreg.model.structure_finding import find_structure
from linreg.model.sway import sways
from linreg.preparing.lookup import Lookup
from linreg.preparing.sampling import some_rows
from linreg.stats.covariance import Covariance, Estimator, Sample
from linreg.stats.folds import FOLDS, Arrangement
from linreg.stats.inference import noise_variance, unexplained
from linreg.stats.intervals import Calibration, calibrate
from linreg.stats.leaks import LEAK_ROWS, Leak, find_leaks
from linreg.stats.residuals import (
    SOLITARY,
    Misses,
    Residuals,
    compute_residuals,
    measure,
    own_units,
    residuals_of,
)
from linreg.stats.validation import held_out_fits
from linreg.terms.dataset import Dataset

_MOST_FOLDS = 100
_ROWS_PER_LAYER = 50


@dataclass(frozen=True)
class Training:
    estimate: Estimate
    frame: pd.DataFrame  # With the derived columns.
    dataset: Dataset
    findings: list[Finding] = field(default_factory=list)
    reading_seconds: float = 0.0  # The one pass that both solvers share.
    solving_seconds: float = 0.0
    known_structure: Structure | None = None  # Found by an earlier fit of the same rows.

    @property
    def table(self) -> pd.DataFrame:
        """The frame as it was given."""
        return self.frame.drop(columns=list(self.estimate.recipe.trees))

    @property
    def labels(self) -> pd.Index:
        return self.frame.index[self.dataset.frame_rows()]

    @property
    def target_cells(self) -> pd.Series:
        """In all the frame's rows."""
        return Lookup(self.frame).series(self.estimate.spec.target_column)

    def cells(self, name: str) -> pd.Series:
        """Any column of the frame, in the rows used."""
        return Lookup(self.frame).series(name).iloc[self.dataset.frame_rows()]

    @property
    def named_columns(self) -> Dataset:
        """The rows with each column as it is named, and not as it was centred for the fit."""
        return replace(self.dataset, design=self.dataset.design.uncentred()).bare

    @property
    def actual(self) -> np.ndarray:
        return self.dataset.column(self.estimate.spec.target_column).astype(float, copy=False)

    @property
    def predicted(self) -> np.ndarray:
        return own_units(self.residuals.fitted, self.estimate.spec.log_target)

    @property
    def is_exact(self) -> bool:
        return unexplained(self.estimate.solution) < 1e-14

    @cached_property
    def residuals(self) -> Residuals:
        return residuals_of(self.estimate.solution, self.dataset)

    @cached_property
    def weighted_residuals(self) -> np.ndarray:
        """With smooth terms, the leverages would cost more than the fit, and may never be needed."""
        if not self.estimate.design.smooth_terms:
            return self.residuals.weighted
        residuals = compute_residuals(self.estimate.solution.shifted, self.estimate.shift, self.dataset)
        weights = self.dataset.weights()
        return residuals if weights is None else residuals * np.sqrt(weights)

    @cached_property
    def structure(self) -> Structure:
        def residuals() -> np.ndarray | None:
            return None if self.is_exact else self.weighted_residuals

        return self.known_structure or find_structure(
            self.estimate.spec, self.frame, self.dataset.frame_rows(), self.categories, residuals
        )

    def codes(self, name: str) -> np.ndarray:
        """Each row's group or period."""
        structure = self.structure
        if name == structure.time or (structure.drift and name == structure.drift.along):
            return period_codes(self.cells(name))
        return self.dataset.column(name) if name in self.categories else group_codes(self.cells(name))

    @property
    def categories(self) -> set[str]:
        """The columns whose levels each have an effect of their own in the model."""
        return self.estimate.design.fixed_effect_inputs

    @cached_property
    def duplicate_codes(self) -> np.ndarray:
        """One code per row, shared by duplicates. The structure must have some."""
        assert self.structure.duplicates
        return encode_duplicates(map(self.cells, self.structure.duplicates.key))

    @property
    def copy_count(self) -> float:
        """The number of rows per distinct row, where duplicates are material; otherwise 1."""
        duplicates = self.structure.material_duplicates
        return self.dataset.count / (self.dataset.count - duplicates.row_count) if duplicates else 1.0

    def _has_term_for(self, name: str) -> bool:
        return any(term.inputs == (name,) for term in self.estimate.design.terms)

    def get_clusterings(self) -> list[np.ndarray]:
        """Return the rows' codes for each kind of cluster that the residuals may be correlated in."""
        structure = self.structure
        names = dict.fromkeys(filter(None, [structure.group, structure.entity]))
        # An effect for each group, pooled or not, leaves the residuals uncorrelated.
        clusterings = [self.codes(name) for name in names if not self._has_term_for(name)]
        return [*clusterings, self.duplicate_codes] if structure.material_duplicates else clusterings

    @cached_property
    def arrangement(self) -> Arrangement:
        return self.structure.make_splitter(self.dataset.count, self.cells)

    @cached_property
    def covariance(self) -> Covariance:
        """The one that holds for these rows."""
        return self.covariance_by(self.structure.estimator)

    def covariance_by(self, estimator: Estimator) -> Covariance:
        solution = self.estimate.solution
        sample = Sample(self.dataset, self.codes, lambda: self.residuals, lambda: self.duplicate_codes)
        return estimator.estimate(solution, sample).allowing_for_smoothing(solution)

    def held_out(
        self, folds: int = FOLDS, seed: int = 0, arrangement: Arrangement | None = None
    ) -> np.ndarray:
        """Each row's prediction, on the scale fitted, by a model that never saw it.

        NaN for the earliest in time.
        """
        most = min(self.dataset.count, _MOST_FOLDS, max(10, 40_000_000 // self.dataset.width**2))
        if not isinstance(folds, Integral) or not 2 <= folds <= most:
            raise DataError(f"folds must be a whole number from 2 to {most} for this model.")
        spec, arrangement = self.estimate.spec, arrangement or self.arrangement
        problem = replace(self.estimate.problem, penalty=spec.penalty)
        return held_out_fits(
            problem, self.dataset, arrangement, arrangement.folds(folds, seed), spec.missing == "median"
        )

    @cached_property
    def usual_held_out(self) -> np.ndarray:
        return self.held_out(min(FOLDS, self.dataset.count))

    def held_out_by(self, folds: int, seed: int) -> np.ndarray:
        is_usual = (folds, seed) == (FOLDS, 0) and self.dataset.count >= FOLDS
        return self.usual_held_out if is_usual else self.held_out(folds, seed)

    def misses_of(self, fitted: np.ndarray) -> Misses:
        return measure(self.actual, own_units(fitted, self.estimate.spec.log_target))

    @cached_property
    def validated(self) -> Misses:
        return self.misses_of(self.usual_held_out)

    @cached_property
    def leaks(self) -> dict[str, Leak]:
        """The inputs that restate the target."""
        names = [self.estimate.spec.target_column, *(column.name for column in self.estimate.design.inputs)]
        rows = self.dataset.frame_rows(some_rows(self.dataset.count, LEAK_ROWS))
        columns = Lookup(self.frame).table(names).iloc[rows]
        derived = {name: Leak("derived") for name in self.estimate.recipe.using(names[0]) if name in names}
        return derived | find_leaks(columns.drop(columns=list(derived)), names[0])

    @cached_property
    def profile(self) -> Profile:
        design, spec, residuals = self.estimate.design, self.estimate.spec, self.residuals
        columns = [*design.inputs, *self.estimate.inputs, design.columns[spec.target_column]]
        spans = spans_of(columns, self.dataset, self.actual)
        return Profile(
            spans,
            _usual_leverage(residuals.new_leverage[residuals.leverage < SOLITARY]),
            float(np.mean(own_units(residuals.residuals, True))) if spec.log_target else 1.0,
            measure(self.actual, self.predicted),
            self._calibrate_intervals(),
            spans[spec.target_column].low >= 0,
            0.0 if residuals.weights is None else float(np.log(residuals.weights).sum()),
            estimate_level_noise_ratios(self.estimate, self.dataset, residuals, self.copy_count)
            if design.absorbed
            else None,
        )

    @property
    def effect_finder(self) -> Effects:
        return Effects(self.estimate, Averager(self.estimate, self.dataset, self.cells), self.profile.spans)

    @cached_property
    def effects(self) -> list[Effect]:
        return self.effect_finder.averages()

    def _calibrate_intervals(self) -> Calibration | None:
        duplicate_codes = self.duplicate_codes if self.structure.material_duplicates else None
        widening = self._widening()
        calibration = calibrate(self.residuals, widening, self.dataset.get_missing_masks(), duplicate_codes)
        if not calibration:
            return None
        design, variance = self.estimate.design, noise_variance(self.estimate.solution)
        if variance > 0 and any(column.fill is not None for column in design.inputs):
            # Where training had no missing value, a filled one lacks all that its terms add.
            contributions = {
                name: sway**2 / variance
                for name, sway in sways(self.estimate).items()
                if design.columns[name].fill is not None
            }
            calibration = replace(
                calibration, missing_variances={**contributions, **calibration.missing_variances}
            )
        if self.structure.for_folds.time and design.lines:
            # The widening and the leverage both measure a curve's extrapolation, so they add up.
            return replace(calibration, leverage_scale=calibration.leverage_scale / widening**2)
        return calibration

    def _widening(self) -> float:
        """A new group, or a later time, is missed by more than a row is among its own kind.

        So is any new row, where few rows have set the smoothing of many layers.
        """
        folds, problem = self.structure.for_folds, self.estimate.problem
        # A new level gets no prediction or, if it is pooled, the variance of the levels in its leverage.
        is_by_group = folds.group and not self._has_term_for(folds.group)
        layers = self.estimate.design.layers.max(initial=-1) + 1
        is_tuned = _ROWS_PER_LAYER * layers > problem.rows and (is_by_group or not folds.group)
        if not (folds.time or is_by_group or is_tuned):
            return 1.0
        fitted, residuals = self.usual_held_out, self.residuals
        tested = np.isfinite(fitted) & np.isfinite(residuals.freedom)
        held_out = np.abs(residuals.fitted + residuals.residuals - fitted)[tested].sum()
        left_out = np.abs(residuals.residuals / residuals.freedom)[tested].sum()
        return max(1.0, float(held_out / left_out)) if left_out else 1.0

    def lone_levels(self) -> list[tuple[str, str]]:
        """Each column and value that one row alone has. Its theta then gives that row away."""
        found = []
        for name, span in self.profile.spans.items():
            column = self.estimate.design.columns[name]
            if column.levels or (span.is_flag and name != self.estimate.spec.target_column):
                cells = self.dataset.column(name)
                counts = np.bincount(cells[cells >= 0].astype(int))
                found += [(column.name, column.show(code)) for code in np.flatnonzero(counts == 1).tolist()]
        return found


def _usual_leverage(shared: np.ndarray) -> float:
    """The highest in training, unless a few odd rows would then make everything look usual."""
    return float(min(shared.max(), 2 * np.quantile(shared, 0.995, method="higher"))) if len(shared) else 1.0

"""The fitted model that users hold."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from linreg.api import tables
from linreg.api.arguments import Theta, check_level, named_thetas
from linreg.api.batch import apply_read_errors
from linreg.api.effects import absorbed_effects, curve_table, effect_table
from linreg.api.one_house import comparable_table, inputs_of, needed_input, priced
from linreg.api.penalty import theta_by_strength, validated_by_strength
from linreg.api.places import map_table
from linreg.api.scoring import batch_score, scores_by
from linreg.descent.run import Descent, Method, Run, advise, landscape_for, run_descent
from linreg.errors import DataError
from linreg.model.attribution import shares_of_gap
from linreg.model.checks import inflation_factors
from linreg.model.estimate import Estimate, Profile
from linreg.model.mean_interval import select_mean_covariance
from linreg.model.prediction import Interval, predict
from linreg.model.spec import Spec
from linreg.model.training import Training
from linreg.options import check_choice, check_option, parse_boolean
from linreg.reading import Spelling, Table
from linreg.several import several
from linreg.solvers.landscape import Advice
from linreg.solvers.passes import one_blas_thread
from linreg.stats import inference
from linreg.stats.covariance import Classical, Covariance, Estimator
from linreg.stats.folds import FOLDS
from linreg.stats.residuals import Misses, own_units
from linreg.stats.scores import score
from linreg.storage.saved import Context, Saved
from linreg.wording.model import describe_dependence
from linreg.wording.notes import fit_notes, leak_warnings
from linreg.wording.predictions import note_column
from linreg.wording.search import OPTIMISM

type Houses = pd.DataFrame | Mapping[str, Any]
type Errors = bool | Estimator | None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    source: Training | Saved  # A model opened from a file has no rows.
    search_errors: Misses | None = None  # If a search picked the terms: on rows that it never saw.

    def __repr__(self) -> str:
        return f"<Model of {self.spec.target} on {len(self.mu)} terms, {self.rows:,} rows, R² {self.r2:.4f}>"

    @property
    def estimate(self) -> Estimate:
        return self.source.estimate

    @property
    def spec(self) -> Spec:
        return self.estimate.spec

    @property
    def formula(self) -> str:
        return self.spec.formula

    @property
    def profile(self) -> Profile:
        return self.source.profile

    @property
    def training(self) -> Training | None:
        return self.source if isinstance(self.source, Training) else None

    @property
    def _training(self) -> Training:
        if not self.training:
            raise DataError(
                "This needs the training rows, which a model file does not hold. Fit on the table."
            )
        return self.training

    @property
    def saved(self) -> Context:
        if isinstance(self.source, Saved):
            return self.source.context
        return Context(searched=self.search_errors is not None)

    @property
    def _fit_notes(self) -> list[str]:
        return self.source.notes if isinstance(self.source, Saved) else fit_notes(self.source.findings)

    @cached_property
    def notes(self) -> list[str]:
        """What was left out, how the rows depend on each other, and whether a search picked the terms."""
        dependence_notes = describe_dependence(self.spec, self.source.structure)
        return [*self._fit_notes, *dependence_notes, *([OPTIMISM] if self.saved.searched else [])]

    @property
    def warnings(self) -> list[str]:
        """About features that restate the target."""
        return leak_warnings(self.training.leaks) if self.training else []

    @property
    def theta(self) -> pd.Series:
        return self.estimate.named(self.estimate.solution.theta)

    @property
    def theta_scaled(self) -> pd.Series:
        solution = self.estimate.solution
        return self.estimate.named(solution.problem.standardised(solution.theta, solution.shifted))

    @property
    def smooth_thetas(self) -> list[str]:
        """The names of those that belong to curves, locations and pooled levels, and mean nothing alone."""
        return list(self.estimate.design.smooth_names)

    @property
    def mu(self) -> pd.Series:
        return pd.Series(self.estimate.problem.mu, self.estimate.design.names, name="mu")

    @property
    def sigma(self) -> pd.Series:
        return pd.Series(self.estimate.problem.sigma, self.estimate.design.names, name="sigma")

    @property
    def rows(self) -> int:
        return self.estimate.problem.rows

    @property
    def penalty(self) -> float:
        return float(self.estimate.problem.penalty.strength)

    @property
    def r2(self) -> float:
        return 1 - inference.unexplained(self.estimate.solution)

    @property
    def group(self) -> str | None:
        return self.source.structure.group

    @property
    def time(self) -> str | None:
        return self.source.structure.time

    def covariance(self, robust: Errors = None) -> Covariance | None:
        """The one that holds, the classical one with robust=False, or that of the estimator given.

        A penalty biases theta, so it has none.
        """
        if not isinstance(robust, Estimator | None):
            robust = parse_boolean("robust", robust, "True, False (classical errors) or None")
        if self.estimate.problem.penalty.shrinks:
            return None
        if isinstance(robust, Estimator):
            return self._training.covariance_by(robust)
        if robust is None and isinstance(self.source, Saved):
            robust = self.source.covariance is not None
        if robust is None or robust:
            return self.source.covariance or self._training.covariance
        return Classical().estimate(self.estimate.solution)

    def error_kind(self, robust: Errors = None) -> str:
        return tables.error_kind(self.covariance(robust))

    @one_blas_thread()
    def coefficients(self, robust: Errors = None, level: float = 0.95) -> pd.DataFrame:
        """By term: theta, std_error, t, p, lower, upper. The columns' name says which errors these are."""
        check_level(level)
        return tables.by_theta(self.estimate, self.covariance(robust), level)

    @one_blas_thread()
    def tests(self, robust: Errors = None) -> pd.DataFrame:
        """By term as a whole: df, f and p for all its thetas being 0, and its share of what is explained."""
        return tables.by_term(self.estimate, self.covariance(robust))

    @one_blas_thread()
    def effects(self, robust: Errors = None, level: float = 0.95) -> pd.DataFrame:
        """The average effect of one more unit of each column, or of each level, on the scale fitted."""
        check_level(level)
        effects = self._training.effects if self.source.effects is None else self.source.effects
        return effect_table(self.estimate, effects, self.covariance(robust), level)

    @one_blas_thread()
    def effect(
        self, column: str, by: str | None = None, robust: Errors = None, level: float = 0.95
    ) -> pd.DataFrame:
        """The average prediction and its band, if every row had each value of the column in turn."""
        check_level(level)
        return curve_table(
            self.estimate, self._training.effect_finder, column, by, self.covariance(robust), level
        )

    def absorbed_levels(self) -> pd.Series:
        """What each level of the absorbed category adds, against the average and on the scale fitted."""
        return absorbed_effects(self.estimate)

    def statistics(self, robust: Errors = None) -> pd.Series:
        """The whole fit. rmse, mae and median_error are training errors in the target's own units."""
        return tables.of_the_whole(self.estimate, self.profile, self.covariance(robust))

    def diagnostics(self) -> pd.DataFrame:
        """By training row. actual and predicted are in the target's units, residual on the scale fitted."""
        return tables.by_row(self._training)

    def vif(self) -> pd.Series:
        return pd.Series(inflation_factors(self.estimate), self.estimate.design.names, name="vif")

    def correlations(self) -> pd.DataFrame:
        """Between the terms and, last, the target."""
        names = [*self.estimate.design.names, str(self.spec.target)]
        return pd.DataFrame(inference.correlations(self.estimate.problem), names, names)

    def cross_validate(self, folds: int = FOLDS, seed: int = 0) -> Misses:
        training = self._training
        return training.misses_of(training.held_out_by(folds, seed))

    @one_blas_thread()
    def validation_curve(self) -> pd.Series:
        """The held-out RMSE, on the scale fitted, for each strength of the penalty that was worth trying."""
        return validated_by_strength(self._training)

    @one_blas_thread()
    def path(self) -> pd.DataFrame:
        """Theta per standard deviation, for each strength of the penalty."""
        return theta_by_strength(self.estimate)

    def held_out(self, folds: int = FOLDS, seed: int = 0) -> pd.DataFrame:
        """By training row: actual, and the prediction and residual of a model that never saw it."""
        training = self._training
        predicted = own_units(training.held_out_by(folds, seed), self.spec.log_target)
        columns = {"actual": training.actual, "predicted": predicted, "residual": training.actual - predicted}
        return pd.DataFrame(columns, training.labels)

    def ratio_study(self, folds: int = FOLDS, seed: int = 0) -> pd.Series:
        """rows, bias, the misses, median_ratio, cod and prd, from held-out predictions."""
        rows = self.held_out(folds, seed).dropna()
        return pd.Series(score(rows["actual"].to_numpy(), rows["predicted"].to_numpy()))

    def errors_by(self, column: str | None = None, folds: int = FOLDS, seed: int = 0) -> pd.DataFrame:
        """The same for each level or band of any column or, without one, each fifth of the predictions."""
        rows = self.held_out(folds, seed)
        cells = rows["predicted"] if column is None else self._training.cells(column)
        is_category = column is not None and cells.name in self._training.categories
        return scores_by(rows["actual"].to_numpy(), rows["predicted"].to_numpy(), cells, is_category)

    def score(self, houses: Houses, level: float = 0.95, interval: Interval = "auto") -> pd.Series:
        """The same for new houses whose targets are known, and the share that their ranges cover."""
        frame = as_frame(houses)
        return batch_score(self.estimate, frame, self.predict(frame, level, interval))

    def advice(self, alpha: float | None = None, normalize: bool = True, **settings: Any) -> Advice:
        """The limit on alpha, the advised alpha (or the one given), and the iterations it needs."""
        for name in settings:
            check_choice("A setting of advice", name, [field.name for field in fields(Descent)])
        settings["start"] = named_thetas(self.estimate, settings.get("start", ()))
        return advise(self.estimate, Descent(alpha, normalize=normalize, **settings), self.training)

    def cost(self, theta: Theta) -> float:
        """J at a theta in original units: one value for each, or a dict by name where the rest are 0."""
        landscape = landscape_for(self.estimate, Descent(start=named_thetas(self.estimate, theta)))
        return landscape.cost_at(landscape.start)

    def descend(
        self,
        alpha: float | None = None,
        iterations: int | None = None,
        normalize: bool = True,
        *,
        method: Method = "batch",
        momentum: float | None = None,
        batch_size: int = 32,
        seed: int = 0,
        stop_early: bool = False,
        start: Theta = (),
        progress: Callable[[float], None] | None = None,
        max_seconds: float = math.inf,
    ) -> Run:
        """Run gradient descent from theta = 0, or from `start`. What is left out takes its advised value."""
        settings = Descent(
            alpha,
            iterations,
            normalize,
            method,
            momentum,
            batch_size,
            seed,
            stop_early,
            named_thetas(self.estimate, start),
        )
        return run_descent(self.estimate, settings, self.training, progress, max_seconds)

    def predict(
        self, houses: Houses | Table, level: float = 0.95, interval: Interval = "auto", robust: Errors = None
    ) -> pd.DataFrame:
        """prediction, lower, upper and note for each house, in order; for a log target also mean.

        `robust` selects the standard errors behind interval="mean", as it does for `coefficients`.
        """
        check_level(level)
        frame = houses.frame if isinstance(houses, Table) else as_frame(houses)
        covariance = None
        if interval == "mean":
            covariance = select_mean_covariance(self.estimate, self.source.structure, self.covariance(robust))
        else:
            check_option("robust", robust, robust is None, 'left out unless interval is "mean"')
        found = predict(self.estimate, self.profile, frame, level, interval, covariance)
        if isinstance(houses, Table):
            found = apply_read_errors(found, houses, self.estimate)
        notes = note_column(found.doubts, len(frame), self.estimate, self.profile)
        return pd.DataFrame(found.columns | {"note": notes}, frame.index, copy=False)

    def explain(self, house: Houses) -> pd.Series:
        """Each column's share of the gap between this house's prediction and the typical one's."""
        frame = as_frame(house)
        priced(self.predict, frame, "explain")
        return shares_of_gap(
            lambda houses: self.predict(houses)["prediction"].to_numpy(),
            self.typical,
            inputs_of(self.estimate, frame),
            self.spec.log_target,
        )

    def comparables(self, house: Houses, count: int = 5, exclude: Iterable[Hashable] = ()) -> pd.DataFrame:
        """The most alike training rows, with their targets adjusted to the house. `exclude` takes labels."""
        return comparable_table(self._training, self.predict, as_frame(house), count, several(exclude))

    def solve(self, house: Houses, column: str, wanted: float) -> Any:
        """The column's value that predicts `wanted`: in its training range, and nearest the house's own."""
        return needed_input(self.estimate, self.profile, self.predict, as_frame(house), column, wanted)

    def map(self, location: int = 0) -> pd.DataFrame:
        """The prediction for the typical house, in each part of the land that has training rows."""
        return map_table(self.estimate, self.training, self.typical, location)

    @property
    def spellings(self) -> dict[str, Spelling]:
        """How the training table wrote each column, for `read_table(file, like=model)`."""
        columns = self.estimate.design.columns
        return self.estimate.recipe.learned.spellings | {name: columns[name].spelling for name in columns}

    @property
    def interval_method(self) -> str:
        """Which interval `predict` gives by default."""
        return "textbook" if self.profile.calibration is None else "calibrated"

    @property
    def typical(self) -> dict[str, Any]:
        """A house with every feature at its median or commonest level."""
        spans = self.profile.spans
        return {column.name: column.decode(spans[column.name].typical) for column in self.estimate.inputs}

    def to_json(
        self,
        descent: Descent | None = None,
        reading: Mapping[str, Any] | None = None,
        searched: bool = False,
        validated: Misses | None = None,
    ) -> str:
        """The arguments are kept, so that the dashboard can restore the whole analysis."""
        from linreg.storage import file  # pydantic would add a tenth to every `import linreg`.

        if not isinstance(descent, Descent | None):
            raise DataError("descent must be a Descent, such as run.settings.")
        check_option(
            "reading", reading, isinstance(reading, Mapping | None), "a dict of read_table's options"
        )
        check_option(
            "validated", validated, isinstance(validated, Misses | None), "a cross_validate() result"
        )
        searched = parse_boolean("searched", searched)
        source, before = self.source, self.saved
        context = Context(
            descent or before.descent, dict(reading or before.reading), searched or before.searched
        )
        covariance = None if self.estimate.problem.penalty.shrinks else source.covariance
        # Validating terms on the rows that picked them would flatter them.
        validated = (
            validated or self.search_errors or (None if searched and self.training else source.validated)
        )
        results = self.profile, source.structure, covariance, validated, source.effects
        return file.dump(Saved(self.estimate, self._fit_notes, *results, context))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        from linreg.storage import file

        check_option("text", text, isinstance(text, str | bytes | bytearray), "a model file's JSON")
        return cls(file.load(text))


def as_frame(houses: Houses) -> pd.DataFrame:
    if isinstance(houses, pd.DataFrame):
        return houses
    if not isinstance(houses, Mapping | pd.Series):
        raise DataError("Give one house as a dict of column name to value, or many as a DataFrame.")
    cells = dict(houses)
    try:
        return pd.DataFrame(cells if any(map(np.ndim, cells.values())) else [cells])
    except ValueError as error:
        raise DataError("Every column must have the same number of values.") from error

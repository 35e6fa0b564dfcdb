"""The solved terms, and what predictions need to know about the rows behind them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from linreg.model.spec import Spec
from linreg.preparing.columns import Column
from linreg.preparing.recipe import Recipe
from linreg.solvers.landscape import Landscape
from linreg.solvers.normal_equation import Solution
from linreg.solvers.normalising import normalised_landscape
from linreg.solvers.problem import Form, Problem
from linreg.stats.intervals import Calibration
from linreg.stats.residuals import Misses
from linreg.terms.design import Design
from linreg.terms.term import Place


@dataclass(frozen=True)
class LeftOut:
    """Columns that followed from the others in training. A house where one does not is flagged."""

    places: tuple[Place, ...]
    relations: np.ndarray  # Shape (places, 1 + kept features): weights on [1 X].
    slack: np.ndarray


@dataclass(frozen=True)
class Estimate:
    spec: Spec
    design: Design  # Without the columns that were left out.
    solution: Solution
    left_out: LeftOut
    recipe: Recipe

    @cached_property
    def inputs(self) -> list[Column]:
        """The columns that a new house gives."""
        names = self.recipe.asked_for(column.name for column in self.design.inputs)
        return [self.design.columns[name] for name in names]

    @property
    def problem(self) -> Problem:
        return self.solution.problem

    @property
    def shift(self) -> np.ndarray:
        return self.problem.summary.shift

    @cached_property
    def names(self) -> pd.Index:
        """One for each theta."""
        return pd.Index(
            ["intercept", *self.design.names] if self.spec.intercept else self.design.names, name="term"
        )

    def named(self, theta: np.ndarray) -> pd.Series:
        return pd.Series(theta, self.names, name="theta")

    @cached_property
    def _raw(self) -> Landscape:
        return Landscape(self.solution, normalize=False)

    @cached_property
    def _normalised(self) -> Landscape:
        return normalised_landscape(self.solution)

    def landscape(self, normalize: bool) -> Landscape:
        return self._normalised if normalize else self._raw


def form_of(design: Design, intercept: bool) -> Form:
    groups, expansions = [], []
    for stretch in design.stretches:
        width, expansion = len(stretch.positions), stretch.term.expansion()
        if width > 1:
            groups.append(np.r_[stretch.features])
        if expansion is not None:
            expansions.append((stretch.features, expansion[: width + 1, : width + 1]))
    return Form(intercept, tuple(groups), tuple(expansions), design.layers if design.smooth_terms else None)


@dataclass(frozen=True)
class Span:
    """A column over the training rows, in its encoded values."""

    low: float
    typical: float  # A median that occurs, or the commonest level.
    high: float
    whole: bool

    @property
    def is_flag(self) -> bool:
        return self.whole and (self.low, self.high) == (0, 1)

    def strays(self, cells: np.ndarray) -> np.ndarray:
        """The positions of cells that are outside it, or not numbers."""
        if len(cells) and self.low <= cells.min() and cells.max() <= self.high:
            return np.empty(0, np.intp)
        return np.flatnonzero(~((self.low <= cells) & (cells <= self.high)))


@dataclass(frozen=True)
class Profile:
    """What predictions need to know about the training rows. A model file keeps this in their place."""

    spans: dict[str, Span]  # The inputs, the columns derived from them, and the target.
    top_leverage: float
    smearing: float  # Mean over typical value, for a log target (Duan's estimate).
    misses: Misses  # On the training rows.
    calibration: Calibration | None
    stops_at_zero: bool  # Whether the default range does, under a positive prediction.
    log_weights: float = 0.0  # Their sum, for AIC.
    level_noise_ratios: np.ndarray | None = None  # Each absorbed level's noise variance over the overall one.

    @property
    def flags(self) -> set[str]:
        return {name for name, span in self.spans.items() if span.is_flag}
